"""A data frame's texts: which are given, and that a copy changes in them alone."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from onoma.formats.tables.frame_texts import FrameTexts

LIBRARIES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]


def people(name):
    return {
        f"by {name}": [name, None],
        "guests": [[{"who": name, "age": 40}], []],
        "year": [2024, 2025],
    }


def hidden(frame, *columns):
    texts = FrameTexts(frame, columns)
    return texts.with_texts(
        [
            ["[ID]" if cell.text.isdigit() else cell.text.replace("Ortiz", "[PER]") for cell in row]
            for row in texts.rows()
        ]
    )


@pytest.mark.parametrize("make", LIBRARIES)
def test_texts_are_changed_at_any_depth_in_a_copy(make):
    frame = make(people("Ortiz"))
    rows = [[(cell.column, cell.text) for cell in row] for row in FrameTexts(frame, ()).rows()]
    assert rows[1:] == [[("by Ortiz", "Ortiz"), ("who", "Ortiz")], []]
    assert pa.table(hidden(frame)).to_pydict() == people("[PER]")
    assert pa.table(frame).to_pydict() == people("Ortiz")


@pytest.mark.parametrize("make", LIBRARIES)
def test_a_changed_number_is_left_empty_in_the_chosen_columns(make):
    frame = make({"code": [5550123, 2024], "fax": [5550124, 1]})
    assert pa.table(hidden(frame, "code")).to_pydict() == {"code": [None, 2024], "fax": [5550124, 1]}


def test_a_pandas_index_is_a_column_and_labels_keep_their_types():
    def frame(name):
        return pd.DataFrame({1.5: ["a"], name: ["b"]}, pd.Index([name], name="who"))

    pd.testing.assert_frame_equal(hidden(frame("Ortiz")), frame("[PER]"))
