"""The discard policy of feature versions 1 and 2, trained to imitate the players."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import decision_risks
from machiyomi.features.arrays import KIND, Array
from machiyomi.features.inputs.discards import discard_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import CHUNK, drawn, last_discards, pieces, readings
from machiyomi.models.networks.policy import Policy
from machiyomi.models.recipe import Context, NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.settings import Fit
from machiyomi.models.training.loader import Batch, Batches, Tensors


def dataset(context: Context[Fit], shard: Shard, random: np.random.Generator) -> Batches:
    real = np.flatnonzero(shard.discards["online"] & ~shard.discards["forced"])
    groups = pieces(drawn(real, context.settings.share, random), context.settings.batch)
    return len(groups), _examples(context.models, shard, groups)


def loss(policy: Policy, batch: Tensors) -> tuple[Tensor, Tensor]:
    logits = policy(batch["candidates"], batch["facts"], batch["kinds"])
    error = cross_entropy(logits, batch["slot"])
    return error, error


def _examples(models: Models, shard: Shard, groups: list[Array]) -> Iterator[Batch]:
    positions, read = shard.positions(shard.discards), readings(models, shard)
    latest, thrown = last_discards(shard, positions), KIND[shard.discards["tile"]]
    for rows in groups:
        some = positions[rows]
        inputs = discard_inputs(some, decision_risks(models, some, read[latest[rows]]))
        yield {**inputs._asdict(), "slot": (inputs.kinds == thrown[rows, None]).argmax(1)}


def _samples(models: Models, shard: Shard) -> list[Sample]:
    (batch,) = _examples(models, shard, [np.arange(len(shard.discards))[:CHUNK]])
    return with_last_row(*(batch[name] for name in RECIPE.inputs))


RECIPE: NetworkRecipe[Fit, Policy] = NetworkRecipe(
    name="policy",
    full=Fit(share=0.75, learning_rate=0.002),
    quick=Fit(learning_rate=0.002),
    needs=("blend",),
    feature_versions=range(1, 3),
    part="decisions",
    network=lambda _: Policy(),
    dataset=dataset,
    loss=loss,
    inputs=by_row("candidates", "facts", "kinds"),
    outputs=by_row("scores"),
    samples=_samples,
)
