from random import Random

import numpy as np
import pytest

from machiyomi.agent.lookahead import habits
from machiyomi.agent.lookahead.hands import assess, give_up, shanten_lookup
from machiyomi.agent.lookahead.placement import expected_placement, lead_terms, placement_weights
from machiyomi.agent.lookahead.records import NOBODY, WORLD, record
from machiyomi.agent.lookahead.worlds import Worlds, write_seen
from support.lookahead import FACING_RIICHI, threats_with
from support.scripts import scripted, tile


def seen(hands, script, **deal):
    world = record(WORLD)
    write_seen(world, scripted(hands, script, **deal).seen_by(0))
    return world


@pytest.mark.parametrize(
    ("hand", "draw", "discard"),
    [
        ("123m 456p 789s 23s 55m", "3z", "3z"),
        ("123m 456p 789s 24s 55m", "5s", "2s"),  # the two-sided wait
        ("123m 456p 78s 23s 55m 1p", "1s", "1p"),
        ("1133m 5577p 99s 22z 5m", "1s", "5m"),  # dora is 1s
    ],
)
def test_discards_for_efficiency(hand, draw, discard):
    world = seen([hand], f"{draw}>")
    assert habits.choose_discard(shanten_lookup(), world, 0, 0) == tile(discard)


@pytest.mark.parametrize(
    ("hand", "discard"), [("789s 1458m 2569p 24s", "9s"), ("789s 123m 456m 23p 99p", "5s")]
)
def test_a_slow_hand_folds_to_a_riichi_and_a_ready_one_pushes(hand, discard):
    world = seen([hand, FACING_RIICHI[0][1]], "7z 9s>*9s . . 5s>")
    world.players[1]["menacing"] = True
    assert habits.choose_discard(shanten_lookup(), world, 0, 0) == tile(discard)


@pytest.mark.parametrize(
    ("hand", "riichi"), [("123m 456p 789s 23s 55m", True), ("123345678m 23m 99m", False)]
)
def test_riichi_unless_the_hand_is_dear_already(hand, riichi):
    world = seen([hand], "3z>")
    give_up(world.players[0], tile("3z"))
    assess(shanten_lookup(), world.players[0])
    assert habits.wants_riichi(world, 0) == riichi


@pytest.mark.parametrize(("honour", "calls"), [("5z", True), ("3z", False)])
def test_only_a_value_honour_opens_a_hand_without_a_yaku(honour, calls):
    world, kind = seen([f"129m 456p 79s 23s 9p {honour} {honour}"], ""), tile(honour)
    assess(shanten_lookup(), world.players[0])
    assert habits.wants_call(shanten_lookup(), world, 0, kind, kind, kind) == calls


def test_a_deal_in_is_paid_and_a_safe_tile_is_not():
    seat, rng = scripted(*FACING_RIICHI, honba=2).seen_by(0), Random(0)
    worlds = Worlds(seat, threats_with(1, {"36s": 1}))
    end, placements = worlds.current, []
    for _ in range(200):
        world = worlds.draw(rng)
        fed = worlds.roll_out(world, tile("3s"), False)
        assert (end.winner, end.loser) == (1, 0)
        lost = 25000 - end.players[0]["score"]
        assert lost - 600 in (2000, 3900, 7700, 8000, 12000, 16000, 24000, 32000)
        assert end.players[1]["score"] == 25000 + lost
        placements.append((fed, worlds.roll_out(world, tile("9s"), False)))
        assert worlds.roll_out(world, tile("9s"), False) == placements[-1][1]
    fed, folded = np.mean(placements, 0)
    assert fed > folded + 0.2


def test_hands_end_as_often_as_in_real_play():
    """People win about five hands in six, declare riichi in one of five, and open one in three."""
    seat, rng, ends = scripted(["1469m 258p 3379s 15z"], "4z>").seen_by(0), Random(0), []
    worlds = Worlds(seat, threats_with())
    for _ in range(1000):
        worlds.roll_out(worlds.draw(rng), tile("4z"), False)
        others = worlds.current.players[1:]
        ends.append((worlds.current.winner != NOBODY, *others["riichi"], *~others["closed"]))
    won, *rates = np.mean(ends, 0)
    assert 0.75 < won < 0.92
    assert 0.14 < np.mean(rates[:3]) < 0.32
    assert 0.2 < np.mean(rates[3:]) < 0.42


def placements(scores, hands_left, dealer_stays=False):
    world, places = record(WORLD), []
    world.players["score"], world.hands_left, world.dealer = scores, hands_left, -hands_left % 4
    for seat in range(4):
        world.me = seat
        places.append(expected_placement(placement_weights(), world, dealer_stays))
    return places


@pytest.mark.parametrize(
    ("scores", "hands_left", "dealer_stays", "ranks"),
    [
        ((20000, 35000, 20000, 25000), 1, False, [3, 1, 4, 2]),
        ((20000, 25000, 20000, 35000), 1, True, [3, 2, 4, 1]),
        ((-100, 50100, 26000, 24000), 7, True, [4, 1, 2, 3]),
        ((26000, 25000, 25000, 24000), -3, False, [1, 2, 3, 4]),
        ((20000, 35000, 20000, 25000), 1, True, None),
        ((26000, 25000, 25000, 24000), 1, False, None),
        ((20000, 35000, 20000, 25000), 2, False, None),
    ],
)
def test_placement_is_exact_just_when_the_game_ends(scores, hands_left, dealer_stays, ranks):
    places = placements(scores, hands_left, dealer_stays)
    assert sum(places) == pytest.approx(10)
    assert places == ranks if ranks else all(place % 1 for place in places)


def test_points_always_help_and_matter_more_as_the_game_goes_on():
    leads = [(25000 + 3 * n, *[25000 - n] * 3) for n in range(-8000, 8001, 500)]
    places = np.array([[placements(s, left, True)[0] for s in leads] for left in range(2, 9)])
    assert (np.diff(places) < 0).all()
    assert (np.diff(places[:, -8]) > 0).all()


@pytest.mark.parametrize(("wind", "left"), [(1, 1), (1, 2), (0, 4), (0, 5), (2, 7), (2, 8)])
def test_deals_to_come_are_counted(wind, left):
    north = sum(hand % 4 == 3 for hand in range(1, left))
    own = sum(hand % 4 == wind for hand in range(1, left))
    assert lead_terms(0, wind, 3, left)[2:] == (wind == 0, own - north)
