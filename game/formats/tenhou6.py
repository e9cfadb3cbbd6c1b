"""Reads tenhou.net/6 JSON: a whole game, or its hands as documents or links, one after another."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, unquote_plus

from machiyomi.game.errors import MalformedLogError, UnsupportedGameError
from machiyomi.game.events import SEATS, Draw, Win
from machiyomi.game.formats import majsoul, tenhou
from machiyomi.game.formats.tenhou6_hand import has_result, read_hand, with_connections, with_sticks
from machiyomi.game.reading import (
    FAULTS,
    NotJsonError,
    fault,
    json_values,
    lines_at,
    lines_of_matches,
    located,
    parts_from,
    reading,
    scores_in,
    values_past_breaks,
    winds_shown,
)
from machiyomi.game.record import Game, Hand, Header, deal_of, is_finished, round_name
from machiyomi.game.rules import MAJSOUL, TENHOU, Rules
from machiyomi.game.view import masked

ROOM_MARKS = {"general": "般", "upper": "上", "expert": "特", "phoenix": "鳳"}
DAN_NAMES = (
    "新人",
    *(f"{chr(0xFF10 + kyu)}級" for kyu in range(9, 0, -1)),
    *(f"{dan}段" for dan in "初二三四五六七八九十"),
    "天鳳",
)
"""In the order of `tenhou.DANS`."""
_DANS = dict(zip(DAN_NAMES, tenhou.DANS, strict=True)) | {"天鳳位": tenhou.DANS[-1]}
_TENHOU_LABEL = re.compile(r"四?([般上特鳳])[東南]")
_MAJSOUL_ROOMS = {
    "bronze": "銅の間|铜之间|銅之間|Bronze",
    "silver": "銀の間|银之间|銀之間|Silver",
    "gold": "金の間|金之间|金之間|Gold",
    "jade": "玉の間|玉之间|玉之間|Jade",
    "throne": "王座|Throne",
    "friendly": "友人|Friendly",
    "tournament": "大会戦|Tournament",
}
_MAJSOUL_RANKS = dict(
    zip(("初心", "雀士", "雀傑", "雀豪", "雀聖", "魂天"), majsoul.RANKS, strict=True)
)
_HAND_START = re.compile(r"\[\s*\[\s*(\d\d?)\s*,\s*(\d\d?)\s*,\s*\d+\s*\]")
_LINK = re.compile(r"[#?&]json=", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")
_FORM_ENCODED = re.compile(r"%(?:2C|3A)\+[%\d]", re.IGNORECASE)
"""A plus that stands for the space after a comma or a colon."""


def documents_of(links: str) -> str:
    """The JSON in each `#json=` link, on the link's own line. A line of notes becomes blank, and
    another kind of link stays, to be reported."""
    lines = []
    for line in links.split("\n"):
        _, *parts = _LINK.split(line)
        documents = dict.fromkeys(map(_document, parts))  # Markdown may give a link twice.
        lines.append(" ".join(documents) if parts else line * line.startswith("http"))
    return "\n".join(lines)


def _document(encoded: str) -> str:
    """Without what follows it: options, a closing quote, a note, or the start of another link."""
    decode = unquote_plus if _FORM_ENCODED.search(encoded) else unquote
    text = decode(encoded, errors="surrogateescape")  # `read_tenhou6` reports such bytes.
    start, brace, _ = text.rpartition("}")
    return start + brace if '"log"' in start else text


def split_links(links: str) -> list[tuple[int, str]]:
    """As `split_games`. A game keeps its links as they were, unless it shares a line."""
    games = parts_from(documents := documents_of(links), list(game_starts(documents)))
    firsts, lines = [line for line, _ in games], links.split("\n")
    if any(len(_LINK.findall(lines[first - 1])) != 1 for first in firsts):
        return games
    spans = pairwise([*firsts, len(lines) + 1])
    return [(first, "\n".join(lines[first - 1 : end - 1])) for first, end in spans]


def game_starts(text: str) -> Iterator[int]:
    """The offset of each document whose first hand cannot come after the one before it. A hand
    that is pasted again starts nothing."""
    followers: list[object] = []
    so_far: list[object] = []
    for offset, value in values_past_breaks(text):
        if value is None and not followers:
            yield offset
        with suppress(*FAULTS):
            document = _unwrapped(value)
            names, hands = document.get("name"), document["log"]
            if followers and document in so_far:
                continue
            if [names, *hands[0][0][:2]] not in followers:
                so_far = []
                yield offset
            so_far.append(document)
            round_, honba = hands[-1][0][:2]
            steps = (round_, honba + 1), (round_ + 1, honba + 1), (round_ + 1, 0)
            goes_on = "sc" not in document and has_result(hands[-1])
            followers = [[names, *step] for step in steps] if goes_on else []


def _unwrapped(value: Any) -> Any:
    """A converter's server sends the document as the `log` of its reply."""
    return value["log"] if isinstance(value["log"], dict) else value


def read_tenhou6(text: str, first_line: int = 1) -> Game:
    if found := _UNDECODED.search(text):
        (line,) = lines_at(text, [found.start()], first_line)
        raise located("a link's text is not UTF-8, and may be in Shift-JIS", None, line)
    hands: list[Hand] = []
    documents = []
    kept: list[int] = []  # Of each hand, its place among those in the text, which may repeat.
    entry_count = 0
    try:
        for _, value in json_values(text):
            with reading("the document"):
                document = _unwrapped(value)
                entries = list(document["log"])
            numbers = range(entry_count, entry_count + len(entries))
            entry_count = numbers.stop
            if document in documents:
                continue
            documents.append(document)
            kept += numbers
            played = [_hand(*each, text, first_line) for each in zip(entries, numbers, strict=True)]
            if "sc" not in document:
                played = list(map(with_sticks, played))
            with reading("`connection`"):
                hands += with_connections(played, document.get("connection") or ())
    except NotJsonError as error:
        begun = _HAND_START.findall(text, text.rfind('"log"', 0, error.offset), error.offset)
        name = round_name(int(begun[-1][0]) % 16, int(begun[-1][1])) if begun else None
        raise located(error, name, *lines_at(text, [error.offset], first_line)) from error
    if not hands:
        raise located("no finished hand", None, first_line)
    is_problem = not any(map(is_finished, hands))
    unfinished = () if is_problem or is_finished(hands[-1]) else hands.pop()
    for number, hand in zip(kept, hands, strict=False):
        if not (is_problem or is_finished(hand)):
            line = _line(number, text, first_line)
            raise located("the hand lacks its result", deal_of(hand), line)
    with reading("the header"):
        totals = None if unfinished or is_problem else documents[-1].get("sc")
        game = _game(documents[0], totals, hands)
    # A hand's lists are not in the order of play, so its first line stands for it all.
    lines = partial(lines_of_matches, _HAND_START, text, first_line, [[each] for each in kept])
    return _without_placeholders(replace(game, lines=lines, unfinished=unfinished))


def _without_placeholders(game: Game) -> Game:
    """If the editor's user filled in only some hands, the game as one of those seats saw it: the
    last of them to move."""
    deals = list(map(deal_of, game.hands))
    known = [seat for seat in SEATS if all(deal.hands[seat] for deal in deals)]
    if len(known) == 4:
        return game
    if not known:
        raise MalformedLogError("every seat has a placeholder for a hand")
    movers = [event.seat for event in game.hands[-1] if type(event) is Draw and event.seat in known]
    seat = movers[-1] if movers else known[0]
    hands = [hand for hand in (*game.hands, game.unfinished) if hand]
    seen = tuple(tuple(masked(event, seat) for event in hand) for hand in hands)
    return replace(game, hands=seen, unfinished=(), header=replace(game.header, seat=seat))


def _hand(entry: Any, number: int, text: str, first_line: int) -> Hand:
    try:
        return read_hand(entry)
    except UnsupportedGameError:
        raise
    except FAULTS as error:
        name = f"hand {number + 1}"
        with suppress(*FAULTS):
            name = round_name(entry[0][0], int(entry[0][1]))
        raise located(fault("the hand", error), name, _line(number, text, first_line)) from error


def _line(number: int, text: str, first_line: int) -> int:
    return lines_of_matches(_HAND_START, text, first_line, [[number]])[0][0]


def _game(document: dict[str, Any], totals: Any, hands: Sequence[Hand]) -> Game:
    rule: Any = document.get("rule") or {}
    names = document.get("name") or ()
    if isinstance(rule, list):  # A tournament lobby's settings, the third being the game type.
        game_type = int(rule[2], 16)
        rule = rule_of(tenhou.rules_of(game_type), tenhou.room_of(game_type))
    label, ref = str(rule.get("disp") or ""), str(document.get("ref") or "")
    final = scores_in(totals[:8:2]) if totals else None
    header = _majsoul_header(label, ref)
    is_converted = header is not None
    header = header or _tenhou_header(label, ref, document.get("lobby"))
    rules = _lobby_rules(
        MAJSOUL if is_converted else TENHOU, rule, label, winds_shown(hands, final)
    )
    if not _TENHOU_LABEL.match(label) and any(type(hand[-3:][0]) is Win for hand in hands):
        rules = rules.changed("triple-ron")
    if is_converted or document.get("sx") != tenhou.COMPUTERS:
        header = _with_players(header, document.get("dan"), document.get("rate"))
    else:
        header = replace(header, room=None)
    names = tuple(map(str, names)) if len(names) == 4 else ("",) * 4
    return Game(tuple(hands), final, rules.changed(rule.get("ruleset")), names, header)


def rule_of(rules: Rules, room: str) -> dict[str, Any]:
    """The `rule` of a document."""
    label = ROOM_MARKS[room] + "東南"[rules.winds - 1]
    label += "喰" * rules.open_tanyao + "赤" * rules.red_fives
    reds = dict.fromkeys(("aka", "aka51", "aka52", "aka53"), int(rules.red_fives))
    words = tenhou.own_rules(rules)
    return {"disp": label, **reds, **({"ruleset": words} if words else {})}


def _lobby_rules(site: Rules, rule: dict[str, Any], label: str, winds: int) -> Rules:
    reds = {rule.get(f"aka5{suit}", rule.get("aka")) for suit in (1, 2, 3)}
    is_tenhou_s = bool(_TENHOU_LABEL.match(label))
    if reds == {None}:
        reds = {"赤" in label or not is_tenhou_s}
    if reds not in ({0}, {1}):
        raise UnsupportedGameError("a special mode: red fives other than one a suit, or none")
    if re.search("[東东]|East", label):
        winds = 1
    elif re.search("南|South", label):
        winds = 2
    open_tanyao = "喰" in label or not is_tenhou_s
    return replace(site, red_fives=reds == {1}, open_tanyao=open_tanyao, winds=winds)


def _tenhou_header(label: str, ref: str, lobby: object) -> Header:
    log_id, marked = tenhou.log_id_in(ref), _TENHOU_LABEL.match(label)
    rooms = (room for room, mark in ROOM_MARKS.items() if marked and mark == marked[1])
    return Header(log_id, tenhou.start_of(log_id or ""), None if lobby else next(rooms, None))


def _majsoul_header(label: str, ref: str) -> Header | None:
    room = next((room for room, words in _MAJSOUL_ROOMS.items() if re.search(words, label)), None)
    if not majsoul.UUID.fullmatch(ref):
        return Header(room=room) if room else None
    with suppress(ValueError):
        return Header(ref, datetime.strptime(ref[:6], "%y%m%d"), room)
    return Header(ref, None, room)


def _with_players(header: Header, dans: Any, ratings: Any) -> Header:
    if isinstance(dans, list) and len(dans) == 4:
        header = replace(header, dans=tuple(_rank(str(dan)) for dan in dans))
    if isinstance(ratings, list) and len(ratings) == 4:
        with suppress(*FAULTS):
            header = replace(header, ratings=tuple(map(float, ratings)))
    return header


def _rank(name: str) -> str:
    """Tenhou's 七段, or a converter's 雀豪★2, Master II or Celestial Lv3."""
    found = re.fullmatch(r"(\D{2,9}?)[ ★]*(?:Lv)?(\d+|I+)", name)
    if name in _DANS or not found:
        return _DANS.get(name, name)
    return f"{_MAJSOUL_RANKS.get(found[1], found[1])} {found[2].count('I') or found[2]}"
