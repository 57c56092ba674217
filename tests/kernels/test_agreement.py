import numpy as np
import pytest

from onoma._kernels.agreement import add_votes

TYPES, TOKENS = 3, 40


def plain_bonus(labels, keys, documents, is_last, votes, doubt):
    bonus = np.zeros((TOKENS, TYPES))
    for size in (1, 2):
        starts = [at for at in range(TOKENS) if size == 1 or not is_last[at]]
        mention = {at: (documents[at], *keys[at : at + size]) for at in starts}
        for at in starts:
            tally = np.zeros(TYPES)
            for other in starts:
                if other != at and labels[other] and mention[other] == mention[at]:
                    tally[(labels[other] - 1) % TYPES] += votes[size - 1, other]
            bonus[at : at + size] = np.maximum(bonus[at : at + size], tally / (tally.sum() + doubt))
    return bonus


@pytest.mark.parametrize("seed", range(10))
def test_votes_equal_a_plain_count(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(1 + 4 * TYPES, size=TOKENS, dtype=np.int32) * (random.random(TOKENS) < 0.6)
    keys, documents = random.integers(2 + seed, size=TOKENS, dtype=np.uint32), np.arange(TOKENS) // 20
    is_last = (np.arange(TOKENS) % 5 == 4).astype(np.uint8)
    votes, scores = random.integers(3, size=(2, TOKENS)).astype(np.float32), np.ones((TOKENS, 13), np.float32)
    add_votes(scores, labels, keys, documents, is_last, votes, 0.5, 2)
    assert (scores[:, 0] == 1).all()
    assert scores[:, 1:] == pytest.approx(
        1 + 2 * np.tile(plain_bonus(labels, keys, documents, is_last, votes, 0.5), 4)
    )
