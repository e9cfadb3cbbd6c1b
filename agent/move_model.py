"""Asks the move networks: how likely each candidate is, and how the hand ends after it."""

from typing import NamedTuple

import numpy as np

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import TENPAI, TYPICAL_POINTS, VALUE, WAITS
from machiyomi.features.arrays import Array, group_starts, sigmoid
from machiyomi.features.endings import SIZES, wins_of
from machiyomi.features.inputs.candidates import AFTER, Action, Candidates, LegalMoves
from machiyomi.features.inputs.moves import Expansion, MoveInputs, move_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks

_SIZES = AFTER.index(f"size_{SIZES[0]}")


class Forecast(NamedTuple):
    """A row a candidate."""

    chance: Array
    """That a Phoenix player would choose it."""
    by_habit: Array
    """The same, given what the player drew and lately threw. It holds where `only_discards`."""
    endings: Array
    """(candidates, ENDINGS): their chances if its tile passes. Seat 0 is the decider, and the
    others are in the expansion's `order`."""
    stick: Array
    """The chance that the seat will have paid a riichi stick, if it does not win."""


def expand(positions: Positions, legal: LegalMoves, readings: Array, sees: Array) -> Expansion:
    """The networks get the LSTM's reading without the ensemble's, which would treble the cost of
    training them. They learn the rest from the rivers."""
    public = positions.public
    tenpai = sigmoid(readings[..., TENPAI]) * (public.turns[:, 1:] > 0)
    tenpai = np.maximum(tenpai, public.riichi_turn[:, 1:] > 0)
    ron = tenpai[..., None] * sigmoid(readings[..., WAITS])
    risks = Risks(tenpai, ron, TYPICAL_POINTS * np.exp(readings[..., VALUE]))
    return move_inputs(positions, legal, risks, sees)


def forecast(models: Models, inputs: MoveInputs, found: Candidates) -> Forecast:
    decision = inputs.decision
    *logits, endings, stick = (each[: len(decision)] for each in models["moves"](*_padded(inputs)))
    _floor_sizes(endings, found.after[:, _SIZES:])
    _cap_needless_riichi(endings, found)
    chance, by_habit = (_softmax(each, decision) for each in logits)
    return Forecast(chance, by_habit, endings, stick)


def _softmax(logits: Array, decision: Array) -> Array:
    odds = np.exp(
        logits - np.maximum.reduceat(logits, group_starts(decision))[decision], dtype=float
    )
    chances: Array = odds / np.bincount(decision, odds)[decision]
    return chances


def _floor_sizes(endings: Array, scored: Array) -> None:
    """A tenpai hand wins no less than it scores. The network alone doubts the rarest hands."""
    rows = np.flatnonzero(scored.any(1))
    least, wins = (scored[rows] > 0).argmax(1), wins_of(endings)
    own, below = wins[rows, 0], (np.arange(len(SIZES)) < least[:, None])[:, None]
    floored = own * ~below
    floored[np.arange(len(rows)), :, least] += (own * below).sum(2)
    endings[rows, : 4 * len(SIZES)] = floored.reshape(len(rows), 4 * len(SIZES))


def _cap_needless_riichi(endings: Array, found: Candidates) -> None:
    """Where dama already scores the largest size, riichi wins no more often than dama.

    Such hands are too rare for the network to have learned what riichi does to them.
    """
    is_largest = found.after[:, _SIZES + len(SIZES) - 1] > 0.999
    for dama in np.flatnonzero(is_largest & (found.action == Action.DISCARD)):
        same = (found.decision == found.decision[dama]) & (found.discard == found.discard[dama])
        for riichi in np.flatnonzero(same & (found.action == Action.RIICHI)):
            if wins_of(endings[riichi])[0].sum() > wins_of(endings[dama])[0].sum():
                endings[riichi] = endings[dama]


def _padded(inputs: MoveInputs) -> MoveInputs:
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
