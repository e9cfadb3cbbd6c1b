"""Why one hand pays more than another: when it wins, and when the wall runs out."""

from collections.abc import Iterator

from machiyomi.analysis.outlook import Outlook
from machiyomi.analysis.reasons.pair import Advantage, Pair
from machiyomi.analysis.schema import Claim
from machiyomi.game.events import Call, CallType, Riichi
from machiyomi.game.seat import Seat

_TENPAI_PAYS, _DEALER_STAYS = 2400, 700
_LATE = 30
"""Tiles left. From here on, the chance that the wall runs out rises about evenly to one."""


def advantages(pair: Pair) -> Iterator[Advantage]:
    seat, best, other = pair.seat, pair.best, pair.other
    richer = best.win_points - other.win_points
    if richer >= max(100, 0.03 * best.win_points) and min(best.win, other.win) >= 0.01:
        claim = _cause(pair)
        claim.update({"value": best.win_points, "other_value": other.win_points})
        yield Advantage(richer * (best.win + other.win) / 2, [claim])

    left, shanten = seat.table.tiles_left, pair.best_hand.shanten
    if left < _LATE and shanten < min(pair.other_hand.shanten, 2):
        gain = _tenpai_in_time(seat, pair.best_hand) - _tenpai_in_time(seat, pair.other_hand)
        pays = _TENPAI_PAYS + _DEALER_STAYS * (seat.index == seat.table.dealer)
        kind = "nearer_tenpai_at_draw" if shanten else "tenpai_at_draw"
        if gain > 0:
            yield Advantage(gain * (1 - left / _LATE) * pays, [pair.distances(kind)])


def _cause(pair: Pair) -> Claim:
    best, other, move = pair.best_hand, pair.other_hand, pair.best.move
    if type(move) is Riichi and type(pair.other.move) is not Riichi:
        return Claim(kind="riichi_value")
    if best.closed and not other.closed:
        return Claim(kind="stays_closed")
    if best.dora > other.dora:
        return Claim(kind="more_dora")
    if extra := [name for name in best.yaku if name not in other.yaku and "Riichi" not in name]:
        return Claim(kind="plays_for_yaku", yaku=extra[:2])
    if type(move) is Call and move.type > CallType.PON:
        return Claim(kind="kan_value")
    return Claim(kind="bigger_hand")


def _tenpai_in_time(seat: Seat, hand: Outlook) -> float:
    """Roughly. Some of the tenpai that come are given up again, for safety."""
    misses = (1 - hand.acceptance / sum(seat.unseen())) ** (seat.table.tiles_left // 4)
    return float((0.7 * (1 - misses)) ** hand.shanten)
