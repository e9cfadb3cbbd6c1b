"""Checks that cache.js changes no decision of majiang-ai, and measures what it saves.

python benchmarks/majiang/check_cache.py [--games 4]

A bot with the cache and one without sit in the same seat, against three greedy agents.
"""

import argparse
import os
import sys
from pathlib import Path

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import AgentPlayer, play_out
from machiyomi.arena.players.process import ProcessPlayer
from machiyomi.game.engine import Engine
from machiyomi.game.events import Event, Move, Scores
from machiyomi.game.rules import Rules

BOT = (str(Path(__file__).resolve().with_name("bot.js")),)


class Twins:
    def __init__(self) -> None:
        self.bots = {
            "cached": ProcessPlayer(BOT, timeout=120),
            "untouched": ProcessPlayer((*BOT, "--no-cache"), timeout=120),
        }
        self.decisions = 0

    def start(self, seat: int, rules: Rules) -> None:
        for bot in self.bots.values():
            bot.start(seat, rules)

    def see(self, event: Event) -> None:
        for bot in self.bots.values():
            bot.see(event)

    def move(self) -> Move:
        cached, untouched = (bot.move() for bot in self.bots.values())
        if cached != untouched:
            sys.exit(f"with the cache {cached}, without it {untouched}")
        self.decisions += 1
        return cached

    def finish(self, scores: Scores) -> None:
        for bot in self.bots.values():
            bot.finish(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4)
    games, twins = parser.parse_args().games, Twins()
    for seed in range(games):
        play_out(Engine(seed), [twins, *(AgentPlayer(GreedyAgent()) for _ in range(3))])
    print(f"{twins.decisions:,} decisions in {games} games, all the same")
    for name, bot in twins.bots.items():
        before = sum(os.times()[2:4])
        bot.close()  # A child's time is counted once it has ended.
        print(f"{name}: {(sum(os.times()[2:4]) - before) / games:.1f} CPU s a game")


if __name__ == "__main__":
    main()
