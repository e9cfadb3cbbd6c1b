"""What an extraction knows of each log and game, kept on disk so that memory stays flat."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto

from machiyomi.common.sqlite import scratch_database


class LogStatus(Enum):
    NEW = auto()
    DONE = auto()  # An earlier run put its game in the tables.
    OUTDATED = auto()  # As DONE, but with other `--rules` or with fewer columns.
    REFUSED = auto()  # An earlier run could not use it.
    REPEATED = auto()  # This run has met the same bytes already.


class Index:
    """Lasts one run: it is rebuilt from the shards' records, which are the truth."""

    def __init__(self, rules: str) -> None:
        self._rules = rules
        self._database = scratch_database(
            "CREATE TABLE games (id INTEGER PRIMARY KEY, shard, outdated, wanted DEFAULT 0)",
            "CREATE TABLE logs (fingerprint INTEGER PRIMARY KEY, game, met DEFAULT 0)",
            "CREATE INDEX games_by_shard ON games (shard)",
        )

    def close(self) -> None:
        self._database.close()

    def add_games(self, shard: int, rules_by_game: Mapping[int, str | None]) -> None:
        rows = ((game, shard, rules != self._rules) for game, rules in rules_by_game.items())
        insert = "INSERT INTO games (id, shard, outdated) VALUES (?, ?, ?)"
        self._database.executemany(f"{insert} ON CONFLICT DO UPDATE SET outdated = 0", rows)

    def add_earlier_logs(self, logs: Iterable[tuple[int, int | None]]) -> None:
        self._database.executemany("REPLACE INTO logs (fingerprint, game) VALUES (?, ?)", logs)

    def forget_lost_games(self) -> None:
        """Make a log new again if its game is in no shard. Call before meeting any log."""
        self._database.execute(
            "DELETE FROM logs WHERE game IS NOT NULL AND game NOT IN (SELECT id FROM games)"
        )

    def meet(self, fingerprint: int) -> tuple[LogStatus, int | None]:
        """Note that this run has a log, and return its status and, if known, its game."""
        query = "SELECT game, met FROM logs WHERE fingerprint = ?"
        row = self._database.execute(query, (fingerprint,)).fetchone()
        self._database.execute("REPLACE INTO logs VALUES (?, NULL, 1)", (fingerprint,))
        if row is None:
            return LogStatus.NEW, None
        game, met = row
        if met:
            return LogStatus.REPEATED, None
        if game is None:
            return LogStatus.REFUSED, None
        return LogStatus.DONE if self.shard_to_update(game) is None else LogStatus.OUTDATED, game

    def shard_to_update(self, game: int) -> int | None:
        """The shard of a stored game whose rows are outdated."""
        query = "SELECT shard FROM games WHERE id = ? AND outdated"
        row = self._database.execute(query, (game,)).fetchone()
        return int(row[0]) if row else None

    def mark_outdated(self, game: int) -> None:
        self._database.execute("UPDATE games SET outdated = 1 WHERE id = ?", (game,))

    def supersede(self, game: int, fuller: int) -> tuple[int, bool]:
        """Forget a stored game, whose logs now stand for `fuller`. Return its shard, and whether
        it was wanted."""
        query = "SELECT shard, wanted FROM games WHERE id = ?"
        shard, wanted = self._database.execute(query, (game,)).fetchone()
        self._database.execute("DELETE FROM games WHERE id = ?", (game,))
        self._database.execute("UPDATE logs SET game = ? WHERE game = ?", (fuller, game))
        return shard, bool(wanted)

    def games_in(self, shard: int) -> list[int]:
        rows = self._database.execute("SELECT id FROM games WHERE shard = ?", (shard,))
        return [game for (game,) in rows]

    def has(self, game: int) -> bool:
        return bool(self._database.execute("SELECT 1 FROM games WHERE id = ?", (game,)).fetchone())

    def want(self, game: int) -> bool:
        """Note that this run has a log of a stored game. True the first time only."""
        update = "UPDATE games SET wanted = 1 WHERE id = ? AND NOT wanted"
        return self._database.execute(update, (game,)).rowcount == 1

    def game_count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM games").fetchone()[0])

    def stale_shards(self) -> Iterator[tuple[int, list[int]]]:
        """Each shard holding a game that this run has no log of, and the games it should keep."""
        for (shard,) in self._database.execute("SELECT DISTINCT shard FROM games WHERE NOT wanted"):
            query = "SELECT id FROM games WHERE shard = ? AND wanted"
            yield shard, [game for (game,) in self._database.execute(query, (shard,))]
