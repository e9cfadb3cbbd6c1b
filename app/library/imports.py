"""The queue of what the player gave, and what became of each."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO, NamedTuple

from machiyomi.app.library.database import Database

LARGEST_UPLOAD, LARGEST_LIBRARY = 100_000_000, 4_000_000_000
"""In bytes."""
MOST_REFUSALS = 50
"""Of one import. The rest are only counted."""


class Origin(StrEnum):
    DROPPED = "dropped"
    PASTED = "pasted"
    WATCHED = "watched"
    PLAYED = "played"
    SIMULATED = "simulated"
    LIBRARY = "library"


class Cause(StrEnum):
    NOT_A_LOG = "not_a_log"
    UNSUPPORTED = "unsupported"
    MAJSOUL_LINK = "majsoul_link"
    UNUSABLE = "unusable"


class Refusal(NamedTuple):
    source: str
    cause: str
    reason: str


@dataclass(frozen=True, slots=True)
class Import:
    id: int
    origin: str
    name: str
    file: str
    rules: str | None
    seat: int | None
    done: bool
    games: int
    copies: int
    refused: int
    last_game: int | None
    dismissed: bool


class Imports:
    def __init__(self, database: Database, inbox: Path) -> None:
        self._database = database
        self._inbox = inbox

    @contextmanager
    def receiving(self, name: str) -> Iterator[BinaryIO]:
        """A new file in the inbox, which is on the disk after the block, or gone if that fails."""
        self._inbox.mkdir(exist_ok=True)
        # The reader takes a seat from the end of a file's name.
        ending = re.sub(r"[^\w&=.-]", "_", name[-80:], flags=re.ASCII).rstrip(".")
        path = self._inbox / f"{uuid.uuid4().hex}_{ending}"
        try:
            with path.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def add(
        self,
        origin: Origin,
        name: str,
        file: str = "",
        rules: str | None = None,
        seat: int | None = None,
    ) -> int:
        """`file` is the name of one that was received, or the path of a watched one."""
        with self._database.transaction() as connection:
            added = connection.execute(
                "INSERT INTO imports (origin, name, file, rules, seat) VALUES (?, ?, ?, ?, ?)",
                (origin, name, file if origin == Origin.WATCHED else Path(file).name, rules, seat),
            )
        return added.lastrowid or 0

    def add_text(
        self, origin: Origin, text: str, rules: str | None = None, seat: int | None = None
    ) -> int:
        with self.receiving(origin) as file:
            file.write(text.encode(errors="replace"))
        return self.add(origin, "", file.name, rules, seat)

    def path(self, entry: Import) -> Path:
        return self._inbox / entry.file

    def get(self, number: int) -> Import | None:
        return next(iter(self._select("id = ?", number)), None)

    def waiting(self, limit: int = -1) -> list[Import]:
        """Oldest first."""
        return self._select("NOT dismissed AND NOT done ORDER BY id LIMIT ?", limit)

    def with_news(self) -> list[Import]:
        """Those that are done and did not simply add their games, newest first."""
        return self._select("NOT dismissed AND done ORDER BY id DESC")

    def _select(self, condition: str, *parameters: object) -> list[Import]:
        rows = self._database.rows(f"SELECT * FROM imports WHERE {condition}", *parameters)
        return [Import(**row) for row in rows]

    def refusals(self, entry: Import) -> list[Refusal]:
        query = "SELECT source, cause, reason FROM refusals WHERE import = ? ORDER BY rowid"
        return [Refusal(*row) for row in self._database.rows(query, entry.id)]

    def count_game(self, entry: Import, game: int, is_copy: bool) -> None:
        self._database.rows(
            "UPDATE imports SET games = games + ?, copies = copies + ?, last_game = ? WHERE id = ?",
            *(not is_copy, is_copy, game, entry.id),
        )

    def refuse(self, entry: Import, refusal: Refusal) -> None:
        query = "UPDATE imports SET refused = refused + 1 WHERE id = ? RETURNING refused"
        with self._database.transaction() as connection:
            if self._database.value(query, entry.id) <= MOST_REFUSALS:
                connection.execute("INSERT INTO refusals VALUES (?, ?, ?, ?)", (entry.id, *refusal))

    def finish(self, entry: Import) -> None:
        expects_copies = entry.origin in (Origin.WATCHED, Origin.PLAYED)
        self._database.rows(
            "UPDATE imports SET done = 1, dismissed = NOT (refused OR (copies AND NOT ?)) "
            "WHERE id = ?",
            *(expects_copies, entry.id),
        )
        if entry.file and entry.origin != Origin.WATCHED:
            self.path(entry).unlink(missing_ok=True)

    def stop(self) -> None:
        """Give up what has not been read yet, except a game that was played here."""
        for entry in self.waiting():
            if entry.origin != Origin.PLAYED:
                with suppress(PermissionError):  # On Windows, the file that is being read.
                    self.finish(entry)

    def dismiss(self) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE imports SET dismissed = 1 WHERE done")
            connection.execute(
                "DELETE FROM refusals WHERE import IN (SELECT id FROM imports WHERE done)"
            )

    def clear_inbox(self) -> None:
        """Delete what a kill left half received. No upload may be under way."""
        waiting = {entry.file for entry in self.waiting()}
        for path in self._inbox.glob("*"):
            if path.name not in waiting:
                path.unlink()
