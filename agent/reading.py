"""The first stage of a decision: what the seat should believe of each opponent's hand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import OpponentModel, is_calm, river_risks
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.seat import Seat


class Reading(NamedTuple):
    """A row a decision. A seat that does not defend reads no risk at all."""

    verdict: Risks
    """The opponent model's. It is not asked where the position `is_calm`."""
    rivers: Risks
    """The LSTM's alone, which the move networks read."""
    defends: Array


class Reader:
    def __init__(self, models: Models, defence: bool = True) -> None:
        self.opponents, self.defence = OpponentModel(models), defence

    def read(self, seats: Sequence[Seat], positions: Positions) -> Reading:
        """`positions` is `Positions.of_seats(seats)`."""
        defends = np.full(len(seats), self.defence)
        return Reading(self.verdict(seats, positions), self.rivers(seats, positions), defends)

    def verdict(self, seats: Sequence[Seat], positions: Positions) -> Risks:
        if not self.defence or not len(tense := np.flatnonzero(~is_calm(positions))):
            return Risks.none(len(seats))
        risks = self.opponents.risks([seats[row] for row in tense.tolist()], positions.only(tense))
        return risks if len(tense) == len(seats) else risks.placed(tense, len(seats))

    def rivers(self, seats: Sequence[Seat], positions: Positions) -> Risks:
        if not self.defence:
            return Risks.none(len(seats))
        return river_risks(positions, self.opponents.readings(seats))
