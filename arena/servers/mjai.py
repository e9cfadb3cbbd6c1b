"""The server's side of mjsonp, and of RiichiLab's framing."""

import json
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress

from machiyomi.arena.servers.practice import Club, Practice
from machiyomi.game.errors import MalformedLogError
from machiyomi.game.events import SEATS, Discard, Draw, Event, Move, NewDora, NoWin, Pass, Win
from machiyomi.game.mjai import Message, read_line, start_game, write_event
from machiyomi.game.tiles import NAMES, in_order
from machiyomi.game.view import View, masked
from machiyomi.protocols.links import Link, LinkError
from machiyomi.protocols.mjai import action_key

log = logging.getLogger(__name__)


def host_mjsonp(club: Club, link: Link) -> None:
    link.send(json.dumps({"type": "hello", "protocol": "mjsonp", "protocol_version": 3}))
    join = _answer(link, club.patience)
    if not join or join.get("type") != "join":
        link.send(json.dumps({"type": "error", "message": "expected a join"}))
        return
    _Mjsonp(club.open_game(str(join.get("name", "visitor")), club.rules), link).run()


def host_riichilab(club: Club, link: Link) -> None:
    _RiichiLab(club.open_game("visitor", club.rules), link).run()


class _MjaiVisitor(ABC):
    def __init__(self, game: Practice, link: Link) -> None:
        self.game, self.link = game, link
        self.views = [View(seat, game.engine.rules) for seat in SEATS]

    def run(self) -> None:
        game = self.game
        self.tell(start_game(game.engine.rules, game.names, game.seat))
        while game.scores is None:
            game.advance(self)
        with suppress(LinkError):  # Many clients hang up without an answer.
            self.tell({"type": "end_game", "scores": game.scores})

    @abstractmethod
    def tell(self, message: Message) -> Message | None: ...

    @abstractmethod
    def play(self, events: Sequence[Event], moves: Sequence[Move]) -> Move | None: ...

    def messages(self, events: Sequence[Event]) -> Iterator[tuple[Event | None, Message]]:
        """Each is to be sent before the next is taken, which may pause."""
        for event, following in zip(events, [*events[1:], None], strict=False):
            self.game.pause_before(event)
            for view in self.views:
                view.apply(masked(event, view.index))
            yield event, write_event(masked(event, self.game.seat)) | self._shown(event)
            if isinstance(event, Win | NoWin) and type(following) is not Win:
                yield None, {"type": "end_kyoku"}

    def _shown(self, event: Event) -> Message:
        """The hands that a result reveals, in the original server's fields."""
        if type(event) is Win:
            return {"hora_tehais": self._hand(event.seat)}
        if type(event) is NoWin and event.tenpai:
            hands = zip(map(self._hand, SEATS), event.tenpai, strict=True)
            return {"tehais": [hand if ready else ["?"] * len(hand) for hand, ready in hands]}
        return {}

    def _hand(self, index: int) -> list[str]:
        seat = self.views[index].seat
        assert seat
        return [
            NAMES[tile] for tile in in_order(seat.tiles if seat.drawn is None else seat.tiles[:-1])
        ]

    def action(self, move: Move) -> Message:
        return write_event(move) | {"actor": self.game.seat}

    def match(self, answer: Message, moves: Sequence[Move]) -> Move | None:
        same = [move for move in moves if action_key(write_event(move)) == action_key(answer)]
        if not same:
            log.warning("seat %d may not play %.200s", self.game.seat, json.dumps(answer))
        tsumogiri = bool(answer.get("tsumogiri"))
        return min(same, key=lambda m: getattr(m, "tsumogiri", False) != tsumogiri, default=None)


class _Mjsonp(_MjaiVisitor):
    def tell(self, message: Message) -> Message:
        self.link.send(json.dumps(message))
        answer = _answer(self.link, self.game.club.patience)
        if answer is None:  # A late answer would be taken for the next line's.
            self.link.send(json.dumps({"type": "error", "message": "no answer in time"}))
            raise LinkError("no answer in time")
        return answer

    def play(self, events: Sequence[Event], moves: Sequence[Move]) -> Move | None:
        prompt = next((event for event in reversed(events) if type(event) is not NewDora), None)
        choice = None
        for event, message in self.messages(events):
            if moves and event and event is prompt:
                choice = self.match(self.tell(message | self._hints(prompt, moves)), moves)
            else:
                self.tell(message)
        return choice

    def _hints(self, prompt: Event | None, moves: Sequence[Move]) -> Message:
        seat = self.views[self.game.seat].seat
        assert seat
        if type(prompt) is Draw or seat.table.turn != seat.index:
            offers = [move for move in moves if not isinstance(move, Discard | Pass)]
            return {"possible_actions": [self.action(move) for move in offers]}
        allowed = {move.tile for move in moves if type(move) is Discard}
        return {"cannot_dahai": [NAMES[tile] for tile in sorted(set(seat.tiles) - allowed)]}


class _RiichiLab(_MjaiVisitor):
    _requests = 0

    def tell(self, message: Message) -> None:
        self.link.send(json.dumps(message))

    def play(self, events: Sequence[Event], moves: Sequence[Move]) -> Move | None:
        for _, message in self.messages(events):
            self.tell(message)
        if not moves:
            return None
        self._requests += 1
        request = {"request_id": self._requests}
        actions = [self.action(move) for move in moves]
        self.tell({"type": "request_action", **request, "possible_actions": actions})
        deadline = time.monotonic() + self.game.club.patience
        choice, status = None, "defaulted"
        while (answer := _answer(self.link, deadline - time.monotonic())) is not None:
            if answer.get("request_id", self._requests) == self._requests:
                choice = self.match(answer, moves)
                status = "accepted" if choice else "rejected" if answer else "unparseable"
                break
            self.tell({"type": "action_ack", "request_id": answer["request_id"], "status": "stale"})
        self.tell({"type": "action_ack", **request, "status": status})
        return choice


def _answer(link: Link, seconds: float) -> Message | None:
    """None if it is late; empty if it is not an object."""
    frame = link.receive(max(0, seconds))
    if frame is None:
        return None
    try:
        return next((each for each in read_line(frame) if isinstance(each, dict)), {})
    except MalformedLogError:
        return {}
