"""Estimates what follows from every legal move of a batch of decisions."""

from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.agent.costs import Situation, cost_of
from machiyomi.agent.move_model import Forecast, expand, forecast
from machiyomi.agent.objective import Objective
from machiyomi.agent.placement import PLACES, WIN_POINTS, PlacementModel
from machiyomi.features.arrays import KIND, Array
from machiyomi.features.endings import ENDINGS, renumbered, wins_of
from machiyomi.features.inputs.candidates import Action, Candidates, LegalMoves
from machiyomi.features.inputs.habits import only_discards
from machiyomi.features.inputs.moves import input_names
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks

_FOREST_SHARE = 0.2
"""Of the log odds of a call or a riichi. The policy gives the rest."""
_LEAST_CHANCE, _LEAST_STAKE = 1e-4, 0.05
_THREAT = 0.5
"""From this chance that an opponent is tenpai, a discard is a matter of push or fold."""
_ONE_MORE_HAN = np.array([2, 3, 4, 5, 6, 6, 7, 7, 8, 9])
"""For each of `SIZES`, the one that a dora makes of it."""
_USUAL_SIZES = slice(2, 7)
_RENUMBERED = np.zeros((4, 3, 3, ENDINGS), np.intp)
for _seat in range(4):
    for _order in permutations(range(3)):
        _seats = (_seat + np.array([-1, *_order]) + 1) % 4
        _RENUMBERED[_seat, _order[0], _order[1]] = renumbered(_seats)


class Appraisal(NamedTuple):
    """A row a candidate.

    A *loss* is the final place, and then the objective on the same scale: (rows, 2).
    """

    decision: Array
    action: Array
    called: Array
    discard: Array
    chance: Array
    """That a Phoenix player would choose the row."""
    share: Array
    """That they would choose its move: for a call, with any discard. Habits count in this alone."""
    hand: Array
    """The expected loss if the tile passes."""
    danger: Array
    """What the risk of the tile itself adds to that."""
    stake: Array
    """The gap in loss between dealing in and winning: how much this hand matters."""
    traits: Array
    """(rows, terms): the other terms of its cost, each of which counts in proportion to `stake`."""
    situation: Array
    points: Array
    win: Array
    deal_in: Array
    risk: Array
    win_points: Array

    def terms(self) -> Array:
        """(rows, `term_names`) of the cost in placement."""
        return np.column_stack(
            [self.hand[:, 0], self.danger[:, 0], self.stake[:, :1] * self.traits]
        )

    def scores(self, weights: Array) -> Array:
        """Losses. Only their gaps within a decision mean anything."""
        own = weights[self.situation]
        traits = np.einsum("rt,rt->r", self.traits, own[:, 2:])[:, None]
        scores: Array = own[:, :1] * self.hand + own[:, 1:2] * self.danger + self.stake * traits
        return scores

    def losses(self, scores: Array) -> Array:
        """Costs, moved so that their mean under the policy is the networks' own estimate.

        That estimate is of the players' moves, so it is the one that logs can check.
        """
        can_end, ends = self.situation == Situation.WIN_OR_ABORT, self.action >= len(Action)
        least = np.full((self.decision.max() + 1, 2), np.inf)
        np.minimum.at(least, self.decision, scores)
        scores = cost_of(scores - least[self.decision], self.situation[:, None])
        weight = np.where(can_end, ends, self.chance)
        gaps = (self.hand + self.danger - scores) * weight[:, None]
        shifts = np.column_stack([np.bincount(self.decision, gap) for gap in gaps.T])
        totals = np.bincount(self.decision, weight)[:, None]
        losses: Array = scores + (shifts / totals)[self.decision]
        return losses


def term_names() -> list[str]:
    return ["hand", "danger", "surprise", "call", *input_names()["after"]]


class Appraiser:
    def __init__(self, models: Models, objective: Objective, defence: bool) -> None:
        self.placement = PlacementModel(models)
        self._models, self._defence = models, defence
        points = np.array(objective.points)
        self.losses = np.column_stack([PLACES, 1 + 3 * (points.max() - points) / np.ptp(points)])
        self._table = lru_cache(4096)(self._make_table)

    def appraise(
        self,
        positions: Positions,
        legal: LegalMoves,
        readings: Array,
        risks: Risks,
        forests: Array,
    ) -> Appraisal:
        """Every move but a win or an abort. `risks` are those that decisions are given.

        `forests` has a row for each of their verdicts: decision, action, called kind and chance.
        """
        sees = np.full(len(positions), self._defence)
        inputs, found, order, _ = expand(positions, legal, readings, sees)
        told, row = forecast(self._models, inputs, found), found.decision
        tables = self._tables(positions, order)
        stick = np.where(found.action == Action.RIICHI, 1, told.stick)[:, None]
        both = np.einsum("ce,cske->csk", told.endings, tables[row]).astype(float)
        passes = both[:, 0] + stick * (both[:, 1] - both[:, 0])
        by_ending = wins_of(tables[:, 0])
        ron, dealt = _deal_ins(found, told, positions, risks, order, by_ending[:, :, 1:, 0])
        danger = (ron[..., None] * (dealt - passes[:, None])).sum(1)
        usual = by_ending[:, :2, ..., _USUAL_SIZES].mean(4)
        stake = abs(usual[:, :, 1:, 0].mean(2) - usual[:, :, 0].mean(2)) + _LEAST_STAKE
        wins, risk = wins_of(told.endings), ron.sum(1)
        own = wins[:, 0].reshape(len(row), -1)
        win, worth = own.sum(1), WIN_POINTS[(positions.seat == positions.dealer)[row] * 1]
        chance, share = _preferences(found, told.chance, forests)
        is_call = found.action <= Action.PON
        situation = np.select(
            [legal.offered >= 0, legal.riichi > 0, risks.tenpai.max(1) >= _THREAT],
            [Situation.CALL, Situation.RIICHI, Situation.PUSH_OR_FOLD],
            Situation.DISCARD,
        )
        return Appraisal(
            *found[:4],
            chance,
            np.where(only_discards(legal)[row], told.by_habit, share),
            hand=passes[:, :2],
            danger=danger[:, :2],
            stake=stake[row],
            traits=np.column_stack([_surprise(found, chance, share), is_call, inputs.after]),
            situation=situation[row],
            points=passes[:, 2] + danger[:, 2],
            win=(1 - risk) * win,
            deal_in=risk + (1 - risk) * wins[:, 1:, 0].reshape(len(row), -1).sum(1),
            risk=risk,
            win_points=(own * worth).sum(1) / np.maximum(win, 1e-30),
        )

    def _tables(self, positions: Positions, order: Array) -> Array:
        """(decisions, 2, 3, ENDINGS): as things stand, and once the seat has paid a riichi stick,
        the two losses and its gain in points. Endings are numbered as the outcome network's."""
        public, each = positions.public, np.arange(len(positions))
        # Without defence, another seat's stick would give its riichi away.
        paid = (public.riichi_turn > 0) & [True, *[self._defence] * 3]
        # Seats are renumbered for a game in which another than seat 0 dealt first.
        seats = (np.arange(4) + (positions.dealer - positions.round)[:, None]) % 4
        relative = (seats - positions.seat[:, None]) % 4
        scores = positions.scores[each[:, None], seats] - 1000 * paid[each[:, None], relative]
        me, may_pay = relative.argmin(1), (public.open[:, 0] == 0) & ~paid[:, 0]
        counters = positions.sticks + paid.sum(1), positions.round, positions.honba, positions.winds
        keys = np.column_stack([scores, *counters]).repeat(2, 0).reshape(-1, 2, 8)
        keys[each, 1, me] -= 1000 * may_pay
        keys[:, 1, 4] += may_pay
        pairs = zip(keys.tolist(), me.tolist(), strict=True)
        tables = np.array([[self._table(*key)[seat] for key in pair] for pair, seat in pairs])
        tables[:, :, 2] -= scores[each, me][:, None, None]
        endings = _RENUMBERED[me, order[:, 0], order[:, 1]]
        return np.take_along_axis(tables, endings[:, None, None], 3)

    def _make_table(self, *key: int) -> Array:
        sticks, round_, honba, winds = key[4:]
        chances, after = self.placement.endings(key[:4], round_, honba, sticks, winds)
        table = np.concatenate([chances @ self.losses, after[..., None]], 2)
        return np.ascontiguousarray(table.transpose(1, 2, 0), np.float32)


def _deal_ins(
    found: Candidates,
    told: Forecast,
    positions: Positions,
    risks: Risks,
    order: Array,
    by_size: Array,
) -> tuple[Array, Array]:
    """For each candidate and opponent: the chance that the tile deals in, and what follows."""
    row = found.decision
    # A kakan can be robbed.
    tile = np.where(found.action == Action.KAKAN, found.called, found.discard)
    ron = risks.ron[row[:, None], order[row], KIND[tile, None]] * (tile >= 0)[:, None]
    ron = ron * ((1 - (1 - ron).prod(1)) / np.maximum(ron.sum(1), 1e-12))[:, None]
    sizes = wins_of(told.endings)[:, 1:].sum(2)
    outcomes = by_size[row]
    is_dora = np.flatnonzero((positions.public.dora[row, KIND[tile]] > 0) | (tile >= 34))
    outcomes[is_dora] = outcomes[is_dora][..., _ONE_MORE_HAN]
    sizes /= np.maximum(sizes.sum(2, keepdims=True), 1e-30)
    return ron.astype(float), np.einsum("cos,ckos->cok", sizes, outcomes)


def _preferences(found: Candidates, chance: Array, forests: Array) -> tuple[Array, Array]:
    """The policy's chances moved towards the forests', by candidate and by move."""
    keys, move = np.unique(_move_keys(*found[:3]), return_inverse=True)
    if len(forests):
        wanted, theirs = _move_keys(*forests[:, :3].T), forests[:, 3]
        places, factor = np.searchsorted(keys, wanted), np.ones(len(keys))
        ours, theirs = (
            np.bincount(move, chance)[places].clip(1e-9, 1 - 1e-9),
            theirs.clip(0.01, 0.99),
        )
        factor[places] = (theirs / (1 - theirs) * (1 - ours) / ours) ** _FOREST_SHARE
        chance = chance * factor[move]
    chance = chance / np.bincount(found.decision, chance)[found.decision]
    return chance, np.where(found.action <= Action.PON, np.bincount(move, chance)[move], chance)


def _move_keys(decision: Array, action: Array, called: Array) -> Array:
    keys: Array = (decision * len(Action) + action) * 36 + called + 1
    return keys


def _surprise(found: Candidates, chance: Array, share: Array) -> Array:
    """Minus the log of the chance. A call's likeliest discard stands for the whole call."""
    keys = _move_keys(*found[:3])
    is_first = np.diff(keys, prepend=-1) != 0
    likeliest = np.maximum.reduceat(chance, np.flatnonzero(is_first))[is_first.cumsum() - 1]
    whole = np.where(
        found.action <= Action.PON, share * chance / np.maximum(likeliest, 1e-300), chance
    )
    surprise: Array = -np.log(whole + _LEAST_CHANCE)
    return surprise
