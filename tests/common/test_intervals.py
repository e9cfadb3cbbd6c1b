import math

import numpy as np
import pytest
from scipy import stats

from machiyomi.common import intervals


def resampled_mean(values, usual_spread=0):
    weights = intervals.resampling_weights(len(values), 400)
    resampled = weights @ values / len(values)
    return intervals.bootstrap(np.mean(values), resampled, len(values), usual_spread)


def test_a_mean_has_students_interval():
    values = [0.3, 1.2, -0.4, 0.9, 2.0, 0.1]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert intervals.mean(values)[1:] == pytest.approx(expected)


@pytest.mark.parametrize("estimate", [intervals.mean, resampled_mean])
@pytest.mark.parametrize(("count", "usual_spread"), [(2, 1), (3, 0.8), (5, 0), (12, 0)])
def test_intervals_of_a_few_samples_hold_the_truth(estimate, count, usual_spread):
    draws = np.random.default_rng(0).normal(size=(400, count))
    found = [estimate(values, usual_spread) for values in draws]
    assert np.mean([each.low < 0 < each.high for each in found]) > 0.91


@pytest.mark.parametrize("estimate", [intervals.mean, resampled_mean])
def test_samples_that_are_alike_by_chance_give_no_narrow_interval(estimate):
    for values in ([2.25], [2.25, 2.26], [0.1] * 9):
        assert estimate(np.array(values)).rounded(2)[1:] == [None, None]
    _, low, high = estimate(np.array([2.25, 2.26]), 0.5)
    assert high - low > 1


def test_a_slope_counts_games_and_not_their_points():
    x = np.arange(1.0, 61)
    y = 2 * x + np.random.default_rng(0).normal(size=60)
    assert math.isnan(intervals.slope(x, y, np.zeros(60)).low)
    _, low, high = intervals.slope(x, y, np.arange(60) % 10)
    assert 1.9 < low < 2 < high < 2.1


def test_a_proportion_has_wilsons_interval():
    for count in (0, 3, 10):
        expected = stats.binomtest(count, 10).proportion_ci(method="wilson")
        assert intervals.proportion(count, 10)[1:] == pytest.approx(expected)
