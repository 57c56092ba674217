"""What holds for any input, over whole jobs. The tests of each part have further properties."""

import json
import random
import sys

import pytest
from fuzz_seeds import SEEDS
from fuzz_targets import TARGETS
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_corpus import onoma

from onoma import InputError, NameClassifier, Tagger, classify, tag

pytestmark = pytest.mark.slow

quick = settings(derandomize=True, deadline=None, max_examples=25)
any_text = st.text(st.characters(codec=None) | st.sampled_from('aB ,"\r\n\0'), max_size=12)
labelled = st.lists(st.tuples(any_text, st.sampled_from(["A", "B-x", "名"])), max_size=6)
HARD_STRINGS = {
    "a lone surrogate": "\ud800",
    "NUL": "An\0na\0",
    "marks": "\u0301" * 500_000,
    "marks on a letter": "क" + "\u093f\u200d" * 200_000,
    "ligatures": "ﷺ" * 9000,
    "Thai": "ก" * 30_000,
    "every plane": "".join(map(chr, range(0, sys.maxunicode + 1, 127))),
}


@pytest.mark.filterwarnings("ignore::onoma.InputWarning")  # a mutated table may well have a title
@pytest.mark.parametrize("target", TARGETS)
def test_the_fuzzers_checks_hold_on_seeded_mutations(target):
    draw = random.Random(0)
    for seed in SEEDS[target]:
        TARGETS[target](seed)
    for seed in draw.choices(SEEDS[target], k=60):
        at = draw.randrange(len(seed))
        TARGETS[target](seed[:at] + bytes(draw.choices(seed, k=draw.randrange(4))) + seed[at + 1 :])


@pytest.mark.parametrize("kind", HARD_STRINGS)
def test_hard_strings_are_answered(kind):
    text = HARD_STRINGS[kind]
    assert classify([text, text[:10_000], "Siemens AG"])[2].type == "ORG-CO"
    document = f"{text}\n\nWe met Angela Merkel."
    spans = tag(document)
    assert spans[-1].text == "Angela Merkel"
    assert all(document[span.start : span.end] == span.text for span in spans)


def test_a_given_token_has_a_limit():
    assert len(Tagger.load().tag_tokens([["\u0301" * 100_000, "\ud800\0"]])[0]) == 2
    with pytest.raises(InputError, match="over the limit of 100,000 characters"):
        Tagger.load().tag_tokens([["x" * 100_001]])


@quick
@given(st.lists(st.fixed_dictionaries({"name": any_text | st.none(), "x": any_text}), min_size=1))
def test_rows_in_equal_rows_out(rows):
    table = "".join(json.dumps(row) + "\n" for row in rows)
    for command, added in (("classify", ["name_type", "name_confidence"]), ("tag", ["spans"])):
        options = ["--column", "name", "--input-format", "jsonl", "--format", "jsonl"]
        lines = onoma(command, "-i", "-", *options, stdin=table).stdout_bytes.splitlines()
        found = list(map(json.loads, lines))
        assert [list(row) for row in found] == [[*row, *added] for row in rows]
        assert [{"name": row["name"], "x": row["x"]} for row in found] == json.loads(json.dumps(rows))


@settings(quick, max_examples=4)
@given(labelled, st.sampled_from(["fast", "cossim", "svm-char", "nn-char"]))
def test_a_saved_classifier_equals_the_one_in_memory(tmp_path_factory, rows, method):
    names, types = zip(("Anna Berg", "A"), ("Acme Ltd", "C"), *rows, strict=True)
    model, path = NameClassifier(method).fit(names, types), tmp_path_factory.mktemp("saved") / "model"
    model.save(path)
    assert NameClassifier.load(path).classify([*names, "Oslo"]) == model.classify([*names, "Oslo"])


@quick
@given(st.lists(labelled, max_size=4))
def test_a_saved_tagger_equals_the_one_in_memory_on_any_threads(tmp_path_factory, rows):
    sentences = [([token for token, _ in own], [f"B-{kind}" for _, kind in own]) for own in rows]
    sentences.append((["to", "Oslo"], ["O", "B-LOC"]))
    alone, many = (Tagger("paper,shapes", epochs=3, threads=count).fit(sentences) for count in (1, 4))
    many.save(path := tmp_path_factory.mktemp("saved") / "model")
    texts = [" ".join(tokens) for tokens, _ in sentences]
    assert list(Tagger.load(path).tag_many(texts)) == list(alone.tag_many(texts))


@quick
@given(st.lists(any_text, min_size=1, max_size=5))
def test_one_thread_equals_many(names):
    names = (names * 9000)[:9000]
    alone, many = (NameClassifier.load(threads=count).predict_proba(names) for count in (1, 4))
    assert (alone == many).all()
