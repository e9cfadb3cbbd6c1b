import json
import logging
import math
import re
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from machiyomi.arena.rooms import Room
from machiyomi.common.files import write_text
from machiyomi.game.errors import MachiyomiError

log = logging.getLogger(__name__)
_AGENTS = (
    "random, greedy, standard or BUNDLE.zip (the last two take :no-defence), "
    "search or BUNDLE.zip:search (these take a bound such as :2000 or :0.5s), MODULE:CLASS, "
    "FILE.py:CLASS, 'mjai:COMMAND' or 'mortal:COMMAND'."
)


def arena(
    challenger: Annotated[str, typer.Argument(help=_AGENTS)] = "standard",
    field: Annotated[str, typer.Argument(help="Its three opponents, named alike.")] = "greedy",
    games: Annotated[
        int, typer.Option(min=1, help="Games in all, rounded up to whole deals of four.")
    ] = 100,
    out: Annotated[
        Path | None,
        typer.Option(help="The match's folder, to start or resume.", show_default="in data/arena"),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Matches of one seed have the same deals.")] = 0,
    east: Annotated[bool, typer.Option("--east", help="Play East games, not South.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Deals played at once.", show_default="one a core")
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=86400, help="Seconds for a class or command to answer.")
    ] = 30,
    room: Annotated[Room, typer.Option(help="The scale of stable dan.")] = Room.IPPAN,
    against: Annotated[
        Path | None, typer.Option(help="Another match's folder, to compare with deal by deal.")
    ] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Play nothing; print what the folder holds.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    save_games: Annotated[bool, typer.Option(help="Keep each game as mjlog and mjai.")] = True,
    track: Annotated[bool, typer.Option(help="Log to MLflow, if it is installed.")] = True,
) -> None:
    """Play one agent against three, each deal from all four seats. Exit 1 if a deal is void."""
    from machiyomi.arena import report
    from machiyomi.arena.entrants import parse_entrant
    from machiyomi.arena.match import Match
    from machiyomi.arena.results import read_results
    from machiyomi.arena.stats import check_same_deals
    from machiyomi.pipeline.workers import available_cores, ordered_map

    folder = out or _default_folder(challenger, field, seed, east)
    baseline = read_results(against) if against else None
    void = 0
    if not summary:
        entrants = parse_entrant(challenger), parse_entrant(field)
        match = Match(*entrants, folder, seed, 1 if east else 2, timeout, save_games)
        if baseline:  # Now, not after hours of play.
            check_same_deals(match.seed, match.winds, baseline)
        deals = math.ceil(games / 4)
        void = match.play(deals, partial(ordered_map, jobs=min(jobs or available_cores(), deals)))
    results = read_results(folder)
    if not results.deals:
        raise MachiyomiError(f"{folder} holds no finished deal")
    content = report.summary(results, room, baseline)
    print(json.dumps(content) if as_json else report.as_text(content), flush=True)
    if summary:
        return
    write_text(folder / "summary.json", json.dumps(content, indent=2) + "\n")
    if find_spec("matplotlib") and find_spec("mlflow"):
        from machiyomi.arena.plot import plot_convergence

        plot_convergence(results, room, folder / "convergence.png")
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
    with tracked_run("arena", store) as mlflow:
        mlflow.log_params(content["settings"] | {key: content[key] for key in ("games", "room")})
        mlflow.log_metrics(metrics | {"faults": len(content["faults"])})
        for name in ("summary.json", "convergence.png"):
            mlflow.log_artifact(str(folder / name))
