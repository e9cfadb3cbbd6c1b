"""The `meta` of `bot --explain`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from machiyomi.agent.explanation import write_values
from machiyomi.agent.values import MoveValue
from machiyomi.game.events import Call, CallType, Discard, Move, NoWin, Riichi, Win
from machiyomi.game.mjai import Message
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, NAMES

if TYPE_CHECKING:
    from machiyomi.agent.standard import StandardAgent

# Mortal's numbers for its actions. Those below are discards, in the order of our own tiles.
_RIICHI, _CHI, _PON, _KAN, _WIN, _ABORT, _PASS = 37, 38, 41, 42, 43, 44, 45
_PLACES_A_UNIT = 0.02
"""Front ends show the softmax of the Q values, which in places would make all moves look alike."""
_NOT_CHOSEN = -10.0


def explain(agent: "StandardAgent", seat: Seat, moves: Sequence[Move]) -> Message:
    from machiyomi.agent.value_agent import ValueAgent  # Slow, and a plain bot may not need it.

    threats = agent.threats(seat)
    meta = {name: getattr(threats, name).tolist() for name in ("tenpai", "ron", "value")}
    if preferences := agent.discard_preferences(seat):
        meta["discard"] = {NAMES[tile]: float(weight) for tile, weight in preferences.items()}
    scored: list[tuple[Move, float]] = []
    if moves and isinstance(agent, ValueAgent):
        values = agent.values(seat, moves)
        meta["moves"] = write_values(values, seat)
        scored = _scored(values, agent.objective.for_length(seat.table.rules.winds).points)
    elif moves:  # A bundle of feature version 1 or 2 values no moves.
        choice = agent.choose(seat, moves)
        scored = [(move, 0.0 if move == choice else _NOT_CHOSEN) for move in moves]
    return meta | _as_mortal(scored)


def _scored(values: Sequence[MoveValue], points: Sequence[float]) -> list[tuple[Move, float]]:
    """By the objective lost against the first move, where first place is 3 above fourth."""
    unit = _PLACES_A_UNIT * (max(points) - min(points)) / 3
    return [(value.move, (value.utility - values[0].utility) / unit) for value in values]


def _as_mortal(scored: list[tuple[Move, float]]) -> Message:
    """Front ends such as MahjongCopilot expect these two keys in any `meta`."""
    best: dict[int, float] = {}
    for move, score in sorted(scored, key=lambda pair: pair[1]):
        best[_action(move)] = float(score)
    return {
        "q_values": [best[action] for action in sorted(best)],
        "mask_bits": sum(1 << action for action in best),
    }


def _action(move: Move) -> int:
    match move:
        case Discard():
            return move.tile
        case Riichi():
            return _RIICHI
        case Call(type=CallType.CHI):  # The called tile is the lowest, the middle or the highest.
            return _CHI + sum(KIND_OF[tile] < KIND_OF[move.tile] for tile in move.consumed)
        case Call():
            return _PON if move.type is CallType.PON else _KAN
        case Win():
            return _WIN
        case NoWin():
            return _ABORT
    return _PASS
