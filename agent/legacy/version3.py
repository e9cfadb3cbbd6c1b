"""Feature version 3 has the policy and the outcome network in one graph, and no solo chances."""

import numpy as np

from machiyomi.agent import costs
from machiyomi.agent.bundle import Bundle
from machiyomi.agent.forecast import Forecaster
from machiyomi.agent.mixture import Mixture
from machiyomi.agent.policy import padded
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.candidates import LegalMoves
from machiyomi.features.inputs.moves import Expansion
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.solo import Solo

_MIXTURE = Mixture(
    dict.fromkeys(("chi", "pon", "kan", "riichi"), 0.2), temperature=0.02, win_log_odds=4.6
)
_NOISE = np.array([0.3, 0.02, 0.02, 0.02])


def parts(bundle: Bundle) -> tuple[Forecaster, costs.Weights]:
    weights = costs.Weights.loads(bundle.files[costs.FILE])
    if not weights.noise.any():
        weights = _Weights(weights.terms, weights.noise)
    return _Forecaster(bundle, _MIXTURE), weights


def improved_weights(rows: list[list[float]]) -> costs.Weights:
    """From `improve.json` of format 1, whose first four terms and last are today's."""
    terms = np.array(rows)[: len(costs.Situation), [0, 1, 2, 3, -1]]
    return costs.Weights(terms, np.zeros(len(terms)))


class _Weights(costs.Weights):
    """They were fitted without shrinking, so only their sum shrinks, which changes no move."""

    def costs(self, terms: Array, stake: Array, situation: Array, starts: Array) -> Array:
        gaps = super().costs(terms, stake, situation, starts)
        shrunk: Array = gaps**2 / (gaps + _NOISE[situation])
        return shrunk


class _Forecaster(Forecaster):
    def _outcomes(
        self, positions: Positions, legal: LegalMoves, expansion: Expansion, alone: Solo
    ) -> list[Array]:
        outputs = self.models["moves_and_outcomes"](*padded(expansion.inputs))
        return [each[: len(alone.ron)] for each in outputs[2:]]
