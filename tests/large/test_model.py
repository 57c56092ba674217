import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_large import BASE, SCHEME, plain_states

from onoma.large.loading import large_model
from onoma.large.subwords import LONGEST_PASSAGE, Mark, Subwords, cut_to_fit

SUBWORDS = Subwords((BASE / "sentencepiece.bpe.model").read_bytes())
WORDS = "Anna Berg visited Gent , the Bank of Oslo and xyzzy .".split()


@pytest.fixture
def model(ship_adapter):
    ship_adapter()
    return large_model(may_download=True)


def never(*_):
    return False


def log_softmax(scores):
    return scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)


def test_the_merged_layers_in_bytes_give_what_the_plain_network_does(model):
    adapter, (passage,) = model.adapter, model.passages(WORDS, cuts_end=True)
    assert passage.ids[0] == Mark.CUT_END and len(passage.firsts) == len(WORDS)
    states = [layer[list(passage.firsts)] for layer in plain_states(adapter, passage.ids)]
    scores = [
        log_softmax((states[at] @ adapter.heads[at] + adapter.head_biases[at])[:, : SCHEME.size])
        for at in (0, 1)
    ]
    assert np.abs(scores[0] - scores[1]).mean() > 0.5
    assert model.label_scores([passage], never, 1)[0] == pytest.approx(scores[1], abs=0.1)
    assert model.label_scores([passage], lambda *_: True, 1)[0] == pytest.approx(scores[0], abs=0.1)
    projected = states[1] @ adapter.projection + adapter.projection_bias
    assert model.vectors([passage], 1)[0] == pytest.approx(np.hstack([scores[1], projected]), abs=0.1)

    *_, last = plain_states(adapter, (Mark.NAME, *SUBWORDS.of_name("Bank of Oslo")))
    types = log_softmax((last.mean(axis=0) @ adapter.heads[1] + adapter.head_biases[1])[SCHEME.size :])
    assert model.name_scores(["Bank of Oslo"], 1)[0] == pytest.approx(types, abs=0.1)


def test_no_bit_of_an_answer_depends_on_the_batch_or_the_threads(model):
    random = np.random.default_rng(0)
    sentences = [random.choice(WORDS, random.integers(1, 9)).tolist() for _ in range(300)]
    passages = [passage for sentence in sentences for passage in model.passages(sentence)]
    together = model.vectors(passages, 2)
    assert all(
        np.array_equal(model.vectors([one], 1)[0], rows) for one, rows in zip(passages, together, strict=True)
    )
    names = list(map(" ".join, sentences))
    assert np.array_equal(model.name_scores(names, 2), [model.name_scores([name], 1)[0] for name in names])


def test_no_product_can_saturate_without_vnni(model):
    # There, each two products of an input under 256 and a weight are summed in 16 bits.
    matrices = [
        values for name, values in model._merged.arrays.items() if "layer" in name and values.ndim == 2
    ]
    assert len(matrices) == 8
    assert all(2 * 255 * np.abs(matrix.astype(int)).max() < 2**15 for matrix in matrices)


def test_one_of_two_equal_passages_may_leave_early(model):
    passages = model.passages(WORDS) * 2
    early, late = model.label_scores(passages, lambda number, *_: number == 0, 1)
    assert np.array_equal(late, model.label_scores(passages[:1], never, 1)[0])
    assert not np.allclose(early, late)


def test_a_long_sentence_is_read_in_passages_whose_marks_show_the_cuts(model):
    passages = model.passages(WORDS * 25)
    assert [passage.ids[0] for passage in passages] == [
        Mark.CUT_END,
        *[Mark.CUT_BOTH] * (len(passages) - 2),
        Mark.CUT_START,
    ]
    assert sum(len(passage.firsts) for passage in passages) == 25 * len(WORDS)


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.integers(1, 12), max_size=120))
def test_stretches_hold_each_token_once_and_fit(sizes):
    stretches = list(cut_to_fit([[0] * size for size in sizes]))
    assert [at for start, end in stretches for at in range(start, end)] == list(range(len(sizes)))
    assert all(0 < sum(sizes[start:end]) < LONGEST_PASSAGE for start, end in stretches)


@pytest.mark.parametrize("token", ["", " ", "\ud800", "\0", "x" * 100_000, "मदुरै"])
def test_any_token_or_name_gives_a_few_subwords(token):
    assert 0 < len(SUBWORDS.of_token(token)) <= 12
    assert 0 < len(SUBWORDS.of_name(token)) < 32


def test_a_name_in_capitals_is_cut_as_it_is_usually_written():
    assert SUBWORDS.of_name("ANNA BERG") == SUBWORDS.of_name("Anna Berg")
    assert SUBWORDS.of_name("BERG") != SUBWORDS.of_name("Berg")
