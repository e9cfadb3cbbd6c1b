"""The placement network, trained on how every finished game ended from each of its deals."""

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from machiyomi.agent.bundle import Models
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.standings import STANDINGS, standing_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.models.decisions import final_places
from machiyomi.models.examples import drawn, pieces
from machiyomi.models.networks.placement import ORDERS, Placement
from machiyomi.models.recipe import Context, NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.settings import Fit
from machiyomi.models.training.loader import Batches, Tensors


def dataset(context: Context[Fit], shard: Shard, random: np.random.Generator) -> Batches:
    standings, places = _standings(shard), final_places(shard)[shard.game_of(shard.hands)]
    orders = (np.eye(4)[places].reshape(-1, 16) @ ORDERS.numpy().T).argmax(1)
    finished = np.flatnonzero(places[:, 0] >= 0)
    groups = pieces(drawn(finished, context.settings.share, random), context.settings.batch)
    return len(groups), ({"standings": standings[rows], "order": orders[rows]} for rows in groups)


def loss(placement: Placement, batch: Tensors) -> tuple[Tensor, Tensor]:
    error = cross_entropy(placement.logits(batch["standings"]), batch["order"])
    return error, error


def _standings(shard: Shard) -> Array:
    hands = shard.hands
    counters = hands["round"], hands["sticks"], shard.games["winds"][shard.game_of(hands)]
    scores = hands.lists("scores")[1].reshape(-1, 4)
    round_, sticks, winds = (each.astype(np.int64) for each in counters)
    return standing_inputs(scores, round_, sticks, winds)


def _samples(models: Models, shard: Shard) -> list[Sample]:
    return with_last_row(_standings(shard))


RECIPE: NetworkRecipe[Fit, Placement] = NetworkRecipe(
    name="placement",
    full=Fit(epochs=4, batch=512, learning_rate=0.003, weight_decay=0.05, patience=12),
    quick=Fit(epochs=8, batch=128, learning_rate=0.003, weight_decay=0.05),
    part="training",
    network=lambda _: Placement(len(STANDINGS)),
    dataset=dataset,
    loss=loss,
    inputs=by_row("standings"),
    outputs=by_row("places"),
    samples=_samples,
)
