"""The crawler's SQLite store. Every method that writes is one transaction."""

import gzip
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from machiyomi.common.locks import exclusive
from machiyomi.common.sqlite import sqlite_uri
from machiyomi.crawler.listings import is_south, page_stamp
from machiyomi.game.errors import MachiyomiError

STORE_VERSION = 1
AUTOMATIC_ATTEMPTS = 3
_APPLICATION_ID = int.from_bytes(b"mchy")
_SCHEMA = f"""
BEGIN;
CREATE TABLE logs (
    id TEXT PRIMARY KEY,
    is_south INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending',  -- pending, failed or stored
    failures INTEGER NOT NULL DEFAULT 0,
    cause TEXT,                              -- of the last failure
    log BLOB                                 -- gzip of the XML as it was served
);
CREATE INDEX logs_by_status ON logs (status, failures, id DESC, is_south);
CREATE TABLE pages (
    name TEXT PRIMARY KEY,
    listing TEXT NOT NULL,
    stamp TEXT NOT NULL,
    size INTEGER,       -- in the latest listing; NULL once it has left it
    size_read INTEGER,
    cause TEXT
);
CREATE TABLE listings (path TEXT PRIMARY KEY, asked_at REAL NOT NULL, cause TEXT);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {STORE_VERSION};
COMMIT;
"""
_SELECTED = "id BETWEEN :first AND :last AND is_south = coalesce(:south, is_south)"


@dataclass(frozen=True)
class Selection:
    """Which games to fetch. Both dates are included, and are the dates in the log ids."""

    since: date | None = None
    until: date | None = None
    south: bool | None = None

    def parameters(self) -> dict[str, object]:
        """Ids and page stamps begin with YYYYMMDD, and "~" sorts after whatever follows that."""
        return {
            "first": f"{self.since:%Y%m%d}" if self.since else "",
            "last": f"{self.until:%Y%m%d}~" if self.until else "~",
            "south": self.south,
        }


@contextmanager
def open_store(path: Path, write: bool) -> Iterator["Store"]:
    """Writing creates the store if need be, and keeps every other crawler out."""
    if not write and not path.exists():
        raise MachiyomiError(f"{path}: no such store")
    real = path.resolve()
    busy = f"another crawler is using {path}; Tenhou allows one connection"
    uri = sqlite_uri(real, mode="rwc" if write else "ro")
    try:
        with (
            exclusive(Path(f"{real}.lock"), busy) if write else nullcontext(),
            closing(sqlite3.connect(uri, uri=True)) as database,
        ):
            if write and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(_SCHEMA)
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise MachiyomiError(f"{path} is not a machiyomi store: choose another --store")
            if database.execute("PRAGMA user_version").fetchone()[0] > STORE_VERSION:
                raise MachiyomiError(f"{path} was made by a newer machiyomi")
            with _write_ahead(database) if write else nullcontext():
                yield Store(database)
    except sqlite3.Error as error:
        raise MachiyomiError(f"{path}: {error}") from error


@contextmanager
def _write_ahead(database: sqlite3.Connection) -> Iterator[None]:
    """Lets others read during a crawl or after a kill, and leaves a single file at rest."""
    database.execute("PRAGMA journal_mode = WAL")
    try:
        yield
    finally:
        with suppress(sqlite3.OperationalError):  # Someone is reading; the mode can stay.
            database.execute("PRAGMA journal_mode = DELETE")


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def is_new(self) -> bool:
        query = "SELECT 1 FROM logs UNION ALL SELECT 1 FROM listings"
        return not self._database.execute(query).fetchone()

    def claim_listing(self, path: str, interval: float) -> float:
        """Seconds until a listing may be asked for. If 0, the request is counted as of now."""
        now = time.time()
        query = "SELECT asked_at FROM listings WHERE path = ?"
        for (asked_at,) in self._database.execute(query, (path,)).fetchall():
            if abs(now - asked_at) < interval:
                return float(asked_at + interval - now)
        self._write("REPLACE INTO listings VALUES (?, ?, 'interrupted')", path, now)
        return 0

    def listing_failure(self, path: str) -> str | None:
        """Why the last request for a listing gave nothing, if it did."""
        query = "SELECT cause FROM listings WHERE path = ?"
        return next((cause for (cause,) in self._database.execute(query, (path,)).fetchall()), None)

    def save_listing(self, path: str, sizes: dict[str, int]) -> None:
        with self._database:
            self._database.execute("UPDATE listings SET cause = NULL WHERE path = ?", (path,))
            self._database.execute("UPDATE pages SET size = NULL WHERE listing = ?", (path,))
            self._database.executemany(
                "INSERT INTO pages (name, listing, stamp, size) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (name) DO UPDATE SET listing = excluded.listing, size = excluded.size",
                ((name, path, page_stamp(name), size) for name, size in sizes.items()),
            )

    def fail_listing(self, path: str, cause: str) -> None:
        self._write("UPDATE listings SET cause = ? WHERE path = ?", cause, path)

    def changed_pages(self, selection: Selection) -> list[tuple[str, str, int]]:
        """The name, stamp and size of each page that is unread at that size, newest first."""
        return self._database.execute(
            "SELECT name, stamp, size FROM pages WHERE size NOT NULL AND size IS NOT size_read "
            "AND stamp BETWEEN :first AND :last ORDER BY cause NOT NULL, stamp DESC",
            selection.parameters(),
        ).fetchall()

    def add_ids(self, log_ids: Iterable[str], page: str | None = None) -> None:
        """Make unknown ids pending, and mark the listed page that they came from as read."""
        with self._database:
            self._database.executemany(
                "INSERT OR IGNORE INTO logs (id, is_south) VALUES (?, ?)",
                ((log_id, is_south(log_id)) for log_id in log_ids),
            )
            update = "UPDATE pages SET size_read = size, cause = NULL WHERE name = ?"
            self._database.execute(update, (page,))

    def fail_page(self, name: str, cause: str) -> None:
        self._write("UPDATE pages SET cause = ? WHERE name = ?", cause, name)

    def pending_after(self, stamp: str, selection: Selection) -> int:
        """How many selected games wait that began after the hour or day `stamp`."""
        query = f"SELECT count(*) FROM logs WHERE status = 'pending' AND {_SELECTED} AND id > :end"
        parameters = {**selection.parameters(), "end": f"{stamp}~"}
        return int(self._database.execute(query, parameters).fetchone()[0])

    def wanted(self, selection: Selection, retry_all: bool) -> list[str]:
        """The ids to fetch: the untried, newest first, and then the failed."""
        rows = self._database.execute(
            f"SELECT id FROM logs WHERE status IN ('pending', 'failed') AND {_SELECTED} "
            "AND (:all OR failures < :attempts) ORDER BY failures, id DESC",
            {**selection.parameters(), "all": retry_all, "attempts": AUTOMATIC_ATTEMPTS},
        )
        return [log_id for (log_id,) in rows]

    def has_log(self, log_id: str) -> bool:
        query = "SELECT 1 FROM logs WHERE id = ? AND status = 'stored'"
        return bool(self._database.execute(query, (log_id,)).fetchone())

    def save_log(self, log_id: str, xml: bytes) -> None:
        update = "UPDATE logs SET status = 'stored', cause = NULL, log = ? WHERE id = ?"
        self._write(update, gzip.compress(xml, mtime=0), log_id)

    def fail_log(self, log_id: str, cause: str) -> None:
        self._write(
            "UPDATE logs SET status = 'failed', failures = failures + 1, cause = ? WHERE id = ?",
            cause,
            log_id,
        )

    def counts(self, selection: Selection) -> dict[str, int]:
        query = f"SELECT status, count(*) FROM logs WHERE {_SELECTED} GROUP BY status"
        rows = self._database.execute(query, selection.parameters())
        return {"stored": 0, "pending": 0, "failed": 0} | dict(rows.fetchall())

    def failures(self, selection: Selection) -> list[tuple[str, str]]:
        """Each listing, page and game whose last attempt failed, with the cause."""
        return self._database.execute(
            "SELECT path, cause FROM listings WHERE cause NOT NULL UNION ALL "
            "SELECT name, cause FROM pages WHERE cause NOT NULL AND size NOT NULL UNION ALL "
            f"SELECT id, cause FROM logs WHERE status = 'failed' AND {_SELECTED}",
            selection.parameters(),
        ).fetchall()

    def _write(self, statement: str, *parameters: object) -> None:
        with self._database:
            self._database.execute(statement, parameters)
