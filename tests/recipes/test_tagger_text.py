import gzip
import json

import polars as pl
import pytest
from tagger_corpora import TYPES, Part, read_gold
from tagger_text import silver, without_titles

from onoma.formats.corpora import Sentence


def gold(tmp_path, lines, may_ship=True):
    folder = tmp_path / "data/corpora/news-en"
    folder.mkdir(parents=True)
    (folder / "train.conll.gz").write_bytes(gzip.compress(lines.encode()))
    (folder.parent / "sources.json").write_text(json.dumps({"news-en": {"may_ship": may_ship}}))
    return read_gold(tmp_path, Part("en", "news-en", unmarked=frozenset({"EVT"})))


def test_a_corpus_gets_the_five_types_and_says_what_it_leaves_unmarked(tmp_path):
    (sentence,) = gold(tmp_path, "Oslo B-GPE\nHamlet B-MISC\nMonday B-DATE\n")
    assert sentence.tags == [["B-LOC", "O", "O"]]
    assert sentence.unmarked == ((0, 3, {"EVT"}), (1, 2, {"PRO", "EVT"}))


def test_a_corpus_that_may_not_ship_is_refused(tmp_path):
    with pytest.raises(ValueError, match="licence"):
        gold(tmp_path, "Oslo B-GPE\n", may_ship=False)


def test_a_doubtful_name_of_the_teachers_may_be_anything():
    spans = [
        {"start": 0, "end": 4, "type": "PER", "doubt": 0},
        {"start": 9, "end": 17, "type": "ORG", "doubt": 14},
    ]
    ((_, sentence),) = silver(
        pl.DataFrame([{"lang": "en", "source": "", "text": "Anna saw Blue Jay.", "spans": spans}])
    )
    assert (sentence.tags, sentence.unmarked) == ([["B-PER", "O", "O", "O", "O"]], ((2, 4, TYPES),))


def test_a_title_is_no_part_of_a_persons_name():
    sentence = Sentence(
        ["Dr", ".", "Rao", "General", "Motors"], [["B-PER", "I-PER", "I-PER", "B-ORG", "I-ORG"]]
    )
    assert without_titles(sentence).tags == [["O", "O", "B-PER", "B-ORG", "I-ORG"]]
