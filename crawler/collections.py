"""Streams the logs out of files, folders, archives, databases and links, unpacking nothing.

Contents decide what a file is. Names only help to tell a damaged log from a stray file.
"""

import io
import json
import lzma
import os
import re
import sqlite3
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import zstandard

from machiyomi.common.errors import require_type
from machiyomi.common.sqlite import sqlite_uri
from machiyomi.crawler.streams import DECOMPRESSORS, BoundedHeader
from machiyomi.game.errors import MachiyomiError, MalformedLogError, UnsupportedGameError
from machiyomi.game.formats import EMPTY as EMPTY
from machiyomi.game.formats import (
    MAJSOUL_LINK,
    Format,
    parse_game,
    recognise,
    split_games,
    tenhou,
    why_no_log,
)
from machiyomi.game.record import Game
from machiyomi.game.rules import TENHOU

if TYPE_CHECKING:
    from machiyomi.crawler.fetching import Fetcher

MAX_LOG_BYTES = 4 << 20
TOO_LARGE = f"larger than {MAX_LOG_BYTES >> 20} MiB, the limit for one log"
_MAX_LAYERS = 6  # A gzip member of a tar.xz is three layers deep.
_DAMAGE = (
    OSError,
    RuntimeError,  # An encrypted zip member, or a compression method that zipfile lacks.
    ValueError,
    lzma.LZMAError,
    sqlite3.Error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
)
_LOG_NAME = re.compile(
    r"\.(mjlog|xml|mjson|mjai|zip|tar|tgz)$|\.(mjlog|xml|mjson|mjai|jsonl?|tar)\.(gz|bz2|xz|zst)$"
    r"|\dgm-\w{4}-\d+-\w+(&tw=\d)?(\.(txt|log|gz|json))*$",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"(^|[/\\])(\.[^./\\]|__MACOSX)|\.db(\.lock|-wal|-shm)$")
_VIEWING_SEAT = re.compile(r"(?<![a-z])tw=([0-3])(?!\d)")
_LINKS = (Format.TENHOU6_LINKS, Format.TENHOU_LINKS, Format.MAJSOUL_LINKS)
_LINKS_ELSEWHERE = {
    Format.TENHOU_LINKS: "Tenhou links or log ids; name the file itself to fetch their games",
    Format.MAJSOUL_LINKS: MAJSOUL_LINK,
}
_OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!")
_DATABASE_COLUMNS = (("id", "log"), ("log_id", "log_content"))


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

    def text(self) -> str:
        if self.problem:
            raise (UnsupportedGameError if self.stray else MalformedLogError)(self.problem)
        return _text(self.data)

    def game(self) -> Game:
        """A log id and a `tw=` in the log's name go into the game's header."""
        game = parse_game(self.text(), self.rules, self.first_line)
        header, name = game.header, _name(self.source)
        if not header.log_id and (log_id := tenhou.log_id_in(name)):
            header = replace(header, log_id=log_id, date=tenhou.start_of(log_id))
        if header.seat is None:
            header = replace(header, seat=_seat_in(name) if self.seat is None else self.seat)
        return replace(game, header=header)


def read_logs(
    paths: Iterable[Path | str] | Path | str, rules: str | None = None, strays: bool = False
) -> Iterator[RawLog]:
    """Every log in `paths`, which may be links and log ids too, in a fixed order.

    A missing path or an unknown rule fails before anything is read. With `strays`, the files in
    folders and archives that are no logs come as well.
    """
    arguments = []
    for path in paths if isinstance(paths, Iterable) and type(paths) is not str else [paths]:
        require_type(path, str | os.PathLike, "a path, a link or a log id")
        arguments.append((_link_format(os.fspath(path)), os.fspath(path)))
    TENHOU.changed(rules)
    logs = (raw for raw in _arguments(arguments) if strays or not raw.stray)
    return (replace(raw, rules=rules) for raw in logs) if rules else logs


def unpack(source: str, data: bytes) -> RawLog:
    """The one log that `data` holds, compressed or not."""
    entries = _entry(source, partial(io.BytesIO, data), named=True)
    return next(entries, RawLog(source, problem=EMPTY))


def _link_format(argument: str) -> Format | None:
    """None for a path."""
    if os.path.exists(argument):  # noqa: PTH110 (Path.exists raises on a long name)
        return None
    if (format_ := recognise(argument)) in _LINKS:
        return format_
    is_link = re.match(r"https?:/|tenhou\.net/", argument)
    cause = "not a link to a game on Tenhou" if is_link else "no such file or folder"
    raise MachiyomiError(f"{argument[:200]}: {cause}")


def _arguments(arguments: list[tuple[Format | None, str]]) -> Iterator[RawLog]:
    with closing(_Links()) as links:
        for format_, group in groupby(arguments, key=lambda argument: argument[0]):
            texts = [text for _, text in group]
            if format_ is not None:
                yield from links.read("\n".join(texts), format_, "#json= link")
                continue
            for path in map(Path, texts):
                for raw in _walk(path):
                    yield from _games(raw, links if raw.source == _printable(path) else None)


def _games(raw: RawLog, links: "_Links | None" = None) -> Iterator[RawLog]:
    """A file's games. Only with `links` are those fetched that it merely lists."""
    text = "" if raw.problem else _text(raw.data)
    format_ = recognise(text)
    if format_ and format_ in _LINKS_ELSEWHERE:
        stray = RawLog(raw.source, problem=_LINKS_ELSEWHERE[format_], stray=True)
        yield from links.read(text, format_, raw.source) if links else [stray]
        return
    has_links = format_ is Format.TENHOU6_LINKS
    if format_ and (parts := split_games(text, format_)):
        lines = text.split("\n") if has_links else None
        for number, (line, part) in enumerate(parts, 1):
            seat = _seat_in(f"{lines[line - 1] if lines else ''} {_name(raw.source)}")
            data = part.encode(errors="replace")
            yield RawLog(f"{raw.source}/{number}", data, first_line=line, seat=seat)
    else:
        yield replace(raw, seat=_seat_in(text)) if has_links else raw


def _name(source: str) -> str:
    return re.split(r"[/\\]", source)[-1]


def _seat_in(link_or_name: str) -> int | None:
    found = _VIEWING_SEAT.search(link_or_name)
    return int(found[1]) if found else None


class _Links:
    """One connection for all the links of a command, made only if one needs it."""

    def __init__(self) -> None:
        self._fetcher: Fetcher | None = None

    def close(self) -> None:
        if self._fetcher:
            self._fetcher.close()

    def read(self, text: str, format_: Format, source: str) -> Iterator[RawLog]:
        """A link a line. `#json=` links are read together, as they may be one game's hands."""
        if format_ is Format.TENHOU6_LINKS:
            yield from _games(_log(source, text.encode(errors="replace")))
            return
        for number, line in enumerate(map(str.strip, text.replace("\ufeff", "").split("\n")), 1):
            if (kind := recognise(line)) is Format.TENHOU_LINKS:
                yield self._fetch(line)
            elif kind is Format.TENHOU6_LINKS:
                yield from self.read(line, kind, f"{source}/line {number}")
            elif kind is Format.MAJSOUL_LINKS:
                yield RawLog(_printable(line[:200]), problem=MAJSOUL_LINK)
            elif line and not line.startswith("#"):
                yield RawLog(
                    f"{source}/line {number}", problem="not a link or a log id", stray=True
                )

    def _fetch(self, link: str) -> RawLog:
        # `requests` is slow to import, and the crawler imports this module.
        from machiyomi.crawler.fetching import Fetcher

        self._fetcher = self._fetcher or Fetcher()
        log_id, seat = str(tenhou.log_id_in(link)), _seat_in(link)
        source = log_id if seat is None else f"{log_id}&tw={seat}"
        try:
            return RawLog(source, self._fetcher.get(log_id, link))
        except (MachiyomiError, OSError) as error:
            return RawLog(source, problem=f"cannot be fetched: {error}")


def _text(data: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read()


def _printable(name: object) -> str:
    return str(name).encode(errors="backslashreplace").decode()


def _walk(top: Path) -> Iterator[RawLog]:
    """Each folder is read once, however many links lead to it."""
    waiting, seen = [top], set()
    while waiting:
        path = waiting.pop()
        source, named = _printable(path), path is top
        try:
            if not path.is_dir():
                if named or path.is_file() or not path.exists():  # A broken link is worth a word.
                    yield from _entry(source, partial(path.open, "rb"), named, path=path)
            elif (folder := path.resolve()) not in seen:
                seen.add(folder)
                names = sorted((child.name for child in path.iterdir()), reverse=True)
                waiting += [path / name for name in names if not _HIDDEN.search(name)]
        except OSError as error:
            yield RawLog(source, problem=f"cannot be read: {error.strerror}")


def _entry(
    source: str, opener: Callable[[], Any], named: bool, depth: int = 0, path: Path | None = None
) -> Iterator[RawLog]:
    """The logs in one stream. Unless the user `named` it, one that is no log is a stray."""
    try:
        with io.BufferedReader(opener(), 8192) as stream:
            head = stream.peek()
            decompress = next((d for m, d in DECOMPRESSORS.items() if head.startswith(m)), None)
            if depth > _MAX_LAYERS:
                yield RawLog(source, problem="too many layers of compression")
            elif head[257:262] == b"ustar":
                yield from _tar(source, stream, depth)
            elif decompress:
                yield from _entry(source, partial(decompress, stream), named, depth + 1)
            elif path and head.startswith(b"SQLite format 3\0"):
                yield from _database(source, path, named, write_ahead=head[18:19] == b"\2")
            elif path and head.startswith((b"PK\3\4", b"PK\5\6")):
                yield from _zip(source, path, named)
            elif head.startswith((b"SQLite format 3\0", b"PK\3\4", *_OTHER_ARCHIVES)):
                yield RawLog(source, problem="cannot be read in place: unpack it first")
            elif named or _LOG_NAME.search(source):
                yield _log(source, stream.read(MAX_LOG_BYTES + 1))
            else:
                yield _log_or_stray(source, head, stream)
    except EOFError:
        yield RawLog(source, problem="cannot be read: it is cut short")
    except _DAMAGE as error:
        yield RawLog(source, problem=f"cannot be read: {getattr(error, 'strerror', '') or error}")


def _log_or_stray(source: str, head: bytes, stream: io.BufferedReader) -> RawLog:
    text = _text(head)
    if recognise(text) or text.lstrip().startswith(("{", "[")):  # JSON's keys come in any order.
        data = stream.read(MAX_LOG_BYTES + 1)
        if recognise(text) or recognise(_text(data)):
            return _log(source, data)
    return RawLog(source, problem=why_no_log(text), stray=True)


def _log(source: str, data: bytes) -> RawLog:
    if len(data) > MAX_LOG_BYTES:
        return RawLog(source, problem=TOO_LARGE)
    return RawLog(source, data, None if data else EMPTY)


def _tar(source: str, stream: io.BufferedReader, depth: int) -> Iterator[RawLog]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=BoundedHeader) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if member.isfile() and not _HIDDEN.search(member.name):
                opener = partial(archive.extractfile, member)
                yield from _entry(f"{source}/{_printable(member.name)}", opener, False, depth + 1)
        # tarfile takes a missing or bad header for the end; the real end is all zeros. Reading
        # on also makes the decompressor test its checksum.
        rest = archive.fileobj.read(1 << 20) if archive.fileobj else b""
        if not rest or rest.strip(b"\0"):
            raise tarfile.ReadError("the archive is damaged or cut short")


def _zip(source: str, path: Path, named: bool) -> Iterator[RawLog]:
    with zipfile.ZipFile(path) as archive:
        if "[Content_Types].xml" in archive.NameToInfo:
            yield RawLog(source, problem="not a log: an office document", stray=not named)
            return
        for member in archive.infolist():
            name = f"{source}/{member.filename}"
            if member.is_dir() or _HIDDEN.search(member.filename):
                continue
            # zipfile bounds the memory for deflate, but not for bzip2 or LZMA.
            if member.compress_type > zipfile.ZIP_DEFLATED and member.file_size > MAX_LOG_BYTES:
                yield RawLog(name, problem=TOO_LARGE)
            else:
                yield from _entry(name, partial(archive.open, member), False, 1)


def _database(source: str, path: Path, named: bool, write_ahead: bool) -> Iterator[RawLog]:
    """The downloaded rows of the crawler's store, or of a houou-logs or phoenix-logs database."""
    path = path.resolve()
    # Even read-only, SQLite makes files beside a write-ahead database unless it is immutable.
    idle = write_ahead and not Path(f"{path}-wal").exists()
    uri = sqlite_uri(path, mode="ro", immutable=int(idle))
    with closing(sqlite3.connect(uri, uri=True)) as database:
        columns = {row[1] for row in database.execute("PRAGMA table_info(logs)")}
        for key, content in _DATABASE_COLUMNS:
            if {key, content} <= columns:
                sound = "AND was_error IS NOT 1" if "was_error" in columns else ""
                for log_id, blob in database.execute(
                    f"SELECT {key}, CASE WHEN length({content}) <= {MAX_LOG_BYTES} "
                    f"THEN CAST({content} AS BLOB) END "
                    f"FROM logs WHERE length({content}) > 0 {sound}"
                ):
                    if blob is None:
                        yield RawLog(f"{source}/{log_id}", problem=TOO_LARGE)
                    else:
                        yield unpack(f"{source}/{log_id}", blob)
                return
    problem = "not a machiyomi, houou-logs or phoenix-logs database"
    yield RawLog(source, problem=problem, stray=not named)
