"""Turns the ends of a hand into chances of each final place."""

from collections.abc import Sequence

import numpy as np

from machiyomi.agent.bundle import Models, in_batches
from machiyomi.features.arrays import Array
from machiyomi.features.endings import ABORT, DRAWS, ENDINGS, SIZES, TENPAI_IN_DRAW, WINS, wins_of
from machiyomi.features.inputs.standings import standing_inputs
from machiyomi.game.events import NoWin, Scores, Win
from machiyomi.game.progression import next_hand
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.scoring import settlement
from machiyomi.game.table import Table

PLACES = np.arange(1.0, 5)
_SEATS = np.arange(4)


class PlacementModel:
    """Arrays of chances end in (4 seats, 4 places)."""

    def __init__(self, models: Models) -> None:
        self._network = models["placement"]

    def ranks(
        self, scores: Sequence[int], round_: int, sticks: int = 0, rules: Rules = TENHOU
    ) -> Array:
        """Before a deal. Seat 0 dealt first."""
        chances = self.ranks_batch(
            np.array([scores]), np.array([round_]), np.array([sticks]), rules
        )
        first: Array = chances[0]
        return first

    def ranks_batch(
        self, scores: Array, round_: Array, sticks: Array, rules: Rules = TENHOU
    ) -> Array:
        """A `round_` of -1 stands for a game that is over."""
        places = (-scores).argsort(1, kind="stable").argsort(1)
        chances, going = np.eye(4)[places], np.flatnonzero(round_ >= 0)
        if len(going):
            winds = np.full(len(going), rules.winds)
            inputs = standing_inputs(scores[going], round_[going], sticks[going], winds, rules)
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
        scores, rules = np.roll(scores, shift).tolist(), table.rules
        round_, _ = next_hand(table.round, table.honba, results, scores, rules) or (-1, 0)
        return np.roll(self.ranks(scores, round_, sticks, rules), -shift, 0)

    def endings(
        self, scores: Scores, round_: int, honba: int, sticks: int, rules: Rules = TENHOU
    ) -> tuple[Array, Array]:
        """After each of the `ENDINGS`: the chances, and the scores. Seat 0 dealt first."""
        extras = honba * rules.honba_value // 3 * _HONBA + 1000 * sticks * _WINNER
        after = scores + _PAYMENTS[round_ % 4] + extras
        left = np.where(_WINNER.any(1), 0, sticks)
        return self.ranks_batch(after, following_rounds(after, round_, rules), left, rules), after


def following_rounds(scores: Array, round_: int, rules: Rules) -> Array:
    """The round of `next_hand` for all the `ENDINGS` at once, or -1 where the game is over."""
    dealer, is_win = round_ % 4, _WINNER.any(1)
    stays = _STAYS[:, dealer].copy()
    stays[DRAWS] &= rules.tenpai_renchan
    over = rules.bankruptcy & (scores.min(1) < 0)
    if round_ >= 4 * rules.winds - 1:
        leads = (scores.argmax(1) == dealer) & (scores[:, dealer] >= rules.target)
        stops = leads & np.where(is_win, rules.agari_yame, rules.tenpai_yame)
        is_decided = (scores.max(1) >= rules.target) | (round_ >= 4 * rules.winds + 3)
        over[:ABORT] |= np.where(stays, stops, is_decided)[:ABORT]
    return np.where(over, -1, round_ + ~stays)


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
_HONBA = _payments(np.array(1), np.array(1), np.array([3, 3]), 0)
_WINNER = _HONBA > 0
_STAYS = np.concatenate([_WINNER[WINS], TENPAI_IN_DRAW > 0, np.ones((1, 4), bool)])
"""(ENDINGS, 4): whether that seat, if it is the dealer, deals again."""
