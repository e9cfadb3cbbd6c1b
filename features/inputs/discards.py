"""Inputs of the discard policy: a row for each kind that could go."""

from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    KIND,
    RANK,
    WIDTH,
    Array,
    as_columns,
    by_suit,
    mask_bits,
)
from machiyomi.features.inputs.context import context
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.prospects import Holdings, prospects
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.tiles import EAST, WHITE

SLOTS = 14
CANDIDATE_FACTS, FACTS = 116, 32

_OFFSETS = np.arange(-4, 5)
WINDOW = np.array(
    [
        np.where(
            (_OFFSETS == 0) | ((rank >= 0) & (abs(rank + way * _OFFSETS - 4) <= 4)),
            kind + way * _OFFSETS,
            WIDTH - 1,
        )
        for kind, (rank, way) in enumerate(zip(RANK, np.where(RANK > 4, -1, 1), strict=True))
    ]
)
"""The four ranks either side of each kind, mirrored so that the nearer terminal comes first."""
_CLASSES = np.column_stack(
    [
        *((RANK >= 0) & (4 - abs(RANK - 4) == distance) for distance in range(5)),
        RANK > 4,
        *(np.arange(WIDTH) // 9 == suit for suit in (0, 1, 3)),
        *EYE[WHITE : WHITE + 3],
    ]
).astype(np.float32)
_WIND_OF = EYE[EAST + (np.arange(1, 4)[:, None] + np.arange(4)) % 4]
"""By opponent, own seat wind and kind: whether the kind is that opponent's wind."""
_SCALES = {"acceptance": 20, "accepted_orphans": 10, "accepted_kinds": 6, "furiten": 1}


class DiscardInputs(NamedTuple):
    candidates: Array
    """(decisions, SLOTS, CANDIDATE_FACTS)"""
    facts: Array
    """(decisions, FACTS)"""
    kinds: Array
    """(decisions, SLOTS): the kind in each slot, or -1."""


def discard_inputs(positions: Positions, risks: Risks) -> DiscardInputs:
    size, counts = len(positions), positions.counts
    legal = (counts > 0) & ~mask_bits(positions.banned)
    row, kind = legal.nonzero()
    slot = legal.cumsum(1)[row, kind] - 1
    first = (slot == 0).nonzero()[0]
    before = Holdings.of(positions)
    after = before[row]
    after.discard(kind, positions.reds[row])
    ahead = prospects(after, row)

    shanten = np.minimum.reduceat(ahead["shanten"], first)
    setback = ahead["shanten"] - shanten[row]
    widths = [np.maximum.reduceat(ahead["acceptance"] * (setback == n), first) for n in (0, 1)]
    widest = np.where(setback, widths[1][row], widths[0][row])
    dora = np.maximum.reduceat(ahead["dora"], first)
    loss = np.sqrt(risks.loss[row, kind] / 500)
    least_loss = np.minimum.reduceat(loss, first)
    order = risks.by_threat
    if_tenpai = risks.ron[order] / np.maximum(risks.tenpai[order], 1e-9)[..., None]
    drawn = EYE[np.where(positions.drawn < 0, -1, KIND[positions.drawn])]
    own = as_columns(
        [
            *ahead.values(),
            setback,
            ahead["shanten"] == 0,
            ahead["acceptance"] / np.maximum(widest, 1),
            ahead["acceptance"] == widest,
            np.tanh((widest - ahead["acceptance"]) / 4),
            dora[row] - ahead["dora"],
            after.honours[np.arange(len(row)), kind],
            *_WIND_OF[:, after.seat_wind, kind],
            by_suit(counts).sum(2)[row, kind // 9] / 6,
            loss,
            loss - least_loss[row],
            np.sqrt(10 * risks.ron.sum(1)[row, kind]),
            *np.sqrt(10 * if_tenpai[row, :, kind].T),
        ],
    )
    own[:, : len(ahead)] /= np.array([_SCALES.get(name, 4) for name in ahead], np.float32)
    planes = as_columns(
        [
            *(counts > copies for copies in range(3)),
            positions.unseen / 4,
            before.dora + positions.reds,
            before.discarded,
            drawn,
        ],
    )
    near = planes[row[:, None], WINDOW[kind]].reshape(len(row), -1)
    candidates = np.zeros((size, SLOTS, CANDIDATE_FACTS), np.float32)
    candidates[row, slot] = np.concatenate([own, near, _CLASSES[kind]], axis=1)
    kinds = np.full((size, SLOTS), -1)
    kinds[row, slot] = kind
    facts = as_columns(
        [
            *context(positions, risks).values(),
            *(shanten == distance for distance in range(4)),
            shanten / 4,
            widths[0] / 20,
            dora / 3,
            least_loss,
            np.add.reduceat(loss < 0.2, first) / 6,
            positions.drawn < 0,
        ],
    )
    return DiscardInputs(candidates, facts, kinds)
