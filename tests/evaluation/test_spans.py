import json
import random

import pytest
from seqeval.metrics import classification_report

from onoma.errors import InputError
from onoma.evaluation.spans import score_spans


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_seqeval(seed, prefixes):
    chance = random.Random(seed)
    tags = ["O"] * 5 + [f"{prefix}-{kind}" for prefix in prefixes for kind in ("PER", "LOC", "ORG-PP")]
    gold = [chance.choices(tags, k=chance.randint(1, 15)) for _ in range(60)]
    predicted = [
        [tag if chance.random() < 0.7 else chance.choice([*tags, "B-NEW"]) for tag in row] for row in gold
    ]
    expected = classification_report(gold, predicted, output_dict=True, zero_division=0)
    scores = score_spans(iter(gold), iter(predicted))
    assert set(scores.by_type) == {name for name in expected if not name.endswith(" avg")}
    for name, score in {**scores.by_type, "micro avg": scores.overall}.items():
        theirs = [expected[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [score.precision, score.recall, score.f1, score.support] == pytest.approx(theirs)


def test_no_names_score_zero_in_json():
    assert json.loads(json.dumps(score_spans([["O"]], [["O"]]).as_dict())) == {
        "overall": {"precision": 0, "recall": 0, "f1": 0, "support": 0},
        "by_type": {},
    }


@pytest.mark.parametrize("predicted", [[["O"]], [["O"], ["O", "O"]]])
def test_unequal_lengths_are_refused(predicted):
    with pytest.raises(InputError, match="sentence 2"):
        score_spans([["O"], ["O"]], predicted)
