"""The opponent model: an LSTM reads each hand, an ensemble each tile, and a blend joins them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from machiyomi.agent.bundle import Models, in_batches
from machiyomi.features.arrays import WIDTH, Array, sigmoid
from machiyomi.features.facts import ACTION_COLUMNS
from machiyomi.features.inputs.danger import DangerInputs, danger_inputs
from machiyomi.features.inputs.history import History, history_of
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.inputs.turns import turn_inputs
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Table

READING, STATE = 91, 384
"""The widths of the LSTM's output and of its memory, for one seat."""
TENPAI, VALUE, SHAPES, WAITS = 0, 1, slice(2, 7), slice(7, 43)
"""Where its logits lie in a reading. The rest is a summary for the blend."""
TYPICAL_POINTS = 4000
"""The networks give value as the log of a multiple of this."""
_PAIRS_AT_ONCE = 64
"""Enough to pay for fetching the ensemble's weights, with activations that still fit the cache."""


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
    """(4, 34) the standard deviation of `ron` over the ensemble's members."""
    shapes: Array
    """(4, 5) the chance of a ryanmen, kanchan, penchan, shanpon or tanki wait, if tenpai."""


class OpponentModel:
    """Serves any number of games and seats. The LSTM reads each discard of a hand only once."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._memories: WeakKeyDictionary[History, _Memory] = WeakKeyDictionary()
        self._latest: WeakKeyDictionary[Seat, tuple[tuple[int, ...], Array]] = WeakKeyDictionary()

    def read(self, seat: Seat) -> Threats:
        return self.read_batch([seat])[0]

    def read_batch(self, seats: Sequence[Seat]) -> list[Threats]:
        if not seats:
            return []
        verdicts = np.zeros((len(seats), 4), [(name, float, size) for name, size in _VERDICT])
        others = np.arange(len(seats))[:, None], [OTHERS[seat.index] for seat in seats]
        verdicts[others] = self._verdicts(seats, None)
        columns = (verdicts[field.name] for field in fields(Threats))
        arrays = (each[..., :34] if each.ndim == 3 else each for each in columns)
        return list(map(Threats, *map(np.ascontiguousarray, arrays)))

    def risks(self, seats: Sequence[Seat], positions: Positions) -> Risks:
        """`positions` is `Positions.of_seats(seats)`."""
        verdicts = self._verdicts(seats, positions)
        return Risks(*(verdicts[field.name].copy() for field in fields(Risks)))

    def readings(self, seats: Sequence[Seat]) -> Array:
        """(seats, 3, READING): the LSTM's output after each opponent's latest discard, or zeros."""
        wanted: list[tuple[list[Array], int]] = []
        behind: dict[tuple[History, int], _Lane] = {}
        for seat in seats:
            table, history = seat.table, history_of(seat.table)
            memory = self._memories.get(history) or self._memories.setdefault(history, _Memory())
            for other in OTHERS[seat.index]:
                readings, turns = memory.readings[other], len(table.rivers[other])
                wanted.append((readings, turns))
                if turns >= len(readings):
                    steps = history.discards[other][len(readings) - 1 :]
                    behind[history, other] = _Lane(table, history, memory, other, steps)
        if behind:
            self._advance(list(behind.values()))
        found = np.array([readings[turns] for readings, turns in wanted], np.float32)
        return found.reshape(-1, 3, READING)

    def _advance(self, lanes: list["_Lane"]) -> None:
        actions, rows = bytearray(), []
        for table, history, _, _, steps in lanes:
            start = len(actions) // len(ACTION_COLUMNS)
            actions += history.actions
            rows += [(start + step, start, table.dealer, table.round) for step in steps]
        matrix = np.frombuffer(actions, np.int8).reshape(-1, len(ACTION_COLUMNS))
        planes, facts = turn_inputs(matrix, *np.array(rows).T)
        left = np.array([len(lane.steps) for lane in lanes])
        first = left.cumsum() - left
        states = np.array([lane.memory.states[lane.seat] for lane in lanes])
        # Lanes step side by side, as far as the one with the fewest new turns can go.
        while len(going := left.nonzero()[0]):
            turns = left[going].min()
            now = first[going, None] + np.arange(turns)
            inputs = planes[now], facts[now], states[going]
            readings, states[going] = in_batches(self._models["reader"], *inputs)
            for index, new in zip(going.tolist(), readings, strict=True):
                lane = lanes[index]
                lane.memory.readings[lane.seat].extend(new.copy())
                lane.memory.states[lane.seat] = states[index]
            first[going] += turns
            left[going] -= turns

    def _verdicts(self, seats: Sequence[Seat], positions: Positions | None) -> Array:
        """(seats, 3) of `_VERDICT`. A seat's last is kept: moves and threats need the same one."""
        verdicts, new = np.empty((len(seats), 3), _VERDICT_TYPE), {}
        for row, seat in enumerate(seats):
            table, latest = seat.table, self._latest.get(seat)
            moment = len(table.history), table.tiles_left, *table.passed
            if latest and latest[0] == moment:
                verdicts[row] = latest[1]
            else:
                new[row] = moment
        if new:
            rows, unread = np.array(list(new)), [seats[row] for row in new]
            some = Positions.of_seats(unread) if positions is None else positions.only(rows)
            verdicts[rows] = self._judge(some, self.readings(unread).reshape(-1, READING))
            for row, moment in new.items():
                self._latest[seats[row]] = moment, verdicts[row].copy()
        return verdicts

    def _judge(self, positions: Positions, readings: Array) -> Array:
        inputs = every_pair(positions)
        members = ensemble_logits(self._models, inputs)
        risks, waits = combine(self._models, inputs, members, readings)
        verdicts = np.empty((len(positions), 3), _VERDICT_TYPE)
        verdicts["tenpai"], verdicts["ron"] = risks.tenpai, risks.ron
        verdicts["value"], pairs = risks.value, verdicts.reshape(-1)
        pairs["waits"] = inputs.can_wait * sigmoid(waits)
        pairs["spread"] = pairs["tenpai"][:, None] * inputs.can_ron * sigmoid(members).std(1)
        pairs["shapes"] = sigmoid(readings[:, SHAPES])
        return verdicts


_VERDICT = (
    *(("tenpai", ()), ("ron", (WIDTH,)), ("value", ())),
    *(("waits", (WIDTH,)), ("spread", (WIDTH,)), ("shapes", (5,))),
)
"""`Threats`, of one opponent."""
_VERDICT_TYPE = np.dtype([(name, np.float32, size) for name, size in _VERDICT])
_UNREAD = np.zeros(READING, np.float32)


class _Memory:
    """The LSTM's work on one hand. It reads only what is public, so every seat shares it."""

    def __init__(self) -> None:
        self.states = np.zeros((4, STATE), np.float32)
        self.readings: list[list[Array]] = [[_UNREAD] for _ in range(4)]
        """By seat, and by the number of its discards."""


class _Lane(NamedTuple):
    """The discards of one seat that the LSTM has yet to read."""

    table: Table
    history: History
    memory: _Memory
    seat: int
    steps: list[int]


def ensemble_logits(models: Models, inputs: DangerInputs) -> Array:
    """(pairs, members, 36)"""
    return in_batches(models["danger"], inputs.planes, inputs.facts, most=_PAIRS_AT_ONCE)[0]


def assess(models: Models, positions: Positions, readings: Array) -> Risks:
    """`readings` is (decisions, 3, READING): zeros for an opponent that has yet to discard."""
    inputs = every_pair(positions)
    members = ensemble_logits(models, inputs)
    return combine(models, inputs, members, readings.reshape(-1, READING))[0]


def river_risks(positions: Positions, readings: Array) -> Risks:
    """By the LSTM alone. The move networks get these, as the ensemble would treble the cost of
    training them. They learn the rest from the rivers."""
    public = positions.public
    tenpai = sigmoid(readings[..., TENPAI]) * (public.turns[:, 1:] > 0)
    tenpai = np.maximum(tenpai, public.riichi_turn[:, 1:] > 0)
    ron = tenpai[..., None] * sigmoid(readings[..., WAITS])
    return Risks(tenpai, ron, TYPICAL_POINTS * np.exp(readings[..., VALUE]))


def is_calm(positions: Positions) -> Array:
    """Whether it is too early for any opponent to be a threat.

    The policy and the forests are then given no risks, in training as in play, which saves time.
    """
    public = positions.public
    progress = public.turns + 2 * public.melds + 9 * public.riichi_turn
    calm: Array = progress[:, 1:].max(1) <= 5
    return calm


def decision_risks(models: Models, positions: Positions, readings: Array) -> Risks:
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
    """The risks, and the logits of each pair's waits. `members` is the ensemble's logits."""
    tenpai, ron, waits, value = in_batches(
        models["blend"], inputs.planes, inputs.facts, members, readings
    )
    tenpai = np.maximum(sigmoid(tenpai), inputs.riichi)
    ron = tenpai[:, None] * inputs.can_ron * sigmoid(ron)
    points = TYPICAL_POINTS * np.exp(value)
    return Risks(tenpai.reshape(-1, 3), ron.reshape(-1, 3, WIDTH), points.reshape(-1, 3)), waits
