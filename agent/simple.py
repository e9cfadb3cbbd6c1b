"""Agents that need no bundle."""

import random
from collections.abc import Sequence

from machiyomi.game.events import Call, CallType, Discard, Move, Pass, Riichi, Win
from machiyomi.game.hand import acceptance_without, shanten
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import DORA_OF, EAST, KIND_OF, RED_FIVES, Counts, kinds_in


class RandomAgent:
    """Takes a win; otherwise any legal move."""

    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        return next((move for move in moves if type(move) is Win), self._random.choice(moves))


class GreedyAgent:
    """Tile efficiency only: it never defends, always declares riichi, and calls only to make a
    set of value honours or to speed up a hand that has one."""

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        for move in moves:
            if isinstance(move, Win | Riichi) or (type(move) is Call and _speeds_up(seat, move)):
                return move
        discards = [move for move in moves if type(move) is Discard]
        if not discards:
            return Pass(seat.index)
        unseen = seat.unseen()
        return max(discards, key=lambda discard: _efficiency(seat, discard, unseen))


def _efficiency(seat: Seat, discard: Discard, unseen: Counts) -> tuple[int, ...]:
    kind = KIND_OF[discard.tile]
    distance, useful = acceptance_without(seat.counts, kind)
    dora = (discard.tile in RED_FIVES) + sum(DORA_OF[i] == kind for i in seat.table.indicators)
    from_middle = 5 if kind >= EAST else abs(kind % 9 - 4)
    live = sum(unseen[each] for each in kinds_in(useful))
    return -distance, live, -dora, from_middle, discard.tsumogiri


def _speeds_up(seat: Seat, call: Call) -> bool:
    honours = seat.table.value_honours(seat.index)
    has_yaku = any(meld.tile in honours for meld in (*seat.melds, call))
    if call.type > CallType.PON or not has_yaku:
        return False
    rest = seat.counts.copy()
    for tile in call.consumed:
        rest[KIND_OF[tile]] -= 1
    return shanten(rest) < seat.shanten
