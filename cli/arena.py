import logging
import math
import re
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from machiyomi.cli.options import JobsOption, ObjectiveOption, SchedulerOption
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.ladders import TENHOU_LADDER

if TYPE_CHECKING:
    from machiyomi.arena.match.results import Results
    from machiyomi.arena.match.summary import Summary

log = logging.getLogger(__name__)
_ALL_DEALS = 1 << 32
_ROOMS = ", ".join(room.name for room in TENHOU_LADDER.rooms)
_AGENTS = (
    "random, greedy, novice, amateur, advanced, "
    "standard or BUNDLE.zip (the last two take :no-defence), "
    "search or BUNDLE.zip:search (these take a bound such as :2000 or :0.5s), MODULE:CLASS, "
    'FILE.py:CLASS, "mjai:COMMAND" or "mortal:COMMAND".'
)


def arena(
    challenger: Annotated[str, typer.Argument(help=_AGENTS)] = "standard",
    field: Annotated[str, typer.Argument(help="Its three opponents, named alike.")] = "greedy",
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Games in all, rounded up to whole deals of four.",
            show_default="100, or no limit with --until-decided",
        ),
    ] = None,
    until_decided: Annotated[
        bool, typer.Option("--until-decided", help="Stop as soon as a sequential test decides.")
    ] = False,
    margin: Annotated[
        float, typer.Option(min=0.01, max=0.5, help="A mean rank this near 2.5 counts as even.")
    ] = 0.05,
    out: Annotated[
        Path | None,
        typer.Option(help="The match's folder, to start or resume.", show_default="in data/arena"),
    ] = None,
    resume: Annotated[
        bool,
        typer.Option(
            "--resume", help="Keep the stored games of a class or command: it has not changed."
        ),
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Matches of one seed have the same deals.")] = 0,
    east: Annotated[bool, typer.Option("--east", help="Play East games, not South.")] = False,
    objective: ObjectiveOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    batch: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Deals that each process plays at once.",
            show_default="128 for a bundle; 1 with a class, a command or search",
        ),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=86400, help="Seconds for a class or command to answer.")
    ] = 30,
    room_name: Annotated[
        str, typer.Option("--room", help=f"The scale of stable dan: {_ROOMS}.")
    ] = "ippan",
    against: Annotated[
        Path | None, typer.Option(help="Another match's folder, to compare with deal by deal.")
    ] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Play nothing; print what the folder holds.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    luck: Annotated[
        bool | None,
        typer.Option(
            help="Also give mean rank with the luck of the tiles taken out.",
            show_default="on, but between two bundles with no value model",
        ),
    ] = None,
    save_games: Annotated[bool, typer.Option(help="Keep each game as mjlog and mjai.")] = True,
    track: Annotated[bool, typer.Option(help="Log to MLflow, if it is installed.")] = True,
) -> None:
    """Play one agent against three, each deal from all four seats. Exit 1 if a deal is void."""
    from machiyomi.arena.match.deals import Pairing
    from machiyomi.arena.match.folder import (
        PLOT,
        SUMMARY,
        output_folder,
        read_results,
        refuse_other_files,
    )
    from machiyomi.arena.match.report import as_text
    from machiyomi.arena.match.resuming import why_not_resume
    from machiyomi.arena.match.run import Match
    from machiyomi.arena.match.sequential import SequentialTest
    from machiyomi.arena.match.stats import check_same_deals, tenhou_room
    from machiyomi.arena.match.summary import summarise_match
    from machiyomi.arena.players.entrants import measures_luck, parse_entrant, with_objective
    from machiyomi.common.locks import owning
    from machiyomi.common.signals import exiting_on_signals
    from machiyomi.common.workers import available_cores

    room = tenhou_room(room_name)
    latest, fresh = _default_folders(f"{challenger} {objective or ''}", field, seed, east)
    folder = out or latest
    baseline = read_results(against) if against else None

    def show() -> "tuple[Results, Summary]":
        played = read_results(folder)
        if not played.deals:
            raise MachiyomiError(f"{folder} holds no finished deal")
        figures = summarise_match(played, room_name, baseline, margin)
        print(figures.as_json() if as_json else as_text(figures), flush=True)
        return played, figures

    if summary:
        show()
        return
    entrants = with_objective(parse_entrant(challenger), objective), parse_entrant(field)
    pairing = Pairing(*entrants, seed, 1 if east else 2, timeout)
    if baseline:  # Now, not after hours of play.
        check_same_deals(pairing.seed, pairing.winds, baseline)
    luck = measures_luck(entrants) if luck is None else luck
    if not (out or resume) and (why_not := why_not_resume(latest, pairing)):
        log.info("%s %s. Starting anew in %s", latest, why_not, fresh)
        folder = fresh
    refuse_other_files(folder)
    (written := output_folder(folder)).check(SUMMARY, PLOT)
    deals = math.ceil(games / 4) if games else _ALL_DEALS if until_decided else 25
    jobs = min(jobs or available_cores(), deals)
    match = Match(pairing, folder, save_games, batch, luck, resume, jobs, scheduler)
    # Workers end with this process, and would only delay an orderly exit. Programs need one.
    with owning(folder), nullcontext() if match.has_workers else exiting_on_signals():
        void = match.play(deals, SequentialTest(margin) if until_decided else None)
        played, figures = show()
        written.write_text(SUMMARY, figures.as_json(indent=2) + "\n")
        if find_spec("matplotlib") and find_spec("mlflow"):
            from machiyomi.arena.match.plot import plot_convergence
            from machiyomi.arena.match.tracking import track_match

            plot_convergence(played, room, written)
            if track:
                track_match(figures, folder, store=out or folder.parent)
        else:
            log.info("no plot and no MLflow run: those need the 'train' extra")
    log.info("the match is in %s", folder)
    raise typer.Exit(1 if void else 0)


def _default_folders(challenger: str, field: str, seed: int, east: bool) -> tuple[Path, Path]:
    """That of the latest match of these agents, and that of the next."""
    words = [re.sub(r"\W+", "-", name).strip("-")[-60:] for name in (challenger, field)]
    first = Path("data/arena", f"{words[0]}-vs-{words[1]}-{'east' if east else 'south'}-{seed}")
    numbers = (path.suffix[1:] for path in first.parent.glob(f"{first.name}.*"))
    last = max((int(each) for each in numbers if each.isdecimal()), default=1)
    return first.with_suffix(f".{last}") if last > 1 else first, first.with_suffix(f".{last + 1}")
