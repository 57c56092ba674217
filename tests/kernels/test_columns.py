"""The tagger's columns against their plain reference, and its scores against the sums of its rows."""

from random import Random

import numpy as np
import pytest

from kernels.column_reference import tokens_with_columns
from onoma import Tagger
from onoma._kernels.columns import CASE_COLUMNS, RUN_COLUMNS, Marks
from onoma._kernels.templates import by_word
from onoma._kernels.words import look_up
from onoma.hash_tables import code_table
from onoma.tagging.batch import Tokens
from onoma.tagging.columns import REPEATING
from onoma.tagging.crf.templates import Template, TemplateSet
from onoma.tagging.gazetteer import COLUMNS as GAZETTEER_COLUMNS

COLUMNS = sorted({*CASE_COLUMNS, *RUN_COLUMNS, *GAZETTEER_COLUMNS, "pos", "language"})
PHRASES = [
    *("de", "la", "van der", "Ana", "ana", "ANA", "Lee", "said that", "New York", "New York Times", "iPad"),
    *("Rio de Janeiro", "Los Angelesben", "A B C D E F G", "1", ",", "A" * 300),
    *("東京", "नई दिल्ली में", "Москве"),
]


def random_tokens(seed, count):
    random, sentences = Random(seed), []
    for _ in range(count):
        phrases = random.choices(PHRASES[: random.choice([8, None])], k=random.choice([0, 1, 2, 3, 9]))
        tokens = random.choice([str, str, str, str.lower, str.upper])(" ".join(phrases)).split()
        sentences.append([token if random.random() < 0.98 else random.choice(["", " "]) for token in tokens])
    return Tokens.of(sentences, [random.random() < 0.3 for _ in sentences])


def with_every_column():
    tokens, random = random_tokens(1, 600), Random(0)
    sentences = [
        [tokens.words[at] for at in ids] for ids in np.split(tokens.ids, tokens.lengths.cumsum()[:-1])
    ]
    labelled = [(own, random.choices(["O", "B-PER", "B-LOC"], k=len(own))) for own in sentences]
    corpora = {
        "de": [own for own in labelled if "de" in own[0]],
        "en": [own for own in labelled if "de" not in own[0]],
    }
    return Tagger("words,affixes,first,shapes,context,knowledge", epochs=1).fit(corpora).model_


MODEL = with_every_column()
MAKER = MODEL.maker


def test_columns_equal_their_plain_reference():
    tokens = random_tokens(0, 300)
    batch = MAKER.batch(tokens)
    expected = tokens_with_columns(MAKER, batch, tokens.starts_document.tolist())
    together = MAKER.columns(batch, COLUMNS)
    for name in COLUMNS:
        values = [token[name] for token in expected]
        assert len(set(values)) > 1, name
        assert together[name][:].tolist() == values, name
        assert MAKER.columns(batch, [name])[name][:].tolist() == values, name


@pytest.mark.parametrize(("count", "has_given_pos"), [(0, False), (3, False), (400, False), (400, True)])
def test_remembered_sums_equal_summing_for_each_token(count, has_given_pos):
    batch, features = MAKER.batch(random_tokens(count, count)), MODEL.crfs[0].states
    columns = MAKER.columns(batch, features.templates.columns)
    if has_given_pos:  # so that a word does not always have the same one
        columns["pos"] = columns["pos"][::-1].copy()
    rows = features.rows({name: own[:] for name, own in columns.items()}, batch.lengths)
    assert np.array_equal(features.scores(columns, batch.lengths, REPEATING), features.weights.scores(rows))


@pytest.mark.parametrize("count", [1, 5, 30, 3000])
def test_a_crowded_table_gives_what_a_dictionary_does(count):
    random = np.random.default_rng(count)
    keys = random.integers(1 << 16, size=2 * count) << 16 | random.permutation(1 << 16)[: 2 * count]
    keys, codes = keys.astype(np.uint32), random.integers(1, 1 << 16, count)
    assert look_up(code_table(keys[:count], codes, load=0.95), keys).tolist() == [*codes, *[0] * count]


def test_arrays_that_do_not_fit_are_refused():
    batch = MAKER.batch(Tokens.of([["a", "b"]]))
    attributes, starts = batch.marks.attributes, np.ones(1, bool)
    for refused in (
        lambda: Marks(attributes, batch.ids + 1, batch.lengths, starts),
        lambda: Marks(attributes, batch.ids, batch.lengths + 1, starts),
        lambda: by_word(["word"], attributes[:1], batch.ids - 1),
        lambda: TemplateSet([Template.parse("word")]).expander(MAKER.columns(batch, []), batch.lengths + 1),
    ):
        with pytest.raises(ValueError, match="not fit"):
            refused()
