"""The agent that plays with a bundle: the policy discards, and the forests call and declare."""

from collections.abc import Sequence

import numpy as np

from machiyomi.agent.bundle import PLAYING_MODELS, Models
from machiyomi.agent.judgement import has_route, is_pointless, should_abort, should_win
from machiyomi.agent.opponents import OpponentModel, Threats, is_calm
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.choices import FOREST_OF, as_matrix, call_inputs, riichi_inputs
from machiyomi.features.inputs.discards import discard_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.events import Call, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.seat import Seat
from machiyomi.game.table import Phase
from machiyomi.game.tiles import KIND_OF, RED_FIVES, Tile

_NO_RISKS = Risks.none(1)


class StandardAgent:
    """With `defence` off, every decision is told that nobody is tenpai; nothing else changes."""

    def __init__(self, models: Models, defence: bool = True) -> None:
        self._models = models
        self._opponents = OpponentModel(models)
        self._defence = defence
        for name in PLAYING_MODELS:
            models[name]

    def choose(self, seat: Seat, moves: Sequence[Move]) -> Move:
        weights = self.weigh(seat, moves)
        return max(moves, key=weights.__getitem__)

    def threats(self, seat: Seat) -> Threats:
        """What the opponent model says, whether or not the agent heeds it."""
        return self._opponents.read(seat)

    def discard_preferences(self, seat: Seat) -> dict[Tile, float]:
        """Sums to 1 over the legal discards; empty unless the seat holds a tile to discard."""
        if seat.table.phase is not Phase.ACT or seat.table.turn != seat.index:
            return {}
        discards = seat.discards()
        preferences = dict.fromkeys((discard.tile for discard in discards), 0.0)
        for discard, weight in self._weigh_discards(seat, discards, Positions.of(seat)).items():
            preferences[discard.tile] += weight
        return preferences

    def weigh(self, seat: Seat, moves: Sequence[Move]) -> dict[Move, float]:
        """A preference for each move, summing to 1.

        Where a forest turns a call or riichi down, but not by enough to outweigh each single
        discard, its share is trimmed so that the largest preference is still the move played.
        """
        weights = dict.fromkeys(moves, 0.0)
        sure = [
            move
            for move in moves
            if (type(move) is Win and should_win(seat))
            or (type(move) is NoWin and not seat.win_value() and should_abort(seat))
        ]
        if sure or len(moves) == 1:
            return weights | {(sure or moves)[0]: 1.0}
        calls = _best_of_each_option([move for move in moves if type(move) is Call])
        if all(is_pointless(seat, call) for call in calls):
            calls = []
        discards = [move for move in moves if type(move) is Discard]
        if not calls and not discards:
            return weights | {Pass(seat.index) if Pass(seat.index) in weights else moves[0]: 1.0}

        positions = Positions.of(seat)
        bold = self._weigh_calls(seat, calls, positions) if calls else {}
        if Riichi(seat.index) in weights and sum(bold.values()) <= 0.5:
            matrix = as_matrix(riichi_inputs(positions, self._risks(seat, positions)))
            bold = {Riichi(seat.index): float(self._models["riichi"](matrix)[0][0, 0])}
        quiet: dict[Move, float] = {Pass(seat.index): 1.0}
        if discards:
            quiet = dict(self._weigh_discards(seat, discards, positions).items())
        chance = min(sum(bold.values()), 1)
        quiet = {move: (1 - chance) * weight for move, weight in quiet.items()}
        played, other = (bold, quiet) if chance > 0.5 else (quiet, bold)
        ceiling = 0.999 * max(played.values())
        weights |= played | {move: min(weight, ceiling) for move, weight in other.items()}
        total = sum(weights.values())
        return {move: weights[move] / total for move in moves}

    def _risks(self, seat: Seat, positions: Positions) -> Risks:
        if not self._defence or is_calm(positions)[0]:
            return _NO_RISKS
        return self._opponents.risks(seat, positions)

    def _weigh_discards(
        self, seat: Seat, discards: list[Discard], positions: Positions
    ) -> dict[Discard, float]:
        # One move stands for each kind: a plain five before a red one, and tsumogiri if it can.
        ordered = sorted(discards, key=lambda move: (move.tile not in RED_FIVES, move.tsumogiri))
        by_kind = {KIND_OF[move.tile]: move for move in ordered}
        if len(by_kind) == 1:
            return {ordered[-1]: 1.0}
        inputs = discard_inputs(positions, self._risks(seat, positions))
        scores = dict(
            zip(inputs.kinds[0].tolist(), self._models["policy"](*inputs)[0][0], strict=True)
        )
        logits = np.array([scores[kind] for kind in by_kind], float)
        weights = np.exp(logits - logits.max())
        return dict(zip(by_kind.values(), (weights / weights.sum()).tolist(), strict=True))

    def _weigh_calls(
        self, seat: Seat, calls: list[Call], positions: Positions
    ) -> dict[Move, float]:
        weights: dict[Move, float] = {}
        # The tables hold each kan on the seat's own turn as a decision of its own.
        for group in [[call] for call in calls] if calls[0].source == seat.index else [calls]:
            option = np.array([option_of(call) for call in group])
            tile = np.array([KIND_OF[c.tile] if c.source == c.seat else c.tile for c in group])
            risks = self._risks(seat, positions)
            columns = call_inputs(positions, risks, np.zeros_like(option), tile, option)
            matrix = as_matrix(columns)
            for row in has_route(columns).nonzero()[0]:
                forest = self._models[FOREST_OF[option[row]]]
                weights[group[row]] = float(forest(matrix[row, None])[0][0, 0])
        return weights


def _best_of_each_option(calls: list[Call]) -> list[Call]:
    """Where a call can be made with a red five or a plain one, the red is safest in the meld."""
    ordered = sorted(calls, key=lambda call: max(call.consumed) in RED_FIVES)
    return list({(option_of(call), call.tile): call for call in ordered}.values())
