"""The conditions of the last hands: what a win does to the places, and which would be enough."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from machiyomi.analysis.outlook import Outlook
from machiyomi.analysis.reasons.pair import Pair
from machiyomi.analysis.schema import Claim
from machiyomi.game.events import SEATS, Scores, Win
from machiyomi.game.progression import next_hand
from machiyomi.game.scoring.settlement import ranks, win_deltas
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS, Table

_BASIC_POINTS = (240, 320, 400, 480, 640, 800, 960, 1280, 1600, 1920, 2000, 3000, 4000, 6000, 8000)
"""Of the usual hands, from 1 han 30 fu to a yakuman."""


class _Standings(NamedTuple):
    scores: Scores
    me: int
    dealer: int
    honba: int
    """In points."""
    sticks: int

    @classmethod
    def of(cls, seat: Seat) -> "_Standings":
        table = seat.table
        return cls(
            tuple(table.scores),
            seat.index,
            table.dealer,
            table.honba * table.rules.honba_value,
            table.sticks,
        )

    def place(self, scores: Sequence[int]) -> int:
        return ranks(scores)[self.me] + 1

    def after(self, payments: dict[int, int]) -> list[int]:
        """The payers share the honba."""
        scores = list(self.scores)
        for payer, points in payments.items():
            paid = points + self.honba // len(payments)
            scores[payer] -= paid
            scores[self.me] += paid
        scores[self.me] += 1000 * self.sticks
        return scores

    def worst_place_after_ron(self, points: int) -> int:
        return max(self.place(self.after({payer: points})) for payer in OTHERS[self.me])

    def ron(self, basic: int) -> int:
        return _rounded(basic * (6 if self.me == self.dealer else 4))

    def tsumo(self, basic: int) -> dict[int, int]:
        doubled = {payer: self.dealer in (self.me, payer) for payer in OTHERS[self.me]}
        return {payer: _rounded(basic * (1 + twice)) for payer, twice in doubled.items()}


def is_last_hand(table: Table) -> bool:
    return table.round >= 4 * table.rules.winds - 1


def conditions(seat: Seat) -> list[Claim]:
    """The smallest wins that gain a place; for the leader, whether any win ends the game."""
    now = _Standings.of(seat)
    if now.place(now.scores) > 1:
        return [claim.copy()] if (claim := _enough(now)) else []
    least = now.ron(_BASIC_POINTS[0])
    ends = all(_ends_game(seat, now.after({payer: least})) for payer in OTHERS[seat.index])
    return [Claim(kind="any_win_ends_game")] if ends else []


def effect_of_win(seat: Seat) -> Claim:
    """Of the win that is open to the seat, without ura dora."""
    table, value = seat.table, seat.win_value()
    assert value
    deltas = win_deltas(table, seat.index, value)
    scores = [table.scores[each] + deltas[each] for each in SEATS]
    kind = "win_ends_game" if _ends_game(seat, scores) else "win_goes_on"
    suffix = "_without_ura" if table.riichi[seat.index] else ""
    return Claim(kind=kind + suffix, place=ranks(scores)[seat.index] + 1)


def higher_place(pair: Pair) -> Claim | None:
    """Where both moves are tenpai, and only the best one's ron is sure to gain a place."""
    now = _Standings.of(pair.seat)
    best, other = (_place_by_ron(now, hand) for hand in (pair.best_hand, pair.other_hand))
    if best and other and best < other:
        return Claim(kind="ron_is_enough", place=best, other_place=other)
    return None


def _place_by_ron(now: _Standings, hand: Outlook) -> int | None:
    values = [wait.points for wait in hand.waits if wait.left and wait.points]
    return now.worst_place_after_ron(min(values)) if values and not hand.furiten else None


def _ends_game(seat: Seat, scores: Sequence[int]) -> bool:
    table, win = seat.table, Win(seat.index, seat.table.turn)
    return next_hand(table.round, table.honba, [win], scores, table.rules) is None


@lru_cache(maxsize=256)
def _enough(now: _Standings) -> Claim | None:
    goal = now.place(now.scores) - 1
    rival = ranks(now.scores).index(goal - 1)

    def reaches(payments: dict[int, int]) -> bool:
        return now.place(now.after(payments)) <= goal

    rons = [now.ron(basic) for basic in _BASIC_POINTS]
    ron = next((each for each in rons if now.worst_place_after_ron(each) <= goal), None)
    direct_hit = next((each for each in rons if reaches({rival: each})), None)
    tsumo = next(filter(reaches, map(now.tsumo, _BASIC_POINTS)), None)
    if ron == rons[0]:
        return Claim(kind="any_win_is_enough", place=goal)
    if ron and direct_hit and tsumo:
        shares = sorted(set(tsumo.values()))
        return Claim(kind="enough", place=goal, ron=ron, direct_hit=direct_hit, tsumo=shares)
    if direct_hit:
        return Claim(kind="direct_hit_is_enough", place=goal, direct_hit=direct_hit)
    return None


def _rounded(points: int) -> int:
    return -(-points // 100) * 100
