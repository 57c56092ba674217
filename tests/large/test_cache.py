"""The command against a hub on this machine, which serves the tiny base."""

import hashlib
import shutil
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from processes import capped, finish, start
from tiny_large import BASE, REPOSITORY, REVISION, tiny_adapter

from onoma.formats.model_file import save_model
from onoma.large.adapter import KIND, WEIGHTS_FILE

pytestmark = pytest.mark.slow

COMMAND = ("classify", "--large", "--format", "csv", "Zorblax")


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        folder, _, name = self.path.rpartition("/")
        if folder != f"/{REPOSITORY}/resolve/{REVISION}" or self.server.fault == "missing":
            return self.send_error(404)
        data = (BASE / name).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        return data

    def do_GET(self):
        if not (data := self.do_HEAD()):
            return
        fault = self.server.fault if self.path.endswith(WEIGHTS_FILE) else None
        if fault == "stalls":
            self.wfile.write(data[:1000])
            self.server.has_stalled.set()
            self.server.is_closing.wait(60)
        else:
            self.wfile.write(data[:-1] + b"!" if fault == "altered" else data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.fault = [], None
        server.has_stalled, server.is_closing = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.is_closing.set()
        server.shutdown()


@pytest.fixture
def run(hub, tmp_path):
    """Starts the command, with the tiny adapter as the shipped one."""
    save_model(tmp_path / "large.model", KIND, tiny_adapter(insists_on=("PER", "PRO-WE")).contents)
    ship = f"import onoma.large.adapter as a, pathlib; a.SHIPPED = pathlib.Path({str(tmp_path)!r})"
    environment = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "NO_PROXY": "*", "no_proxy": "*"}
    environment |= {"HF_HOME": str(tmp_path / "hub"), "ONOMA_CACHE": str(tmp_path / "cache")}

    def run(*arguments, prelude="", **variables):
        return start(
            tmp_path, *arguments or COMMAND, env=environment | variables, prelude=f"{ship}\n{prelude}"
        )

    return run


def works(process):
    status, output, errors = finish(process)
    assert status == 0, errors
    return b"Zorblax,PRO-WE," in output


def refusal(process):
    status, output, errors = finish(process)
    assert (status, output) == (1, b"") and errors[-1].startswith("Error: ")
    assert not any("Traceback" in line for line in errors)
    return errors[-1]


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").iterdir() if path.suffix != ".lock"]


def downloads(hub):
    return [path for method, path in hub.requests if method == "GET" and "/resolve/" in path]


def test_it_downloads_once_and_only_with_large(run, hub, tmp_path):
    assert not works(run("classify", "--format", "csv", "Zorblax"))
    assert hub.requests == [] and not (tmp_path / "cache").exists()
    assert works(run())
    assert len(downloads(hub)) == 2 and [path.suffix for path in cached(tmp_path)] == [".model"]
    hub.requests.clear()
    assert works(run())
    assert hub.requests == []


def test_two_processes_at_once_download_once(run, hub, tmp_path):
    assert all(map(works, [run(), run()]))
    assert len(downloads(hub)) == 2 and len(cached(tmp_path)) == 1


def test_the_cache_is_filled_from_a_folder_and_works_where_it_is_copied(run, hub, tmp_path):
    assert works(run(ONOMA_LARGE_BASE=str(BASE)))
    shutil.copytree(tmp_path / "cache", tmp_path / "elsewhere")
    assert works(run(ONOMA_CACHE=str(tmp_path / "elsewhere")))
    assert hub.requests == []


def test_a_folder_with_other_files_is_refused_and_left_alone(run, tmp_path):
    weights = shutil.copytree(BASE, tmp_path / "base") / WEIGHTS_FILE
    weights.write_bytes(b"another model")
    assert f"{weights} is not that of {REPOSITORY}" in refusal(run(ONOMA_LARGE_BASE=str(weights.parent)))
    weights.unlink()
    assert f"no {weights}: ONOMA_LARGE_BASE must have" in refusal(run(ONOMA_LARGE_BASE=str(weights.parent)))


@pytest.mark.parametrize(
    ("fault", "words"), [("altered", "checksum is wrong"), ("missing", "ONOMA_LARGE_BASE")]
)
def test_a_failed_download_is_explained_and_the_next_run_works(run, hub, fault, words):
    hub.fault = fault
    assert words in refusal(run())
    hub.fault = None
    assert works(run())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_leaves_nothing_broken(run, hub, tmp_path, stop):
    hub.fault, process = "stalls", run()
    assert hub.has_stalled.wait(60)
    process.send_signal(stop)
    assert finish(process)[0] in (130, -signal.SIGKILL)
    hub.fault = None
    assert works(run())
    assert len(cached(tmp_path)) == 1


@pytest.mark.parametrize("variables", [{}, {"ONOMA_LARGE_BASE": str(BASE)}], ids=["downloading", "merging"])
def test_a_full_disk_leaves_nothing_broken(run, tmp_path, variables):
    assert "File too large" in refusal(run(prelude=capped(FSIZE=50_000), **variables))
    assert not list((tmp_path / "cache").glob("*.model"))
    assert works(run(**variables))


def test_a_damaged_cache_is_made_again_or_named(run, hub, tmp_path):
    assert works(run())
    (path,) = cached(tmp_path)
    whole = path.read_bytes()
    for damaged in (b"", whole[:-100], whole[:-1] + bytes([whole[-1] ^ 1])):
        path.write_bytes(damaged)
        assert works(run())
        assert path.read_bytes() == whole
    path.write_bytes(whole[:-100])
    hub.fault = "missing"
    assert f"{path} is damaged" in refusal(run())


@pytest.mark.parametrize("command", ["classify", "mask"])
def test_a_mistyped_input_is_refused_before_the_download(run, hub, command):
    assert "nosuch.txt: No such file" in refusal(run(command, "--large", "-i", "nosuch.txt"))
    assert hub.requests == []


def test_a_missing_extra_is_named(run):
    assert '"large" extra' in refusal(run(prelude="import sys; sys.modules['onnxruntime'] = None"))
