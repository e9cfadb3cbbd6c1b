"""The SQLite file, its version and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from machiyomi.common.errors import MachiyomiError

VERSION = 1
APPLICATION_ID = int.from_bytes(b"mchy")
_BUSY_SECONDS = 60


class Database:
    """One connection, which threads share. Each process opens its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            self._prepare()
        except sqlite3.Error as error:
            raise MachiyomiError(f"{path}: the library cannot be opened: {error}") from error

    def _prepare(self) -> None:
        if not self.rows("SELECT 1 FROM sqlite_master"):
            schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
            self._connection.executescript(
                f"PRAGMA auto_vacuum = FULL; BEGIN; {schema} PRAGMA user_version = {VERSION};"
                f"PRAGMA application_id = {APPLICATION_ID}; COMMIT;"
            )
        check_version(self._connection, str(self.path))
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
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


def check_version(connection: sqlite3.Connection, name: str) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise MachiyomiError(f"{name}: not a machiyomi library")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) != VERSION:
        raise MachiyomiError(
            f"{name}: a library of version {version}, and this machiyomi reads version {VERSION}; "
            "upgrade machiyomi"
        )
