import numpy as np

from onoma import NameClassifier
from onoma.names.labelled import labelled_names
from onoma.names.papers.preprocessing import multiword_rows, prepared


def test_the_multiword_filter():
    kept = ["Red Sea", "J F K", "北京大学", "भारतीय रेल", "Boeing 747"]
    dropped = ["Siemens", "Malcolm X", "A Team", "-- ??", " Paris "]
    assert multiword_rows(labelled_names(kept + dropped, ["T"] * 10))["name"].to_list() == kept


def test_duplicates_go_within_a_type_only():
    rows = labelled_names(["St George", "ST GEORGE", "St George"], ["PER", "PER", "LOC"])
    left = prepared(rows, multiword=False, deduplicate=True, zero_digits=False)
    assert left.select("name", "type").rows() == [("St George", "PER"), ("St George", "LOC")]


def test_a_saved_model_remembers_to_read_digits_as_zero(tmp_path):
    NameClassifier("cossim", zero_digits=True).fit(["2004 tsunami", "mp40"], ["E", "W"]).save(tmp_path / "m")
    loaded = NameClassifier.load(tmp_path / "m")
    assert loaded.predict(["MP38", "१९९९", None]).tolist() == ["W", "E", None]
    assert np.array_equal(*loaded.predict_proba(["mp38", "mp11"]))
