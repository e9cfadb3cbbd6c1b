"""Logs in, sharded Parquet tables out. docs/scale.md states the guarantees.

This process reads the logs and writes the shards, both in a fixed order. Workers only turn bytes
into bytes, so they need no access to storage and the tables never depend on how many there are.
"""

import hashlib
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from machiyomi.common.progress import progress
from machiyomi.crawler.collections import RawLog, read_logs
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.game.errors import MachiyomiError
from machiyomi.pipeline.check import Verdict, refusal
from machiyomi.pipeline.extract.index import Index, Standing
from machiyomi.pipeline.extract.shards import ShardFolder, encode, only_games
from machiyomi.pipeline.workers import ordered_map

log = logging.getLogger(__name__)

LOGS_PER_SHARD = 500
_BYTES_PER_SHARD = 64 << 20  # Of logs. Only a run of freakishly large ones reaches it.


@dataclass
class Summary:
    games: int = 0  # In the tables now.
    new: int = 0  # Added by this run.
    duplicates: int = 0  # Logs of a game that an earlier log of this run holds.
    skipped: int = 0  # Sound logs of another kind of game.
    errors: int = 0
    removed: int = 0  # Games of an earlier run that none of these logs holds.

    def __str__(self) -> str:
        return (
            f"{self.games:,} games ({self.new:,} new, {self.removed:,} removed); logs left out: "
            f"{self.duplicates:,} duplicates, {self.skipped:,} skipped, {self.errors:,} with errors"
        )


@dataclass
class _Batch:
    retry: bool
    logs: dict[int, RawLog] = field(default_factory=dict)  # By fingerprint.
    size: int = 0


@dataclass(frozen=True)
class _Shard:
    retry: bool
    outcomes: dict[int, int | Verdict]  # By fingerprint: the log's game, or why it has none.
    files: dict[str, bytes]


def extract(
    logs: Sequence[Path],
    out: Path | str,
    jobs: int,
    scheduler: str | None = None,
    *,
    append: bool = False,
) -> Summary:
    """Make the tables in `out` hold each usable game of `logs` once, doing only what is missing.

    Games from earlier runs that `logs` no longer holds are removed, unless `append` is set.
    """
    stream = progress(read_logs(logs), "logs read")
    folder = ShardFolder(out)
    try:
        with folder.lock(), closing(Index()) as index:
            run = _Run(folder, index)
            for shard in ordered_map(_build, run.batches(stream), jobs, scheduler):
                run.commit(shard)
            summary = run.summary
            if not summary.games:
                raise MachiyomiError(
                    f"no usable game in {', '.join(map(str, logs))} "
                    f"({summary.skipped:,} logs skipped, {summary.errors:,} with errors)"
                )
            if append:
                summary.games = index.game_count()
            elif removed := index.game_count() - summary.games:
                log.warning("removing %d games that are not in these logs (see --append)", removed)
                summary.removed = removed
                for number, games in index.stale_shards():
                    folder.keep_games(number, games)
            return summary
    except sqlite3.OperationalError as error:
        raise MachiyomiError(f"cannot keep a scratch index in TMPDIR: {error}") from error


class _Run:
    def __init__(self, folder: ShardFolder, index: Index) -> None:
        self.summary = Summary()
        self._folder = folder
        self._index = index
        self._next_shard = 0
        for number, record in folder.recover():
            index.add_games(number, record.games)
            index.add_earlier_logs(record.logs)
            self._next_shard = number + 1
        index.forget_lost_games()

    def batches(self, logs: Iterable[RawLog]) -> Iterator[_Batch]:
        """The logs that need work.

        Those refused before get another try, as a newer release may read them. They travel apart,
        so that a resumed run cuts its shards exactly where a clean run does.
        """
        filling = {retry: _Batch(retry) for retry in (False, True)}
        for raw in logs:
            if raw.problem:
                self._refuse(Verdict(raw.source, "error", raw.problem))
                continue
            fingerprint = int.from_bytes(hashlib.sha256(raw.data).digest()[:8], signed=True)
            standing, game = self._index.meet(fingerprint)
            if standing is Standing.REPEATED:
                self.summary.duplicates += 1
            elif game is not None:
                self._count(game)
            else:
                batch = filling[standing is Standing.REFUSED]
                batch.logs[fingerprint] = raw
                batch.size += len(raw.data)
                if len(batch.logs) >= LOGS_PER_SHARD or batch.size >= _BYTES_PER_SHARD:
                    filling[batch.retry] = _Batch(batch.retry)
                    yield batch
        yield from (batch for batch in filling.values() if batch.logs)

    def commit(self, shard: _Shard) -> None:
        games = [game for game in shard.outcomes.values() if isinstance(game, int)]
        distinct = list(dict.fromkeys(games))
        new = [game for game in distinct if not self._index.has(game)]
        if games or not shard.retry:
            files = shard.files if new and new == distinct else only_games(shard.files, new)
            logs = [(key, o if isinstance(o, int) else None) for key, o in shard.outcomes.items()]
            self._folder.write(self._next_shard, files, new, logs)
            self._index.add_games(self._next_shard, new)
            self._next_shard += 1
            self.summary.new += len(new)
        for outcome in shard.outcomes.values():
            if isinstance(outcome, int):
                self._count(outcome)
            else:
                self._refuse(outcome)

    def _count(self, game: int) -> None:
        if self._index.want(game):
            self.summary.games += 1
        else:
            self.summary.duplicates += 1

    def _refuse(self, verdict: Verdict) -> None:
        if verdict.status == "error":
            self.summary.errors += 1
        else:
            self.summary.skipped += 1
        log.warning("%s: %s: %s", verdict.source, verdict.status, verdict.reason)


def _build(batch: _Batch, wary: bool = False) -> _Shard:
    """The work of one worker: replay a batch of logs into Parquet files."""
    builder = TableBuilder()
    outcomes: dict[int, int | Verdict] = {}
    added: set[int] = set()
    for fingerprint, raw in batch.logs.items():
        try:
            game = raw.game()
            if wary:
                alone = TableBuilder()
                alone.add(game, raw.source)
                alone.tables()
            if game.id not in added:
                builder.add(game, raw.source)
                added.add(game.id)
            outcomes[fingerprint] = game.id
        except Exception as error:
            outcomes[fingerprint] = refusal(raw.source, error)
    try:
        tables = builder.tables()
    except (ValueError, TypeError, OverflowError):
        if wary:
            raise
        # Some game has a value that its column cannot hold. Try each alone to find which.
        return _build(batch, wary=True)
    return _Shard(batch.retry, outcomes, {name: encode(table) for name, table in tables.items()})
