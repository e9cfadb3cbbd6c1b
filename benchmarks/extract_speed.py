"""CPU time a game of `extract`, a bare lxml parse, and jansou followed by riichienv.

python benchmarks/extract_speed.py LOGS... [--games 100] [--rounds 3] [--scaling 4000]

LOGS must hold mjlog XML. The three take turns on the same files, and ratios are taken within a
round. --scaling also times that many games by the clock, with one job and with two.
"""

import argparse
import re
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from jansou.io.mjai import dump_mjai
from jansou.io.mjlog import parse_mjlog
from lxml import etree
from riichienv import MjaiReplay

from machiyomi.crawler.collections import read_logs
from machiyomi.pipeline.extract import extract

# riichienv cannot load the hands that jansou shows at a draw.
SHOWN_HANDS = re.compile(r'("type":"ryukyoku".*),"tehais":[^}]*')


def bare_parse(logs: Path, out: Path) -> None:
    for path in logs.iterdir():
        etree.fromstring(path.read_bytes(), etree.XMLParser(recover=True))


def peer(logs: Path, out: Path) -> None:
    converted = out / "game.jsonl"
    for path in logs.iterdir():
        converted.write_text(SHOWN_HANDS.sub(r"\1", dump_mjai(parse_mjlog(path))))
        for hand in MjaiReplay.from_jsonl(str(converted), rule="tenhou").take_kyokus():
            for _seat, observation, _action in hand.steps():
                observation.encode()


def ours(logs: Path, out: Path, jobs: int = 1) -> None:
    if extract([logs], out, jobs).games != len(list(logs.iterdir())):
        raise SystemExit("extract left some logs out, so its time would flatter it")


def timed(
    work: Callable[[Path, Path], None], logs: Path, clock: Callable[[], float]
) -> tuple[float, int]:
    """Seconds taken, and bytes of Parquet written."""
    with TemporaryDirectory() as out:
        start = clock()
        work(logs, Path(out))
        return clock() - start, sum(path.stat().st_size for path in Path(out).rglob("*.parquet"))


def sample(logs: list[Path], count: int, folder: str) -> tuple[Path, int]:
    for number, raw in enumerate(islice(read_logs(logs), count)):
        Path(folder, f"{number:07d}.xml").write_bytes(raw.data)
    return Path(folder), len(list(Path(folder).iterdir()))


def spread(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return f"{median(ordered):.2f} ({ordered[0]:.2f} to {ordered[-1]:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scaling", type=int, metavar="GAMES")
    options = parser.parse_args()
    routes = {"lxml parse": bare_parse, "jansou + riichienv": peer, "extract": ours}

    with TemporaryDirectory() as folder:  # Imports and one-off tables are not a cost a game.
        logs, _ = sample(options.logs, 3, folder)
        for work in routes.values():
            timed(work, logs, process_time)
    with TemporaryDirectory() as folder:
        logs, games = sample(options.logs, options.games, folder)
        rounds = [
            {name: timed(work, logs, process_time) for name, work in routes.items()}
            for _ in range(options.rounds)
        ]
    print(f"{games} games; median (range) of {options.rounds} rounds")
    for name in routes:
        print(f"{name}: {spread(1000 * each[name][0] / games for each in rounds)} CPU ms a game")
    ratios = (each["jansou + riichienv"][0] / each["extract"][0] for each in rounds)
    print(f"extract is {spread(ratios)} times as fast as jansou + riichienv")
    print(f"tables: {rounds[0]['extract'][1] / games:,.0f} bytes a game")

    if options.scaling:
        with TemporaryDirectory() as folder:
            logs, games = sample(options.logs, options.scaling, folder)
            gains = [
                timed(ours, logs, perf_counter)[0]
                / timed(lambda logs, out: ours(logs, out, jobs=2), logs, perf_counter)[0]
                for _ in range(options.rounds)
            ]
        print(f"{games} games: two jobs are {spread(gains)} times as fast as one")


if __name__ == "__main__":
    main()
