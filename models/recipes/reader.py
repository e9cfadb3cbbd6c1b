"""The reader: an LSTM, trained on every river of the games."""

import numpy as np
import torch
from torch import Tensor

from machiyomi.agent.bundle import Models
from machiyomi.agent.opponents import SHAPES, STATE, TENPAI, TYPICAL_POINTS, VALUE, WAITS
from machiyomi.features.arrays import EYE, KIND, Array, mask_bits
from machiyomi.features.tables.schema import SHAPE_COLUMNS
from machiyomi.features.tables.shards import Shard
from machiyomi.models.examples import Turns, drawn, mean_points, pieces, rivers
from machiyomi.models.networks.reader import Reader
from machiyomi.models.recipe import Context, NetworkRecipe, Sample, by_row, with_last_row
from machiyomi.models.settings import Fit
from machiyomi.models.training.loader import Batch, Batches, Tensors
from machiyomi.models.training.trainer import summed_log_loss


def dataset(context: Context[Fit], shard: Shard, random: np.random.Generator) -> Batches:
    every, turns, labels = rivers(shard), Turns(shard), _labels(shard)
    picked = every[drawn(np.arange(len(every)), context.settings.share, random)]
    # Rivers of about one length go together, to waste little on padding.
    lengths = (picked >= 0).sum(1) + random.uniform(0, 5, len(picked))
    groups = pieces(picked[np.argsort(lengths)], context.settings.batch)
    usual_turns = np.array(12 * context.settings.batch)

    def batch(group: Array) -> Batch:
        rows, inputs = turns.of(group)
        labelled = {name: values[rows[rows >= 0]] for name, values in labels.items()}
        return {
            **inputs._asdict(),
            "real": np.flatnonzero(rows >= 0),
            "turns": usual_turns,
            **labelled,
        }

    return len(groups), (batch(groups[index]) for index in random.permutation(len(groups)))


def loss(reader: Reader, batch: Tensors) -> tuple[Tensor, Tensor]:
    facts, shanten, points = (batch[name] for name in ("facts", "shanten", "points"))
    reading, _, near, held = reader.read(batch["planes"], facts, facts.new_zeros(len(facts), STATE))
    # `real` lists the turns that are not padding.
    reading, near, held = (
        x.flatten(0, 1).index_select(0, batch["real"]) for x in (reading, near, held)
    )
    ready = shanten == 0
    judged = summed_log_loss(reading[:, TENPAI], ready) + 0.5 * summed_log_loss(
        reading[:, WAITS], batch["waits"], ready[:, None]
    )
    value_error = reading[:, VALUE] - (points.clamp(min=1) / TYPICAL_POINTS).log()
    aids = (
        0.3 * summed_log_loss(near, torch.stack([shanten <= 1, shanten <= 2], 1))
        + 0.05 * summed_log_loss(held, batch["held"])
        + 0.2 * summed_log_loss(reading[:, SHAPES], batch["shapes"], ready[:, None])
        + 0.5 * (value_error.square() * (points > 0)).sum()
    )
    # Every turn weighs the same, however long the rivers of its batch are.
    return (judged + aids) / batch["turns"], judged / len(shanten)


def _labels(shard: Shard) -> Batch:
    discards = shard.discards
    thrown = EYE[KIND[discards["tile"]]]
    return {
        "shanten": discards["shanten"],
        "waits": mask_bits(discards["waits"]),
        "shapes": np.column_stack([discards[shape] != 0 for shape in SHAPE_COLUMNS]),
        "points": mean_points(discards, "points"),
        "held": shard.positions(discards).counts > thrown,
    }


def _samples(models: Models, shard: Shard) -> list[Sample]:
    _, turns = Turns(shard).of(rivers(shard)[:32])
    state = np.zeros((len(turns.facts), STATE), np.float32)
    return with_last_row(*turns, models["reader"](*turns, state)[1])


_BY_TURN = ("rows", "turns")
RECIPE = NetworkRecipe(
    name="reader",
    full=Fit(epochs=2, batch=96),
    quick=Fit(epochs=2, batch=48),
    part="opponents",
    network=lambda _: Reader(),
    dataset=dataset,
    loss=loss,
    inputs={"planes": _BY_TURN, "facts": _BY_TURN, **by_row("state")},
    outputs={"reading": _BY_TURN, **by_row("next_state")},
    samples=_samples,
)
