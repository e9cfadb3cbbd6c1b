"""Turns the opponent model's figures into chances of whole waits, from which hands can be built."""

from itertools import combinations
from math import comb
from typing import Annotated, Any, NamedTuple, TypeAlias

import numba
import numpy as np

from machiyomi.agent.opponents import Threats
from machiyomi.common.compiling import compiled
from machiyomi.features.arrays import Array
from machiyomi.game.hand import Shape
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import EAST, KINDS, Kind, mask_of


class Wait(NamedTuple):
    tiles: tuple[Kind, ...]
    kinds: tuple[Kind, ...]
    shape: Shape
    share: float = 1
    """Of its shape's weight, before fitting."""


def _in_suit(length: int) -> list[Kind]:
    return [kind for kind in range(EAST) if kind % 9 + length <= 9]


_FAMILIES = (
    [Wait((k + 1, k + 2), (k, k + 3), Shape.RYANMEN) for k in _in_suit(4)],
    [Wait((*range(k + 1, k + 6),), (k, k + 3, k + 6), Shape.RYANMEN, 0.1) for k in _in_suit(7)],
    [Wait((k, k + 2), (k + 1,), Shape.KANCHAN) for k in _in_suit(3)],
    [
        Wait((k + low, k + low + 1), (k + wait,), Shape.PENCHAN)
        for k in _in_suit(9)
        for low, wait in ((0, 2), (7, 6))
    ],
    [Wait((a, a, b, b), (a, b), Shape.SHANPON) for a, b in combinations(KINDS, 2)],
    [Wait((k,), (k,), Shape.TANKI) for k in KINDS],
    [Wait((*range(k, k + 4),), (k, k + 3), Shape.TANKI, 0.3) for k in _in_suit(4)],
)
WAITS = [wait for family in _FAMILIES for wait in family]
_FAMILY = np.repeat(range(len(_FAMILIES)), [len(family) for family in _FAMILIES])
_SHAPE = np.array([wait.shape for wait in WAITS])
_SHARE = np.array([wait.share for wait in WAITS])
_TILES = np.array([np.bincount(wait.tiles, minlength=34) for wait in WAITS])
_KINDS = np.array([mask_of(wait.kinds) for wait in WAITS])
_SIZE = _TILES.sum(1)
_COVERS = (_KINDS >> np.arange(34)[:, None] & 1).astype(float)
_COVERING = np.nonzero(_COVERS)[1].copy()
_COVERING_FROM = np.cumsum([0, *np.count_nonzero(_COVERS, axis=1)])
_CHOOSE = np.array([[comb(n, k) for k in range(3)] for n in range(5)])
_SWEEPS, _TINY = 40, 1e-6

Floats: TypeAlias = Annotated[Any, numba.float64[::1]]


def wait_chances(seat: Seat, threats: Threats, other: int) -> Array:
    """Of each of `WAITS`, if that opponent is tenpai."""
    ways = _CHOOSE[np.array(seat.unseen()), _TILES].prod(1)
    ways = ways / np.maximum(np.bincount(_FAMILY, ways), 1)[_FAMILY]
    fits = 13 - 3 * len(seat.table.melds[other]) >= _SIZE
    chances: Array = ways * _SHARE * (threats.shapes[other][_SHAPE] + _TINY) * fits
    _fit(chances, np.clip(threats.waits[other], _TINY, 1 - _TINY, dtype=float))
    return chances


@compiled
def _fit(chances: Floats, by_kind: Floats) -> None:
    """Iterative proportional fitting: the least change that gives each kind its chance."""
    for _ in range(_SWEEPS):
        total = chances.sum()
        for kind in range(34):
            covering, now = _COVERING[_COVERING_FROM[kind] : _COVERING_FROM[kind + 1]], 0.0
            for wait in covering:
                now += chances[wait]
            if 0 < now < total * (1 - _TINY):
                wanted = (total - now) * by_kind[kind] / (1 - by_kind[kind])
                for wait in covering:
                    chances[wait] *= wanted / now
                total += wanted - now
        for wait in range(len(chances)):
            chances[wait] /= total
