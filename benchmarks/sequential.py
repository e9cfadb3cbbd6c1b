"""The error rates and lengths of `arena --until-decided`, on simulated matches.

    python benchmarks/sequential.py [--matches 400] [--margin 0.05]

A deal is four independent games, whose places lean towards first by the true gain in rank.
"""

import argparse
from collections import Counter

import numpy as np

from machiyomi.arena.match.sequential import MARGIN, SequentialTest, Verdict


def match(random: np.random.Generator, gain: float, margin: float) -> SequentialTest:
    test, gains = SequentialTest(margin), np.array([1.5, 0.5, -0.5, -1.5])
    while not test.verdict:
        any(map(test.add, random.choice(gains, (100, 4), p=0.25 + gain * gains / 5).mean(1)))
    return test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=400)
    parser.add_argument("--margin", type=float, default=MARGIN)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    for gain in options.margin * np.array([0, 1, 2, 4]):
        tests = [match(random, gain, options.margin) for _ in range(options.matches)]
        counts = Counter(test.verdict for test in tests)
        shares = ", ".join(f"{each} {counts[each] / len(tests):.1%}" for each in Verdict)
        games = 4 * np.median([len(test.gains) for test in tests])
        print(f"true gain {gain:.2f}: {shares}; median {games:,.0f} games")


if __name__ == "__main__":
    main()
