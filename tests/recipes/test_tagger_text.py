import gzip
import json

import numpy as np
import polars as pl
import pytest
from licences import read_shippable
from tagger_corpora import TYPES, Part, read_gold
from tagger_text import SCHEME, completed, silver, without_titles

from onoma.formats.corpora import Sentence, Unmarked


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


def test_only_rows_whose_source_may_ship_are_read(tmp_path):
    listed = {"silver": {"en.news": {}, "en.corpora/filings": {"may_ship": False}}}
    listed["corpora"] = {"open-en": {"may_ship": True}, "closed-en": {"may_ship": False}}
    for folder, sources in listed.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "sources.json").write_text(json.dumps(sources))
    sources = ["en.news", "en.corpora/open-en", "en.corpora/filings", "en.corpora/closed-en", "en.unlisted"]
    pl.DataFrame({"source": sources}).write_parquet(path := tmp_path / "silver/raw.parquet")
    assert read_shippable(path)["source"].to_list() == sources[:2]


def test_a_doubtful_or_broken_name_of_the_large_models_may_be_anything(tmp_path):
    pl.DataFrame({"lang": "en", "text": "Anna\tsaw\tBlue\tJay\tin\tNew"}).write_parquet(
        tmp_path / "raw.parquet"
    )
    labels = SCHEME.encode([(0, 1, "PER"), (2, 4, "ORG"), (5, 7, "LOC")], 7)[:6]
    np.savez(
        tmp_path / "raw-joint.npz", worth=[0], labels=np.uint8(labels), doubts=np.uint8([0, 0, 2, 14, 0, 0])
    )
    ((_, sentence),) = silver(tmp_path, is_limited=False)
    assert sentence.tags == [["B-PER", "O", "O", "O", "O", "O"]]
    assert {(2, 4, TYPES), (5, 6, TYPES)} <= set(sentence.unmarked)


def test_the_large_model_fills_in_only_what_a_corpus_leaves_unmarked():
    events = frozenset({"EVT"})
    sentence = Sentence(list("abcde"), [["B-LOC", "O", "O", "O", "O"]], unmarked=(Unmarked(0, 5, events),))
    filled = completed(sentence, [(0, 1, "EVT"), (1, 2, "EVT"), (2, 3, "PER")], [(3, 4)])
    assert (filled.tags, filled.unmarked) == ([["B-LOC", "B-EVT", "O", "O", "O"]], ((3, 4, events),))


def test_a_title_is_no_part_of_a_persons_name():
    sentence = Sentence(
        ["Dr", ".", "Rao", "General", "Motors"], [["B-PER", "I-PER", "I-PER", "B-ORG", "I-ORG"]]
    )
    assert without_titles(sentence).tags == [["O", "O", "B-PER", "B-ORG", "I-ORG"]]
