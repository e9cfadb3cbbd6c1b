"""Writes mjlog games in each format, reads them back, and times the reading.

python benchmarks/log_formats.py LOGS [--games N]
"""

import argparse
import time
from collections import Counter, defaultdict
from itertools import islice

from machiyomi.crawler.collections import read_logs
from machiyomi.game.formats import parse_game
from machiyomi.game.replay import verify
from machiyomi.logs.convert import WRITERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs")
    parser.add_argument("--games", type=int)
    arguments = parser.parse_args()
    seconds: defaultdict[str, float] = defaultdict(float)
    same: Counter[str] = Counter()
    count = 0
    for raw in islice(read_logs([arguments.logs]), arguments.games):
        game = raw.game()
        count += 1
        texts = {"as given": raw.text()} | {to: write(game) for to, (write, _) in WRITERS.items()}
        for name, text in texts.items():
            start = time.process_time()
            read = parse_game(text)
            seconds[name] += time.process_time() - start
            verify(read)
            same[name] += (read.id, read.final_scores) == (game.id, game.final_scores)
    for name, total in seconds.items():
        print(
            f"{name:9} {same[name]:,} of {count:,} the same, {1000 * total / count:.2f} ms a game"
        )


if __name__ == "__main__":
    main()
