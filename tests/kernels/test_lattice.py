"""The CRF's kernels against enumeration of all paths, finite differences and python-crfsuite."""

from itertools import pairwise, product

import numpy as np
import pycrfsuite
import pytest

from onoma._kernels.lattice import Lattice
from onoma._kernels.weights import Optimiser, Weights, draw_rows
from onoma.tagging.crf.design import Design, Labelled, Lesson, Settings, Targets
from onoma.tagging.crf.feature_list import FeatureList, Tally
from onoma.tagging.crf.model import Crf
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.templates import Template, TemplateSet
from onoma.tagging.crf.training import Run, train_crf

SCHEME = Scheme(["A", "B"])
STATES = [Template.parse(text) for text in ("", "word", "word@-1", "word word@1")]
LENGTHS = np.array([4, 0, 1, 3])
SENTENCES = list(pairwise([0, *np.cumsum(LENGTHS)]))
GOLD = SCHEME.encode([(0, 3, "A"), (4, 5, "B"), (6, 8, "B")], 8)
NO_COSTS = np.zeros(8, np.float32)
# O or a name of type B, and anything at all.
SETS = np.array([[tag in ("O", "B-B", "I-B") for tag in SCHEME.tags], [1] * SCHEME.size], np.uint8)
SETS[-1, 1:] *= 2  # these have a hiding cost
FREE = np.zeros(len(LENGTHS), np.float32)
PARTIAL = np.array([SCHEME.single, 9, 9, 9, 10, 10, 10, GOLD[7]], np.int32)


def random_crf(seed, with_edges, spread=1.0):
    random = np.random.default_rng(seed)
    columns = {"word": random.integers(1, 4, LENGTHS.sum()).astype(np.uint32)}
    parts = []
    for templates, width in ((STATES, SCHEME.size), (STATES[1:2] * with_edges, SCHEME.pairs)):
        outcomes = random.integers(width, size=LENGTHS.sum()).astype(np.int32)
        tally = Tally(templates, width)
        tally.add(columns, LENGTHS, outcomes)
        part = tally.choose(fewest=1, full_from=3)
        part.features.values[:] = random.normal(0, spread, len(part.features.values))
        parts.append(part.features)
    crf = Crf(SCHEME, *parts, random.normal(0, spread, SCHEME.pairs).astype(np.float32))
    return crf, crf.sequences(columns, LENGTHS)


def scores_of(features, rows):
    scores = np.zeros((len(rows), features.weights.width))
    for token, row in np.ndenumerate(rows):
        for at in range(row + 1, row + 1 + features.outcomes[row]):
            scores[token[0], features.outcomes[at]] += features.values[at]
    return scores


def is_valid(path):
    return np.array_equal(SCHEME.encode(spans_in(path), len(path)), path)


def spans_in(path):
    tags = [SCHEME.tags[label] for label in path]
    starts = [at for at, tag in enumerate(tags) if tag[0] == "B"]
    ends = [
        next((at for at in range(start + 1, len(tags)) if tags[at][0] != "I"), len(tags)) for start in starts
    ]
    return [(start, end, tags[start][2:]) for start, end in zip(starts, ends, strict=True)]


VALID = {n: [path for path in product(range(SCHEME.size), repeat=n) if is_valid(path)] for n in (1, 3, 4)}


def distribution(crf, sequences, start, end):
    states, edges = scores_of(crf.states, sequences.state_rows), scores_of(crf.edges, sequences.edge_rows)
    totals = []
    for path in VALID[end - start]:
        steps = [(start + at + 1, SCHEME.numbers[pair]) for at, pair in enumerate(pairwise(path))]
        totals.append(
            states[range(start, end), path].sum() + sum(crf.transitions[n] + edges[t, n] for t, n in steps)
        )
    return dict(zip(VALID[end - start], np.exp(totals - np.logaddexp.reduce(totals)), strict=True))


@pytest.mark.parametrize(("seed", "with_edges", "spread"), [(0, 0, 1), (1, 1, 1), (2, 0, 8), (3, 1, 0.2)])
def test_best_path_marginals_and_loss_equal_enumeration(seed, with_edges, spread):
    crf, sequences = random_crf(seed, with_edges, spread)
    labels, confidences = crf.lattice(sequences).decode(True)
    loss, by_label = 0, np.zeros((8, SCHEME.size))
    for start, end in (bounds for bounds in SENTENCES if bounds[0] < bounds[1]):
        chances = distribution(crf, sequences, start, end)
        best = max(chances, key=chances.get)
        assert tuple(labels[start:end]) == best
        for span in spans_in(best):
            marginal = sum(chance for path, chance in chances.items() if span in spans_in(path))
            assert confidences[start + span[1] - 1] == pytest.approx(marginal, rel=1e-4)
        loss -= np.log(chances[tuple(GOLD[start:end])])
        for path, chance in chances.items():
            by_label[range(start, end), path] += chance
    assert labels.any()
    by_type = by_label[:, 1:].reshape(8, 4, -1).sum(axis=1)
    assert crf.lattice(sequences).type_marginals() == pytest.approx(by_type, abs=1e-5)
    assert crf.lattice(sequences).gradient(GOLD, SETS, NO_COSTS, 0, FREE)[0] == pytest.approx(loss, rel=1e-5)


@pytest.mark.parametrize(("seed", "with_edges", "spread"), [(0, 0, 1), (1, 1, 1), (2, 0, 8)])
def test_partial_labels_sum_over_the_paths_that_enumeration_allows(seed, with_edges, spread):
    crf, sequences = random_crf(seed, with_edges, spread)
    kinds = np.vstack([np.eye(SCHEME.size), SETS])[PARTIAL]
    assert {1, 2} < set(kinds.flat)
    loss, errors = 0, np.zeros((8, SCHEME.size))
    for start, end in (bounds for bounds in SENTENCES if bounds[0] < bounds[1]):
        chances, tokens = distribution(crf, sequences, start, end), range(start, end)
        right = {
            path: chance * np.exp(-0.4 * (kinds[tokens, path] == 2).sum())
            for path, chance in chances.items()
            if kinds[tokens, path].all()
        }
        assert len(right) > 1
        loss -= np.log(sum(right.values()))
        for path, chance in chances.items():
            errors[tokens, path] += chance - right.get(path, 0) / sum(right.values())
    found = crf.lattice(sequences).gradient(PARTIAL, SETS, NO_COSTS, 0, FREE + 0.4)
    assert found[0] == pytest.approx(loss, rel=1e-4)
    assert found[1] == pytest.approx(errors, abs=1e-4)


@pytest.mark.parametrize("gold", [GOLD, PARTIAL])
@pytest.mark.parametrize("costs", [(NO_COSTS, 0, FREE), (NO_COSTS + 1.5, 0.5, FREE + 0.7)])
def test_gradient_equals_finite_differences(costs, gold):
    crf, sequences = random_crf(4, with_edges=True)
    _, by_states, by_edges, by_transitions = crf.lattice(sequences).gradient(gold, SETS, *costs)
    checks = [(crf.transitions, by_transitions)]
    for features, rows, errors in (
        (crf.states, sequences.state_rows, by_states),
        (crf.edges, sequences.edge_rows, by_edges),
    ):
        # With so much damping, a step is the gradient itself.
        before, optimiser = features.values.copy(), Optimiser(features.weights)
        optimiser.add(rows, errors, 0)
        optimiser.step(1e4, 1e8)
        checks.append((features.values, before - features.values))
        features.values[:] = before
    for values, gradient in checks:
        assert np.abs(gradient).max() > 0.1
        for at, value in enumerate(values.copy()):
            losses = []
            for change in (0.02, -0.02, 0):
                values[at] = value + change
                losses.append(crf.lattice(sequences).gradient(gold, SETS, *costs)[0])
            assert gradient[at] == pytest.approx((losses[0] - losses[1]) / 0.04, abs=2e-3)


@pytest.mark.parametrize("type_count", [1, 5, 7, 8, 20])
def test_any_number_of_types_gives_what_the_plain_recurrences_do(type_count):
    scheme, random = Scheme([str(number) for number in range(type_count)]), np.random.default_rng(0)
    states = random.normal(0, 3, (40, scheme.size)).astype(np.float32)
    transitions = random.normal(0, 1, scheme.pairs).astype(np.float32)
    steps = np.where(scheme.numbers < 0, -np.inf, transitions[scheme.numbers].astype(float))
    best = alpha = [np.where(scheme.opens, states[0], -np.inf)]
    beta = [np.where(scheme.closes, 0, -np.inf)]
    for onward, back in zip(states[1:], states[:0:-1], strict=True):
        best = [*best, (best[-1] + steps.T).max(axis=1) + onward]
        alpha = [*alpha, np.logaddexp.reduce(alpha[-1] + steps.T, axis=1) + onward]
        beta = [np.logaddexp.reduce(beta[0] + back + steps, axis=1), *beta]
    path = [(best[-1] + beta[-1]).argmax()]
    for own in best[-2::-1]:
        path.insert(0, (own + steps[:, path[0]]).argmax())
    marginals = np.exp(np.add(alpha, beta) - np.logaddexp.reduce(alpha[0] + beta[0]))

    edges = Weights(np.zeros(1, np.int32), np.zeros(1, np.float32), scheme.pairs, np.empty(0, np.uint32))
    lattice = Lattice(transitions, states, edges, np.empty((40, 0), np.uint32), np.array([40]))
    labels = lattice.decode(False)[0]
    assert labels.tolist() == path
    errors = lattice.gradient(
        labels, np.empty((0, scheme.size), np.uint8), np.zeros(40, np.float32), 0, FREE[:1]
    )[1]
    assert errors == pytest.approx(marginals - np.eye(scheme.size)[path], abs=1e-5)


def test_a_long_sentence_with_extreme_weights_stays_finite():
    crf, _ = random_crf(5, with_edges=False, spread=30)
    words = np.random.default_rng(0).integers(1, 4, 5000).astype(np.uint32)
    labels, confidences = crf.lattice(crf.sequences({"word": words}, np.array([5000]))).decode(True)
    assert is_valid(labels)
    assert ((confidences >= 0) & (confidences <= 1)).all()


def test_templates_equal_their_plain_expansion():
    words = np.array([5, 6, 5, 6, 5, 0, 6, 5], np.uint32)
    templates = [Template.parse(text) for text in ("word", "word@-2", "word@-1 word@1", "word@3")]
    expander = TemplateSet(templates).expander({"word": words}, LENGTHS)
    plain, hashed = [], []
    for number, template in enumerate(templates):
        hashed += expander.keys(number).tolist()
        for start, end in SENTENCES:
            for token in range(start, end):
                at = [token + offset for _, offset in template.parts]
                values = [
                    f"_B{i - start}" if i < start else f"_B+{i - end + 1}" if i >= end else words[i]
                    for i in at
                ]
                plain.append(None if 0 in values else (number, *values))
    assert [key == 0 for key in hashed] == [feature is None for feature in plain]
    assert len(set(plain)) == len(set(hashed)) == len(set(zip(plain, hashed, strict=True)))


def test_word_dropout_takes_a_group_together():
    rows, groups = np.ones((1, 4), np.uint32), np.array([0, 1, 1, 0], np.uint8)
    drawn = draw_rows(rows, np.zeros(2000, np.int64), groups, np.array([0, 0.3], np.float32), 0, 1)
    assert np.array_equal(drawn[:, 1], drawn[:, 2])
    assert drawn.mean(axis=0) == pytest.approx([1, 0.7, 0.7, 1], abs=0.03)


@pytest.mark.parametrize(
    ("outcomes", "row"), [([0, 1, 9], 1), ([0, 2, 1], 1), ([0, 1, 1], 3), ([0, -1, 1], 1), ([0, 1, 8], 2)]
)
def test_weights_out_of_bounds_are_refused(outcomes, row):
    with pytest.raises(ValueError, match="out of bounds"):
        Weights(np.array(outcomes, np.int32), np.zeros(3, np.float32), 9, np.array([row], np.uint32))


def noisy_corpus(seed, count):
    """Sentences of six words, in which a word and the one before it only hint at the label."""
    random = np.random.default_rng(seed)
    paths = [VALID[3][at] for at in random.integers(len(VALID[3]), size=2 * count)]
    labels = np.concatenate(paths).astype(np.int32)
    words = 1 + np.where(
        random.random(len(labels)) < 0.7, labels, random.integers(SCHEME.size, size=len(labels))
    )
    lengths = np.full(count, 6)
    targets = Targets(labels, SETS, np.arange(count) * 6, lengths, labels < 0, np.zeros(count, np.float32))
    return Labelled({"word": words.astype(np.uint32)}, lengths, targets)


def attributes(data):
    expander = TemplateSet(STATES[:3]).expander(data.columns, data.lengths)
    return (
        np.stack([expander.keys(number) for number in range(3)], axis=1)
        .astype(str)
        .reshape(-1, 6, 3)
        .tolist()
    )


@pytest.fixture(scope="module")
def crfsuite(tmp_path_factory):
    data, path = noisy_corpus(0, 1500), str(tmp_path_factory.mktemp("crfsuite") / "model")
    trainer = pycrfsuite.Trainer(params={"c2": 0.1, "feature.possible_transitions": True}, verbose=False)
    for tokens, labels in zip(
        attributes(data), data.targets.labels.astype(str).reshape(-1, 6).tolist(), strict=True
    ):
        trainer.append(tokens, labels)
    trainer.train(path)
    tagger = pycrfsuite.Tagger()
    tagger.open(path)
    return tagger


def test_with_crfsuites_weights_paths_and_probabilities_are_crfsuites(crfsuite):
    weights, test = crfsuite.info(), noisy_corpus(1, 100)
    pairs = sorted((int(key), int(label), value) for (key, label), value in weights.state_features.items())
    keys, labels, values = zip(*pairs, strict=True)
    states = FeatureList(
        TemplateSet(STATES[:3]), np.array(keys, np.uint64), np.array(labels, np.int32), SCHEME.size
    )
    states.features.values[states.places] = values
    edges = FeatureList(TemplateSet([]), np.empty(0, np.uint64), np.empty(0, np.int32), SCHEME.pairs)
    crf = Crf(SCHEME, states.features, edges.features, np.zeros(SCHEME.pairs, np.float32))
    for (first, second), value in weights.transitions.items():
        if (number := SCHEME.numbers[int(first), int(second)]) >= 0:
            crf.transitions[number] = value
    sequences = crf.sequences(test.columns, test.lengths)
    ours = crf.lattice(sequences).decode(False)[0].reshape(-1, 6)
    compared = 0
    for number, tokens in enumerate(attributes(test)):
        theirs = np.array(crfsuite.tag(tokens), np.int32)
        if is_valid(theirs):
            assert np.array_equal(ours[number], theirs)
            # CRFsuite also sums over invalid paths, so it is the odds of two valid ones that must agree.
            rows = slice(6 * number, 6 * number + 6)
            lattice = crf.lattice(type(sequences)(sequences[0][rows], sequences[1][rows], np.array([6])))
            gold = test.targets.labels[rows]
            odds = crfsuite.probability(list(map(str, theirs))) / crfsuite.probability(list(map(str, gold)))
            assert lattice.gradient(gold, SETS, NO_COSTS[:6], 0, FREE[:1])[0] - lattice.gradient(
                theirs, SETS, NO_COSTS[:6], 0, FREE[:1]
            )[0] == pytest.approx(np.log(odds), abs=1e-3)
            compared += 1
    assert compared > 90


def test_training_on_the_same_features_is_as_accurate_as_crfsuite(crfsuite):
    plain = Settings(dropout=0, miss_cost=0, error_cost=0, tempering=1, epochs=10)
    test, run = noisy_corpus(1, 500), Run(0, 1, lambda *progress: None)
    crf = train_crf(SCHEME, Lesson(Design(STATES[:3]), plain, [lambda: noisy_corpus(0, 1500)], []), run)
    ours = crf.lattice(crf.sequences(test.columns, test.lengths)).decode(False)[0]
    theirs = np.array([crfsuite.tag(tokens) for tokens in attributes(test)], int).ravel()
    assert (ours == theirs).mean() > 0.95
    assert (ours == test.targets.labels).mean() > (theirs == test.targets.labels).mean() - 0.01
