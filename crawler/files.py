"""Streams the logs out of files, folders, archives and databases, unpacking nothing to disk.

Contents decide what a file is. Names only help to tell a damaged log from a stray file.
"""

import io
import json
import lzma
import re
import sqlite3
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import zstandard

from machiyomi.common.sqlite import sqlite_uri
from machiyomi.crawler.raw import (
    MAX_LOG_BYTES,
    TOO_LARGE,
    RawLog,
    bytes_of,
    printable,
    text_of,
    undecodable,
    viewing_seat,
)
from machiyomi.crawler.streams import DECOMPRESSORS, BoundedHeader, Prefixed
from machiyomi.game.formats import EMPTY, Format, recognise, split_games, why_no_log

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
_OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!")
_DATABASE_COLUMNS = (("id", "log"), ("log_id", "log_content"))


def unpack(source: str, data: bytes) -> RawLog:
    """The one log that `data` holds, compressed or not."""
    entries = _entry(source, partial(io.BytesIO, data), named=True)
    return next(entries, RawLog(source, problem=EMPTY))


def walk(top: Path) -> Iterator[RawLog]:
    """Each folder is read once, however many links lead to it."""
    waiting, seen = [top], set()
    while waiting:
        path = waiting.pop()
        source, named = printable(path), path is top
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
                yield from _logs(source, stream.read(MAX_LOG_BYTES + 1), stream)
            else:
                yield from _logs_or_stray(source, head, stream)
    except EOFError:
        yield RawLog(source, problem="cannot be read: it is cut short")
    except UnicodeDecodeError as error:
        yield RawLog(source, problem=undecodable(error))
    except _DAMAGE as error:
        yield RawLog(source, problem=f"cannot be read: {getattr(error, 'strerror', '') or error}")


def _logs_or_stray(source: str, head: bytes, stream: io.BufferedReader) -> Iterator[RawLog]:
    text = text_of(head, "replace")
    if recognise(text):
        yield from _logs(source, stream.read(MAX_LOG_BYTES + 1), stream)
        return
    if text.lstrip().startswith(("{", "[")):  # JSON's keys come in any order.
        data = stream.read(MAX_LOG_BYTES + 1)
        if recognise(text := text_of(data, "replace")):
            yield from _logs(source, data, stream)
            return
    yield RawLog(source, problem=why_no_log(text), stray=True)


def _logs(source: str, data: bytes, rest: io.BufferedReader) -> Iterator[RawLog]:
    """`data` is a file's start, up to a byte over the limit for one log."""
    if len(data) <= MAX_LOG_BYTES:
        yield RawLog(source, data, None if data else EMPTY)
    elif recognise(text_of(data[: 1 << 16], "replace")) in (None, Format.MJLOG):
        yield RawLog(source, problem=TOO_LARGE)
    else:
        whole = io.BufferedReader(Prefixed(data, rest))
        yield from _many_games(source, io.TextIOWrapper(whole, json.detect_encoding(data)))


def _many_games(source: str, stream: io.TextIOWrapper) -> Iterator[RawLog]:
    """The games of a file that is too large for one log, holding only a few at a time."""
    text, first_line, number = "", 1, 0
    while len(text) <= MAX_LOG_BYTES:
        more = stream.read(MAX_LOG_BYTES // 2) + stream.readline(1 << 16)
        text += more
        parts = split_games(text) or [(1, text)]
        for line, part in parts[:-1] if more else parts:
            number += 1
            yield game_of_file(source, number, first_line + line - 1, part)
        if not more:
            return
        line, text = parts[-1]  # This game may go on.
        first_line += line - 1
    yield RawLog(f"{source}/{number + 1}" if number else source, problem=TOO_LARGE)


def game_of_file(source: str, number: int, first_line: int, text: str) -> RawLog:
    """One of the several in a file."""
    link = text.partition("\n")[0] if recognise(text) is Format.TENHOU6_LINKS else ""
    seat = viewing_seat(f"{link} {Path(source).name}")
    return RawLog(f"{source}/{number}", bytes_of(text), first_line=first_line, seat=seat)


def _tar(source: str, stream: io.BufferedReader, depth: int) -> Iterator[RawLog]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=BoundedHeader) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if member.isfile() and not _HIDDEN.search(member.name):
                opener = partial(archive.extractfile, member)
                yield from _entry(f"{source}/{printable(member.name)}", opener, False, depth + 1)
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
