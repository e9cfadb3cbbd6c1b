"""Assembles a bundle from a work folder: models, manifest, figures and card."""

import logging
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from machiyomi import __version__
from machiyomi.agent import costs
from machiyomi.agent.bundle import CARD, MANIFEST, Models, load_bundle, write_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.features.tables.shards import Shard
from machiyomi.models.evaluation.overlap import GAMES_FILE
from machiyomi.models.evaluation.summary import summary_table
from machiyomi.models.export.card import model_card
from machiyomi.models.recipe import Sample
from machiyomi.models.registry import RECIPE_OF_GRAPH, RECIPES, all_needs, recipes
from machiyomi.models.settings import Split
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.sources import code_digest
from machiyomi.models.training.store import ModelStore

log = logging.getLogger(__name__)

TOLERANCE = 1e-3
_PRIVATE = (
    *("tables", "data", "needs", "graphs", "inputs"),
    *("fingerprint", "feature_version", "cpu_seconds"),
)
"""What the manifest leaves out of a model's record."""


def pack(
    models: Path,
    tables: Path,
    path: Path,
    score: Callable[[Path], dict[str, Any]],
    origin: str,
    held_out: bool,
) -> None:
    """`path` is written only once the export has passed its check, and `score` has scored it."""
    torch.set_num_threads(1)
    store = ModelStore(models)
    version = _feature_version(store)
    records = {recipe.name: store.record(recipe.name) for recipe in recipes(version)}
    own = {name: record for name, record in records.items() if store.is_own(name)}
    if not own:
        raise MachiyomiError(f"{store.folder}: nothing is trained yet; run `machiyomi train` first")
    _check_current(store, records, own)
    first = next(iter(own.values()))
    shards = Corpus(tables, Split(**first["split"])).shards("decisions")
    shard = next((shard for shard in shards if len(shard.calls) and len(shard.riichi)), None)
    if shard is None:
        raise MachiyomiError(f"{tables}: too few games to check the export on")
    samples = sample_inputs(store, shard, list(own))
    files = _files(store, records, samples)
    files[GAMES_FILE] = store.training_games(tables).dumps()
    if "moves" in records:
        # Until `improve` fits its own, a new bundle has its base's weights or the packaged one's.
        files.setdefault(costs.FILE, load_bundle().files[costs.FILE])
    graphs = [graph for name in records for graph in RECIPES[name].graphs]
    about = {
        "feature_version": version,
        "machiyomi_version": __version__,
        "inputs": {graph: names for graph in graphs if (names := store.inputs(graph))},
        "data": {"origin": origin, **first["data"]},
        "training": {
            name: {key: value for key, value in record.items() if key not in _PRIVATE}
            for name, record in records.items()
        },
    }
    if store.base:
        _credit_base(about, store.base.manifest, [*samples])
    with TemporaryDirectory(prefix="machiyomi-") as folder:
        draft = Path(folder) / "bundle.zip"
        write_bundle(draft, {**files, CARD: b""}, about)
        gap = check_parity(store, load_bundle(draft), samples)
        log.info("export: the bundle matches the trainers to within %.1e", gap)
        metrics = score(draft)
    card = model_card(about, held_out, summary_table(metrics))
    write_bundle(path, {**files, CARD: card.encode()}, {**about, "metrics": metrics})


def sample_inputs(store: ModelStore, shard: Shard, names: list[str]) -> dict[str, list[Sample]]:
    """Real inputs for each graph of those models that was trained here."""
    graphs = (graph for name in names for graph in store.own_graphs(name))
    return {graph: RECIPE_OF_GRAPH[graph].sample_inputs(store, shard, graph) for graph in graphs}


def check_parity(trained: Models, exported: Models, samples: dict[str, list[Sample]]) -> float:
    """The largest difference in any output."""
    largest = 0.0
    for name, batches in samples.items():
        for batch in batches:
            for ours, theirs in zip(trained[name](*batch), exported[name](*batch), strict=True):
                gap = float(np.max(abs(ours - theirs) / np.maximum(abs(ours), 1)))
                if ours.shape != theirs.shape or not gap <= TOLERANCE:
                    raise MachiyomiError(
                        f"the exported {name} model differs from its trainer's by {gap:.2g}"
                    )
                largest = max(largest, gap)
    return largest


def _feature_version(store: ModelStore) -> int:
    """The latest of which every model is at hand."""
    at_hand = {name for name in RECIPES if store.is_own(name)}
    at_hand |= set(store.base.manifest.get("training", ()) if store.base else ())
    # Models of version 1 export as version 2, whose first inputs are theirs.
    for version in range(FEATURE_VERSION, 1, -1):
        if at_hand.issuperset(recipe.name for recipe in recipes(version)):
            return version
    return FEATURE_VERSION


def _check_current(store: ModelStore, records: dict[str, Any], own: dict[str, Any]) -> None:
    data = next(iter(own.values()))["data"]
    for name, record in own.items():
        stale = any(records[need]["fingerprint"] != old for need, old in record["needs"].items())
        if stale or record["data"] != data:
            raise MachiyomiError(f"{store.folder / name}: out of date; run `machiyomi train`")
        if record.get("code") not in (None, code_digest(name)):
            log.warning("export: the code of %s has changed since it was trained", name)
    kept = [n for n in records if n not in own and set(own) & set(all_needs(RECIPES[n]))]
    if kept:
        log.info("export: keeping the base's %s, trained on its models' outputs", ", ".join(kept))


def _files(
    store: ModelStore, records: dict[str, Any], samples: dict[str, list[Sample]]
) -> dict[str, bytes]:
    files, base = {}, store.base.files if store.base else {}
    for name, record in records.items():
        recipe = RECIPES[name]
        trained = store.load(name) if store.own_graphs(name) else None
        for graph in recipe.graphs:
            file = f"{graph}.onnx"
            if graph in samples:
                files[file] = recipe.onnx(trained, graph, store.selected(graph, samples[graph][0]))
            else:
                files[file] = base[file]
        if store.is_own(name):
            files |= recipe.other_files(record)
    others = (name for name in sorted(base) if not name.endswith(".onnx"))
    return {name: base[name] for name in others if name not in (CARD, MANIFEST)} | files


def _credit_base(about: dict[str, Any], base: dict[str, Any], trained_here: list[str]) -> None:
    graphs = (graph for name in about["training"] for graph in RECIPES[name].graphs)
    if taken := [graph for graph in graphs if graph not in trained_here]:
        about["base"] = {"models": taken, "data": base["data"]}
        forests = about["training"]["forests"]
        forests["forests"] = base["training"]["forests"]["forests"] | forests["forests"]
