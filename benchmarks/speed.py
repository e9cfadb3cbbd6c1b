"""This checkout beside release 0.1.0, in one run on one core: the table of docs/speed.md.

python benchmarks/speed.py RELEASE_PYTHON LOGS... [--only ROW...] [--games 400] [--release-games N]

RELEASE_PYTHON is the interpreter of an environment that has commit e55cb04 installed, with its
train extra. Both sides use that release's bundle. LOGS must hold mjlog XML. Linux.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple, TypeAlias
from unittest.mock import patch

from agent_speed import TimedBot

from machiyomi.agent.bundle import PACKAGED
from machiyomi.crawler.collections import read_logs

HERE = Path(__file__).resolve().parent
Row: TypeAlias = tuple[str, str, str, str]


class Spent(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(*command: object) -> Spent:
    """User and system CPU time, start-up included."""
    with TemporaryFile("w+", encoding="utf-8") as output:
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if child.returncode:
            raise SystemExit(f"{command} failed:\n{output.read()[-2000:]}")
        return Spent(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def number_before(words: str, text: str) -> float:
    return float(re.findall(rf"([\d.]+) (?:\([^)]*\) )?{words}", text)[-1])


def compared(what: str, release: float, ours: float, unit: str) -> Row:
    return what, f"{release:.3g} {unit}", f"{ours:.3g} {unit}", f"{release / ours:.1f}"


class Benchmark:
    """Each row's method yields lines of the table. Pairs are the release's, then ours."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.pythons = options.release_python, sys.executable
        where = "from machiyomi.agent.bundle import PACKAGED; print(PACKAGED)"
        self.bundle = run(options.release_python, "-c", where).output.strip()
        self.logs = folder / "logs"
        self.logs.mkdir()
        for number, raw in enumerate(islice(read_logs(options.logs), options.logged_games)):
            (self.logs / f"{number:05}.xml").write_bytes(raw.data)

    def machiyomi(self, side: int, *arguments: object) -> Spent:
        return run(self.pythons[side], "-m", "machiyomi", *arguments, "--jobs", 1)

    def arena(self) -> Iterator[Row]:
        def match(side: int, games: int) -> Spent:
            out = self.folder / f"match-{side}-{games}"
            sides = f"{self.bundle}:no-defence", self.bundle
            return self.machiyomi(side, "arena", *sides, "--games", games, "--out", out)

        def discards(side: int, games: int) -> dict[str, list[tuple[int, str]]]:
            found = {}
            for path in self.folder.glob(f"match-{side}-{games}/mjai/*"):
                events = map(json.loads, path.read_text(encoding="utf-8").splitlines())
                found[path.name] = [(e["actor"], e["pai"]) for e in events if e["type"] == "dahai"]
            return found

        games = self.options.games
        fewer = self.options.release_games or games
        theirs, ours = match(0, fewer), match(1, games)
        old, new = discards(0, fewer), discards(1, games)
        seconds = theirs.seconds
        if fewer != games:
            # Start-up is paid once, and play is scaled by the discards in the games.
            least = match(0, 4)
            few, some, many = (sum(map(len, x.values())) for x in (discards(0, 4), old, new))
            seconds += (seconds - least.seconds) / (some - few) * (many - some)
            yield (
                f"The release's {fewer} games, which are scaled",
                f"{theirs.seconds:.3g} s",
                "",
                "",
            )
        yield compared(f"`arena`, {games} games", seconds, ours.seconds, "s")
        yield "Its peak memory", f"{theirs.megabytes:.0f} MB", f"{ours.megabytes:.0f} MB", ""
        same = sum(new[name] == played for name, played in old.items())
        yield "Its games with every discard the same", "", f"{same} of {len(old)}", ""

    def preparation(self) -> Iterator[Row]:
        logs = sorted(self.logs.iterdir())[: self.options.prepared_games]

        def cost(side: int, bundle: object) -> float:
            script, tables = HERE / "preparation_speed.py", self.folder / f"tables-{side}"
            self.machiyomi(side, "extract", *logs, "--out", tables)
            return number_before("CPU us", run(self.pythons[side], script, tables, bundle).output)

        theirs = cost(0, self.bundle)
        yield compared("Preparing a decision, for the policy", theirs, cost(1, self.bundle), "µs")
        ours = cost(1, self.options.bundle)
        yield compared("The same, for the packaged bundle's network", theirs, ours, "µs")

    def review(self) -> Iterator[Row]:
        seconds, out = [0.0, 0.0], self.folder / "review.html"
        logs = sorted(self.logs.iterdir())[: self.options.rounds]
        for log in logs:
            for side in (0, 1):
                spent = self.machiyomi(side, "review", log, "--bundle", self.bundle, "--out", out)
                seconds[side] += spent.seconds / len(logs)
        yield compared(f"`review` of a game, mean of {len(logs)}", seconds[0], seconds[1], "s")

    def extract(self) -> Iterator[Row]:
        options = "--games", self.options.logged_games, "--rounds", self.options.rounds
        output = run(sys.executable, HERE / "extract_speed.py", self.logs, *options).output
        peer, ours = (
            number_before("CPU ms", line)
            for line in output.splitlines()
            if line.startswith(("jansou + riichienv:", "extract:"))
        )
        yield compared("`extract` of a game, against jansou with riichienv", peer, ours, "ms")

    def bot(self) -> Iterator[Row]:
        setups = [(self.bundle, python) for python in self.pythons]
        setups.append((self.options.bundle, sys.executable))
        starts, answers = ([[] for _ in setups] for _ in range(2))  # type: ignore[var-annotated]
        for seed in range(self.options.rounds):
            for index, (bundle, python) in enumerate(setups):
                with closing(TimedBot(["--bundle", str(bundle)], python)) as bot:
                    bot.play(seed)
                starts[index].append(bot.start_up[1])
                answers[index] += [1000 * cpu for _, cpu in bot.answers]
        for what, figures, unit in (
            (f"A `bot` decision, median of {len(answers[0])}", answers, "ms"),
            ("Start to first answer", starts, "s"),
        ):
            theirs, ours, packaged = map(median, figures)
            yield compared(what, theirs, ours, unit)
            yield compared("The same, with the packaged bundle", theirs, packaged, unit)

    def first_start(self) -> Iterator[Row]:
        with (
            patch.dict(os.environ, NUMBA_CACHE_DIR=str(self.folder / "empty")),
            closing(TimedBot(["--bundle", str(self.options.bundle)])) as bot,
        ):
            yield "The first start ever", "", f"{bot.start_up[1]:.3g} s", ""


ROWS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    name: getattr(Benchmark, name)
    for name in ("arena", "preparation", "review", "extract", "bot", "first_start")
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release_python")
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--games", type=int, default=400, help="of the match")
    parser.add_argument("--release-games", type=int, help="fewer, from 8 up, to save time")
    parser.add_argument("--logged-games", type=int, default=100, help="to extract")
    parser.add_argument("--prepared-games", type=int, default=30, help="of those, to prepare")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bundle", type=Path, default=PACKAGED, help="in place of the packaged")
    options = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])

    print("| CPU time, one core | Release 0.1.0 | Now | Times as fast |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        benchmark = Benchmark(options, Path(folder))
        for name in options.only:
            for row in ROWS[name](benchmark):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
