"""Measures what Phoenix players and the weaker bots get from a bundle, for the coach to quote."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import stdev

from machiyomi.agent.levels import TEMPERATURES, Level, make_agent
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.analysis.coach.games import fingerprint, record_of, reviewed, valuing_model
from machiyomi.analysis.coach.report import by_game, summarise
from machiyomi.analysis.coach.schema import GameRecord, Measured, Reference
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.intervals import FEWEST
from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.crawler.collections import read_logs
from machiyomi.game.engine import Engine
from machiyomi.game.record import Game
from machiyomi.game.replay import verify

BOTS = (Level.GREEDY, *TEMPERATURES)


def measure(
    logs: Sequence[str | Path],
    bundle: Path | None,
    games: int,
    bot_games: int,
    jobs: int = 1,
    skipped: Container[int] = (),
) -> Reference:
    """From up to `games` of each length. One seat a game, so that the samples are independent.

    `skipped` holds the ids of games to pass over.
    """
    valuing_model(bundle)

    def measured(name: str, tasks: list[tuple[Game, int]]) -> Measured:
        work = ordered_map(partial(_record, bundle), tasks, jobs)
        records = list(progress(work, f"games of {name}", len(tasks)))
        spreads = {name: round(stdev(values), 4) for name, values in by_game(records).items()}
        return {**summarise(records, spreads), "spreads": spreads}

    east, south = (
        [(game, n % 4) for n, game in enumerate(each)]
        for each in _whole_games(logs, games, skipped)
    )
    played = list(_bots_games(bundle, bot_games))
    return {
        "bundle": fingerprint(bundle),
        "east": measured("Phoenix players, East", east),
        "south": measured("Phoenix players, South", south),
        "bots": {
            level.value: measured(level, [(game, (n + place) % 4) for n, game in played])
            for place, level in enumerate(BOTS)
        },
    }


def _record(bundle: Path | None, task: tuple[Game, int]) -> GameRecord:
    game, seat = task
    return record_of(game, seat, reviewed(game, [seat], bundle))


def _whole_games(
    logs: Sequence[str | Path], most: int, skipped: Container[int]
) -> tuple[list[Game], list[Game]]:
    """The first East games, and the first South games. Damaged logs are passed over."""
    east, south = dict[int, Game](), dict[int, Game]()
    for raw in read_logs(logs):
        with suppress(MachiyomiError):
            game = raw.game()
            kept = east if game.rules.winds == 1 else south
            is_whole = game.final_scores and not game.one_seat
            if is_whole and len(kept) < most and game.id not in skipped:
                verify(game)
                kept[game.id] = game
        if len(east) == len(south) == most:
            break
    if min(len(east), len(south)) < FEWEST:
        raise MachiyomiError(
            f"{', '.join(map(str, logs))}: {len(east)} whole East games and {len(south)} South "
            f"games, and at least {FEWEST} of each are needed"
        )
    return list(east.values()), list(south.values())


def _bots_games(bundle: Path | None, count: int) -> Iterator[tuple[int, Game]]:
    """The four bots play each other, and move up one seat with each game."""
    agents = [make_agent(level, bundle) for level in BOTS]
    seatings = (
        Seating(Engine(n), [agents[(seat - n) % 4] for seat in range(4)], n) for n in range(count)
    )
    return ((each.tag, each.engine.game()) for each in play_together(seatings))
