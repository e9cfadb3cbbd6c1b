"""Why one hand wins more often than another."""

from collections.abc import Iterator

from machiyomi.analysis.outlook import Outlook, draws_for_a_yaku, draws_that_widen, wins_by_tsumo
from machiyomi.analysis.reasons.pair import Advantage, Pair, visibly_more
from machiyomi.analysis.schema import Claim
from machiyomi.game.events import Call, CallType, Discard, Move, Riichi
from machiyomi.game.hand import RUNS_THROUGH
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, NAMES, TERMINALS_AND_HONOURS, Kind, Tile

_DENIED = 1500
"""What a win is worth besides its value: the sticks, and the others' wins that it prevents."""
_THIN, _NARROW = 3, 4
_WORTH_WAITING_FOR = 8
"""Unseen tiles that would widen a narrow wait."""
_TIME_TO_WAIT = 24
"""Tiles left in the wall."""
_MANGAN = 7700
_OPEN_YAKU = ("Tanyao", "Yakuhai", "Honitsu", "Toitoi")


def advantages(pair: Pair) -> Iterator[Advantage]:
    best, other = pair.best, pair.other
    worth = (best.win_points + other.win_points) / 2 + _DENIED
    # A tile that deals in wins nothing, but that belongs to its risk.
    gain = _win_if_it_passes(best.win, best.risk) - _win_if_it_passes(other.win, other.risk)
    wins = []
    if visibly_more(best.win, other.win):
        wins = [Claim(kind="wins_more", win=best.win, other_win=other.win)]
    if gain > -0.005 and (cause := flaw(pair) or _count(pair)):
        yield Advantage(max(gain, best.win * _share_lost(pair) / 4) * worth, cause + wins)
    elif wins:
        yield Advantage(gain * worth, _shape(pair) + wins)
    elif gain > -0.005 and (cause := _kept_tile(pair)):
        yield Advantage(max(gain, 0) * worth, cause)


def decisive(pair: Pair) -> list[Claim]:
    """What settles a choice for a player before any figure does."""
    best, other = pair.best_hand, pair.other_hand
    if claim := _reason_for_dama(pair):
        return [claim]
    if type(pair.other.move) is Call:
        is_pointless = best.closed and not other.closed and other.shanten >= best.shanten
        return flaw(pair) or [Claim(kind="call_gains_nothing")] * is_pointless
    steps_back = best.shanten == 1 and other.shanten == 0 and other.acceptance <= _NARROW
    in_time = pair.seat.table.tiles_left >= _TIME_TO_WAIT and pair.best.win >= 0.7 * pair.other.win
    if steps_back and in_time and best.acceptance >= 4 * _NARROW and not flaw(pair):
        return [_better_shape(pair)]
    return []


def _reason_for_dama(pair: Pair) -> Claim | None:
    seat, hand = pair.seat, pair.best_hand
    if not pair.dama_is_best or not hand.acceptance:
        return None
    least = min(wait.points or 0 for wait in hand.waits if wait.left)
    if not hand.furiten and least >= _MANGAN * (1.5 if seat.index == seat.table.dealer else 1):
        return Claim(kind="already_mangan", ron=least)
    if hand.acceptance <= _NARROW and seat.table.tiles_left >= _TIME_TO_WAIT:
        draws, unseen = draws_that_widen(seat, hand), seat.unseen()
        if sum(unseen[kind] for kind in draws) >= _WORTH_WAITING_FOR:
            return Claim(kind="can_improve", tiles=hand.acceptance, draws=_names(draws))
    return None


def way_to_a_yaku(seat: Seat, hand: Outlook) -> list[Claim]:
    """For a tenpai that has none."""
    if hand.closed:
        return [Claim(kind="yaku_by_riichi" if seat.can_riichi() else "yaku_by_tsumo")]
    if wins_by_tsumo(seat, hand):
        return [Claim(kind="yaku_by_tsumo")]
    if seat.table.tiles_left >= 4 and (found := draws_for_a_yaku(seat, hand)):
        yaku, draws = max(found.items(), key=lambda each: len(each[1]))
        return [Claim(kind="yaku_by_draw", yaku=[yaku], draws=_names(draws))]
    return [Claim(kind="yaku_by_luck")]


def _win_if_it_passes(win: float, risk: float) -> float:
    return win / max(1 - risk, 0.01)


def _share_lost(pair: Pair) -> float:
    """Of the useful tiles, so that a count still weighs where the chances hardly differ."""
    best, other = pair.best_hand, pair.other_hand
    if best.shanten == other.shanten and best.acceptance > other.acceptance:
        return 1 - other.acceptance / best.acceptance
    return 0.3


def flaw(pair: Pair) -> list[Claim]:
    """What keeps the other move's hand from winning, and not the best move's."""
    best, other = pair.best_hand, pair.other_hand
    waits = _names(other.useful)
    if other.dead and not best.dead:
        return [Claim(kind="dead_wait", waits=waits)]
    # A closed tenpai can still declare, so against a slower hand its lack of a yaku is no flaw.
    can_ron = not (best.yakuless or best.furiten)
    if other.yakuless and can_ron and (best.shanten == 0 or not other.closed):
        gives_one = type(pair.best.move) is Riichi
        return [Claim(kind="no_yaku"), *([] if gives_one else way_to_a_yaku(pair.seat, other))]
    if other.furiten and not best.furiten:
        return [Claim(kind="furiten", waits=waits)]
    barred = [wait.kind for wait in other.waits if wait.left and wait.points is None]
    if barred and not other.yakuless and best.shanten == 0 and _for_ron(best) > _for_ron(other):
        return [Claim(kind="wait_without_yaku", waits=_names(barred))]
    if other.shanten and not (other.closed or other.yaku) and (best.closed or best.yaku):
        return [Claim(kind="no_yaku_in_sight")]
    return []


def _count(pair: Pair) -> list[Claim]:
    best, other = pair.best_hand, pair.other_hand
    secures = _makes_yakuhai(pair.seat, pair.best.move)
    if secures and not _makes_yakuhai(pair.seat, pair.other.move) and best.shanten <= other.shanten:
        nearer = [pair.distances("shanten")] if best.shanten < other.shanten else []
        return [Claim(kind="secures_yaku"), *nearer]
    takes_dora = type(pair.best.move) is Call and best.dora > other.dora and bool(best.yaku)
    dora = [Claim(kind="calls_dora")] * takes_dora
    if best.shanten < other.shanten:
        return [pair.distances("shanten"), *dora]
    if best.shanten > other.shanten or best.acceptance <= other.acceptance:
        return []
    if best.shanten == 0:
        return [pair.counts("thin_wait" if other.acceptance <= _THIN else "wider_wait")]
    count = pair.counts("more_tiles")
    if not _ends_in_better_waits(best, other):
        return [*dora, count]
    waits_weigh_more = best.final_wait * other.acceptance > best.acceptance * other.final_wait
    return [Claim(kind="better_waits"), count][:: 1 if waits_weigh_more else -1]


def _shape(pair: Pair) -> list[Claim]:
    """Why a hand wins more though it is no nearer, and has no more useful tiles."""
    best, other = pair.best_hand, pair.other_hand
    if best.shanten > other.shanten and best.acceptance > other.acceptance:
        return [_better_shape(pair)]
    if pair.dama_is_best and not (best.yakuless or best.furiten):
        return [Claim(kind="riichi_warns")]
    if _ends_in_better_waits(best, other):
        return [Claim(kind="better_waits")]
    if _waits_on_the_outside(best) and other.waits and not _waits_on_the_outside(other):
        return [Claim(kind="easier_wait", waits=_names(best.useful))]
    opens = [name for name in best.yaku if name in _OPEN_YAKU]
    if opens and best.shanten and other.closed and not set(other.yaku) & set(_OPEN_YAKU):
        return [Claim(kind="can_call", yaku=opens[:1])]
    return _kept_tile(pair)


def _better_shape(pair: Pair) -> Claim:
    return {**pair.counts("better_shape"), "other_shanten": pair.other_hand.shanten}


def _kept_tile(pair: Pair) -> list[Claim]:
    """Between two discards that leave the same shanten."""
    seat, cut, kept = pair.seat, pair.best.move, pair.other.move
    if type(cut) is not Discard or type(kept) is not Discard:
        return []
    if not 0 < pair.best_hand.shanten == pair.other_hand.shanten:
        return []
    if _may_be_yakuhai(seat, kept.tile) and not _may_be_yakuhai(seat, cut.tile):
        return [Claim(kind="keeps_yakuhai", tile=NAMES[kept.tile])]
    runs, fewer = (len(RUNS_THROUGH[KIND_OF[move.tile]]) for move in (kept, cut))
    loses_nothing = pair.best_hand.acceptance == pair.other_hand.acceptance
    if runs > fewer and (loses_nothing or _is_isolated(seat, KIND_OF[cut.tile])):
        return [Claim(kind="keeps_connector", tile=NAMES[kept.tile])]
    return []


def _ends_in_better_waits(best: Outlook, other: Outlook) -> bool:
    return best.shanten == other.shanten == 1 and best.final_wait >= other.final_wait + 0.5


def _for_ron(hand: Outlook) -> int:
    return 0 if hand.furiten else sum(wait.left for wait in hand.waits if wait.points)


def _waits_on_the_outside(hand: Outlook) -> bool:
    outside = all(wait.kind in TERMINALS_AND_HONOURS for wait in hand.waits)
    return outside and _for_ron(hand) > 0


def _makes_yakuhai(seat: Seat, move: Move) -> bool:
    """The hand's first set of a value honour."""
    honours = seat.table.value_honours(seat.index)
    if type(move) is not Call or move.type is not CallType.PON or move.tile not in honours:
        return False
    melded = any(meld.tile in honours for meld in seat.melds)
    return not melded and all(seat.counts[kind] < 3 for kind in honours)


def _may_be_yakuhai(seat: Seat, tile: Tile) -> bool:
    is_value = tile in seat.table.value_honours(seat.index)
    return is_value and seat.counts[tile] < 3 <= seat.counts[tile] + seat.unseen()[tile]


def _is_isolated(seat: Seat, kind: Kind) -> bool:
    near = (other for run in RUNS_THROUGH[kind] for other in run)
    return seat.counts[kind] == 1 and not any(seat.counts[other] for other in near)


def _names(kinds: list[Kind] | tuple[Kind, ...]) -> list[str]:
    return [NAMES[kind] for kind in kinds]
