"""Tenhou's client as a state machine: elements in, frames out, and no sockets."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Discard,
    Draw,
    Event,
    Move,
    NoWin,
    Pass,
    Riichi,
    Scores,
    Win,
)
from machiyomi.game.formats import mjlog
from machiyomi.game.formats.tenhou import rules_of
from machiyomi.game.mjlog_writer import Element
from machiyomi.game.reading import reading
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import HIDDEN, Tile, TileId, in_order, tile_of_id
from machiyomi.protocols import tenhou_wire as wire
from machiyomi.protocols.client import Client
from machiyomi.protocols.links import RefusedError
from machiyomi.protocols.tenhou_reinit import rebuild
from machiyomi.protocols.tenhou_wire import Codec, Offer, numbers, offer_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Login:
    account: str = field(default=wire.GUEST, repr=False)
    """The whole credential."""
    lobby: int = 0
    game_type: int = 0


class TenhouSession:
    """One game, over as many connections as it takes. Send `hello` at the start of each."""

    def __init__(self, client: Client, codec: Codec, login: Login) -> None:
        self.client = client
        self.codec = codec
        self.login = login
        self.seated = False
        """The server has put it at a table."""
        self.hand: list[TileId] = []
        self._drawn: TileId | None = None
        self._rules = Rules()
        self._names = [""] * 4
        """By the wire's seats."""
        self._on_tcp = isinstance(codec, wire.XmlCodec)
        client.start_game(0, self._rules)

    def hello(self) -> str:
        tid = {"tid": "f0"} if self._on_tcp else {}
        return self.codec.write("HELO", name=self.login.account, **tid, sx="M")

    def receive(self, element: Element) -> list[str]:
        """The frames to send in answer. Raises MalformedLogError if it cannot be read."""
        with reading(f"<{element.tag}>"):
            return self._receive(element)

    def _receive(self, element: Element) -> list[str]:
        write, (tag, attributes) = self.codec.write, element
        match tag:
            case "HELO":
                return self._queue()
            case "REJOIN":
                return [write("JOIN", t=attributes["t"])]
            case "ERR" if not self.seated:
                raise RefusedError(f"the server refused, with code {attributes.get('code')!r}")
            case "ERR":
                log.warning("the server reports an error, with code %r", attributes.get("code"))
            case "GO":
                self._rules, self.seated = rules_of(int(attributes["type"])), True
            case "UN" if "n0" in attributes and "n1" in attributes:
                self._names = [unquote(attributes.get(f"n{seat}", "")) for seat in SEATS]
            case "TAIKYOKU":
                self._sit(-int(attributes["oya"]) % 4)
                return [write("GOK"), write("NEXTREADY")]
            case "SAIKAI":
                return [write("GOK")]
            case "INIT" | "REINIT":
                # A rejoined game has no TAIKYOKU, but every deal gives the seat away.
                self._sit((numbers(attributes, "seed")[0] - int(attributes["oya"])) % 4)
                return self._deal(wire.rotated(element, self._me))
            case "N" | "REACH" | "DORA":
                return self._announcement(wire.rotated(element, self._me))
            case "AGARI" | "RYUUKYOKU":
                return self._result(element)
            case "BYE" | "UN" if self.client.seat:
                self.client.observe(self._read(wire.rotated(element, self._me)))
            case _ if wire.PLAY.fullmatch(tag):
                return self._play(wire.rotated(element, self._me))
        return []

    @property
    def _me(self) -> int:
        return self.client.view.index

    def _queue(self) -> list[str]:
        if self.seated:
            raise RefusedError("the server no longer has the game")
        write, login = self.codec.write, self.login
        frames = []
        if self._on_tcp:
            frames.append(write("PXR", V=1 if login.account == wire.GUEST else 9))
            if login.lobby:
                frames.append(write("CHAT", text=quote(f"/lobby {login.lobby}", safe="")))
        return [*frames, write("JOIN", t=f"{login.lobby},{login.game_type}")]

    def _sit(self, index: int) -> None:
        if not self.client.events or index != self._me:
            names = [self._names[(seat - index) % 4] for seat in SEATS]
            self.client.start_game(index, self._rules, names)

    def _deal(self, element: Element) -> list[str]:
        attributes = element.attributes
        self.client.view.seat = None
        self.hand, self._drawn = numbers(attributes, "hai"), None
        if element.tag == "INIT":
            attributes[f"hai{self._me}"] = attributes["hai"]
            self.client.observe(self._read(element))
            return []
        for event in rebuild(attributes, self._me, self._rules.red_fives):
            self.client.observe(event)
        if len(self.hand) % 3 == 1:
            return []
        if type(self.client.events[-1]) is Draw:
            self._drawn = self.hand[-1]
        return self._answer(attributes)

    def _play(self, element: Element) -> list[str]:
        letter, digits = element.tag[0], element.tag[1:]
        is_draw = letter.upper() in mjlog.DRAW_LETTERS
        seat = (mjlog.DRAW_LETTERS if is_draw else mjlog.DISCARD_LETTERS).index(letter.upper())
        if is_draw and seat != self._me:
            self.client.observe(Draw(seat, HIDDEN))
            return []
        tile_id = range(136).index(int(digits))
        tile = self._tile(tile_id)
        if is_draw:
            self.hand.append(tile_id)
            self._drawn = tile_id
            self.client.observe(Draw(seat, tile))
        elif seat == self._me:
            self.client.observe(Discard(seat, tile, tile_id == self._drawn))
            self._give_up([tile_id])
            return []
        else:
            self.client.observe(Discard(seat, tile, letter.islower()))
        return self._answer(element.attributes, None if is_draw else seat)

    def _announcement(self, element: Element) -> list[str]:
        attributes, event = element.attributes, self._read(element)
        self.client.observe(event)
        match event:
            case Call(seat=seat) if seat != self._me:
                return self._answer(attributes, seat)
            case Call(type=type_):
                _, tile_id, others = mjlog.meld_ids(int(attributes["m"]))
                self._give_up([tile_id, *others])
                return self._answer({}) if type_ <= CallType.PON else []
            case Riichi(seat) if seat == self._me and not self._on_tcp:
                return self._answer({})
        return []

    def _result(self, element: Element) -> list[str]:
        """Even one that cannot be read ends the hand, and with `owari` the game."""
        try:
            self._observe_result(wire.rotated(element, self._me))
        except (KeyError, ValueError, IndexError) as error:
            self.client.view.seat = None
            log.error("cannot read <%s>: %r", element.tag, error)
        if "owari" not in element.attributes:
            return [self.codec.write("NEXTREADY")]
        self.client.end_game(_final_scores(element.attributes["owari"], self._me))
        return [self.codec.write("NEXTREADY"), self.codec.write("BYE")]

    def _observe_result(self, element: Element) -> None:
        attributes, own = element.attributes, self.client.seat
        if element.tag == "RYUUKYOKU" and own and own.shanten == 0:
            attributes.setdefault(f"hai{own.index}", "")  # Its own hand is not shown to it.
        event = self._read(element)
        if type(event) is Win:
            winning = int(attributes["machi"])
            hands = {event.seat: [each for each in numbers(attributes, "hai") if each != winning]}
        else:
            hands = {seat: numbers(attributes, f"hai{seat}") for seat in SEATS}
        shown = {
            seat: in_order(map(self._tile, ids))
            for seat, ids in hands.items()
            if ids and all(each in range(136) for each in ids)
        }
        self.client.observe(event, shown)

    def _answer(self, attributes: Mapping[str, str], source: int | None = None) -> list[str]:
        """To a tile of `source`'s, or on its own turn. Only what `t` offers is considered."""
        offer, me = Offer(int(attributes.get("t", 0))), self._me
        if source is not None and not offer:
            return []
        moves = [move for move in self.client.legal_moves() if offer_of(move) in offer]
        if offer & (Offer.RON | Offer.TSUMO) and not any(type(move) is Win for move in moves):
            return self._write(Win(me, me if source is None else source))
        if moves:
            return self._write(self.client.decide(moves))
        if source is not None:
            return self._write(Pass(me))
        return [self.codec.write("D", p=tile_id) for tile_id in self.hand[-1:]]

    def _write(self, move: Move) -> list[str]:
        write = self.codec.write
        match move:
            case Discard():
                return [write("D", p=self._discard_id(move))]
            case Riichi():
                return self._riichi()
            case Win(seat, source):
                return [write("N", type=wire.TSUMO if seat == source else wire.RON)]
            case NoWin():
                return [write("N", type=wire.NINE_TERMINALS)]
            case Call(type=CallType.DAIMINKAN):
                return [write("N", type=wire.CALL_CODES[move.type])]
            case Call(type=CallType.CHI | CallType.PON):
                first, second = sorted(self._ids(move.consumed))
                return [write("N", type=wire.CALL_CODES[move.type], hai0=first, hai1=second)]
            case Call():
                tile_id = min(self._ids(move.from_hand))
                return [write("N", type=wire.CALL_CODES[move.type], hai=tile_id)]
        return [write("N")]

    def _riichi(self) -> list[str]:
        """On a WebSocket the discard waits for the server's echo; on TCP it goes at once."""
        if not self._on_tcp or self.client.seat is None:
            return [self.codec.write("REACH")]
        tile_id = self._discard_id(self.client.riichi_discard())
        return [self.codec.write("REACH", hai=tile_id), self.codec.write("D", p=tile_id)]

    def _discard_id(self, discard: Discard) -> TileId:
        return self.hand[-1] if discard.tsumogiri else self._ids([discard.tile])[0]

    def _ids(self, tiles: Iterable[Tile]) -> list[TileId]:
        """The copies held longest."""
        left = list(self.hand)
        return [left.pop(list(map(self._tile, left)).index(tile)) for tile in tiles]

    def _give_up(self, ids: list[TileId]) -> None:
        self.hand = [each for each in self.hand if each not in ids]
        self._drawn = None

    def _tile(self, tile_id: TileId) -> Tile:
        return tile_of_id(tile_id, self._rules.red_fives)

    def _read(self, element: Element) -> Event:
        return mjlog.read_element(element.tag, element.attributes, self._rules.red_fives)


def _final_scores(owari: str, me: int) -> Scores | None:
    with suppress(ValueError, IndexError):
        hundreds = owari.split(",")[::2]
        return tuple(100 * int(hundreds[(seat - me) % 4]) for seat in SEATS)
    return None
