"""The opponent model: the LSTM's reading of a hand, the bag's view of each tile, and a blend."""

from dataclasses import dataclass

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.features.arrays import WIDTH, Array, sigmoid
from machiyomi.features.inputs.danger import DangerInputs, danger_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.inputs.turns import discards_of, turn_inputs
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS

READING, STATE = 91, 384
"""The widths of the LSTM's output and of its memory, for one seat."""
TENPAI, VALUE, SHAPES, WAITS = 0, 1, slice(2, 7), slice(7, 43)
"""Where its logits lie in a reading. The rest is a summary for the blend."""
TYPICAL_POINTS = 4000
"""The networks give value as the log of a multiple of this."""


@dataclass(frozen=True)
class Threats:
    """What one seat should believe of the others. Rows are absolute seats; its own is zeros."""

    tenpai: Array
    """(4,) the chance of being tenpai."""
    ron: Array
    """(4, 34) the chance that discarding that kind now deals into that seat."""
    value: Array
    """(4,) the expected points of such a deal-in, before ura dora, honba and sticks."""
    waits: Array
    """(4, 34) the chance of waiting on that kind, if tenpai."""
    spread: Array
    """(4, 34) the standard deviation of `ron` over the bag's members."""
    shapes: Array
    """(4, 5) the chance of a ryanmen, kanchan, penchan, shanpon or tanki wait, if tenpai."""


class OpponentModel:
    """Follows the hands of one seat, advancing the LSTM only by the turns that are new."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._seat: Seat | None = None
        self._moment: tuple[int, ...] = ()
        for name in ("danger", "reader", "blend"):
            models[name]

    def read(self, seat: Seat) -> Threats:
        risks, others = self.risks(seat, Positions.of(seat)), list(OTHERS[seat.index])
        inputs, members, waits = self._workings
        tenpai = risks.tenpai[0]

        def by_seat(values: Array) -> Array:
            placed = np.zeros((4, *values.shape[1:]))
            placed[others] = values
            return placed

        return Threats(
            tenpai=by_seat(tenpai),
            ron=by_seat(risks.ron[0, :, :34]),
            value=by_seat(risks.value[0]),
            waits=by_seat((inputs.can_wait * sigmoid(waits))[:, :34]),
            spread=by_seat((tenpai[:, None] * inputs.can_ron * sigmoid(members).std(1))[:, :34]),
            shapes=by_seat(sigmoid(self._readings[others, SHAPES])),
        )

    def risks(self, seat: Seat, positions: Positions) -> Risks:
        """`positions` is `Positions.of(seat)`."""
        if seat is not self._seat:
            self._seat, self._steps_read, self._moment = seat, 0, ()
            self._states = np.zeros((4, STATE), np.float32)
            self._readings = np.zeros((4, READING), np.float32)
        table = seat.table
        moment = len(table.history), table.tiles_left, *table.passed
        if moment != self._moment:
            self._advance(positions)
            inputs, readings = every_pair(positions), self._readings.take(OTHERS[seat.index], 0)
            members = self._models["danger"](inputs.planes, inputs.facts)[0]
            self._risks, waits = combine(self._models, inputs, members, readings)
            self._workings, self._moment = (inputs, members, waits), moment
        return self._risks

    def _advance(self, positions: Positions) -> None:
        actions = positions.actions
        new = self._steps_read + discards_of(actions[self._steps_read :])
        new = new[actions[new, 0] != positions.seat[0]]
        if len(new):
            hand = (
                x.repeat(len(new)) for x in (positions.start, positions.dealer, positions.round)
            )
            planes, facts = turn_inputs(actions, new, *hand)
            pending: dict[int, list[int]] = {}
            for row, seat in enumerate(actions[new, 0].tolist()):
                pending.setdefault(seat, []).append(row)
            # Seats step side by side, as far as the one with the fewest new turns can go.
            while pending:
                who, turns = list(pending), min(map(len, pending.values()))
                now = np.array([rows[:turns] for rows in pending.values()])
                inputs = planes[now], facts[now], self._states[who]
                readings, self._states[who] = self._models["reader"](*inputs)
                self._readings[who] = readings[:, -1]
                pending = {seat: rows[turns:] for seat, rows in pending.items() if rows[turns:]}
        self._steps_read = len(actions)


def assess(models: Models, positions: Positions, readings: Array) -> Risks:
    """`readings` is (decisions, 3, READING): zeros for an opponent that has yet to discard."""
    inputs = every_pair(positions)
    members = models["danger"](inputs.planes, inputs.facts)[0]
    return combine(models, inputs, members, readings.reshape(-1, READING))[0]


def is_calm(positions: Positions) -> Array:
    """Whether it is too early for any opponent to be a threat.

    The policy and the forests are then given no risks, in training as in play, which saves time.
    """
    public = positions.public
    progress = public.turns + 2 * public.melds + 9 * public.riichi_turn
    calm: Array = progress[:, 1:].max(1) <= 5
    return calm


def heeded(models: Models, positions: Positions, readings: Array) -> Risks:
    """`assess`, but with no risks where the position `is_calm`."""
    tense = np.flatnonzero(~is_calm(positions))
    if not len(tense):
        return Risks.none(len(positions))
    return assess(models, positions[tense], readings[tense]).placed(tense, len(positions))


def every_pair(positions: Positions) -> DangerInputs:
    return danger_inputs(positions, *np.divmod(np.arange(3 * len(positions)), 3))


def combine(
    models: Models, inputs: DangerInputs, members: Array, readings: Array
) -> tuple[Risks, Array]:
    """The risks, and the logits of each pair's waits. `members` is the bag's logits."""
    tenpai, ron, waits, value = models["blend"](inputs.planes, inputs.facts, members, readings)
    tenpai = np.maximum(sigmoid(tenpai), inputs.riichi)
    ron = tenpai[:, None] * inputs.can_ron * sigmoid(ron)
    points = TYPICAL_POINTS * np.exp(value)
    return Risks(tenpai.reshape(-1, 3), ron.reshape(-1, 3, WIDTH), points.reshape(-1, 3)), waits
