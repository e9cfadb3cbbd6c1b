"""The ways in which a hand can end, as the outcome network and the placement tables list them."""

import numpy as np

from machiyomi.features.arrays import Array

SIZES = np.array([240, 320, 480, 640, 960, 1280, 2000, 3000, 4000, 8000])
"""The classes of a win's size, in basic points: 1,000 up to a yakuman for a non-dealer."""
SIZE_BOUNDS = np.sqrt(SIZES[1:] * SIZES[:-1])

WINS = slice(0, 16 * len(SIZES))
"""By winner, then the seat that dealt in (for a tsumo, the winner), then size."""
DRAWS = slice(WINS.stop, WINS.stop + 16)
"""Exhaustive draws. Bit n of the place among them tells whether seat n is tenpai."""
ABORT = DRAWS.stop
ENDINGS = ABORT + 1
TENPAI_IN_DRAW = np.arange(16)[:, None] >> np.arange(4) & 1


def wins_of(endings: Array) -> Array:
    """(..., ENDINGS) as (..., winner, source, size)."""
    return endings[..., WINS].reshape(*endings.shape[:-1], 4, 4, len(SIZES))


def renumbered(seats: Array) -> Array:
    """For each ending in which seat n stands for `seats[n]`, the same ending by true seats."""
    wins = wins_of(np.arange(ENDINGS))[seats[:, None], seats]
    draws = DRAWS.start + (TENPAI_IN_DRAW << seats).sum(1)
    return np.concatenate([wins.ravel(), draws, [ABORT]])
