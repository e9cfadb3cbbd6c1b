"""What each part of a move's cost is worth, on the roll-outs that `machiyomi improve` has kept.

    python benchmarks/ablation.py WORK

Each part is taken out in turn, and then all but the networks' two estimates. The rest are fitted
again on the rounds' games. On the proof's games, it gives how much more the costs err, and what
the move chosen loses.
"""

import argparse
from pathlib import Path

import numpy as np

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.costs import TERMS, Weights
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.arena.selfplay.calibration import costs, fitted_weights, rescaled
from machiyomi.arena.selfplay.trials import Trials, joined
from machiyomi.common import intervals
from machiyomi.features.arrays import Array, group_starts


def stored(folder: Path, name: str) -> Trials:
    paths = sorted(folder.glob(f"rollouts-*/{name}-*.npz"))
    return joined([Trials(*np.load(path).values()) for path in paths])


def by_position(trials: Trials, weights: Weights) -> tuple[Array, Array]:
    """The squared error of the costs, and the placement after the move that they choose."""
    gap, starts = costs(trials, weights), group_starts(trials.position)
    errors = trials.placement - gap
    sums, sizes = np.add.reduceat(errors, starts), np.diff(starts, append=len(gap))
    chosen = np.lexsort((gap, trials.position))[starts]
    return np.add.reduceat(errors**2, starts) - sums**2 / sizes, trials.placement[chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    folder = parser.parse_args().work / "improved"
    weights = ValueAgent(load_bundle(folder / "bundle.zip")).weights
    fitting, fresh = stored(folder, "round"), stored(folder, "proof")
    parts = (*TERMS, "noise")
    without = {
        ", ".join(some): rescaled(fitting, fitted_weights(fitting, Weights.unfitted(), some))
        for some in (*([part] for part in parts), parts[2:])
    }
    game = np.unique(fresh.game[group_starts(fresh.position)], return_inverse=True)[1]
    error, placement = by_position(fresh, weights)
    print("| Without | Squared error rises by | The move chosen loses, in places |\n|---|---|---|")
    for name, others in without.items():
        its_error, its_placement = by_position(fresh, others)
        rise = intervals.ratio(np.bincount(game, its_error - error), np.bincount(game, error))
        loss = intervals.ratio(np.bincount(game, its_placement - placement), np.bincount(game))
        cells = (
            "{:+.2%} ({:+.2%} to {:+.2%})".format(*rise),
            "{:+.4f} ({:+.4f} to {:+.4f})".format(*loss),
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
