"""Fills a folder with a player's report and a review of each game, and analyses no game twice."""

import heapq
import json
import logging
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from machiyomi import __version__
from machiyomi.analysis.cards import cards_of
from machiyomi.analysis.coach import games
from machiyomi.analysis.coach.players import Found, Players, choose_player
from machiyomi.analysis.coach.report import report_of
from machiyomi.analysis.coach.schema import WORST, Card, GameRecord, Reference, Report
from machiyomi.analysis.schema import Review
from machiyomi.analysis.wording import log_title
from machiyomi.common.console import one_line
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import refuse_overwrite, write_text
from machiyomi.common.folders import OutputFolder
from machiyomi.common.locks import owning
from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.crawler.raw import RawLog
from machiyomi.game.record import Game
from machiyomi.logs.copies import Outline
from machiyomi.logs.games import Skipped, cause, distinct_games

log = logging.getLogger(__name__)
INDEX = "index.html"
_RECORD_VERSION = 2


@dataclass(frozen=True)
class Coaching:
    """It is sent to worker processes, so the two functions must pickle."""

    folder: Path
    index_page: Callable[[Report], str]
    review_page: Callable[[Review], str]
    bundle: Path | None = None
    objective: str | None = None
    reference: Reference | None = None


class _Analysed(NamedTuple):
    record: GameRecord
    cards: list[Card]
    is_new: bool


class _Failed(NamedTuple):
    source: str
    reason: str


def coach(
    coaching: Coaching,
    logs: Sequence[str | Path],
    player: str | None = None,
    seat: int | None = None,
    rules: str | None = None,
    jobs: int = 1,
) -> Report:
    folder, skipped = coaching.folder, Skipped()
    games.valuing_model(coaching.bundle, coaching.objective)
    refuse_overwrite(folder / INDEX, [*logs, coaching.bundle], ours=lambda _: True)
    out = OutputFolder(folder, _is_page_of_first_release)
    out.check(INDEX)
    # The player is known only after the last log, and a link or a pipe can be read only once.
    with tempfile.TemporaryFile() as spool:
        tables = []
        for raw, game in distinct_games(logs, rules, skipped, folder, jobs=jobs):
            pickle.dump(raw, spool)
            tables.append(Players(game.names, game.header.seat, game.one_seat))
        if not tables:
            raise MachiyomiError(f"no readable game in {', '.join(map(str, logs))}")
        player, seats = choose_player(tables, player, seat)
        count = sum(type(each) is int for each in seats)
        log.info("games of %s: %d", one_line(player), count)
        with owning(folder):
            work = partial(_analysed, coaching, out)
            results = ordered_map(work, _tasks(spool, seats, skipped), min(jobs, count))
            report = _report(coaching, player, progress(results, "games", count), skipped)
            report["without_player"] = seats.count(None)
            out.write_text(INDEX, coaching.index_page(report))
    return report


def _is_page_of_first_release(path: Path) -> bool:
    page = path.read_bytes()
    return page.startswith(b"<!doctype html>") and b'id="tile-art"' in page


def _tasks(
    spool: IO[bytes], seats: Sequence[Found], skipped: Skipped
) -> Iterator[tuple[RawLog, int]]:
    spool.seek(0)
    for seat in seats:
        raw = pickle.load(spool)
        if isinstance(seat, str):
            skipped.add(raw.source, seat)
        elif seat is not None:
            yield raw, seat


def _analysed(
    coaching: Coaching, out: OutputFolder, task: tuple[RawLog, int]
) -> _Analysed | _Failed:
    """From the folder, if it is there."""
    raw, seat = task
    game = raw.game()
    name = f"{game.id:016x}-{seat}"
    page, kept = f"games/{name}.html", out.path / ".analysed" / f"{name}.json"
    key = _key(coaching, game)
    analysed = None
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(kept.read_bytes())
        if stored["key"] == key and (out.path / page).is_file():
            analysed = _Analysed(stored["record"], stored["cards"], is_new=False)
    if analysed is None:
        try:
            game.require_result()
            title = log_title(raw.source)
            review = games.reviewed(game, [seat], coaching.bundle, coaching.objective, title)
        except Exception as error:
            return _Failed(raw.source, cause(error))
        record = games.record_of(game, seat, review)
        cards = cards_of(review, record)
        out.write_text(page, coaching.review_page(review))
        write_text(kept, json.dumps({"key": key, "record": record, "cards": cards}))
        analysed = _Analysed(record, cards, is_new=True)
    for each in (analysed.record, *analysed.cards):
        each["source"], each["page"], each["date"] = raw.source, page, games.date_of(game)
    return analysed


def _key(coaching: Coaching, game: Game) -> list[object]:
    """All that an analysis depends on and the game's id does not tell, so that a fuller copy of
    a game is analysed anew."""
    judge = [_RECORD_VERSION, __version__, games.fingerprint(coaching.bundle), coaching.objective]
    return [*judge, game.rules.words, list(game.names), list(Outline.of(game).fullness)]


def _report(
    coaching: Coaching, player: str, results: Iterable[_Analysed | _Failed], skipped: Skipped
) -> Report:
    records, worst, new = [], list[Card](), 0
    for result in results:
        if isinstance(result, _Failed):
            skipped.add(*result)
            continue
        records.append(result.record)
        worst = heapq.nlargest(WORST, worst + result.cards, key=lambda card: card["cost"])
        new += result.is_new
    if not records:
        raise MachiyomiError(f"no game of {player} could be analysed")
    bundle = games.fingerprint(coaching.bundle)
    report = report_of(player, records, bundle, coaching.objective, worst, coaching.reference)
    report.update({"newly_analysed": new, "skipped": skipped.count, "first_skipped": skipped.first})
    return report
