"""Reviews many games of one player, and sums up what their moves cost. See docs/coach.md."""

import heapq
import logging
import pickle
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

from machiyomi.analysis.coach.figures import costed, phoenix, summarise, trend
from machiyomi.analysis.coach.games import WORST, Task, analysed, fingerprint, valuing_model
from machiyomi.analysis.decisions import Json
from machiyomi.common.files import refuse_overwrite, write_text
from machiyomi.common.locks import owning
from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.game.errors import MachiyomiError
from machiyomi.logs.games import Skipped, distinct_games
from machiyomi.viewer.cards import counted
from machiyomi.viewer.coach import index_page

log = logging.getLogger(__name__)
_MOST_CANDIDATES = 10
Found: TypeAlias = int | str | None
"""The player's seat in a game, or why it cannot be told, or None if they did not play."""


class Players(NamedTuple):
    """Of one game."""

    names: tuple[str, ...]
    seen_from: int | None
    one_seat: bool


def coach(
    logs: Sequence[str | Path],
    folder: Path,
    player: str | None = None,
    seat: int | None = None,
    rules: str | None = None,
    bundle: Path | None = None,
    jobs: int = 1,
) -> Json:
    """Writes the pages, and returns the figures of `index.html`."""
    valuing_model(bundle)
    if folder.exists() and not folder.is_dir():
        raise MachiyomiError(f"{folder}: --out must be a folder")
    refuse_overwrite(folder / "index.html", [*logs, bundle], ours=lambda _: True)
    skipped = Skipped()
    # The player is known only after the last log, and a link or a pipe can be read only once.
    with tempfile.TemporaryFile() as spool:
        tables = []
        for raw, game in progress(distinct_games(logs, rules, skipped, folder), "logs read"):
            pickle.dump(raw, spool)
            tables.append(Players(game.names, game.header.seat, game.one_seat))
        if not tables:
            raise MachiyomiError(f"no readable game in {', '.join(map(str, logs))}")
        player, seat_in = _choose(tables, player, seat)
        seats = [seat_in(table) for table in tables]
        count = sum(type(each) is int for each in seats)
        log.info("%s: %s", player, counted(count, "game"))
        with owning(folder):
            tasks = _tasks(spool, seats, skipped, lambda raw, at: Task(raw, at, folder, bundle))
            results = progress(ordered_map(analysed, tasks, min(jobs, count)), "games", count)
            records, worst = _gather(results, skipped, phoenix()["smallest_cost"])
            if not records:
                raise MachiyomiError(f"no game of {player} could be analysed")
            report = _report(player, records, worst, skipped, bundle)
            report["without_player"] = seats.count(None)
            write_text(folder / "index.html", index_page(report))
    return report


def _choose(
    tables: list[Players], player: str | None, seat: int | None
) -> tuple[str, Callable[[Players], Found]]:
    """What to call the player, and how to find their seat in a game."""
    games = Counter(name for table in tables for name in dict.fromkeys(table.names) if name.strip())
    if player is None and (seat is not None or all(each.seen_from is not None for each in tables)):

        def own(table: Players) -> int:
            return (table.seen_from or 0) if seat is None else seat

        names = {table.names[own(table)] for table in tables}
        if len(names) == 1 and (name := names.pop()).strip():
            return name, own
        if seat is not None or not games:
            return "The player" if seat is None else f"Seat {seat}", own

    if player is None:
        found = [name for name, count in games.items() if count == len(tables)]
        fault = f"{len(found) or 'no'} names are in every game"
    else:
        found = [player] if player in games else [n for n in games if _folded(n) == _folded(player)]
        fault = f"{player} is in none of the games"
    if not games:
        raise MachiyomiError("the logs name no players: give --seat 0 to 3")
    if len(found) != 1:
        listed = games.most_common(_MOST_CANDIDATES)
        lines = [f"  {name}: {count:,} of {len(tables):,} games" for name, count in listed]
        lines += [f"  and {len(games) - len(listed):,} more"] * (len(games) > len(listed))
        raise MachiyomiError("\n".join([f"{fault}; give --player and one of", *lines]))
    (chosen,) = found

    def named(table: Players) -> Found:
        seats = [index for index, name in enumerate(table.names) if name == chosen]
        if not seats:
            return None
        if len(seats) > 1 and table.seen_from not in seats:
            return f"{len(seats)} players are called {chosen}; give --seat"
        index = table.seen_from if table.seen_from in seats else seats[0]
        hidden = table.one_seat and index != table.seen_from
        return f"it does not show the tiles of {chosen}" if hidden or index is None else index

    return chosen, named


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def _tasks(
    spool: IO[bytes], seats: list[Found], skipped: Skipped, task: Callable[..., Task]
) -> Iterator[Task]:
    spool.seek(0)
    for seat in seats:
        raw = pickle.load(spool)
        if isinstance(seat, str):
            skipped.add(raw.source, seat)
        elif seat is not None:
            yield task(raw, seat)


def _gather(
    results: Iterator[Json], skipped: Skipped, smallest: float
) -> tuple[list[Json], list[Json]]:
    """Each game's few numbers, and the worst positions of all."""
    records, worst = [], list[Json]()
    for record in results:
        if "skipped" in record:
            skipped.add(record["source"], record["skipped"])
            continue
        game = {name: record[name] for name in ("source", "page", "date")}
        found = [game | position for position in record.pop("worst")]
        worst = heapq.nlargest(WORST, worst + found, key=lambda position: position["cost"])
        records.append(costed(record, smallest))
    return records, worst


def _report(
    player: str, records: list[Json], worst: list[Json], skipped: Skipped, bundle: Path | None
) -> Json:
    reference = phoenix()
    spreads = reference.pop("spreads")
    new = sum([record.pop("new") for record in records])
    return {
        "player": player,
        "smallest_cost": reference.pop("smallest_cost"),
        **summarise(records, spreads),
        "phoenix": reference | {"same_bundle": reference["bundle"] == fingerprint(bundle)},
        "trend": trend(records, spreads),
        "worst": worst,
        "by_game": records,
        "newly_analysed": new,
        "skipped": skipped.count,
        "first_skipped": skipped.first,
    }
