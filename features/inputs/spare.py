"""The tiles that a hand does not need, and so will have to discard as it advances."""

from typing import Annotated, TypeAlias

import numba
import numpy as np

from machiyomi.common.compiling import compiled
from machiyomi.features.arrays import Array, mask_bits
from machiyomi.game.shanten import bitboard, spare_of

_Counts: TypeAlias = Annotated[Array, numba.uint8[:, ::1]]
_Masks: TypeAlias = Annotated[Array, numba.int64[::1]]


def spare_kinds(counts: Array) -> Array:
    """(hands, 36): whether a hand that has discarded could lose the kind and keep its shanten."""
    masks = np.empty(len(counts), np.int64)
    _fill(np.ascontiguousarray(counts), masks)
    return mask_bits(masks)


@compiled
def _fill(counts: _Counts, masks: _Masks) -> None:
    for row in range(len(masks)):
        masks[row] = spare_of(bitboard(counts[row]))[1]
