import json
import logging
import math
import re
from contextlib import nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from machiyomi.cli.options.agent import ObjectiveOption
from machiyomi.cli.options.workers import JobsOption, SchedulerOption
from machiyomi.common.files import write_text
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.ladders import TENHOU_LADDER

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
    from machiyomi.arena.match import report, results
    from machiyomi.arena.match.deals import Pairing
    from machiyomi.arena.match.run import Match, Workers
    from machiyomi.arena.match.sequential import SequentialTest
    from machiyomi.arena.match.stats import check_same_deals, tenhou_room
    from machiyomi.arena.players.entrants import measures_luck, parse_entrant, with_objective
    from machiyomi.common.locks import owning
    from machiyomi.common.signals import exiting_on_signals
    from machiyomi.common.workers import available_cores, ordered_map

    room = tenhou_room(room_name)
    folder = out or _default_folder(f"{challenger} {objective or ''}", field, seed, east)
    baseline = results.read_results(against) if against else None

    def show() -> tuple[results.Results, report.Summary]:
        played = results.read_results(folder)
        if not played.deals:
            raise MachiyomiError(f"{folder} holds no finished deal")
        content = report.summary(played, room_name, baseline, margin)
        print(json.dumps(content) if as_json else report.as_text(content), flush=True)
        return played, content

    if summary:
        show()
        return
    entrants = with_objective(parse_entrant(challenger), objective), parse_entrant(field)
    pairing = Pairing(*entrants, seed, 1 if east else 2, timeout)
    if baseline:  # Now, not after hours of play.
        check_same_deals(pairing.seed, pairing.winds, baseline)
    luck = measures_luck(entrants, luck)
    results.refuse_other_files(folder)
    deals = math.ceil(games / 4) if games else _ALL_DEALS if until_decided else 25
    jobs = min(jobs or available_cores(), deals)
    mapper = partial(ordered_map, jobs=jobs, scheduler=scheduler)
    workers = Workers(mapper, jobs, bool(scheduler)) if scheduler or jobs > 1 else None
    # Workers end with this process, and would only delay an orderly exit. Programs need one.
    with owning(folder), nullcontext() if workers else exiting_on_signals():
        match = Match(pairing, folder, save_games, batch, luck)
        void = match.play(deals, workers, SequentialTest(margin) if until_decided else None)
        played, content = show()
        write_text(folder / "summary.json", json.dumps(content, indent=2) + "\n")
        if find_spec("matplotlib") and find_spec("mlflow"):
            from machiyomi.arena.match.plot import plot_convergence

            plot_convergence(played, room, folder / "convergence.png")
            if track:
                _track(content, folder, store=out or folder.parent)
        else:
            log.info("no plot and no MLflow run: those need the 'train' extra")
    log.info("the match is in %s", folder)
    raise typer.Exit(1 if void else 0)


def _default_folder(challenger: str, field: str, seed: int, east: bool) -> Path:
    words = [re.sub(r"\W+", "-", name).strip("-")[-60:] for name in (challenger, field)]
    return Path("data/arena", f"{words[0]}-vs-{words[1]}-{'east' if east else 'south'}-{seed}")


def _track(content: dict[str, Any], folder: Path, store: Path) -> None:
    from filelock import FileLock

    from machiyomi.models.tracking import tracked_run

    sides = {side: content[side] for side in ("challenger", "field")}
    if "against" in content:
        sides["difference"] = content["against"]["differences"]
    metrics = {
        f"{side}.{name}" + ("" if part == "value" else f".{part}"): number
        for side, figures in sides.items()
        for name, estimate in figures.items()
        for part, number in estimate.items()
        if number is not None
    }
    # Matches without --out share a store, and two that create it at once would collide.
    with FileLock(store / ".mlflow.lock"), tracked_run("arena", store) as mlflow:
        mlflow.log_params(content["settings"] | {key: content[key] for key in ("games", "room")})
        mlflow.log_metrics(metrics | {"faults": len(content["faults"])})
        for name in ("summary.json", "convergence.png"):
            mlflow.log_artifact(str(folder / name))
