"""Streams the logs out of files, folders, archives and databases, without unpacking anything.

Contents decide what a file is. Names only help to tell a damaged log from a stray file.
"""

import bz2
import gzip
import io
import json
import logging
import lzma
import re
import sqlite3
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import zstandard

from machiyomi.game.errors import MachiyomiError, MalformedLogError
from machiyomi.game.formats import parse_game
from machiyomi.game.record import Game

log = logging.getLogger(__name__)

MAX_LOG_BYTES = 4 << 20
TOO_LARGE = f"larger than {MAX_LOG_BYTES >> 20} MiB, the limit for one log"
EMPTY = "empty"
_MAX_LAYERS = 6  # A gzip member of a tar.xz is three layers deep.


def _unzstd(stream: Any) -> Any:
    return zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)


_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _unzstd,
    b"\x50\x2a\x4d\x18": _unzstd,  # The skippable frame that pzstd starts with.
}
_DAMAGE = (
    OSError,
    EOFError,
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
    r"\.(mjlog|xml|mjson|mjai|zip|tar|tgz)$|\.(mjlog|xml|jsonl?|tar)\.(gz|bz2|xz|zst)$"
    r"|\dgm-\w{4}-\d+-\w+(&tw=\d)?(\.(txt|log|gz|json))*$",
    re.IGNORECASE,
)
_LOG_START = re.compile(r'\s*(<.*<mjloggm|<mjloggm|[\[{].*"start_(game|kyoku)")', re.DOTALL)
_HIDDEN = re.compile(r"(^|[/\\])(\.[^./\\]|__MACOSX)")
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

    def text(self) -> str:
        if self.problem:
            raise MalformedLogError(self.problem)
        return _text(self.data)

    def game(self) -> Game:
        return parse_game(self.text(), self.rules)


def read_logs(paths: Iterable[Path | str], rules: str | None = None) -> Iterator[RawLog]:
    """Every log under `paths`, in a fixed order. A missing path fails before anything is read."""
    files = [Path(path) for path in paths]
    for path in files:
        if not path.exists():
            raise MachiyomiError(f"{path}: no such file or folder")
    logs = chain.from_iterable(_path(path, named=True, above=()) for path in files)
    return (replace(raw, rules=rules) for raw in logs)


def unpack(source: str, data: bytes) -> RawLog:
    """The one log that `data` holds, compressed or not."""
    entries = _entry(source, partial(io.BytesIO, data), named=True)
    return next(entries, RawLog(source, problem=EMPTY))


def _text(data: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read()


def _printable(name: object) -> str:
    return str(name).encode(errors="backslashreplace").decode()


def _path(path: Path, named: bool, above: tuple[Path, ...]) -> Iterator[RawLog]:
    source = _printable(path)
    try:
        if not path.is_dir():
            if named or path.is_file() or not path.exists():  # A broken link is worth a word.
                yield from _entry(source, partial(path.open, "rb"), named, path=path)
        elif (folder := path.resolve()) not in above:  # Links can make a loop.
            for name in sorted(child.name for child in path.iterdir()):
                if not _HIDDEN.search(name):
                    yield from _path(path / name, named=False, above=(*above, folder))
    except OSError as error:
        yield RawLog(source, problem=f"cannot be read: {error.strerror}")


def _entry(
    source: str, opener: Callable[[], Any], named: bool, depth: int = 0, path: Path | None = None
) -> Iterator[RawLog]:
    """The logs in one stream. Unless the user `named` it, one that is no log is passed over."""
    try:
        with io.BufferedReader(opener(), 8192) as stream:
            head = stream.peek()
            decompress = next((d for m, d in _DECOMPRESSORS.items() if head.startswith(m)), None)
            if depth > _MAX_LAYERS:
                yield RawLog(source, problem="too many layers of compression")
            elif head[257:262] == b"ustar":
                yield from _tar(source, stream, depth)
            elif decompress:
                yield from _entry(source, partial(decompress, stream), named, depth + 1)
            elif path and head.startswith(b"SQLite format 3\0"):
                yield from _database(source, path, named, write_ahead=head[18:19] == b"\2")
            elif path and head.startswith((b"PK\3\4", b"PK\5\6")):
                yield from _zip(source, path)
            elif head.startswith((b"SQLite format 3\0", b"PK\3\4", *_OTHER_ARCHIVES)):
                yield RawLog(source, problem="cannot be read in place: unpack it first")
            elif named or _LOG_NAME.search(source) or _LOG_START.match(_text(head)):
                yield _log(source, stream.read(MAX_LOG_BYTES + 1))
            else:
                log.debug("%s: passed over, not a log", source)
    except _DAMAGE as error:
        yield RawLog(source, problem=f"cannot be read: {getattr(error, 'strerror', '') or error}")


def _log(source: str, data: bytes) -> RawLog:
    if len(data) > MAX_LOG_BYTES:
        return RawLog(source, problem=TOO_LARGE)
    return RawLog(source, data, None if data else EMPTY)


def _tar(source: str, stream: io.BufferedReader, depth: int) -> Iterator[RawLog]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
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


def _zip(source: str, path: Path) -> Iterator[RawLog]:
    with zipfile.ZipFile(path) as archive:
        if "[Content_Types].xml" in archive.NameToInfo:  # An office document.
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
    uri = f"{path.as_uri()}?mode=ro&immutable={idle:d}"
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
    if named:
        yield RawLog(source, problem="not a machiyomi, houou-logs or phoenix-logs database")
