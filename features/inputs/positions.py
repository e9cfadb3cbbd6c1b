"""A batch of decisions as their seats see them: all that any input may be computed from."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from machiyomi.features.arrays import EYE, FIVES, IS_KIND, WIDTH, Array
from machiyomi.features.facts import ACTION_COLUMNS, action_bytes, situation
from machiyomi.features.inputs.public import Public
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import EAST, WHITE

_WINDS = EYE[EAST:WHITE]
_VALUE_HONOURS = EYE[WHITE : WHITE + 3].sum(0) + _WINDS[:, None] + _WINDS.repeat(4, axis=0)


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
        table, deal = seat.table, seat.table.deal
        step, index, _, tiles_left, tiles, drawn, banned, *safe = situation(seat)
        actions = np.frombuffer(action_bytes(table), np.int8).reshape(-1, len(ACTION_COLUMNS))
        copies = np.bincount(np.frombuffer(tiles, np.uint8), minlength=37).astype(np.uint8)
        numbers = {
            "start": 0,
            "step": step,
            "seat": index,
            "tiles_left": tiles_left,
            "drawn": drawn,
            "banned": banned,
            "winds": table.rules.winds,
            **{name: getattr(deal, name) for name in ("round", "honba", "sticks", "dealer")},
        }
        return cls(
            actions=actions,
            tiles=copies[None],
            safe=np.array([safe]),
            scores=np.array([deal.scores]),
            **dict(zip(numbers, np.array([list(numbers.values())]).T, strict=True)),
        )

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, rows: Array | slice) -> "Positions":
        return Positions(self.actions, *(getattr(self, f.name)[rows] for f in fields(self)[1:]))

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


def value_honours(seat_wind: Array, round_: Array) -> Array:
    """By kind: the han of a set of it."""
    han: Array = _VALUE_HONOURS[seat_wind, round_]
    return han
