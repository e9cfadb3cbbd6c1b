"""The games in a user's logs, each once, for the commands that sum up many."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from machiyomi.common.errors import MachiyomiError
from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.raw import RawLog
from machiyomi.game.record import Game
from machiyomi.logs.check import examine, refusal
from machiyomi.logs.copies import Outline

log = logging.getLogger(__name__)
_MOST_NAMED = 20
_MOST_SEARCHED = 1000


class Skipped:
    """The logs that were left out. All are counted, and the first few kept and logged."""

    def __init__(self) -> None:
        self.count = 0
        self.first: list[dict[str, str]] = []

    def add(self, source: str, reason: str) -> None:
        self.count += 1
        if self.count <= _MOST_NAMED:
            self.first.append({"source": source, "reason": reason})
            log.warning("skipped %s: %s", source, reason)
        elif self.count == _MOST_NAMED + 1:
            log.warning("more logs are skipped, and only counted from here on")


def cause(error: Exception) -> str:
    return refusal("", error).reason or ""


def distinct_games(
    logs: Sequence[str | Path],
    rules: str | None,
    skipped: Skipped,
    *outputs: Path,
    most: int | None = None,
    jobs: int = 1,
) -> Iterator[tuple[RawLog, Game]]:
    """The fullest sound copy of each game. Reading stops once there are `most` games.

    `outputs` may lie among the logs. The pages that an earlier run left there are ignored.
    """
    raws = (raw for raw in read_logs(logs, rules, strays=True) if not _is_page(raw, outputs))
    for verdict, raw in examine(raws, jobs, most):
        if raw is None:
            skipped.add(verdict.source, verdict.reason or "")
        else:
            yield raw, raw.game()


def _is_page(raw: RawLog, outputs: Sequence[Path]) -> bool:
    if not (raw.stray and raw.source.endswith(".html")):
        return False
    return any(Path(raw.source).resolve().is_relative_to(each.resolve()) for each in outputs)


def fullest_copy(raw: RawLog, collection: str | Path) -> RawLog:
    """`raw`, or a better copy of its game among the first logs of the file or folder it is in."""
    is_its_file = os.path.isfile(collection) and raw.source.startswith(str(Path(collection)))  # noqa: PTH113
    if not (is_its_file or os.path.isdir(collection)) or (wanted := _outline(raw)) is None:  # noqa: PTH112
        return raw  # Links and pipes cannot be read twice.
    copies = [
        other
        for other in islice(read_logs([collection], raw.rules), _MOST_SEARCHED)
        if (outline := _outline(other)) and not wanted.moves.keys().isdisjoint(outline.moves)
    ]
    sound = [each for _, each in examine([raw, *copies]) if each]
    holders = (each for each in sound if Outline.of(each.game()).holds(wanted))
    return next(holders, sound[0] if sound else raw)


def _outline(raw: RawLog) -> Outline | None:
    with suppress(MachiyomiError):
        return Outline.of(raw.game())
    return None
