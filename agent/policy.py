"""Asks the policy, and an agent that plays by it alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.agent.interface import Decision
from machiyomi.agent.listing import every_move, listed
from machiyomi.agent.reading import Reader
from machiyomi.features.arrays import Array, group_starts
from machiyomi.features.inputs.candidates import Candidates, legal_moves
from machiyomi.features.inputs.moves import MoveInputs, move_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.game.events import Move, NoWin, Win
from machiyomi.game.seat import Seat


class Chances(NamedTuple):
    """That a Phoenix player would choose each candidate."""

    plain: Array
    by_habit: Array
    """Given what the player drew and lately threw. It holds where `only_discards`."""


def ask_policy(models: Models, inputs: MoveInputs) -> Chances:
    decision = inputs.decision
    logits = models["moves"](*padded(inputs))
    return Chances(*(_softmax(each[: len(decision)], decision) for each in logits))


def padded(inputs: MoveInputs) -> MoveInputs:
    """To multiples of four rows, for the reason that `in_batches` gives."""
    decisions, candidates = len(inputs.facts), len(inputs.decision)
    rows = np.arange(decisions + 4 - decisions % 4)
    places = np.arange(candidates + -candidates % 4)
    return MoveInputs(
        after=inputs.after.take(places, 0, mode="clip"),
        move=inputs.move.take(places, 0, mode="clip"),
        facts=inputs.facts.take(rows, 0, mode="clip"),
        planes=inputs.planes.take(rows, 0, mode="clip"),
        decision=np.append(inputs.decision, np.full(-candidates % 4, decisions)),
        suit=inputs.suit.take(places, mode="clip"),
        habits=inputs.habits.take(places, 0, mode="clip"),
    )


def _softmax(logits: Array, decision: Array) -> Array:
    most = np.maximum.reduceat(logits, group_starts(decision))[decision]
    odds = np.exp(logits - most, dtype=float)
    chances: Array = odds / np.bincount(decision, odds)[decision]
    return chances


class PolicyAgent:
    """Plays as Phoenix players most often would, and takes every win and abort.

    It values nothing, so it is several times as quick as the bot. Roll-outs are played by it.
    """

    def __init__(self, models: Models) -> None:
        self._models, self._reader = models, Reader(models)

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        return self.choose_batch([(seat, moves)])[0]

    def choose_batch(self, decisions: Sequence[Decision]) -> list[Move]:
        ruled = [_by_rule(moves) for _, moves in decisions]
        open_ = [each for each, move in zip(decisions, ruled, strict=True) if move is None]
        chosen = iter(self._favourites(open_) if open_ else ())
        return [next(chosen) if move is None else move for move in ruled]

    def _favourites(self, decisions: Sequence[Decision]) -> list[Move]:
        seats = [seat for seat, _ in decisions]
        positions = Positions.of_seats(seats)
        legal = legal_moves([(seat, every_move(seat, moves)) for seat, moves in decisions])
        rivers, sees = self._reader.rivers(seats, positions), np.ones(len(seats), bool)
        inputs, found, *_ = move_inputs(positions, legal, rivers, sees)
        order = self._order(found, ask_policy(self._models, inputs).plain)
        return [next(each).move for each in listed(decisions, found, order)]

    def _order(self, found: Candidates, chance: Array) -> Array:
        """Each decision's rows, best first. The kind of move is chosen before its tile."""
        kind = 16 * found.decision + found.action
        return np.lexsort((-chance, -np.bincount(kind, chance)[kind], found.decision))


def _by_rule(moves: Sequence[Move]) -> Move | None:
    ends = (move for move in moves if type(move) is Win or type(move) is NoWin)
    return moves[0] if len(moves) == 1 else next(ends, None)
