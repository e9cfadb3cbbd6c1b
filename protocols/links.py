"""Connections that carry whole text frames, for clients and for the practice server."""

import math
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Protocol

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect
from websockets.sync.connection import Connection

from machiyomi import __version__
from machiyomi.game.errors import MachiyomiError

_LONGEST_FRAME = 1 << 20
_SECONDS_TO_CONNECT = 15
_LONGEST_WAIT = 0.5


class LinkError(MachiyomiError):
    """The connection could not be made, or is gone."""


class RefusedError(MachiyomiError):
    """The server said no, so trying again would not help."""


class Link(Protocol):
    def send(self, frame: str) -> None: ...

    def receive(self, seconds: float | None) -> str | None:
        """The next frame, or None if none is complete in time."""

    def close(self) -> None: ...


def _waits(seconds: float | None) -> Iterator[float]:
    """Short waits that add up to `seconds`, since on Windows Ctrl-C cannot interrupt one."""
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        yield min(left, _LONGEST_WAIT)
    yield 0


class TcpLink:
    """Each frame ends in `terminator`. A read can hold several frames, or part of one."""

    def __init__(self, connection: socket.socket, terminator: bytes) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._socket = connection
        self._terminator = terminator
        self._unread = b""

    def send(self, frame: str) -> None:
        try:
            self._socket.settimeout(_SECONDS_TO_CONNECT)
            self._socket.sendall(frame.encode() + self._terminator)
        except OSError as error:
            raise LinkError(f"the connection broke: {error}") from error

    def receive(self, seconds: float | None) -> str | None:
        waits = _waits(seconds)
        while self._terminator not in self._unread:
            if len(self._unread) > _LONGEST_FRAME:
                raise LinkError("a message never ends; is this the right protocol?")
            if (wait := next(waits, None)) is None:
                return None
            try:
                self._socket.settimeout(wait)
                chunk = self._socket.recv(1 << 16)
            except (TimeoutError, BlockingIOError):
                continue
            except OSError as error:
                raise LinkError(f"the connection broke: {error}") from error
            if not chunk:
                raise LinkError("the connection was closed")
            self._unread += chunk
        frame, _, self._unread = self._unread.partition(self._terminator)
        return frame.decode(errors="replace")

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Wakes a thread that is reading.
        self._socket.close()


class WebSocketLink:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def send(self, frame: str) -> None:
        try:
            self._connection.send(frame)
        except ConnectionClosed as error:
            raise LinkError("the connection was closed") from error

    def receive(self, seconds: float | None) -> str | None:
        for wait in _waits(seconds):
            try:
                return self._connection.recv(wait, decode=False).decode(errors="replace")
            except TimeoutError:
                continue
            except ConnectionClosed as error:
                raise LinkError("the connection was closed") from error
        return None

    def close(self) -> None:
        self._connection.close()


def dial_tcp(host: str, port: int, terminator: bytes) -> Link:
    try:
        return TcpLink(socket.create_connection((host, port), _SECONDS_TO_CONNECT), terminator)
    except (OSError, UnicodeError) as error:
        raise LinkError(f"cannot connect to {host}:{port}: {error}") from error


def dial_websocket(url: str, headers: Mapping[str, str]) -> Link:
    """The client names itself truthfully; any other header is the user's."""
    try:
        opening = connect(
            url,
            additional_headers=headers,
            user_agent_header=f"machiyomi/{__version__}",
            proxy=None,
            open_timeout=_SECONDS_TO_CONNECT,
            close_timeout=2,
        )
        return WebSocketLink(opening.__enter__())
    except (OSError, ValueError, WebSocketException) as error:
        raise LinkError(f"cannot connect: {error}") from error
