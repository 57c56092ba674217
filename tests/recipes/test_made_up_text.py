import json
import re
import runpy
from pathlib import Path
from random import Random
from types import SimpleNamespace

import polars as pl
import pytest

from onoma.text.sentences import split_sentences

recipe = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "recipes/made_up_text.py")))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    shared = tmp_path_factory.mktemp("shared")
    names = ["Zzyzx", "Qqoma (town)", "Ζακύνθος", "Xxtable"]
    span = {"start": 0, "end": 5, "type": "LOC", "doubt": 0}
    tables = {
        "names/train": {"name": names, "lang": "en", "type": "LOC-GP", "entity": range(4), "source": "atlas"},
        "lists/train": {"name": ["Reed Cutter"], "source": "onet_job_titles"},
        "silver/labelled": {
            "lang": ["en"],
            "source": ["news"],
            "doubt": [0],
            "text": ["Zzyzx has an xxtable."],
            "spans": [[span]],
        },
    }
    for name, columns in tables.items():
        path = shared / f"data/{name}.parquet"
        path.parent.mkdir(parents=True)
        (table := pl.DataFrame(columns)).write_parquet(path)
        path.with_name("sources.json").write_text(json.dumps({source: {} for source in table["source"]}))
    return shared


@pytest.fixture(scope="module")
def texts(shared):
    return list(recipe.made_up_texts(shared, 5000))


def test_a_template_gives_each_of_its_texts():
    lists = {"town": recipe.split_list("oslo|{new|old} york")}
    random = Random(0)
    assert {recipe.expand("{To|} <LOC {town:title}>", lists, random) for _ in range(200)} == {
        f"{word} <LOC {town}>" for word in ("To", "") for town in ("Oslo", "New York", "Old York")
    }


def test_spans_hold_their_names_when_capitals_change_the_length():
    text, spans = recipe._finish("Grüße aus <LOC Gießen>, <PER Jo>", {"upper": 1}, "de", Random(0))
    assert [(text[start:end], label) for start, end, label in spans] == [("GIESSEN", "LOC"), ("JO", "PER")]


def test_every_list_that_a_language_can_reach_exists(shared):
    for variety, (lists, kinds) in recipe.read_varieties(shared).items():
        reached, waiting = set(), set(kinds)
        while waiting:
            name = waiting.pop()
            assert name in lists, variety
            reached.add(name)
            for item in lists[name]:
                assert item.count("{") == item.count("}"), item
                assert "{**" not in item, item  # bold type here would be read as a repeat
                waiting |= set(re.findall(r"\{(\w+)(?::\w+)?\}", item)) - reached


def test_names_lie_on_the_edges_of_tokens_within_one_cell(texts):
    assert len(texts) == 5000
    assert {label for _, _, spans in texts for _, _, label in spans} == {"PER", "ORG", "LOC", "PRO", "EVT"}
    for _, text, spans in texts:
        assert not re.search(r"[¦⟦⟧⧵]|<(PER|ORG|LOC|PRO|EVT) ", text)
        tokens = [token for sentence in split_sentences(text) for token in sentence]
        for start, end, _ in spans:
            assert start in {token.start for token in tokens}
            assert end in {token.end for token in tokens}
            assert not re.search(r"[\t\n|]", text[start:end])


def test_real_names_are_used_but_not_the_noisy_ones(texts):
    everything = " ".join(text for _, text, _ in texts).lower()
    assert "zzyzx" in everything
    assert not re.search("qqoma|ζακ|xxtable", everything)


def test_a_seed_fixes_the_texts(shared):
    first, again, other = (list(recipe.made_up_texts(shared, 50, seed)) for seed in (1, 1, 2))
    assert first == again != other
