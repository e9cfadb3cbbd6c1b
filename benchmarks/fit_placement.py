"""Fit the placement model of level `search`, and check it on games that it was not fitted on.

python benchmarks/fit_placement.py TABLES [--write]

TABLES is a folder made by `machiyomi extract`. --write replaces the packaged weights.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from machiyomi.agent.lookahead.placement import WEIGHTS, lead_terms
from machiyomi.common.files import write_text
from machiyomi.features.arrays import Array, sigmoid
from machiyomi.models.settings import Split

MOST_HANDS, HANDS_A_ROW = 8, 30_000
PAIRS = np.array(list(combinations(range(4), 2)))


def pair_terms(hands: pd.DataFrame) -> tuple[Array, Array]:
    """For each hand and pair of seats: the first's `lead_terms`, and whether it ended ahead."""
    terms = [
        lead_terms(scores[a] - scores[b], (a - dealer) % 4, (b - dealer) % 4, left)
        for scores, dealer, left in zip(
            np.stack(hands.scores).tolist(), hands.dealer, hands.left, strict=True
        )
        for a, b in combinations(range(4), 2)
    ]
    final = np.stack(hands.final_scores)
    return np.reshape(terms, (-1, 6, 4)), final[:, PAIRS[:, 0]] >= final[:, PAIRS[:, 1]]


def logistic_regression(terms: Array, ahead: Array) -> Array:
    terms, weights = terms.reshape(-1, 4), np.zeros(4)
    for _ in range(10):  # Newton's method. The ridge holds at 0 a term that never varies.
        chance = sigmoid(terms @ weights)
        curvature = terms.T * (chance * (1 - chance)) @ terms + np.eye(4)
        weights += np.linalg.solve(curvature, terms.T @ (ahead.ravel() - chance) - weights)
    return weights


def placements(ahead: Array) -> Array:
    placed: Array = 1 + (1 - ahead) @ np.eye(4)[PAIRS[:, 0]] + ahead @ np.eye(4)[PAIRS[:, 1]]
    return placed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    games, hands = (
        pd.read_parquet(arguments.tables / name, columns=["game", *columns.split()])
        for name, columns in (
            ("games", "bucket winds final_scores"),
            ("hands", "round dealer scores"),
        )
    )
    games = games.dropna()
    hands = hands.merge(games[~games.bucket.isin(Split().buckets("test"))])
    hands["left"] = (4 * hands.winds - hands["round"]).clip(1, MOST_HANDS)
    held_out = hands.bucket % 10 == 0

    rows, checks = [], []
    for left in range(1, MOST_HANDS + 1):
        learn, check = (hands[(hands.left == left) & part] for part in (~held_out, held_out))
        rows.append(logistic_regression(*pair_terms(learn[:HANDS_A_ROW])).round(4))
        terms, ahead = pair_terms(check)
        guesses = sigmoid(terms @ rows[-1]), (1 + np.sign(terms[..., 0])) / 2, 0.5 + 0 * ahead
        errors = [(placements(g) - placements(1.0 * ahead)) ** 2 for g in guesses]
        checks.append(pd.DataFrame(np.mean(errors, 2).T, check.game))
        print(f"{left} left: {min(len(learn), HANDS_A_ROW):,} hands, weights {rows[-1]}")
    by_game = pd.concat(checks).groupby("game").mean()
    print(f"Squared error of placement, by game, over {len(by_game):,} held-out games:")
    for column, name in enumerate(("the model", "the present rank", "always 2.5")):
        print(f"  {name}: {by_game[column].mean():.3f} +- {1.96 * by_game[column].sem():.3f}")
    if arguments.write:
        head = "# Written by benchmarks/fit_placement.py. A row for each of 1-8 hands left.\n"
        body = "".join(f"  - {row.tolist()}\n" for row in rows)
        write_text(WEIGHTS, f"{head}weights:\n{body}")


if __name__ == "__main__":
    main()
