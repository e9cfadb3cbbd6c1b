"""Whole games for tests, since no real log may be in the repository."""

import random
from functools import cache
from unittest.mock import patch

from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.arena.play import play_game
from machiyomi.arena.simulate import VariedAgent
from machiyomi.game import engine
from machiyomi.game.record import Game
from machiyomi.game.rules import TENHOU


def simulated_games(count: int) -> list[Game]:
    """South games of greedy agents, always the same ones. Each is played once a process."""
    return [_game(seed) for seed in range(count)]


@cache
def _game(seed: int) -> Game:
    return play_game([GreedyAgent()] * 4, seed, names=("Aki", "Beni", "千早", "Dai"))


@cache
def wild_games(count: int, words: str = "") -> list[Game]:
    """Short games on clumped walls, full of kans, double rons, yakuman and aborts."""
    with patch.object(engine, "wall", clumped_wall):
        return [
            play_game([RandomAgent(seed), VariedAgent(str(seed))] * 2, seed, TENHOU.changed(words))
            for seed in range(count)
        ]


def clumped_wall(seed: int, round_: int, honba: int) -> list[int]:
    """A wall in which the copies of a kind, and one class of kinds, come close together."""
    chance = random.Random(f"{seed} {round_} {honba}")
    early = chance.choice([range(9), range(9, 27), (0, 8, 9, 17, 18, 26, *range(27, 34))])
    places = [chance.random() - (kind in early) for kind in range(34)]
    return sorted(range(136), key=lambda tile_id: chance.gauss(places[tile_id // 4], 0.15))
