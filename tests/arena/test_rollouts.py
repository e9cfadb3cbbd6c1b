from collections import Counter
from itertools import islice

import pytest

from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.positions import positions
from machiyomi.arena.selfplay.rollouts import Rollout, roll_out
from machiyomi.crawler.collections import read_logs
from machiyomi.game.engine import Engine
from machiyomi.game.events import Discard, Draw, Riichi
from machiyomi.game.replay import replayed
from support.games import simulated_games, wild_games


class BatchedGreedy(GreedyAgent):
    def choose_batch(self, decisions):
        assert decisions
        return [self.choose(*decision) for decision in decisions]


AGENT = BatchedGreedy()


@pytest.fixture(scope="module")
def watched():
    """Two games played together, and each position of the first with its seat and move."""
    positions = []

    def watch(agent, batch, moves):
        for (seating, seat), move in zip(batch, moves, strict=True):
            if seating.tag == 0:
                positions.append((seating.hand.copy(), seat, move))

    seatings = [Seating(Engine(seed), [AGENT] * 4, seed) for seed in range(2)]
    assert len(list(play_together(seatings, watch=watch))) == 2
    return seatings, positions


def test_games_played_together_are_those_played_alone(watched):
    for seating, alone in zip(watched[0], simulated_games(2), strict=True):
        assert seating.engine.game(alone.names) == alone


def test_a_reshuffle_moves_only_unseen_tiles_and_leaves_a_legal_hand(watched):
    for position, _, _ in watched[1][::60]:
        hand = position.copy()
        hand.wall.reshuffle(1)
        assert hand.wall != position.wall
        assert Counter(hand.wall) == Counter(position.wall)
        list(play_together([Seating(hand, [AGENT] * 4)]))
        replay = replayed(tuple(hand.events), hand.table.rules)
        assert replay.closing() == hand.closing()


def test_two_moves_of_one_seed_get_the_same_wall(watched):
    position, seat, _ = watched[1][0]
    draws = {}
    for seed in (1, 2):
        for move in position.moves[seat][-2:]:
            hand = position.copy()
            hand.wall.reshuffle(seed)
            hand.step({seat: move})
            for _ in range(12):
                hand.step({each: moves[-1] for each, moves in hand.moves.items()})
            draws.setdefault(seed, []).append([e for e in hand.events if type(e) is Draw][:6])
    assert draws[1][0] == draws[1][1] != draws[2][0] == draws[2][1]


def test_on_a_reshuffled_wall_a_seat_draws_the_same_tiles_in_any_order_of_turns(watched):
    """Seat 2 has more turns than tiles were kept for it, as after many calls."""
    drawn = []
    for turns in ([1, 2, 3, 0] * 17, [2] * 20 + [3, 1, 0] * 16):
        wall = watched[1][0][0].copy().wall
        wall.reshuffle(1)
        tiles = [(seat, wall.draw(seat)) for seat in turns]
        drawn.append([[tile for s, tile in tiles if s == seat][:16] for seat in range(4)])
        assert Counter(wall) == Counter(watched[1][0][0].wall)
        assert [tile for _, tile in tiles] == wall.tiles[53:121]
    assert drawn[0] == drawn[1]


def test_endings_depend_on_neither_width_nor_order(watched):
    claims = [each for each in watched[1] if len(each[0].moves) > 1]
    rollouts = [Rollout(*each, seed) for each in (*claims[:2], watched[1][30]) for seed in range(3)]
    endings = roll_out(AGENT, rollouts)
    assert claims
    assert endings == roll_out(AGENT, rollouts[::-1], width=2)[::-1]
    assert len({ending.scores for ending in endings}) > 3
    assert all(sum(ending.scores) + 1000 * ending.sticks == 100_000 for ending in endings)


def test_a_riichi_can_bring_its_discard(watched):
    position, seat, riichi = next(each for each in watched[1] if type(each[2]) is Riichi)
    declared = position.copy()
    declared.step({seat: riichi})
    discard = AGENT.choose(declared.seats[seat], declared.moves[seat])
    with_it, without = roll_out(
        AGENT, [Rollout(position, seat, riichi, 0, d) for d in (discard.tile, None)]
    )
    assert with_it == without
    noten = next(
        m for m in position.moves[seat] if type(m) is Discard and m not in declared.moves[seat]
    )
    with pytest.raises(ValueError, match="may not play"):
        roll_out(AGENT, [Rollout(position, seat, riichi, 0, noten.tile)])


def follow(games):
    """The engine must come to each hand's result by the moves of its log."""
    hands = 0
    for game in games:
        for hand in game.hands:
            *_, (engine, _) = positions(hand, game.rules)
            assert engine.closing() == replayed(hand, game.rules).closing()
            hands += 1
    return hands


def test_a_logged_hand_can_be_played_on_from_any_position():
    assert follow(wild_games(12)) > 12
    (game,) = simulated_games(1)
    rollouts = [
        Rollout(position.copy(), *next(iter(played.items())), seed=0)
        for position, played in islice(positions(game.hands[1], game.rules), 0, None, 15)
    ]
    assert len({ending.scores for ending in roll_out(AGENT, rollouts)}) > 1


def test_the_engine_follows_real_games(real_data):
    assert follow(log.game() for log in islice(read_logs([real_data / "logs/train"]), 20)) > 80
