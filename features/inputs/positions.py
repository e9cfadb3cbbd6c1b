"""A batch of decisions as their seats see them: all that any input may be computed from."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from machiyomi.features.arrays import EYE, FIVES, IS_KIND, WIDTH, Array
from machiyomi.features.facts import ACTION_COLUMNS, DISCARD, DORA, situation
from machiyomi.features.inputs.history import History, history_of
from machiyomi.features.inputs.public import Public
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import EAST, HIDDEN, WHITE

_WINDS = EYE[EAST:WHITE]
_VALUE_HONOURS = EYE[WHITE : WHITE + 3].sum(0) + _WINDS[:, None] + _WINDS.repeat(4, axis=0)
_NUMBERS = (
    *("start", "step", "seat", "tiles_left"),
    *("round", "honba", "sticks", "dealer", "winds", "drawn", "banned"),
)
_NO_TILE = bytes([HIDDEN])


@dataclass(frozen=True)
class Positions:
    """Every array but `actions` has a row a decision; names are those of the tables' columns."""

    actions: Array
    """`ACTION_COLUMNS` of whole hands, end to end. Rows past a decision's `step` are its future."""
    start: Array
    """Where the decision's hand begins in `actions`."""
    step: Array
    seat: Array
    tiles_left: Array
    tiles: Array
    """(decisions, 37) copies held of each tile."""
    drawn: Array
    banned: Array
    safe: Array
    """(decisions, 3) masks for right, across and left."""
    round: Array
    honba: Array
    sticks: Array
    dealer: Array
    winds: Array
    scores: Array
    """(decisions, 4) by absolute seat. Like `sticks`, as at the deal: a later riichi is a threat,
    and threats reach the agent only through the opponent model."""

    @classmethod
    def of(cls, seat: Seat) -> "Positions":
        """A batch of one: the present moment of a hand in play."""
        return cls.of_seats([seat])

    @classmethod
    def of_seats(cls, seats: Sequence[Seat]) -> "Positions":
        """The present moment of each. They may be of any games, and snapshots."""
        starts: dict[History, int] = {}
        actions, numbers, held = bytearray(), array("q"), bytearray()
        for seat in seats:
            table, deal, history = seat.table, seat.table.deal, history_of(seat.table)
            if history not in starts:
                starts[history] = len(actions) // len(ACTION_COLUMNS)
                actions += history.actions
            step, index, _, tiles_left, tiles, *rest = situation(seat)
            counters = deal.round, deal.honba, deal.sticks, deal.dealer, table.rules.winds
            numbers.extend((starts[history], step, index, tiles_left, *counters, *rest))
            numbers.extend(deal.scores)
            held += tiles.ljust(14, _NO_TILE)
        rows = np.frombuffer(numbers, np.int64).reshape(-1, len(_NUMBERS) + 7)
        cells = np.frombuffer(held, np.uint8) + (38 * np.arange(len(rows))).repeat(14)
        copies = np.bincount(cells, minlength=38 * len(rows)).reshape(-1, 38)
        return cls(
            actions=np.frombuffer(actions, np.int8).reshape(-1, len(ACTION_COLUMNS)),
            tiles=copies[:, :37].astype(np.uint8),
            safe=rows[:, -7:-4].copy(),
            scores=rows[:, -4:].copy(),
            **dict(zip(_NUMBERS, rows[:, :-7].T.copy(), strict=True)),
        )

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, rows: Array | slice) -> "Positions":
        return Positions(self.actions, *(getattr(self, f.name)[rows] for f in fields(self)[1:]))

    def only(self, rows: Array) -> "Positions":
        """`rows` ascend. If they are all the rows, what has been worked out is kept."""
        return self if len(rows) == len(self) else self[rows]

    @cached_property
    def public(self) -> Public:
        return Public(self.actions, self.start, self.step, self.seat)

    @cached_property
    def counts(self) -> Array:
        """Concealed copies by kind."""
        counts = self.reds.astype(np.uint8)
        counts[:, :34] += self.tiles[:, :34]
        return counts

    @cached_property
    def reds(self) -> Array:
        """By kind: 1 at a five whose red copy the seat conceals."""
        reds = np.zeros((len(self), WIDTH), np.float32)
        reds[:, FIVES] = self.tiles[:, 34:]
        return reds

    @cached_property
    def unseen(self) -> Array:
        unseen: Array = np.maximum(4 - self.public.visible - self.counts, 0) * IS_KIND
        return unseen

    @cached_property
    def unseen_reds(self) -> Array:
        """By kind: True at a five whose red copy, if the game has one, is still to be seen."""
        hidden = (self.public.red_visible == 0) & (self.reds == 0) & (self.unseen > 0)
        reds: Array = hidden & EYE[FIVES].any(0)
        return reds

    @cached_property
    def is_double_riichi(self) -> Array:
        """Whether the seat's riichi, or one declared now, comes before any call or own discard."""
        public, early = self.public, np.arange(5)
        until = np.where(public.riichi_turn[:, 0] > 0, public.riichi_step[:, 0], self.step)
        rows = (self.start[:, None] + early).clip(0, len(self.actions) - 1)
        types = self.actions[rows, ACTION_COLUMNS.index("type")]
        is_call = (types != DISCARD) & (types != DORA) & (early < until[:, None])
        is_first = (public.turns[:, 0] == 0) | (public.riichi_turn[:, 0] == 1)
        double: Array = is_first & ~is_call.any(1)
        return double


NO_POSITIONS = Positions.of_seats([])
"""Expanding this empty batch gives the names of the inputs."""


def value_honours(seat_wind: Array, round_: Array) -> Array:
    """By kind: the han of a set of it."""
    han: Array = _VALUE_HONOURS[seat_wind, round_]
    return han
