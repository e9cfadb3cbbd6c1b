"""The drills' cards, their answers, and when each is due."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

import fsrs

from machiyomi.app.library.database import Database

RECENT_DAYS = 30
# With one step, a card that is answered right the first time waits days, and not minutes.
_SCHEDULER = fsrs.Scheduler(learning_steps=[timedelta(minutes=10)])
_IN_USE = "current AND NOT retired"


class Drill(StrEnum):
    MISTAKES = "mistakes"
    READING = "reading"


@dataclass(frozen=True, slots=True)
class Prompt:
    """A step of a review that is worth asking about."""

    seat: int
    hand: int
    step: int
    drill: str
    kind: str
    weight: float
    opponent: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Card(Prompt):
    id: int
    game: int
    current: bool
    retired: bool
    schedule: str | None
    due: float | None


_PROMPT_COLUMNS = ", ".join(field.name for field in fields(Prompt))


def _prompt(prompt: Prompt) -> list[object]:
    return [getattr(prompt, field.name) for field in fields(Prompt)]


class Tally(NamedTuple):
    due: int = 0
    new: int = 0
    later: int = 0
    answers: int = 0
    """In the last `RECENT_DAYS`, as is `correct`."""
    correct: int = 0


class Day(NamedTuple):
    date: date
    answers: int
    correct: int


class Cards:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set_prompts(self, game: int, prompts: Sequence[Prompt]) -> None:
        """The game's other cards rest, with their history, in case a later analysis wants them."""
        with self._database.transaction() as connection:
            connection.execute("UPDATE cards SET current = 0 WHERE game = ?", (game,))
            connection.executemany(
                f"INSERT INTO cards (game, {_PROMPT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (game, seat, hand, step, drill) DO UPDATE SET current = 1, "
                "kind = excluded.kind, weight = excluded.weight, opponent = excluded.opponent",
                [(game, *_prompt(prompt)) for prompt in prompts],
            )

    def get(self, card: int) -> Card | None:
        return next(iter(self._select("id = ?", card)), None)

    def of_game(self, game: int) -> list[Card]:
        return self._select("game = ?", game)

    def retired(self) -> list[Card]:
        return self._select("current AND retired ORDER BY id DESC")

    def next(self, drill: str, kind: str | None, now: datetime) -> Card | None:
        """The card that has been due the longest, or else the heaviest new one."""
        found = self._select(
            f"{_IN_USE} AND drill = ? AND kind = coalesce(?, kind) AND coalesce(due, 0) <= ? "
            "ORDER BY due NULLS LAST, weight DESC LIMIT 1",
            *(drill, kind, now.timestamp()),
        )
        return next(iter(found), None)

    def next_due(self, drill: str, kind: str | None = None) -> datetime | None:
        query = (
            f"SELECT min(due) FROM cards WHERE {_IN_USE} AND drill = ? AND kind = coalesce(?, kind)"
        )
        due = self._database.value(query, drill, kind)
        return datetime.fromtimestamp(due, UTC) if due else None

    def _select(self, condition: str, *parameters: object) -> list[Card]:
        rows = self._database.rows(f"SELECT * FROM cards WHERE {condition}", *parameters)
        return [Card(**row) for row in rows]

    def answer(self, card: Card, correct: bool, now: datetime) -> datetime:
        """Returns when the card is due. An answer before then is a second try, and is not kept."""
        with self._database.transaction() as connection:
            kept = self._database.value("SELECT schedule FROM cards WHERE id = ?", card.id)
            schedule = fsrs.Card.from_json(kept) if kept else fsrs.Card(card.id, due=now)
            if schedule.due <= now:
                rating = fsrs.Rating.Good if correct else fsrs.Rating.Again
                schedule, _ = _SCHEDULER.review_card(schedule, rating, now)
                self._schedule(card.id, schedule)
                connection.execute(
                    "INSERT INTO answers VALUES (?, ?, ?)", (card.id, now.timestamp(), correct)
                )
        return schedule.due

    def _schedule(self, card: int, schedule: fsrs.Card) -> None:
        query = "UPDATE cards SET schedule = ?, due = ? WHERE id = ?"
        self._database.rows(query, schedule.to_json(), schedule.due.timestamp(), card)

    def retire(self, card: int, retired: bool) -> None:
        self._database.rows("UPDATE cards SET retired = ? WHERE id = ?", retired, card)

    def tallies(self, drill: str, now: datetime) -> dict[str, Tally]:
        """By kind."""
        cards = self._database.rows(
            "SELECT kind, sum(coalesce(due <= ?, 0)), sum(due IS NULL), sum(coalesce(due > ?, 0)) "
            f"FROM cards WHERE {_IN_USE} AND drill = ? GROUP BY kind",
            *(now.timestamp(), now.timestamp(), drill),
        )
        answers = self._database.rows(
            "SELECT kind, count(*), sum(correct) FROM answers JOIN cards ON id = card "
            "WHERE drill = ? AND time > ? GROUP BY kind",
            *(drill, (now - timedelta(days=RECENT_DAYS)).timestamp()),
        )
        tallies = {kind: Tally(*counts) for kind, *counts in cards}
        for kind, count, correct in answers:
            tallies[kind] = tallies.get(kind, Tally())._replace(answers=count, correct=correct)
        return tallies

    def days(self, now: datetime) -> list[Day]:
        """The last `RECENT_DAYS` of the local calendar, today last."""
        rows = self._database.rows(
            "SELECT date(time, 'unixepoch', 'localtime'), count(*), sum(correct) FROM answers "
            "WHERE time > ? GROUP BY 1",
            (now - timedelta(days=RECENT_DAYS + 1)).timestamp(),
        )
        counts = {day: (count, correct) for day, count, correct in rows}
        today = now.astimezone().date()
        days = (today - timedelta(days=back) for back in reversed(range(RECENT_DAYS)))
        return [Day(day, *counts.get(day.isoformat(), (0, 0))) for day in days]

    def merge(self, game: int, other: "Cards", its_game: int, first_hand: int = 0) -> None:
        """Take in the cards of a copy of the game, which begins at the game's `first_hand`.

        Of two schedules, the later stands. A new card rests until an analysis asks for it.
        """
        last_answer = "SELECT coalesce(max(time), 0) FROM answers WHERE card = ?"
        with self._database.transaction() as connection:
            for theirs in other.of_game(its_game):
                moved = replace(theirs, hand=first_hand + theirs.hand)
                card = self._database.value(
                    f"INSERT INTO cards (game, {_PROMPT_COLUMNS}, retired, current) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT (game, seat, hand, step, "
                    "drill) DO UPDATE SET retired = retired OR excluded.retired RETURNING id",
                    *(game, *_prompt(moved), theirs.retired),
                )
                their_last = other._database.value(last_answer, theirs.id)
                if theirs.schedule and their_last > self._database.value(last_answer, card):
                    self._schedule(card, fsrs.Card.from_json(theirs.schedule))
                query = "SELECT ?, time, correct FROM answers WHERE card = ?"
                answers = other._database.rows(query, card, theirs.id)
                connection.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?)", answers)
