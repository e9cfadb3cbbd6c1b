"""Listens on a port, and gives each connection a thread."""

import logging
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from http import HTTPStatus
from urllib.parse import urlsplit

from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from machiyomi.arena.servers import Dialect
from machiyomi.arena.servers.mjai import host_mjsonp, host_riichilab
from machiyomi.arena.servers.practice import Club
from machiyomi.arena.servers.tenhou import TenhouHost
from machiyomi.game.errors import MachiyomiError
from machiyomi.protocols.links import Link, LinkError, TcpLink, WebSocketLink
from machiyomi.protocols.tenhou_wire import JsonCodec, XmlCodec

log = logging.getLogger(__name__)
_EVERY_ADDRESS = "", "0.0.0.0", "::"
Handler = Callable[[Link], None]


@contextmanager
def serving(club: Club, dialect: Dialect, host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
    """Serve in the background, and yield the address to give to `connect`."""
    handlers: dict[Dialect, tuple[str, Handler, bytes | None]] = {
        Dialect.TENHOU: ("tenhou", TenhouHost(club, XmlCodec()), b"\0"),
        Dialect.TENHOU_WS: ("tenhou+ws", TenhouHost(club, JsonCodec()), None),
        Dialect.MJSONP: ("mjsonp", partial(host_mjsonp, club), b"\n"),
        Dialect.RIICHILAB: ("ws", partial(host_riichilab, club), None),
    }
    scheme, handler, terminator = handlers[dialect]
    with listening(handler, terminator, host, port) as bound:
        yield f"{scheme}://{host}:{bound}"


@contextmanager
def listening(handler: Handler, terminator: bytes | None, host: str, port: int) -> Iterator[int]:
    """On TCP with a frame `terminator`, or on a WebSocket without. Yields the port."""
    links: set[Link] = set()

    def attend(link: Link) -> None:
        links.add(link)
        try:
            with closing(link):
                handler(link)
        except LinkError as error:
            log.info("a visitor left: %s", error)
        finally:
            links.discard(link)

    try:
        if terminator is None:
            web = serve(
                lambda connection: attend(WebSocketLink(connection)),
                host,
                port,
                process_request=partial(_refuse_other_sites, host),
            )
        else:
            tcp = _TcpServer(
                (host, port), lambda connection: attend(TcpLink(connection, terminator))
            )
    except OSError as error:
        raise MachiyomiError(f"cannot listen on {host}:{port}: {error}") from error
    with web if terminator is None else tcp as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.socket.getsockname()[1]
        finally:
            for link in list(links):
                link.close()
            server.shutdown()


def _refuse_other_sites(
    host: str, connection: ServerConnection, request: Request
) -> Response | None:
    """A browser lets any site open a WebSocket, or point its own name at this address."""
    ours = {"localhost", "127.0.0.1", "::1", host.lower(), connection.local_address[0]}
    addresses = request.headers.get_all("Origin")
    # A server on every address has names that it cannot know. A browser always sends Origin.
    if host not in _EVERY_ADDRESS:
        addresses = [*addresses, *(f"//{each}" for each in request.headers.get_all("Host"))]
    with suppress(ValueError):
        if all(urlsplit(each).hostname in ours for each in addresses):
            return None
    return connection.respond(HTTPStatus.FORBIDDEN, "The Host or Origin is another site's.\n")


class _TcpServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = os.name == "posix"  # On Windows it lets two servers share a port.
    daemon_threads = True

    def __init__(self, address: tuple[str, int], attend: Callable[[socket.socket], None]) -> None:
        super().__init__(address, socketserver.BaseRequestHandler)
        self._attend = attend

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        self._attend(request)

    def serve_forever(self, poll_interval: float = 0.05) -> None:
        super().serve_forever(poll_interval)
