import numpy as np
import polars as pl
import pytest
from gazetteer_building import KINDS, build_gazetteer, load_gazetteer, save_gazetteer

from onoma import NameClassifier
from onoma._kernels.words import look_up
from onoma.hash_tables import place
from onoma.tagging.batch import Batch, Tokens

MODEL = NameClassifier.load().model_
NAMES = {
    "Nova Gorica": "LOC-GP",
    "Nova Gorica Savings Bank": "ORG-CO",
    "Gorica": "LOC-GP",
    "Pécs": "LOC-GP",
    "കോട്ടയം": "LOC-GP",
}


def gazetteer_of(names, most=100):
    rows = pl.DataFrame({"name": list(names), "type": list(names.values())})
    return build_gazetteer(MODEL, rows, most_words=most, most_names=most)


def columns(*sentences):
    gazetteer = gazetteer_of(NAMES)
    return gazetteer.columns(Batch(Tokens.of(map(str.split, sentences)), gazetteer.words))


def test_the_longest_known_name_wins_and_none_crosses_sentences():
    matches = columns("at Nova Gorica Savings Bank in Nova Gorica", "in Nova", "Gorica is")["match"]
    kinds = [KINDS[(code >> 4) - 1] if code else "" for code in matches.tolist()]
    assert kinds == ["", *["ORG"] * 4, "", *["LOC-GP"] * 2, *[""] * 4]


def test_case_endings_do_not_hide_a_name():
    found = columns("a Nova Goricában Pécsről കോട്ടയത്ത് Pesten")
    assert (found["match"] > 0).tolist() == [False, True, True, False, False, False]
    assert (found["stem_name"][:] > 0).tolist() == [False, False, True, True, True, False]


def test_a_full_table_keeps_all_its_entries_findable():
    words = [f"w{number:x}".translate(str.maketrans("0123456789", "ghijklmnop")) for number in range(20_000)]
    gazetteer = gazetteer_of(dict.fromkeys(words, "PER"), most=10_000)
    found = look_up(gazetteer.words, Batch(Tokens.of([words])).of_words["key"])
    assert 10_000 <= np.count_nonzero(found) < 10_050


def test_a_saved_gazetteer_tells_common_words_from_names(tmp_path):
    save_gazetteer(gazetteer_of(NAMES | {"table": "OTHER"}), tmp_path / "gazetteer.model")
    gazetteer = load_gazetteer(tmp_path / "gazetteer.model")
    assert [gazetteer.is_common_word(word) for word in ("table", "Gorica", "Nova")] == [True, False, False]


def test_hashes_too_uneven_to_find_are_refused():
    with pytest.raises(ValueError, match="uneven"):
        place(np.arange(5000, dtype=np.uint32), np.ones(5000, np.uint32), 0.8)
