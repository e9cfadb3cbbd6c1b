"""Plays on the server that an address names."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Scores
from machiyomi.protocols.client import Client
from machiyomi.protocols.links import Link, dial_tcp, dial_websocket
from machiyomi.protocols.mjai_clients import play_mjsonp, play_riichilab
from machiyomi.protocols.records import Result, save_game
from machiyomi.protocols.tenhou import Login, TenhouClient
from machiyomi.protocols.tenhou_session import play_tenhou
from machiyomi.protocols.tenhou_wire import GUEST, JsonCodec, XmlCodec

log = logging.getLogger(__name__)
TENHOU_ID, RIICHILAB_TOKEN = "MACHIYOMI_TENHOU_ID", "MACHIYOMI_RIICHILAB_TOKEN"
_FORMS = (
    "mjsonp://HOST[:PORT]/ROOM, ws[s]://HOST/PATH (RiichiLab), "
    "tenhou://HOST:PORT or tenhou+ws[s]://HOST/PATH"
)
_MJSONP_PORT = 11600


@dataclass(frozen=True)
class Server:
    url: str
    name: str = "machiyomi"
    """For mjsonp."""
    lobby: int = 0
    game_type: int = 0
    headers: Mapping[str, str] = field(default_factory=dict)
    patience: float = 300
    """Seconds of silence in a game after which the connection counts as lost."""

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.url)
            complete = url.hostname and (url.port or url.scheme != "tenhou")
        except ValueError:
            complete = False
        schemes = ("mjsonp", "ws", "wss", "tenhou", "tenhou+ws", "tenhou+wss")
        if not complete or url.scheme not in schemes:
            raise MachiyomiError(f"the address must be one of {_FORMS}")


def play_games(
    player: Client, server: Server, games: int, folder: Path, report: Callable[[Result], object]
) -> None:
    """Each game is saved in `folder` and reported, even one that an error or Ctrl-C cuts short."""
    folder.mkdir(parents=True, exist_ok=True)
    if server.url.lower().startswith("tenhou"):
        log.info("Tenhou itself admits bots only by its operator's permission.")
    with _secrets_hidden():
        for _ in range(games):
            scores, player.events = None, []
            try:
                scores = _play_game(player, server)
            finally:
                if player.events:
                    report(save_game(player, scores, folder))


def _play_game(player: Client, server: Server) -> Scores:
    url = urlsplit(server.url)
    host, headers = url.hostname or "", dict(server.headers)
    if url.scheme == "mjsonp":
        room = unquote(url.path.strip("/")) or "default"
        with closing(dial_tcp(host, url.port or _MJSONP_PORT, b"\n")) as link:
            return play_mjsonp(player, link, server.name, room, server.patience)
    if url.scheme in ("ws", "wss"):
        if token := _secret(RIICHILAB_TOKEN):
            headers["Authorization"] = f"Bearer {token}"
        with closing(dial_websocket(server.url, headers)) as link:
            return play_riichilab(player, link, server.patience)

    def dial() -> Link:
        if url.scheme == "tenhou":
            return dial_tcp(host, url.port or 0, b"\0")
        return dial_websocket(server.url.partition("+")[2], headers)

    login = Login(_secret(TENHOU_ID) or GUEST, server.lobby, server.game_type)
    codec = XmlCodec() if url.scheme == "tenhou" else JsonCodec()
    return play_tenhou(TenhouClient(player, codec, login), dial, server.patience)


def _secret(variable: str) -> str:
    secret = os.environ.get(variable, "").strip()
    if not (secret.isascii() and secret.isprintable()):
        raise MachiyomiError(f"{variable} must be one line of ASCII")
    return secret


def _hide(text: str) -> str:
    for variable in (TENHOU_ID, RIICHILAB_TOKEN):
        if secret := os.environ.get(variable, "").strip():
            text = text.replace(secret, f"${variable}")
    return text


@contextmanager
def _secrets_hidden() -> Iterator[None]:
    """A server may quote a credential back, so whatever is logged or raised is scrubbed."""
    make_record = logging.getLogRecordFactory()

    def scrubbed(*args: object, **kwargs: object) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        record.msg, record.args = _hide(record.getMessage()), ()
        return record

    logging.setLogRecordFactory(scrubbed)
    try:
        yield
    except MachiyomiError as error:
        raise MachiyomiError(_hide(str(error))) from None
    finally:
        logging.setLogRecordFactory(make_record)
