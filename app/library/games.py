"""The games, their logs and their analyses."""

import gzip
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from machiyomi.analysis.coach.players import folded
from machiyomi.app.library.database import Database

NOT_MINE = -1
_DATE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d")


class Site(StrEnum):
    TENHOU = "tenhou"
    MAJSOUL = "majsoul"
    PLAYED = "played"
    SIMULATED = "simulated"
    OTHER = "other"


class Log(NamedTuple):
    """The fields of a `RawLog` that are needed to read it again."""

    source: str
    rules: str | None
    seat: int | None
    data: bytes


@dataclass(frozen=True, slots=True)
class Facts:
    """What a log says of its game."""

    title: str
    site: str
    date: str | None
    """Such as `2024-04-01 21:00`."""
    winds: int
    names: list[str]
    places: list[int] | None
    seen_from: int | None
    one_seat: bool


@dataclass(frozen=True, slots=True)
class Entry(Facts):
    """A game in the list. schema.sql explains the fields."""

    id: int
    added: str
    chosen_seat: int | None
    seat: int | None
    revision: int
    analysed: int
    problem: str | None
    cost: float | None
    mistakes: int | None

    @property
    def when(self) -> str:
        return self.date or self.added

    @property
    def waits(self) -> bool:
        return self.analysed != self.revision

    @property
    def place(self) -> int | None:
        return self.places[self.seat] if self.places and self.seat is not None else None

    @property
    def is_sound(self) -> bool:
        """For one from another library, which would otherwise break every list that it is in."""
        dates = (_DATE.fullmatch(date) for date in (self.when, self.added))
        seats = {self.seen_from, None if self.chosen_seat == NOT_MINE else self.chosen_seat}
        return all(dates) and len(self.names) == 4 and seats <= {None, 0, 1, 2, 3}

    def own_seat(self, names: Collection[str]) -> int | None:
        """Which seat is the player's, given their names."""
        if self.chosen_seat is not None:
            return None if self.chosen_seat == NOT_MINE else self.chosen_seat
        if self.one_seat:
            return self.seen_from
        mine = set(map(folded, names))
        seats = [seat for seat, name in enumerate(self.names) if folded(name) in mine]
        if len(seats) == 1:
            return seats[0]
        if self.seen_from is None:
            return None
        # A link to someone else's game has a seat too, so names decide where there are any.
        names_tell = names and self.names[self.seen_from].strip()
        return self.seen_from if self.seen_from in seats or not names_tell else None


_COLUMNS = ", ".join(field.name for field in fields(Entry))


def _entry(row: sqlite3.Row) -> Entry:
    lists = {name: json.loads(row[name]) for name in ("names", "places")}
    return Entry(**dict(row) | lists)


def _columns(facts: Facts) -> dict[str, object]:
    values = {field.name: getattr(facts, field.name) for field in fields(Facts)}
    return values | {name: json.dumps(values[name]) for name in ("names", "places")}


class Games:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Entry]:
        return self._select("1")

    def get(self, game: int) -> Entry | None:
        return next(iter(self._select("id = ?", game)), None)

    def with_keys(self, keys: Collection[int]) -> list[Entry]:
        sharing = "SELECT game FROM keys WHERE key IN (SELECT value FROM json_each(?))"
        return self._select(f"id IN ({sharing}) ORDER BY id", json.dumps(list(keys)))

    def next_to_analyse(self, wanted: int) -> Entry | None:
        """The game `wanted`, or else those that have no review yet, and the latest first."""
        order = "id = ? DESC, analysed = 0 DESC, id DESC"
        found = self._select(f"analysed != revision ORDER BY {order} LIMIT 1", wanted)
        return next(iter(found), None)

    def _select(self, condition: str, *parameters: object) -> list[Entry]:
        query = f"SELECT {_COLUMNS} FROM games WHERE {condition}"
        return list(map(_entry, self._database.rows(query, *parameters)))

    def add(self, facts: Facts, log: Log, keys: Collection[int], added: str | None = None) -> int:
        values = _columns(facts) | {"added": added or datetime.now().isoformat(" ", "minutes")}
        with self._database.transaction() as connection:
            game: int = self._database.value(
                f"INSERT INTO games ({', '.join(values)}) "
                f"VALUES ({', '.join('?' * len(values))}) RETURNING id",
                *values.values(),
            )
            packed = log._replace(data=gzip.compress(log.data, 6))
            connection.execute("INSERT INTO logs VALUES (?, ?, ?, ?, ?)", (game, *packed))
            connection.executemany("INSERT INTO keys VALUES (?, ?)", [(key, game) for key in keys])
        return game

    def change_facts(self, game: int, facts: Facts) -> None:
        values = _columns(facts)
        changes = ", ".join(f"{name} = ?" for name in values)
        self._database.rows(f"UPDATE games SET {changes} WHERE id = ?", *values.values(), game)

    def remove(self, games: Sequence[int]) -> None:
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM games WHERE id = ?", [(game,) for game in games])

    def log(self, game: int) -> Log | None:
        query = "SELECT source, rules, seat, data FROM logs WHERE game = ?"
        rows = self._database.rows(query, game)
        return Log(*rows[0])._replace(data=gzip.decompress(rows[0]["data"])) if rows else None

    def _find_seats(self, entries: Sequence[Entry], names: Collection[str]) -> None:
        """A game whose seat changes loses its figures and cards until it is analysed again."""
        with self._database.transaction() as connection:
            for entry in entries:
                if (seat := entry.own_seat(names)) != entry.seat:
                    connection.execute(
                        "UPDATE games SET seat = ?, revision = revision + 1, "
                        "cost = NULL, mistakes = NULL, record = NULL WHERE id = ?",
                        (seat, entry.id),
                    )
                    connection.execute("UPDATE cards SET current = 0 WHERE game = ?", (entry.id,))

    def choose_seat(self, game: int, seat: int | None, names: Collection[str]) -> None:
        """None leaves it to the names."""
        with self._database.transaction() as connection:
            connection.execute("UPDATE games SET chosen_seat = ? WHERE id = ?", (seat, game))
            self._find_seats(self._select("id = ?", game), names)

    def change_names(self, before: Collection[str], names: Collection[str]) -> None:
        """A new name also claims the games that the player had called someone else's."""
        new = set(map(folded, names)) - set(map(folded, before))
        with self._database.transaction():
            for entry in self._select("chosen_seat = ?", NOT_MINE):
                if not new.isdisjoint(map(folded, entry.names)):
                    self.choose_seat(entry.id, None, names)
            self._find_seats(self.all(), names)

    def disown_unknown(self) -> None:
        self._database.rows("UPDATE games SET chosen_seat = ? WHERE seat IS NULL", NOT_MINE)

    def analyse_again(self, game: int | None = None) -> None:
        """Every game, unless one is given. A review that still holds is not made again."""
        self._database.rows(
            "UPDATE games SET revision = revision + 1 WHERE id = coalesce(?, id)", game
        )


def likely_names(entries: Sequence[Entry]) -> list[tuple[str, int]]:
    """The names in the games whose player is unknown, each with its number of games.

    The commonest come first, and of those the ones from whose seat a log is seen.
    """
    unknown = [entry for entry in entries if entry.seat is None and entry.chosen_seat is None]
    viewers = {entry.names[entry.seen_from] for entry in unknown if entry.seen_from is not None}
    names = (name for entry in unknown for name in entry.names if entry.names.count(name) == 1)
    counts = Counter(name for name in names if name.strip())
    return sorted(counts.items(), key=lambda each: (-each[1], each[0] not in viewers))
