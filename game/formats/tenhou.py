"""What Tenhou's formats share: log ids, game types, ranks, and the listing of a win's yaku."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime

from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.events import Win
from machiyomi.game.record import Header
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.value import TENHOU_IDS, Value
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import DORA_OF, KIND_OF, RED_FIVES

LOG_ID = re.compile(
    r"(?<![0-9])\d{8}(?:\d\d)?gm-[0-9a-f]{4}-\d{4,5}-(?:[0-9a-f]{8}|x[0-9a-f]{12})(?![0-9a-z])"
)
"""The start date and hour (which very old ids lack), the game type in hex, the lobby, a hash."""
NO_RED_FIVES, NO_OPEN_TANYAO, SOUTH_ROUND, THREE_PLAYERS = 0x02, 0x04, 0x08, 0x10
ROOM_BITS = {"general": 0, "upper": 0x80, "expert": 0x20, "phoenix": 0xA0}
DANS = (
    "newcomer",
    *(f"{kyu} kyu" for kyu in range(9, 0, -1)),
    *(f"{dan} dan" for dan in range(1, 11)),
    "Tenhou-i",
)
"""By mjlog's number."""
COMPUTERS = ["C"] * 4
"""The `sx` of a game that no person played, and whose room and ranks mean nothing."""
YAKUMAN = range(37, 52)
_SEAT_WIND, _ROUND_WIND, _RENHOU, _DORA, _URA_DORA, _RED_FIVE = 10, 14, 36, 52, 53, 54
_CLOSED_HAN = {**dict.fromkeys(range(21), 1), **dict.fromkeys(range(21, 32), 2)}
_CLOSED_HAN |= {32: 3, 33: 3, 34: 3, 35: 6}
_LESS_WHEN_OPEN = (23, 24, 25, 33, 34, 35)
_SCRAMBLING = (
    *(22136, 52719, 55146, 42104, 59591, 46934, 9248, 28891, 49597, 52974, 62844, 4015),
    *(18311, 50730, 43056, 17939, 64838, 38145, 27008, 39128, 35652, 63407, 65535, 23473),
    *(35164, 55230, 27536, 4386, 64920, 29075, 42617, 17294, 18868, 2081),
)


def log_id_in(text: str) -> str | None:
    """The last log id in a link or a path, unscrambled.

    >>> log_id_in("https://tenhou.net/0/?log=2012090306gm-0089-0000-x666f4d41e26b&tw=2")
    '2012090306gm-0089-0000-dc81a77a'
    """
    found = LOG_ID.findall(text.lower())
    if not found:
        return None
    start, _, hashed = found[-1].rpartition("-")
    if hashed.startswith("x"):
        a, b, c = (int(hashed[at : at + 4], 16) for at in (1, 5, 9))
        hour = start.partition("gm")[0].ljust(10, "0")
        at = int(f"3{hour[4:]}") % (33 - int(hour[9])) if hour >= "2010041111" else 0
        key, next_key = _SCRAMBLING[at : at + 2]
        hashed = f"{a ^ b ^ key:04x}{b ^ c ^ key ^ next_key:04x}"
    return f"{start}-{hashed}"


def start_of(log_id: str) -> datetime | None:
    stamp = log_id.partition("gm")[0].ljust(10, "0")
    with suppress(ValueError):
        return datetime(int(stamp[:4]), int(stamp[4:6]), int(stamp[6:8]), int(stamp[8:]))
    return None


def type_of(log_id: str) -> int:
    return int(log_id.split("-")[1], 16)


def rules_of(game_type: int) -> Rules:
    """The rules in a GO tag's `type`."""
    if game_type & THREE_PLAYERS:
        raise UnsupportedGameError("three-player game")
    winds = 2 if game_type & SOUTH_ROUND else 1
    return Rules(not game_type & NO_RED_FIVES, not game_type & NO_OPEN_TANYAO, winds)


def room_of(game_type: int) -> str:
    return next(room for room, bits in ROOM_BITS.items() if bits == game_type & 0xA0)


def own_rules(rules: Rules) -> str | None:
    """The words for rules that Tenhou has no game type for."""
    return None if rules == rules.changed("tenhou") else rules.words


def lobby_of(header: Header) -> tuple[str, list[int], list[float], list[str]]:
    """The room, and the `dan`, `rate` and `sx` of each seat, for a log that is being written."""
    room, dans, ratings = header.room, header.dans, header.ratings
    if room in ROOM_BITS and dans and ratings and set(dans) <= set(DANS):
        return room, [DANS.index(dan) for dan in dans], list(ratings), ["M"] * 4
    return "general", [0] * 4, [1500.0] * 4, COMPUTERS


def han_by_yaku(winner: Seat, win: Win, value: Value) -> dict[int, int]:
    """By Tenhou's numbers; `Value` has only the sum."""
    table = winner.table
    tiles = [*winner.tiles, *(tile for meld in winner.melds for tile in meld.tiles)]
    if win.seat != win.source and win.tile is not None:
        tiles.append(win.tile)
    copies = Counter(KIND_OF[tile] for tile in tiles)
    winds = {_SEAT_WIND: table.seat_wind(win.seat), _ROUND_WIND: table.round // 4}
    is_open = not table.closed[win.seat]
    ura = (win.ura_indicators or ())[: table.rules.most_ura_indicators]
    counted = {
        _RENHOU: value.han,
        _DORA: sum(copies[DORA_OF[each]] for each in table.indicators),
        _URA_DORA: sum(copies[DORA_OF[each]] for each in ura),
        _RED_FIVE: sum(tile in RED_FIVES for tile in tiles),
    }
    return {
        yaku + winds.get(yaku, 0): counted.get(yaku)
        or _CLOSED_HAN.get(yaku, 13) - (is_open and yaku in _LESS_WHEN_OPEN)
        for yaku in map(TENHOU_IDS.__getitem__, value.yaku)
    }


def limit_of(value: Value, dealer: bool) -> int:
    """0 below mangan, up to 5 for a yakuman."""
    mangan = 12000 if dealer else 8000
    return sum(value.points >= mangan * times for times in (1, 1.5, 2, 3, 4))
