"""Replays logs against their own results, and says what became of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TypeVar

from machiyomi.common.workers import ordered_map
from machiyomi.crawler.collections import RawLog, read_logs
from machiyomi.game.errors import MachiyomiError, UnsupportedGameError
from machiyomi.game.record import Game
from machiyomi.game.replay import verify

T = TypeVar("T")
DUPLICATE = "a copy of an earlier game"
_LOGS_PER_TASK = 25


@dataclass(frozen=True, slots=True)
class Verdict:
    """The fields of one line of `check --json`."""

    source: str
    status: Literal["ok", "skipped", "error"]
    reason: str | None = None
    hands: int = 0
    wins: int = 0
    final_scores: Sequence[int] | None = None


class Stray(Verdict):
    """The verdict on a file in a folder that is no log."""


def refusal(source: str, error: Exception) -> Verdict:
    """The verdict on a log that raised `error`. Even a fault of ours costs only that log."""
    if isinstance(error, UnsupportedGameError):
        return Verdict(source, "skipped", str(error))
    expected = isinstance(error, MachiyomiError)
    return Verdict(source, "error", str(error) if expected else f"unexpected {error!r}")


def check(logs: Sequence[Path | str], jobs: int = 1, rules: str | None = None) -> Iterator[Verdict]:
    """A verdict for each log, in order. A game counts once: its later copies are skipped."""
    return (verdict for verdict, _ in examine(logs, _nothing, jobs, rules))


def examine(
    logs: Sequence[Path | str], write: Callable[[Game], T], jobs: int, rules: str | None
) -> Iterator[tuple[Verdict, T | None]]:
    """As `check`, with what `write` makes of each game that is ok."""
    stream = read_logs(logs, rules, strays=True)
    tasks = iter(lambda: list(islice(stream, _LOGS_PER_TASK)), [])
    seen: set[int | None] = set()
    for verdict, game_id, made in chain.from_iterable(
        ordered_map(partial(_check_all, write), tasks, jobs)
    ):
        if game_id is not None and game_id in seen:
            verdict, made = replace(verdict, status="skipped", reason=DUPLICATE), None
        seen.add(game_id)
        yield verdict, made


def _nothing(_: Game) -> None:
    return None


def _check_all(
    write: Callable[[Game], T], logs: list[RawLog]
) -> list[tuple[Verdict, int | None, T | None]]:
    return [_check_one(write, raw) for raw in logs]


def _check_one(write: Callable[[Game], T], raw: RawLog) -> tuple[Verdict, int | None, T | None]:
    if raw.stray:
        return Stray(raw.source, "skipped", raw.problem), None, None
    try:
        game = raw.game()
        verify(game)
        hands, wins = len(game.hands), game.win_count
        return Verdict(raw.source, "ok", None, hands, wins, game.final_scores), game.id, write(game)
    except Exception as error:
        return refusal(raw.source, error), None, None
