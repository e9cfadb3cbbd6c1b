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
_OPINIONS = ("push_too_thin", "tenpai_push_too_thin", "worth_the_risk")
"""A near-tie does not bear them out."""
_DISTANCES = ("shanten", "tenpai_at_draw", "nearer_tenpai_at_draw")
"""Each says all that those before it do."""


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
    claims = _without_repeats(_for_the_best(pair, conditions))
    if claims and best.risk - other.risk >= 0.02:
        claims = [*claims[: _MOST_CLAIMS - 1], Claim(kind="worth_the_risk", risk=best.risk)]
    if other.cost < NEAR_TIE:
        claims = [claim for claim in claims if claim["kind"] not in _OPINIONS]
    claims = claims or [Claim(kind="about_as_good" if other.cost < NEAR_TIE else "no_one_figure")]
    if best_hand.furiten:
        claims.insert(1, Claim(kind="both_furiten" if other_hand.furiten else "best_furiten"))
    if count := _count_not_yet_given(pair, claims):
        claims.append(count)
    if len(claims + conditions) == 1 or claims[0]["kind"] == "no_one_figure":
        claims += _support(pair)
    return claims[:_MOST_CLAIMS] + conditions


def _for_the_best(pair: Pair, conditions: list[Claim]) -> list[Claim]:
    paying = list(value.advantages(pair))
    if conditions and conditions[0]["kind"] == "any_win_ends_game":
        paying = [Advantage(each.points / 10, each.claims) for each in paying]
    found = [*speed.advantages(pair), *defence.advantages(pair), *paying]
    found.sort(key=lambda each: -each.points)

    most = found[0].points if found else 0
    found = found[:1] + [each for each in found[1:] if each.points >= _WORTH_A_WORD * most > 0]
    # A chance to win that has no cause to its name follows one that has.
    found.sort(key=lambda each: each.claims[0]["kind"] == "wins_more")

    claims = []
    if pair.other.risk - pair.best.risk < defence.PUSH:
        enough = places.higher_place(pair) if places.is_last_hand(pair.seat.table) else None
        claims = [enough] if enough else speed.decisive(pair)
    return claims + [claim for advantage in found for claim in advantage.claims]


def _without_repeats(claims: list[Claim]) -> list[Claim]:
    """The fullest claim on the two hands' shanten takes the place of the first."""
    distances = [claim for claim in claims if claim["kind"] in _DISTANCES]
    kept: dict[str, Claim] = {}
    for claim in claims:
        if claim in distances:
            claim = max(distances, key=lambda each: _DISTANCES.index(each["kind"]))
        kept.setdefault(claim["kind"], claim)
    return list(kept.values())


def _count_not_yet_given(pair: Pair, claims: list[Claim]) -> Claim | None:
    """What a player would count for themselves, whichever move it favours."""
    best, other = pair.best_hand, pair.other_hand
    given = {name for claim in claims for name in claim} & {"other_tiles", "other_shanten"}
    if given or (max(pair.best.win, pair.other.win) < 0.03 and claims[0]["kind"] == "risk"):
        return None
    if best.shanten != other.shanten:
        return pair.distances("shanten" if best.shanten < other.shanten else "slower")
    if best.acceptance > other.acceptance:
        return pair.counts("more_tiles" if best.shanten else "wider_wait")
    return pair.counts("fewer_tiles") if best.acceptance < other.acceptance else None


def _support(pair: Pair) -> list[Claim]:
    best, other = pair.best.preference, pair.other.preference
    agree = best > 2 * other + 0.1
    return [Claim(kind="phoenix", preference=best, other_preference=other)] if agree else []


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
