"""Recognises a log's format, and reads a game in whichever it is."""

import re
from enum import Enum, auto

from machiyomi.common.errors import require_type
from machiyomi.game.errors import MalformedLogError
from machiyomi.game.formats import majsoul, mjai_reader, mjlog, tenhou, tenhou6
from machiyomi.game.formats.rules_shown import with_rules_shown
from machiyomi.game.reading import parts_from
from machiyomi.game.record import Game

EMPTY = "empty"
MAJSOUL_LINK = (
    "a Mahjong Soul link opens only after a login. Open the game in your browser, save it with "
    "an exporter as Mahjong Soul JSON or tenhou.net/6 JSON, and give that file"
)
_OTHER_PROGRAMS = {
    "riichi_city": "a Riichi City record, which is not read. Convert it to tenhou.net/6 JSON or "
    "mjai, and give that file",
    "majiang": "a Majiang (電脳麻将) record, which is not read. Convert it to tenhou.net/6 JSON, "
    "as its tenhou-url-log package does, and give that file",
    "dump": "a Mahjong Soul dump with only `mjshead` and `mjslog`, which is not read. Export the "
    "game again as Mahjong Soul JSON or tenhou.net/6 JSON, and give that file",
}


class Format(Enum):
    MJLOG = auto()
    MJAI = auto()
    TENHOU6 = auto()
    TENHOU6_LINKS = auto()
    MAJSOUL = auto()
    TENHOU_LINKS = auto()
    """Links or log ids, whose games must be fetched."""
    MAJSOUL_LINKS = auto()


_MARKUP_START = re.compile(r"\s*<")
_DOCUMENT = re.compile(r"<(?:\?xml|!doctype|html)", re.IGNORECASE)
"""Without one of these, `<` may start a title or a Markdown file."""
_JSON_START = re.compile(r"[\s\[]*(?:\{(?![0-9A-F]{8}-)|\[\s*\])")
"""A title in brackets, a Markdown link and a Windows shortcut start with `[` too."""
# Inside a JSON string a quote is escaped, so a player's name can match none of these.
_JSON_SIGNS = re.compile(
    r'"(?:(?P<MJAI>type"\s*:\s*"(?:start_game|start_kyoku|tsumo|dahai)")'
    r'|(?P<TENHOU6>log"\s*:\s*\[\s*\[(?!\s*\{)|(?:ratingc|disp|aka5?[123]?)"\s*:)'
    r'|(?P<MAJSOUL>name"\s*:\s*"(?:\.lq\.\w+|RecordNewRound)"|uuid"\s*:\s*"\d{6}-))'
)
_MORTAL_REPORT = re.compile(r'"mjai_log"\s*:\s*\[\s*\{')
_TENHOU6_HANDS = re.compile(r'"log"\s*:\s*\[\s*\[')
_OTHER_SIGNS = re.compile(
    r'"(?:(?P<riichi_city>handRecord|handEventRecord)|(?P<majiang>qijia|qipai)'
    r'|(?P<dump>mjshead|mjslog))"\s*:'
)
_ID = tenhou.LOG_ID.pattern
_LINK_SIGNS = re.compile(
    r"(?P<TENHOU6_LINKS>[#?&]json=(?:\{|%7B))|(?P<MAJSOUL_LINKS>[?&]paipu=\w)"
    rf"|(?P<TENHOU_LINKS>(?:[?&]log=|/log/\?){_ID}|^[ \t]*{_ID}(?:&\w+=\w*)*[ \t]*$)",
    re.IGNORECASE | re.MULTILINE,
)


def recognise(text: str) -> Format | None:
    """The format of a log, or of its beginning, however damaged the rest may be."""
    if _MARKUP_START.match(text):
        if "<mjloggm" in text:
            return Format.MJLOG
        if _DOCUMENT.search(text):
            return None
    is_json = _JSON_START.match(text)
    if is_json and _MORTAL_REPORT.search(text):  # It may hold the hands as tenhou.net/6 too.
        return Format.MJAI
    if is_json and '"mjslog"' in text:  # A converter may keep the record beside its own `log`.
        return Format.TENHOU6 if _TENHOU6_HANDS.search(text) else None
    found = _JSON_SIGNS.search(text) if is_json else _LINK_SIGNS.search(text[:8192])
    return Format[found.lastgroup] if found and found.lastgroup else None


def _other_program(text: str) -> str | None:
    """What a JSON record is, if it is of a program whose format is not read."""
    found = _OTHER_SIGNS.search(text)
    return _OTHER_PROGRAMS[found.lastgroup] if found and found.lastgroup else None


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
        unknown = "not a log: JSON, but not mjai, tenhou.net/6 or a Mahjong Soul record"
        return _other_program(text) or unknown
    if _JSON_SIGNS.search(text):
        return "not a log: other text stands before the JSON, such as a code fence or a comment"
    return "not a log: " + ("binary data" if re.search("[\0-\b]", start) else "plain text")


def split_games(text: str) -> list[tuple[int, str]]:
    """The first line and the text of each game, if there are several; otherwise nothing."""
    format_ = recognise(text)
    if format_ is Format.TENHOU6_LINKS:
        return tenhou6.split_links(text)
    if format_ is Format.TENHOU6 and text.count('"log"') > 1:
        starts = list(tenhou6.game_starts(text))
    elif format_ is Format.MJAI and text.count('"start_game"') + text.count('"mjai_log"') > 1:
        starts = list(mjai_reader.game_starts(text))
    elif format_ is Format.MAJSOUL and text.count('"uuid"') > 1:
        starts = list(majsoul.game_starts(text))
    else:
        return []
    return parts_from(text, starts)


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
            game = tenhou6.read_tenhou6(tenhou6.documents_of(text), first_line)
        case Format.MAJSOUL:
            game = majsoul.read_majsoul(text, first_line)
        case Format.TENHOU_LINKS:
            raise MalformedLogError("a Tenhou link holds no moves; `read_logs` fetches its game")
        case Format.MAJSOUL_LINKS:
            raise MalformedLogError(MAJSOUL_LINK)
        case None:
            raise MalformedLogError(why_no_log(text))
    return with_rules_shown(game, rules)
