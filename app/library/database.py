"""The SQLite file, its version and its transactions."""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.sqlite import sqlite_uri

VERSION = 1
_SIGNATURE = b"mchy"
"""As SQLite's application id."""
_SAFE_WRITES = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
_STORAGE_FAULTS = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_READONLY,
)
_BUSY_SECONDS = 60


class Database:
    """One connection, which threads share. Each process opens its own."""

    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        uri = sqlite_uri(path.absolute(), immutable=int(read_only))
        try:
            self._connection = sqlite3.connect(
                uri, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
            self._connection.row_factory = sqlite3.Row
            if not (read_only or self.rows("SELECT 1 FROM sqlite_master")):
                self._create()
            self._check_version()
            self._connection.executescript(_SAFE_WRITES)
        except sqlite3.Error as error:
            raise MachiyomiError(f"{path}: the library cannot be opened: {error}") from error

    def _create(self) -> None:
        schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        self._connection.executescript(
            f"PRAGMA auto_vacuum = FULL; BEGIN; {schema} PRAGMA user_version = {VERSION};"
            f"PRAGMA application_id = {int.from_bytes(_SIGNATURE)}; COMMIT;"
        )

    def _check_version(self) -> None:
        if self.value("PRAGMA application_id") != int.from_bytes(_SIGNATURE):
            raise MachiyomiError(f"{self.path}: not a machiyomi library")
        if (version := self.value("PRAGMA user_version")) != VERSION:
            raise MachiyomiError(
                f"{self.path}: a library of version {version}, and this machiyomi reads version "
                f"{VERSION}; upgrade machiyomi"
            )

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    @property
    def changes(self) -> object:
        """Another value whenever another process has written."""
        return self.value("PRAGMA data_version")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block is written, or none. A block within another belongs to that one."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection


def is_library(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and header[68:] == _SIGNATURE


def is_storage_fault(error: Exception) -> bool:
    """Whether the same work may succeed later, as when the disk is full."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in _STORAGE_FAULTS
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
