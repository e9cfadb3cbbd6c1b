"""mjai on a server: mjsonp's lines over TCP, and RiichiLab's requests over a WebSocket."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import count

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Event, NewDora
from machiyomi.game.mjai import Message, read_line
from machiyomi.protocols.links import Link, LinkError, RefusedError
from machiyomi.protocols.mjai import MjaiSession

log = logging.getLogger(__name__)
SECONDS_BETWEEN_JOINS = 1.0
_SECONDS_FOR_VERDICT = 5


class _BusyError(RefusedError):
    """The room is still in use, as it is for a moment after each game."""


def play_mjsonp(
    session: MjaiSession, dial: Callable[[], Link], name: str, room: str, patience: float
) -> None:
    """One game. A busy room is tried again for `patience` seconds."""
    deadline = time.monotonic() + patience
    for attempt in count():
        try:
            with closing(dial()) as link:
                _answer_every_line(session, link, name, room, patience)
            return
        except _BusyError:
            if time.monotonic() >= deadline:
                raise
            if not attempt:
                log.info("the room is busy; trying again for up to %g s", patience)
            time.sleep(SECONDS_BETWEEN_JOINS)


def _answer_every_line(
    session: MjaiSession, link: Link, name: str, room: str, patience: float
) -> None:
    for message, event in _frames(session, link, patience, greets=True):
        answer: Message = {"type": "none"}
        match message.get("type"):
            case "hello":
                answer = {"type": "join", "name": name, "room": room}
            case "error":
                cause = message.get("message")
                if not session.client.events and "busy" in str(cause).lower():
                    raise _BusyError(f"the room stayed busy for {patience:g} s: {cause!r}")
                raise RefusedError(f"the server ended the game: {cause!r}")
            case "end_game":
                with suppress(LinkError):
                    link.send(json.dumps(answer))
                return
            case _ if event and type(event) is not NewDora:
                answer = session.react()
        link.send(json.dumps(answer))


def play_riichilab(session: MjaiSession, link: Link, patience: float) -> None:
    """One game. Only `request_action` is answered. A failed validation raises RefusedError."""
    for message, _ in _frames(session, link, patience, greets=False):
        match message.get("type"):
            case "request_action":
                answer = session.react(message) | {"request_id": message.get("request_id")}
                link.send(json.dumps(answer))
            case "action_ack" if message.get("status") != "accepted":
                log.warning("the server did not accept a move: %s", json.dumps(message))
            case "error" if not session.client.events:
                raise RefusedError(f"the server refused: {message.get('message')!r}")
            case "error":
                log.warning("the server reports: %r", message.get("message"))
            case "validation_result":
                _heed(message)
                session.receive({"type": "end_game"})
                return
            case "end_game":
                if verdict := _await_verdict(link):
                    _heed(verdict)
                return


def _frames(
    session: MjaiSession, link: Link, patience: float, greets: bool
) -> Iterator[tuple[Message, Event | None]]:
    """Each frame's last message and its event, once applied; an empty message if unreadable.

    The wait for a table has no limit, but a server that `greets` must do so in time.
    """
    greet_by = time.monotonic() + patience
    for number in count(1):
        if greets:
            left = greet_by - time.monotonic()
            if left <= 0 or (frame := link.receive(left)) is None:
                raise LinkError(f"the server did not say hello within {patience:g} s")
        elif (frame := link.receive(patience if session.client.events else None)) is None:
            raise LinkError(f"the server was silent for {patience:g} s")
        if not frame.strip():
            continue
        last: tuple[Message, Event | None] = {}, None
        try:
            for message in session.read(frame):
                last = message, session.receive(message)
                greets &= last[1] is None and message["type"] not in ("hello", "start_game")
        except MachiyomiError as error:
            log.error("message %d: %s", number, error)
        yield last


def _await_verdict(link: Link) -> Message | None:
    """A validation game's verdict comes after `end_game`."""
    deadline = time.monotonic() + _SECONDS_FOR_VERDICT
    with suppress(LinkError):
        while (left := deadline - time.monotonic()) > 0:
            frame = link.receive(left) or ""
            with suppress(MachiyomiError):
                for message in read_line(frame):
                    if isinstance(message, dict) and message.get("type") == "validation_result":
                        return message
    return None


def _heed(verdict: Message) -> None:
    if verdict.get("passed") is False:
        raise RefusedError(f"the bot failed validation: {json.dumps(verdict)}")
    log.info("validation: %s", json.dumps(verdict))
