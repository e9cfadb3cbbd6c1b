"""Recognises a log's format, and reads a game in whichever it is."""

import re
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise

from machiyomi.common.errors import require_type
from machiyomi.game.errors import MalformedLogError
from machiyomi.game.formats import majsoul, mjai_reader, mjlog, tenhou, tenhou6
from machiyomi.game.reading import lines_at
from machiyomi.game.record import Game

EMPTY = "empty"
MAJSOUL_LINK = (
    "a Mahjong Soul link opens only after a login. Open the game in your browser, save it with "
    "an exporter as Mahjong Soul JSON or tenhou.net/6 JSON, and give that file"
)


class Format(Enum):
    MJLOG = auto()
    MJAI = auto()
    TENHOU6 = auto()
    TENHOU6_LINKS = auto()
    MAJSOUL = auto()
    TENHOU_LINKS = auto()
    """Links or log ids, whose games must be fetched."""
    MAJSOUL_LINKS = auto()


# Inside a JSON string a quote is escaped, so a player's name can match none of these.
_JSON_SIGNS = re.compile(
    r'"(?:(?P<MJAI>type"\s*:\s*"(?:start_game|start_kyoku|tsumo|dahai)")'
    r'|(?P<TENHOU6>log"\s*:\s*\[\s*\[|(?:ratingc|disp|aka5?[123]?)"\s*:)'
    r'|(?P<MAJSOUL>name"\s*:\s*"(?:\.lq\.\w+|RecordNewRound)"|uuid"\s*:\s*"\d{6}-))'
)
_ID = tenhou.LOG_ID.pattern
_LINK_SIGNS = re.compile(
    r"(?P<TENHOU6_LINKS>[#?&]json=(?:\{|%7B))|(?P<MAJSOUL_LINKS>[?&]paipu=\w)"
    rf"|(?P<TENHOU_LINKS>(?:[?&]log=|/log/\?){_ID}|^[ \t]*{_ID}(?:&\w+=\w*)*[ \t]*$)",
    re.IGNORECASE | re.MULTILINE,
)


def recognise(text: str) -> Format | None:
    """The format of a log, or of its beginning, however damaged the rest may be."""
    first = text.lstrip()[:1]
    if first == "<":
        return Format.MJLOG if "<mjloggm" in text else None
    found = _JSON_SIGNS.search(text) if first in ("{", "[") else _LINK_SIGNS.search(text[:8192])
    return Format[found.lastgroup] if found and found.lastgroup else None


def why_no_log(text: str) -> str:
    """What a text is that `recognise` does not know."""
    start = text.lstrip()[:1000]
    if not start:
        return EMPTY
    if ".lq." in start and not start.startswith(("{", "[")):
        return "a Mahjong Soul record that is still encoded; export it as JSON"
    if re.search("<html|<!doctype html", start, re.IGNORECASE):
        return "not a log: a web page"
    if start.startswith("<"):
        return "not a log: XML, but not an mjlog"
    if start.startswith(("{", "[")):
        return "not a log: JSON, but not mjai, tenhou.net/6 or a Mahjong Soul record"
    return "not a log: " + ("binary data" if re.search("[\0-\b]", start) else "plain text")


def split_games(text: str, format_: Format) -> list[tuple[int, str]]:
    """The first line and the text of each game, if there are several; otherwise nothing."""
    if format_ is Format.TENHOU6_LINKS:
        text, format_ = tenhou6.documents_of(text), Format.TENHOU6
    if format_ is Format.TENHOU6 and text.count('"log"') > 1:
        found = tenhou6.game_starts(text)
    elif format_ is Format.MJAI and text.count('"start_game"') > 1:
        found = mjai_reader.game_starts(text)
    elif format_ is Format.MAJSOUL and text.count('"uuid"') > 1:
        found = majsoul.game_starts(text)
    else:
        return []
    starts = list(found)
    parts = [text[start:end] for start, end in pairwise([*starts, len(text)])]
    return list(zip(lines_at(text, starts), parts, strict=True)) if len(parts) > 1 else []


def parse_game(text: str, rules: str | None = None, first_line: int = 1) -> Game:
    """`rules` are the words of `--rules`. Only `replay.verify` proves the game legal."""
    require_type(text, str, "the text of a log")
    match recognise(text):
        case Format.MJLOG:
            game = mjlog.read_mjlog(text)
        case Format.MJAI:
            game = mjai_reader.read_mjai(text, rules, first_line)
        case Format.TENHOU6:
            game = tenhou6.read_tenhou6(text, first_line)
        case Format.TENHOU6_LINKS:
            game = tenhou6.read_tenhou6(tenhou6.documents_of(text))
        case Format.MAJSOUL:
            game = majsoul.read_majsoul(text, first_line)
        case Format.TENHOU_LINKS:
            raise MalformedLogError("a Tenhou link holds no moves; `read_logs` fetches its game")
        case Format.MAJSOUL_LINKS:
            raise MalformedLogError(MAJSOUL_LINK)
        case None:
            raise MalformedLogError(why_no_log(text))
    return replace(game, rules=game.rules.changed(rules)) if rules else game
