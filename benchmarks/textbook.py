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
    played = [
        next(each.discard for each in values if each.discard is not None) for values in valued
    ]
    preferred = agent.discard_preferences_batch([problem.seat for problem in problems])
    favourites = [max(shares, key=shares.__getitem__) for shares in preferred]
    answers = [{KIND_OF[t] for t in parse_tiles(row["answers"].replace(",", " "))} for row in rows]
    for name, tiles in {"The bot's move": played, "The policy's favourite": favourites}.items():
        right = sum(KIND_OF[tile] in book for tile, book in zip(tiles, answers, strict=True))
        share, low, high = intervals.proportion(right, len(rows))
        print(f"{name}: {share:.1%} ({low:.1%} to {high:.1%}) of {len(rows)} problems")


if __name__ == "__main__":
    main()
