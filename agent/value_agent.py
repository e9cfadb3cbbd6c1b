"""The agent that gives every legal move a value, and plays the best."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Self

import numpy as np

from machiyomi.agent import costs
from machiyomi.agent.appraisal import Appraisal, Appraiser, term_names
from machiyomi.agent.bundle import Bundle, playing_models
from machiyomi.agent.interface import Decision
from machiyomi.agent.objective import PLACEMENT, Objective
from machiyomi.agent.standard import Shares, StandardAgent
from machiyomi.agent.values import MoveValue
from machiyomi.agent.wins import ABORT, WIN, with_wins_and_aborts
from machiyomi.features.arrays import Array
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.candidates import Action, legal_moves
from machiyomi.features.inputs.positions import Positions
from machiyomi.game.events import Call, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.seat import Seat
from machiyomi.game.table import Phase
from machiyomi.game.tiles import KIND_OF, RED_FIVES, RED_OF, Tile

_TYPES = {Action.RIICHI: Riichi, Action.PASS: Pass, WIN: Win, ABORT: NoWin}
_RED_IN_MELD = 0.9
"""The share of a call's preference that goes to making it with the red five, where there is one."""


class ValueAgent(StandardAgent):
    """For feature version 3. `weigh` gives the preferences, which `choose` may overrule."""

    MODELS = playing_models(3)

    def __init__(
        self, models: Bundle, defence: bool = True, objective: Objective = PLACEMENT
    ) -> None:
        super().__init__(models, defence)
        self.objective, self._habits = objective, True
        self.weights = costs.weights_of(models.files.get(costs.FILE), term_names())
        self._appraiser = Appraiser(models, objective, defence)
        self.placement, self.losses = self._appraiser.placement, self._appraiser.losses

    def with_weights(self, weights: Array) -> Self:
        """The two agents share their models and caches."""
        twin = copy(self)
        twin.weights = weights
        return twin

    def without_habits(self) -> Self:
        """For positions whose history is made up: no preference follows what was drawn."""
        twin = copy(self)
        twin._habits = False
        return twin

    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        open_ = [decision for decision in decisions if len(decision[1]) > 1]
        chosen = iter(self._best(open_) if open_ else ())
        return [next(chosen) if len(moves) > 1 else moves[0] for _, moves in decisions]

    def values(self, seat: Seat, moves: Sequence[Move]) -> list[MoveValue]:
        """Best first: one for each tile that it may discard or declare riichi with, and one for
        each other move."""
        return self.values_batch([(seat, moves)])[0]

    def values_batch(self, decisions: Sequence[Decision]) -> list[list[MoveValue]]:
        return (
            [list(each.values()) for each in self.values_by_row(decisions)[1]] if decisions else []
        )

    def values_by_row(
        self, decisions: Sequence[Decision]
    ) -> tuple[Appraisal, list[dict[tuple[int, Move], MoveValue]]]:
        """The estimates, and each decision's values by their row in them and their move."""
        appraisal = self.appraise(decisions)
        scores = appraisal.scores(self.weights)
        losses = appraisal.losses(scores)
        most, least = max(self.objective.points), min(self.objective.points)
        utility = most - (losses[:, 1] - 1) * (most - least) / 3
        a = appraisal
        figures = np.column_stack(
            [a.points, a.win, a.deal_in, a.risk, a.win_points, utility]
        ).tolist()
        shares = np.where(self._habits | (a.action <= Action.PON), a.share, a.chance).tolist()
        placements, discards = losses[:, 0].tolist(), a.discard.tolist()
        answers: list[dict[tuple[int, Move], MoveValue]] = []
        each_listed = map(list, _listed(decisions, appraisal, scores))
        for (seat, _), listed in zip(decisions, each_listed, strict=True):
            total = sum(shares[row] * part for row, _, part in listed)
            best = min(placements[row] for row, _, _ in listed)
            # Near the end of a game, an estimate can fall just outside of 1 to 4.
            floor = min(max(best, 1.0), 4.0)
            answers.append({})
            for row, move, part in listed:
                placement = min(floor + placements[row] - best, 4.0)
                answers[-1][row, move] = MoveValue(
                    move,
                    _discard_after(seat, move, discards[row]),
                    shares[row] * part / total,
                    placement,
                    max(placement - floor, 0.0),
                    *figures[row],
                )
        return appraisal, answers

    def appraise(self, decisions: Sequence[Decision]) -> Appraisal:
        whole = [(seat, _every_move(seat, moves)) for seat, moves in decisions]
        seats = [seat for seat, _ in decisions]
        positions = Positions.of_seats(seats)
        risks = self.risks(seats, positions)
        forests = _verdicts(whole, self.forest_chances(whole, positions, risks))
        legal, readings = legal_moves(whole), self.readings(seats)
        appraisal = self._appraiser.appraise(positions, legal, readings, risks, forests)
        return with_wins_and_aborts(appraisal, whole, self._appraiser)

    def expected_losses(self, decisions: Sequence[Decision]) -> Array:
        """(decisions, 2): the networks' own estimates, were a Phoenix player to move."""
        found = self.appraise(decisions)
        expected = (found.hand + found.danger) * found.chance[:, None]
        return np.column_stack([np.bincount(found.decision, each) for each in expected.T])

    def discard_preferences_batch(self, seats: Sequence[Seat]) -> list[dict[Tile, float]]:
        preferences: list[dict[Tile, float]] = [{} for _ in seats]
        acting = {
            row: (seat, seat.legal_moves())
            for row, seat in enumerate(seats)
            if seat.table.phase is Phase.ACT and seat.table.turn == seat.index
        }
        for row, values in zip(acting, self.values_batch(list(acting.values())), strict=True):
            total = sum(value.preference for value in values if value.discard is not None)
            for tile, preference in ((value.discard, value.preference) for value in values):
                if tile is not None:
                    preferences[row][tile] = preferences[row].get(tile, 0.0) + preference / total
        return preferences

    def _best(self, decisions: Sequence[Decision]) -> list[Move]:
        appraisal = self.appraise(decisions)
        listed = _listed(decisions, appraisal, appraisal.scores(self.weights))
        return [next(each)[1] for each in listed]

    def _shares(self, decisions: Sequence[Decision]) -> list[Shares]:
        shares: list[Shares] = [{} for _ in decisions]
        for own, (_, moves), values in zip(
            shares, decisions, self.values_batch(decisions), strict=True
        ):
            for value in values:
                place = moves.index(value.move)
                own[place] = own.get(place, 0.0) + value.preference
        return shares


def _discard_after(seat: Seat, move: Move, tile: int) -> Tile | None:
    """A call that takes the plain five leaves the red one to be discarded."""
    if type(move) is Call and 0 < move.consumed.count(tile) == seat.tiles.count(tile):
        return RED_OF[tile]
    return None if tile < 0 else tile


def _every_move(seat: Seat, moves: Sequence[Move]) -> Sequence[Move]:
    """The networks compare moves, so they must be shown those that the caller left out."""
    me = seat.index
    if seat.table.declaring == me:
        # It weighs what it weighed to say riichi, and so keeps to the tile that it said it for.
        wins = [Win(me, me)] if seat.win_value() else []
        return [*wins, Riichi(me), *seat.kans(), *(Discard(me, tile, False) for tile in seat.tiles)]
    return moves if type(moves[-1]) in (Discard, Pass) else seat.legal_moves()


def _verdicts(decisions: Sequence[Decision], chances: list[Shares]) -> Array:
    """The forests' chances, as `Appraiser.appraise` takes them."""
    rows = []
    for row, ((_, moves), shares) in enumerate(zip(decisions, chances, strict=True)):
        for move, chance in ((moves[place], chance) for place, chance in shares.items()):
            if type(move) is Call:
                rows.append((row, int(option_of(move)), KIND_OF[move.tile], chance))
            else:
                rows.append((row, Action.RIICHI, -1, chance))
    return np.array(rows)


def _listed(
    decisions: Sequence[Decision], appraisal: Appraisal, scores: Array
) -> Iterator[Iterator[tuple[int, Move, float]]]:
    """For each decision, best first: a row, its move, and the move's part of the row's `share`."""
    order = np.lexsort((scores[:, 1], appraisal.decision))
    rows = np.column_stack([order, *(each[order] for each in appraisal[1:4])]).tolist()
    ends = np.bincount(appraisal.decision).cumsum().tolist()
    for (seat, moves), start, end in zip(decisions, [0, *ends], ends, strict=False):
        yield _moves_of(seat, moves, rows[start:end])


def _moves_of(
    seat: Seat, moves: Sequence[Move], rows: list[list[int]]
) -> Iterator[tuple[int, Move, float]]:
    throws = Action.RIICHI if seat.table.declaring == seat.index else Action.DISCARD
    made = set()
    for row, action, called, tile in rows:
        if action == throws:
            same = [move for move in moves if type(move) is Discard and move.tile == tile]
            if same:
                yield row, max(same, key=lambda discard: discard.tsumogiri), 1.0
        elif action in _TYPES:
            yield from ((row, move, 1.0) for move in moves if type(move) is _TYPES[action])
        elif action != Action.DISCARD and (action, called) not in made:
            made.add((action, called))
            calls = [move for move in moves if type(move) is Call]
            calls = [c for c in calls if option_of(c) == action and KIND_OF[c.tile] == called]
            calls.sort(key=lambda call: max(call.consumed) not in RED_FIVES)
            parts = (_RED_IN_MELD, 1 - _RED_IN_MELD) if len(calls) > 1 else (1.0,)
            yield from zip([row] * 2, calls, parts, strict=False)
