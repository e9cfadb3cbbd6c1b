"""Why one move is better than another, as claims that `wording` turns into sentences.

Each way in which the best move is ahead is priced roughly in points, and the largest leads. A
claim is made only where the position and the rounded figures bear it out.
"""

from collections.abc import Iterator

from machiyomi.agent.values import MoveValue
from machiyomi.analysis.outlook import Outlook
from machiyomi.analysis.reasons import defence, places, speed, value
from machiyomi.analysis.reasons.pair import Advantage, Pair, visibly_more
from machiyomi.analysis.schema import NEAR_TIE, Claim
from machiyomi.game.events import NoWin, Win
from machiyomi.game.seat import Seat

_MOST_CLAIMS = 3
"""The conditions of the last hands come on top."""
_WORTH_A_WORD = 0.4
"""Of the leading advantage."""
_OPINIONS = ("push_too_thin", "worth_the_risk")
"""A near-tie does not bear them out."""


def explain(
    seat: Seat,
    best: MoveValue,
    best_hand: Outlook | None,
    other: MoveValue,
    other_hand: Outlook | None,
) -> list[Claim]:
    """A hand is None after a win or an abort."""
    if not (best_hand and other_hand):
        return list(_about_ending(seat, best, other))
    pair = Pair(seat, best, best_hand, other, other_hand)
    conditions = places.conditions(seat) if places.is_last_hand(seat.table) else []
    claims = _main_claims(pair, conditions)
    claims += _other_differences(pair, claims)
    if other.cost < NEAR_TIE:
        claims = [claim for claim in claims if claim["kind"] not in _OPINIONS]
    if (
        len(claims) < _MOST_CLAIMS - len(conditions)
        and best.preference > 2 * other.preference + 0.1
    ):
        claims.append(
            Claim(kind="phoenix", preference=best.preference, other_preference=other.preference)
        )
    return claims[:_MOST_CLAIMS] + conditions


def _main_claims(pair: Pair, conditions: list[Claim]) -> list[Claim]:
    found = [*speed.advantages(pair), *defence.advantages(pair)]
    paying = list(value.advantages(pair))
    if conditions and conditions[0]["kind"] == "any_win_ends_game":
        paying = [Advantage(each.points / 10, each.claims) for each in paying]
    found = sorted(found + paying, key=lambda each: -each.points)

    claims = []
    # These decide a choice by themselves, unless the tile's own risk does.
    if not found or found[0].claims[0]["kind"] != "risk":
        enough = places.higher_place(pair) if places.is_last_hand(pair.seat.table) else None
        if lead := enough or speed.reason_for_dama(pair):
            claims.append(lead)
    for advantage in found:
        if advantage is found[0] or advantage.points >= _WORTH_A_WORD * found[0].points > 0:
            claims += advantage.claims
    return claims or [
        Claim(kind="about_as_good" if pair.other.cost < NEAR_TIE else "no_one_figure")
    ]


def _other_differences(pair: Pair, claims: list[Claim]) -> list[Claim]:
    """What a player would count for themselves, and what the best move gives up."""
    best, other = pair.best_hand, pair.other_hand
    found = []
    if pair.best.risk - pair.other.risk >= 0.02:
        has_a_lead = claims[0]["kind"] not in ("about_as_good", "no_one_figure")
        found += [Claim(kind="worth_the_risk", risk=pair.best.risk)] if has_a_lead else []
    said = {name for claim in claims for name in claim}
    if said & {"other_tiles", "other_shanten"} or max(pair.best.win, pair.other.win) < 0.03:
        return found
    if best.shanten != other.shanten:
        return [*found, pair.distances("shanten" if best.shanten < other.shanten else "slower")]
    if best.acceptance > other.acceptance:
        return [*found, pair.counts("more_tiles" if best.shanten else "wider_wait")]
    if best.acceptance < other.acceptance:
        return [*found, pair.counts("fewer_tiles")]
    return found


def _about_ending(seat: Seat, best: MoveValue, other: MoveValue) -> Iterator[Claim]:
    """One of the moves is a win or an abort."""
    is_last = places.is_last_hand(seat.table)
    if type(best.move) is Win:
        if is_last:
            yield places.effect_of_win(seat)
        yield Claim(kind="takes_win", value=best.win_points, other_win=other.win)
    elif type(best.move) is NoWin:
        yield Claim(kind="aborts", other_win=other.win, other_deal_in=other.deal_in)
    elif type(other.move) is Win:
        effect = places.effect_of_win(seat)
        matters = is_last or effect["kind"].startswith("win_ends_game")
        if matters:
            yield effect
        if visibly_more(best.win, 0) and (not matters or best.win_points >= other.win_points + 100):
            yield Claim(kind="plays_on", win=best.win, value=best.win_points)
        elif not matters:
            yield Claim(kind="no_one_figure")
        if matters:
            yield from places.conditions(seat)
    else:
        yield Claim(kind="plays_on", win=best.win, value=best.win_points)
