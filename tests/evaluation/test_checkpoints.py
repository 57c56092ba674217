import json
from pathlib import Path

import polars as pl
import pytest
from harvest.stopping import STOPS, error_on_full_disk, run_until
from made_up_corpus import onoma, write_corpus
from made_up_names import made_up_names

from onoma.errors import InputError
from onoma.evaluation.checkpoints import checkpoints

pytestmark = pytest.mark.slow

NAMES = ("compare", "names", "names.csv", "--methods", "cossim", "--folds", 2, "--json")
TAGGER = ("compare", "tagger", "corpus.conll", "--features", "words", "--folds", 3, "--epochs", 2, "--json")


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    made_up_names().write_csv("names.csv")
    write_corpus(tmp_path / "corpus.conll")


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("command", [NAMES, TAGGER])
def test_a_run_that_is_stopped_as_it_saves_a_step_resumes(command, stop):
    run_until("onoma.evaluation.checkpoints._with_checksum", stop, *command, call=2)
    resumed, fresh = (json.loads(onoma(*command).stdout) for _ in range(2))
    assert (resumed["steps_resumed"], fresh["steps_resumed"]) == (1, 0)
    assert resumed["runs"] == fresh["runs"]
    assert not any(Path("cache/onoma").iterdir())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"right", b"wrong")),
        lambda path: pl.DataFrame({"other": [1]}).write_parquet(path),
    ],
)
def test_a_damaged_step_is_run_again(spoil):
    table = pl.DataFrame({"right": [1]})
    with checkpoints("test", "work") as store:
        store.table("step", lambda: table)
        spoil(next(Path("work").glob("*/*")))
        assert store.table("step", lambda: table).equals(table) and not store.resumed
        assert store.table("step", None).equals(table)


def test_a_full_disk_is_one_line_and_leaves_nothing():
    assert "give --work another folder" in error_on_full_disk(100, *NAMES)
    assert not any(Path("cache/onoma").iterdir())


def test_an_unwritable_cache_is_one_line_with_a_remedy_that_works():
    Path("cache").touch()
    result = onoma(*NAMES)
    assert result.exit_code == 1 and "give --work another folder" in result.stderr
    assert onoma(*NAMES, "--work", "work").exit_code == 0


def test_with_no_home_folder_a_work_folder_is_offered(monkeypatch):
    def no_home():
        raise RuntimeError

    monkeypatch.setattr(Path, "home", no_home)
    for variable in ("ONOMA_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(InputError, match="ONOMA_CACHE to a folder; or give work="), checkpoints("any"):
        pass
