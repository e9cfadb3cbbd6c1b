"""Keeps a Tenhou session connected for the length of a game."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress

from machiyomi.game.errors import MalformedLogError
from machiyomi.protocols.links import Link, LinkError
from machiyomi.protocols.tenhou import TenhouSession

log = logging.getLogger(__name__)
RECONNECT_DELAYS = (1, 2, 4, 8, 15, 30)
"""Seconds before each attempt. The count starts again once play has moved on."""


def play_tenhou(session: TenhouSession, dial: Callable[[], Link], patience: float) -> None:
    """One game. A connection that fails before it has begun is not tried again."""
    delays = iter(RECONNECT_DELAYS)
    while True:
        before = _progress(session)
        try:
            with closing(dial()) as link:
                return _converse(session, link, patience)
        except LinkError as error:
            if _progress(session) != before:
                delays = iter(RECONNECT_DELAYS)
            delay = next(delays, None)
            if not session.seated or delay is None:
                raise
            log.warning("%s; reconnecting in %g s", error, delay)
            time.sleep(delay)


def _progress(session: TenhouSession) -> tuple[int, int, int] | None:
    """How far the game has got. A REINIT brings events without moving it on."""
    seat = session.client.seat
    return (seat.table.round, seat.table.honba, seat.table.tiles_left) if seat else None


def _converse(session: TenhouSession, link: Link, patience: float) -> None:
    link.send(session.hello())
    interval, frames = session.codec.seconds_between_keep_alives, 0
    heard = kept_alive = time.monotonic()
    while not session.client.over:
        now = time.monotonic()
        if now - kept_alive >= interval:
            link.send(session.codec.keep_alive)
            kept_alive = now
        frame = link.receive(min(kept_alive + interval - now, patience))
        if frame is not None:
            heard, frames = time.monotonic(), frames + 1
            _answer(session, link, frame, frames)
        elif (session.seated or not frames) and time.monotonic() - heard >= patience:
            raise LinkError(f"the server was silent for {patience:g} s")  # A queue may be.


def _answer(session: TenhouSession, link: Link, frame: str, number: int) -> None:
    try:
        for element in session.codec.read(frame):
            for answer in session.receive(element):
                # What has arrived is still worth reading; the next read finds the link gone.
                with suppress(LinkError):
                    link.send(answer)
    except MalformedLogError as error:
        log.error("message %d: %s", number, error)
