"""What analysis made of each game: its review, and its share of the coach's report."""

import gzip
import json
from collections.abc import Sequence
from typing import NamedTuple

from machiyomi.analysis.coach.schema import Card, GameRecord
from machiyomi.analysis.schema import Review
from machiyomi.app.library.database import Database
from machiyomi.app.library.games import Entry


class Figures(NamedTuple):
    """Of the player's seat."""

    record: GameRecord
    worst: Sequence[Card]


class Analyses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def review(self, game: int, made_with: str | None = None) -> Review | None:
        """With `made_with`, only a review that was made so."""
        data = self._database.value(
            "SELECT data FROM reviews WHERE game = ? AND made_with = coalesce(?, made_with)",
            *(game, made_with),
        )
        return json.loads(gzip.decompress(data)) if data else None

    def keep_review(self, game: int, made_with: str, review: Review) -> None:
        text = json.dumps(review, separators=(",", ":"), check_circular=False)
        self._keep(game, made_with, gzip.compress(text.encode(), 6))

    def copy_review(self, game: int, other: "Analyses", its_game: int) -> None:
        query = "SELECT made_with, data FROM reviews WHERE game = ?"
        for made_with, data in other._database.rows(query, its_game):
            self._keep(game, made_with, data)

    def _keep(self, game: int, made_with: str, data: bytes) -> None:
        query = "REPLACE INTO reviews SELECT id, ?, ? FROM games WHERE id = ?"
        self._database.rows(query, made_with, data, game)

    def finish(self, entry: Entry, figures: Figures | None, problem: str | None = None) -> bool:
        """False, with nothing kept, if the game was removed or changed in the meantime."""
        record, worst = figures or (None, ())
        cost, mistakes = (record["cost"], record["mistakes"]) if record else (None, None)
        with self._database.transaction() as connection:
            if not self._database.rows(
                "UPDATE games SET analysed = revision, problem = ?, cost = ?, mistakes = ?, "
                "record = ? WHERE id = ? AND revision = ? RETURNING id",
                *(problem, cost, mistakes, record and json.dumps(record), entry.id, entry.revision),
            ):
                return False
            connection.execute("DELETE FROM pictures WHERE game = ?", (entry.id,))
            connection.executemany(
                "INSERT INTO pictures VALUES (?, ?, ?, ?)",
                [(entry.id, card["hand"], card["step"], json.dumps(card)) for card in worst],
            )
        return True

    def records(self) -> dict[int, GameRecord]:
        """By game, for the player's games whose analysis is up to date."""
        query = "SELECT id, record FROM games WHERE record IS NOT NULL AND analysed = revision"
        return {game: json.loads(record) for game, record in self._database.rows(query)}

    def picture(self, game: int, hand: int, step: int) -> Card | None:
        query = "SELECT data FROM pictures WHERE game = ? AND hand = ? AND step = ?"
        data = self._database.value(query, game, hand, step)
        return json.loads(data) if data else None
