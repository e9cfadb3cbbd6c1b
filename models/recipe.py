"""What a model declares. Training, export, DVC and the settings file know models only by this."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from machiyomi.agent.bundle import Model, Models
from machiyomi.features.arrays import Array
from machiyomi.features.tables.shards import Shard
from machiyomi.models.export.graphs import Signature, network_onnx
from machiyomi.models.records import Record
from machiyomi.models.settings import Fit, with_sizes
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.loader import Batches, Tensors
from machiyomi.models.training.saving import saved
from machiyomi.models.training.trainer import Hardware, Task, Trainer

S = TypeVar("S")
F = TypeVar("F", bound=Fit)
N = TypeVar("N", bound=nn.Module)
Sample: TypeAlias = tuple[Array, ...]
"""The arguments of one call of a model."""


def by_row(*names: str) -> Signature:
    return dict.fromkeys(names, ("rows",))


def with_last_row(*arrays: Array) -> list[Sample]:
    """A batch, and a batch of one: an export that fixed the batch's size fails on the second."""
    return [arrays, tuple(array[-1:] for array in arrays)]


@dataclass(frozen=True)
class Context(Generic[S]):
    """What a dataset may use besides its shard."""

    settings: S
    seed: int
    models: Models
    """Those that the recipe `needs`, trained."""


@dataclass(frozen=True)
class Run(Context[S]):
    """One training of one model."""

    corpus: Corpus
    checkpoint: Path
    hardware: Hardware
    graphs: tuple[str, ...] = ()
    """Which of the recipe's graphs to train."""
    earlier: Any = None
    """A network to fine-tune."""


@dataclass(frozen=True, kw_only=True)
class Recipe(Generic[S]):
    """A stage of `train`. It is declared as `RECIPE` in `models/recipes/<name>.py`."""

    name: str
    full: S
    quick: S
    """Its settings in the two presets."""
    settings_of: str | None = None
    """The model whose section of params.yaml it shares."""
    needs: tuple[str, ...] = ()
    """Models whose outputs are among its inputs."""
    file: ClassVar[str] = "model.pt"
    is_data_parallel: ClassVar[bool] = False
    """Whether every process of a `torchrun` takes part, or the first trains it alone."""

    @property
    def section(self) -> str:
        return self.settings_of or self.name

    @property
    def graphs(self) -> tuple[str, ...]:
        """The ONNX files that it gives a bundle."""
        return ()

    def train(self, run: Run[S]) -> tuple[Any, dict[str, Any]]:
        """What was trained, and what to record of the training."""
        raise NotImplementedError

    def dumps(self, trained: Any) -> bytes:
        return b""

    def load(self, path: Path, record: Record) -> Any:
        raise NotImplementedError

    def function(self, trained: Any, graph: str) -> Model:
        """The trainer's own model as a function of arrays, like a bundle's."""
        raise NotImplementedError

    def sample_inputs(self, models: Models, shard: Shard, graph: str) -> list[Sample]:
        """Real inputs. The export traces the first, and is checked on all."""
        raise NotImplementedError

    def onnx(self, trained: Any, graph: str, sample: Sample) -> bytes:
        raise NotImplementedError

    def other_files(self, record: Any) -> dict[str, bytes]:
        """What it gives a bundle besides graphs."""
        return {}


@dataclass(frozen=True, kw_only=True)
class NetworkRecipe(Recipe[F], Generic[F, N]):
    part: str
    """The part of the split to learn from, or "training" for all that are not held out."""
    network: Callable[[F], N]
    dataset: Callable[[Context[F], Shard, np.random.Generator], Batches]
    loss: Callable[[N, Tensors], tuple[Tensor, Tensor]]
    """What to minimise, and the part of it that decides when to stop."""
    inputs: Signature
    outputs: Signature
    samples: Callable[[Models, Shard], list[Sample]]
    fine_tunes: bool = True
    optional: tuple[str, ...] = ()
    """Weights that start at zero, and that a stored model may lack."""
    shards: Callable[[Corpus], list[str]] | None = None
    """Those to learn from, if not all."""
    is_data_parallel: ClassVar[bool] = True

    @property
    def graphs(self) -> tuple[str, ...]:
        return (self.name,)

    def task(self, context: Context[F], network: N | None = None) -> Task:
        network = self.network(context.settings) if network is None else network
        batches = partial(self.dataset, Context(context.settings, context.seed, context.models))
        return Task(self.name, network, self.part, batches, partial(self.loss, network))

    def train(self, run: Run[F]) -> tuple[Any, dict[str, Any]]:
        hardware = run.hardware
        # The processes share each batch, so that the settings mean the same with any number.
        share = replace(run.settings, batch=-(-run.settings.batch // hardware.ranks.size))
        task = replace(
            self.task(replace(run, settings=share), run.earlier),
            shards=self.shards(run.corpus) if self.shards else None,
            is_trained=run.earlier is not None,
        )
        curve = Trainer(task, run.corpus, run.settings, run.seed, run.checkpoint, hardware).fit()
        return task.network, {
            "curve": curve,
            "precision": hardware.precision(run.settings.precision),
            "processes": hardware.ranks.size,
        }

    def restored(self, weights: Tensors, record: Record) -> N:
        network = self.network(with_sizes(self.full, record["settings"]))
        fresh = network.state_dict()
        weights = {key: fresh[key] for key in self.optional if key in fresh} | weights
        network.load_state_dict({key: weights[key] for key in fresh})
        return network

    def dumps(self, trained: Any) -> bytes:
        return saved(trained.cpu().state_dict())

    def load(self, path: Path, record: Record) -> N:
        return self.restored(torch.load(path, weights_only=True), record).eval()

    def function(self, trained: Any, graph: str) -> Model:
        def run(*arrays: Array) -> list[Array]:
            with torch.no_grad():
                outputs = trained(*map(torch.from_numpy, arrays))
            return [x.numpy() for x in ((outputs,) if isinstance(outputs, Tensor) else outputs)]

        return run

    def sample_inputs(self, models: Models, shard: Shard, graph: str) -> list[Sample]:
        return self.samples(models, shard)

    def onnx(self, trained: Any, graph: str, sample: Sample) -> bytes:
        return network_onnx(trained, self.inputs, self.outputs, sample)
