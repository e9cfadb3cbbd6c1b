"""Measures what level `search` gains on `standard`, with less noise than a match in the arena.

    python benchmarks/lookahead.py [--iterations 48] [--games 100] [--seed 0] [--jobs 2]

`standard` plays each game. Where `search` would have moved otherwise, it takes that seat and the
hand is finished again on the same wall.
"""

import argparse
from functools import partial

import numpy as np

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.lookahead.agent import SearchAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.arena.selfplay import hand_match
from machiyomi.pipeline.workers import ordered_map

_GAMES_A_TASK = 20


def gains(iterations: int, seeds: range) -> list[float]:
    bundle = load_bundle()
    return list(hand_match(SearchAgent(bundle, iterations), ValueAgent(bundle), seeds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"iterations": 48, "games": 100, "seed": 0, "jobs": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    seeds = range(options.seed << 32, (options.seed << 32) + options.games)
    tasks = [seeds[at : at + _GAMES_A_TASK] for at in range(0, len(seeds), _GAMES_A_TASK)]
    found: list[float] = []
    for some in ordered_map(partial(gains, options.iterations), tasks, options.jobs):
        found += some
        mean, error = np.mean(found), 1.96 * np.std(found, ddof=1) / np.sqrt(len(found))
        interval = f"{mean - error:+.3f} to {mean + error:+.3f}"
        print(f"{len(found)} South games: {mean:+.3f} ({interval}) of a place a game", flush=True)


if __name__ == "__main__":
    main()
