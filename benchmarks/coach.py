"""Measures the Phoenix players' figures that `machiyomi coach` shows, and checks that its costs
measure skill.

    python benchmarks/coach.py phoenix LOGS --games 400
    python benchmarks/coach.py skill --games 60
"""

import argparse
import json
import random
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean, stdev

from machiyomi.agent.levels import Level, make_agent
from machiyomi.analysis.coach import figures
from machiyomi.analysis.coach.games import fingerprint, record_of, reviewed, valuing_model
from machiyomi.analysis.decisions import Json
from machiyomi.arena.lockstep import Seating, play_together
from machiyomi.common.files import write_text
from machiyomi.common.intervals import skewed_mean
from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.game.engine import Engine
from machiyomi.game.record import Game
from machiyomi.logs.games import Skipped, distinct_games
from machiyomi.viewer.cards import KIND_NAMES

COSTLY_A_GAME = 2
"""Mistakes count from the size of which Phoenix players make this many."""
EXPECTED = {
    "greedy": (figures.TOTAL, "efficiency", "push_fold"),
    "no-defence": (figures.TOTAL, "push_fold"),
}
"""Where each bot should be clearly worse than Phoenix players."""


def record(bundle: Path | None, task: tuple[Game, int]) -> Json:
    game, seat = task
    return record_of(game, seat, reviewed(game, seat, bundle)) | {"worst": []}


def records(tasks: Iterable[tuple[Game, int]], options: argparse.Namespace) -> list[Json]:
    work = ordered_map(partial(record, options.bundle), tasks, options.jobs)
    return list(progress(work, "games", options.games))


def phoenix(options: argparse.Namespace) -> None:
    """One seat a game, in rotation, so that the samples are independent."""
    games = (game for _, game in distinct_games(options.logs, None, Skipped()))
    whole = (g for g in games if g.final_scores and not g.one_seat and g.rules.winds == 2)
    found = records(((g, n % 4) for n, g in enumerate(islice(whole, options.games))), options)
    sizes = sorted((cost for each in found for cost, _ in each["mistakes"]), reverse=True)
    smallest = round(sizes[: COSTLY_A_GAME * len(found)][-1], 2)
    found = [figures.costed(each, smallest) for each in found]
    costs = figures.costs(found)
    spreads = {name: round(stdev(values), 4) for name, values in costs.items()}
    about = {"bundle": fingerprint(options.bundle), "winds": 2, "smallest_cost": smallest}
    measured = about | figures.summarise(found, spreads) | {"spreads": spreads}
    write_text(options.out, json.dumps(measured, indent=1) + "\n")
    print(f"Mistakes count from a cost of {smallest}.\n")
    table({"Phoenix players": measured})

    print("\nShare of samples of these games whose interval holds the mean of all:")
    generator = random.Random(0)
    for size in (1, 5, 20):
        shares = []
        for name, values in costs.items():
            samples = (generator.choices(values, k=size) for _ in range(1000))
            ends = (skewed_mean(sample, spreads[name])[1:] for sample in samples)
            mean = fmean(values)
            shares.append(f"{name} {fmean(low <= mean <= high for low, high in ends):.0%}")
        print(f"{size:>3} games: {', '.join(shares)}")


def skill(options: argparse.Namespace) -> None:
    """The two bots sit opposite each other, between two standard ones, and the seats rotate."""
    reference = json.loads(options.reference.read_bytes())
    if reference["bundle"] != fingerprint(options.bundle):
        raise SystemExit(f"{options.reference} is of another bundle: run `phoenix` first")
    standard, blind = (make_agent(Level.STANDARD, options.bundle, each) for each in (True, False))
    agents = [make_agent(Level.GREEDY), standard, blind, standard]
    seatings = [
        Seating(Engine(options.seed << 32 | n), [agents[(s - n) % 4] for s in range(4)], n)
        for n in range(options.games)
    ]
    games = {each.tag: each.engine.game() for each in play_together(seatings)}
    columns, failed = {"Phoenix players": reference}, []
    for place, (name, expected) in zip((0, 2), EXPECTED.items(), strict=True):
        found = records(((game, (n + place) % 4) for n, game in games.items()), options)
        found = [figures.costed(each, reference["smallest_cost"]) for each in found]
        columns[name] = figures.summarise(found, reference["spreads"])
        ours, theirs = columns[name]["intervals"], reference["intervals"]
        failed += [f"{name} {k}" for k in expected if figures.difference(ours[k], theirs[k]) < 1]
    table(columns)
    if failed:
        raise SystemExit(f"not clearly worse than Phoenix players: {', '.join(failed)}")


def table(columns: dict[str, Json]) -> None:
    """In Markdown. Bold where the interval lies wholly above that of the first column."""
    titles = (f"{name}, {each['games']} games" for name, each in columns.items())
    print(f"| Cost a game | {' | '.join(titles)} |\n|{'---|' * (len(columns) + 1)}")
    first = next(iter(columns.values()))["intervals"]
    for name, title in {
        figures.TOTAL: "In all",
        **KIND_NAMES,
        figures.SMALL: "Too small to count",
    }.items():
        cells = []
        for each in columns.values():
            low, high = ends = each["intervals"][name]
            bold = "**" * (figures.difference(ends, first[name]) > 0)
            cells.append(
                f"{bold}{(each | each['kinds'])[name]:.3f}{bold} ({low:.3f} to {high:.3f})"
            )
        print(f"| {title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[0])
    commands = parser.add_subparsers(required=True)
    for run, games in ((phoenix, 400), (skill, 60)):
        command = commands.add_parser(run.__name__, help=run.__doc__)
        command.set_defaults(run=run)
        command.add_argument("--games", type=int, default=games)
        command.add_argument("--bundle", type=Path)
        command.add_argument("--jobs", type=int, default=1)
        packaged = Path(str(figures.PHOENIX))
        if run is phoenix:
            command.add_argument("logs", nargs="+", help="South games of the Phoenix room")
            command.add_argument("--out", type=Path, default=packaged)
        else:
            command.add_argument("--reference", type=Path, default=packaged)
            command.add_argument("--seed", type=int, default=0)
    chosen = parser.parse_args()
    valuing_model(chosen.bundle)
    chosen.run(chosen)
