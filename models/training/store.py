"""The folder in which trained models wait for export."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from torch import nn

from machiyomi.agent.bundle import Bundle, Model, load_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes, write_text
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.names import INPUT_NAMES, InputNames, selection
from machiyomi.features.inputs.released import released_names
from machiyomi.features.inputs.version import FEATURE_VERSION, KNOWN_FEATURE_VERSIONS
from machiyomi.models.evaluation.overlap import GAMES_FILE, TrainingGames
from machiyomi.models.export.graphs import onnx_weights
from machiyomi.models.recipe import NetworkRecipe, Sample
from machiyomi.models.registry import RECIPE_OF_GRAPH, RECIPES
from machiyomi.models.settings import Split
from machiyomi.models.training.corpus import Corpus, games_digest
from machiyomi.models.training.saving import reading


class ModelStore:
    """`folder/<model>/` holds `model.pt` or `forests.pickle`, and `record.json`, written last.

    `folder/base.zip`, if there is one, supplies every model that was not trained here.
    As `Models`, it runs the trainers' own networks and forests on arrays, on the CPU.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._models: dict[str, Model] = {}
        self._selections: dict[str, Callable[..., Sequence[Array]]] = {}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A worker process loads the models again."""
        return ModelStore, (self.folder,)

    def __getitem__(self, graph: str) -> Model:
        if graph not in self._models:
            recipe = RECIPE_OF_GRAPH[graph]
            if self.base and graph not in self.own_graphs(recipe.name):
                self.record(recipe.name)
                self._models[graph] = self.base[graph]
            else:
                model = recipe.function(self.load(recipe.name), graph, "cpu")
                self._models[graph] = lambda *arrays: model(*self.selected(graph, arrays))
        return self._models[graph]

    def inputs(self, graph: str) -> InputNames | None:
        """Those that it was trained on, if they have names."""
        name = RECIPE_OF_GRAPH[graph].name
        if self.base and graph not in self.own_graphs(name):
            return self.base.inputs.get(graph)
        record = self.record(name)
        # Weights of feature version 1 are widened to version 2's inputs as they are loaded.
        unrecorded = released_names(2) if record["feature_version"] < 3 else INPUT_NAMES
        names: InputNames | None = record.get("inputs", unrecorded).get(graph)
        return names

    def selected(self, graph: str, arrays: Sample) -> Sample:
        """Of the inputs that the present code computes, those that it was trained on."""
        if graph not in self._selections:
            names = self.inputs(graph)
            self._selections[graph] = selection(graph, names) if names else lambda *every: every
        return tuple(self._selections[graph](*arrays))

    @cached_property
    def base(self) -> Bundle | None:
        path = self.folder / "base.zip"
        return load_bundle(path) if path.exists() else None

    def set_base(self, bundle: Path) -> None:
        """A copy is kept, so that the folder stands alone."""
        if load_bundle(bundle).manifest["feature_version"] == 1:
            raise MachiyomiError(
                f"{bundle}: feature version 1 cannot be a base; fine-tune it with --from"
            )
        write_bytes(self.folder / "base.zip", bundle.read_bytes())
        vars(self).pop("base", None)

    def is_own(self, name: str) -> bool:
        """Whether the model was trained here."""
        return (self.folder / name / "record.json").exists()

    def own_graphs(self, name: str) -> tuple[str, ...]:
        if not self.is_own(name):
            return ()
        return tuple(self.record(name).get("graphs", RECIPES[name].graphs))

    def record(self, name: str) -> dict[str, Any]:
        path = self.folder / name / "record.json"
        if not path.exists():
            if self.base and name in self.base.manifest.get("training", ()):
                manifest = self.base.manifest
                checksums = [manifest["checksums"][f"{g}.onnx"] for g in RECIPES[name].graphs]
                return {**manifest["training"][name], "fingerprint": "".join(checksums)[:16]}
            raise MachiyomiError(f"{path.parent}: not trained yet; run `machiyomi train` first")
        with reading(path):
            record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
            version = record["feature_version"]
        if version not in KNOWN_FEATURE_VERSIONS:
            raise MachiyomiError(f"{path.parent}: trained on other features; run `machiyomi train`")
        return record

    def has(self, name: str, fingerprint: str) -> bool:
        try:
            current = self.record(name)["fingerprint"] == fingerprint
            return current and self.model_file(name).exists()
        except MachiyomiError:
            return False

    def save(self, name: str, trained: object, record: Mapping[str, Any]) -> None:
        folder = self.folder / name
        (folder / "record.json").unlink(missing_ok=True)
        write_bytes(self.model_file(name), RECIPES[name].dumps(trained))
        self.untracked(name).touch()
        write_text(
            folder / "record.json", json.dumps({"feature_version": FEATURE_VERSION, **record})
        )
        for leftover in (*folder.glob("checkpoint-*.pt"), *folder.glob(".*.tmp")):
            leftover.unlink()

    def model_file(self, name: str) -> Path:
        return self.folder / name / RECIPES[name].file

    def untracked(self, name: str) -> Path:
        """A file that exists from the end of a training until MLflow has all of it."""
        return self.folder / name / "untracked"

    def earlier_games(self, name: str) -> Path:
        """The file that lists the games of the weights that a model was fine-tuned from."""
        return self.folder / name / GAMES_FILE

    def training_games(self, tables: Path) -> TrainingGames:
        """Of every model here, as far as `tables` are still the ones that they were trained on."""
        own = {name: self.record(name) for name in RECIPES if self.is_own(name)}
        # A model that an earlier feature version left behind is in no bundle.
        version = max((record["feature_version"] for record in own.values()), default=0)
        own = {name: own[name] for name in own if version in RECIPES[name].feature_versions}
        found = _games_in(tables, own.values())
        for path in (self.earlier_games(name) for name in own if own[name]["fine_tuned"]):
            with reading(path):
                found |= (
                    TrainingGames.loads(path.read_bytes()) if path.exists() else TrainingGames()
                )
        if self.base:
            found |= _games_of_bundle(self.base, tables)
        return found

    def load(self, name: str) -> Any:
        """A network, or the forests by name."""
        self.record(name)
        names = self.inputs(name) if isinstance(RECIPES[name], NetworkRecipe) else None
        if names and any(len(names[array]) != len(x) for array, x in INPUT_NAMES[name].items()):
            raise MachiyomiError(
                f"{self.folder / name}: trained on other inputs; run `machiyomi train`"
            )
        with reading(path := self.model_file(name)):
            return RECIPES[name].load(path)


def earlier_games(earlier: Path, tables: Path) -> TrainingGames:
    """Those of a work folder or a bundle."""
    if earlier.is_dir():
        return ModelStore(earlier / "models").training_games(earlier / "tables")
    return _games_of_bundle(load_bundle(earlier), tables)


def _games_of_bundle(bundle: Bundle, tables: Path) -> TrainingGames:
    """One that has no list may have been trained on these very tables."""
    manifest = bundle.manifest
    if GAMES_FILE in bundle.files or not manifest.get("training"):
        return TrainingGames.of_bundle(bundle)
    records = [record | {"data": manifest["data"]} for record in manifest["training"].values()]
    found = _games_in(tables, records)
    return found | TrainingGames() if any(each["fine_tuned"] for each in records) else found


def _games_in(tables: Path, records: Iterable[Mapping[str, Any]]) -> TrainingGames:
    found = TrainingGames(complete=True)
    for digest, test in {(each["data"]["digest"], each["split"]["test"]) for each in records}:
        is_same = tables.is_dir() and digest == games_digest(tables)
        corpus = Corpus(tables, Split(test=test))
        found |= TrainingGames.of_corpus(corpus) if is_same else TrainingGames()
    return found


def earlier_network(name: str, earlier: Path) -> nn.Module | None:
    """The network of that name in a work folder or a bundle, ready to train on.

    None if that is of a feature version without it.
    """
    recipe = RECIPES[name]
    assert isinstance(recipe, NetworkRecipe)
    if earlier.is_dir():
        store = ModelStore(earlier / "models")
        if store.is_own(name):
            network: nn.Module = store.load(name).train()
            return network
        if not store.base:
            if store.record("danger")["feature_version"] in recipe.feature_versions:
                store.record(name)  # Says that it is missing.
            return None
        earlier = store.base.path
    content = load_bundle(earlier).files.get(f"{name}.onnx")
    try:
        return recipe.restored(onnx_weights(content)) if content else None
    except (KeyError, RuntimeError) as error:
        raise MachiyomiError(
            f"{earlier}: its {name} network has other layers or inputs than today's, "
            "so it cannot be fine-tuned"
        ) from error
