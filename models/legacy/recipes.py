"""Today's recipes, changed just enough to load and export the networks of earlier designs."""

import json
from dataclasses import replace
from typing import Any

from machiyomi.agent.bundle import Models
from machiyomi.agent.legacy.discards import discard_inputs
from machiyomi.features.inputs.moves import input_names
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import CHUNK
from machiyomi.models.legacy.version1 import FirstBlend, FirstEnsemble
from machiyomi.models.legacy.version2 import Policy
from machiyomi.models.legacy.version3 import Moves
from machiyomi.models.recipe import NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.recipes import blend, danger, moves
from machiyomi.models.training.loader import Tensors

_OPPONENTS = "danger", "reader", "baselines", "scaling", "blend"
MODELS = {2: (*_OPPONENTS, "policy", "forests"), 3: (*_OPPONENTS, "forests", "moves", "placement")}
"""By feature version. Models of version 1 export as version 2, whose first inputs are theirs."""
COSTS = json.dumps(
    {
        "discard": {"hand": 1.1, "danger": 1.19, "surprise": 0.0099},
        "push_or_fold": {"hand": 0.96, "danger": 0.79, "surprise": 0.003},
        "riichi": {"hand": 0.81, "danger": 0.8, "surprise": 0.0078, "declares": 0.028},
        "call": {"hand": 0.42, "danger": 0.54, "surprise": 0.011, "call": -0.004},
    }
).encode()
"""Those that a new bundle of feature version 3 was given."""


def _discards(_: Models, shard: Shard) -> list[Sample]:
    positions = shard.positions(shard.discards)[:CHUNK]
    return with_last_row(*discard_inputs(positions, Risks.none(len(positions))))


_MOVES: NetworkRecipe[Any, Any] = moves.RECIPE
_BLEND: NetworkRecipe[Any, Any] = blend.RECIPE
_DANGER: NetworkRecipe[Any, Any] = danger.RECIPE
POLICY = replace(
    _MOVES,
    name="policy",
    network=lambda _: Policy(),
    inputs=by_row("candidates", "facts", "kinds"),
    outputs=by_row("scores"),
    samples=_discards,
)
JOINT_MOVES = replace(
    _MOVES,
    network=lambda _: Moves({name: len(each) for name, each in input_names().items()}),
    outputs=dict.fromkeys(("logits", "by_habit", "endings", "stick"), ("candidates",)),
)


def earlier_design(name: str, weights: Tensors) -> NetworkRecipe[Any, Any] | None:
    """The recipe that fits the weights of that model, if it is not today's."""
    if name == "moves" and "outcomes.heads.weight" in weights:
        return JOINT_MOVES
    if name == "danger" and "layers.suit_shapes.weight" in weights:
        return replace(_DANGER, network=lambda settings: FirstEnsemble(settings.members))
    if name == "blend" and weights["context.weight"].shape[1] == FirstBlend.INPUTS:
        return replace(_BLEND, network=lambda _: FirstBlend())
    return None
