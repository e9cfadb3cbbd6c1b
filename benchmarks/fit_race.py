"""Fits the constants of `arena/luck/race.py` to logs, and prints them.

python benchmarks/fit_race.py LOGS... [--games 800]
"""

import argparse
from itertools import islice

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from machiyomi.arena.luck import race
from machiyomi.crawler.collections import read_logs
from machiyomi.features.arrays import Array
from machiyomi.game.events import Win
from machiyomi.game.record import Game


def examples(games: list[Game]) -> tuple[Array, Array, Array, Array]:
    """Facts, shanten and winner (4 for nobody) after the draws that did not end their hand, and
    the counts of dangerous discards that were held back and made."""
    facts, shanten, winners, thrown = [], [], [], np.zeros((2, 2, 2, 2))
    for game in games:
        for hand in game.hands:
            draws = race.follow(hand, game.rules)[1]
            came = np.arange(len(draws.seat)), draws.drawn
            after = race.Standings(*(each[came] for each in draws.after))
            result = hand[-1]
            winner = result.seat if type(result) is Win else 4
            facts.append(after.facts()[:-1])
            shanten.append(after.shanten[:-1].clip(0, 4))
            winners += [winner] * len(facts[-1])
            for row, other in zip(*draws.ron[came].nonzero(), strict=True):
                if not after.riichi[row, seat := draws.seat[row]]:
                    tenpai, back = after.shanten[row, seat] == 0, draws.is_thrown_back[came][row]
                    made = row == len(draws.seat) - 1 and winner == other
                    thrown[int(tenpai), after.riichi[row, other], int(back), int(made)] += 1
    return np.concatenate(facts), np.concatenate(shanten), np.array(winners), thrown


def fit(facts: Array, shanten: Array, winners: Array) -> Array:
    """A multinomial logistic regression, with a slight ridge."""
    inputs = (np.eye(5, dtype=np.float32)[shanten, :, None] * facts[:, :, None]).astype(np.float32)
    inputs, labels = inputs.reshape(4 * len(facts), -1), np.eye(5)[winners]

    def loss(weights: Array) -> tuple[float, Array]:
        logits = (inputs @ weights.astype(np.float32)).reshape(-1, 4)
        logs = log_softmax(np.pad(logits, ((0, 0), (0, 1))).astype(float), 1)
        errors = (np.exp(logs) - labels)[:, :4].ravel().astype(np.float32)
        return 5 * weights @ weights - (logs * labels).sum(), 10 * weights + errors @ inputs

    start = np.zeros(inputs.shape[1])
    weights: Array = minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x
    return weights.reshape(5, -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+")
    parser.add_argument("--games", type=int, default=800)
    options = parser.parse_args()
    games = (log.game() for log in read_logs(options.logs))
    usable = list(islice((game for game in games if game.rules.red_fives), options.games))
    *rows, thrown = examples(usable)
    print("WEIGHTS", fit(*(each[::3] for each in rows)).round(2).tolist())
    print("THROWN", (thrown[..., 1] / thrown.sum(-1)).round(2).tolist())


if __name__ == "__main__":
    main()
