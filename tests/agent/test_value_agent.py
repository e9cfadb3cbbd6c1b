"""The packaged bot's values: their form, and positions in which it once advised wrongly."""

import random
from itertools import product
from operator import eq

import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.levels import Level, make_agent, standard_agent
from machiyomi.agent.values import value_of
from machiyomi.common.errors import MachiyomiError
from machiyomi.features.inputs.history import snapshot
from machiyomi.game.events import Call, Discard, NoWin, Pass, Riichi, Win
from machiyomi.game.problems.problem import pose
from machiyomi.game.replay import replays
from machiyomi.game.rules import Rules
from support.games import simulated_games, wild_games
from support.samples import telling_hands
from support.scripts import scripted, tile
from support.values import old_bundle

AGENT = make_agent()
RIVERS = ["right:9m 1p N W", "across:1m 9p N 1s", "left:9s 1p 9m 2m"]


def values(hand, agent=AGENT, **options):
    problem = pose(hand, **{"rivers": RIVERS, "turn": 5, **options})
    return agent.values(problem.seat, problem.moves)


def values_after(hands, script, seat=0, agent=AGENT, **deal):
    seen = scripted(hands, script, **deal).seen_by(seat)
    return agent.values(seen, seen.legal_moves())


@pytest.fixture(scope="module")
def played():
    found = []
    for game in telling_hands([*simulated_games(1), *wild_games(25)], 1):
        for replay, events in replays(game):
            for event in events:
                replay.apply(event)
                found += [(snapshot(s), moves) for s in replay.seats if (moves := s.legal_moves())]
    assert {type(move) for _, moves in found for move in moves} >= {Call, Riichi, Pass, Win}
    return found, AGENT.values_batch(found)


def test_every_legal_move_has_a_value_and_the_best_is_played(played):
    decisions, valued = played
    assert AGENT.choose_batch(decisions) == [each[0].move for each in valued]
    for (_, moves), listed in zip(decisions, valued, strict=True):
        assert {value_of(listed, move) for move in moves} <= set(listed)
        assert all(value.move in moves for value in listed)
        assert sum(value.preference for value in listed) == pytest.approx(1)
        assert [value.cost for value in listed] == sorted(value.cost for value in listed)
        for value in listed:
            assert 1 <= value.placement <= 4
            assert value.cost == pytest.approx(value.placement - listed[0].placement)
            assert 0 <= value.risk <= value.deal_in <= 1 - value.win + 1e-6


@pytest.mark.parametrize("size", [1, 7])
def test_no_value_depends_on_its_batch(played, size):
    agent, pairs = make_agent(), random.Random(size).sample(list(zip(*played, strict=True)), 140)
    for start in range(0, len(pairs), size):
        decisions, valued = zip(*pairs[start : start + size], strict=True)
        assert agent.values_batch(decisions) == list(valued)
    assert agent.values_batch([]) == agent.choose_batch([]) == []


def test_a_riichi_keeps_to_its_tile():
    hand = scripted(["234m 67p 12306s 333z"], "7s>")
    seat = hand.seats[0]
    best = value_of(AGENT.values(seat, seat.legal_moves()), Riichi(0))
    hand.apply(Riichi(0))
    after = AGENT.values(seat, seat.legal_moves())
    assert (after[0].move.tile, after[0].points) == (best.discard, best.points)


def test_it_chooses_among_the_moves_that_it_is_given():
    seat = scripted(["234m 567p 22p 345s 78s"], "7z>").seen_by(0)
    for moves in ([Riichi(0)], seat.discards()[:2], [seat.discards()[0], Riichi(0)]):
        assert {value.move for value in AGENT.values(seat, moves)} == set(moves)
    preferences = AGENT.discard_preferences(seat)
    assert preferences[tile("7z")] > 0.99
    assert sum(preferences.values()) == pytest.approx(1)


def test_the_same_tiles_at_the_same_table_get_the_same_answer():
    deal = {"round": 7, "scores": (19000, 26000, 27000, 28000)}
    hands = "234m 567p 22p 345s 78s", "234m 567p 22p 34s 78s 7z"
    others = ["19m 19p 19s 1234566z", "1199m 1199p 11s 244z", "66778m 33448p 66s 5z"]
    answers = [
        values_after([hand, *others], f"1z {drawn}>", **deal)
        for hand, drawn in zip(hands, ("7z", "5s"), strict=True)
    ]
    for one, other in zip(*answers, strict=True):
        assert (one.discard, one.preference, one.cost) == (
            other.discard,
            other.preference,
            other.cost,
        )
    assert answers[0][0].move == Riichi(0)


def test_the_tile_drawn_sways_a_discards_preference_and_no_value():
    def found(agent, *figures):
        return [
            [[getattr(value, name) for name in ("discard", *figures)] for value in listed]
            for listed in (values("245m 2367p 24478s 23z", agent, drawn=each) for each in "SW")
        ]

    assert eq(*found(AGENT, "placement", "points", "win", "deal_in"))
    assert not eq(*found(AGENT, "preference"))
    assert eq(*found(AGENT.without_habits(), "preference"))


@pytest.mark.parametrize(
    ("hand", "offered"), [("7m 33668p 22s 2z 66z 77z", "7z"), ("1m 11447p 99s 4z 55z 66z", "5z")]
)
def test_a_pon_that_sets_seven_pairs_back_is_weighed(hand, offered):
    (pon,) = (each for each in values(hand, offered=offered) if type(each.move) is Call)
    assert pon.preference > 0.2
    assert pon.cost < 0.03


@pytest.mark.parametrize(
    ("hand", "thrown"), [("234m 67p 123067s 333z", "3z"), ("678m 34s 123456p 444z", "4z")]
)
def test_it_declares_on_the_wide_wait(hand, thrown):
    best = values(hand, rivers=["right:9m 1p 9s 1z", "across:1m 9p 1z 1s", "left:9s 1p 9m 2m"])[0]
    assert (type(best.move), best.discard) == (Riichi, tile(thrown))


def test_far_from_tenpai_it_does_not_push():
    rivers = ["right:9m 1p N 8p 6p 7m", "across:1m 9p N 1s W E", "left:9s 1p 9m E W 1m"]
    listed = values("245m 2368p 24479s 55z", turn=7, rivers=rivers, riichi=["right"])
    assert listed[0].risk < 0.005
    assert value_of(listed, Discard(1, tile("4s"), False)).cost > 0.03


@pytest.mark.parametrize("round_", [7, 11])
def test_it_passes_a_ron_that_ends_the_game_last_while_third_is_near(round_):
    deal = {"round": round_, "scores": (19000, 24500, 32000, 24500), "dora": "1z"}
    listed = values_after(["234m 567p 22p 345s 67s"], "1z 2z 3z 8s", **deal)
    assert type(listed[0].move) is Pass
    assert value_of(listed, Win(0, 2)).placement == pytest.approx(4)


@pytest.mark.parametrize("turn", [2, 5, 9, 14])
@pytest.mark.parametrize(
    ("shape", "offered", "seat", "dora", "points"),
    [
        ("67s", "8s", "E", "1z", 2900),
        ("78s", "9s", "S", "4z", 1000),
        ("78s", "9s", "S", "2p", 3900),
    ],
)
def test_it_takes_an_ordinary_win(shape, offered, seat, dora, points, turn):
    best = values(f"234m 567p 22p 345s {shape}", offered=offered, seat=seat, turn=turn, dora=dora)[
        0
    ]
    assert (type(best.move), best.points, best.win, best.deal_in) == (Win, points, 1, 0)
    assert best.preference > 0.9


@pytest.mark.parametrize("hand", ["19m 19p 19s 1234566z", "119m 19p 19s 123457z"])
def test_a_yakuman_tenpai_neither_declares_nor_aborts(hand):
    listed = values_after([hand], "5p>")
    assert listed[0].move == Discard(0, tile("5p"), True)
    assert listed[0].win_points > 30000
    assert next(each for each in listed if type(each.move) is NoWin).cost > 0.1


@pytest.mark.parametrize("defence", [True, False])
@pytest.mark.parametrize(
    "hand", ["19m 19p 19s ESWNPFF 5p", "111m 333p 555s 777s N 9p", "234m 67p PPP FFF CCC"]
)
def test_riichi_adds_nothing_to_a_yakuman(hand, defence):
    agent = make_agent(defence=defence)
    for seat, turn in product("ESN", (1, 5, 12)):
        listed = values(hand, agent, rivers=[], seat=seat, turn=turn)
        assert type(listed[0].move) is Discard
        riichi, dama = (
            next(e for e in listed if type(e.move) is move and e.discard == listed[0].discard)
            for move in (Riichi, Discard)
        )
        assert riichi.win_points == pytest.approx(dama.win_points)


def test_without_open_tanyao_it_does_not_call_for_it():
    options = {"offered": "4p", "dora": "6p", "turn": 9}
    calls = [
        type(values("34678m 3566p 456s 8s", rules=rules, **options)[0].move)
        for rules in (Rules(), Rules(open_tanyao=False))
    ]
    assert calls == [Call, Pass]


def test_the_objective_ranks_the_moves():
    options = {"round": "S4", "scores": "20000,29000,34000,17000", "turn": 5}
    for text, points in (("1,0,0,0", (0, 1)), ("phoenix:7", (-135, 90))):
        listed = values("234m 567p 22p 345s 67s 7z", make_agent(objective=text), **options)
        utilities = [each.utility for each in listed]
        assert utilities == sorted(utilities, reverse=True)
        assert points[0] < utilities[0] < points[1]
    # Second, with a sure win in hand: first place needs the riichi, and safety does not.
    choices = [
        values("234m 567p 22p 345s 67s 7z", make_agent(objective=text), **options)[0].move
        for text in ("1,0,0,0", "0,0,0,-1")
    ]
    assert list(map(type, choices)) == [Riichi, Discard]


def test_only_a_bot_with_values_takes_an_objective():
    with pytest.raises(MachiyomiError, match="version 1 or 2"):
        standard_agent(old_bundle(), objective="phoenix:7")
    with pytest.raises(MachiyomiError, match="greedy"):
        make_agent(Level.GREEDY, objective="phoenix:7")


def test_without_defence_no_threat_shows():
    """The same tiles are thrown in both hands, but by other seats and in one with a riichi."""
    hands = [
        "245m 2368p 24479s 5z",
        "345m 678m 234p 56s 66p",
        "1199m 1199p 11s 244z",
        "66778m 33448p 66s 5z",
    ]
    blind = standard_agent(load_bundle(), defence=False)
    scripts = "7z 8s>*8s 3z 1z 6z>", "7z 1z 8s 3z 6z>"
    assert values_after(hands, scripts[0], agent=blind) == values_after(
        hands, scripts[1], agent=blind
    )
    assert values_after(hands, scripts[0]) != values_after(hands, scripts[1])


def test_it_robs_an_ankan_where_the_rules_allow():
    hands = ["1111m 234p 567p 234s", "", "9m 19p 19s 12345677z"]
    listed = values_after(hands, "9s> ankan:1111m", seat=2, rob_ankan=True)
    assert [type(each.move) for each in listed] == [Win, Pass]


def test_a_win_that_ends_the_game_in_first_is_taken_and_preferred():
    table = {"round": "S4", "scores": "12000,50000,20000,18000", "offered": "8s"}
    best = values("234m 567p 22p 345s 67s", **table)[0]
    assert (type(best.move), best.placement) == (Win, 1)
    assert best.preference > 0.95


def test_a_position_with_a_win_on_offer_is_expected_to_take_it():
    problem = pose("234m 567p 22p 345s 67s", offered="8s", turn=9)
    win = next(each for each in AGENT.values(problem.seat, problem.moves) if type(each.move) is Win)
    assert AGENT.expectations([(problem.seat, problem.moves)])[0, 0] == pytest.approx(win.placement)
