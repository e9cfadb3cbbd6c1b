"""What the models must beat: rates from lookup tables, a count of wait shapes, and count MLPs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from machiyomi.features.arrays import EYE, IS_HONOUR, RANK, WIDTH, Array, mask_bits
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.tables.shards import Shard

RIICHI, OPEN, CLOSED = range(3)
"""The classes of opponent."""
TILE_CLASSES = (
    *(
        f"{suji} {rank}"
        for suji in ("non-suji", "suji")
        for rank in ("1, 9", "2, 8", "3, 7", "4, 6", "5")
    ),
    *("half-suji 4, 6", "half-suji 5"),
    *(f"honour, {unseen} unseen" for unseen in range(4)),
)
TURNS = 19
TABLE_SHAPES = {
    "constant": (3,),
    "suji": (3, len(TILE_CLASSES), TURNS // 3 + 1),
    "tenpai": (3, 5, TURNS),
    "log_value": (3, 2),
}
_FROM_EDGE = 4 - abs(RANK - 4)


def ranks_away(values: Array, offset: int) -> Array:
    """At each kind, the value `offset` ranks above it; 0 past the end of the suit."""
    within_suit = (RANK >= 0) & (RANK + offset >= 0) & (RANK + offset < 9)
    shifted: Array = np.roll(values, -offset, axis=-1) * within_suit
    return shifted


@dataclass(frozen=True)
class Pairs:
    """Decisions, each with its three opponents: arrays of (3 x decisions, ...)."""

    positions: Positions
    row: Array
    side: Array
    """1 to 3, as `Public` counts seats."""
    kind_of_threat: Array
    turn: Array
    melds: Array
    dealer: Array
    safe: Array
    candidates: Array
    """By kind: in the player's hand, and not known to be safe."""
    tile_class: Array

    @classmethod
    def of(cls, positions: Positions) -> "Pairs":
        public = positions.public
        row, side = np.divmod(np.arange(3 * len(positions)), 3)
        safe, them = mask_bits(positions.safe.ravel()), (row, side + 1)
        threat = np.where(
            public.riichi_turn[them], RIICHI, np.where(public.open[them], OPEN, CLOSED)
        )
        below, above = ranks_away(safe, -3) | (RANK < 3), ranks_away(safe, 3) | (RANK > 5)
        half = (below ^ above) & (_FROM_EDGE > 2)
        tile_class = np.where(half, 7 + _FROM_EDGE, _FROM_EDGE + 5 * (below & above))
        honour_class = 12 + np.minimum(positions.unseen[row], 3).astype(int)
        return cls(
            positions,
            *them,
            threat,
            np.minimum(public.turns[them], TURNS - 1),
            public.melds[them].astype(int),
            (positions.seat[row] + side + 1) % 4 == positions.dealer[row],
            safe,
            (positions.counts[row] > 0) & ~safe,
            np.where(RANK < 0, honour_class, tile_class),
        )

    def cells(self) -> dict[str, tuple[Array, ...]]:
        """Where each pair, or for `suji` each of its tiles, falls in each table."""
        threat = self.kind_of_threat
        by_tile = np.broadcast_arrays(threat[:, None], self.tile_class, self.turn[:, None] // 3)
        return {
            "constant": (by_tile[0],),
            "suji": tuple(by_tile),
            "tenpai": (threat, self.melds, self.turn),
            "log_value": (threat, self.dealer.astype(int)),
        }


def points_by_kind(shard: Shard, side: str) -> Array:
    """(discards, 36): what a ron on each kind would pay that opponent now; 0 if it cannot ron."""
    discards = shard.discards
    points = np.zeros((len(discards), WIDTH), np.float32)
    points[mask_bits(discards[f"{side}_waits"])] = discards.lists(f"{side}_points")[1]
    return points * mask_bits(discards[f"{side}_ron"])


class Tables:
    """Running means by cell, for each of `TABLE_SHAPES`."""

    def __init__(self) -> None:
        self._sums = {name: np.zeros((2, *shape)) for name, shape in TABLE_SHAPES.items()}

    def add(self, pairs: Pairs, tenpai: Array, points: Array) -> None:
        ron, cells = points > 0, pairs.cells()
        paying = (ron & pairs.candidates).nonzero()
        observations = {
            "constant": (pairs.candidates, ron),
            "suji": (pairs.candidates & tenpai[:, None], ron),
            "tenpai": (np.ones(len(tenpai), bool), tenpai),
        }
        for name, (rows, labels) in observations.items():
            self._count(name, tuple(axis[rows] for axis in cells[name]), labels[rows])
        value_cells = tuple(axis[paying[0]] for axis in cells["log_value"])
        self._count("log_value", value_cells, np.log(points[paying]))

    def means(self) -> dict[str, Any]:
        """Each cell is pulled towards the mean of its class of opponent by five observations."""
        tables = {}
        for name, (rows, totals) in self._sums.items():
            within = tuple(range(1, rows.ndim))
            overall = (totals.sum() + 0.5) / (rows.sum() + 1)
            prior = (totals.sum(within, keepdims=True) + overall) / (
                rows.sum(within, keepdims=True) + 1
            )
            tables[name] = ((totals + 5 * prior) / (rows + 5)).round(7).tolist()
        return tables

    def _count(self, name: str, cells: tuple[Array, ...], labels: Array) -> None:
        sums = self._sums[name]
        flat = np.ravel_multi_index(cells, sums.shape[1:])
        for total, weights in zip(sums, (None, labels), strict=True):
            total += np.bincount(flat, weights, total.size).reshape(total.shape)


def shape_count(pairs: Pairs, rows: Array) -> Array:
    """Danger against riichi with no training, by the weights of killer_mortal's reviewer.

    Every wait shape that the safe tiles allow is weighed by the ways to make it from unseen tiles.
    """
    public, row = pairs.positions.public, pairs.row[rows]
    them, unseen, safe = (row, pairs.side[rows]), pairs.positions.unseen[row], pairs.safe[rows]
    first_turn, riichi_tile = public.first_turn[them], EYE[public.riichi_kind[them]] > 0
    thrown = (first_turn > 0) & (first_turn <= public.riichi_turn[them][:, None])
    middle = _FROM_EDGE * (RANK >= 0) >= 3
    marks = np.stack([public.dora[row] > 0, public.red_discarded[them] > 0])

    def anywhere(flags: Array, *offsets: int) -> Array:
        found: Array = np.any([ranks_away(flags, n) if n else flags for n in offsets], axis=0)
        return found

    def near_marks(*offsets: int) -> Array:
        dora, red = anywhere(marks, *offsets)
        return np.where(dora, 1.2, 1) * np.where(red, 0.14, 1)

    # Shapes are indexed by their lowest kind.
    side = unseen * ranks_away(unseen, 1) * ~anywhere(safe, -1, 2) * near_marks(-1, 0, 1, 2)
    straddled = np.where(anywhere(riichi_tile, 0, 1), 1.2, np.where(anywhere(thrown, 0, 1), 0.6, 1))
    behind = np.where(anywhere(thrown & middle, -2, 3), 1.3, 1)
    side = side * np.where((RANK > 0) & (RANK < 7), 3.5 * straddled * behind, 1)
    gap = unseen * ranks_away(unseen, 2) * ~ranks_away(safe, 1) * near_marks(0, 1, 2)
    gap = gap * np.where(anywhere(riichi_tile & middle, -2, 4), 2.6, 0.21)
    single = unseen * ~safe * np.where(IS_HONOUR, 1.7, 1) * near_marks(0)
    pair = single * (unseen - 1) / 2
    waiting = ranks_away(side, 1) + ranks_away(side, -2) + ranks_away(gap, -1) + 2 * pair + single
    risk: Array = waiting / np.maximum((side + gap + pair + single).sum(1, keepdims=True), 1e-9)
    return risk


def order_blind_counts(pairs: Pairs, rows: Array) -> Array:
    """(rows, 170): the inputs of the count MLPs, after erreurt/MahjongAI's."""
    public, row = pairs.positions.public, pairs.row[rows]
    them = row, pairs.side[rows]
    river = public.discards[them]
    planes = (
        np.minimum(river / 3, 1),
        public.sets[them] > 0,
        pairs.safe[rows] & (river == 0),
        public.visible[row] / 4,
        (public.discards[row].sum(1) - river) / 4,
    )
    return np.concatenate([plane[:, :34] for plane in planes], axis=1, dtype=np.float32)
