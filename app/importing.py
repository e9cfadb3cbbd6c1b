"""Reads what the player gave into the library, a log at a time, so that a kill loses nothing."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from random import getrandbits

from machiyomi.agent.levels import Level, make_agent
from machiyomi.app.library import Library
from machiyomi.app.library.database import is_library, is_storage_fault
from machiyomi.app.library.games import Site
from machiyomi.app.library.imports import Cause, Import, Origin, Refusal
from machiyomi.app.merging import library_jobs
from machiyomi.app.shelving import Job, Write, facts_of, shelve
from machiyomi.arena.play import play_game
from machiyomi.arena.simulate import VariedAgent
from machiyomi.crawler.collections import read_logs
from machiyomi.crawler.raw import RawLog
from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.formats import MAJSOUL_LINK
from machiyomi.game.mjai import write_mjai
from machiyomi.game.replay import verify
from machiyomi.logs.games import cause

_MADE_HERE = {Origin.PLAYED: Site.PLAYED, Origin.SIMULATED: Site.SIMULATED}
_BOTS = ("Bot A", "Bot B", "Bot C", "Bot D")


def import_waiting(library: Library) -> Iterator[None]:
    """Pauses after each log."""
    while waiting := library.imports.waiting(limit=1):
        (entry,) = waiting
        try:
            handled = entry.games + entry.copies + entry.refused
            for source, job in islice(_jobs(library, entry), handled, None):
                _do(library, entry, source, job)
                yield
                if not (latest := library.imports.get(entry.id)) or latest.done:
                    break  # The player has stopped it.
        except Exception as error:
            _refuse(library, entry, entry.name, error)
        library.imports.finish(entry)
        yield


def _do(library: Library, entry: Import, source: str, job: Callable[[], Write]) -> None:
    try:
        write = job()
        with library.database.transaction():
            shelved = write()
            library.imports.count_game(entry, shelved.game, shelved.is_copy)
    except Exception as error:
        _refuse(library, entry, source, error)


def _refuse(library: Library, entry: Import, source: str, error: Exception) -> None:
    """A full disk is not the log's fault, so the log stays in the queue."""
    if is_storage_fault(error):
        raise error
    reason = cause(error).removeprefix(f"{library.imports.path(entry)}: ")
    if MAJSOUL_LINK in reason:
        kind = Cause.MAJSOUL_LINK
    elif reason.startswith("not a l"):  # A log, or a link.
        kind = Cause.NOT_A_LOG
    else:
        kind = Cause.UNSUPPORTED if isinstance(error, UnsupportedGameError) else Cause.UNUSABLE
    library.imports.refuse(entry, Refusal(source, kind, reason.encode(errors="replace").decode()))


def _jobs(library: Library, entry: Import) -> Iterator[Job]:
    """In the same order every time."""
    path = library.imports.path(entry)
    if entry.origin == Origin.SIMULATED:
        logs = iter([_simulated_log()])
    elif entry.origin == Origin.WATCHED:
        logs = _watched_logs(path, entry.name)
    elif entry.origin == Origin.LIBRARY or is_library(path):
        yield from library_jobs(library, path)
        return
    else:
        logs = _named(read_logs([path], entry.rules, strays=True), path, entry.name)
    for raw in logs:
        yield raw.source, partial(_read_log, library, entry, raw)


def _simulated_log() -> RawLog:
    """Seat 0 errs as a beginner does, so that there is something to review and to drill."""
    agents = [make_agent(Level.NOVICE), *(VariedAgent(name) for name in _BOTS[1:])]
    return RawLog("", write_mjai(play_game(agents, getrandbits(32), names=_BOTS)).encode())


def _named(logs: Iterator[RawLog], path: Path, name: str) -> Iterator[RawLog]:
    """As the player knows them."""
    for raw in logs:
        yield replace(raw, source=raw.source.replace(str(path), name, 1).lstrip("/"))


def _watched_logs(path: Path, name: str) -> Iterator[RawLog]:
    """Read as part of a folder, in which other files are no fault and no link is fetched."""
    if not path.is_file():
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, path.name))
        yield from _named(read_logs([folder]), copy, name)


def _read_log(library: Library, entry: Import, raw: RawLog) -> Write:
    game = raw.game()
    verify(game)
    facts = facts_of(raw, game)
    if site := _MADE_HERE.get(Origin(entry.origin)):
        facts = replace(facts, title="", site=site, date=datetime.now().isoformat(" ", "minutes"))
    return partial(shelve, library, raw, game, facts, entry.seat)
