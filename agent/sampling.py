"""Weaker opponents that err as people do: they draw their moves from the policy's preferences."""

import random
from collections.abc import Mapping, Sequence
from typing import Protocol

from machiyomi.agent.interface import Decision
from machiyomi.game.events import Move, Win
from machiyomi.game.seat import Seat


class Policy(Protocol):
    def weigh_batch(self, decisions: Sequence[Decision]) -> list[dict[Move, float]]: ...


class SamplingAgent:
    """At temperature 1 it plays each move as often as Phoenix players would, and above that it
    strays further. It never lets go by a win that they would take.

    Its luck comes from the position, so one agent serves any number of games, in any batches.
    """

    def __init__(self, policy: Policy, temperature: float, seed: int = 0) -> None:
        self._policy, self._temperature, self._seed = policy, temperature, seed

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        return self.choose_batch([(seat, moves)])[0]

    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        unforced = [decision for decision in decisions if len(decision[1]) > 1]
        weighed = iter(self._policy.weigh_batch(unforced) if unforced else ())
        return [
            self._sample(seat, next(weighed)) if len(moves) > 1 else moves[0]
            for seat, moves in decisions
        ]

    def _sample(self, seat: Seat, preferences: Mapping[Move, float]) -> Move:
        favourite = max(preferences, key=preferences.__getitem__)
        if type(favourite) is Win:
            return favourite
        table = seat.table
        position = table.round, table.scores, table.rivers, table.declaring, sorted(seat.tiles)
        weights = [share ** (1 / self._temperature) for share in preferences.values()]
        return random.Random(f"{self._seed} {position}").choices(list(preferences), weights)[0]
