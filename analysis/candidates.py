"""Each move's figures, the kind of decision that its cost belongs to, and the reason for it."""

from collections.abc import Sequence
from dataclasses import replace

from machiyomi.agent.objective import PLACEMENT, Objective
from machiyomi.agent.values import MoveValue
from machiyomi.analysis.outlook import Outlook, outlook
from machiyomi.analysis.reasons import explain
from machiyomi.analysis.reasons.places import is_last_hand
from machiyomi.analysis.schema import Candidate, CostKind, Fact, HandAfter, MoveName, Reason
from machiyomi.analysis.wording import word
from machiyomi.common.translation import Language
from machiyomi.game.events import Call, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.mjai import write_event
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import NAMES

DECIMALS = 5
_THREAT = 0.03
"""An opponent is a threat once some legal discard deals in this often."""
_RISKIER, _FASTER, _FOLDED = 0.01, 0.02, 0.05
_NEEDLESS = 0.03
"""The extra risk from which it is a fact against a move that gains nothing by it."""


def candidates(
    seat: Seat,
    values: Sequence[MoveValue],
    objective: Objective = PLACEMENT,
    language: Language = Language.ENGLISH,
) -> list[Candidate]:
    """`values` are best first, and the order is kept.

    Each move's kind and reason are of the choice between it and the best. The best move's are of
    the choice between it and the next.
    """
    if objective != PLACEMENT:
        # A cost is then the objective lost, on the scale on which first is 3 above fourth.
        points = objective.for_length(seat.table.rules.winds).points
        scale, most = 3 / (max(points) - min(points)), values[0].utility
        values = [replace(value, cost=max(most - value.utility, 0) * scale) for value in values]
    values, unseen = list(map(_rounded, values)), seat.unseen()
    hands = [
        None if isinstance(v.move, Win | NoWin) else outlook(seat, v.move, v.discard, unseen)
        for v in values
    ]
    threat = max(value.risk for value in values) >= _THREAT
    written = list(map(_figures, values, hands))
    for index, candidate in enumerate(written):
        other = index or min(1, len(values) - 1)
        pair = values[0], hands[0], values[other], hands[other]
        why = None
        if other:
            best_name, other_name = with_tile(written[0]), with_tile(written[other])
            why = Reason(best=best_name, other=other_name, claims=explain(seat, *pair))
        candidate["cost_kind"] = _kind(seat, threat, *pair)
        candidate["facts"] = _facts(*pair) if index else []
        candidate["why"], candidate["reason"] = why, word(why, language)
    return written


def with_tile(candidate: Candidate) -> MoveName:
    """Its move, in which a riichi names its discard."""
    move = candidate["move"].copy()
    if move["type"] == "reach" and (discard := candidate["discard"]):
        move["pai"] = discard
    return move


def write_move(move: Move) -> MoveName:
    if type(move) is Discard:
        return {"type": "dahai", "pai": NAMES[move.tile]}
    # A logged win names its tile, and must still match the move that was on offer.
    message = write_event(Win(move.seat, move.source) if type(move) is Win else move)
    name = MoveName(type=message["type"])
    for key in ("target", "pai", "consumed"):
        if key in message:
            name[key] = message[key]
    return name


def write_outlook(hand: Outlook) -> HandAfter:
    return {
        "shanten": hand.shanten,
        "acceptance": hand.acceptance,
        "useful": [NAMES[kind] for kind in hand.useful],
        "waits": [{"tile": NAMES[w.kind], "left": w.left, "points": w.points} for w in hand.waits],
        "yaku": list(hand.yaku),
        "dora": hand.dora,
        "closed": hand.closed,
        "furiten": hand.furiten,
        "yakuless": hand.yakuless,
    }


def _rounded(value: MoveValue) -> MoveValue:
    """A reason is built from the very figures that are shown beside it."""
    return replace(
        value,
        preference=round(value.preference, DECIMALS),
        placement=round(value.placement, 4),
        cost=round(value.cost, 4),
        win=round(value.win, 4),
        win_points=round(value.win_points),
        deal_in=round(value.deal_in, 4),
        risk=round(value.risk, DECIMALS),
    )


def _figures(value: MoveValue, hand: Outlook | None) -> Candidate:
    return {
        "move": write_move(value.move),
        "discard": None if value.discard is None else NAMES[value.discard],
        "preference": value.preference,
        "placement": value.placement,
        "cost": value.cost,
        "points": round(value.points),
        "win": value.win,
        "win_points": round(value.win_points),
        "deal_in": value.deal_in,
        "risk": value.risk,
        "hand": write_outlook(hand) if hand else None,
    }


def _facts(
    best: MoveValue, best_hand: Outlook | None, other: MoveValue, other_hand: Outlook | None
) -> list[Fact]:
    if not (best_hand and other_hand) or other.discard is None:
        return []
    no_nearer = other_hand.shanten >= best_hand.shanten
    gains_nothing = (no_nearer and other.win < best.win + 0.01) or (
        other.win < 0.02 and other_hand.shanten > 0
    )
    facts = {
        Fact.LOST_SHANTEN: other_hand.shanten > best_hand.shanten,
        Fact.NEEDLESS_RISK: other.risk - best.risk >= _NEEDLESS and gains_nothing,
    }
    return [fact for fact, holds in facts.items() if holds]


def _kind(
    seat: Seat,
    threat: bool,
    best: MoveValue,
    best_hand: Outlook | None,
    other: MoveValue,
    other_hand: Outlook | None,
) -> CostKind:
    types = {type(best.move), type(other.move)}
    if is_last_hand(seat.table):
        return CostKind.LAST_HANDS
    if types & {Call, Pass}:
        return CostKind.CALLS
    if not (best_hand and other_hand):
        return CostKind.EFFICIENCY
    # Riichi against breaking up the hand for safety is a matter of pushing, not of declaring.
    both_tenpai = best_hand.shanten == other_hand.shanten == 0
    if Riichi in types and (both_tenpai or not threat):
        return CostKind.RIICHI
    if (riskier := other.risk - best.risk) >= _RISKIER and 2 * riskier >= best.win - other.win:
        pushes = other.win - best.win >= _FASTER or other_hand.shanten < best_hand.shanten
        as_near = other_hand.shanten == best_hand.shanten
        pushes |= as_near and other_hand.acceptance > best_hand.acceptance and other.risk >= _THREAT
        return CostKind.PUSH_FOLD if pushes else CostKind.SAFE_TILE
    if threat and (best.risk - other.risk >= _RISKIER or Riichi in types):
        return CostKind.PUSH_FOLD
    folds = threat and best.win < _FOLDED and best_hand.shanten >= other_hand.shanten
    return CostKind.SAFE_TILE if folds else CostKind.EFFICIENCY
