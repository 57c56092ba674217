import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernels import name_reference as reference
from onoma._kernels.name_learning import Batch
from onoma._kernels.name_scoring import known_keys, name_keys
from onoma._kernels.text import Strings
from onoma.formats.model_file import Contents
from onoma.names.fast.known_names import EMPTY_TABLE
from onoma.names.fast.model import HIDDEN, LANES, PLACES, FastModel
from onoma.names.fast.quantising import quantise
from onoma.text.folding import fold, folding

ROWS = 600 * 256
quick = settings(derandomize=True, deadline=None, max_examples=150)
names = st.text(st.sampled_from("abcdkptAÉßЖжьकि्மது東京のタ한 019.,-&'\u200d🙂"), max_size=30)


def random_network(classes):
    random = np.random.default_rng(classes)
    table = random.normal(0, 0.3, (ROWS, LANES)).astype(np.float32)
    shapes = [(PLACES * LANES, HIDDEN), HIDDEN, (HIDDEN, classes), classes]
    return table, [random.normal(0, 0.3, shape).astype(np.float32) for shape in shapes]


def random_model(classes, **settings):
    table, dense = random_network(classes)
    fields = {"classes": [f"T{number}" for number in range(classes)], "letterless": None, **settings}
    return FastModel(Contents(fields, quantise(table, *dense) | {"known": EMPTY_TABLE}))


MODELS = [*(random_model(classes, feature_set=2) for classes in (2, 17, 50)), random_model(17)]
TABLE = random_network(2)[0]


def batch_of(texts, table=TABLE, *options):
    return Batch(folding(), Strings(texts), np.arange(len(texts)), table, *options)


@quick
@given(names)
def test_features_equal_the_reference(name):
    assert [*map(sorted, batch_of([name]).features())] == [*map(sorted, reference.features(name, ROWS))]


@quick
@given(names.filter(lambda name: fold([name])[0]), st.sampled_from(MODELS))
def test_probabilities_equal_the_reference(name, model):
    expected = reference.probabilities(model.contents, name)
    np.testing.assert_allclose(model.probabilities([name])[0], expected, atol=1e-5)


@pytest.mark.parametrize("model", MODELS[1::2])
@pytest.mark.parametrize(
    "name", ["a " * 400, "ж," * 400, "東" * 400, "щ" * 400, "щ" * 9 + " щ" * 400, "\ufdfa" * 50]
)
def test_names_with_the_most_features_equal_the_reference(name, model):
    expected = reference.probabilities(model.contents, name)
    np.testing.assert_allclose(model.probabilities([name])[0], expected, atol=1e-4)


def test_portable_code_gives_the_same_bits():
    texts = ["Siemens AG", "மதுரை", "Bank of New York Mellon"]
    portable = random_model(17, feature_set=2)
    portable._scorer.portable = True
    assert np.array_equal(portable.probabilities(texts), MODELS[1].probabilities(texts))


def test_quantised_network_stays_close_to_the_trained_one():
    table, (hidden_weights, hidden_bias, output_weights, output_bias) = random_network(17)
    texts = [f"name {number} of many" for number in "abcdefghijklmnopqrstuvwxyz"]
    hidden = np.maximum(batch_of(texts, table).pool() @ hidden_weights + hidden_bias, 0)
    exact = hidden @ output_weights + output_bias
    quantised = np.log(MODELS[1].probabilities(texts))
    centred = [(scores - scores.mean(axis=1, keepdims=True)).ravel() for scores in (exact, quantised)]
    assert np.corrcoef(*centred)[0, 1] > 0.98


def test_pooling_and_updating_equal_the_reference():
    texts = ["Ada King", "東京", "", "Bank of New York"]
    table = TABLE.copy()
    table[:, -1] = 0
    batch, expected = batch_of(texts, table), table.astype(float)
    groups = batch.features()
    pooled = [table[rows].sum(axis=0) / np.sqrt(max(len(rows), 1)) for rows in groups]
    np.testing.assert_allclose(batch.pool().reshape(-1, LANES), pooled, atol=1e-5)

    gradient = np.random.default_rng(0).normal(size=(len(groups), LANES)).astype(np.float32)
    for rows, own in zip(groups, gradient, strict=True):
        for row in rows:
            step = own[:-1] / np.sqrt(len(rows))
            expected[row, -1] += step @ step
            expected[row, :-1] -= 0.3 * step / np.sqrt(expected[row, -1] + 2)
    for half in (0, 1):
        batch.update(gradient.reshape(len(texts), -1), 0.3, 2, half)
    np.testing.assert_allclose(table, expected, atol=1e-4)


def test_dropout_keeps_about_the_share_asked_for():
    texts = ["Universiteit van Amsterdam"] * 200
    whole, dropped = (sum(map(len, batch_of(texts, TABLE, share, 0, 7).features())) for share in (0, 0.25))
    assert dropped / whole == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize("keys_of", [name_keys, known_keys])
def test_keys_ignore_the_kind_of_gap_but_not_a_comma_or_the_order(keys_of):
    texts = ["Rolls-Royce", "ROLLS ROYCE.", "(rolls . royce)", "Rolls, Royce", "Royce Rolls", "RollsRoyce"]
    keys = keys_of(folding(), Strings(texts)).tolist()
    assert keys[0] == keys[1] == keys[2]
    assert len(set(keys[2:])) == 4
