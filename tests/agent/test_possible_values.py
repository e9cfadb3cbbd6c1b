"""No figure of the packaged bot is impossible, in random positions and not only sensible ones."""

from itertools import pairwise
from math import comb
from random import Random

import pytest

from machiyomi.agent.levels import make_agent
from machiyomi.analysis.outlook import outlook
from machiyomi.game.events import Call, Discard, NoWin, Pass, Riichi
from machiyomi.game.problems.problem import pose
from machiyomi.game.tiles import NAMES
from support.tenpai import random_tenpai, text

AGENT = make_agent()
SEEDS = range(25)


def valued(hand, **options):
    problem = pose(hand, **options)
    return problem.seat, AGENT.values(problem.seat, problem.moves)


def entry(values, move, discard):
    return next(each for each in values if type(each.move) is move and each.discard == discard)


def with_seen(seed, live, move=Riichi):
    """That move and the best move, when all but `live` of the winning tiles are in rivers."""
    kinds, spare, waits, table = random_tenpai(seed)
    copies = [kind for kind in waits for _ in range(4 - kinds.count(kind))]
    # A wind stands in for each tile that is still live, so that the rivers keep their length.
    gone = [*copies[live:], *[27, 28, 29][: min(live, len(copies))]]
    sides = enumerate(("right", "across", "left"))
    rivers = [f"{side}:{text(gone[n::3])}" for n, side in sides if gone[n::3]]
    _, values = valued(text([*kinds, spare]), rivers=rivers, **table)
    return entry(values, move, spare), values[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_riichi_on_no_live_tile_never_wins_and_on_more_wins_more(seed):
    (dead, best), *others = (with_seen(seed, live) for live in range(4))
    assert dead.win == 0
    assert dead is not best
    wins = [each.win / (1 - each.risk) for each, _ in others]
    assert wins[0] > 0
    assert wins == sorted(wins)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_dama_on_more_live_tiles_wins_no_less(seed):
    """Other tiles in the rivers also change how the opponents are read, by up to half a point."""
    wins = [with_seen(seed, live, Discard)[0].win for live in range(4)]
    assert all(more > fewer - 0.005 for fewer, more in pairwise(wins))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_furiten_riichi_wins_no_more_often_than_it_draws_its_tile(seed):
    kinds, spare, waits, table = random_tenpai(seed)
    seat, values = valued(text([*kinds, spare]), rivers=[text(waits[:1])], **table)
    unseen, draws = seat.unseen(), seat.table.tiles_left // 4
    misses = comb(sum(unseen) - sum(unseen[kind] for kind in waits), draws)
    assert entry(values, Riichi, spare).win <= 1 - misses / comb(sum(unseen), draws) + 1e-6


@pytest.mark.parametrize("seed", SEEDS)
def test_four_melds_without_a_yaku_give_no_win(seed):
    random = Random(seed)
    melds = ["123m", "789p", random.choice(["234s", "567s"]), random.choice(["444p", "888m"])]
    hand = text(random.sample([4, 5, 9, 10, 18, 26, 29, 31], 2))
    _, values = valued(hand, melds=melds, turn=random.randrange(5, 15), dora="N")
    assert [each.win for each in values] == [0, 0]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tenpai_is_worth_no_less_than_its_cheapest_wait(seed):
    kinds, spare, _, table = random_tenpai(seed)
    seat, values = valued(text([*kinds, spare]), **table | {"turn": 1 + seed % 2 * 7})
    riichi = entry(values, Riichi, spare)
    waits = outlook(seat, riichi.move, spare).waits
    assert riichi.win_points >= min(wait.points for wait in waits if wait.left)


@pytest.mark.parametrize("seed", SEEDS)
def test_melds_assure_their_score_at_any_shanten(seed):
    random = Random(seed)
    melds, least = (["PPP", "FFF", "CCC"], 32000) if seed % 2 else (["CCC", "999s"], 7700)
    hand = text(random.sample(range(24), 14 - 3 * len(melds)))
    _, values = valued(hand, melds=melds, dora="9s", turn=random.randrange(4, 12))
    assert min(each.win_points for each in values if each.win) >= least


@pytest.mark.parametrize("seed", SEEDS)
def test_breaking_a_wide_tenpai_wins_less(seed):
    kinds, spare, _, table = random_tenpai(seed)
    seat, values = valued(text([*kinds, spare]), **table)
    best = max(each.win for each in values)
    for each in values:
        if outlook(seat, each.move, each.discard).shanten > 0 and each.discard != spare:
            assert each.win < best or outlook(seat, Discard(1, spare, False)).acceptance < 4


def test_a_call_is_valued_with_a_safe_discard_though_it_breaks_the_hand():
    rivers = ["right:9m 1p 4s 8p 6p 7m", "across:1m 9p N 4s W E", "left:9s 1p 9m E W 1m"]
    table = {"turn": 7, "rivers": rivers, "riichi": ["right", "across"], "offered": "2m"}
    _, values = valued("13m 58m 25p 345s 79s P F", **table)
    call = next(each for each in values if type(each.move) is Call)
    assert NAMES[call.discard] == "4s"
    assert call.risk < 0.005


def test_a_call_into_a_tenpai_without_a_yaku_wins_far_less():
    _, values = valued("123m 456p 78s 99m 13p N", offered="2p", turn=5, dora="W")
    wins = {type(each.move): each.win for each in values}
    assert wins[Call] < 0.6 * wins[Pass]


@pytest.mark.parametrize(
    ("hand", "least", "most"),
    [("19m 19p 19s ESWNPF 5m 5p", 0, 0.05), ("19m 19p 1s ESWN 25m 5p 47s", 0.5, 1)],
)
def test_the_preference_for_an_abort_follows_the_hand(hand, least, most):
    _, values = valued(hand, turn=1)
    assert least <= next(each for each in values if type(each.move) is NoWin).preference <= most
