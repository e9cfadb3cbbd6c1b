from collections import Counter

import pytest

from machiyomi.agent.levels import TEMPERATURES, make_agent
from machiyomi.agent.sampling import SamplingAgent
from machiyomi.arena.players.entrants import gain_from_batches, parse_entrant
from machiyomi.game.engine import Engine
from machiyomi.game.events import Win
from machiyomi.game.problems.problem import pose


class FirstTwo:
    def weigh_batch(self, decisions):
        return [dict.fromkeys(m, 0.0) | {m[0]: 0.9, m[1]: 0.1} for _, m in decisions]


@pytest.mark.parametrize(("temperature", "share"), [(1, 0.1), (2, 0.25)])
def test_moves_are_drawn_by_their_tempered_preference(temperature, share):
    problem = pose("245m 2367p 24478s SW")
    agents = (SamplingAgent(FirstTwo(), temperature, seed) for seed in range(1000))
    counts = Counter(agent.choose(problem.seat, problem.moves) for agent in agents)
    assert counts.keys() == set(problem.moves[:2])
    assert counts[problem.moves[1]] / 1000 == pytest.approx(share, abs=0.04)


def test_a_favoured_win_is_always_taken():
    problem = pose("234m 567p 22p 345s 678s")
    agents = (SamplingAgent(FirstTwo(), 5, seed) for seed in range(50))
    assert {type(agent.choose(problem.seat, problem.moves)) for agent in agents} == {Win}


@pytest.mark.parametrize("level", TEMPERATURES)
def test_a_level_is_seated_by_name_and_plays_alike_alone_and_in_a_batch(level):
    entrant = parse_entrant(level.value)
    assert gain_from_batches(entrant, entrant)
    hands = [Engine(seed).hand for seed in range(12)]
    decisions = [(hand.seats[0], hand.moves[0]) for hand in hands]
    alone = make_agent(level)
    chosen = entrant.shared_agent().choose_batch(decisions)
    assert chosen == [alone.choose(*decision) for decision in decisions]
    assert chosen != make_agent(level, seed=1).choose_batch(decisions)
