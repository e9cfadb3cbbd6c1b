"""Reads Tenhou's mjlog XML."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import cast
from urllib.parse import unquote

from lxml import etree

from machiyomi.game.errors import MachiyomiError, MalformedLogError, UnsupportedGameError
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    NoWin,
    Reason,
    Riichi,
    RiichiAccepted,
    Scores,
    Win,
)
from machiyomi.game.formats.tenhou import COMPUTERS, DANS, room_of, rules_of
from machiyomi.game.reading import fault, located, scores_in, seat_in, within
from machiyomi.game.record import Game, Hand, Header, is_finished, round_name
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import EAST, Tile, TileId, in_order, tile_of_id

DRAW_LETTERS, DISCARD_LETTERS = "TUVW", "DEFG"
REASONS = {
    None: Reason.EXHAUSTED,
    "nm": Reason.NAGASHI_MANGAN,
    "yao9": Reason.NINE_TERMINALS,
    "kaze4": Reason.FOUR_WINDS,
    "reach4": Reason.FOUR_RIICHI,
    "kan4": Reason.FOUR_KANS,
    "ron3": Reason.TRIPLE_RON,
    "chombo": Reason.CHOMBO,  # Ours: Tenhou lets nobody break the rules.
}
Attributes = Mapping[str, str]
_MAX_ATTRIBUTES = 100
_SEED = re.compile(r'seed="(\d\d?),(\d\d?),')


def read_mjlog(text: str) -> Game:
    root = _parse_xml(text)
    rules, final, header = Rules(), None, Header()
    names: tuple[str, ...] = ("",) * 4
    hands: list[Hand] = []
    events: list[Event] = []
    between_hands: list[Event] = []
    plays, drawn_id = _plays(rules.red_fives), -1
    for element in root:
        tag = element.tag
        if play := plays.get(tag):
            tile_id, event, as_tsumogiri = play
            events.append(as_tsumogiri if as_tsumogiri and tile_id == drawn_id else event)
            drawn_id = -1 if as_tsumogiri else tile_id
            continue
        attributes = cast(Attributes, dict(element.items()))
        try:
            if tag == "GO":
                rules = rules_of(int(attributes["type"])).changed(attributes.get("ruleset"))
                plays, header = _plays(rules.red_fives), Header(room=_room(attributes))
            elif tag == "UN" and "n0" in attributes and "n1" in attributes and not events:
                quoted = (attributes.get(f"n{seat}", "") for seat in SEATS)
                names = tuple(unquote(name, errors="backslashreplace") for name in quoted)
                header = _with_players(header, attributes)
            elif tag not in ("SHUFFLE", "TAIKYOKU"):
                event = read_element(tag, attributes, rules.red_fives)
                if type(event) is Deal:
                    if not all(event.hands):
                        raise ValueError("four hands are needed")
                    if events:
                        hands.append(_finished(events))
                    events, between_hands = [event, *between_hands], []
                elif type(event) is Connection and (not events or is_finished(events)):
                    between_hands.append(event)
                elif type(event) is Riichi:
                    events.insert(_place_of_riichi(events, event.seat), event)
                else:
                    events.append(event)
                if "owari" in attributes:
                    final = _points(attributes["owari"].split(",")[:8:2])
        except UnsupportedGameError:
            raise
        except (KeyError, ValueError, MachiyomiError) as error:
            is_new = tag == "INIT" and not isinstance(error, MalformedLogError)
            deal = events[0] if events and type(events[0]) is Deal else None
            hand = f"hand {len(hands) + bool(events) + 1}" if is_new else deal
            line = cast(int, element.sourceline) + _blank_lines(text)
            raise located(fault(f"<{tag[:40]}>", error), hand, line) from error
    unfinished: Hand = ()
    if events and is_finished(events):
        hands.append(_finished(events))
    elif events and type(events[0]) is Deal:
        unfinished = tuple(events)
    if not hands:
        raise MalformedLogError("no finished hand")
    return Game(tuple(hands), final, rules, names, header, partial(_lines, text), unfinished)


def _room(go: Attributes) -> str | None:
    """A private lobby has none."""
    return room_of(int(go["type"])) if go.get("lobby", "0") == "0" else None


def _with_players(header: Header, players: Attributes) -> Header:
    if players.get("sx", "").split(",") == COMPUTERS:
        return Header()
    with suppress(LookupError, ValueError):
        dans, ratings = (players[name].split(",") for name in ("dan", "rate"))
        return replace(
            header,
            dans=tuple(DANS[int(dans[seat])] for seat in SEATS),
            ratings=tuple(float(ratings[seat]) for seat in SEATS),
        )
    return header


def _lines(text: str) -> list[list[int]]:
    """A `Connection` between two hands belongs to the second, and follows its deal."""
    hands: list[list[int]] = []
    between, is_over, skipped = 0, True, _blank_lines(text)
    for element in _parse_xml(text):
        tag, line = element.tag, cast(int, element.sourceline) + skipped
        if tag == "INIT":
            hands.append([line] * (1 + between))
            between, is_over = 0, False
        elif is_over and tag in ("BYE", "UN"):
            between += bool(hands) or element.get("n0") is None or element.get("n1") is None
        elif hands:
            hands[-1].append(line)
            is_over = tag in ("AGARI", "RYUUKYOKU")
    return hands


def _blank_lines(text: str) -> int:
    """At its start, where the parser is not shown them."""
    return text.count("\n", 0, len(text) - len(text.lstrip()))


def read_element(tag: str, attributes: Attributes, red_fives: bool) -> Event:
    """Any event but a draw or a discard. Raises KeyError or ValueError for a malformed one."""
    by_id = _tiles_by_id(red_fives)

    def tile(tile_id: str) -> Tile:
        if tile_id not in by_id:
            raise ValueError(f"{tile_id!r} is not a tile id")
        return by_id[tile_id]

    def tiles(ids: str) -> list[Tile]:
        return [tile(each) for each in ids.split(",") if each]

    def seat(name: str) -> int:
        return seat_in(int(attributes[name]))

    if tag == "N":
        return decode_call(seat("who"), int(attributes["m"]), red_fives)
    if tag == "REACH":
        step = within(range(1, 3), int(attributes["step"]), "step")
        return (Riichi if step == 1 else RiichiAccepted)(seat("who"))
    if tag == "INIT":
        seed = attributes["seed"].split(",")
        if not any(seed[5:6]):
            raise ValueError("it has no dora indicator")
        round_, honba, sticks, _, _, indicator = seed[:6]
        hands = tuple(in_order(tiles(attributes.get(f"hai{s}", ""))) for s in SEATS)
        if all(hands[:3]) and not hands[3]:
            raise UnsupportedGameError("three-player game")
        return Deal(
            within(range(16), int(round_), "round"),
            within(range(100), int(honba), "honba count"),
            within(range(100), int(sticks), "stick count"),
            seat("oya"),
            tile(indicator),
            _points(attributes["ten"].split(",")),
            hands,
        )
    if tag == "DORA":
        return NewDora(tile(attributes["hai"]))
    if tag == "AGARI":
        deltas = _points(attributes["sc"].split(",")[1:8:2])
        _, points, *_ = map(int, attributes["ten"].split(","))
        ura = tuple(tiles(attributes.get("doraHaiUra", "")))
        return Win(seat("who"), seat("fromWho"), tile(attributes["machi"]), deltas, points, ura)
    if tag == "RYUUKYOKU":
        reason = REASONS.get(attributes.get("type"))
        if reason is None:
            raise ValueError(f"{attributes['type']!r} is not a kind of draw")
        shown = tuple(f"hai{s}" in attributes for s in SEATS)
        tenpai = shown if reason in (Reason.EXHAUSTED, Reason.NAGASHI_MANGAN) else None
        return NoWin(reason, _points(attributes["sc"].split(",")[1:8:2]), tenpai)
    if tag == "BYE":
        return Connection(seat("who"), online=False)
    if tag == "UN":
        named = [s for s in SEATS if f"n{s}" in attributes]
        if not named:
            raise ValueError("it names nobody")
        return Connection(named[0], online=True)
    raise ValueError("not a tag of the format")


def meld_ids(code: int) -> tuple[CallType, TileId, list[TileId]]:
    """A meld code's type, its claimed or added tile, and its other tiles."""
    if code & 0x4:
        run, called = divmod(code >> 10, 3)
        low = 9 * (run // 7) + run % 7
        ids = [4 * (low + i) + (code >> 3 + 2 * i & 3) for i in range(3)]
        return CallType.CHI, ids.pop(called), ids
    if code & 0x18:
        kind, called = divmod(code >> 9, 3)
        ids = [4 * kind + copy for copy in range(4)]
        left_out = ids.pop(code >> 5 & 3)
        if code & 0x8:
            return CallType.PON, ids.pop(called), ids
        return CallType.KAKAN, left_out, ids
    if code & 0x20:
        raise UnsupportedGameError("three-player game")
    ids = [(code >> 10 << 2) + copy for copy in range(4)]
    return CallType.DAIMINKAN if code & 3 else CallType.ANKAN, ids.pop(code >> 8 & 3), ids


@lru_cache(maxsize=1 << 14)
def decode_call(seat: int, code: int, red_fives: bool) -> Call:
    type_, tile_id, other_ids = meld_ids(code)
    ids = range(4 * EAST if type_ is CallType.CHI else 136)
    if not all(each in ids for each in (tile_id, *other_ids)):
        raise ValueError(f"{code} is not a meld code")
    tile, *others = (tile_of_id(each, red_fives) for each in (tile_id, *other_ids))
    if type_ is CallType.ANKAN:
        return Call(seat, type_, tile_id // 4, in_order((tile, *others)), seat)
    source = seat if type_ is CallType.KAKAN else (seat + code) % 4
    return Call(seat, type_, tile, in_order(others), source)


def _parse_xml(text: str) -> etree._Element:
    # The parser's time grows with the square of a tag's attributes.
    if text.count("=") > 1000 and max(tag.count("=") for tag in text.split("<")) > _MAX_ATTRIBUTES:
        raise MalformedLogError(f"a tag has more than {_MAX_ATTRIBUTES} attributes")
    # Some real logs repeat an attribute, so the parser recovers; any other fault is still fatal.
    parser = etree.XMLParser(
        recover=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        encoding="utf-8",
    )
    try:
        root = etree.fromstring(_closed(text.lstrip()).encode(), parser)
    except etree.XMLSyntaxError as error:
        raise MalformedLogError(f"not well-formed XML: {error.msg}") from error
    if root is None or root.tag != "mjloggm":
        raise MalformedLogError("not an mjlog: the root element is not <mjloggm>")
    for damage in parser.error_log.filter_from_errors():
        if damage.type_name != "ERR_ATTRIBUTE_REDEFINED":
            cause = f"damaged or cut short: {' '.join(damage.message.split())}"
            *above, last = text.lstrip().split("\n")[: max(damage.line, 1)]
            seeds = _SEED.findall("\n".join([*above, last[: damage.column]]))
            hand = round_name(int(seeds[-1][0]) % 16, int(seeds[-1][1])) if seeds else None
            raise located(cause, hand, damage.line + _blank_lines(text))
    if root.getroottree().docinfo.internalDTD is not None:
        raise MalformedLogError("has a DOCTYPE, whose entities are not expanded")
    return root


def _closed(text: str) -> str:
    """A log that is cut off is closed after its last whole tag, and so reads as unfinished."""
    if "</mjloggm>" in text or "<INIT" not in text:
        return text
    return text[: text.rfind("/>") + 2] + "</mjloggm>"


@cache
def _tiles_by_id(red_fives: bool) -> dict[str, Tile]:
    return {str(tile_id): tile_of_id(tile_id, red_fives) for tile_id in range(136)}


@cache
def _plays(red_fives: bool) -> dict[str, tuple[TileId, Event, Discard | None]]:
    """Each draw and discard tag: its id, its event and, for a discard, the tsumogiri form."""
    plays: dict[str, tuple[TileId, Event, Discard | None]] = {}
    for seat in SEATS:
        for tile_id in range(136):
            tile = tile_of_id(tile_id, red_fives)
            plays[f"{DRAW_LETTERS[seat]}{tile_id}"] = tile_id, Draw(seat, tile), None
            from_hand, tsumogiri = Discard(seat, tile, False), Discard(seat, tile, True)
            plays[f"{DISCARD_LETTERS[seat]}{tile_id}"] = tile_id, from_hand, tsumogiri
    return plays


def _points(hundreds: list[str]) -> Scores:
    return scores_in([100 * int(value) for value in hundreds])


def _place_of_riichi(events: list[Event], seat: int) -> int:
    """Very rarely the server logs a declaration just after its discard."""
    for index in reversed(range(len(events))):
        event = events[index]
        if type(event) is not Connection:
            return index if type(event) is Discard and event.seat == seat else len(events)
    return len(events)


def _finished(events: list[Event]) -> Hand:
    if type(events[0]) is not Deal or not is_finished(events):
        raise MalformedLogError("a hand lacks its <INIT> or its result")
    return tuple(events)
