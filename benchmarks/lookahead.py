"""Measures what level `search` gains on `standard`, with less noise than a match in the arena.

    python benchmarks/lookahead.py [--iterations 48] [--walls 16] [--games 60] [--seed 0] [--jobs 2]

`standard` plays each game. Wherever `search` would have moved otherwise, `standard` finishes the
hand after both moves, on the same walls and with every seat's true tiles. Each change is
measured alone, so their sum is a first-order estimate of what `search` would gain over a game.
"""

import argparse
from collections.abc import Sequence
from functools import partial
from random import Random

import numpy as np

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.lookahead.agent import SearchAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.arena.lockstep import Seating, play_together
from machiyomi.arena.selfplay.games import placements_after, rollout_of
from machiyomi.arena.selfplay.rollouts import roll_out
from machiyomi.common import intervals
from machiyomi.common.workers import ordered_map
from machiyomi.features.arrays import Array
from machiyomi.game.engine import Engine, HandEngine


def decisions_of(agent: ValueAgent, seed: int) -> list[tuple[HandEngine, int]]:
    """The discard after a riichi is part of that decision."""
    found: list[tuple[HandEngine, int]] = []

    def take(_: object, batch: Sequence[tuple[Seating[Engine], int]], __: object) -> None:
        found.extend(
            (each.hand.copy(), seat)
            for each, seat in batch
            if len(each.hand.moves[seat]) > 1 and each.hand.table.declaring != seat
        )

    list(play_together([Seating(Engine(seed), [agent] * 4)], watch=take))
    return found


def gains(iterations: int, walls: int, seed: int) -> Array:
    """In placement, of each move of a game that `search` would have changed."""
    bundle, random, rollouts = load_bundle(), Random(seed), []
    standard = ValueAgent(bundle)
    positions = decisions_of(standard, seed)
    decisions = [(hand.seats[seat], hand.moves[seat]) for hand, seat in positions]
    values = (each.values_batch(decisions) for each in (standard, SearchAgent(bundle, iterations)))
    for (hand, seat), (usual, *_), (searched, *_) in zip(positions, *values, strict=True):
        for shuffle in (random.getrandbits(64) for _ in range(walls)):
            pair = [rollout_of(hand, seat, each, shuffle) for each in (usual, searched)]
            rollouts += pair if pair[0] != pair[1] else []
    if not rollouts:
        return np.zeros(0)
    seats = [each.seat for each in rollouts]
    places = placements_after(standard, roll_out(standard, rollouts), seats)
    return (places[::2] - places[1::2]).reshape(-1, walls).mean(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"iterations": 48, "walls": 16, "games": 60, "seed": 0, "jobs": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    if options.games < 2:
        parser.error("an interval needs at least 2 games")
    seeds = range(options.seed << 32, (options.seed << 32) + options.games)
    by_game, changed = [], 0
    for each in ordered_map(partial(gains, options.iterations, options.walls), seeds, options.jobs):
        by_game.append(each.sum() / 4)
        changed += len(each)
        if (games := len(by_game)) % 20 == 0 or games == options.games:
            mean, low, high = intervals.mean(by_game)
            gain = f"{mean:+.3f} ({low:+.3f} to {high:+.3f}) of a place a game"
            changes = f"{changed / games / 4:.1f} of a seat's moves changed a game"
            print(f"{games} South games, {changes}: {gain}", flush=True)


if __name__ == "__main__":
    main()
