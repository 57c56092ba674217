import numpy as np
import pytest

from onoma.tagging.agreement import add_agreement
from onoma.tagging.batch import Batch, Tokens
from onoma.tagging.crf.scheme import Scheme

SCHEME = Scheme(["ORG", "PER"])


def raised(text, spans, starts_document=None):
    """The tokens whose scores rise, with the type that gains most. Sentences are split at bars."""
    sentences = [sentence.split() for sentence in text.split("|")]
    batch = Batch(Tokens.of(sentences, starts_document or [at == 0 for at in range(len(sentences))]))
    scores = np.zeros((len(batch), SCHEME.size), np.float32)
    add_agreement(scores, SCHEME.encode(spans, len(batch)), batch, SCHEME, 1)
    assert not scores[:, 0].any()
    return {at: SCHEME.tags[own.argmax()][2:] for at, own in enumerate(scores) if own.any()}


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("Keir Starmer spoke | Starmer left | ask STARMER", [(0, 2, "PER")], {3: "PER", 6: "PER"}),
        ("Will Bright spoke | it will be bright", [(0, 2, "PER")], {}),
        ("Jan de Wit spoke | de trein", [(0, 3, "PER")], {}),
        ("Tesla fell | Tesla rose", [(0, 1, "ORG")], {2: "ORG"}),
        ("Uber Eats grew | Uber fell | Eats", [(0, 2, "ORG")], {3: "ORG"}),
        ("the Green Party wins | Green tea | Green Party", [(0, 3, "ORG")], {6: "ORG", 7: "ORG"}),
        ("the Green Party wins | it is Green | Party on", [(0, 3, "ORG")], {}),
        (
            "Ann Ford | Ford | Ford",
            [(0, 2, "PER"), (2, 3, "ORG"), (3, 4, "ORG")],
            {1: "ORG", 2: "PER", 3: "PER"},
        ),
        ("no names | at all", [], {}),
    ],
)
def test_a_name_speaks_for_its_other_mentions_alone(text, spans, expected):
    assert raised(text, spans) == expected


def test_a_name_speaks_only_within_its_document():
    assert raised("Tesla fell | so did Tesla | Tesla rose | again", [(0, 1, "ORG")], [1, 0, 1, 0]) == {
        4: "ORG"
    }
