"""Each move's figures, the kind of decision that its cost belongs to, and the reason for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from machiyomi.agent.values import MoveValue
from machiyomi.analysis.outlook import Outlook, outlook
from machiyomi.analysis.reasons import reason
from machiyomi.game.events import Call, NoWin, Pass, Riichi, Win
from machiyomi.game.seat import Seat

NEAR_TIE = 0.02
"""A move that costs less placement than this is not called a mistake."""
_THREAT = 0.03
"""An opponent is a threat once some legal discard deals in this often."""
_RISKIER, _FASTER, _FOLDED = 0.01, 0.02, 0.05


class CostKind(StrEnum):
    EFFICIENCY = "efficiency"
    PUSH_FOLD = "push_fold"
    SAFE_TILE = "safe_tile"
    RIICHI = "riichi"
    CALLS = "calls"
    LAST_HANDS = "last_hands"


@dataclass(frozen=True, slots=True)
class Advice:
    value: MoveValue
    outlook: Outlook | None
    """None for a win or an abort."""
    kind: CostKind
    """Of the choice between this move and the best; for the best, between it and the next."""
    reason: str
    """One sentence on why the best move is better; for the best, better than the next."""


def advise(seat: Seat, values: Sequence[MoveValue]) -> list[Advice]:
    """`values` are best first, one for each different move. The order is kept."""
    unseen = seat.unseen()
    outlooks = [
        None if isinstance(v.move, Win | NoWin) else outlook(seat, v.move, v.discard, unseen)
        for v in values
    ]
    threat = max(value.risk for value in values) >= _THREAT
    advice = []
    for index, value in enumerate(values):
        other = index or min(1, len(values) - 1)
        pair = values[0], outlooks[0], values[other], outlooks[other]
        sentence = reason(*pair, near_tie=values[other].cost < NEAR_TIE) if other else ""
        advice.append(Advice(value, outlooks[index], _kind(seat, threat, *pair), sentence))
    return advice


def _kind(
    seat: Seat,
    threat: bool,
    best: MoveValue,
    best_hand: Outlook | None,
    other: MoveValue,
    other_hand: Outlook | None,
) -> CostKind:
    types = {type(best.move), type(other.move)}
    if seat.table.round >= 4 * seat.table.rules.winds - 1:
        return CostKind.LAST_HANDS
    if types & {Call, Pass}:
        return CostKind.CALLS
    if not (best_hand and other_hand):
        return CostKind.EFFICIENCY
    # Riichi against breaking up the hand for safety is a matter of pushing, not of declaring.
    both_tenpai = best_hand.shanten == other_hand.shanten == 0
    if Riichi in types and (both_tenpai or not threat):
        return CostKind.RIICHI
    if (riskier := other.risk - best.risk) >= _RISKIER and riskier >= best.win - other.win:
        pushes = other.win - best.win >= _FASTER or other_hand.shanten < best_hand.shanten
        as_near = other_hand.shanten == best_hand.shanten
        pushes |= as_near and other_hand.acceptance > best_hand.acceptance and other.risk >= _THREAT
        return CostKind.PUSH_FOLD if pushes else CostKind.SAFE_TILE
    if threat and (best.risk - other.risk >= _RISKIER or Riichi in types):
        return CostKind.PUSH_FOLD
    folds = threat and best.win < _FOLDED and best_hand.shanten >= other_hand.shanten
    return CostKind.SAFE_TILE if folds else CostKind.EFFICIENCY
