"""The folder in which trained models wait for export."""

import json
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from machiyomi.agent.bundle import Model, load_bundle
from machiyomi.common.files import replacing, write_text
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.version import FEATURE_VERSION, KNOWN_FEATURE_VERSIONS
from machiyomi.game.errors import MachiyomiError
from machiyomi.models.baseline_training import CountMlps
from machiyomi.models.blend import Blend
from machiyomi.models.danger import DangerBag
from machiyomi.models.fitting import reading
from machiyomi.models.forests import FORESTS
from machiyomi.models.policy import Policy
from machiyomi.models.reader import Reader
from machiyomi.models.upgrades import FirstBag, is_first_bag, widened_blend


class Workshop:
    """`folder/<stage>/` holds `model.pt` or `forests.pickle`, and `record.json`, written last.

    As `Models`, it runs the trainers' own networks and forests on arrays.
    """

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.folder = folder
        self.device = device
        self._models: dict[str, Model] = {}

    def __getitem__(self, name: str) -> Model:
        if name not in self._models:
            self._models[name] = (
                self._forest_model(name) if name in FORESTS else self._network_model(name)
            )
        return self._models[name]

    def record(self, stage: str) -> dict[str, Any]:
        path = self.folder / stage / "record.json"
        if not path.exists():
            raise MachiyomiError(f"{path.parent}: not trained yet; run `machiyomi train` first")
        with reading(path):
            record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
            version = record["feature_version"]
        if version not in KNOWN_FEATURE_VERSIONS:
            raise MachiyomiError(f"{path.parent}: trained on other features; run `machiyomi train`")
        return record

    def has(self, stage: str, fingerprint: str) -> bool:
        try:
            current = self.record(stage)["fingerprint"] == fingerprint
            return current and self.model_file(stage).exists()
        except MachiyomiError:
            return False

    def store(self, stage: str, model: object, record: Mapping[str, Any]) -> None:
        folder = self.folder / stage
        (folder / "record.json").unlink(missing_ok=True)
        with replacing(self.model_file(stage)) as scratch:
            if isinstance(model, nn.Module):
                torch.save(model.cpu().state_dict(), scratch)
            else:
                scratch.write_bytes(pickle.dumps(model))
        write_text(
            folder / "record.json", json.dumps({**record, "feature_version": FEATURE_VERSION})
        )
        for leftover in (*folder.glob("checkpoint-*.pt"), *folder.glob(".*.tmp")):
            leftover.unlink()

    def model_file(self, stage: str) -> Path:
        return self.folder / stage / ("forests.pickle" if stage == "forests" else "model.pt")

    def network(self, name: str) -> nn.Module:
        self.record(name)
        with reading(path := self.model_file(name)):
            return _network_of(name, torch.load(path, weights_only=True)).eval()

    def forest(self, name: str) -> Any:
        self.record("forests")
        with reading(path := self.model_file("forests")):
            return pickle.loads(path.read_bytes())[name]

    def _network_model(self, name: str) -> Model:
        network = self.network(name).to(self.device)

        def run(*arrays: Array) -> list[Array]:
            with torch.no_grad():
                outputs = network(*(torch.from_numpy(array).to(self.device) for array in arrays))
            return [
                x.cpu().numpy() for x in ((outputs,) if isinstance(outputs, Tensor) else outputs)
            ]

        return run

    def _forest_model(self, name: str) -> Model:
        forest = self.forest(name)
        return lambda matrix: [forest.predict(matrix)[:, None].astype(np.float32)]


def earlier_network(name: str, earlier: Path) -> nn.Module:
    """The network of that name in an earlier work folder, or in a bundle, ready to train on."""
    if earlier.is_dir():
        return Workshop(earlier / "models").network(name).train()
    graph = onnx.load_model_from_string(load_bundle(earlier).files[f"{name}.onnx"]).graph
    weights = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    # The exporter stores equal tensors once, and names the copies by an Identity node.
    copies = (node for node in graph.node if node.op_type == "Identity")
    weights |= {
        each.output[0]: weights[each.input[0]] for each in copies if each.input[0] in weights
    }
    try:
        return _network_of(name, weights)
    except (KeyError, RuntimeError) as error:
        raise MachiyomiError(f"{earlier}: its {name} network is not one of machiyomi's") from error


def _network_of(name: str, weights: dict[str, Tensor]) -> nn.Module:
    network: nn.Module
    if name == "danger":
        bag = FirstBag if is_first_bag(weights) else DangerBag
        network = bag(len(weights["layers.facts.weight"]))
    elif name == "baselines":
        network = CountMlps(len(weights["layers.0.weight"]))
    elif name == "blend":
        network = Blend()
        weights = widened_blend(weights, network.context.in_features)
    else:
        network = {"reader": Reader, "policy": Policy}[name]()
    network.load_state_dict({key: weights[key] for key in network.state_dict()})
    return network
