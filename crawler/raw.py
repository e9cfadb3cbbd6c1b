"""A log as it was found: its bytes, and where they came from."""

import io
import json
import re
from dataclasses import dataclass, replace

from machiyomi.game.errors import MalformedLogError, UnsupportedGameError
from machiyomi.game.formats import parse_game, tenhou
from machiyomi.game.record import Game

MAX_LOG_BYTES = 4 << 20
TOO_LARGE = f"larger than {MAX_LOG_BYTES >> 20} MiB, the limit for one log"
_VIEWING_SEAT = re.compile(r"(?<![a-z])tw=([0-3])(?!\d)")


@dataclass(frozen=True, slots=True)
class RawLog:
    """One uncompressed log, or the reason why its bytes could not be had."""

    source: str
    data: bytes = b""
    problem: str | None = None
    rules: str | None = None
    """The words of `--rules`."""

    stray: bool = False
    """It is no log, and was only met in a folder or an archive. `problem` says what it is."""
    first_line: int = 1
    """Where it starts, in a file of several games."""
    seat: int | None = None
    """The `tw=` of its `#json=` link, or in the name of the file that it shares."""
    names: tuple[str, ...] | None = None
    """The players, if this log is anonymous and another copy of its game named them."""

    @property
    def name(self) -> str:
        return re.split(r"[/\\]", self.source)[-1]

    def text(self) -> str:
        if self.problem:
            raise (UnsupportedGameError if self.stray else MalformedLogError)(self.problem)
        return text_of(self.data)

    def game(self) -> Game:
        """A log id and a `tw=` in the log's name go into the game's header."""
        game = parse_game(self.text(), self.rules, self.first_line)
        header = game.header
        if not header.log_id and (log_id := tenhou.log_id_in(self.name)):
            header = replace(header, log_id=log_id, date=tenhou.start_of(log_id))
        if header.seat is None:
            seat = viewing_seat(self.name) if self.seat is None else self.seat
            header = replace(header, seat=seat)
        return replace(game, header=header, names=self.names or game.names)


def viewing_seat(link_or_name: str) -> int | None:
    found = _VIEWING_SEAT.search(link_or_name)
    return int(found[1]) if found else None


def text_of(data: bytes, errors: str = "strict") -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors).read()
    except UnicodeDecodeError as error:
        raise MalformedLogError(undecodable(error)) from error


def bytes_of(text: str) -> bytes:
    """Bytes of an argument or a link that were not UTF-8 stay invalid, for `text_of` to refuse."""
    return text.encode(errors="surrogatepass")


def undecodable(error: UnicodeDecodeError) -> str:
    if error.reason in ("unexpected end of data", "truncated data"):
        return "cannot be read: it is cut short"
    return (
        f"its text is not valid {error.encoding.upper()}. If it was saved in Shift-JIS or another "
        "encoding, save it again as UTF-8"
    )


def printable(name: object) -> str:
    return str(name).encode(errors="backslashreplace").decode()
