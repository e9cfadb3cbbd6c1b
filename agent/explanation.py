"""Moves and their values as JSON, in mjai's words."""

from collections.abc import Iterable

from machiyomi.agent.values import MoveValue
from machiyomi.game.events import Move, NoWin, Riichi, Win
from machiyomi.game.mjai import Message, write_event
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import NAMES

_FIGURES = ("preference", "placement", "cost", "points", "win", "deal_in")


def write_values(values: Iterable[MoveValue], seat: Seat) -> list[Message]:
    """`meta.moves` of `bot --explain`: an object for each of `values`, in their order."""
    entries = []
    for value in values:
        move = write_move(value.move, seat.index, seat)
        if type(value.move) is Riichi and value.discard is not None:
            move["pai"] = NAMES[value.discard]
        entries.append({"move": move} | {name: float(getattr(value, name)) for name in _FIGURES})
    return entries


def write_move(move: Move, index: int, seat: Seat | None) -> Message:
    """A move with the fields that servers want of an answer, though not of an event."""
    message = write_event(move)
    if type(move) is NoWin:
        message["actor"] = index
    elif type(move) is Win and seat is not None:
        tile = seat.drawn if move.source == index else seat.table.claimable()
        if tile is not None:
            message["pai"] = NAMES[tile]
    return message
