"""Replays logs against their own results, and says what became of each."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from machiyomi.common.console import one_line
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.progress import progress
from machiyomi.common.sqlite import scratch_database
from machiyomi.common.workers import map_in_batches
from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.raw import RawLog
from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.replay import verify
from machiyomi.logs.copies import Copies, Outline, real_names

DUPLICATE = "a copy of an earlier game"
LOGS_PER_TASK = 25


@dataclass(frozen=True, slots=True)
class Verdict:
    """The fields of one line of `check --json`."""

    source: str
    status: Literal["ok", "skipped", "error"]
    reason: str | None = None
    hands: int = 0
    wins: int = 0
    final_scores: Sequence[int] | None = None

    def __str__(self) -> str:
        return one_line(f"{self.source}: {self.status}: {self.reason}")


class Stray(Verdict):
    """The verdict on a file in a folder that is no log."""


def refusal(source: str, error: Exception) -> Verdict:
    """The verdict on a log that raised `error`. Even a fault of ours costs only that log."""
    if isinstance(error, UnsupportedGameError):
        return Verdict(source, "skipped", str(error))
    expected = isinstance(error, MachiyomiError)
    return Verdict(source, "error", str(error) if expected else f"unexpected {error!r}")


def check(logs: Sequence[Path | str], jobs: int = 1, rules: str | None = None) -> Iterator[Verdict]:
    """A verdict for each log, in order. Of a game's copies, all but the fullest are skipped."""
    raws = read_logs(logs, rules, strays=True)
    return (verdict for verdict, _ in examine(raws, jobs, keep_logs=False))


def examine(
    raws: Iterable[RawLog], jobs: int = 1, games: int | None = None, keep_logs: bool = True
) -> Iterator[tuple[Verdict, RawLog | None]]:
    """As `check`, with each log that is ok. Reading stops once there are enough `games`.

    A game's fullest copy may come last, so nothing is yielded until all have been read.
    """
    stream, size = progress(raws, "logs checked"), LOGS_PER_TASK if games is None else 1
    with closing(_Findings()) as findings:
        for finding, outline in map_in_batches(partial(_check_one, keep_logs), stream, jobs, size):
            findings.add(finding, outline)
            if findings.games == games:
                break
        for finding in findings:
            yield finding.verdict, finding.raw()


@dataclass
class _Finding:
    verdict: Verdict
    names: tuple[str, ...] = ()
    seat: int | None = None
    packed: bytes = b""
    """The `RawLog`, pickled and compressed."""

    def raw(self) -> RawLog | None:
        if not self.packed:
            return None
        raw: RawLog = pickle.loads(zlib.decompress(self.packed))
        return replace(raw, names=self.names, seat=self.seat)

    def take_place_of(self, lesser: "_Finding", reason: str) -> None:
        """Who played, and whose game it is, may be known only to the lesser copy."""
        self.names = max(self.names, lesser.names, key=real_names)
        self.seat = lesser.seat if self.seat is None else self.seat
        lesser.verdict = replace(lesser.verdict, status="skipped", reason=reason)
        lesser.packed = b""


class _Findings:
    """Of each log in turn. They wait in a scratch file, so memory stays flat."""

    def __init__(self) -> None:
        self.games = 0
        self._count = 0
        self._copies = Copies()
        self._database = scratch_database(
            "CREATE TABLE findings (number INTEGER PRIMARY KEY, finding)"
        )

    def close(self) -> None:
        self._copies.close()
        self._database.close()

    def __iter__(self) -> Iterator[_Finding]:
        return map(self._get, range(self._count))

    def add(self, finding: _Finding, outline: Outline | None) -> None:
        if outline:
            self._settle_copies(finding, outline)
        self._put(self._count, finding)
        self._count += 1

    def _settle_copies(self, finding: _Finding, outline: Outline) -> None:
        meeting = self._copies.meet(self._count, outline)
        if meeting.holder is not None:
            holder = self._get(meeting.holder)
            holder.take_place_of(finding, DUPLICATE)
            self._put(meeting.holder, holder)
            return
        self.games += 1 - len(meeting.replaced)
        for number in meeting.replaced:
            lesser = self._get(number)
            finding.take_place_of(lesser, f"{finding.verdict.source} is a fuller copy")
            self._put(number, lesser)

    def _get(self, number: int) -> _Finding:
        query = "SELECT finding FROM findings WHERE number = ?"
        finding: _Finding = pickle.loads(self._database.execute(query, (number,)).fetchone()[0])
        return finding

    def _put(self, number: int, finding: _Finding) -> None:
        row = number, pickle.dumps(finding)
        self._database.execute("REPLACE INTO findings VALUES (?, ?)", row)


def _check_one(keep_log: bool, raw: RawLog) -> tuple[_Finding, Outline | None]:
    if raw.stray:
        return _Finding(Stray(raw.source, "skipped", raw.problem)), None
    try:
        game = raw.game()
        verify(game)
    except Exception as error:
        return _Finding(refusal(raw.source, error)), None
    verdict = Verdict(raw.source, "ok", None, len(game.hands), game.win_count, game.final_scores)
    packed = zlib.compress(pickle.dumps(raw), 1) if keep_log else b""
    return _Finding(verdict, game.names, game.header.seat, packed), Outline.of(game)
