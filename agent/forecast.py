"""The second stage of a decision: each legal move's preference, and how the hand ends after it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from machiyomi.agent.bundle import Models, in_batches
from machiyomi.agent.interface import Decision
from machiyomi.agent.mixture import Mixture
from machiyomi.agent.policy import ask_policy
from machiyomi.agent.reading import Reading
from machiyomi.features.arrays import KIND, Array
from machiyomi.features.endings import wins_of
from machiyomi.features.inputs.candidates import Action, Candidates, LegalMoves
from machiyomi.features.inputs.forests import questions
from machiyomi.features.inputs.habits import only_discards
from machiyomi.features.inputs.moves import Expansion, move_inputs
from machiyomi.features.inputs.outcomes import outcome_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.solo import Solo, solo
from machiyomi.game.events import NoWin, Scores, Win
from machiyomi.game.scoring import settlement
from machiyomi.game.seat import Seat

_ONE_MORE_HAN = np.eye(10)[[2, 3, 4, 5, 6, 6, 7, 7, 8, 9]]
"""From each of `SIZES` to the one that a dora makes of it."""


class Forecast(NamedTuple):
    """Of the moves that play on. Arrays have a row a candidate, but for `order`."""

    candidates: Candidates
    solo: Solo
    chance: Array
    """That a Phoenix player would choose the row."""
    by_habit: Array
    """The same, given what the player drew and lately threw."""
    endings: Array
    """(candidates, ENDINGS): their chances if the row's tile passes. Seat 0 is the decider."""
    order: Array
    """(decisions, 3): the opponents, 0 for right, that seats 1 to 3 stand for."""
    stick: Array
    """The chance that the seat will have paid a riichi stick, if it does not win."""
    deal_ins: Array
    """(candidates, 3, SIZES): the chance that the tile itself deals in, to whom and how dearly."""


class Result(NamedTuple):
    chance: float
    event: Win | NoWin
    points: int
    """The hand's value, without honba and sticks."""


class Finish(NamedTuple):
    """A win or an abort. Only ura dora leave its result in doubt."""

    decision: int
    seat: Seat
    results: list[Result]

    @property
    def is_win(self) -> bool:
        return type(self.results[0].event) is Win


class Forecaster:
    def __init__(self, models: Models, mixture: Mixture) -> None:
        self.models, self.mixture = models, mixture

    def forecast(
        self, positions: Positions, legal: LegalMoves, reading: Reading, unseen: Array
    ) -> Forecast:
        """`unseen` is `positions.unseen`, except where some discards are made up."""
        expansion = move_inputs(positions, legal, reading.rivers, reading.defends)
        found, chances = expansion.candidates, ask_policy(self.models, expansion.inputs)
        alone = solo(positions, legal, found, unseen)
        endings, stick = self._outcomes(positions, legal, expansion, alone)
        chance = self._with_forests(positions, legal, reading, found, alone, chances.plain)
        return Forecast(
            candidates=found,
            solo=alone,
            chance=chance,
            by_habit=np.where(only_discards(legal)[found.decision], chances.by_habit, chance),
            endings=endings,
            order=expansion.order,
            stick=np.where(found.action == Action.RIICHI, 1, stick),
            deal_ins=_deal_ins(positions, reading, expansion, endings),
        )

    def _outcomes(
        self, positions: Positions, legal: LegalMoves, expansion: Expansion, alone: Solo
    ) -> list[Array]:
        inputs = outcome_inputs(positions, legal, expansion, alone)
        return in_batches(self.models["outcomes"], *inputs)

    def _with_forests(
        self,
        positions: Positions,
        legal: LegalMoves,
        reading: Reading,
        found: Candidates,
        alone: Solo,
        chance: Array,
    ) -> Array:
        """Moves the log odds of each call and riichi towards its forest's."""
        moves = found.moves()
        ours, shifts = np.bincount(moves, chance), np.zeros(moves[-1] + 1)
        for forest, asked, inputs in questions(positions, legal, found, alone, reading.verdict):
            theirs = in_batches(self.models[forest], inputs)[0][:, 0]
            shifts[asked] = self.mixture.forest_shares[forest] * disagreement(ours[asked], theirs)
        chance = chance * np.exp(shifts)[moves]
        normalised: Array = chance / np.bincount(found.decision, chance)[found.decision]
        return normalised


def disagreement(policy: Array, forest: Array) -> Array:
    """The forest's log odds less the policy's. A forest's chance can be exactly 0 or 1."""
    policy, forest = policy.clip(0.005, 0.995), forest.clip(0.005, 0.995)
    gap: Array = np.log(forest / (1 - forest) * (1 - policy) / policy)
    return gap


def _deal_ins(
    positions: Positions, reading: Reading, expansion: Expansion, endings: Array
) -> Array:
    found, row = expansion.candidates, expansion.candidates.decision
    # A kakan can be robbed.
    tile = np.where(found.action == Action.KAKAN, found.called, found.discard)
    ron = reading.verdict.ron[row[:, None], expansion.order[row], KIND[tile, None]]
    ron = ron.astype(float) * (tile >= 0)[:, None]
    # Two rons on one tile are one deal-in.
    ron *= ((1 - (1 - ron).prod(1)) / np.maximum(ron.sum(1), 1e-12))[:, None]
    sizes = wins_of(endings)[:, 1:].sum(2, dtype=float)
    sizes /= np.maximum(sizes.sum(2, keepdims=True), 1e-30)
    dora = positions.public.dora[row, KIND[tile]] + (tile >= 34)
    for han in range(int(dora.max())):
        sizes[dora > han] = sizes[dora > han] @ _ONE_MORE_HAN
    chances: Array = ron[..., None] * sizes
    return chances


def finishes(decisions: Sequence[Decision]) -> Iterator[Finish]:
    for row, (seat, moves) in enumerate(decisions):
        for move in moves:
            if type(move) is Win:
                yield Finish(row, seat, _win_results(seat))
            elif type(move) is NoWin:
                yield Finish(row, seat, [Result(1.0, move, 0)])


def _win_results(seat: Seat) -> list[Result]:
    """Over what the first ura dora may be."""
    table, me = seat.table, seat.index
    uras = [([kind], copies) for kind, copies in enumerate(seat.unseen()) if copies]
    counts: Counter[tuple[Scores, int]] = Counter()
    for ura, copies in uras if table.riichi[me] and table.rules.ura_dora else [([], 1)]:
        value = seat.win_value(ura)
        assert value
        counts[settlement.win_deltas(table, me, value), value.points] += copies
    return [
        Result(copies / counts.total(), Win(me, table.turn, deltas=deltas), points)
        for (deltas, points), copies in counts.items()
    ]
