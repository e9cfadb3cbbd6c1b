"""Whole games for tests, since no real log may be in the repository."""

from functools import cache

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import play_game
from machiyomi.game.record import Game


def simulated_games(count: int) -> list[Game]:
    """South games of greedy agents, always the same ones. Each is played once a process."""
    return [_game(seed) for seed in range(count)]


@cache
def _game(seed: int) -> Game:
    return play_game([GreedyAgent()] * 4, seed, names=("Aki", "Beni", "千早", "Dai"))
