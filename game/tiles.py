"""Tiles as plain integers.

A *kind* is one of the 34 faces: 0-8 man, 9-17 pin, 18-26 sou, 27-30 the winds E S W N, 31-33 the
white, green and red dragons. A *tile* is a kind, or one of the three red fives, 34-36. A *tile id*
(0-135) is Tenhou's number for one physical tile, and appears only at the edges. A *mask* is a set
of kinds, with bit k for kind k.
"""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

from machiyomi.common.errors import BadValueError, require_type

Kind: TypeAlias = int
Tile: TypeAlias = int
TileId: TypeAlias = int
Mask: TypeAlias = int
Counts: TypeAlias = bytearray
"""Copies of each of the 34 kinds; a red five counts as a five."""

KINDS = range(34)
TILES = range(37)
EAST, SOUTH, WEST, NORTH, WHITE, GREEN, RED = range(27, 34)
FIVES = (4, 13, 22)
RED_FIVES = (34, 35, 36)
HIDDEN: Tile = 37
"""A tile that this seat does not get to see."""

KIND_OF: tuple[Kind, ...] = (*KINDS, *FIVES)
RED_OF: dict[Kind, Tile] = dict(zip(FIVES, RED_FIVES, strict=True))
TERMINALS_AND_HONOURS = (0, 8, 9, 17, 18, 26, *range(27, 34))
DORA_OF: tuple[Kind, ...] = (
    *(suit + (rank + 1) % 9 for suit in (0, 9, 18) for rank in range(9)),
    *(SOUTH, WEST, NORTH, EAST, GREEN, RED, WHITE),
    *(five + 1 for five in FIVES),
)
"""The dora that each tile points to as an indicator."""

NAMES = (
    *(f"{rank}{suit}" for suit in "mps" for rank in range(1, 10)),
    *"ESWNPFC",
    *("5mr", "5pr", "5sr", "?"),
)
"""The mjai name of each tile."""
_place = [2 * kind + (tile in RED_FIVES) for tile, kind in enumerate(KIND_OF)].__getitem__
TILE_NAMED = {name: tile for tile, name in enumerate(NAMES)}


def tile_of_id(tile_id: TileId, red_fives: bool = True) -> Tile:
    """The first copy of each five is the red one."""
    kind, copy = divmod(tile_id, 4)
    return RED_OF.get(kind, kind) if red_fives and copy == 0 else kind


def parse_tiles(text: str) -> list[Tile]:
    """Read the usual shorthand, in which 0 is a red five and z holds the honours.

    >>> [NAMES[tile] for tile in parse_tiles("340m 17z")]
    ['3m', '4m', '5mr', 'E', 'C']
    """
    require_type(text, str, "tiles as text")
    if not re.fullmatch(r"(\d+[mps]|[1-7]+z|\s)*", text):
        raise BadValueError(f"not a list of tiles such as '340m 17z': {text!r}")
    return [
        RED_FIVES["mps".index(suit)] if rank == "0" else 9 * "mpsz".index(suit) + int(rank) - 1
        for ranks, suit in re.findall(r"(\d+)([mpsz])", text)
        for rank in ranks
    ]


def count_kinds(tiles: Iterable[Tile]) -> Counts:
    counts = bytearray(34)
    for tile in tiles:
        counts[KIND_OF[tile]] += 1
    return counts


def in_order(tiles: Iterable[Tile]) -> tuple[Tile, ...]:
    """Sorted as a player would hold them: a red five goes after the plain ones."""
    return tuple(sorted(tiles, key=_place))


def mask_of(kinds: Iterable[Kind]) -> Mask:
    return sum(1 << kind for kind in set(kinds))


def kinds_in(mask: Mask) -> list[Kind]:
    if type(mask) is not int:
        require_type(mask, Integral, "a mask of kinds")
        mask = int(mask)
    if mask < 0:
        raise BadValueError(f"a mask of kinds cannot be negative, as {mask} is")
    kinds = []
    while mask:
        lowest = mask & -mask
        kinds.append(lowest.bit_length() - 1)
        mask ^= lowest
    return kinds


def spell(tiles: Iterable[Tile]) -> str:
    """Tiles as text for a message."""
    return " ".join(NAMES[tile] for tile in tiles)
