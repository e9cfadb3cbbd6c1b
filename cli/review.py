import logging
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from machiyomi.agent.levels import Level, check_options
from machiyomi.cli.options import (
    BundleOption,
    ObjectiveOption,
    RulesOption,
    SearchIterationsOption,
    SearchSecondsOption,
)
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import refuse_overwrite, write_text
from machiyomi.game.events import SEATS

if TYPE_CHECKING:
    from machiyomi.crawler.raw import RawLog
    from machiyomi.game.record import Game

logger = logging.getLogger(__name__)


def review(
    log: Annotated[
        str,
        typer.Argument(help="A log, a Tenhou link or log id, or a folder, archive or database."),
    ],
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="The page to write.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the review as JSON.")] = False,
    practice: Annotated[
        bool, typer.Option("--practice", help="Open the page in practice, with no answer shown.")
    ] = False,
    game: Annotated[
        str | None,
        typer.Option(
            help="From a collection: a game's number, counted from 1, or a part of its name.",
            show_default="the first",
        ),
    ] = None,
    seat: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=3,
            help="Analyse this seat alone; 0 deals first.",
            show_default="the log's own seat, as in tw=, or else all four",
        ),
    ] = None,
    player: Annotated[str | None, typer.Option(help="Analyse this player's seat alone.")] = None,
    all_seats: Annotated[
        bool, typer.Option("--all-seats", help="Analyse all four, though the log names a seat.")
    ] = False,
    rules: RulesOption = None,
    bundle: BundleOption = None,
    level: Annotated[Level, typer.Option(help="The bot to compare with.")] = Level.STANDARD,
    objective: ObjectiveOption = None,
    search_iterations: SearchIterationsOption = None,
    search_seconds: SearchSecondsOption = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Processes to analyse with.",
            show_default="1; at level search, the cores, up to 4",
        ),
    ] = None,
) -> None:
    """Write a page that replays a game with its mistakes, what they cost and why."""
    from machiyomi.agent.bundle import PACKAGED
    from machiyomi.analysis.analyst import make_analyst, make_model
    from machiyomi.analysis.review import review_game
    from machiyomi.analysis.wording import log_title
    from machiyomi.common.workers import available_cores
    from machiyomi.viewer.page import render_page, to_json

    if out is None and not as_json:
        raise MachiyomiError("give --out FILE.html, --json or both")
    if (seat is not None) + (player is not None) + all_seats > 1:
        raise MachiyomiError("give only one of --seat, --player and --all-seats")
    refuse_overwrite(out, [log, bundle, PACKAGED], ours=_is_page)
    check_options(level, True, search_iterations, search_seconds)
    raw = _pick(log, game, rules)
    make_model(bundle, objective=objective)  # A fault in these is not the log's.
    searches = level == Level.SEARCH
    jobs = jobs or (min(available_cores(), 4) if searches else 1)
    try:
        record = raw.game()
        document = review_game(
            record,
            partial(make_analyst, level, bundle, search_iterations, search_seconds, objective),
            _seats(record, seat, player, all_seats),
            log_title(raw.source),
            level.value,
            jobs,
            len(record.hands) if searches else jobs,
        )
    except MachiyomiError as error:
        raise MachiyomiError(f"{raw.source}: {error}") from error
    document["objective"] = objective
    for hand in document["hands"]:
        if hand.get("unfinished") and not record.is_problem:
            logger.warning("%s: the log stops in the middle of %s", raw.source, hand["name"])
    if out:
        write_text(out, render_page(document, practice=practice))
        logger.info("wrote %s", out)
    if as_json:
        print(to_json(document))


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(15) == b"<!doctype html>"


def _seats(game: "Game", seat: int | None, player: str | None, all_seats: bool) -> list[int]:
    if player is not None:
        if game.names.count(player) != 1:
            names = ", ".join(map(repr, game.names))
            raise MachiyomiError(f"--player {player} is not one of the players: {names}")
        seat = game.names.index(player)
    own = game.header.seat
    if game.one_seat and (all_seats or seat not in (None, own)):
        raise MachiyomiError(f"it shows only the tiles of seat {own}")
    seat = own if seat is None and not all_seats else seat
    return list(SEATS) if seat is None else [seat]


def _pick(path: str, wanted: str | None, rules: str | None) -> "RawLog":
    from machiyomi.crawler.collections import read_logs
    from machiyomi.logs.games import fullest_copy

    # A log id starts with ten digits, so a shorter number is a place in the collection.
    place = int(wanted) if wanted and re.fullmatch(r"\d{1,7}", wanted) else None
    matches, count = [], 0
    logs = read_logs([path], rules)
    for count, raw in enumerate(logs, 1):
        if wanted is None:
            if next(logs, None):
                raw = fullest_copy(raw, path)
                logger.warning("reviewing the first game, %s; --game picks another", raw.source)
            return raw
        name = raw.source.removeprefix(f"{path}/")
        if count == place or (place is None and wanted in (name, raw.source)):
            return raw
        if place is None and wanted in name:
            matches.append(raw)
            if len(matches) > 100:
                break
    if len(matches) == 1:
        return matches[0]
    if matches:
        first, second, *_ = (raw.source for raw in matches)
        raise MachiyomiError(f"--game {wanted} fits several games, such as {first} and {second}")
    if not count:
        raise MachiyomiError(f"no logs found in {path}")
    raise MachiyomiError(f"{path}: --game {wanted} fits none of its {count:,} games")
