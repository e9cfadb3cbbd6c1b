import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.ensemble import RandomForestRegressor

from machiyomi.models.export.graphs import forest_onnx


@pytest.mark.parametrize("leaves", [3, None])
def test_no_root_has_a_leaf_and_a_branch_of_one_number(leaves):
    """ONNX Runtime 1.21 to 1.23 would take such a root for a leaf."""
    inputs = np.arange(30, dtype=np.float32)[:, None]
    labels = (inputs[:, 0] < 5) + 9.0 * (inputs[:, 0] > 20)
    forest = RandomForestRegressor(4, max_leaf_nodes=leaves, bootstrap=False).fit(inputs, labels)
    content = forest_onnx(forest)
    node = onnx.load_from_string(content).graph.node[0]
    lists = {each.name: each.ints for each in node.attribute}
    for root in lists["tree_roots"]:
        assert lists["nodes_trueleafs"][root] != lists["nodes_falseleafs"][root]
        assert lists["nodes_truenodeids"][root] != lists["nodes_falsenodeids"][root]
    (answers,) = onnxruntime.InferenceSession(content).run(None, {"inputs": inputs})
    assert answers[:, 0] == pytest.approx(labels)
