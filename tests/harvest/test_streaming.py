"""Compression, processes, faults and resuming."""

import bz2
import gzip
import os
from pathlib import Path

import polars as pl
import pytest
from filelock import FileLock
from harvest.made_up_dumps import HUMAN, dump_of, item, onoma, people
from harvest.stopping import STOPS, error_on_full_disk, run_after, run_until

from onoma import processes
from onoma.harvest import dump, store

pytestmark = pytest.mark.slow

PEOPLE = people(300)
DUMP = dump_of(PEOPLE)
NAMES = [f"Person {number}" for number in range(300)]
PACKERS = {"plain": bytes, "gzip": gzip.compress, "bzip2": bz2.compress}


@pytest.fixture(autouse=True)
def small_blocks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(dump, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(dump, "_CHUNK_BYTES", 500)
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


def test_a_named_work_folder_spares_the_reading():
    harvest(DUMP, "--work", "kept")
    # Only a run that read the dump again would meet these zeros.
    before = Path("dump").stat()
    Path("dump").write_bytes(bytes(len(DUMP)))
    os.utime("dump", ns=(before.st_atime_ns, before.st_mtime_ns))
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


def test_an_endless_line_is_refused_within_a_cap_on_memory():
    Path("dump").write_bytes(gzip.compress(b"x" * 10**7, 1) * 400)
    setup = """
import resource, onoma.harvest.harvester
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2 * 10**9,) * 2)
"""
    result = run_after(setup, "harvest", "dump", "-o", "names.csv", "--threads", 1)
    assert result.returncode == 1 and "a line of over 100 MB" in result.stderr


@pytest.mark.parametrize("ending", [b"\n]\n", b""])
def test_an_oversized_name_is_skipped_alone(ending):
    entities = [item(1, "Ada", HUMAN), item(2, {"en": "x" * 40000, "de": "Bo"}, HUMAN, "Q144")]
    data = dump_of(entities).removesuffix(b"\n]\n").replace(b"[\n", b"[\n" if ending else b"\n") + ending
    result = harvest(data, "--unclaimed", "unclaimed.xlsx")
    assert result.exit_code == 0
    assert "line 3: skipped: a name of over 10,000 characters" in result.stderr
    assert harvested() == ["Ada", "Bo"]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_any_line_ends_give_the_same_names_and_line_numbers(line_end):
    lines = DUMP.split(b"\n")
    lines.insert(250, b"{broken")
    assert "line 251: skipped" in harvest(line_end.join(lines)).stderr
    assert harvested() == NAMES


def test_joined_files_may_each_have_a_byte_order_mark():
    harvest(b"".join(b"\xef\xbb\xbf" + dump_of(half) for half in (PEOPLE[:150], PEOPLE[150:])))
    assert harvested() == NAMES


def test_a_dump_under_two_spellings_is_read_once():
    harvest(DUMP, "./dump")
    assert harvested() == NAMES


def test_a_path_that_the_locale_cannot_spell():
    Path("дамп").write_bytes(DUMP)
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run_after("", "harvest", "дамп", "-o", "names.csv", "--work", "работа", "--unique", env=ascii_locale)
    assert harvested() == NAMES


@pytest.mark.parametrize("name", ["000001.parquet", "checkpoint.json"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-20]),
        lambda path: pl.DataFrame({"other": [1]}).write_parquet(path),
    ],
)
def test_damaged_work_is_done_again(name, spoil):
    harvest(DUMP, "--work", "kept")
    spoil(next(Path("kept").glob(f"*/{name}")))
    assert "is damaged: starting again" in harvest(None, "--work", "kept").stderr
    assert harvested() == NAMES


def test_damage_within_a_part_is_named_with_its_remedy():
    harvest(DUMP, "--work", "kept")
    part = next(Path("kept").glob("*/000001.parquet"))
    part.write_bytes(b"PAR1" + bytes(100) + part.read_bytes()[104:])
    assert f"{part} is damaged: delete it" in harvest(None, "--work", "kept").stderr
    part.unlink()
    assert harvest(None, "--work", "kept").exit_code == 0
    assert harvested() == NAMES


def test_other_files_in_the_place_of_the_work_are_left_alone():
    Path("names.csv.work").write_text("mine")
    assert "in the way of the work folder" in harvest(DUMP).stderr
    Path("names.csv.work").unlink()
    Path("names.csv.work").mkdir()
    Path("names.csv.work/000000.parquet").write_text("mine")
    assert harvest(None).exit_code == 0
    assert [path.name for path in Path("names.csv.work").iterdir()] == ["000000.parquet"]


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


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize(
    ("function", "call"),
    [
        ("onoma.processes._Worker.__init__", 2),  # as the workers start
        ("onoma.harvest.store._write_part", 7),  # between a part and its checkpoint
        ("onoma.harvest.harvester.hypernyms_of", 3),  # while names are written
    ],
)
def test_a_stopped_run_leaves_the_old_output_and_resumes(function, call, stop):
    Path("dump").write_bytes(DUMP)
    Path("names.csv").write_text("old")
    setup = "from onoma.harvest import dump, store\n"
    setup += "dump.BLOCK_BYTES = dump._CHUNK_BYTES = store._PART_BYTES = 2000"
    run_until(function, stop, "harvest", "dump", "-o", "names.csv", "--threads", 2, call=call, setup=setup)
    assert Path("names.csv").read_text() == "old"
    assert "resuming after line" in harvest(None).stderr
    assert harvested() == NAMES
    assert sorted(path.name for path in Path().iterdir()) == ["dump", "names.csv"]


def test_the_death_of_a_worker_is_one_line_and_the_next_run_is_right(monkeypatch):
    start = processes._Worker.__init__
    with monkeypatch.context() as patch:
        patch.setattr(processes._Worker, "__init__", lambda parser: start(parser) or parser._process.kill())
        assert "a parsing process has died" in harvest(DUMP, threads=2).stderr
    assert harvest(None).exit_code == 0
    assert harvested() == NAMES


@pytest.mark.parametrize("file_bytes", [1000, 5000])  # too few for the work, and for the output
def test_a_full_disk_is_one_line_and_the_next_run_is_right(file_bytes):
    error_on_full_disk(file_bytes, "harvest", "-", "-o", "names.csv", input=DUMP)
    assert not Path("names.csv").exists()
    harvest(DUMP, piped=True)
    assert harvested() == NAMES
