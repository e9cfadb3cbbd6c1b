"""Which of two agents is the stronger, by the expected placement at the end of each hand.

That is far less noisy than a final rank.
"""

from collections.abc import Sequence

import numpy as np

from machiyomi.agent.interface import Agent, choose_batch
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.arena.selfplay.rollouts import Ending, placements_after
from machiyomi.features.arrays import Array
from machiyomi.game.engine import Engine, HandEngine
from machiyomi.game.events import SEATS, Move


def hand_match(challenger: Agent, field: ValueAgent, seeds: Sequence[int]) -> Array:
    """For each seed: the placement that `challenger` gains in a game against three of `field`.

    The field plays a game. Wherever the challenger would first have moved otherwise in a hand, it
    takes that seat and the hand is finished again. The gains are averaged over the four seats.
    """
    forks: dict[tuple[HandEngine, int], Seating[HandEngine]] = {}

    def fork(_: Agent, batch: Sequence[tuple[Seating[Engine], int]], moves: Sequence[Move]) -> None:
        pairs = zip(batch, moves, strict=True)
        alike = [(each, s, move) for (each, s), move in pairs if (each.hand, s) not in forks]
        decisions = [(each.hand.seats[s], each.hand.moves[s]) for each, s, _ in alike]
        for (each, seat, move), own in zip(alike, choose_batch(challenger, decisions), strict=True):
            if own != move:
                agents = [challenger if other == seat else field for other in SEATS]
                forks[each.hand, seat] = Seating(each.hand.copy(), agents, each.tag)

    games = (Seating(Engine(seed), [field] * 4, game) for game, seed in enumerate(seeds))
    list(play_together(games, watch=fork))
    if not list(play_together(forks.values())):
        return np.zeros(len(seeds))
    seats = [seat for _, seat in forks]
    usual = [Ending.of(hand) for hand, _ in forks]
    forked = [Ending.of(each.engine) for each in forks.values()]
    gains = placements_after(field.placement, usual, seats)
    gains -= placements_after(field.placement, forked, seats)
    return np.bincount([each.tag for each in forks.values()], gains, len(seeds)) / 4
