"""Whatever goes wrong, a command says one line, and leaves the user's files as they were."""

import gzip
import io
import os
import signal
from pathlib import Path

import polars as pl
import pytest
from made_up_corpus import FEATURES, onoma, write_corpus
from made_up_names import made_up_names
from processes import capped, contents, finish, start

from onoma import NameClassifier, Tagger

pytestmark = pytest.mark.slow

SAVED = Path(__file__).parents[1] / "saved"
STOPS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
TRAIN_NAMES = "train names names.csv -o out.model"
TRAIN_TAGGER = f"train tagger corpus.conll --features {FEATURES} -o out.model"
PRINTING = [
    "--help",
    "classify Oslo",
    "classify -i names.csv",
    "tag Oslo",
    "tag -i names.csv --column name --format csv",
    "evaluate names names.csv --json",
    "evaluate tagger corpus.conll",
    "patterns corpus.conll",
    "audit stats names.csv",
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    made_up_names(400).write_csv(tmp_path / "names.csv")
    write_corpus(tmp_path / "corpus.conll")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def assert_stopped(process, stop):
    status, _, errors = finish(process)
    said = [line for line in errors if not line.startswith(("Training", "Trial"))]
    if stop == signal.SIGKILL:
        assert (status, said) == (-stop, [])
    else:
        assert (status, said) == (128 + stop, ["Interrupted." if stop == signal.SIGINT else "Terminated."])


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize(
    "command",
    ["classify -i - -o out.csv", "classify -i - -o out.parquet", "tag -i - --input-format lines -o out.html"],
)
def test_a_stop_in_the_middle_of_a_table(folder, tmp_path_factory, command, stop):
    (folder / command.split()[-1]).write_text("good")
    before, scratch = contents(folder), tmp_path_factory.mktemp("scratch")
    process = start(folder, *command.split(), env={"TMPDIR": str(scratch)})
    process.stdin.write((b"Anna Berg" + b" " * 200 + b"\n") * 16_000)  # returns once most of it has been read
    process.stdin.flush()
    process.send_signal(stop)
    assert_stopped(process, stop)
    assert contents(folder) == before
    assert contents(scratch) == {} or (stop == signal.SIGKILL and command.endswith("parquet"))


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("command", [TRAIN_NAMES, f"{TRAIN_TAGGER} --epochs 100000"])
def test_a_stop_in_the_middle_of_training(folder, command, stop):
    (folder / "out.model").write_text("good")
    before = contents(folder)
    prelude = "from onoma.cli import progress; progress._SECONDS_BETWEEN_LINES = 0"
    process = start(folder, *command.split(), prelude=prelude, bufsize=0)
    assert any(line.startswith((b"Training", b"Trial")) for line in process.stderr)
    process.send_signal(stop)
    assert_stopped(process, stop)
    assert contents(folder) == before


def test_a_kill_while_a_model_is_saved(folder):
    before = contents(folder)
    prelude = "import os; os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)"
    assert finish(start(folder, *TRAIN_TAGGER.split(), prelude=prelude))[0] == -signal.SIGKILL
    assert contents(folder) == before


@pytest.mark.parametrize("module", ["click", "numpy.linalg", "onoma._kernels.text", "polars"])
def test_ctrl_c_during_an_import(folder, module):
    hook = f"lambda event, own: event == 'import' and own[0] == {module!r} and signal.raise_signal(2)"
    process = start(folder, "classify", "-i", "names.csv", prelude=f"import sys; sys.addaudithook({hook})")
    status, output, errors = finish(process)
    assert (status, output, errors) in [(130, b"", ["Interrupted."]), (-signal.SIGINT, b"", [])]


@pytest.mark.parametrize(
    "command",
    [
        *(f"classify -i names.csv -o out.{ending}" for ending in ("csv", "csv.gz", "parquet", "xlsx")),
        "tag -i names.csv --column name -o out.html",
        "tag -i names.csv --column name -o out.jsonl",
        "train names names.csv --method cossim -o out.model",
        TRAIN_TAGGER,
    ],
)
def test_a_full_disk(folder, command):
    (folder / command.split()[-1]).write_text("good")
    before = contents(folder)
    status, _, errors = finish(start(folder, *command.split(), prelude=capped(FSIZE=2000)))
    assert status == 1
    assert errors[-1].startswith("Error: ") and "File too large" in errors[-1]
    assert set(errors[:-1]) <= {"Reading", "Preparing"}
    assert contents(folder) == before


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_under_standard_output(folder, unbuffered):
    with (folder / "out").open("wb") as output:
        options = {"prelude": capped(FSIZE=2000), "env": {"PYTHONUNBUFFERED": unbuffered}, "stdout": output}
        process = start(folder, "classify", "-i", "names.csv", **options)
    assert finish(process) == (1, None, ["Error: File too large"])


@pytest.mark.parametrize("command", PRINTING)
def test_a_closed_pipe_is_silent(folder, command):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(folder, *command.split(), stdout=writer)
    os.close(writer)
    status, _, errors = finish(process)
    assert status == 141
    assert errors == onoma(*command.split()).stderr.splitlines()[: len(errors)]


@pytest.mark.parametrize(
    ("command", "closed", "status"),
    [("classify -i -", 0, 1), ("tag Oslo", 1, 1), ("classify -i names.csv -o out.csv", 1, 0),
     ("classify -i names.csv -o out.csv", 2, 0)],
)  # fmt: skip
def test_a_standard_stream_that_was_never_opened(folder, command, closed, status):
    found, _, errors = finish(start(folder, *command.split(), preexec_fn=lambda: os.close(closed)))
    assert found == status
    assert (len(errors) == 1 and "closed" in errors[0]) if status else len(pl.read_csv("out.csv")) == 800


@pytest.mark.parametrize(
    "command",
    [
        "classify -i names.csv -o link.csv",
        "tag -i names.csv --column name -o ./names.csv",
        "train names names.csv -o link.csv",
        "train names corpus.conll --dev names.csv -o names.csv",
        "train names corpus.conll --base names.csv -o names.csv",
        "train tagger corpus.conll -o corpus.conll",
        "train tagger corpus.conll --template names.csv -o names.csv",
        "harvest names.csv -o names.csv",
    ],
)
def test_an_output_that_is_an_input(folder, command):
    (folder / "link.csv").symlink_to("names.csv")
    before = contents(folder)
    result = onoma(*command.split())
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, "also an input" in line) == (2, True)
    assert contents(folder) == before


def test_only_parquet_needs_pyarrow(folder):
    without = {"prelude": "import sys; sys.modules['pyarrow'] = None"}
    assert finish(start(folder, "classify", "-i", "names.csv", "-o", "typed.xlsx", **without))[0] == 0
    status, _, errors = finish(start(folder, "classify", "-i", "names.csv", "-o", "typed.parquet", **without))
    assert (status, "Parquet needs PyArrow" in errors[-1]) == (1, True)
    assert not (folder / "typed.parquet").exists()


def test_standard_output_that_is_appended_to_the_input(folder):
    before = contents(folder)
    with (folder / "names.csv").open("ab") as output:
        status, _, errors = finish(start(folder, "classify", "-i", "names.csv", stdout=output))
    assert (status, "also an input" in errors[-1]) == (2, True)
    assert contents(folder) == before


def parquet():
    made_up_names().write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "command",
    [
        *(f"classify -i bad.{ending} --column name" for ending in ("csv", "jsonl", "parquet", "xlsx")),
        "classify Oslo --model bad.model",
        "tag -i bad.csv --column name",
        "tag Oslo --model bad.model",
        "train names bad.csv -o out.model",
        "train names names.csv --dev bad.csv -o out.model",
        "train names names.csv --base bad.model -o out.model",
        "train tagger bad.conll -o out.model",
        "train tagger corpus.conll --dev bad.conll -o out.model",
        "train tagger corpus.conll --template bad.txt -o out.model",
        "evaluate names bad.csv",
        "evaluate tagger bad.conll",
        "compare names bad.csv",
        "compare tagger bad.conll",
        "patterns bad.conll",
        "audit stats bad.csv",
        "serve --port 0 --tagger bad.model",
    ],
)
def test_an_empty_cut_off_or_foreign_file(folder, command):
    name = next(word for word in command.split() if word.startswith("bad."))
    for data in (
        b"",
        gzip.compress((folder / "names.csv").read_bytes())[:-50],
        parquet()[:-50],
        (SAVED / "names-1.model").read_bytes()[:-50],
        b"PK\x03\x04\x14\0\0\0\x08\0\xa7",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"<html>\n<body>404 Not Found</body>\n</html>\n",
    ):
        (folder / name).write_bytes(data)
        before = contents(folder)
        result = onoma(*command.split())
        (line,) = (line for line in result.stderr.splitlines() if line != "Reading")
        assert (result.exit_code, result.stdout, line.startswith(f"Error: {name}")) == (1, "", True), line
        assert contents(folder) == before


@pytest.mark.parametrize("rows", ["Anna Berg,PER", "Anna Berg,PER\nOmar Lind,per"])
@pytest.mark.parametrize("method", ["fast", "svm-char"])
def test_names_of_one_type_train_no_model(folder, rows, method):
    (folder / "names.csv").write_text(f"name,type\n{rows}\n")
    result = onoma(*TRAIN_NAMES.split(), "--method", method)
    assert (result.exit_code, Path("out.model").exists()) == (1, False)
    assert "training needs names of at least two types, but all have the type 'PER'" in result.stderr


def test_one_row_can_be_taught(folder):
    (folder / "names.csv").write_text("name,type\nAnna Berg,ORG-MU\n")
    assert onoma(*TRAIN_NAMES.split(), "--base", "default").exit_code == 0
    assert NameClassifier.load("out.model").predict(["Anna Berg", "Omar Lind"]).tolist() == ["ORG-MU", "PER"]


def test_a_corpus_of_one_row_trains_unless_it_has_no_name(folder):
    (folder / "corpus.conll").write_text("Oslo O\n")
    assert onoma(*TRAIN_TAGGER.split()).stderr.endswith("Error: the corpus has no names to learn from\n")
    (folder / "corpus.conll").write_text("Oslo B-LOC\n")
    assert onoma(*TRAIN_TAGGER.split()).exit_code == 0
    assert Tagger.load("out.model").tag_tokens([["Oslo"]]) == [["B-LOC"]]
