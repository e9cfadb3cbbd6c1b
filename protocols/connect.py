"""Plays on the server that an address names."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from machiyomi.game.errors import MachiyomiError
from machiyomi.game.rules import Rules
from machiyomi.protocols.client import Client
from machiyomi.protocols.links import Link, dial_tcp, dial_websocket
from machiyomi.protocols.mjai import MjaiSession
from machiyomi.protocols.mjai_clients import play_mjsonp, play_riichilab
from machiyomi.protocols.records import Result, result_of, save_game
from machiyomi.protocols.tenhou import Login, TenhouSession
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
    rules: str | None = None
    """For mjai: the words of `--rules`."""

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
    client: Client, server: Server, games: int, folder: Path, report: Callable[[Result], object]
) -> None:
    """Saves each game in `folder` and reports it, even if an error or a signal cuts it short."""
    folder.mkdir(parents=True, exist_ok=True)
    if server.url.lower().startswith("tenhou"):
        log.info("Tenhou itself admits bots only by its operator's permission.")
        if server.rules:
            log.warning("--east and --rules are for mjai; here --game-type sets the rules")
    with _secrets_hidden():
        for _ in range(games):
            client.start_game(0, Rules())
            try:
                _play_game(client, server)
            finally:
                if client.events:
                    _keep(client, folder, report)


def _keep(client: Client, folder: Path, report: Callable[[Result], object]) -> None:
    record = None
    try:
        record = save_game(client, folder)
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror}"
        raise MachiyomiError(f"cannot save the game as {cause}") from error
    finally:
        if client.over and not client.final_scores:
            log.warning("the final scores are unknown: a result was unreadable, or gave no amounts")
        report(result_of(client, record))


def _play_game(client: Client, server: Server) -> None:
    url = urlsplit(server.url)
    host, headers = url.hostname or "", dict(server.headers)
    if url.scheme == "mjsonp":
        room = unquote(url.path.strip("/")) or "default"
        dial_room = partial(dial_tcp, host, url.port or _MJSONP_PORT, b"\n")
        session = MjaiSession(client, rules=server.rules)
        return play_mjsonp(session, dial_room, server.name, room, server.patience)
    if url.scheme in ("ws", "wss"):
        if token := _secret(RIICHILAB_TOKEN):
            headers["Authorization"] = f"Bearer {token}"
        with closing(dial_websocket(server.url, headers)) as link:
            return play_riichilab(MjaiSession(client, rules=server.rules), link, server.patience)

    def dial() -> Link:
        if url.scheme == "tenhou":
            return dial_tcp(host, url.port or 0, b"\0")
        return dial_websocket(server.url.partition("+")[2], headers)

    login = Login(_secret(TENHOU_ID) or GUEST, server.lobby, server.game_type)
    codec = XmlCodec() if url.scheme == "tenhou" else JsonCodec()
    return play_tenhou(TenhouSession(client, codec, login), dial, server.patience)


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
