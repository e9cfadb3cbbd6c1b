import pickle
from collections import Counter

import pytest

from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.arena import engine as engine_module
from machiyomi.arena.engine import Engine, IllegalMoveError, wall
from machiyomi.arena.play import AgentPlayer, play_game, play_out
from machiyomi.arena.simulate import VariedAgent
from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.events import SEATS, Call, CallType, Deal, Discard, Draw, Pass, Rules, Win
from machiyomi.game.record import deal_of
from machiyomi.game.replay import verify
from machiyomi.game.tiles import HIDDEN
from machiyomi.game.view import View, masked
from support.games import clumped_wall, simulated_games


def check_legal_moves(seed, agents):
    """Plays a game in which each seat's own rules must agree with riichienv's at every step."""
    engine, views, offered = Engine(seed), [View(seat) for seat in SEATS], Counter()
    while engine.waiting:
        for event in engine.new_events():
            for view in views:
                view.apply(masked(event, view.index))
        moves = [view.legal_moves() for view in views]
        for seat in SEATS:
            assert Counter(moves[seat]) == Counter(engine.legal_moves(seat))
            offered.update(m.type if type(m) is Call else type(m).__name__ for m in moves[seat])
        engine.step({s: agents[s].choose(views[s].seat, moves[s]) for s in engine.waiting})
    verify(engine.game())
    return offered


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "agent", [RandomAgent, lambda seed: GreedyAgent()], ids=["random", "greedy"]
)
def test_a_seat_knows_the_same_legal_moves_as_riichienv(seed, agent):
    assert check_legal_moves(seed, [agent(seed)] * 4)["Discard"] > 1000


def test_the_legal_moves_also_agree_in_hands_full_of_sets_and_waits(monkeypatch):
    monkeypatch.setattr(engine_module, "wall", clumped_wall)
    offered = Counter()
    for seed in range(25):
        agents = [RandomAgent(seed), VariedAgent(str(seed))] * 2
        offered += check_legal_moves(seed, agents)
    assert set(offered) == {*CallType, "Discard", "Pass", "Riichi", "Win", "NoWin"}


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


@pytest.mark.parametrize(
    "rules", [Rules(red_fives=False), Rules(open_tanyao=False), Rules(winds=4)]
)
def test_rules_that_riichienv_lacks_are_refused(rules):
    with pytest.raises(UnsupportedGameError, match="red fives and open tanyao"):
        Engine(0, rules)
