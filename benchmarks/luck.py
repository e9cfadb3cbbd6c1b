"""Checks the arena's luck-adjusted rank on matches whose answer is known.

    python benchmarks/luck.py [--matches 20] [--deals 30] [--bundle B]

All four seats are one agent with chances of its own, so the true mean rank is 2.5. In the further
deals with a greedy challenger it is not, but the true mean luck is still zero.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

from machiyomi.agent.bundle import PACKAGED
from machiyomi.agent.interface import Agent
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.luck.control import luck_by
from machiyomi.arena.match import stats
from machiyomi.arena.match.results import Outcome, Results, Settings, outcome_of
from machiyomi.arena.simulate import VariedAgent
from machiyomi.common import intervals
from machiyomi.game.engine import Engine
from machiyomi.game.events import SEATS
from machiyomi.game.rules import Rules


def tallies(challenger: Callable[[str], Agent], deals: range, bundle: Path) -> stats.Array:
    luck = luck_by(bundle)

    def outcome(deal: int, place: int) -> Outcome:
        makers = [challenger if seat == place else VariedAgent for seat in SEATS]
        agents = [make(f"{deal} {place} {seat}") for seat, make in enumerate(makers)]
        (seating,) = play_together([Seating(Engine(deal, Rules(winds=1)), agents)])
        game = seating.engine.game()
        return outcome_of(game, luck(game))

    played = {deal: [outcome(deal, place) for place in SEATS] for deal in deals}
    return stats.tallies(Results(Settings("", "", 0, 1), played, []))


def describe(title: str, rows: stats.Array) -> None:
    with np.errstate(divide="ignore"):
        each = stats.figures(rows)
    each["luck"] = each["adjusted_rank"] - each["mean_rank"]
    print(f"{title}: {4 * len(rows):,} East games, variance left {stats.variance_left(rows):.0%}")
    for name in ("mean_rank", "adjusted_rank", "luck"):
        mean, low, high = intervals.mean(each[name])
        print(f"  {name:14}{mean:7.3f} ({low:.3f} to {high:.3f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=20)
    parser.add_argument("--deals", type=int, default=30)
    parser.add_argument("--bundle", type=Path, default=PACKAGED)
    options = parser.parse_args()
    count = options.matches * options.deals
    even = tallies(VariedAgent, range(count), options.bundle)
    describe("Even", even)
    matches = [stats.summarise(rows) for rows in np.split(even, options.matches)]
    for name in ("mean_rank", "adjusted_rank"):
        covered = sum(match[name].low <= 2.5 <= match[name].high for match in matches)
        print(f"  {name:14}{covered} of {len(matches)} intervals hold 2.5")
    greedy = tallies(lambda _: GreedyAgent(), range(count, count + count // 6), options.bundle)
    describe("Greedy challenger", greedy)


if __name__ == "__main__":
    main()
