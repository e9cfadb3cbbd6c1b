"""MahjongAI's `Tile` and `Meld`. In its names, 34 means a kind and 136 a tile id."""

# ruff: noqa: RUF012 (the constants are lists because agents add them to lists of their own)

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, TypeAlias

from machiyomi.common.errors import BadValueError, require_type
from machiyomi.game.tiles import DORA_OF, FIVES, TERMINALS_AND_HONOURS

Nested: TypeAlias = int | Sequence["Nested"]
_GLYPHS = "🀇🀈🀉🀊🀋🀌🀍🀎🀏🀙🀚🀛🀜🀝🀞🀟🀠🀡🀐🀑🀒🀓🀔🀕🀖🀗🀘🀀🀁🀂🀃🀆🀅🀄"


class Tile:
    EAST, SOUTH, WEST, NORTH, BLANK, FORTUNE, CENTER = HONORS = list(range(27, 34))
    WINDS, THREES = HONORS[:4], HONORS[4:]
    ONENINE = list(TERMINALS_AND_HONOURS)
    TERMINALS, ONES, NINES = ONENINE[:6], ONENINE[0:6:2], ONENINE[1:6:2]
    RED_MAN, RED_PIN, RED_SOU = RED_BONUS = [4 * five for five in FIVES]
    index_to_chow = [[low, low + 1, low + 2] for low in range(27) if low % 9 < 7]

    @staticmethod
    def t34_to_g(tiles: Nested) -> str:
        return _glyphs(tiles, 1)

    @staticmethod
    def t136_to_g(tiles: Nested) -> str:
        return _glyphs(tiles, 4)

    @staticmethod
    def tiles34_to_string(tiles: Sequence[int]) -> str:
        tiles = _checked(tiles, 34)
        suits = ("".join(str(k % 9 + 1) for k in sorted(tiles) if k // 9 == s) for s in range(4))
        return "".join(ranks + name for ranks, name in zip(suits, "mpsz", strict=True) if ranks)

    @staticmethod
    def tile136_to_string(tiles: Sequence[int]) -> str:
        return Tile.tiles34_to_string([each // 4 for each in _checked(tiles, 136)])

    @staticmethod
    def cal_bonus_tiles(indicators34: int | Sequence[int]) -> list[int]:
        kinds = [indicators34] if isinstance(indicators34, int) else indicators34
        return [DORA_OF[kind] for kind in _checked(kinds, 34)]


class Meld:
    CHI, PON, KAN, NUKI = "chi", "pon", "kan", "nuki"
    CHANKAN = "chankan"
    """An added kan, not the robbing of one."""

    def __init__(
        self,
        type: str | None = None,
        tiles: Sequence[int] | None = None,
        open: bool = True,
        called: int | None = None,
        from_whom: int | None = None,
        by_whom: int | None = None,
    ) -> None:
        self.type, self.open = type, open
        self.tiles, self.called_tile = list(tiles or ()), called
        self.from_whom = from_whom
        """Counted from the caller, whereas `by_whom` is counted from the agent."""
        self.by_whom = by_whom

    def __repr__(self) -> str:
        return f"{self.type}, {self.tiles_graph}"

    @property
    def tiles_34(self) -> list[int]:
        return [each // 4 for each in self.tiles]

    @property
    def tiles_graph(self) -> str:
        return Tile.t136_to_g(self.tiles)

    @property
    def tiles_string(self) -> str:
        return Tile.tile136_to_string(self.tiles)


def _glyphs(tiles: Nested, ids_a_kind: int) -> str:
    if isinstance(tiles, Sequence) and not isinstance(tiles, str):
        return "".join(_glyphs(each, ids_a_kind) + " " * isinstance(each, list) for each in tiles)
    (tile,) = _checked([tiles], 34 * ids_a_kind)
    return _GLYPHS[tile // ids_a_kind] if tile >= 0 else ""


def _checked(tiles: Any, end: int) -> list[int]:
    """A negative number is MahjongAI's for no tile."""
    require_type(tiles, Iterable, "a list of tiles")
    for tile in (listed := list(tiles)):
        require_type(tile, Integral, "a tile's number")
        if tile >= end:
            raise BadValueError(f"{tile} is not a tile: they run from 0 to {end - 1}")
    return listed
