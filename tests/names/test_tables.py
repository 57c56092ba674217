"""Files and data frames in Python, which get the answers of the command."""

import os
from collections import Counter
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from made_up_corpus import onoma as run
from made_up_names import AMBIGUOUS, PEOPLE

import onoma

PAYEES = [*AMBIGUOUS, *PEOPLE, "Jordan", None, "Siemens AG", "SHREEGANESHTRADERSPVTLTD"]
PAYMENTS = {"id": list(range(len(PAYEES))), "payee": PAYEES, "payer": PAYEES[::-1]}
FRAMES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}
SAVED_MODEL = Path(__file__).parents[1] / "saved/names-3.model"
libraries = pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)


@pytest.fixture(autouse=True)
def payments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(PAYMENTS).write_csv("in.csv")
    Path("ours.csv").write_text("name,type\nJordan,BRAND\n")


def as_polars(frame):
    return pl.DataFrame(pa.table(frame) if isinstance(frame, pd.DataFrame) else frame)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--adapt", "--top", "2"], {"adapt": True, "top": 2}),
        (["--types", "PER,ORG", "--min-confidence", "0.9"], {"types": ["PER", "ORG"], "min_confidence": 0.9}),
        (["--names", "ours.csv"], {"name_list": "ours.csv"}),
        (["--model", SAVED_MODEL], {"model": SAVED_MODEL}),
    ],
)
def test_the_command_a_file_and_a_frame_give_the_same(flags, options):
    both = ["--column", "payee", "--column", "payer"]
    run("classify", "-i", "in.csv", *both, "-o", "command.csv", "--review", "listed.csv", *flags)
    options = options | {"columns": ["payee", "payer"]}
    summary = onoma.classify_file("in.csv", "python.csv", review="check.csv", **options)
    assert Path("python.csv").read_bytes() == Path("command.csv").read_bytes()
    assert Path("check.csv").read_bytes() == Path("listed.csv").read_bytes()
    expected, listed = pl.read_csv("command.csv"), pl.read_csv("check.csv")
    assert summary.counts["payee"] == Counter(expected["payee_type"])
    assert summary.names_to_review == len(listed)
    for make in FRAMES.values():
        typed = onoma.classify_frame(frame := make(PAYMENTS), **options)
        assert type(typed) is type(frame) and frame.shape[1] == 3
        assert as_polars(typed).to_dicts() == expected.to_dicts()
        assert (
            as_polars(onoma.names_to_review(typed)).rows() == listed.with_columns(pl.col("line") - 2).rows()
        )


def test_a_pandas_frame_keeps_its_index_and_its_labels():
    frame = pd.DataFrame({0: ["Siemens AG", float("nan"), "Anna Berg"]}, index=[7, 7, 2])
    typed = onoma.classify_frame(frame, columns=[0])
    assert typed.index.tolist() == [7, 7, 2]
    assert typed["0_type"].tolist() == ["ORG-CO", pd.NA, "PER"]


@libraries
def test_a_frame_without_rows_gets_columns_of_the_right_types(make):
    typed = onoma.classify_frame(make({"name": []}))
    assert as_polars(typed).dtypes[1:] == [pl.String, pl.Float64]
    assert len(onoma.names_to_review(typed)) == 0
    assert [own.holds for own in onoma.profile(make({"name": []}))] == ["nothing"]


@libraries
def test_a_frame_is_refused_as_a_file_is(make):
    with pytest.raises(onoma.InputError, match="no column 'donor'"):
        onoma.classify_frame(make(PAYMENTS), columns="donor")
    with pytest.raises(onoma.InputError, match="already has a column 'name_type'"):
        onoma.classify_frame(make({"name": ["Gent"], "name_type": ["town"]}))
    with pytest.raises(onoma.InputError, match="no types to review"):
        onoma.names_to_review(make(PAYMENTS))
    with pytest.warns(onoma.InputWarning, match="row 1: this name is over the limit"):
        onoma.classify_frame(make({"name": ["Gent", "x" * 10_001]}))


def test_what_is_no_frame_is_refused():
    for function in (onoma.classify_frame, onoma.profile):
        with pytest.raises(TypeError, match="LazyFrame: collect it first"):
            function(pl.LazyFrame(PAYMENTS))


@pytest.mark.parametrize("option", ["output", "review"])
@pytest.mark.parametrize("path", ["in.csv", "link.csv", "ours.csv"])
def test_no_input_is_written_over(option, path):
    os.link("in.csv", "link.csv")
    before, outputs = Path(path).read_bytes(), {"output": "out.csv", option: path}
    with pytest.raises(onoma.InputError, match="also an input"):
        onoma.classify_file("in.csv", columns=["payee"], name_list="ours.csv", **outputs)
    assert Path(path).read_bytes() == before and not Path("out.csv").exists()


@pytest.mark.parametrize("review", ["out.csv", "check.pdf", "absent/check.csv"])
def test_a_review_that_cannot_be_written_is_refused_first(review):
    with pytest.raises(onoma.InputError, match=review):
        onoma.classify_file("in.csv", "out.csv", columns=["payee"], review=review)
    assert not Path("out.csv").exists()


def test_a_model_is_given_loaded_or_by_its_path():
    model = onoma.NameClassifier.load(SAVED_MODEL)
    for given in (model, SAVED_MODEL, str(SAVED_MODEL)):
        assert onoma.classify(PAYEES, model=given, threads=1) == model.classify(PAYEES)
        assert onoma.profile("in.csv", model=given) == onoma.profile("in.csv", model=model)
    assert model.threads is None


@libraries
def test_a_frame_has_the_profile_of_its_file(make):
    assert onoma.profile(make(PAYMENTS)) == onoma.profile("in.csv")
    frame = make({"tags": [["a"], None], "paid": [True, False], "sum": [1.5, float("nan")]})
    assert [(own.holds, own.filled) for own in onoma.profile(frame)] == [
        ("lists or objects", 0.5),
        ("yes or no", 1),
        ("numbers", 0.5),
    ]


def test_a_long_sorted_frame_is_sampled_all_over():
    (names,) = onoma.profile(pl.DataFrame({"name": PEOPLE * 400 + [f"{own} Ltd" for own in PEOPLE] * 1200}))
    assert (names.type, names.mix) == ("ORG-CO", {"PER": pytest.approx(0.25, abs=0.05)})


@pytest.mark.parametrize("names", [[], [None], [*[None] * 200, "Oslo"]], ids=len)
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_the_new_columns_keep_their_types_among_nulls(make, names):
    typed = pl.DataFrame(onoma.classify_frame(make({"payee": names})))
    assert typed.dtypes[1:] == [pl.String, pl.Float64]
    assert typed["payee_type"].to_list() == [answer.type for answer in onoma.classify(names)]
