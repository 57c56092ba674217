import numpy as np
import polars as pl
import pytest

pytest.importorskip("torch", reason='the teacher needs the "recipes" extra')
pytest.importorskip("transformers", reason='the teacher needs the "recipes" extra')

import torch
from processes import contents
from teacher import Teacher, iob2_labels
from teacher_labels import labelled, main, write_labels

from onoma.errors import InputError

pytestmark = pytest.mark.slow

TEXTS = ["Anna left Gent.", "", "😀 Ada King stayed.", None, "Who saw Bob there? " * 30, "மதுரை", "So long"]
TABLE = pl.DataFrame({"lang": "en", "source": list("aabbbba"), "document": 0, "text": TEXTS})


@pytest.fixture
def job(base, tmp_path):
    torch.manual_seed(0)
    Teacher(base, 2, iob2_labels(["PER", "LOC"])).save(tmp_path / "teacher")
    TABLE.write_parquet(tmp_path / "sentences.parquet")
    return tmp_path / "teacher", tmp_path / "sentences.parquet", tmp_path / "labels"


def run(monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", ["teacher_labels.py", *map(str, arguments)])
    main()


def test_the_command_gives_the_rows_in_order_with_spans(job, monkeypatch):
    run(monkeypatch, *job, "--threads", torch.get_num_threads())
    table = pl.read_parquet(job[2])
    span = pl.Struct({"start": pl.UInt16, "end": pl.UInt16, "type": pl.String, "doubt": pl.UInt8})
    assert list(table.schema.items())[3:] == [("spans", pl.List(span)), ("doubt", pl.UInt8)]
    assert table.drop("spans", "doubt").equals(TABLE.drop("document"))
    assert table["spans"][4].len() > 0
    assert table["spans"].gather([1, 3]).to_list() == [[], []]


def test_offsets_count_code_points_and_doubt_is_that_of_the_worst_token():
    class Fixed:
        def label(self, sentences):
            assert sentences == [["😀", "Ada", "King", "saw", "Gent"]]
            return [(["O", "B-PER", "I-PER", "O", "B-LOC"], np.array([1, 0.99, 0.82, 0.1, 0.96]))]

    (row,) = labelled(Fixed(), TABLE.head(1).with_columns(text=pl.lit("😀 Ada  King saw Gent"))).to_dicts()
    assert [tuple(span.values()) for span in row["spans"]] == [(2, 11, "PER", 3), (16, 20, "LOC", 0)]
    assert row["doubt"] == 15


def test_a_stopped_run_goes_on_to_the_same_files(job, tmp_path):
    def stop(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_labels(*job, part_size=2, report=stop)
    starts = []
    write_labels(*job, part_size=2, report=lambda stage, done, total: starts.append(done))
    assert starts == [4, 6]
    write_labels(*job[:2], tmp_path / "unbroken", part_size=2)
    assert contents(job[2]) == contents(tmp_path / "unbroken")
    assert pl.read_parquet(job[2])["text"].to_list() == TEXTS


@pytest.mark.parametrize("changed", ["teacher", "sentences"])
def test_the_parts_of_another_job_are_left_alone(job, base, changed):
    write_labels(*job)
    before = contents(job[2])
    if changed == "teacher":
        Teacher(base, 1, iob2_labels(["PER"])).save(job[0])
    else:
        TABLE.reverse().write_parquet(job[1])
    with pytest.raises(InputError, match="give another folder"):
        write_labels(*job)
    assert contents(job[2]) == before


def test_an_empty_table_gives_an_empty_table(job):
    TABLE.clear().write_parquet(job[1])
    write_labels(*job)
    assert pl.read_parquet(job[2]).shape == (0, 5)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (TABLE.drop("lang").write_parquet, "has no column 'lang'"),
        (TABLE.write_csv, "is not a Parquet table"),
        (
            TABLE.with_columns(pl.col("text").replace("மதுரை", "a " * 2**15)).write_parquet,
            "row 6: the text has over",
        ),
    ],
)
def test_bad_input_is_explained_before_any_work(job, monkeypatch, capsys, write, message):
    write(job[1])
    with pytest.raises(SystemExit, match="1"):
        run(monkeypatch, *job)
    assert message in capsys.readouterr().err
    assert not job[2].exists()
