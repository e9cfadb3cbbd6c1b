"""Tiles, melds, seats, rounds and scores as people type them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from machiyomi.common.translation import N_
from machiyomi.game.events import Scores
from machiyomi.game.problems.phrases import Phrase, PositionError
from machiyomi.game.tiles import EAST, KIND_OF, NAMES, RED_FIVES, Tile, in_order

WIND_NAMES = ("East", "South", "West", "North")
SIDE_NAMES = ("self", "right", "across", "left")
"""By the number of seats after one's own."""

_GLYPHS = [*"ESWNCFP", *(f"{rank}{suit}" for suit in "msp" for rank in range(1, 10))]
_LETTERS = str.maketrans(
    dict(zip("東东南西北白發発发中萬万筒索赤", "eeswnpfffcmmpsr", strict=True))
    | {chr(0x1F000 + number): f" {name.lower()} " for number, name in enumerate(_GLYPHS)}
    | dict.fromkeys(",.;+|/-、・\ufe0e\ufe0f\ufeff\u200b", " ")
)
# After digits, S and P are suits. Alone, they are South and the white dragon.
_GROUP = re.compile(
    r"\s*(?:(?P<ranks>(?:(?:r(?=5))?[0-9]\s*)+)(?P<suit>[mpsz])|(?P<honour>[eswnpfc]))"
)
_RED_MARK = re.compile(r"5\s*([mps])(?:r|\s+r(?!5))")
_SIDES = {
    name: side
    for side, names in enumerate(("me own", "shimocha", "toimen opposite", "kamicha"))
    for name in (SIDE_NAMES[side], *names.split())
}


class RiverTile(NamedTuple):
    tile: Tile
    tsumogiri: bool = False
    called: bool = False
    """It went into a meld."""


def read_tiles(text: str) -> list[Tile]:
    """In the order typed.

    >>> " ".join(NAMES[tile] for tile in read_tiles("3 4 0M, 5pr 78SS 17z"))
    '3m 4m 5mr 5pr 7s 8s S E C'
    """
    rest, tiles = _RED_MARK.sub(r"0\1", _plain(text).translate(_LETTERS)).strip(), []
    while rest:
        if not (group := _GROUP.match(rest)):
            word = rest.split()[0]
            cause = N_("{word} has no suit") if word.isdigit() else N_("'{word}' is not a tile")
            raise PositionError(
                N_("cannot read {text}: {cause}; write 123m 406p 789s, and 1z to 7z or ESWNPFC"),
                text=repr(text),
                cause=Phrase(cause, word=repr(word)[1:-1]),
            )
        if group["honour"]:
            tiles.append(EAST + "eswnpfc".index(group["honour"]))
        for rank in re.findall(r"\d", (group["ranks"] or "").replace("r5", "0")):
            suit = "mpsz".index(group["suit"])
            if suit == 3 and rank in "089":
                message = N_("cannot read {text}: the honours are 1z to 7z, not {rank}z")
                raise PositionError(message, text=repr(text), rank=rank)
            tiles.append(RED_FIVES[suit] if rank == "0" else 9 * suit + int(rank) - 1)
        rest = rest[group.end() :]
    return tiles


def read_tile(text: str) -> Tile:
    if len(tiles := read_tiles(text)) != 1:
        message = N_("{text} is {count} tiles, where one is wanted")
        raise PositionError(message, text=repr(text), count=len(tiles))
    return tiles[0]


def read_river(text: str) -> list[RiverTile]:
    """A tile is followed by ' if it was the one just drawn, and by ^ if it was called away.

    >>> [(each.tsumogiri, each.called) for each in read_river("19m' E'^")]
    [(False, False), (True, False), (True, True)]
    """
    river: list[RiverTile] = []
    for typed, marks in re.findall(
        "([^'\u2019^]*)(['\u2019^]*)", unicodedata.normalize("NFKC", text)
    ):
        river += map(RiverTile, read_tiles(typed))
        if marks and river:
            river[-1] = RiverTile(river[-1].tile, bool(marks.strip("^")), "^" in marks)
    return river


def read_ankan(text: str) -> tuple[Tile, ...]:
    tiles = in_order(read_tiles(text))
    if len(tiles) not in (1, 4) or len({KIND_OF[tile] for tile in tiles}) > 1:
        message = N_("{text} is not an ankan: give its tile, or all four")
        raise PositionError(message, text=repr(text))
    return (KIND_OF[tiles[0]],) * (4 - len(tiles)) + tiles


def read_melds(text: str) -> list[tuple[Tile, ...]]:
    """One or more runs, triplets and kans, each `in_order`."""
    if not (melds := _split(read_tiles(text))):
        message = N_("{text} is not a meld: give a run, or three or four of a kind")
        raise PositionError(message, text=repr(text))
    return melds


def _split(tiles: Sequence[Tile]) -> list[tuple[Tile, ...]] | None:
    if not tiles:
        return []
    for size in (3, 4):
        kinds = sorted(KIND_OF[tile] for tile in tiles[:size])
        low = kinds[0]
        is_run = low < EAST and low % 9 < 7 and kinds == [low, low + 1, low + 2]
        if (is_run or kinds == [low] * size) and (rest := _split(tiles[size:])) is not None:
            return [in_order(tiles[:size]), *rest]
    return None


def read_wind(text: str) -> int:
    """0 for East, the dealer, to 3 for North."""
    word = _plain(text).strip()
    for wind, name in enumerate(WIND_NAMES):
        if word in (name.lower(), name[0].lower(), "東南西北"[wind], f"{wind + 1}z"):
            return wind
    if word == "dealer":
        return 0
    raise PositionError(N_("{text} is not a seat: give E, S, W or N"), text=repr(text))


def read_side(text: str, own_wind: int) -> int:
    """The index in `SIDE_NAMES` of a seat that is named by its side or by its wind."""
    if (word := _plain(text).strip()) in _SIDES:
        return _SIDES[word]
    try:
        return (read_wind(text) - own_wind) % 4
    except PositionError:
        message = N_("{text} is not a seat: give right, across, left or self, or E, S, W or N")
        raise PositionError(message, text=repr(text)) from None


def read_round(text: str) -> tuple[int, int]:
    """The round, 0 for East 1, and the honba.

    >>> read_round("South 4"), read_round("e2-1")
    ((7, 0), (1, 1))
    """
    pattern = r"(e|east|東|s|south|南|w|west|西)[\s-]*([1-4]?)局?(?:[\s.-]+([0-9]{1,2}))?"
    if not (found := re.fullmatch(pattern, _plain(text).strip())):
        message = N_("{text} is not a round: give E1 to W4, or with honba as in S4-1")
        raise PositionError(message, text=repr(text))
    return 4 * read_wind(found[1]) + int(found[2] or 1) - 1, int(found[3] or 0)


def read_scores(text: str) -> Scores:
    """Four scores, with or without commas between the thousands."""
    words = re.findall(r"[^\s,/]+", _plain(text))
    if len(words) != 4:
        words = re.findall(r"[^\s,/]+", re.sub(r"(?<=\d),(?=\d{3}\b)", "", _plain(text)))
    if len(words) != 4 or not all(re.fullmatch("0|-?[0-9]{1,4}00", word) for word in words):
        message = N_(
            "{text} is not four scores: give whole hundreds, East's first, "
            "as in 32000,25000,24000,19000"
        )
        raise PositionError(message, text=repr(text))
    return tuple(map(int, words))


def shorthand(tiles: Sequence[Tile]) -> str:
    """
    >>> shorthand(read_tiles("C 5pr 46p 12m EE"))
    '12m 406p EE C'
    """
    groups: dict[str, str] = {}
    for tile in in_order(tiles):
        name = NAMES[tile]
        suit, rank = (name[1], name[0]) if name[1:] else (name, name)
        groups[suit] = groups.get(suit, "") + ("0" if tile in RED_FIVES else rank)
    return " ".join(ranks + suit * suit.islower() for suit, ranks in groups.items())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
