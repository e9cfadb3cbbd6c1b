"""Self-play in which a seat now and then plays a move that people never would.

People declare no riichi on a dead wait, and go furiten only when it is good. So their games alone
would teach that such moves win.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import pyarrow.parquet as pq

from machiyomi.agent.bundle import Models
from machiyomi.agent.interface import Decision
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.policy import PolicyAgent
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.features.tables.shards import Shard
from machiyomi.game.engine import Engine
from machiyomi.game.events import Call, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.record import Game
from machiyomi.game.seat import Seat

_DISCARD_RATE, _CALL_RATE, _RIICHI_RATE, _RIICHI_TILE_RATE = 0.04, 0.04, 0.2, 0.3
"""How often it discards at random, calls, declares, and declares with any tile."""
_SHARD = "self-play.parquet"


class ExploringAgent:
    def __init__(self, models: Models, seed: int) -> None:
        self._policy, self._random = PolicyAgent(models), Random(seed)

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        return self.choose_batch([(seat, moves)])[0]

    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        usual = self._policy.choose_batch(decisions)
        return [self._explore(*each, move) for each, move in zip(decisions, usual, strict=True)]

    def _explore(self, seat: Seat, moves: Sequence[Move], usual: Move) -> Move:
        types = set(map(type, moves))
        if type(usual) in (Win, NoWin):
            return usual
        if Riichi in types and self._random.random() < _RIICHI_RATE:
            return Riichi(seat.index)
        rate = _RIICHI_TILE_RATE if seat.table.declaring == seat.index else _DISCARD_RATE
        rate, wanted = (_CALL_RATE, Call) if Pass in types else (rate, Discard)
        others = [move for move in moves if type(move) is wanted]
        return self._random.choice(others) if others and self._random.random() < rate else usual


def exploring_games(models: Models, count: int, seed: int) -> list[Game]:
    agents, engines = [ExploringAgent(models, seed)] * 4, [Engine(seed + n) for n in range(count)]
    list(play_together(Seating(engine, agents) for engine in engines))
    return [engine.game() for engine in engines]


def as_shard(games: Sequence[Game], folder: Path) -> Shard:
    """Extracts them like any others, into an empty folder."""
    builder = TableBuilder()
    for game in games:
        builder.add(game, "self-play")
    for name, table in builder.tables().items():
        (folder / name).mkdir()
        pq.write_table(table, folder / name / _SHARD)
    return Shard(folder, _SHARD)
