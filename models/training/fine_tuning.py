"""The networks of a bundle or a work folder, as the start of another training."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn

from machiyomi.agent.bundle import load_bundle
from machiyomi.features.inputs.names import INPUT_NAMES
from machiyomi.models.evaluation.overlap import TrainingGames
from machiyomi.models.export.graphs import onnx_weights
from machiyomi.models.recipe import NetworkRecipe
from machiyomi.models.records import Record, records_of
from machiyomi.models.training.saving import reading
from machiyomi.models.training.store import ModelStore, games_of_bundle


class Earlier(NamedTuple):
    network: nn.Module
    record: Record


def earlier_network(recipe: NetworkRecipe[Any, Any], source: Path) -> Earlier | None:
    """None if `source` has no such network with today's layers and inputs."""
    name, store = recipe.name, ModelStore(source / "models")
    if source.is_dir() and store.is_own(name):
        record, inputs = store.record(name), store.inputs(name)
        with reading(path := store.model_file(name)):
            weights = torch.load(path, weights_only=True)
    elif source.is_dir() and not store.base:
        store.record("danger")  # Fails for a folder that is no work folder.
        return None
    else:
        bundle = store.base if source.is_dir() and store.base else load_bundle(source)
        if f"{name}.onnx" not in bundle.files:
            return None
        record, inputs = records_of(bundle)[name], bundle.inputs.get(name)
        weights = onnx_weights(bundle.files[f"{name}.onnx"])
    present = INPUT_NAMES.get(name, {})
    if all(list(names) == list(present.get(array, ())) for array, names in (inputs or {}).items()):
        with suppress(KeyError, RuntimeError):
            return Earlier(recipe.restored(weights, record), record)
    return None


def earlier_games(source: Path, tables: Path) -> TrainingGames:
    if source.is_dir():
        return ModelStore(source / "models").training_games(source / "tables")
    return games_of_bundle(load_bundle(source), tables)
