"""The games in a user's logs, each once, for the commands that sum up many."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from machiyomi.crawler.collections import RawLog, read_logs
from machiyomi.game.record import Game
from machiyomi.logs.check import DUPLICATE, refusal

log = logging.getLogger(__name__)
_MOST_NAMED = 20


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
    logs: Sequence[str | Path], rules: str | None, skipped: Skipped, *outputs: Path
) -> Iterator[tuple[RawLog, Game]]:
    """`outputs` may lie among the logs. The pages that an earlier run left there are ignored."""
    seen: set[int] = set()
    for raw in read_logs(logs, rules, strays=True):
        is_page = raw.stray and raw.source.endswith(".html")
        if is_page and any(Path(raw.source).resolve().is_relative_to(o.resolve()) for o in outputs):
            continue
        try:
            game = raw.game()
        except Exception as error:
            skipped.add(raw.source, cause(error))
            continue
        if game.id in seen:
            skipped.add(raw.source, DUPLICATE)
        else:
            seen.add(game.id)
            yield raw, game
