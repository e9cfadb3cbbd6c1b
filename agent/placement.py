"""Turns the ends of a hand into chances of each final place."""

from collections.abc import Sequence

import numpy as np

from machiyomi.agent.bundle import Models, in_batches
from machiyomi.features.arrays import Array
from machiyomi.features.endings import ABORT, DRAWS, ENDINGS, SIZES, TENPAI_IN_DRAW, WINS, wins_of
from machiyomi.features.inputs.standings import standing_inputs
from machiyomi.game.events import NoWin, Scores, Win
from machiyomi.game.progression import next_hand
from machiyomi.game.rules import TENHOU
from machiyomi.game.scoring import settlement
from machiyomi.game.table import Table

PLACES = np.arange(1.0, 5)
_SEATS = np.arange(4)


class PlacementModel:
    """Arrays of chances end in (4 seats, 4 places). Games end as they do on Tenhou."""

    def __init__(self, models: Models) -> None:
        self._network = models["placement"]

    def ranks(self, scores: Sequence[int], round_: int, sticks: int = 0, winds: int = 2) -> Array:
        """Before a deal. Seat 0 dealt first."""
        chances: Array = self.ranks_batch(
            np.array([scores]), *np.array([[round_, sticks, winds]]).T
        )[0]
        return chances

    def ranks_batch(self, scores: Array, round_: Array, sticks: Array, winds: Array) -> Array:
        """A `round_` of -1 stands for a game that is over."""
        places = (-scores).argsort(1, kind="stable").argsort(1)
        chances, going = np.eye(4)[places], np.flatnonzero(round_ >= 0)
        if len(going):
            inputs = standing_inputs(scores[going], round_[going], sticks[going], winds[going])
            chances[going] = in_batches(self._network, inputs, most=1024)[0]
        return chances

    def after(self, table: Table, results: Sequence[Win | NoWin]) -> Array:
        """Once the hand on `table` has ended with `results`, which carry their deltas."""
        scores = np.sum([table.scores, *(each.deltas or (0,) * 4 for each in results)], 0)
        # Seats are renumbered for a game in which another than seat 0 dealt first.
        shift, result = (table.round - table.dealer) % 4, results[0]
        if isinstance(result, NoWin):
            tenpai = result.tenpai and tuple(np.roll(result.tenpai, shift))
            results, sticks = [NoWin(result.reason, None, tenpai)], table.sticks
        else:
            winners = [each.seat for each in results if isinstance(each, Win)]
            results, sticks = [Win((seat + shift) % 4, 0) for seat in winners], 0
        scores, winds = np.roll(scores, shift).tolist(), table.rules.winds
        round_, _ = next_hand(table.round, table.honba, results, scores, table.rules) or (-1, 0)
        return np.roll(self.ranks(scores, round_, sticks, winds), -shift, 0)

    def endings(
        self, scores: Scores, round_: int, honba: int, sticks: int, winds: int
    ) -> tuple[Array, Array]:
        """After each of the `ENDINGS`: the chances, and the scores. Seat 0 dealt first."""
        dealer = round_ % 4
        after = scores + _PAYMENTS[dealer] + honba * _HONBA + 1000 * sticks * _WINNER
        stays = _STAYS[:, dealer]
        over = after.min(1) < 0
        if round_ >= 4 * winds - 1:
            leads = (after.argmax(1) == dealer) & (after[:, dealer] >= TENHOU.target)
            ends = np.where(
                stays, leads, (after.max(1) >= TENHOU.target) | (round_ >= 4 * winds + 3)
            )
            over[:ABORT] |= ends[:ABORT]
        following = np.where(over, -1, round_ + ~stays)
        left = np.where(_WINNER.any(1), 0, sticks)
        return self.ranks_batch(after, following, left, np.full(ENDINGS, winds)), after


def _payments(dealer_share: Array, other_share: Array, ron: Array, dealer: int) -> Array:
    """(ENDINGS, 4) for wins in which each size costs that much."""
    deltas = np.zeros((4, ENDINGS), np.int64)
    wins = wins_of(deltas)
    for winner in _SEATS:
        for payer in _SEATS[winner != _SEATS]:
            share = dealer_share if dealer in (winner, payer) else other_share
            for source, amount in ((winner, share), (payer, ron[int(winner == dealer)])):
                wins[payer, winner, source] -= amount
                wins[winner, winner, source] += amount
    return deltas.T.copy()


def _rounded(multiple: int) -> Array:
    points: Array = -(-multiple * SIZES // 100) * 100
    return points


_RON = np.array([_rounded(4), _rounded(6)])
_PAYMENTS = np.array([_payments(_rounded(2), _rounded(1), _RON, dealer) for dealer in range(4)])
_PAYMENTS[:, DRAWS] = [settlement.noten_deltas(tenpai) for tenpai in TENPAI_IN_DRAW.tolist()]
WIN_POINTS = np.array([_PAYMENTS[dealer, : WINS.stop // 4, 0] for dealer in (1, 0)])
"""What each of seat 0's wins is worth: as a non-dealer, and as the dealer."""
_HONBA = _payments(np.array(100), np.array(100), np.array([300, 300]), 0)
_WINNER = _HONBA > 0
_STAYS = np.concatenate([_WINNER[WINS], TENPAI_IN_DRAW > 0, np.ones((1, 4), bool)])
"""(ENDINGS, 4): whether that seat, if it is the dealer, deals again."""
