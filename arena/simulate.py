"""Simulated games, for trying the pipeline without real logs."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import play_game
from machiyomi.common.folders import OutputFolder
from machiyomi.common.progress import progress
from machiyomi.game.events import Call, CallType, Discard, Move, Pass, Riichi, Win
from machiyomi.game.hand import RUNS_THROUGH, shanten, spare_kinds
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import Game
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import EAST, KIND_OF, KINDS, TERMINALS_AND_HONOURS, Mask, Tile

_NEAR = [
    slice(k, k + 1) if k >= EAST else slice(k - min(k % 9, 2), k + min(9 - k % 9, 3)) for k in KINDS
]


class VariedAgent:
    """Greedy, but it goes either way on riichi, calls and kans, and folds a slow hand to a
    riichi. Its chances depend on the position, so that a model has something to learn."""

    def __init__(self, seed: str) -> None:
        self._chance = random.Random(seed).random
        self._greedy = GreedyAgent()

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        if len(moves) == 1 or type(moves[0]) is Win:
            return moves[0]
        table = seat.table
        threats = [other for other in OTHERS[seat.index] if table.riichi[other]]
        folds = bool(threats) and seat.shanten >= 2
        for move in moves:
            if type(move) is Riichi and self._chance() < (0.8 if table.tiles_left > 20 else 0.3):
                return move
            if type(move) is Call and not folds and self._chance() < _keenness(seat, move):
                return move
        discards = [move for move in moves if type(move) is Discard]
        if not discards:
            return Pass(seat.index)
        if folds:
            discards = _among(discards, table.safe(threats[0]))
        discards = _among(discards, spare_kinds(seat.counts)[1])
        if seat.shanten >= 2:  # Weighing every tile of a slow hand would be most of the cost.
            discards = sorted(discards, key=lambda move: _neighbours(seat, move.tile))[:2]
        return self._greedy.choose(seat, discards) if len(discards) > 1 else discards[0]


def _among(discards: list[Discard], kinds: Mask) -> list[Discard]:
    """All of them, if none is of those kinds."""
    return [move for move in discards if kinds >> KIND_OF[move.tile] & 1] or discards


def _neighbours(seat: Seat, tile: Tile) -> int:
    kind = KIND_OF[tile]
    return sum(seat.counts[_NEAR[kind]]) + 2 * seat.counts[kind] + len(RUNS_THROUGH[kind])


def _keenness(seat: Seat, call: Call) -> float:
    if call.type is CallType.KAKAN:
        return 0.7
    rest = seat.counts.copy()
    for tile in call.consumed:
        rest[KIND_OF[tile]] -= 1
    gain = seat.shanten - shanten(rest)
    if call.type is CallType.ANKAN:
        return 0.7 if gain >= 0 else 0.1
    if call.type is CallType.DAIMINKAN:
        return 0.04 if seat.table.closed[seat.index] or gain < 0 else 0.5
    if gain <= 0:
        return 0.005
    melds = (*seat.melds, call)
    if any(meld.tile in seat.table.value_honours(seat.index) for meld in melds):
        return 0.85
    tiles = (*seat.tiles, *(tile for meld in melds for tile in meld.tiles))
    return 0.02 if any(tile in TERMINALS_AND_HONOURS for tile in tiles) else 0.6


def simulated_game(seed: int, number: int) -> Game:
    agents = [VariedAgent(f"{seed} {number} {seat}") for seat in range(4)]
    return play_game(agents, seed << 32 | number, names=[f"simulated {s}" for s in range(4)])


def simulate(
    count: int, folder: Path, seed: int = 0, mapper: Callable[..., Iterable[str]] = map
) -> None:
    """Write `count` South games as mjlog files. They depend on `seed` alone."""
    out = OutputFolder(folder, from_first_release=_is_simulated)
    logs = progress(mapper(partial(_log, seed), range(count)), "simulated games", count)
    for number, xml in enumerate(logs):
        out.write_text(f"simulated-{seed}-{number:06}.xml", xml)


def _log(seed: int, number: int) -> str:
    return write_mjlog(simulated_game(seed, number))


def _is_simulated(path: Path) -> bool:
    return b'n0="simulated%200"' in path.read_bytes()
