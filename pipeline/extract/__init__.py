"""Logs in, sharded Parquet tables out. docs/scale.md states the guarantees.

This process reads the logs and writes the shards, both in a fixed order. Workers only turn bytes
into bytes, so they need no access to storage and the tables never depend on how many there are.
"""

import hashlib
import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.raw import RawLog
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.game.errors import IllegalEventError, MachiyomiError
from machiyomi.game.record import Game
from machiyomi.game.replay import verify
from machiyomi.logs.check import Verdict, refusal
from machiyomi.logs.copies import Copies, Outline
from machiyomi.pipeline.extract.index import Index, LogStatus
from machiyomi.pipeline.extract.shards import Record, ShardFolder, encode, only_games

log = logging.getLogger(__name__)

LOGS_PER_SHARD = 500
_BYTES_PER_SHARD = 64 << 20  # Of logs. Only a run of freakishly large ones reaches it.


@dataclass
class Summary:
    games: int = 0  # In the tables now.
    new: int = 0  # Added by this run.
    duplicates: int = 0  # Logs of a game that an earlier or a fuller log holds.
    skipped: int = 0  # Sound logs of another kind of game, and files that are no logs.
    errors: int = 0
    removed: int = 0  # Games of an earlier run that none of these logs holds, or holds more of.
    updated: int = 0  # Games of an earlier run that were extracted again, in place.
    kept: int = 0  # Games that would have been removed, had every log been readable.

    def __str__(self) -> str:
        more = f", {self.updated:,} updated" if self.updated else ""
        more += f", {self.kept:,} kept whose logs were not read" if self.kept else ""
        return (
            f"{self.games:,} games ({self.new:,} new, {self.removed:,} removed{more}); "
            f"logs left out: {self.duplicates:,} duplicates, {self.skipped:,} skipped, "
            f"{self.errors:,} with errors"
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
    outlines: dict[int, Outline]  # By game, in the order of the rows.

    def rows_of(self, games: list[int]) -> dict[str, bytes]:
        is_all = games and games == list(self.outlines)
        return self.files if is_all else only_games(self.files, games)


def extract(
    logs: Sequence[Path | str],
    out: Path | str,
    jobs: int,
    scheduler: str | None = None,
    *,
    append: bool = False,
    rules: str | None = None,
) -> Summary:
    """Make the tables in `out` hold each usable game of `logs` once, doing only what is missing.

    Games from earlier runs that `logs` no longer holds are removed, unless `append` is set or
    they may be in a log that could not be read.
    """
    stream = progress(read_logs(logs, rules, strays=True), "logs read")
    folder = ShardFolder(out)
    try:
        with folder.lock(), closing(Index(rules or "")) as index, closing(Copies()) as copies:
            run = _Run(folder, index, copies, rules or "")
            for shard in ordered_map(_build, run.batches(stream), jobs, scheduler):
                run.commit(shard)
            summary = run.summary
            if not summary.games:
                raise MachiyomiError(
                    f"no usable game in {', '.join(str(each)[:200] for each in logs)} "
                    f"({summary.skipped:,} logs skipped, {summary.errors:,} with errors)"
                )
            unwanted = 0 if append else run.remove_unwanted()
            summary.games = index.game_count() - unwanted
            return summary
    except sqlite3.OperationalError as error:
        raise MachiyomiError(f"cannot keep a scratch index in TMPDIR: {error}") from error


class _Run:
    def __init__(self, folder: ShardFolder, index: Index, copies: Copies, rules: str) -> None:
        self.summary = Summary()
        self._folder = folder
        self._index = index
        self._copies = copies
        self._rules = rules
        self._next_shard = 0
        self._errors: dict[int | None, str] = {}  # Sources by fingerprint; None if unreadable.
        for number, record in folder.recover():
            index.add_games(number, record.rules_by_game())
            index.add_earlier_logs(record.logs)
            for game, extracted_with in record.rules_by_game().items():
                if extracted_with == rules and (outline := record.outline_of(game)):
                    copies.restore(game, outline)
            self._next_shard = number + 1
        self._first_new_shard = self._next_shard
        index.forget_lost_games()

    def batches(self, logs: Iterable[RawLog]) -> Iterator[_Batch]:
        """The logs that need work.

        Those refused before get another try, as a newer release may read them. They travel apart,
        so that a resumed run cuts its shards exactly where a clean run does. Those of outdated
        games travel by shard, so that few shards are written more than once.
        """
        filling: dict[LogStatus | int | None, _Batch] = {}
        for raw in logs:
            if raw.problem:
                if not self._folder.holds(raw.source):
                    verdict = Verdict(raw.source, "skipped" if raw.stray else "error", raw.problem)
                    self._refuse(None, verdict)
                continue
            fingerprint = int.from_bytes(hashlib.sha256(raw.data).digest()[:8], signed=True)
            status, game = self._index.meet(fingerprint)
            if status is LogStatus.REPEATED:
                self.summary.duplicates += 1
            elif status is LogStatus.DONE and game is not None:
                self._count(game)
            else:
                key = status if game is None else self._index.shard_to_update(game)
                batch = filling.setdefault(key, _Batch(retry=status is not LogStatus.NEW))
                batch.logs[fingerprint] = raw
                batch.size += len(raw.data)
                if len(batch.logs) >= LOGS_PER_SHARD or batch.size >= _BYTES_PER_SHARD:
                    yield filling.pop(key)
                elif game is not None and sum(b.size for b in filling.values()) > _BYTES_PER_SHARD:
                    shards = [key for key in filling if isinstance(key, int)]
                    yield filling.pop(max(shards, key=lambda shard: filling[shard].size))
        yield from sorted(filling.values(), key=lambda batch: batch.retry)

    def commit(self, shard: _Shard) -> None:
        fuller = self._settle_copies(shard.outlines.values())
        distinct = [game for game in shard.outlines if game not in fuller]
        updated = self._update(distinct, shard)
        new = [game for game in distinct if not self._index.has(game)]
        outcomes = {
            key: fuller.get(outcome, outcome) if isinstance(outcome, int) else outcome
            for key, outcome in shard.outcomes.items()
        }
        if len(shard.outlines) > updated or not shard.retry:
            logs = [(key, o if isinstance(o, int) else None) for key, o in outcomes.items()]
            record = Record({}, new, logs, [self._rules] * len(new))
            record = record.with_outlines(shard.outlines[game] for game in new)
            self._folder.write(self._next_shard, shard.rows_of(new), record)
            self._index.add_games(self._next_shard, record.rules_by_game())
            self._next_shard += 1
            self.summary.new += len(new)
        for fingerprint, outcome in outcomes.items():
            if isinstance(outcome, int):
                self._count(outcome)
            else:
                self._refuse(fingerprint, outcome)

    def _settle_copies(self, outlines: Iterable[Outline]) -> dict[int, int]:
        """Take the lesser copies of these games out of the tables. Return each game that is only
        a part of another, with that other."""
        fuller: dict[int, int] = {}
        changed_shards = set()
        for outline in outlines:
            game = outline.id
            meeting = self._copies.meet(game, outline)
            if meeting.holder is not None and meeting.holder != game:
                fuller[game] = meeting.holder
            for lesser in meeting.replaced:
                if lesser == game:  # The same play, but now with the names or the final scores.
                    self._index.mark_outdated(game)
                    continue
                fuller = {part: game if to == lesser else to for part, to in fuller.items()}
                fuller[lesser] = game
                if self._index.has(lesser):
                    changed_shards.add(self._supersede(lesser, game))
        for number in sorted(changed_shards):
            self._folder.keep_games(number, self._index.games_in(number))
        return fuller

    def _supersede(self, lesser: int, game: int) -> int:
        number, was_counted = self._index.supersede(lesser, game)
        self.summary.games -= was_counted
        self.summary.duplicates += was_counted
        if number >= self._first_new_shard:
            self.summary.new -= 1
        else:
            self.summary.removed += 1
        return number

    def remove_unwanted(self) -> int:
        """Say how many games go. A broken log may be all that is left of a stored game, so it
        stops every removal, unless it was there, byte for byte, when every game had a log."""
        unwanted = self._index.game_count() - self.summary.games
        harmless = self._folder.harmless_errors()
        suspects = [source for key, source in self._errors.items() if key not in harmless]
        if unwanted and suspects:
            self.summary.kept = unwanted
            log.warning(
                "keeping %d games whose logs were not read, as they may be in %s; "
                "repair what has errors, or leave it out to have them removed",
                unwanted,
                suspects[-1],
            )
            return 0
        if unwanted:
            log.warning("removing %d games that are not in these logs (see --append)", unwanted)
            self.summary.removed += unwanted
            for number, games in self._index.stale_shards():
                self._folder.keep_games(number, games)
        self._folder.note_harmless_errors(key for key in self._errors if key is not None)
        return unwanted

    def _update(self, games: list[int], shard: _Shard) -> int:
        """Replace the rows of those `games` that are outdated, and say how many they are."""
        by_shard = defaultdict(list)
        for game in games:
            if (number := self._index.shard_to_update(game)) is not None:
                by_shard[number].append(game)
        for number, outdated in by_shard.items():
            outlines = [shard.outlines[game] for game in outdated]
            self._folder.replace_games(number, outlines, shard.rows_of(outdated), self._rules)
            self._index.add_games(number, dict.fromkeys(outdated, self._rules))
        updated = sum(map(len, by_shard.values()))
        self.summary.updated += updated
        return updated

    def _count(self, game: int) -> None:
        if self._index.want(game):
            self.summary.games += 1
        else:
            self.summary.duplicates += 1

    def _refuse(self, fingerprint: int | None, verdict: Verdict) -> None:
        if verdict.status == "error":
            self.summary.errors += 1
            self._errors[fingerprint] = verdict.source
        else:
            self.summary.skipped += 1
        log.warning("%s", verdict)


def _build(
    batch: _Batch, one_by_one: bool = False, passed_over: frozenset[int] = frozenset()
) -> _Shard:
    """The work of one worker: replay a batch of logs into Parquet files.

    `passed_over` has the fingerprints of logs whose play comes again in a fuller copy.
    """
    builder = TableBuilder()
    outcomes: dict[int, int | Verdict] = {}
    outlines: dict[int, Outline] = {}
    lesser: set[int] = set()
    for fingerprint, raw in batch.logs.items():
        try:
            game = raw.game()
            if one_by_one:
                alone = TableBuilder()
                _add(alone, game, raw.source)
                alone.tables()
            outline = Outline.of(game).brief()
            if game.id in outlines and outline.replaces(outlines[game.id]):
                verify(game)
                lesser.update(key for key, outcome in outcomes.items() if outcome == game.id)
                outlines[game.id] = outline
            elif game.id not in outlines and fingerprint not in passed_over:
                _add(builder, game, raw.source)
                outlines[game.id] = outline
            outcomes[fingerprint] = game.id
        except Exception as error:
            outcomes[fingerprint] = refusal(raw.source, error)
    if lesser:
        return _build(batch, one_by_one, passed_over | lesser)
    try:
        tables = builder.tables()
    except (ValueError, TypeError, OverflowError):
        if one_by_one:
            raise
        # Some game has a value that its column cannot hold. Try each alone to find which.
        return _build(batch, one_by_one=True)
    files = {name: encode(table) for name, table in tables.items()}
    return _Shard(batch.retry, outcomes, files, outlines)


def _add(builder: TableBuilder, game: Game, source: str) -> None:
    try:
        builder.add(game, source)
    except IllegalEventError:
        verify(game)  # Its error also names any rules under which the game replays.
        raise
