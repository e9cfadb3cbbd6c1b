"""Puts a log in the library: each game once, and of two copies the fuller."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from machiyomi.analysis.coach.games import date_of
from machiyomi.analysis.wording import log_title
from machiyomi.app.library import Library
from machiyomi.app.library.games import Facts, Log, Site
from machiyomi.crawler.raw import RawLog
from machiyomi.game.formats import Format, recognise, tenhou
from machiyomi.game.record import Game, setting_of
from machiyomi.game.rules import MAJSOUL
from machiyomi.game.scoring.settlement import ranks
from machiyomi.logs.copies import Outline, real_names


class Shelved(NamedTuple):
    game: int
    is_copy: bool
    first_hand: int
    """Where the log begins in the library's copy of the game."""


Write = Callable[[], Shelved]
Job = tuple[str, Callable[[], Write]]
"""A log's name, and what reads it. Reading holds no lock, which a move in play would wait for."""


def raw_log(log: Log) -> RawLog:
    return RawLog(log.source, log.data, rules=log.rules, seat=log.seat)


def facts_of(raw: RawLog, game: Game) -> Facts:
    scores = game.final_scores
    return Facts(
        title=log_title(raw.source),
        site=_site(raw, game),
        date=date_of(game),
        winds=game.rules.winds,
        names=[name.encode(errors="replace").decode() for name in game.names],
        places=[rank + 1 for rank in ranks(scores)] if scores else None,
        seen_from=game.header.seat,
        one_seat=game.one_seat,
    )


def _site(raw: RawLog, game: Game) -> Site:
    if tenhou.log_id_in(game.header.log_id or ""):
        return Site.TENHOU
    if game.rules.uma == MAJSOUL.uma:
        return Site.MAJSOUL
    return Site.OTHER if recognise(raw.text()) is Format.MJAI else Site.TENHOU


def shelve(
    library: Library,
    raw: RawLog,
    game: Game,
    facts: Facts,
    chosen_seat: int | None = None,
    added: str | None = None,
) -> Shelved:
    """What only the other copy tells, such as the date, and its cards' history, are kept."""
    outline = Outline.of(game)
    keys = {outline.id, *outline.moves}
    with library.database.transaction():
        lesser = []
        for entry in library.games.with_keys(keys):
            log = library.games.log(entry.id)
            assert log
            kept = raw_log(log).game()
            if outline.replaces(kept_outline := Outline.of(kept)):
                lesser.append((entry, _first_hand(kept, game)))
            elif kept_outline.holds(outline):
                library.games.change_facts(entry.id, _completed(entry, facts))
                seat = chosen_seat if entry.chosen_seat is None else entry.chosen_seat
                library.games.choose_seat(entry.id, seat, library.settings.names)
                return Shelved(entry.id, True, _first_hand(game, kept))
        for entry, _ in lesser:
            facts = _completed(facts, entry)
            chosen_seat = chosen_seat if entry.chosen_seat is None else entry.chosen_seat
        log = Log(raw.source, raw.rules, raw.seat, raw.data)
        new = library.games.add(facts, log, keys, added)
        library.games.choose_seat(new, chosen_seat, library.settings.names)
        for entry, first_hand in lesser:
            library.cards.merge(new, library.cards, entry.id, first_hand)
        library.games.remove([entry.id for entry, _ in lesser])
    return Shelved(new, False, 0)


def _completed(facts: Facts, other: Facts) -> Facts:
    return replace(
        facts,
        site=other.site if facts.site == Site.OTHER else facts.site,
        date=facts.date or other.date,
        names=max(facts.names, other.names, key=lambda names: real_names(tuple(names))),
        seen_from=other.seen_from if facts.seen_from is None else facts.seen_from,
    )


def _first_hand(part: Game, whole: Game) -> int:
    settings, first = list(map(setting_of, whole.hands)), setting_of(part.hands[0])
    return settings.index(first) if first in settings else 0
