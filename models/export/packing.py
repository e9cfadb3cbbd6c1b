"""Assembles a bundle from a work folder: models, manifest, figures and card."""

import logging
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
import torch

from machiyomi import __version__
from machiyomi.agent import costs
from machiyomi.agent.bundle import CARD, MANIFEST, load_bundle, write_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.features.tables.shards import Shard
from machiyomi.models.evaluation.overlap import GAMES_FILE
from machiyomi.models.evaluation.results import Metrics
from machiyomi.models.evaluation.summary import summary_table
from machiyomi.models.export.card import model_card
from machiyomi.models.legacy import recipes as legacy
from machiyomi.models.recipe import Sample
from machiyomi.models.records import Record, published, records_of
from machiyomi.models.registry import RECIPES, all_needs
from machiyomi.models.settings import MODELS, Split
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.sources import code_digest
from machiyomi.models.training.store import ModelStore

log = logging.getLogger(__name__)

TOLERANCE = 1e-3


def pack(
    models: Path,
    tables: Path,
    path: Path,
    score: Callable[[Path], Metrics],
    origin: str,
    held_out: bool,
) -> None:
    """`path` is written only once the export has passed its check, and `score` has scored it."""
    torch.set_num_threads(1)
    store = ModelStore(models)
    version = _feature_version(store)
    records = {name: store.record(name) for name in legacy.MODELS.get(version, MODELS)}
    own = {name: record for name, record in records.items() if store.is_own(name)}
    if not own:
        raise MachiyomiError(f"{store.folder}: nothing is trained yet; run `machiyomi train` first")
    _check_current(store, records, own)
    first = next(iter(own.values()))
    shards = Corpus(tables, Split(**first["split"])).shards("decisions")
    shard = next((shard for shard in shards if len(shard.calls) and len(shard.riichi)), None)
    if shard is None:
        raise MachiyomiError(f"{tables}: too few games to check the export on")
    files = _files(store, records, shard) | {GAMES_FILE: store.training_games(tables).dumps()}
    # Until `improve` fits its own costs, a new bundle has its base's or the packaged bundle's.
    costed = store.base if costs.FILE in files else load_bundle() if version > 3 else None
    if version >= 3:
        files[costs.FILE] = costed.files[costs.FILE] if costed else legacy.COSTS
    graphs = [name.removesuffix(".onnx") for name in files if name.endswith(".onnx")]
    training = {name: _published(store, name, origin) for name in records}
    about = {
        "feature_version": version,
        "machiyomi_version": __version__,
        "inputs": {graph: names for graph in graphs if (names := store.inputs(graph))},
        "data": {"origin": origin, **first["data"]},
        "training": training,
        "earlier_self_play": _self_play(costed.manifest) if costed else [],
    }
    with TemporaryDirectory(prefix="machiyomi-") as folder:
        draft = Path(folder) / "bundle.zip"
        write_bundle(draft, {**files, CARD: b""}, about)
        metrics = score(draft)
    card = model_card(training, held_out, summary_table(metrics))
    write_bundle(path, {**files, CARD: card.encode()}, {**about, "metrics": metrics})


def check_parity(store: ModelStore, graph: str, content: bytes, samples: list[Sample]) -> float:
    """The largest difference in any output, between the trainer's own model and `content`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    names, largest = [each.name for each in session.get_inputs()], 0.0
    for sample in samples:
        outputs = session.run(None, dict(zip(names, store.selection(graph)(*sample), strict=True)))
        for ours, theirs in zip(store[graph](*sample), outputs, strict=True):
            gap = float(np.max(abs(ours - theirs) / np.maximum(abs(ours), 1)))
            if ours.shape != theirs.shape or not gap <= TOLERANCE:
                raise MachiyomiError(
                    f"the exported {graph} model differs from its trainer's by {gap:.2g}"
                )
            largest = max(largest, gap)
    return largest


def _feature_version(store: ModelStore) -> int:
    """Today's, unless the models at hand are just those of an earlier one."""
    if not store.holds("moves"):
        return 2 if store.holds("policy") else FEATURE_VERSION
    if any(store.holds(name) for name in MODELS if name not in legacy.MODELS[3]):
        return FEATURE_VERSION
    is_joint = not store.is_own("moves") or store.recipe("moves") is legacy.JOINT_MOVES
    return 3 if is_joint else FEATURE_VERSION


def _check_current(store: ModelStore, records: dict[str, Record], own: dict[str, Record]) -> None:
    data = next(iter(own.values()))["data"]
    for name, record in own.items():
        stale = any(records[need]["fingerprint"] != old for need, old in record["needs"].items())
        if stale or record["data"] != data:
            raise MachiyomiError(f"{store.folder / name}: out of date; run `machiyomi train`")
    changed = (
        name
        for name in RECIPES
        if name in own and own[name].get("code") not in (None, code_digest(name))
    )
    if names := ", ".join(changed):
        log.warning("export: the code has changed since these were trained: %s", names)
    kept = (name for name in RECIPES if name in records and name not in own)
    if names := ", ".join(name for name in kept if own.keys() & all_needs(RECIPES[name])):
        log.info("export: keeping the base's %s, trained on its models' outputs", names)


def _files(store: ModelStore, records: dict[str, Record], shard: Shard) -> dict[str, bytes]:
    base = store.base.files if store.base else {}
    others = (name for name in sorted(base) if not name.endswith(".onnx"))
    files = {name: base[name] for name in others if name not in (CARD, MANIFEST)}
    for name, record in records.items():
        recipe, own = store.recipe(name), store.own_graphs(name)
        trained = store.load(name) if own else None
        for graph in recipe.graphs:
            if graph not in own:
                files[f"{graph}.onnx"] = base[f"{graph}.onnx"]
                continue
            samples = recipe.sample_inputs(store, shard, graph)
            content = recipe.onnx(trained, graph, tuple(store.selection(graph)(*samples[0])))
            gap = check_parity(store, graph, content, samples)
            log.info("export: %s matches its trainer to within %.0e", graph, gap)
            files[f"{graph}.onnx"] = content
        if store.is_own(name):
            files |= recipe.other_files(record)
    return files


def _published(store: ModelStore, name: str, origin: str) -> Record:
    """The base's records are kept as they are, so each stage's settings and games stay known."""
    record = published(store.record(name))
    if store.is_own(name):
        record["data"] = {**record["data"], "origin": origin}
        if store.base and store.own_graphs(name) != store.recipe(name).graphs:
            record["earlier"] = earlier = records_of(store.base)[name]
            record["forests"] = earlier["forests"] | record["forests"]
    return record


def _self_play(manifest: dict[str, Any]) -> list[Any]:
    """The runs of `improve` that gave a bundle its costs."""
    runs = list(manifest.get("earlier_self_play", ()))
    if "improve" in manifest:
        runs.append(
            {key: value for key, value in manifest["improve"].items() if "proof" not in key}
        )
    return runs
