"""Runs the `sh` and `console` examples of a page, as a reader does in a terminal."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import groupby, pairwise
from pathlib import Path

from manual.pages import ROOT, lines, readme_commands

from onoma.cli.serve import serve
from onoma.formats.cache import cache_folder

SECONDS_BEFORE_GIVING_UP = 900
OUTPUT_OPTIONS = ("-o", "--output", "--report", "--hold-out", "--unclaimed", ">")
DEFAULT_PORT = next(option.default for option in serve.params if option.name == "port")
# These need large data or run for minutes.
TORCH_SCRIPT = r"python recipes/(encoder|large|large_training|large_labels|matcher)\.py"
LONG_SCRIPT = rf"python (benchmarks|fuzz)/|{TORCH_SCRIPT}"


class Terminal(ExitStack):
    """Commands in one folder. A server that one of them starts runs until the next does, or the end."""

    def __init__(self, folder, shares_cache=False):
        super().__init__()
        self.folder, self.addresses = folder, {}
        (folder / ".curlrc").write_text("fail\nnoproxy = *\n")
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "CURL_HOME": str(folder),
            "ONOMA_CACHE": str(cache_folder() if shares_cache else folder / ".cache"),
        }

    def sh(self, text):
        # Neighbouring plain lines share a shell, and so their variables.
        for handle, group in groupby(lines(text), self.handler_of):
            for script in ["\n".join(group)] if handle == self.run else group:
                handle(script)

    def console(self, text):
        before, *exchanges = re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)
        assert exchanges and not before, "a console block starts with `$ `"
        for exchange in exchanges:
            command, _, shown = exchange.partition("\n")
            is_refused = shown.startswith("Error: ")
            printed = self.run(f"! {command} 2>&1" if is_refused else command)
            assert agrees(shown, printed), f"{command}\nis shown to print\n{shown}but prints\n{printed}"

    def handler_of(self, line):
        if line in readme_commands() or line.startswith("pip install "):
            return check_extras  # test_packaging.py has the README's two commands
        if re.match(LONG_SCRIPT, line):
            return check_arguments
        return self.serve if line.startswith("onoma serve") else self.run

    def run(self, script):
        """Returns standard output."""
        script = re.sub(r"http://(?:127\.0\.0\.1|localhost):(\d+)", self.real_address, script)
        words = shlex.split(script, comments=True)
        outputs = [
            self.folder / path / ("index.html" if option == "--report" else "")
            for option, path in pairwise(words)
            if option in OUTPUT_OPTIONS
        ]
        before = {path: written_at(path) for path in outputs}
        printed = succeed(["bash", "-e", "-o", "pipefail", "-c", script], self.folder, self.environment)
        for path in outputs:
            assert written_at(path) not in (None, before[path]), f"{path.name} was not written by\n{script}"
        return printed

    def serve(self, line):
        """Takes a free port in place of the page's, which another program may have."""
        self.close()
        words = shlex.split(line, comments=True)
        options = {"cwd": self.folder, "env": self.environment, "stderr": subprocess.PIPE, "text": True}
        server = self.enter_context(subprocess.Popen([*words, "--port", "0"], **options))
        self.callback(server.terminate)
        greeting = server.stderr.readline()
        address = re.search(r"http://127\.0\.0\.1:\d+", greeting)
        assert address, f"{line}\nsaid: {greeting}"
        port = dict(pairwise(words)).get("--port", str(DEFAULT_PORT))
        self.addresses = {port: address[0]}
        assert "<html" in self.run(f"curl http://127.0.0.1:{port}")

    def real_address(self, match):
        assert match[1] in self.addresses, f"the page has started no server at {match[0]}"
        return self.addresses[match[1]]


def succeed(command, folder, environment=None):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": SECONDS_BEFORE_GIVING_UP}
    done = subprocess.run(command, cwd=folder, env=environment, encoding="utf-8", **options)
    shown = " ".join(map(str, command))
    assert done.returncode == 0, f"{shown:.600}\nended with status {done.returncode}:\n{done.stderr}"
    return done.stdout


def written_at(path):
    return path.stat().st_mtime_ns if path.exists() and path.stat().st_size else None


def agrees(shown, printed):
    """`...` stands for any text. The last digit of a decimal may differ by one, as it may between CPUs."""
    parts = re.split(r"(\d+\.\d+)", shown.rstrip())
    texts = (re.escape(text).replace(re.escape("..."), ".*?") for text in parts[::2])
    match = re.fullmatch(r"(\d+\.\d+)".join(texts), printed.rstrip(), re.DOTALL)
    return bool(match) and all(
        abs(float(figure) - float(real)) < 1.5 * 10 ** -len(figure.partition(".")[2])
        for figure, real in zip(parts[1::2], match.groups(), strict=True)
    )


def check_extras(text):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    named = {extra for extras in re.findall(r"\.\[(.+?)\]", text) for extra in extras.split(",")}
    assert named <= set(project["optional-dependencies"]), f"unknown extra in {text}"


def check_arguments(line):
    if re.match(TORCH_SCRIPT, line) and not find_spec("torch"):
        return
    _, *arguments = shlex.split(line, comments=True)
    assert succeed([sys.executable, Path(__file__).with_name("dry_run.py"), *arguments], ROOT) == "accepted\n"
