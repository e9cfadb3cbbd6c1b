import pickle
import random
from collections import Counter
from dataclasses import astuple
from itertools import product

import pytest

from machiyomi.agent.explanation import write_move
from machiyomi.agent.levels import Level, make_agent
from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.arena.play import AgentPlayer, play_game, play_out
from machiyomi.arena.positions import positions
from machiyomi.arena.simulate import VariedAgent
from machiyomi.game import engine as engine_module
from machiyomi.game.engine import Engine, HandEngine, IllegalMoveError
from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    NewDora,
    NoWin,
    Pass,
    Reason,
    Riichi,
    Win,
)
from machiyomi.game.record import deal_of
from machiyomi.game.replay import replayed, verify
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import HIDDEN, TERMINALS_AND_HONOURS, parse_tiles
from machiyomi.game.wall import wall
from support.games import clumped_wall, simulated_games, wild_games
from support.riichienv_engine import RiichienvEngine

SOUTH = Rules()


def in_full(events):
    """With the fields that results leave out of comparisons."""
    return [astuple(event) if type(event) in (Win, NoWin) else event for event in events]


def play_beside_riichienv(seed, choose, rules=SOUTH, start=None, steps=3000):
    """Both engines must offer the same moves and report the same events. Returns the events."""
    ours, theirs, events = Engine(seed, rules), RiichienvEngine(seed, rules, start), []
    if start:
        ours.hand = HandEngine(engine_module.wall(seed, *start[:2]), *start, rules)
    for _ in range(steps):
        new = ours.new_events()
        assert in_full(new) == in_full(theirs.new_events())
        events += new
        for seat in SEATS:
            assert Counter(ours.legal_moves(seat)) == Counter(theirs.legal_moves(seat))
        if not ours.waiting:
            break
        chosen = {s: choose(ours.hand.seats[s], ours.legal_moves(s)) for s in ours.waiting}
        ours.step(chosen)
        theirs.step(chosen)
    assert ours.final_scores == theirs.final_scores
    return events


def keen_on_kans(seed):
    chance, agent = random.Random(seed), VariedAgent(str(seed))

    def choose(seat, moves):
        keen = [m for m in moves if type(m) is NoWin or (type(m) is Call and m.type > CallType.CHI)]
        return chance.choice(keen) if keen and chance.random() < 0.8 else agent.choose(seat, moves)

    return choose


@pytest.mark.parametrize("agent", [RandomAgent(0), GreedyAgent()], ids=["random", "greedy"])
def test_a_whole_game_is_the_same_as_on_riichienv(agent):
    assert len(play_beside_riichienv(1, agent.choose)) > 500


def test_kans_aborts_and_the_end_of_a_game_are_the_same_as_on_riichienv(monkeypatch):
    monkeypatch.setattr(engine_module, "wall", clumped_wall)
    standings = [(25, 25, 25, 25), (30, 30, 20, 20), (10, 10, 40, 40), (29, 29, 13, 29)]
    seen = set()
    for seed, (winds, extra, scores) in enumerate(product((1, 2), (0, 1, 4), standings * 2)):
        start = 4 * winds - 1 + extra, seed % 2, seed % 3, tuple(1000 * each for each in scores)
        events = play_beside_riichienv(seed, keen_on_kans(seed), Rules(winds=winds), start)
        seen |= {e.reason if type(e) is NoWin else getattr(e, "type", None) for e in events}
    assert seen >= {*CallType, Reason.EXHAUSTED, Reason.FOUR_KANS, Reason.NINE_TERMINALS}


def stacked_wall(hands, draws):
    """Seat 0 deals. The tiles that are not named follow in order, the red fives last."""
    spare = sorted(range(136), key=lambda tile_id: tile_id in (16, 52, 88))

    def take(text):
        kinds = parse_tiles(text)
        return [spare.pop([each // 4 for each in spare].index(kind)) for kind in kinds]

    hands, draws = [take(hand) for hand in hands], take(draws)
    dealt = [each for i in (0, 4, 8) for hand in hands for each in hand[i : i + 4]]
    return [*dealt, *(hand[12] for hand in hands), *draws, *spare]


READY = ["234m 234p 234s 678s 8p", "345m 345p 345s 678m 8p", "456m 456p 456s 678s 8p"]


@pytest.mark.parametrize(
    ("hands", "draws", "ending"),
    [
        (["111m 999m 111p 999p 1z", *READY], "8p", [NoWin(Reason.TRIPLE_RON)]),
        (
            ["111m 999m 111p 999p 1z", "111s 999s 222z 333z 4z", *READY[1:]],
            "8p",
            [Win(2, 0), Win(3, 0)],
        ),
        (["111m 999m 111p 999p 1z", *READY], "2345z", [NoWin(Reason.FOUR_RIICHI)]),
        (["111m 999m 111p 999p 1z", *READY], "2222z", [NoWin(Reason.FOUR_WINDS)]),
    ],
)
def test_rare_endings_are_the_same_as_on_riichienv(monkeypatch, hands, draws, ending):
    def choose(seat, moves):
        if type(moves[0]) in (Win, Riichi):
            return moves[0]
        return moves[-1]

    monkeypatch.setattr(engine_module, "wall", lambda *_: stacked_wall(hands, draws))
    events = play_beside_riichienv(0, choose, steps=12)
    first = next(i for i, event in enumerate(events) if type(event) in (Win, NoWin))
    assert events[first : first + len(ending)] == ending


def after_an_ankan_of_the_orphans_wait(rules):
    hands = ["1111m 234p 567p 234s", READY[0], "9m 19p 19s 12345677z", READY[1]]
    hand = HandEngine(stacked_wall(hands, "9s"), 0, 0, 0, (25_000,) * 4, rules)
    hand.step({0: next(move for move in hand.moves[0] if type(move) is Call)})
    return hand


def test_thirteen_orphans_rob_an_ankan_only_where_the_rules_say_so():
    unrobbed = after_an_ankan_of_the_orphans_wait(SOUTH)
    assert [type(event) for event in unrobbed.events[2:]] == [Call, NewDora, Draw]
    rules = Rules(rob_ankan=True)
    hand = after_an_ankan_of_the_orphans_wait(rules)
    seat, moves = hand.seats[2], [Win(2, 0), Pass(2)]
    assert hand.moves == {2: moves}
    assert write_move(make_agent(Level.STANDARD).choose(seat, moves), 2, seat)["pai"] == "1m"
    others = {index: hand.seats[index].tiles for index in (0, 1, 3)}
    for passed in (HandEngine.imagined(seat, others, [4]), hand.copy()):
        passed.step({2: Pass(2)})
        assert (passed.wall.draws, passed.wall.replacements, passed.wall.indicators) == (1, 1, 2)
    assert passed.events == unrobbed.events
    hand.step({2: Win(2, 0)})
    (win,) = hand.events[3:]
    assert (win.tile, win.deltas) == (0, (-32_000, 0, 32_000, 0))
    assert replayed(tuple(hand.events), rules).closing() == hand.closing()
    assert [chosen for _, chosen in positions(tuple(hand.events), rules)][-1] == {2: win}


def test_nagashi_mangan_is_the_same_as_on_riichienv(monkeypatch):
    orphans = [each for each in range(136) if each // 4 in TERMINALS_AND_HONOURS][:18]
    rest = [each for each in wall(0, 0, 0) if each not in orphans]
    tiles = [orphans.pop() if place in range(52, 122, 4) else rest.pop() for place in range(136)]
    monkeypatch.setattr(engine_module, "wall", lambda *_: tiles)
    assert NoWin(Reason.NAGASHI_MANGAN) in play_beside_riichienv(0, lambda _, m: m[-1], steps=120)


def test_every_game_passes_the_replay():
    for game in wild_games(10):
        verify(game)


def test_the_shared_table_holds_no_hidden_tile():
    assert Engine(0).hand.table.deal.hands == ((),) * 4


def test_a_copy_plays_on_apart():
    engine, agent = Engine(3, Rules(winds=1)), GreedyAgent()
    while engine.waiting:
        twin, stray = engine.hand.copy(), RandomAgent(0)
        for _ in range(3):
            twin.step({s: stray.choose(None, moves) for s, moves in twin.moves.items()})
        hand = engine.hand
        engine.step({s: agent.choose(hand.seats[s], moves) for s, moves in hand.moves.items()})
    assert engine.game() == play_game([agent] * 4, 3, Rules(winds=1))


def test_neighbouring_seeds_rounds_and_counters_share_no_wall():
    walls = [wall(seed, round_, honba) for seed in range(8) for round_ in SEATS for honba in SEATS]
    assert len(set(map(tuple, walls))) == len(walls)
    assert all(sorted(each) == list(range(136)) for each in walls)


def test_a_seed_deals_what_it_always_has():
    assert wall(0, 0, 0)[:6] == [98, 101, 66, 28, 78, 17]


def test_a_seat_gets_the_same_tiles_whatever_was_played_before():
    games = simulated_games(1)[0], play_game([VariedAgent("a")] * 4, 0)
    first, second = ({(d.round, d.honba): d for d in map(deal_of, g.hands)} for g in games)
    shared = first.keys() & second.keys()
    assert any(first[key].scores != second[key].scores for key in shared)
    assert all(first[key].hands == second[key].hands for key in shared)


def test_results_are_complete():
    results = [hand[-1] for game in simulated_games(3) for hand in game.hands]
    wins = [result for result in results if type(result) is Win]
    draws = [result for result in results if type(result) is not Win]
    assert all(None not in (win.tile, win.deltas, win.points, win.ura_indicators) for win in wins)
    assert any(win.ura_indicators for win in wins)
    assert draws
    assert all(draw.reason and draw.deltas for draw in draws)


def test_an_illegal_move_names_the_seat_and_changes_nothing():
    engine = Engine(0)
    deal, draw = engine.new_events()
    absent = next(tile for tile in range(34) if tile not in (*deal.hands[0], draw.tile))
    legal = Discard(0, draw.tile, True)
    for moves, seat in [
        ({0: Discard(0, absent, False)}, 0),
        ({0: Discard(1, draw.tile, True)}, 0),
        ({0: Win(0, 0)}, 0),
        ({0: Pass(0)}, 0),
        ({0: "dahai"}, 0),
        ({}, 0),
        ({0: legal, 2: Pass(2)}, 2),
    ]:
        with pytest.raises(IllegalMoveError, match=f"seat {seat} ") as caught:
            engine.step(moves)
        assert pickle.loads(pickle.dumps(caught.value)).seat == seat
        assert engine.new_events() == []
    engine.step({0: legal})
    assert engine.new_events()[0] == legal


def test_a_player_is_shown_no_other_seats_tiles():
    seen = []

    class Spy(AgentPlayer):
        def see(self, event):
            seen.append(event)
            super().see(event)

    players = [kind(GreedyAgent()) for kind in (AgentPlayer, AgentPlayer, Spy, AgentPlayer)]
    play_out(Engine(1, Rules(winds=1)), players)
    assert {(e.seat, e.tile == HIDDEN) for e in seen if type(e) is Draw} == {
        (seat, seat != 2) for seat in SEATS
    }
    assert {tuple(map(len, e.hands)) for e in seen if type(e) is Deal} == {(0, 0, 13, 0)}


def test_an_east_game_is_shorter():
    game = play_game([GreedyAgent()] * 4, 0, Rules(winds=1))
    assert game.hands == simulated_games(1)[0].hands[: len(game.hands)]
    assert deal_of(game.hands[-1]).round == 3
    assert sum(game.final_scores) == 100_000


def test_other_lengths_are_refused():
    with pytest.raises(UnsupportedGameError, match="East or South"):
        Engine(0, Rules(winds=4))
