"""Takes in an exported library: its games, the drills' history, the settings and play."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from machiyomi.app.library import GAME, PLAY_ON, Library
from machiyomi.app.library.database import is_library
from machiyomi.app.library.games import Entry, Site
from machiyomi.app.play.saved import SavedGame
from machiyomi.app.shelving import Job, Shelved, Write, facts_of, raw_log, shelve
from machiyomi.common.errors import MachiyomiError


def library_jobs(library: Library, path: Path) -> Iterator[Job]:
    if not is_library(path):
        raise MachiyomiError("not a machiyomi library")
    with closing(Library(path, read_only=True)) as other:
        _take_settings(library, other)
        for entry in other.games.all():
            yield entry.title, partial(_read_entry, library, other, entry)


def _take_settings(library: Library, other: Library) -> None:
    """What the player has already said here stands."""
    with library.database.transaction() as connection:
        ours, theirs = library.settings, other.settings
        goal = theirs if theirs.is_on_its_ladder and not ours.ladder else ours
        watched = theirs.watched if theirs.watched and Path(theirs.watched).is_dir() else ""
        names = tuple(dict.fromkeys(ours.names + tuple(map(str, theirs.names))))
        library.change_settings(replace(goal, names=names, watched=ours.watched or watched))
        # One that has ended comes with the games, and its review has another address here.
        if (text := other.saved(GAME)) and not SavedGame.from_json(text).review:
            library.save(GAME, library.saved(GAME) or text)
        files = other.database.rows("SELECT path, stamp FROM watched")
        connection.executemany("INSERT OR IGNORE INTO watched VALUES (?, ?)", files)


def _read_entry(library: Library, other: Library, entry: Entry) -> Write:
    if not (log := other.games.log(entry.id)):
        raise MachiyomiError("its log is missing")
    if not entry.is_sound:
        raise MachiyomiError("its entry is damaged")
    game = (raw := raw_log(log)).game()
    facts = replace(facts_of(raw, game), title=entry.title, site=Site(entry.site), date=entry.date)
    facts = replace(facts, names=entry.names, seen_from=entry.seen_from)
    write = partial(shelve, library, raw, game, facts, entry.chosen_seat, entry.added)
    return lambda: _take_history(library, other, entry, write())


def _take_history(library: Library, other: Library, entry: Entry, shelved: Shelved) -> Shelved:
    library.cards.merge(shelved.game, other.cards, entry.id, shelved.first_hand)
    if shelved.is_copy:
        library.games.analyse_again(shelved.game)  # For the cards that are new here.
    else:
        library.analyses.copy_review(shelved.game, other.analyses, entry.id)
    if (text := other.saved(PLAY_ON)) and not library.saved(PLAY_ON):
        saved = SavedGame.from_json(text)
        if (origin := saved.origin) and origin.game == entry.id:
            saved.origin = replace(origin, game=shelved.game, hand=shelved.first_hand + origin.hand)
            library.save(PLAY_ON, saved.to_json())
    return shelved
