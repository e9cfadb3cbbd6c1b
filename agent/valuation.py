"""The third stage of a decision: what each move is worth, by the rules and the objective."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from machiyomi.agent.costs import Situation, Weights
from machiyomi.agent.forecast import Finish, Forecast
from machiyomi.agent.listing import ABORT, WIN
from machiyomi.agent.mixture import Mixture
from machiyomi.agent.placement import WIN_POINTS
from machiyomi.agent.reading import Reading
from machiyomi.agent.stakes import LOSS, PLACE, POINTS, Stakes
from machiyomi.features.arrays import Array, group_starts, sigmoid
from machiyomi.features.endings import SIZES, wins_of
from machiyomi.features.inputs.candidates import Action, LegalMoves
from machiyomi.features.inputs.positions import Positions
from machiyomi.game.rules import Rules

_LEAST_CHANCE, _LEAST_STAKE = 1e-4, 0.05
_THREAT = 0.5
"""From this chance that an opponent is tenpai, a discard is a matter of push or fold."""
_USUAL_SIZES = slice(2, 7)
_USUAL_SWING = 8 * SIZES[_USUAL_SIZES].mean()
"""The points between dealing in and winning, which a hand's stake gives in places."""


class Estimates(NamedTuple):
    """What a forecast comes to, before any weight. Arrays have a row a candidate.

    Those of (rows, 2) are in `PLACE` and in `LOSS`.
    """

    forecast: Forecast
    situation: Array
    hand: Array
    """(rows, 2): what is expected if the tile passes."""
    danger: Array
    """(rows, 2): what the risk of the tile itself adds to that."""
    stake: Array
    """(rows, 2): the gap between dealing in and winning, or how much this hand matters."""
    points: Array
    win_points: Array

    def terms(self, measure: int = PLACE) -> Array:
        """(rows, `costs.TERMS`)"""
        action = self.forecast.candidates.action
        traits = _surprise(self.forecast), action <= Action.PON, action == Action.RIICHI
        scaled = (self.stake[:, measure] * each for each in traits)
        terms = np.column_stack([self.hand[:, measure], self.danger[:, measure], *scaled])
        relative: Array = terms - self.mean(terms)[self.forecast.candidates.decision]
        return relative

    def mean(self, values: Array) -> Array:
        """A row a decision: of values by candidate, were a Phoenix player to move."""
        starts = group_starts(self.forecast.candidates.decision)
        means: Array = np.add.reduceat(values * self.forecast.chance[:, None], starts)
        return means


class Values(NamedTuple):
    """A row a candidate, and after them one for each win or abort. `MoveValue` explains each."""

    decision: Array
    action: Array
    called: Array
    discard: Array
    chance: Array
    by_habit: Array
    """These two are of the row. A call's preference is the sum over its discards."""
    measures: Array
    """(rows, 2): the expected `PLACE` and `LOSS`."""
    points: Array
    win: Array
    deal_in: Array
    risk: Array
    win_points: Array


def estimate(
    stakes: Stakes,
    positions: Positions,
    legal: LegalMoves,
    rules: Sequence[Rules],
    reading: Reading,
    forecast: Forecast,
) -> Estimates:
    row = forecast.candidates.decision
    tables = stakes.tables(positions, rules, forecast.order, reading.defends)
    unpaid, paid = np.einsum("ce,csme->scm", forecast.endings, tables[row]).astype(float)
    passes = unpaid + forecast.stick[:, None] * (paid - unpaid)
    # The stick of a riichi whose tile deals in is never paid.
    wins = wins_of(tables[:, 0])
    dealt = np.einsum("cos,cmos->cm", forecast.deal_ins, wins[:, :, 1:, 0][row])
    danger = dealt - forecast.deal_ins.sum((1, 2))[:, None] * passes
    usual = wins[:, :POINTS, ..., _USUAL_SIZES].mean(4)
    stake = abs(usual[:, :, 1:, 0].mean(2) - usual[:, :, 0].mean(2)) + _LEAST_STAKE
    situation = np.select(
        [legal.offered >= 0, legal.riichi > 0, reading.verdict.tenpai.max(1) >= _THREAT],
        [Situation.CALL, Situation.RIICHI, Situation.PUSH_OR_FOLD],
        Situation.DISCARD,
    )
    return Estimates(
        forecast,
        situation[row],
        hand=passes[:, :POINTS],
        danger=danger[:, :POINTS],
        stake=stake[row],
        points=passes[:, POINTS] + danger[:, POINTS],
        win_points=_win_points(forecast, (positions.seat == positions.dealer)[row]),
    )


def value(estimates: Estimates, weights: Weights) -> Values:
    """Costs are moved so that their mean under the policy is the networks' own estimate, which is
    of the players' moves and so the one that logs can check."""
    forecast, situation = estimates.forecast, estimates.situation
    found, wins = forecast.candidates, wins_of(forecast.endings)
    starts = group_starts(found.decision)
    measures = ((estimates.terms(each), estimates.stake[:, each]) for each in (PLACE, LOSS))
    costs = np.column_stack([weights.costs(*each, situation, starts) for each in measures])
    best = estimates.mean(estimates.hand + estimates.danger - costs)
    risk = forecast.deal_ins.sum((1, 2))
    return Values(
        decision=found.decision,
        action=found.action,
        called=found.called,
        discard=found.discard,
        chance=forecast.chance,
        by_habit=forecast.by_habit,
        measures=best[found.decision] + costs,
        points=estimates.points,
        win=(1 - risk) * wins[:, 0].sum((1, 2)),
        deal_in=risk + (1 - risk) * wins[:, 1:, 0].sum((1, 2)),
        risk=risk,
        win_points=estimates.win_points,
    )


def finish_measures(finish: Finish, stakes: Stakes) -> Array:
    """Its `PLACE`, `LOSS` and `POINTS`, which need no estimate of how the hand goes on."""
    table, me, results = finish.seat.table, finish.seat.index, finish.results
    gains = np.array([(each.event.deltas or (0,) * 4)[me] for each in results])
    places = np.array([stakes.placement.after(table, [each.event])[me] for each in results])
    each = np.column_stack([stakes.measures(places, table.scores[me] + gains, table.rules), gains])
    means: Array = np.array([result.chance for result in results]) @ each
    return means


def with_finish(
    values: Values, finish: Finish, stake: Array, stakes: Stakes, mixture: Mixture
) -> Values:
    """Adds a win or an abort. Its preference follows from what it gains over playing on."""
    measures, own = finish_measures(finish, stakes), values.decision == finish.decision
    best = np.flatnonzero(own)[values.measures[own, PLACE].argmin()]
    # An estimate can stray below first place, which nothing can beat.
    shift = np.full(2, max(1 - values.measures[best, PLACE], 0.0))
    if finish.is_win:
        # More points would come from the riichi that the player has already decided against. So
        # a pass must gain a place, and by enough that people would pass too.
        hoped_for = max(values.points[best] - measures[POINTS], 0) / _USUAL_SWING
        shift += stake * (hoped_for + mixture.temperature * mixture.win_log_odds)
    gain = values.measures[best, PLACE] + shift[PLACE] - measures[PLACE]
    log_odds = gain / stake[PLACE] / mixture.temperature
    taken, left = sigmoid(log_odds), np.where(own, sigmoid(-log_odds), 1)
    values = values._replace(
        chance=values.chance * left,
        by_habit=values.by_habit * left,
        measures=values.measures + own[:, None] * shift,
    )
    row = Values(
        decision=np.array(finish.decision),
        action=np.array(WIN if finish.is_win else ABORT),
        called=np.array(-1),
        discard=np.array(-1),
        chance=taken,
        by_habit=taken,
        measures=measures[:POINTS],
        points=measures[POINTS],
        win=np.array(float(finish.is_win)),
        deal_in=np.array(0.0),
        risk=np.array(0.0),
        win_points=np.array(sum(each.chance * each.points for each in finish.results)),
    )
    return Values(*(np.concatenate([a, [b]]) for a, b in zip(values, row, strict=True)))


def _win_points(forecast: Forecast, deals: Array) -> Array:
    """The classes of size are coarse, so one may lie below what the hand is sure to score."""
    own = wins_of(forecast.endings)[:, 0].reshape(len(deals), -1)
    least = np.ceil(forecast.solo.least_points * np.where(deals, 6, 4) / 100) * 100
    points = np.maximum(WIN_POINTS[deals * 1], least[:, None])
    means: Array = (own * points).sum(1) / np.maximum(own.sum(1, dtype=float), 1e-30)
    return np.where(own.any(1), np.maximum(means, least), 0)


def _surprise(forecast: Forecast) -> Array:
    """Minus the log of the chance. A call's likeliest discard stands for the whole call."""
    found, chance = forecast.candidates, forecast.chance
    moves = found.moves()
    likeliest = np.maximum.reduceat(chance, group_starts(moves))[moves]
    whole = np.bincount(moves, chance)[moves] * chance / np.maximum(likeliest, 1e-300)
    surprise: Array = -np.log(np.where(found.action <= Action.PON, whole, chance) + _LEAST_CHANCE)
    return surprise
