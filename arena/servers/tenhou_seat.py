"""A visitor's seat in Tenhou's protocol: what it is sent, and what its answers mean."""

import logging
import threading
import time
from collections import deque
from collections.abc import Container, Sequence

from machiyomi.arena.servers.practice import Practice
from machiyomi.game.errors import MalformedLogError
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    Event,
    Move,
    NewDora,
    NoWin,
    Pass,
    Riichi,
    Win,
)
from machiyomi.game.mjlog_writer import Element, HandWriter, element_of, opening, owari
from machiyomi.game.tiles import in_order, tile_of_id
from machiyomi.protocols import tenhou_wire as wire
from machiyomi.protocols.links import Link, LinkError

log = logging.getLogger(__name__)


class Line:
    """A link that carries elements. Once it is down, it sends and hears nothing."""

    def __init__(self, link: Link, codec: wire.Codec) -> None:
        self.link, self._codec = link, codec
        self.up = True
        self.said_bye = False
        self._unread: deque[Element] = deque()

    def send(self, tag: str, /, **attributes: str) -> None:
        try:
            self.link.send(self._codec.write(tag, **attributes))
        except LinkError:
            self.up = False

    def wait_for(self, tags: Container[str], seconds: float) -> Element | None:
        """Whatever comes before one of `tags` is dropped."""
        deadline = time.monotonic() + seconds
        while self.up:
            if self._unread:
                element = self._unread.popleft()
                if element.tag == "BYE":
                    self.up, self.said_bye = False, True
                elif element.tag in tags:
                    return element
                continue
            try:
                frame = self.link.receive(max(0, deadline - time.monotonic()))
                if frame is None:
                    break
                self._unread += self._codec.read(frame)
            except LinkError:
                self.up = False
            except MalformedLogError as error:
                log.warning("a visitor's message is %s", error)
        return None


class TenhouSeat:
    _line: Line
    _writer: HandWriter

    def __init__(self, game: Practice, lobby: int, game_type: int) -> None:
        self.game = game
        self.left: float | None = None
        """When its connection was lost."""
        self._go = element_of("GO", type=game_type, lobby=lobby)
        self._awaits_snapshot = False
        self._rivers: list[list[int]] = []
        self._playing = threading.Lock()

    def run(self, line: Line) -> None:
        """Play until the game ends or `line` goes down. An earlier line is cut off."""
        if self._playing.locked():
            self._line.link.close()
        with self._playing:
            self._line, self.left = line, None
            self._greet()
            while line.up and self.game.scores is None:
                self.game.advance(self)
            self.left = time.monotonic()
        line.wait_for((), 1)  # Closing on an unread answer could cost the visitor the result.

    def play(self, events: Sequence[Event], moves: Sequence[Move]) -> Move | None:
        prompt = max((i for i, e in enumerate(events) if type(e) is not NewDora), default=None)
        offer = sum({wire.offer_of(move) for move in moves})
        if moves and not isinstance(events[0], Deal | Riichi):
            self._line.wait_for((), 0)  # An answer that came too late is not one to this offer.
        for index, event in enumerate(events):
            self.game.pause_before(event)
            element = self._record(event)
            if index == prompt and offer:
                element.attributes["t"] = str(offer)
            if index == prompt and (scores := self.game.engine.final_scores):
                element.attributes["owari"] = owari(scores)
            if not self._awaits_snapshot or isinstance(event, Win | NoWin):
                self._send(self._as_seen(element, event))
        return self._move(moves) if moves and not self._awaits_snapshot else None

    def _greet(self) -> None:
        _, players, first_dealer = opening(self.game.engine.rules, self.game.names)
        self._send(self._go)
        self._send(players)
        self._awaits_snapshot = bool(self._rivers)
        if self._awaits_snapshot:
            table = self._writer.replay.table
            scores = [each for score in table.scores for each in (score // 100, 0)]
            counters = [table.honba, table.sticks]
            self._send(element_of("SAIKAI", ba=counters, oya=table.dealer, sc=scores))
        else:
            self._send(first_dealer)
        self._expect("GOK")

    def _expect(self, tag: str) -> None:
        if not self._line.wait_for({tag}, self.game.club.patience) and self._line.up:
            log.warning("seat %d did not send %s in time", self.game.seat, tag)

    def _record(self, event: Event) -> Element:
        """Follow the hand in tile ids. As on Tenhou, a snapshot goes out just before a draw."""
        if type(event) is Deal:
            if not self._awaits_snapshot:
                self._expect("NEXTREADY")
            self._writer = HandWriter(event, self.game.engine.rules)
            self._rivers, self._awaits_snapshot = [[], [], [], []], False
        table = self._writer.replay.table
        if type(event) is Draw and self._awaits_snapshot and not table.replacement_turn:
            self._send(self._snapshot())
            self._awaits_snapshot = False
        element = self._writer.element(event)
        if type(event) is Riichi:
            self._rivers[event.seat].append(wire.RIICHI_MARK)
        elif type(event) is Discard:
            self._rivers[event.seat].append(self._writer.last_id)
        elif type(event) is Call and event.source != event.seat:
            self._rivers[event.source].pop()
        return element

    def _snapshot(self) -> Element:
        writer, table = self._writer, self._writer.replay.table
        lists = {
            "seed": [table.round, table.honba, table.sticks, 0, 0, *writer.indicators],
            "ten": [score // 100 for score in table.scores],
            "oya": [table.dealer],
            "hai": sorted(writer.hands[self.game.seat]),
            **{f"m{seat}": writer.melds[seat][::-1] for seat in SEATS},
            **{f"kawa{seat}": self._rivers[seat] for seat in SEATS},
        }
        return element_of("REINIT", **{name: each for name, each in lists.items() if each})

    def _as_seen(self, element: Element, event: Event) -> Element:
        tag, attributes = element
        if type(event) is Deal:
            hands = [attributes.pop(f"hai{seat}") for seat in SEATS]
            attributes["hai"] = hands[self.game.seat]
        elif type(event) is Draw and event.seat != self.game.seat:
            tag = tag[0]
        elif type(event) is Discard and event.seat != self.game.seat and event.tsumogiri:
            tag = tag.lower()
        return Element(tag, attributes)

    def _send(self, element: Element) -> None:
        tag, attributes = wire.rotated(element, -self.game.seat)
        self._line.send(tag, **attributes)

    def _move(self, moves: Sequence[Move]) -> Move | None:
        deadline = time.monotonic() + self.game.club.patience
        while answer := self._line.wait_for({"D", "N", "REACH"}, deadline - time.monotonic()):
            try:
                named = [int(value) for name, value in answer.attributes.items() if name != "type"]
                move = next(move for move in moves if self._means(answer, named, move))
            except (ValueError, StopIteration):
                if answer == ("N", {}):  # Some clients pass after every call.
                    continue
                log.warning("seat %d may not play %.200r", self.game.seat, str(answer))
                return None
            if type(move) is Call or (type(move) is Discard and not move.tsumogiri):
                # The writer plays the first copy in the hand, which must be the one named.
                self._writer.hands[self.game.seat].sort(key=lambda each: each not in named)
            return move
        return None

    def _means(self, answer: Element, ids: list[int], move: Move) -> bool:
        hand, code = self._writer.hands[self.game.seat], int(answer.attributes.get("type", 0))
        if answer.tag == "REACH":
            return type(move) is Riichi
        if not set(ids) <= set(hand):
            return False
        tiles = in_order(map(tile_of_id, set(ids)))
        if answer.tag == "D":
            drawn = self._writer.replay.seats[self.game.seat].drawn is not None and ids == hand[-1:]
            return len(tiles) == 1 and move == Discard(self.game.seat, tiles[0], drawn)
        match move:
            case Call(type=type_) if code == wire.CALL_CODES[type_]:
                if type_ <= CallType.PON:
                    return tiles == move.consumed
                return type_ is CallType.DAIMINKAN or (len(tiles) == 1 and tiles[0] in move.tiles)
            case Win(seat, source):
                return code == (wire.TSUMO if seat == source else wire.RON)
            case NoWin():
                return code == wire.NINE_TERMINALS
        return type(move) is Pass and code == 0
