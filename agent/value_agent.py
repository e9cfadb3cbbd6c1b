"""The agent that gives every legal move a value, and plays the best."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Self

import numpy as np

from machiyomi.agent import costs, mixture
from machiyomi.agent.bundle import Bundle
from machiyomi.agent.costs import Weights
from machiyomi.agent.forecast import Forecaster, finishes
from machiyomi.agent.interface import Decision
from machiyomi.agent.legacy import version3
from machiyomi.agent.listing import Entry, every_move, listed
from machiyomi.agent.objective import PLACEMENT, Objective
from machiyomi.agent.placement import PlacementModel
from machiyomi.agent.stakes import LOSS, PLACE, POINTS, Stakes
from machiyomi.agent.standard import StandardAgent
from machiyomi.agent.valuation import (
    Estimates,
    Values,
    estimate,
    finish_measures,
    value,
    with_finish,
)
from machiyomi.agent.values import MoveValue
from machiyomi.features.arrays import WIDTH, Array, group_starts
from machiyomi.features.inputs.candidates import Action, legal_moves
from machiyomi.features.inputs.positions import Positions
from machiyomi.game.events import Move
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import Tile


class ValueAgent(StandardAgent):
    """Reads the table, forecasts each move, and values it. `choose` may overrule `weigh`."""

    def __init__(
        self, bundle: Bundle, defence: bool = True, objective: Objective = PLACEMENT
    ) -> None:
        super().__init__(bundle, defence)
        self.objective, self._habits = objective, True
        self.placement = PlacementModel(bundle)
        self.stakes = Stakes(self.placement, objective)
        if bundle.manifest["feature_version"] == 3:
            self.forecaster, self.weights = version3.parts(bundle)
        else:
            self.forecaster = Forecaster(bundle, mixture.Mixture.loads(bundle.files[mixture.FILE]))
            self.weights = Weights.loads(bundle.files[costs.FILE])

    def with_weights(self, weights: Weights) -> Self:
        """The two agents share their models and caches."""
        twin = copy(self)
        twin.weights = weights
        return twin

    def without_habits(self) -> Self:
        """For positions whose history is made up: no preference follows what was drawn."""
        twin = copy(self)
        twin._habits = False
        return twin

    def estimate(self, decisions: Sequence[Decision]) -> Estimates:
        seats = [seat for seat, _ in decisions]
        positions = Positions.of_seats(seats)
        legal = legal_moves([(seat, every_move(seat, moves)) for seat, moves in decisions])
        unseen = np.array([seat.unseen().ljust(WIDTH, b"\0") for seat in seats], np.uint8)
        reading = self.reader.read(seats, positions)
        forecast = self.forecaster.forecast(positions, legal, reading, unseen)
        rules = [seat.table.rules for seat in seats]
        return estimate(self.stakes, positions, legal, rules, reading, forecast)

    def value(self, decisions: Sequence[Decision], estimates: Estimates) -> Values:
        values, fitted = value(estimates, self.weights), self.forecaster.mixture
        stakes = estimates.stake[group_starts(values.decision)]
        for finish in finishes(decisions):
            stake = stakes[finish.decision]
            values = with_finish(values, finish, stake, self.stakes, fitted)
        return values

    def expectations(self, decisions: Sequence[Decision]) -> Array:
        """(decisions, 2): the networks' own `PLACE` and `LOSS`, were a Phoenix player to move."""
        estimates = self.estimate(decisions)
        expected = estimates.mean(estimates.hand + estimates.danger)
        for win in (finish for finish in finishes(decisions) if finish.is_win):
            expected[win.decision] = finish_measures(win, self.stakes)[:POINTS]
        return expected

    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        open_ = [decision for decision in decisions if len(decision[1]) > 1]
        ranked = best_first(open_, self.value(open_, self.estimate(open_))) if open_ else iter(())
        return [next(next(ranked)).move if len(moves) > 1 else moves[0] for _, moves in decisions]

    def values(self, seat: Seat, moves: Sequence[Move]) -> list[MoveValue]:
        """Best first: one for each tile that it may discard or declare riichi with, and one for
        each other move."""
        return self.values_batch([(seat, moves)])[0]

    def values_batch(self, decisions: Sequence[Decision]) -> list[list[MoveValue]]:
        if not decisions:
            return []
        values = self.value(decisions, self.estimate(decisions))
        preferences = _preferences(values, values.by_habit if self._habits else values.chance)
        return [
            self._move_values(seat, list(entries), values, preferences)
            for (seat, _), entries in zip(decisions, best_first(decisions, values), strict=True)
        ]

    def weigh_batch(self, decisions: Sequence[Decision]) -> list[dict[Move, float]]:
        weighed = [dict.fromkeys(moves, 0.0) for _, moves in decisions]
        for shares, values in zip(weighed, self.values_batch(decisions), strict=True):
            for each in values:
                shares[each.move] += each.preference
        return weighed

    def _tile_preferences(self, seats: Sequence[Seat]) -> list[dict[Tile, float]]:
        preferences = []
        for values in self.values_batch([(seat, seat.legal_moves()) for seat in seats]):
            shares: dict[Tile, float] = {}
            for each in values:
                if each.discard is not None:
                    shares[each.discard] = shares.get(each.discard, 0.0) + each.preference
            preferences.append({tile: x / sum(shares.values()) for tile, x in shares.items()})
        return preferences

    def _move_values(
        self, seat: Seat, entries: list[Entry], values: Values, preferences: Array
    ) -> list[MoveValue]:
        rows = [entry.row for entry in entries]
        shares = preferences[rows] * [entry.part for entry in entries]
        places = values.measures[rows, PLACE]
        # Near the end of a game, an estimate can fall just outside of 1 to 4.
        best = min(max(places.min(), 1.0), 4.0)
        places = np.minimum(best + places - places.min(), 4.0)
        figures = {
            "preference": shares / shares.sum(),
            "placement": places,
            "cost": np.maximum(places - best, 0),
            "points": values.points[rows],
            "win": values.win[rows],
            "deal_in": values.deal_in[rows],
            "risk": values.risk[rows],
            "win_points": values.win_points[rows],
            "utility": -values.measures[rows, LOSS] * self.stakes.scale(seat.table.rules),
        }
        by_entry = np.column_stack(list(figures.values())).tolist()
        return [
            MoveValue(entry.move, entry.discard, **dict(zip(figures, own, strict=True)))
            for entry, own in zip(entries, by_entry, strict=True)
        ]


def best_first(decisions: Sequence[Decision], values: Values) -> Iterator[Iterator[Entry]]:
    """Each decision's moves. Of two that are worth the same, the one that players prefer."""
    order = np.lexsort((-values.chance, values.measures[:, LOSS], values.decision))
    return listed(decisions, values, order)


def _preferences(values: Values, chance: Array) -> Array:
    """Each row of a chi or a pon has that of the whole call. None is quite 0."""
    call = 16 * values.decision + values.action
    return np.where(values.action <= Action.PON, np.bincount(call, chance)[call], chance) + 1e-30
