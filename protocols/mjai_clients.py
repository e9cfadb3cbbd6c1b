"""mjai on a server: mjsonp's lines over TCP, and RiichiLab's requests over a WebSocket."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Event, NewDora, Scores
from machiyomi.game.formats.mjai import Message, read_line
from machiyomi.protocols.client import Client
from machiyomi.protocols.links import Link, LinkError, RefusedError
from machiyomi.protocols.mjai import MjaiSession

log = logging.getLogger(__name__)
_SECONDS_FOR_VERDICT = 5


def play_mjsonp(player: Client, link: Link, name: str, room: str, patience: float) -> Scores:
    """One game. The server wants an answer to every line."""
    session = MjaiSession(player)
    frames = _frames(session, link, patience)
    while True:
        message, event = next(frames)
        answer: Message = {"type": "none"}
        match message.get("type"):
            case "hello":
                answer = {"type": "join", "name": name, "room": room}
            case "error":
                raise RefusedError(f"the server ended the game: {message.get('message')!r}")
            case "end_game":
                with suppress(LinkError):
                    link.send(json.dumps(answer))
                return session.final_scores()
            case _ if event and type(event) is not NewDora:
                answer = session.react()
        link.send(json.dumps(answer))


def play_riichilab(player: Client, link: Link, patience: float) -> Scores:
    """One game. Only `request_action` is answered."""
    session = MjaiSession(player)
    frames = _frames(session, link, patience)
    while True:
        message, _ = next(frames)
        match message.get("type"):
            case "request_action":
                answer = session.react(message) | {"request_id": message.get("request_id")}
                link.send(json.dumps(answer))
            case "action_ack" if message.get("status") != "accepted":
                log.warning("the server did not accept a move: %s", json.dumps(message))
            case "error" if not player.events:
                raise RefusedError(f"the server refused: {message.get('message')!r}")
            case "error":
                log.warning("the server reports: %r", message.get("message"))
            case "validation_result":
                log.info("validation: %s", json.dumps(message))
                return session.final_scores()
            case "end_game":
                _log_verdict(link)
                return session.final_scores()


def _frames(
    session: MjaiSession, link: Link, patience: float
) -> Iterator[tuple[Message, Event | None]]:
    """Each frame's last message and its event, once applied; an empty message if unreadable."""
    for number in count(1):
        frame = link.receive(patience if session.player.events else None)
        if frame is None:
            raise LinkError(f"the server was silent for {patience:g} s")
        if not frame.strip():
            continue
        last: tuple[Message, Event | None] = {}, None
        try:
            for message in read_line(frame):
                last = message, session.receive(message)
        except MachiyomiError as error:
            log.error("message %d: %s", number, error)
        yield last


def _log_verdict(link: Link) -> None:
    """A validation game's verdict comes after `end_game`."""
    with suppress(MachiyomiError):
        for message in read_line(link.receive(_SECONDS_FOR_VERDICT) or ""):
            if isinstance(message, dict) and message.get("type") == "validation_result":
                log.info("validation: %s", json.dumps(message))
