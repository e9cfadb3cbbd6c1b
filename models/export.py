"""Turns the trained models into ONNX, and proves that the copies answer as the originals do."""

import io
import json
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from machiyomi.agent.bundle import PLAYING_MODELS, Model, Models
from machiyomi.agent.opponents import STATE, assess
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.choices import as_matrix
from machiyomi.features.inputs.discards import discard_inputs
from machiyomi.features.tables.shards import Shard
from machiyomi.game.errors import MachiyomiError
from machiyomi.models.baselines import Pairs, order_blind_counts
from machiyomi.models.choices import call_choices, riichi_choices
from machiyomi.models.examples import CHUNK, Turns, last_discards, readings, rivers
from machiyomi.models.forests import FORESTS
from machiyomi.models.workshop import Workshop

EXPORTED = (*PLAYING_MODELS, "baselines")
TOLERANCE = 1e-3
_SIGNATURES = {
    "danger": (["planes", "facts"], ["members"]),
    "reader": (["planes", "facts", "state"], ["reading", "next_state"]),
    "blend": (["planes", "facts", "members", "reading"], ["tenpai", "ron", "waits", "value"]),
    "policy": (["candidates", "facts", "kinds"], ["scores"]),
    "baselines": (["counts"], ["members"]),
}


class _Recorder:
    """`Models` that keep the first inputs that each is given."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self.inputs: dict[str, tuple[Array, ...]] = {}

    def __getitem__(self, name: str) -> Model:
        def run(*arrays: Array) -> list[Array]:
            self.inputs.setdefault(name, arrays)
            return self._models[name](*arrays)

        return run


def sample_inputs(workshop: Workshop, shard: Shard) -> dict[str, tuple[Array, ...]]:
    """Real inputs for every model, from the first discards, calls and riichi of `shard`."""
    recorder, read = _Recorder(workshop), readings(workshop, shard)
    positions = shard.positions(shard.discards)[:CHUNK]
    risks = assess(recorder, positions, read[last_discards(shard, positions)])
    _, turns = Turns(shard).of(rivers(shard)[:32])
    state = np.zeros((len(turns.facts), STATE), np.float32)
    calls = next(call_choices(workshop, shard, read, np.arange(len(shard.calls))))
    riichi = next(riichi_choices(workshop, shard, read, np.arange(len(shard.riichi))))
    return recorder.inputs | {
        "reader": (*turns, workshop["reader"](*turns, state)[1]),
        "policy": tuple(discard_inputs(positions, risks)),
        "baselines": (order_blind_counts(Pairs.of(positions), np.arange(len(positions))),),
        **{name: (as_matrix((riichi if name == "riichi" else calls).columns),) for name in FORESTS},
    }


def onnx_files(
    workshop: Workshop, inputs: dict[str, tuple[Array, ...]]
) -> Iterator[tuple[str, bytes]]:
    for name in EXPORTED:
        if name in FORESTS:
            yield f"{name}.onnx", _forest_onnx(workshop.forest(name))
        else:
            yield f"{name}.onnx", _network_onnx(workshop.network(name), name, inputs[name])
    yield "baselines.json", json.dumps(workshop.record("baselines")["tables"]).encode()


def check_parity(trained: Models, exported: Models, inputs: dict[str, tuple[Array, ...]]) -> float:
    """The largest difference in any output, on the whole batch and on one row of it."""
    largest = 0.0
    for name, arrays in inputs.items():
        for batch in (arrays, tuple(array[-1:] for array in arrays)):
            for ours, theirs in zip(trained[name](*batch), exported[name](*batch), strict=True):
                gap = float(np.max(abs(ours - theirs) / np.maximum(abs(ours), 1)))
                if ours.shape != theirs.shape or not gap <= TOLERANCE:
                    raise MachiyomiError(
                        f"the exported {name} model differs from its trainer's by {gap:.2g}"
                    )
                largest = max(largest, gap)
    return largest


def _network_onnx(network: torch.nn.Module, name: str, inputs: tuple[Array, ...]) -> bytes:
    input_names, output_names = _SIGNATURES[name]
    axes = {each: {0: "rows"} for each in (*input_names, *output_names)}
    if name == "reader":
        axes |= {each: {0: "rows", 1: "turns"} for each in ("planes", "facts", "reading")}
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Unfolded, the weights keep their names, which lets a user fine-tune from a bundle.
        torch.onnx.export(
            network,
            tuple(map(torch.from_numpy, inputs)),
            file,  # type: ignore[arg-type]
            input_names=input_names,
            output_names=output_names,
            dynamic_axes=axes,
            opset_version=18,
            do_constant_folding=False,
            dynamo=False,
        )
    return file.getvalue()


def _forest_onnx(forest: Any) -> bytes:
    trees = [estimator.tree_ for estimator in forest.estimators_]

    def joined(attribute: str) -> Array:
        return np.concatenate([getattr(tree, attribute).ravel() for tree in trees])

    sizes = np.array([tree.node_count for tree in trees])
    roots = sizes.cumsum() - sizes
    is_leaf, threshold = joined("children_left") < 0, joined("threshold")
    # ONNX numbers leaves and branches apart, and a tree must start with a branch. So a tree that
    # is one leaf gets a branch that leads to it both ways.
    is_branch = ~is_leaf
    is_branch[roots] = True
    leaf_id, branch_id = is_leaf.cumsum() - 1, is_branch.cumsum() - 1
    children: dict[str, Any] = {}
    for outcome, side in (("true", "children_left"), ("false", "children_right")):
        child = (np.maximum(joined(side), 0) + roots.repeat(sizes))[is_branch]
        children[f"nodes_{outcome}leafs"] = is_leaf[child].astype(int).tolist()
        ids = np.where(is_leaf[child], leaf_id[child], branch_id[child])
        children[f"nodes_{outcome}nodeids"] = ids.tolist()
    # scikit-learn compares float32 inputs with float64 thresholds; rounding down keeps each side.
    rounded = threshold.astype(np.float32)
    rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    weights = joined("value")[is_leaf] / len(trees)
    node = helper.make_node(
        "TreeEnsemble",
        ["inputs"],
        ["chance"],
        domain="ai.onnx.ml",
        n_targets=1,
        tree_roots=branch_id[roots].tolist(),
        nodes_modes=numpy_helper.from_array(np.zeros(is_branch.sum(), np.uint8)),
        nodes_featureids=np.maximum(joined("feature"), 0)[is_branch].tolist(),
        nodes_splits=numpy_helper.from_array(rounded[is_branch]),
        leaf_targetids=[0] * len(weights),
        leaf_weights=numpy_helper.from_array(weights.astype(np.float32)),
        **children,
    )
    inputs = ["rows", forest.n_features_in_]
    graph = helper.make_graph(
        [node],
        "forest",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, inputs)],
        [helper.make_tensor_value_info("chance", TensorProto.FLOAT, ["rows", 1])],
    )
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("ai.onnx.ml", 5)]
    model: onnx.ModelProto = helper.make_model(graph, opset_imports=opsets, ir_version=10)
    return bytes(model.SerializeToString())
