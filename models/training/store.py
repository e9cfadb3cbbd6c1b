"""The folder in which trained models wait for export."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from machiyomi.agent.bundle import Bundle, Model, load_bundle
from machiyomi.agent.legacy.input_names import computed_names, released_names
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import write_bytes, write_text
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.names import InputNames, selection
from machiyomi.features.inputs.version import KNOWN_FEATURE_VERSIONS
from machiyomi.models.evaluation.overlap import GAMES_FILE, TrainingGames
from machiyomi.models.legacy import recipes as legacy
from machiyomi.models.recipe import NetworkRecipe, Recipe
from machiyomi.models.records import Record, records_of
from machiyomi.models.registry import RECIPES
from machiyomi.models.settings import Split
from machiyomi.models.training.corpus import Corpus, games_digest
from machiyomi.models.training.saving import reading

_STORED: dict[str, Recipe[Any]] = {**RECIPES, "policy": legacy.POLICY}
_MODEL_OF_GRAPH = {graph: name for name, recipe in _STORED.items() for graph in recipe.graphs}


class ModelStore:
    """`folder/<model>/` holds `model.pt` or `forests.pickle`, and `record.json`, written last.

    `folder/base.zip`, if there is one, supplies every model that was not trained here.
    As `Models`, it runs the trainers' own networks and forests on arrays, on the CPU.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._models: dict[str, Model] = {}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A worker process loads the models again."""
        return ModelStore, (self.folder,)

    def __getitem__(self, graph: str) -> Model:
        if graph not in self._models:
            name = _MODEL_OF_GRAPH[graph]
            if self.base and graph not in self.own_graphs(name):
                self.record(name)
                self._models[graph] = self.base[graph]
            else:
                model = _STORED[name].function(self.load(name), graph)
                select = self.selection(graph)
                self._models[graph] = lambda *arrays: model(*select(*arrays))
        return self._models[graph]

    def inputs(self, graph: str) -> InputNames | None:
        """Those that it was trained on, if they have names."""
        name = _MODEL_OF_GRAPH[graph]
        if self.base and graph not in self.own_graphs(name):
            return self.base.inputs.get(graph)
        # Records of feature versions 1 and 2 name none.
        return self.record(name).get("inputs", released_names(2)).get(graph)

    def selection(self, graph: str) -> Callable[..., Sequence[Array]]:
        """Of the inputs that the present code computes, it gives those that it was trained on."""
        present, trained = computed_names(graph), self.inputs(graph)
        return selection(graph, present, trained) if present and trained else lambda *every: every

    @cached_property
    def base(self) -> Bundle | None:
        path = self.folder / "base.zip"
        return load_bundle(path) if path.exists() else None

    def set_base(self, bundle: Path) -> None:
        """A copy is kept, so that the folder stands alone."""
        if load_bundle(bundle).manifest["feature_version"] == 1:
            raise MachiyomiError(f"{bundle}: feature version 1 cannot be a base")
        write_bytes(self.folder / "base.zip", bundle.read_bytes())
        vars(self).pop("base", None)

    def is_own(self, name: str) -> bool:
        """Whether the model was trained here."""
        return (self.folder / name / "record.json").exists()

    def holds(self, name: str) -> bool:
        """Whether it was trained here, or the base has it."""
        return self.is_own(name) or (self.base is not None and name in records_of(self.base))

    def own_graphs(self, name: str) -> tuple[str, ...]:
        if not self.is_own(name):
            return ()
        return tuple(self.record(name).get("graphs", _STORED[name].graphs))

    def recipe(self, name: str) -> Recipe[Any]:
        """Today's, unless a network that was trained here is of an earlier design."""
        recipe = _STORED[name]
        if isinstance(recipe, NetworkRecipe) and self.is_own(name):
            with reading(path := self.model_file(name)):
                return legacy.earlier_design(name, torch.load(path, weights_only=True)) or recipe
        return recipe

    def record(self, name: str) -> Record:
        path = self.folder / name / "record.json"
        if not self.holds(name):
            raise MachiyomiError(f"{path.parent}: not trained yet; run `machiyomi train` first")
        if self.base and not path.exists():
            checksums = (self.base.manifest["checksums"][f"{g}.onnx"] for g in _STORED[name].graphs)
            return {**records_of(self.base)[name], "fingerprint": "".join(checksums)[:16]}
        with reading(path):
            record: Record = json.loads(path.read_text(encoding="utf-8"))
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

    def save(self, name: str, trained: object, record: Record) -> None:
        folder = self.folder / name
        (folder / "record.json").unlink(missing_ok=True)
        write_bytes(self.model_file(name), RECIPES[name].dumps(trained))
        self.untracked(name).touch()
        write_text(folder / "record.json", json.dumps(record))
        for leftover in (*folder.glob("checkpoint-*.pt"), *folder.glob(".*.tmp")):
            leftover.unlink()

    def load(self, name: str) -> Any:
        """A network, or the forests by name."""
        record, recipe = self.record(name), self.recipe(name)
        names = self.inputs(name) if isinstance(recipe, NetworkRecipe) else None
        present = computed_names(name) or {}
        if names and any(len(names[array]) != len(each) for array, each in present.items()):
            raise MachiyomiError(
                f"{self.folder / name}: trained on other inputs; run `machiyomi train`"
            )
        with reading(path := self.model_file(name)):
            return recipe.load(path, record)

    def model_file(self, name: str) -> Path:
        return self.folder / name / _STORED[name].file

    def untracked(self, name: str) -> Path:
        """A file that exists from the end of a training until MLflow has all of it."""
        return self.folder / name / "untracked"

    def earlier_games(self, name: str) -> Path:
        """The file that lists the games of the weights that a model was fine-tuned from."""
        return self.folder / name / GAMES_FILE

    def training_games(self, tables: Path) -> TrainingGames:
        """Of every model here, as far as `tables` are still the ones that they were trained on."""
        own = {name: self.record(name) for name in RECIPES if self.is_own(name)}
        found = _games_in(tables, own.values())
        for path in (self.earlier_games(name) for name in own if own[name]["fine_tuned"]):
            with reading(path):
                found |= (
                    TrainingGames.loads(path.read_bytes()) if path.exists() else TrainingGames()
                )
        if self.base:
            found |= games_of_bundle(self.base, tables)
        return found


def games_of_bundle(bundle: Bundle, tables: Path) -> TrainingGames:
    """One that has no list may have been trained on these very tables."""
    if GAMES_FILE in bundle.files or not bundle.manifest.get("training"):
        return TrainingGames.of_bundle(bundle)
    records = records_of(bundle).values()
    found = _games_in(tables, records)
    return found | TrainingGames() if any(each["fine_tuned"] for each in records) else found


def _games_in(tables: Path, records: Iterable[Record]) -> TrainingGames:
    found = TrainingGames(complete=True)
    for digest, test in {(each["data"]["digest"], each["split"]["test"]) for each in records}:
        is_same = tables.is_dir() and digest == games_digest(tables)
        corpus = Corpus(tables, Split(test=test))
        found |= TrainingGames.of_corpus(corpus) if is_same else TrainingGames()
    return found
