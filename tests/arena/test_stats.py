import math
import random
from dataclasses import replace

import numpy as np
import pytest

from machiyomi.arena.match.results import Outcome, Results, Settings, outcome_of
from machiyomi.arena.match.stats import compare, figures, summarise, tallies, tenhou_room
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Call, CallType, NoWin, Reason, Riichi, Win
from machiyomi.game.record import Game

SETTINGS = Settings("a", "b", 0, 2)


def deal(places, deal_ins=0):
    """Four games of ten hands, in which the challenger takes `places` (0 for first)."""
    games = []
    for seat, place in enumerate(places):
        scores = [40000, 30000, 20000, 10000]
        scores.insert(seat, scores.pop(place))
        mine = [int(each == seat) for each in range(4)]
        games.append(Outcome(scores, 10, mine, [deal_ins * m for m in mine], [1] * 4, [0] * 4))
    return games


def results(deals):
    return Results(SETTINGS, dict(enumerate(deals)), [])


def test_what_counts_as_a_win_a_deal_in_a_riichi_and_a_call():
    pon, ankan = Call(1, CallType.PON, 0, (0, 0), 0), Call(2, CallType.ANKAN, 1, (1,) * 4, 2)
    hands = (
        (pon, pon, ankan, Riichi(3), Win(0, 3), Win(1, 3)),
        (Riichi(3), Win(3, 3)),
        (pon, NoWin(Reason.NAGASHI_MANGAN)),
    )
    assert outcome_of(Game(hands, (1, 2, 3, 4))) == Outcome(
        [1, 2, 3, 4], 3, [1, 1, 0, 1], [0, 0, 0, 1], [0, 0, 0, 2], [0, 2, 0, 0]
    )


def test_the_challenger_is_followed_round_the_table():
    match = results([deal([0, 0, 1, 3], deal_ins=2)])
    ours, field = (summarise(tallies(match, field)) for field in (False, True))
    assert {name: each.value for name, each in ours.items()} == {
        "first": 0.5,
        "second": 0.25,
        "third": 0,
        "fourth": 0.25,
        "mean_rank": 2,
        "adjusted_rank": 2,
        "mean_score": 30000,
        "score_with_uma": 5 + (35 + 35 + 5 - 25) / 4,
        "win_rate": 0.1,
        "deal_in_rate": 0.2,
        "riichi_rate": 0.1,
        "call_rate": 0,
        "stable_dan": 3,
    }
    assert (field["mean_rank"].value, field["win_rate"].value) == (pytest.approx(8 / 3), 0)
    assert math.isnan(ours["mean_rank"].low)


@pytest.mark.parametrize(
    ("room", "dan"),
    [("ippan", 2.215), ("upper", 4.925), ("expert", 7.785), ("phoenix", 10.645)],
)
def test_stable_dan_of_mahjongais_526_games(room, dan):
    totals = np.array([126, 140, 167, 93, 0, 0, 1, 0, 0, 0, 0], dtype=float)
    assert figures(totals, tenhou_room(room))["stable_dan"] == pytest.approx(dan, abs=0.001)


def test_stable_dan_has_no_limit_without_a_fourth_place():
    assert summarise(tallies(results([deal([0, 1, 2, 0])] * 3)))["stable_dan"].value == math.inf


def test_intervals_are_over_deals_and_not_games():
    chance = random.Random(0)
    alike = [deal([chance.randrange(4)] * 4) for _ in range(400)]
    apart = [deal(chance.choices(range(4), k=4)) for _ in range(400)]
    for deals, samples in ((alike, 400), (apart, 1600)):
        _, low, high = summarise(tallies(results(deals)))["mean_rank"]
        assert high - low == pytest.approx(2 * 1.96 * math.sqrt(1.25 / samples), rel=0.1)


def test_a_comparison_pairs_the_deals_that_both_have():
    chance = random.Random(0)
    luck = [chance.randrange(3) for _ in range(50)]
    better = results([deal([each] * 4, deal_ins=each + 1) for each in luck])
    worse = results([deal([each + 1] * 4, deal_ins=2 * each + 2) for each in luck[:40]])
    del worse.deals[3]
    count, differences = compare(better, worse)
    assert count == 39
    assert differences["mean_rank"] == pytest.approx((-1, -1, -1), abs=0.05)
    assert differences["deal_in_cut"] == pytest.approx((0.5, 0.5, 0.5), abs=0.1)


def test_two_deals_that_went_alike_prove_nothing():
    found = summarise(tallies(results([deal([0, 1, 1, 3])] * 2)))
    for name in ("mean_rank", "adjusted_rank"):
        assert found[name].low < 1.5 < 3 < found[name].high
    assert found["third"].value == found["third"].low == 0 < 0.25 < found["third"].high
    assert math.isnan(found["stable_dan"].low)


def test_matches_on_other_walls_cannot_be_compared():
    match = results([deal([0, 1, 2, 3])])
    with pytest.raises(MachiyomiError, match=r"different deals \(seed: 0, 1\)"):
        compare(match, replace(match, settings=replace(SETTINGS, seed=1)))
    with pytest.raises(MachiyomiError, match="no deal in common"):
        compare(match, replace(match, deals={7: match.deals[0]}))
