"""How often the bot gives a book's answer to what-would-you-discard problems.

    python benchmarks/textbook.py PROBLEMS.tsv [--bundle B]

The file has the columns hand, drawn, indicator, round, seat, turn and answers.
"""

import argparse
import csv
from pathlib import Path

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.common import intervals
from machiyomi.game.problems.problem import pose
from machiyomi.game.tiles import KIND_OF, parse_tiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--bundle", type=Path)
    options = parser.parse_args()
    with options.problems.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    problems = [
        pose(
            f"{row['hand']} {row['drawn']}",
            indicators=row["indicator"],
            round=row["round"] + "1",
            seat=row["seat"],
            turn=int(row["turn"]),
        )
        for row in rows
    ]
    agent = ValueAgent(load_bundle(options.bundle)).without_habits()
    valued = agent.values_batch([(problem.seat, problem.moves) for problem in problems])
    for name, merit in {
        "The bot's move": lambda value: -value.cost,
        "The policy's favourite": lambda value: value.preference,
    }.items():
        right = 0
        for row, values in zip(rows, valued, strict=True):
            best = max((value for value in values if value.discard is not None), key=merit)
            answers = parse_tiles(row["answers"].replace(",", " "))
            right += KIND_OF[best.discard] in [KIND_OF[tile] for tile in answers]
        share, low, high = intervals.proportion(right, len(rows))
        print(f"{name}: {share:.1%} ({low:.1%} to {high:.1%}) of {len(rows)} problems")


if __name__ == "__main__":
    main()
