"""Small array tools that the expansions share."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from machiyomi.game.tiles import KIND_OF

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Array]
"""Inputs by name, in the order in which a model is given them."""
Ints: TypeAlias = Annotated[Array, numba.int64[:, ::1]]
Floats: TypeAlias = Annotated[Array, numba.float32[:, ::1]]
Planes: TypeAlias = Annotated[Array, numba.uint8[:, :, ::1]]
"""Three types for the parameters of compiled functions."""

WIDTH = 36
"""Arrays by kind are padded from 34, so that they split into four suits of nine."""
KIND = np.array(KIND_OF)
"""The kind of each tile."""
RANK = np.array([*range(9)] * 3 + [-1] * 9)
IS_HONOUR = np.array([False] * 27 + [True] * 7 + [False] * 2)
IS_ORPHAN = IS_HONOUR | (RANK == 0) | (RANK == 8)
FROM_EDGE = np.where(RANK < 0, -1, 4 - abs(RANK - 4))
"""0 for a terminal, up to 4 for a five; -1 for an honour."""
IS_KIND = np.arange(WIDTH) < 34
FIVES = [4, 13, 22]
EYE = np.eye(WIDTH + 1, WIDTH, dtype=np.float32)
"""`EYE[kind]` is one-hot, and `EYE[-1]` is all zero."""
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


def group_starts(groups: Array) -> Array:
    """Where each run of equal numbers begins. None may be negative."""
    return np.flatnonzero(np.diff(groups, prepend=-1))


def mask_bits(masks: Array) -> Array:
    """Masks as flags along a new last axis of `WIDTH`."""
    octets = np.ascontiguousarray(masks, "<i8")[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=WIDTH, bitorder="little").view(bool)


def by_suit(values: Array) -> Array:
    """(..., 36) as (..., 4, 9). The honours are the fourth suit."""
    return values.reshape(*values.shape[:-1], 4, 9)


def as_planes(parts: Collection[Array]) -> Array:
    """Arrays of (rows, 36) as float32 (rows, parts, 36)."""
    planes = np.empty((len(next(iter(parts))), len(parts), WIDTH), np.float32)
    for index, part in enumerate(parts):
        planes[:, index] = part
    return planes


def as_columns(parts: Iterable[Array]) -> Array:
    """Arrays of one shape as float32, side by side along a new last axis."""
    stack = np.array(list(parts), np.float32)
    return stack.transpose(*range(1, stack.ndim), 0).copy()


def sigmoid(logits: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-np.maximum(logits, -60)))
    return chances
