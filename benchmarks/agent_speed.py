"""What `machiyomi bot` costs: start-up, time to answer, CPU time a game and peak memory.

python benchmarks/agent_speed.py [--games 8] [--starts 5] [-- OPTIONS OF THE BOT]

The bot runs as a process of its own, pinned to one core, and plays South games against three
greedy agents. An answer is timed by the clock from outside, pipes included, and also by the
bot's CPU clock, which other work on the machine disturbs less. Forced moves are left out. Linux.
"""

import argparse
import os
import re
import sys
from contextlib import closing
from pathlib import Path
from time import perf_counter

import numpy as np

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import AgentPlayer, Participant, play_out
from machiyomi.arena.players.process import ProcessPlayer
from machiyomi.game.engine import Engine
from machiyomi.game.events import Move
from machiyomi.game.rules import Rules


class TimedBot(ProcessPlayer):
    def __init__(self, options: list[str]) -> None:
        super().__init__([sys.executable, "-m", "machiyomi", "bot", *options], timeout=600)
        self.answers: list[tuple[float, float]] = []
        started = perf_counter()
        self.start(0, Rules())
        self.start_up = perf_counter() - started, self.cpu_seconds()

    def move(self) -> Move:
        forced = len(self._view.legal_moves()) == 1
        cpu, started = self.cpu_seconds(), perf_counter()
        move = super().move()
        if not forced:
            self.answers.append((perf_counter() - started, self.cpu_seconds() - cpu))
        return move

    def cpu_seconds(self) -> float:
        threads = self._proc().glob("task/*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def play(self, seed: int) -> None:
        """A South game against three greedy agents."""
        players: list[Participant] = [AgentPlayer(GreedyAgent()) for _ in range(3)]
        players.insert(seed % 4, self)
        play_out(Engine(seed), players)

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", (self._proc() / "status").read_text())[0]) / 1024

    def _proc(self) -> Path:
        assert self._process
        return Path("/proc", str(self._process.pid))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=8)
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])

    starts = []
    for _ in range(arguments.starts):
        with closing(TimedBot(arguments.options)) as bot:
            starts.append(bot.start_up)
    clock, cpu = np.median(starts, axis=0)
    print(f"Start to first answer, median of {len(starts)}: {clock:.2f} s ({cpu:.2f} CPU s)")

    with closing(TimedBot(arguments.options)) as bot:
        spent = [bot.cpu_seconds()]
        for seed in range(arguments.games):
            bot.play(seed)
            spent.append(bot.cpu_seconds())
        peak = bot.peak_megabytes()
    for name, seconds in zip(("clock", "CPU"), np.transpose(bot.answers), strict=True):
        median, p90, p99, most = 1000 * np.percentile(seconds, (50, 90, 99, 100))
        print(
            f"{len(seconds):,} decisions, {name} ms: median {median:.1f}, 90% {p90:.1f}, "
            f"99% {p99:.1f}, slowest {most:.1f}"
        )
    each = np.diff(spent)
    print(
        f"CPU s a seat a South game, over {len(each)}: mean {each.mean():.2f} "
        f"({each.min():.2f} to {each.max():.2f})"
    )
    print(f"Peak memory: {peak:.0f} MiB")


if __name__ == "__main__":
    main()
