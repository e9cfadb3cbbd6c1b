"""The arithmetic of a hand that is played on alone."""

from math import comb

import numpy as np
import pytest

from machiyomi.features.inputs.candidates import Action, candidates, legal_moves
from machiyomi.features.inputs.draws import SURVIVAL
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.solo import Solo, solo
from machiyomi.game.problems.problem import pose
from machiyomi.game.rules import Rules
from support.scripts import tile
from support.tenpai import random_tenpai, text


def after(hand, discard, action=Action.DISCARD, **options):
    """The solo figures of one move, the tiles unseen, and the draws left."""
    problem = pose(hand, **{"dora": "4z", "turn": 6, **options})
    positions, legal = Positions.of(problem.seat), legal_moves([(problem.seat, problem.moves)])
    found, unseen = candidates(positions, legal), np.array([[*problem.seat.unseen(), 0, 0]])
    (row,) = np.flatnonzero((found.action == action) & (found.discard == tile(discard)))
    figures = Solo(*(each[row] for each in solo(positions, legal, found, unseen)))
    return figures, unseen.sum(), problem.seat.table.tiles_left // 4


def test_a_furiten_riichi_wins_only_by_drawing_its_tile():
    found, unseen, draws = after(
        "123m 456p 789s 234s 3z 4z", "4z", Action.RIICHI, rivers=["3z 3z"], dora="5z"
    )
    assert found.ron == 0
    assert found.most_tsumo == pytest.approx(1 - comb(unseen - 1, draws) / comb(unseen, draws))
    assert found.tsumo == pytest.approx(sum(SURVIVAL**n for n in range(1, draws + 1)) / unseen)


def test_a_dead_wait_wins_only_by_changing():
    hand, table = "111m 456p 789s 12s 99p 4z", {"ankans": ["right:3s"], "dora": "9p 1m"}
    assert after(hand, "4z", Action.RIICHI, **table)[0].win == 0
    assert 0 < after(hand, "4z", **table)[0].win < after(hand, "4z", Action.RIICHI)[0].win


@pytest.mark.parametrize("seed", range(100))
def test_a_dama_never_wins_more_for_losing_a_live_tile(seed):
    kinds, spare, waits, table = random_tenpai(seed)
    problem = pose(text([*kinds, spare]), **table)
    positions, legal = Positions.of(problem.seat), legal_moves([(problem.seat, problem.moves)])
    found, unseen = candidates(positions, legal), np.array([[*problem.seat.unseen(), 0, 0]])
    is_dama = (found.action == Action.DISCARD) & (found.discard == spare)
    wins = []
    for kind in np.repeat(waits, unseen[0, waits]):
        unseen[0, kind] -= 1
        wins += solo(positions, legal, found, unseen, is_dama).win[is_dama].tolist()
    assert wins == sorted(wins, reverse=True)


def test_four_melds_without_a_yaku_cannot_win():
    assert after("5m 4z", "4z", melds=["123s", "789p", "444m", "678s"])[0].win == 0


def test_open_tanyao_is_the_rules_to_allow():
    hand = {"hand": "5m 4z", "discard": "4z", "melds": ["234s", "678p", "444m", "678s"]}
    assert after(**hand)[0].win > 0.3
    assert after(**hand, rules=Rules(open_tanyao=False))[0].win == 0


def test_a_five_still_to_be_drawn_may_be_red():
    hand = "123m 789m 234s 99s 46p 1z", "1z", Action.RIICHI
    plain, red = (after(*hand, rules=Rules(red_fives=each))[0].points for each in (False, True))
    assert red == pytest.approx(1.25 * plain)


@pytest.mark.parametrize(
    ("hand", "discard", "action", "options", "least"),
    [
        ("1m 6m 9p 3s 8s", "1m", Action.DISCARD, {"melds": ["555z", "666z", "777z"]}, 8000),
        ("1m 6m 9p 3s 8s 2z 3z 1p", "1m", Action.DISCARD, {"melds": ["555z", "444z"]}, 1920),
        ("1469m 25p 38s 123z", "1z", Action.DISCARD, {"ankans": ["7z"], "dora": "4z 6z"}, 480),
        ("123567m 345p 2278s 3z", "3z", Action.RIICHI, {"turn": 1}, 960),  # Double riichi, pinfu
        ("123567m 345p 2278s 3z", "3z", Action.RIICHI, {"turn": 2}, 480),
        ("123567m 345p 2278s 3z", "3z", Action.DISCARD, {}, 240),
        ("123567m 340p 2278s 3z", "3z", Action.DISCARD, {}, 480),
        ("19m 19p 19s 123456z 5m 5p", "5p", Action.DISCARD, {}, 8000),
        ("19m 19p 19s 1234566z 5p", "5p", Action.DISCARD, {}, 8000),
    ],
)
def test_what_a_win_is_sure_to_score(hand, discard, action, options, least):
    found = after(hand, discard, action, **options)[0]
    assert found.points >= found.least_points == least


@pytest.mark.parametrize(
    ("hand", "keep", "back"),
    [
        ("234m 567p 22p 345s 78s 1z", "1z", "3m"),
        ("234m 567p 22p 45s 78s 1z 2z", "1z", "6p"),
        ("234m 67p 22p 45s 8s 9m 1z 2z 3z", "1z", "3m"),
        ("234m 79p 2p 46s 9s 9m 1z 2z 3z 5z", "2z", "3m"),
    ],
)
def test_tiles_that_only_undo_a_step_back_count_for_nothing(hand, keep, back):
    assert after(hand, back)[0].win < 0.9 * after(hand, keep)[0].win


def test_a_call_comes_with_every_legal_discard():
    problem = pose("123m 456p 78s 99m 13p 4z", offered="2p", turn=5)
    found = candidates(Positions.of(problem.seat), legal_moves([(problem.seat, problem.moves)]))
    thrown = found.discard[found.action == Action.CHI_MIDDLE].tolist()
    assert thrown == [
        tile(each) for each in ["1m", "2m", "3m", "9m", "4p", "5p", "6p", "7s", "8s", "4z"]
    ]
