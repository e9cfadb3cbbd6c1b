"""What each ending of the hand in play would mean to the seat that decides."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

import numpy as np

from machiyomi.agent.objective import Objective
from machiyomi.agent.placement import PLACES, PlacementModel
from machiyomi.features.arrays import Array
from machiyomi.features.endings import ENDINGS, renumbered
from machiyomi.features.inputs.positions import Positions
from machiyomi.game.rules import Rules

PLACE, LOSS, POINTS = range(3)
"""What an ending is measured in: the final place; minus the objective, scaled so that first and
fourth are three apart; and the gain in points."""
_RENUMBERED = np.zeros((4, 3, 3, ENDINGS), np.intp)
for _seat in range(4):
    for _order in permutations(range(3)):
        _seats = (_seat + np.array([-1, *_order]) + 1) % 4
        _RENUMBERED[_seat, _order[0], _order[1]] = renumbered(_seats)


class Stakes:
    def __init__(self, placement: PlacementModel, objective: Objective) -> None:
        self.placement, self.objective = placement, objective
        self._table = lru_cache(4096)(self._make_table)

    def scale(self, rules: Rules) -> float:
        """The objective's points to one of `LOSS`."""
        points = self.objective.for_length(rules.winds).points
        return (max(points) - min(points)) / 3

    def measures(self, places: Array, scores: Array, rules: Rules) -> Array:
        """(..., 2): `PLACE` and `LOSS`, from the chances of each place and the seat's score."""
        objective = self.objective.for_length(rules.winds)
        utility = places @ objective.points + objective.per_thousand * (scores - rules.start) / 1000
        return np.stack([places @ PLACES, -utility / self.scale(rules)], -1)

    def tables(
        self, positions: Positions, rules: Sequence[Rules], order: Array, defends: Array
    ) -> Array:
        """(decisions, 2, 3, ENDINGS): as things stand, and once the seat has paid a riichi stick,
        each of the three measures. Seat 0 is the decider, and the others are in `order`."""
        public, each = positions.public, np.arange(len(positions))
        # Without defence, another seat's stick would give its riichi away.
        paid = (public.riichi_turn > 0) & (defends[:, None] | (np.arange(4) == 0))
        # Seats are renumbered for a game in which another than seat 0 dealt first.
        seats = (np.arange(4) + (positions.dealer - positions.round)[:, None]) % 4
        relative = (seats - positions.seat[:, None]) % 4
        scores = positions.scores[each[:, None], seats] - 1000 * paid[each[:, None], relative]
        me, may_pay = relative.argmin(1), (public.open[:, 0] == 0) & ~paid[:, 0]
        counters = positions.sticks + paid.sum(1), positions.round, positions.honba
        keys = np.column_stack([scores, *counters]).repeat(2, 0).reshape(-1, 2, 7)
        keys[each, 1, me] -= 1000 * may_pay
        keys[:, 1, 4] += may_pay
        asked = zip(rules, keys.tolist(), me.tolist(), strict=True)
        tables = np.array([[self._table(own, *key)[s] for key in pair] for own, pair, s in asked])
        tables[:, :, POINTS] -= scores[each, me][:, None, None]
        endings = _RENUMBERED[me, order[:, 0], order[:, 1]]
        return np.take_along_axis(tables, endings[:, None, None], 3)

    def _make_table(self, rules: Rules, *key: int) -> Array:
        sticks, round_, honba = key[4:]
        chances, after = self.placement.endings(key[:4], round_, honba, sticks, rules)
        table = np.concatenate([self.measures(chances, after, rules), after[..., None]], 2)
        return np.ascontiguousarray(table.transpose(1, 2, 0), np.float32)
