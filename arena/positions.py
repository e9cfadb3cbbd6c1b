"""The positions of a logged hand on the engine, from which it can be played on."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from machiyomi.game.engine import HandEngine
from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.events import Discard, Move, NoWin, Pass, Reason, Win
from machiyomi.game.record import Hand, deal_of
from machiyomi.game.rules import Rules
from machiyomi.game.wall import wall_of


def positions(hand: Hand, rules: Rules) -> Iterator[tuple[HandEngine, dict[int, Move]]]:
    """Each moment at which seats had to move, and their moves. `copy` a position to keep it.

    A claim that lost to another's is not in a log, and is given as a pass.
    """
    deal = deal_of(hand)
    if not all(deal.hands) or deal.dealer != deal.round % 4:
        raise UnsupportedGameError("to play on, all hands must be shown and seat 0 must deal first")
    engine = HandEngine(
        wall_of(hand, rules), deal.round, deal.honba, deal.sticks, deal.scores, rules
    )
    made = deque(event for event in hand if isinstance(event, Move))
    while engine.moves and made:
        turn, first = engine.table.turn, made[0]
        chosen: dict[int, Move] = {seat: Pass(seat) for seat in engine.moves}
        if turn in engine.moves:
            chosen[turn] = _own_move(made.popleft(), engine.moves[turn])
        elif first == NoWin(Reason.TRIPLE_RON):
            chosen = {seat: Win(seat, turn) for seat in engine.moves}
        else:
            while made and not isinstance(claim := made[0], NoWin):
                if claim not in engine.moves.get(claim.seat, ()):
                    break
                chosen[claim.seat] = made.popleft()
        yield engine, chosen
        engine.step(chosen)


def _own_move(move: Move, legal: list[Move]) -> Move:
    if type(move) is Discard and move not in legal:  # Some logs never mark a tsumogiri.
        return replace(move, tsumogiri=True)
    return NoWin(Reason.NINE_TERMINALS) if type(move) is NoWin else move
