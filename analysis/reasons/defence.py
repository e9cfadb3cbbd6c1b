"""Why one move loses less to the other players than another."""

from collections.abc import Iterator

from machiyomi.analysis.reasons.pair import Advantage, Pair, visibly_more
from machiyomi.analysis.reasons.speed import flaw
from machiyomi.analysis.schema import Claim
from machiyomi.game.events import Call, CallType, Discard, Pass, Riichi
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import EAST, KIND_OF, NAMES, Tile

_DEAL_IN = 6000
PUSH = 0.03
"""From this much more risk, a move is a push."""
_IPPATSU, _LAST_DRAW = 150, 120
"""About what each costs one of a riichi's three opponents."""


def advantages(pair: Pair) -> Iterator[Advantage]:
    best, other = pair.best, pair.other
    now = other.risk - best.risk
    later = _later(other.deal_in, other.risk) - _later(best.deal_in, best.risk)
    # A deal-in also ends a hand that might have won.
    stake = _DEAL_IN + best.win * best.win_points
    if now >= PUSH:  # The tiles that must follow it are a part of the same push.
        yield Advantage(now * stake + max(later, 0) * _DEAL_IN, [_risk(pair), *_about_risk(pair)])
    elif now >= 0.002 and visibly_more(other.risk, best.risk, 1):
        yield Advantage(now * stake, [_risk(pair), *_about_risk(pair)])

    if now < PUSH and later >= 0.003 and visibly_more(other.deal_in, best.deal_in):
        claim = _later_cause(pair)
        claim.update({"deal_in": best.deal_in, "other_deal_in": other.deal_in})
        stick = 1000 * (1 - other.win) if claim["kind"] == "riichi_cannot_fold" else 0
        yield Advantage(later * _DEAL_IN + stick, [claim])
    yield from _turn_order(pair)


def _later(deal_in: float, risk: float) -> float:
    """If the tile passes."""
    return (deal_in - risk) / max(1 - risk, 0.01)


def _risk(pair: Pair) -> Claim:
    best, other = pair.best, pair.other
    if type(other.move) is Call and other.discard is not None and best.discard is None:
        return Claim(kind="risk_after_call", tile=NAMES[other.discard], other_risk=other.risk)
    return Claim(kind="risk", risk=best.risk, other_risk=other.risk)


def _about_risk(pair: Pair) -> Iterator[Claim]:
    """The safe way out, and what the risk would buy."""
    seat, best, best_hand, other, other_hand = pair
    riichi = _in_riichi(seat)
    if riichi and best.discard is not None and _is_safe(seat, best.discard, riichi):
        kind = "safe_tile" if len(riichi) == 1 else "safe_against_all"
        yield Claim(kind=kind, tile=NAMES[best.discard])
    if best_hand.shanten == other_hand.shanten <= 1 and best.win >= 0.03:
        yield Claim(kind="as_near", shanten=best_hand.shanten)
    elif visibly_more(other.win, best.win):
        yield from flaw(pair)[:1]
        gain = Claim(kind="push_too_thin", other_win=other.win, other_value=other.win_points)
        if other_hand.shanten:
            yield {**gain, "other_shanten": other_hand.shanten}
        else:
            yield {**gain, "kind": "tenpai_push_too_thin", "other_tiles": other_hand.acceptance}
    elif not visibly_more(best.win, other.win) and other_hand.shanten >= best_hand.shanten:
        yield Claim(kind="risk_for_nothing")


def _later_cause(pair: Pair) -> Claim:
    seat, best, other = pair.seat, pair.best.move, pair.other.move
    if type(other) is Riichi and type(best) is not Riichi:
        return Claim(kind="riichi_cannot_fold")
    if type(other) is Call and type(best) is Pass:
        return Claim(kind="call_weakens_defence")
    if type(other) is Discard and type(best) is Discard:
        kept, cut = _is_worth_keeping(seat, other.tile), _is_worth_keeping(seat, best.tile)
        if kept and not cut:
            return Claim(kind="keeps_safe_tile", tile=NAMES[other.tile])
    return Claim(kind="fewer_deal_ins")


def _turn_order(pair: Pair) -> Iterator[Advantage]:
    """What a call does to a riichi, whatever it does for the hand."""
    seat, best, other = pair.seat, pair.best.move, pair.other.move
    table, riichi = seat.table, _in_riichi(seat)
    call = best if type(other) is Pass else other if type(best) is Pass else None
    if type(call) is not Call or call.type > CallType.PON:
        return
    if call is best and table.rules.ippatsu and any(table.ippatsu[each] for each in riichi):
        yield Advantage(_IPPATSU, [Claim(kind="breaks_ippatsu")])
    if table.tiles_left <= 12:
        by_pass, by_call = ((s + table.tiles_left) % 4 in riichi for s in (table.turn, seat.index))
        if call is best and by_pass and not by_call:
            yield Advantage(_LAST_DRAW, [Claim(kind="shifts_last_draw")])
        elif call is other and by_call and not by_pass:
            yield Advantage(_LAST_DRAW, [Claim(kind="gives_last_draw")])


def _in_riichi(seat: Seat) -> list[int]:
    return [each for each in OTHERS[seat.index] if seat.table.riichi[each]]


def _is_safe(seat: Seat, tile: Tile, against: list[int]) -> bool:
    return all(seat.table.safe(each) >> KIND_OF[tile] & 1 for each in against)


def _is_worth_keeping(seat: Seat, tile: Tile) -> bool:
    """Safe against every riichi or, before one, an honour that nobody can hold a pair of."""
    if riichi := _in_riichi(seat):
        return _is_safe(seat, tile, riichi)
    return KIND_OF[tile] >= EAST and seat.unseen()[tile] <= 1
