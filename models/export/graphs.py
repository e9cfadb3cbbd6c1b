"""Networks and forests as ONNX graphs, and a network's weights back out of one."""

import logging
import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass, RemoveInitializersFromInputsPass

from machiyomi.features.arrays import Array

Signature: TypeAlias = Mapping[str, tuple[str, ...]]
"""Each array's name, in order, and the names of its leading axes, whose sizes may vary."""


def network_onnx(
    network: torch.nn.Module, inputs: Signature, outputs: Signature, sample: tuple[Array, ...]
) -> bytes:
    """The weights keep their names and shapes, which lets a user fine-tune from a bundle.

    The optimiser takes a constant below 1e-8 for zero, so guard a division with `clamp`.
    """
    for library in ("torch.onnx", "onnx_ir", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network,
            tuple(torch.tensor(array).contiguous() for array in sample),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=[dict(enumerate(axes)) for axes in inputs.values()],
            opset_version=18,
            dynamo=True,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    # The optimiser would fold weights into nameless constants, but it leaves a graph's inputs be.
    graph, names = program.model.graph, network.state_dict()
    graph.inputs.extend(each for each in graph.initializers.values() if each.name in names)
    program.optimize()
    RemoveInitializersFromInputsPass()(program.model)
    ClearMetadataAndDocStringPass()(program.model)  # It holds the paths of the source files.
    return bytes(program.model_proto.SerializeToString())


def onnx_weights(content: bytes) -> dict[str, torch.Tensor]:
    graph = onnx.load_model_from_string(content).graph
    weights = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    # Release 0.1.0 stored equal tensors once, and named the copies by an Identity node.
    copies = (node for node in graph.node if node.op_type == "Identity")
    weights |= {
        each.output[0]: weights[each.input[0]] for each in copies if each.input[0] in weights
    }
    return weights


def forest_onnx(forest: Any) -> bytes:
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
    # Before 1.24, ONNX Runtime takes a root for a leaf if its children have one number, though one
    # is a leaf and one a branch. Two unused leaves put every leaf's number above that branch's.
    unused = np.zeros(2)
    leaf_id, branch_id = is_leaf.cumsum() - 1 + len(unused), is_branch.cumsum() - 1
    children: dict[str, Any] = {}
    for outcome, side in (("true", "children_left"), ("false", "children_right")):
        child = (np.maximum(joined(side), 0) + roots.repeat(sizes))[is_branch]
        children[f"nodes_{outcome}leafs"] = is_leaf[child].astype(int).tolist()
        ids = np.where(is_leaf[child], leaf_id[child], branch_id[child])
        children[f"nodes_{outcome}nodeids"] = ids.tolist()
    # scikit-learn compares float32 inputs with float64 thresholds; rounding down keeps each side.
    rounded = threshold.astype(np.float32)
    rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    weights = np.concatenate([unused, joined("value")[is_leaf] / len(trees)])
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
