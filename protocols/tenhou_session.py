"""Keeps a Tenhou client connected for the length of a game."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress

from machiyomi.game.errors import MalformedLogError
from machiyomi.game.events import Scores
from machiyomi.protocols.links import Link, LinkError
from machiyomi.protocols.tenhou import TenhouClient

log = logging.getLogger(__name__)
RECONNECT_DELAYS = (1, 2, 4, 8, 15, 30)
"""Seconds before each attempt. The count starts again once play has moved on."""


def play_tenhou(client: TenhouClient, dial: Callable[[], Link], patience: float) -> Scores:
    """One game. A connection that fails before it has begun is not tried again."""
    delays = iter(RECONNECT_DELAYS)
    while True:
        before = _progress(client)
        try:
            with closing(dial()) as link:
                return _converse(client, link, patience)
        except LinkError as error:
            if _progress(client) != before:
                delays = iter(RECONNECT_DELAYS)
            delay = next(delays, None)
            if not client.seated or delay is None:
                raise
            log.warning("%s; reconnecting in %g s", error, delay)
            time.sleep(delay)


def _progress(client: TenhouClient) -> tuple[int, int, int] | None:
    """How far the game has got. A REINIT brings events without moving it on."""
    seat = client.player.seat
    return (seat.table.round, seat.table.honba, seat.table.tiles_left) if seat else None


def _converse(client: TenhouClient, link: Link, patience: float) -> Scores:
    link.send(client.hello())
    interval, frames = client.codec.seconds_between_keep_alives, 0
    heard = kept_alive = time.monotonic()
    while client.final_scores is None:
        now = time.monotonic()
        if now - kept_alive >= interval:
            link.send(client.codec.keep_alive)
            kept_alive = now
        frame = link.receive(min(kept_alive + interval - now, patience))
        if frame is not None:
            heard, frames = time.monotonic(), frames + 1
            _answer(client, link, frame, frames)
        elif (client.seated or not frames) and time.monotonic() - heard >= patience:
            raise LinkError(f"the server was silent for {patience:g} s")  # A queue may be.
    return client.final_scores


def _answer(client: TenhouClient, link: Link, frame: str, number: int) -> None:
    try:
        for element in client.codec.read(frame):
            for answer in client.receive(element):
                # What has arrived is still worth reading; the next read finds the link gone.
                with suppress(LinkError):
                    link.send(answer)
    except MalformedLogError as error:
        log.error("message %d: %s", number, error)
