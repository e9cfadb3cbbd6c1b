from collections import Counter

import numpy as np
import pytest

from machiyomi.arena.match.sequential import SequentialTest, Verdict

MARGIN = 0.3
"""Wide, so that the simulated matches are short."""


def four_games(random, gain):
    """A deal of independent games whose places lean by `gain`."""
    chances = 0.25 + gain / 5 * np.array([1.5, 0.5, -0.5, -1.5])
    return 1.5 - random.choice(4, (1000, 4), p=chances).mean(1)


def lopsided(random, gain):
    """Nearly always a small gain, and now and then a rout: the worst case for a t-test."""
    return np.where(random.random(1000) < (0.35 - gain) / 1.85, -1.5, 0.35)


def matches(deals, gain, count=200):
    random, tests = np.random.default_rng(0), []
    for _ in range(count):
        tests.append(test := SequentialTest(MARGIN))
        next(each for each in deals(random, gain) if test.add(each))
    return tests


def rates(deals, gain):
    tests = matches(deals, gain)
    return Counter({v: n / len(tests) for v, n in Counter(t.verdict for t in tests).items()})


@pytest.mark.parametrize("deals", [four_games, lopsided])
def test_each_wrong_verdict_is_as_rare_as_promised(deals):
    even = rates(deals, 0)
    assert max(even[Verdict.BETTER], even[Verdict.WORSE]) <= 0.025
    for gain, right in ((MARGIN, Verdict.BETTER), (-MARGIN, Verdict.WORSE)):
        assert rates(deals, gain)[right] >= 0.95


def test_looking_after_every_deal_of_a_long_match_finds_no_difference_that_is_not_there():
    random = np.random.default_rng(1)
    tests = [SequentialTest(0.01, four_games(random, 0)[:500]) for _ in range(80)]
    assert sum(test.verdict is not None for test in tests) <= 0.05 * len(tests)


@pytest.mark.parametrize("gain", [0, 0.25])
def test_the_games_still_needed_are_about_right(gain):
    ratios = []
    for whole in matches(four_games, gain, 40):
        early = SequentialTest(MARGIN, whole.gains[:20])
        ratios.append(early.deals_needed(if_even=not gain) / (len(whole.gains) - 20))
    assert 0.7 < np.median(ratios) < 1.4
