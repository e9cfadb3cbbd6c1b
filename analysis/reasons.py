"""One plain sentence on why a move is better than another, built from the figures of the two."""

from collections.abc import Iterator

from machiyomi.agent.values import MoveValue
from machiyomi.analysis.outlook import Outlook
from machiyomi.game.events import Call, CallType, Discard, NoWin, Riichi, Win
from machiyomi.game.tiles import EAST, KIND_OF, NAMES, RED_FIVES, Tile

_HONOURS = ("East", "South", "West", "North", "White", "Green", "Red")
_DEAL_IN_POINTS, _SMALLEST_WIN, _PLACE_POINTS = 5500, 1500, 4000
"""Rough sizes, which only decide which difference the sentence names."""


def tile_name(tile: Tile) -> str:
    if tile in RED_FIVES:
        return f"red {NAMES[KIND_OF[tile]]}"
    return NAMES[tile] if tile < EAST else _HONOURS[tile - EAST]


def move_name(value: MoveValue) -> str:
    """As the subject of a sentence: 'cutting 5p', 'riichi on 5p', 'chi with 3m 4m', 'passing'."""
    match value.move:
        case Discard(tile=tile):
            return f"cutting {tile_name(tile)}"
        case Riichi():
            return "riichi" if value.discard is None else f"riichi on {tile_name(value.discard)}"
        case Call(type=CallType.CHI, consumed=consumed):
            return f"chi with {' '.join(map(tile_name, consumed))}"
        case Call(type=CallType.PON, consumed=consumed):
            return "pon with the red five" if consumed[-1] in RED_FIVES else "pon"
        case Call(tile=tile):
            return f"kan of {tile_name(KIND_OF[tile])}"
        case Win(seat, source):
            return "tsumo" if seat == source else "ron"
        case NoWin():
            return "aborting"
    return "passing"


def reason(
    best: MoveValue,
    best_hand: Outlook | None,
    other: MoveValue,
    other_hand: Outlook | None,
    near_tie: bool = False,
) -> str:
    """A hand is None after a win or an abort."""
    a, b = move_name(best), move_name(other)
    worth, text = max(_differences(best, best_hand, other, other_hand), default=(0, ""))
    shares = f"{_share(best.preference)} of the time, against {_share(other.preference)}"
    richer = other.points > best.points + 100
    if near_tie:
        text = f"{a} and {b} are about as good"
    elif type(best.move) is Win:
        text = f"{a} takes {_points(best.win_points)} points now, and {b} wins {_share(other.win)}"
        text += " of the time"
    elif type(best.move) is NoWin:
        text = (
            f"aborting ends a hand that, after {b}, wins {_share(other.win)} of the time "
            f"and deals in {_share(other.deal_in)}"
        )
    elif richer and best.placement < other.placement and (not text or type(other.move) is Win):
        text = (
            f"{b} gains more points, but with these scores {a} finishes higher: "
            f"place {best.placement:.2f} on average against {other.placement:.2f}"
        )
    elif worth < other.cost * _PLACE_POINTS and best.preference > 2 * other.preference + 0.1:
        # The values lean on strong players where the figures hardly differ, and so must the reason.
        hands = best_hand and other_hand and _why_faster(a, best_hand, b, other_hand)
        also = text or hands or "the figures are close"
        text = f"Phoenix players choose {a} {shares} for {b}; {also}"
    elif not text:
        text = f"no one figure decides, but {a} is better by {other.cost:.2f} of a place"
    return f"{text[0].upper()}{text[1:]}."


def _differences(
    best: MoveValue, best_hand: Outlook | None, other: MoveValue, other_hand: Outlook | None
) -> Iterator[tuple[float, str]]:
    """Each way in which `best` is visibly ahead, with about what it is worth in points."""
    a, b = move_name(best), move_name(other)
    if (now := other.risk - best.risk) >= 0.005:
        against = _share(best.risk, 1) + f" for {a}"
        tile = f"the discard after {b}" if type(other.move) is Call else b
        text = f"{tile} deals in {_share(other.risk, 1)} of the time, against {against}"
        gain = other.win - best.win
        if gain >= 0.01:
            text += f", too much for a {_share(other.win)} chance to win"
        elif gain < 0.005:
            text += ", and wins less often" if gain <= -0.01 else ", and wins no more often"
        yield now * _DEAL_IN_POINTS, text
    if (later := other.deal_in - best.deal_in) >= 0.01 and later > 2 * now:
        chances = f"{_share(best.deal_in)} against {_share(other.deal_in)} after {b}"
        yield later * _DEAL_IN_POINTS, f"{a} deals in less over the rest of the hand: {chances}"
    if (faster := best.win - other.win) >= 0.01:
        chances = f"{_share(best.win)} against {_share(other.win)}"
        cause = best_hand and other_hand and _why_faster(a, best_hand, b, other_hand)
        text = f"{cause}, so {a} wins" if cause and cause.startswith(b) else f"{a} wins"
        if cause and cause.startswith(a):
            text = f"{cause}, and wins"
        text += f" more often: {chances}"
        if best.risk - other.risk >= 0.01:
            text += f", which is worth the {_share(best.risk, 1)} risk"
        yield faster * max(best.win_points, _SMALLEST_WIN), text
    is_late = (
        best.win < 0.1 and best_hand and other_hand and best_hand.shanten == 0 < other_hand.shanten
    )
    if is_late and (paid := best.points - other.points) >= 200:
        yield (
            paid,
            f"{a} keeps tenpai for the draw, which gains about {_points(paid)} points over {b}",
        )
    if (richer := best.win_points - other.win_points) >= 200 and min(best.win, other.win) >= 0.01:
        kept = best_hand and other_hand and _why_richer(best, best_hand, other_hand)
        worth = f"about {_points(best.win_points)} against {_points(other.win_points)} after {b}"
        yield richer * other.win, f"{a} {kept or 'makes a bigger hand'}: a win is worth {worth}"


def _why_faster(a: str, best: Outlook, b: str, other: Outlook) -> str | None:
    if other.yakuless and not best.yakuless:
        return f"{b} leaves a tenpai with no yaku"
    if other.furiten and not best.furiten:
        return f"{b} leaves the hand furiten"
    if not (other.closed or other.yaku) and best.yaku:
        return f"{b} leaves an open hand with no yaku in sight"
    if best.shanten < other.shanten:
        return f"{a} leaves the hand {_stage(best)} instead of {_stage(other)}"
    if best.shanten == other.shanten and best.acceptance > other.acceptance:
        tiles = "useful" if best.shanten else "winning"
        return f"{a} leaves {best.acceptance} {tiles} tiles where {b} leaves {other.acceptance}"
    return None


def _why_richer(best: MoveValue, hand: Outlook, other: Outlook) -> str | None:
    if type(best.move) is Riichi:
        return "adds value"
    if hand.closed and not other.closed:
        return "keeps the hand closed"
    if hand.dora > other.dora:
        return "keeps a dora"
    extra = [name.lower() for name in hand.yaku if name not in (*other.yaku, "Riichi")]
    return f"plays for {' and '.join(extra[:2])}" if extra else None


def _stage(hand: Outlook) -> str:
    return f"{hand.shanten}-shanten" if hand.shanten else "tenpai"


def _share(chance: float, decimals: int = 0) -> str:
    return f"{chance:.{decimals}%}"


def _points(amount: float) -> str:
    return f"{round(amount, -2):,.0f}"
