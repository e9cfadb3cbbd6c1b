"""A match: deals shared out among workers, and kept in a folder as they end."""

import logging
import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from pathlib import Path

from machiyomi.arena.match.deals import Fault, Pairing, play_deals
from machiyomi.arena.match.folder import (
    output_folder,
    read_results,
    save_deal,
    save_fault,
    start_match,
    stored_settings,
)
from machiyomi.arena.match.results import Outcome, Settings, outcome_of, rank_gain
from machiyomi.arena.match.resuming import settings_of, why_not_resume
from machiyomi.arena.match.sequential import SequentialTest
from machiyomi.arena.players.entrants import gain_from_batches
from machiyomi.common.folders import OutputFolder
from machiyomi.common.progress import progress
from machiyomi.common.workers import batched, ordered_map
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Game

log = logging.getLogger(__name__)
FAULTS_IN_A_ROW = 3
"""So many void deals stop a match, since a broken bot would void them all."""
BATCH = 128
"""Deals in play at once, where the agents gain from batches."""
_SHORT_TASK = 16


@dataclass
class _Played:
    deal: int
    outcomes: list[Outcome]
    logs: dict[str, str]
    """By path within the match's folder."""
    fault: Fault | None = None
    stored: bool = False

    def store(self, out: OutputFolder) -> None:
        if not (self.stored or self.fault):
            for name, text in self.logs.items():
                out.write_text(name, text)
            save_deal(out, self.deal, self.outcomes)
            self.logs, self.stored = {}, True


@dataclass(frozen=True)
class Match:
    pairing: Pairing
    folder: Path
    save_games: bool = True
    batch: int | None = None
    """Deals that each worker plays at once."""
    luck: bool = False
    """Whether to measure it."""
    unchanged: bool = False
    """The user's word that the agents are those that played the stored deals."""
    jobs: int = 1
    scheduler: str | None = None
    """A Dask cluster's address. Its workers may not see the folder."""

    @property
    def has_workers(self) -> bool:
        return bool(self.scheduler) or self.jobs > 1

    def play(self, deals: int, until: SequentialTest | None = None) -> int:
        """Play those of the first `deals` that the folder lacks. Returns how many were void.

        `until` is given the deals in order, and none is kept past the one that decides it.
        """
        settings = settings_of(self.pairing)
        stored = self._open(settings)
        count = deals - sum(deal < deals for deal in stored)
        if stored and count and not until:
            log.info("%s holds %d deals; playing %d more", self.folder, len(stored), count)
        missing = (deal for deal in range(deals) if deal not in stored)
        at_once = not (until or self.scheduler)
        void = in_a_row = 0
        with closing(self._shared_out(settings, missing, count, at_once)) as stream:
            new = progress(stream, "deals played", None if until else count)
            for deal in range(deals):
                if deal not in stored:
                    played = next(new)
                    in_a_row = in_a_row + 1 if played.fault else 0
                    if played.fault:
                        void += 1
                        self._report(played.fault, in_a_row)
                        continue
                    played.store(self._out)
                    stored[deal] = played.outcomes
                if until and until.add(rank_gain(stored[deal])):
                    break
        return void

    @cached_property
    def _out(self) -> OutputFolder:
        return output_folder(self.folder)

    def _open(self, settings: Settings) -> dict[int, list[Outcome]]:
        """Start the match, or check that the folder holds it. Returns the deals played."""
        if stored_settings(self.folder) is None:
            start_match(self._out, settings)
        elif why_not := why_not_resume(self.folder, self.pairing, self.unchanged):
            raise MachiyomiError(f"{self.folder} {why_not}. To start anew, choose another --out")
        return read_results(self.folder).deals

    def _report(self, fault: Fault, in_a_row: int) -> None:
        self._out.write_text(fault.path.as_posix(), fault.record)
        line = f"{fault.report}; the game so far is in {self.folder / fault.path}"
        save_fault(self.folder, line)
        if in_a_row == FAULTS_IN_A_ROW:
            raise MachiyomiError(f"stopped after {in_a_row} void deals in a row: {line}")
        log.warning("%s", line)

    def _shared_out(
        self, settings: Settings, deals: Iterator[int], count: int, store: bool
    ) -> Generator[_Played, None, None]:
        batches = gain_from_batches(self.pairing.challenger, self.pairing.field)
        width = self.batch or (BATCH if batches else 1)
        if not self.has_workers:
            yield from self._in_order(deals, width, store, growing=not (store or self.batch))
            return
        # A task's last games play on in small batches, so tasks are few and of one size.
        # Those that store nothing until they end are short.
        most = 2 * width if store and width > 1 else self.batch or min(width, _SHORT_TASK)
        size = math.ceil(count / self.jobs / math.ceil(count / self.jobs / most))
        task = partial(self._task, settings, width, store)
        for batch in ordered_map(task, batched(deals, size), self.jobs, self.scheduler):
            yield from batch

    def _task(
        self, settings: Settings, width: int, store: bool, deals: Sequence[int]
    ) -> list[_Played]:
        if settings_of(self.pairing) != settings:
            raise MachiyomiError(
                "a worker's copy of machiyomi, a bundle or a script is not the match's"
            )
        return list(self._in_order(deals, width, store))

    def _in_order(
        self, deals: Iterable[int], width: int, store: bool, growing: bool = False
    ) -> Iterator[_Played]:
        starting, due = tee(deals)
        ended: dict[int, _Played] = {}
        with closing(play_deals(self.pairing, starting, width, growing)) as stream:
            for deal in due:
                while deal not in ended:
                    played = self._played(*next(stream))
                    ended[played.deal] = played
                    if store:
                        played.store(self._out)
                yield ended.pop(deal)

    def _played(self, deal: int, games: list[Game] | Fault) -> _Played:
        if isinstance(games, Fault):
            return _Played(deal, [], {}, games)
        logs = {}
        for seat, game in enumerate(games if self.save_games else ()):
            logs[f"mjlog/{deal:06}-{seat}.xml"] = write_mjlog(game)
            logs[f"mjai/{deal:06}-{seat}.mjson"] = write_mjai(game)
        # One game that is counted from all four seats has no luck left to take out.
        if self.luck and len(games) > 1:
            from machiyomi.agent.bundle import PACKAGED
            from machiyomi.arena.luck.control import luck_by

            # Found here, since a cluster's worker may have machiyomi at another path.
            luck = luck_by(PACKAGED)
            return _Played(deal, [outcome_of(game, luck(game)) for game in games], logs)
        return _Played(deal, [outcome_of(game) for game in games], logs)
