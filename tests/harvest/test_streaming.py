"""Compression, processes, faults and resuming."""

import bz2
import gzip
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from filelock import FileLock
from harvest.made_up_dumps import dump_of, onoma, people

from onoma.harvest import dump, scan, store

PEOPLE = people(300)
DUMP = dump_of(PEOPLE)
NAMES = [f"Person {number}" for number in range(300)]
PACKERS = {"plain": bytes, "gzip": gzip.compress, "bzip2": bz2.compress}


@pytest.fixture(autouse=True)
def small_blocks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(dump, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(dump, "_PIECE_BYTES", 500)
    monkeypatch.setattr(store, "_PART_BYTES", 12000)


def harvest(data, *options, piped=False, threads=1):
    if data is not None and not piped:
        Path("dump").write_bytes(data)
    arguments = ("-" if piped else "dump", "-o", "names.csv", "--threads", threads, *options)
    return onoma("harvest", *arguments, stdin=data)


def harvested():
    return pl.read_csv("names.csv")["name"].to_list()


def in_two_streams(pack):
    return pack(DUMP[:40000]) + pack(DUMP[40000:])


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("packing", PACKERS)
def test_a_cut_off_dump_keeps_its_work_and_resumes_when_whole(packing, piped):
    whole = in_two_streams(PACKERS[packing])
    result = harvest(whole[:-300], piped=piped)
    assert result.exit_code == 1
    assert "cut off" in result.stderr and "names.csv.work" in result.stderr
    assert not Path("names.csv").exists()
    assert "resuming after line" in harvest(whole, piped=piped).stderr
    assert harvested() == NAMES
    assert not Path("names.csv.work").exists()


def test_a_plain_dump_without_its_bracket_is_cut_off_unless_partial():
    assert "no closing ]" in harvest(DUMP.removesuffix(b"]\n")).stderr
    assert not Path("names.csv").exists()
    assert harvest(None, "--partial").exit_code == 0
    assert harvested() == NAMES


def test_processes_keep_the_order_and_the_blocks_before_a_cut():
    assert harvest(gzip.compress(DUMP)[:-4], "--partial", threads=2).exit_code == 0
    assert harvested() == NAMES


def test_a_changed_dump_is_never_mixed_with_the_old_one():
    other = DUMP.replace(b"Person 1", b"Madame 1")
    harvest(DUMP[:-100], piped=True)
    assert "differs from the dump" in harvest(other, piped=True).stderr
    harvest(DUMP[:-100])
    assert "starting again" in harvest(other).stderr
    assert harvested() == [name.replace("Person 1", "Madame 1") for name in NAMES]


def test_a_named_work_folder_spares_the_reading(monkeypatch):
    harvest(DUMP, "--work", "kept")
    monkeypatch.setattr(scan, "open_input", None)
    Path("types.toml").write_text("types.HUMAN.positive = ['Q5']")
    assert harvest(None, "--work", "kept", "--types", "types.toml").exit_code == 0
    assert pl.read_csv("names.csv")["type"].to_list() == ["HUMAN"] * 300


def test_bad_lines_are_counted_and_located():
    lines = DUMP.split(b"\n")
    lines[2], lines[200], lines[250] = b"{broken", lines[200].replace(b"Person", b"\xe9"), b'{"id": 1}'
    result = harvest(b"\n".join(lines))
    assert result.exit_code == 0
    for message in ("line 3: skipped", "line 201: skipped: not UTF-8", "line 251: skipped", "bad lines: 3"):
        assert message in result.stderr
    assert len(harvested()) == 297


@pytest.mark.parametrize("data", [b"", b"[\n]\n", b"name,type\n" * 5000, b"\x1f\x8bjunk", b"BZh9junk"])
def test_a_file_that_is_no_dump_gets_one_error_and_leaves_nothing(data):
    result = harvest(data)
    assert result.exit_code == 1
    assert result.stderr.splitlines()[-1].startswith("Error: dump")
    assert [path.name for path in Path().iterdir()] == ["dump"]


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(dump, "MAX_LINE_BYTES", 20000)
    assert "one entity a line" in harvest(DUMP.replace(b"\n", b"")).stderr


def test_paths_are_checked_before_the_work():
    Path("dump.jsonl").write_bytes(DUMP)
    assert onoma("harvest", "dump.jsonl", "-o", "dump.jsonl").exit_code == 2
    assert onoma("harvest", "dump.jsonl", "-o", "names.doc").exit_code == 2
    assert onoma("harvest", "dump.jsonl", "missing", "-o", "names.csv").exit_code == 1
    assert onoma("harvest", "dump.jsonl", "-o", "missing/names.csv").exit_code == 1
    assert [path.name for path in Path().iterdir()] == ["dump.jsonl"]


def test_two_runs_cannot_share_a_work_folder():
    Path("kept").mkdir()
    with FileLock("kept/onoma.lock"):
        assert "another harvest" in harvest(DUMP, "--work", "kept").stderr


def start(setup):
    program = f"from onoma.harvest import dump, store; {setup}; from onoma.cli.main import main; main()"
    command = [sys.executable, "-c", program, "harvest", "-", "-o", "names.csv", "--threads", "2"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_resumes(stop, status):
    with start("dump.BLOCK_BYTES = dump._PIECE_BYTES = 2000; store._PART_BYTES = 1") as process:
        process.stdin.write(DUMP[:-5000])
        process.stdin.flush()
        while not list(Path().glob("names.csv.work/*/000006.parquet")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(stop)
        # The pipe ends only when the parsing processes have gone too.
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert "resuming after line" in harvest(DUMP, piped=True).stderr
    assert harvested() == NAMES


def test_a_full_disk_is_one_line_and_the_next_run_is_right():
    process = start("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    last_line = process.communicate(DUMP)[1].decode().splitlines()[-1]
    assert process.returncode == 1
    assert last_line.startswith("Error: ") and last_line.endswith("File too large")
    harvest(DUMP, piped=True)
    assert harvested() == NAMES
