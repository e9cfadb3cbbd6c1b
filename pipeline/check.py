"""Replays logs against their own results, and says what became of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from machiyomi.crawler.collections import RawLog, read_logs
from machiyomi.game.errors import MachiyomiError, UnsupportedGameError
from machiyomi.game.replay import verify
from machiyomi.pipeline.workers import ordered_map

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


def refusal(source: str, error: Exception) -> Verdict:
    """The verdict on a log that raised `error`. Even a fault of ours costs only that log."""
    if isinstance(error, UnsupportedGameError):
        return Verdict(source, "skipped", str(error))
    expected = isinstance(error, MachiyomiError)
    return Verdict(source, "error", str(error) if expected else f"unexpected {error!r}")


def check(logs: Sequence[Path], jobs: int = 1) -> Iterator[Verdict]:
    """A verdict for each log, in order. A game counts once: its later copies are skipped."""
    stream = read_logs(logs)
    tasks = iter(lambda: list(islice(stream, _LOGS_PER_TASK)), [])
    seen: set[int] = set()
    for verdict, game_id in chain.from_iterable(ordered_map(_check_all, tasks, jobs)):
        yield replace(verdict, status="skipped", reason=DUPLICATE) if game_id in seen else verdict
        if game_id is not None:
            seen.add(game_id)


def _check_all(logs: list[RawLog]) -> list[tuple[Verdict, int | None]]:
    return [_check_one(raw) for raw in logs]


def _check_one(raw: RawLog) -> tuple[Verdict, int | None]:
    try:
        game = raw.game()
        verify(game)
        hands, wins = len(game.hands), game.win_count
        return Verdict(raw.source, "ok", None, hands, wins, game.final_scores), game.id
    except Exception as error:
        return refusal(raw.source, error), None
