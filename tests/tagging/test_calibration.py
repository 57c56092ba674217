import numpy as np
import pytest

from onoma.tagging.calibration import Calibration


def test_confidences_that_run_high_come_to_match_how_often_they_are_right():
    random = np.random.default_rng(0)
    log_odds = random.normal(1, 2, 20_000)
    chances, claimed = 1 / (1 + np.exp(-log_odds)), 1 / (1 + np.exp(-2 * log_odds - 1)).astype(np.float32)
    calibration = Calibration.fit(claimed, random.random(len(chances)) < chances)
    assert calibration == pytest.approx((0.5, -0.5), abs=0.05)
    assert calibration.apply(claimed) == pytest.approx(chances, abs=0.02)


def test_a_few_names_change_little_and_none_change_nothing():
    assert Calibration.fit(np.zeros(0, np.float32), np.zeros(0, bool)) == Calibration()
    few = Calibration.fit(np.full(3, 0.8, np.float32), np.ones(3, bool))
    assert 0.8 < few.apply(np.array([0.8], np.float32))[0] < 0.9
