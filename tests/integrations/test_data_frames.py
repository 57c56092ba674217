import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import onoma

NAMES = ["Siemens AG", None, "மதுரை", "Angela Merkel"]
MASKED = np.ma.array(["Siemens AG", "Hidden", "மதுரை", "Angela Merkel"], mask=[0, 1, 0, 0])
CHUNKED = pa.chunked_array([NAMES[:1], [], NAMES[1:]], pa.string())
COLUMNS = {
    "pandas": pd.Series(NAMES, index=[9, 3, 3, 0]),
    "pandas object": pd.Series([name or np.nan for name in NAMES], dtype=object),
    "pandas nullable": pd.Series(NAMES, dtype="string[python]"),
    "pandas arrow": pd.Series(NAMES, dtype=pd.ArrowDtype(pa.string())),
    "pandas category": pd.Series(NAMES, dtype="category"),
    "pandas categorical": pd.Categorical(NAMES),
    "pandas array": pd.array(NAMES, dtype="string"),
    "pandas index": pd.Index(NAMES),
    "pandas frame": pd.DataFrame({"name": NAMES}),
    "polars": pl.Series(NAMES),
    "polars chunked": pl.concat([pl.Series(NAMES[:2]), pl.Series(NAMES[2:])], rechunk=False),
    "polars categorical": pl.Series(NAMES, dtype=pl.Categorical),
    "polars enum": pl.Series(NAMES, dtype=pl.Enum(list(filter(None, NAMES)))),
    "polars frame": pl.DataFrame({"name": NAMES}),
    "numpy object": np.array(NAMES, object),
    "numpy fixed width": MASKED.filled(""),
    "numpy scalars": list(MASKED.filled("")),
    "numpy strings": np.array(NAMES, np.dtypes.StringDType(na_object=None)),
    "numpy masked": MASKED,
    "numpy masked matrix": MASKED[:, None],
    "numpy masked scalars": list(MASKED),
    "arrow": pa.array(NAMES),
    "arrow slice": pa.array(["Before", *NAMES], pa.large_string())[1:],
    "arrow view": pa.array(NAMES, pa.string_view()),
    "arrow chunked": CHUNKED,
    "arrow dictionary": CHUNKED.dictionary_encode(),
    "arrow table": pa.table({"name": CHUNKED.dictionary_encode()}),
    "arrow scalars": list(CHUNKED),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_gets_the_answers_of_a_list(kind, own_classifier):
    column = COLUMNS[kind]
    assert onoma.classify(column) == onoma.classify(NAMES)
    assert onoma.classify(column)[1] == (None, None)
    assert own_classifier.predict(column).tolist() == own_classifier.predict(NAMES).tolist()
    assert np.array_equal(own_classifier.predict_proba(column), own_classifier.predict_proba(NAMES))


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([747, None], dtype="Int64"),
        pd.DataFrame({"name": pd.array([747, None])}),
        pl.DataFrame({"name": [747, None]}),
        pa.table({"name": [747, None]}),
    ],
)
def test_integers_beside_nulls_are_read_as_their_text(column):
    assert onoma.classify(column) == onoma.classify(["747", None])


@pytest.mark.parametrize("column", [pd.Series([pd.NaT]), pl.Series([None]), pa.nulls(1), np.array([np.nan])])
def test_a_column_of_nulls_has_no_answers(column):
    assert onoma.classify(column) == [(None, None)]
    assert onoma.classify(column[:0]) == []


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_of_several_columns_is_refused(make):
    with pytest.raises(TypeError, match="one column"):
        onoma.classify(make({"name": NAMES, "town": NAMES}))


def test_a_column_of_lists_is_refused():
    with pytest.raises(TypeError, match="expected a string"):
        onoma.classify(pa.array([["Gent", "Oslo"]]).to_pandas())


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_answers_make_a_frame(make):
    frame = make(onoma.classify(NAMES))
    assert list(frame.columns) == ["type", "confidence"]
    assert frame["type"][3] == "PER"
