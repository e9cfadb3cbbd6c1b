"""The vocabulary of Tenhou's live protocol, and its two codecs."""

import json
import re
from collections.abc import Mapping
from enum import IntFlag

from lxml import etree

from machiyomi.game.errors import MachiyomiError, MalformedLogError
from machiyomi.game.events import Call, CallType, Move, NoWin, Riichi, Win
from machiyomi.game.formats import tenhou
from machiyomi.game.mjlog_writer import Element

GUEST = "NoName"
RIICHI_MARK = 255
"""In a REINIT river, it stands before the riichi tile."""
CALL_CODES = {
    CallType.PON: 1,
    CallType.DAIMINKAN: 2,
    CallType.CHI: 3,
    CallType.ANKAN: 4,
    CallType.KAKAN: 5,
}
RON, TSUMO, NINE_TERMINALS = 6, 7, 9
PLAY = re.compile(r"([TUVWDEFG])([0-9]{0,3})", re.IGNORECASE)
"""A draw or a discard. A lower-case discard is tsumogiri."""

_AGAINST_PEOPLE = 0x01
_TYPE_WORDS = {
    "east": 0,
    "south": tenhou.SOUTH_ROUND,
    "test": 0,
    "ippan": _AGAINST_PEOPLE,
    "joukyuu": _AGAINST_PEOPLE | 0x80,
    "tokujou": _AGAINST_PEOPLE | 0x20,
    "fast": 0x40,
    "nored": tenhou.NO_RED_FIVES,
    "nokuitan": tenhou.NO_OPEN_TANYAO,
}
_EXCLUSIVE_WORDS = ({"east", "south"}, {"test", "ippan", "joukyuu", "tokujou"})
_SEAT_FIELDS = ("who", "fromWho", "paoWho", "oya")
_VALUES_A_SEAT = {"ten": 1, "dan": 1, "rate": 1, "sx": 1, "sc": 2, "owari": 2}


class Offer(IntFlag):
    """The `t` attribute. An ankan and a kakan have no bit."""

    PON = 1
    DAIMINKAN = 2
    CHI = 4
    RON = 8
    TSUMO = 16
    RIICHI = 32
    NINE_TERMINALS = 64


def offer_of(move: Move) -> Offer:
    """The bit that offers `move`; empty for a move that needs none."""
    match move:
        case Call(type=type_) if type_ <= CallType.DAIMINKAN:
            return Offer[type_.name]
        case Win(seat, source):
            return Offer.TSUMO if seat == source else Offer.RON
        case Riichi():
            return Offer.RIICHI
        case NoWin():
            return Offer.NINE_TERMINALS
    return Offer(0)


def parse_game_type(text: str) -> int:
    """A bit mask such as `9` or `0x09`, or words such as `ippan-south`."""
    words = set(re.split(r"[-,+ ]", text.lower()))
    if re.fullmatch(r"0x[0-9a-f]{1,4}|0b[01]{1,16}|0|[1-9][0-9]{0,4}", text.lower()):
        game_type = int(text, 0)
    elif words <= set(_TYPE_WORDS) and all(len(words & each) < 2 for each in _EXCLUSIVE_WORDS):
        game_type = sum(_TYPE_WORDS[word] for word in words)
    else:
        raise MachiyomiError(
            f"{text!r} is not a game type: give a bit mask, or a room, a length and options "
            f"such as ippan-south-fast (words: {', '.join(_TYPE_WORDS)})"
        )
    tenhou.rules_of(game_type)
    return game_type


def rotated(element: Element, by: int) -> Element:
    """Seat s becomes s + `by`. On the wire each player is seat 0."""
    tag, attributes = element.tag, {}
    if play := PLAY.fullmatch(tag):
        letters = next(each for each in ("TUVW", "tuvw", "DEFG", "defg") if play[1] in each)
        tag = letters[(letters.index(play[1]) + by) % 4] + play[2]
    for name, value in element.attributes.items():
        if name in _SEAT_FIELDS:
            value = str((int(value) + by) % 4)
        elif name in _VALUES_A_SEAT and (tag, name) != ("AGARI", "ten"):
            size = _VALUES_A_SEAT[name]
            values, cut = value.split(",")[: 4 * size], -by % 4 * size
            value = ",".join(values[cut:] + values[:cut])
        elif by_seat := re.fullmatch(r"(hai|kawa|m|n)([0-3])", name):
            name = f"{by_seat[1]}{(int(by_seat[2]) + by) % 4}"
        attributes[name] = value
    return Element(tag, attributes)


def numbers(attributes: Mapping[str, str], name: str) -> list[int]:
    """A list attribute, which is left out when empty."""
    return [int(each) for each in attributes.get(name, "").split(",") if each]


class XmlCodec:
    """For TCP, on which a NUL byte ends each frame."""

    keep_alive = "<Z />"
    seconds_between_keep_alives = 15.0

    def read(self, frame: str) -> list[Element]:
        try:
            elements = etree.fromstring(f"<frame>{frame}</frame>").iterchildren(etree.Element)
        except (etree.XMLSyntaxError, ValueError) as error:
            raise MalformedLogError("not well-formed XML") from error
        return [Element(each.tag, {str(k): str(v) for k, v in each.items()}) for each in elements]

    def write(self, tag: str, /, **attributes: str | int) -> str:
        element = etree.Element(tag, {name: str(value) for name, value in attributes.items()})
        return etree.tostring(element, encoding="unicode")


class JsonCodec:
    """For a WebSocket: one object a frame, with the element's name under `tag`."""

    keep_alive = "<Z/>"
    seconds_between_keep_alives = 10.0

    def read(self, frame: str) -> list[Element]:
        if frame.strip() in ("", self.keep_alive):
            return []
        try:
            fields = {name: str(value) for name, value in json.loads(frame).items()}
            return [Element(fields.pop("tag"), fields)]
        except (ValueError, AttributeError, KeyError, RecursionError) as error:
            raise MalformedLogError("not a JSON object with a tag") from error

    def write(self, tag: str, /, **attributes: str | int) -> str:
        return json.dumps({"tag": tag, **attributes}, separators=(",", ":"))


Codec = XmlCodec | JsonCodec
