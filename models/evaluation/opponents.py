"""What opponent models and their baselines predict for the danger, tenpai and value tasks."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields
from typing import NamedTuple, TypeAlias

import numpy as np

from machiyomi.agent.bundle import Bundle
from machiyomi.agent.opponents import WAITS, combine, ensemble_logits, every_pair
from machiyomi.features.arrays import WIDTH, Array, sigmoid
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.tables.shards import Shard
from machiyomi.models.evaluation import baselines
from machiyomi.models.evaluation.baselines import RIICHI, Pairs
from machiyomi.models.evaluation.rows import DANGER_TASKS, TENPAI_TASKS, TaskRows
from machiyomi.models.examples import CHUNK, last_discards, pieces, readings

Predictions: TypeAlias = dict[str, dict[str, Array]]
"""By task and by model, a number for each of the task's rows."""
CELL = "cell"
"""Among the predictions of danger against riichi: each row's place in the suji table."""


class Beliefs(NamedTuple):
    """One bundle's, at each of a shard's discards. Forced ones have no risks."""

    readings: Array
    risks: Risks


def read_opponents(
    bundles: dict[str, Bundle], shard: Shard, tasks: dict[str, TaskRows]
) -> tuple[dict[str, Beliefs], Predictions]:
    """Each bundle's beliefs, and the predictions of the first one's baselines and parts.

    A network that two bundles share is run once.
    """
    first, positions = next(iter(bundles.values())), shard.positions(shard.discards)
    readers = {_checksum(bundle, "reader"): bundle for bundle in bundles.values()}
    ensembles = {_checksum(bundle, "danger"): bundle for bundle in bundles.values()}
    read = {checksum: readings(bundle, shard) for checksum, bundle in readers.items()}
    beliefs = {
        label: Beliefs(read[_checksum(bundle, "reader")], _no_risks(len(positions)))
        for label, bundle in bundles.items()
    }
    tables = {name: np.array(x) for name, x in json.loads(first.files["baselines.json"]).items()}
    latest = last_discards(shard, positions)
    found: dict[str, dict[str, list[Array]]] = defaultdict(lambda: defaultdict(list))
    for rows in pieces(np.flatnonzero(~shard.discards["forced"]), CHUNK):
        some = positions[rows]
        inputs = every_pair(some)
        members = {checksum: ensemble_logits(each, inputs) for checksum, each in ensembles.items()}
        for label, bundle in bundles.items():
            reading = beliefs[label].readings[latest[rows].ravel()]
            risks, _ = combine(bundle, inputs, members[_checksum(bundle, "danger")], reading)
            for field in fields(Risks):
                getattr(beliefs[label].risks, field.name)[rows] = getattr(risks, field.name)
        pairs = Pairs.of(some)
        declared = np.flatnonzero(pairs.kind_of_threat == RIICHI)
        reading = read[_checksum(first, "reader")][latest[rows].ravel()[declared]]
        parts = {
            "bag of MLPs alone": sigmoid(members[_checksum(first, "danger")][declared]).mean(1),
            "LSTM alone": sigmoid(reading[:, WAITS]),
        }
        for model, chance in parts.items():
            chance = (chance * inputs.can_ron[declared])[pairs.candidates[declared]]
            found["danger_riichi"][model].append(chance)
        masks = {task: np.concatenate(tasks[task].mask[rows]) for task in _TASKS}
        for task, model, values in _baselines(first, tables, pairs, declared, masks):
            found[task][model].append(values)
    return beliefs, {
        task: {model: np.concatenate(chunks) for model, chunks in models.items()}
        for task, models in found.items()
    }


def opponent_predictions(risks: Risks, tasks: dict[str, TaskRows]) -> dict[str, Array]:
    return {
        **{task: risks.ron[tasks[task].mask] for task in DANGER_TASKS},
        **{task: risks.tenpai[tasks[task].mask] for task in TENPAI_TASKS},
        "value": risks.value[tasks["value"].index[:2]],
    }


_TASKS = (*DANGER_TASKS, *TENPAI_TASKS, "value")


def _baselines(
    bundle: Bundle, tables: dict[str, Array], pairs: Pairs, declared: Array, masks: dict[str, Array]
) -> Iterator[tuple[str, str, Array]]:
    cells = pairs.cells()
    table = {name: tables[name][each] for name, each in cells.items()}
    if len(declared):
        counted = sigmoid(bundle["baselines"](baselines.order_blind_counts(pairs, declared))[0])
        counted = np.pad(counted, ((0, 0), (0, 0), (0, WIDTH - counted.shape[2])))
        rivals = {
            "shape count": baselines.shape_count(pairs, declared),
            "suji table": table["suji"][declared],
            "bag of count MLPs": counted.mean(1),
            "count MLP": counted[:, 0],
            "constant": table["constant"][declared],
            CELL: np.ravel_multi_index(
                tuple(axis[declared] for axis in cells["suji"][1:]), tables["suji"].shape[1:]
            ),
        }
        for model, chance in rivals.items():
            yield "danger_riichi", model, chance[masks["danger_riichi"][declared]]
    product = table["suji"] * table["tenpai"][:, None]
    for name in ("open", "closed"):
        yield f"tenpai_{name}", "turn and meld table", table["tenpai"][masks[f"tenpai_{name}"]]
        yield f"deal_in_{name}", "suji table x tenpai table", product[masks[f"deal_in_{name}"]]
        yield f"deal_in_{name}", "constant", table["constant"][masks[f"deal_in_{name}"]]
    paying = masks["value"].nonzero()[0]
    yield "value", "mean by riichi, open and dealer", np.exp(table["log_value"][paying])


def _no_risks(size: int) -> Risks:
    return Risks(*(np.zeros((size, 3, *more), np.float32) for more in ((), (WIDTH,), ())))


def _checksum(bundle: Bundle, model: str) -> str:
    checksum: str = bundle.manifest["checksums"][f"{model}.onnx"]
    return checksum
