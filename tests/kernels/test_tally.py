from collections import Counter

import numpy as np
import pytest

from onoma._kernels.tally import ENTRY, count_pairs
from onoma.tagging.crf import feature_list
from onoma.tagging.crf.feature_list import Tally
from onoma.tagging.crf.templates import Template


def test_pairs_are_counted_as_a_counter_counts_them():
    random, table = np.random.default_rng(0), np.zeros(301, ENTRY)
    keys, outcomes = random.integers(40, size=300, dtype=np.uint64), random.integers(-1, 5, 300, np.int32)
    taken = count_pairs(table, len(table), keys, outcomes, np.ones(300, np.uint32))
    expected = Counter(
        (key, outcome) for key, outcome in zip(keys, outcomes, strict=True) if key and outcome >= 0
    )
    assert {(key, outcome): count for key, outcome, count in table.tolist() if key} == expected
    assert taken == len(expected)
    with pytest.raises(ValueError, match="do not fit"):
        count_pairs(table, len(table) - taken, keys, outcomes, np.ones(300, np.uint32))


@pytest.mark.parametrize("limit", [None, "MOST_PAIRS", "MOST_WEIGHTS"])
def test_past_a_limit_the_rare_features_go_and_the_common_stay(limit, monkeypatch):
    if limit:
        monkeypatch.setattr(feature_list, limit, 300)
    tally, common, lengths = (
        Tally([Template.parse("word")], 5),
        np.arange(1, 21, dtype=np.uint32),
        np.array([100]),
    )
    for shard in range(1, 51):
        rare = np.arange(100 * shard, 100 * shard + 60, dtype=np.uint32)
        tally.add({"word": np.concatenate([common, common, rare])}, lengths, np.ones(100, np.int32))
    features = tally.choose(fewest=1, full_from=1000).features
    assert features.rows({"word": common}, np.array([20])).all()
    count = np.count_nonzero(features.slots[:, 0])
    assert count < 500 if limit else count == 20 + 50 * 60
