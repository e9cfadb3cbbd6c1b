"""Random forests for chi, pon, kan and riichi."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from machiyomi.agent.bundle import Model, Models
from machiyomi.agent.opponents import decision_risks
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.progress import progress
from machiyomi.features.arrays import Array, group_starts
from machiyomi.features.inputs.candidates import Action, LegalMoves, candidates
from machiyomi.features.inputs.forests import FOREST_NAMES, questions
from machiyomi.features.inputs.solo import solo
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.decisions import REPEAT_WEIGHT, Decisions, decisions
from machiyomi.models.examples import CHUNK, last_discards, pieces, readings
from machiyomi.models.export.graphs import forest_onnx
from machiyomi.models.recipe import Recipe, Run, Sample, with_last_row
from machiyomi.models.records import Record
from machiyomi.models.settings import FORESTS, Forests
from machiyomi.models.training.corpus import Corpus

_EARLIER_CHOICES = ("was_tenpai", "same_waits", "throws_drawn")
"""Inputs that only tell what the player chose a turn ago. Bundles of feature versions 1 and 2 need
them, so they stay, but as zeros no tree splits on them."""

_ACTIONS = {
    "chi": (Action.CHI_LOW, Action.CHI_MIDDLE, Action.CHI_HIGH),
    "pon": (Action.PON,),
    "kan": (Action.DAIMINKAN, Action.KAKAN, Action.ANKAN),
    "riichi": (Action.RIICHI,),
}


class Examples(NamedTuple):
    """For one forest: a row for each call or riichi that could be made."""

    forest: str
    inputs: Array
    taken: Array
    decision: Array
    action: Array
    called: Array


@dataclass
class _Gathered:
    matrices: list[Array] = field(default_factory=list)
    labels: list[Array] = field(default_factory=list)
    rows: int = 0
    decisions: int = 0
    acted: int = 0
    """These two count every chance, a repeated dama too."""


def asks(legal: LegalMoves) -> dict[str, Array]:
    """By forest: the decisions in which it has a say."""
    return {
        "chi": legal.options & (1 << Action.PON) - 1 != 0,
        "pon": legal.options >> Action.PON & 1 != 0,
        "kan": legal.options >> Action.DAIMINKAN | legal.kans != 0,
        "riichi": legal.riichi != 0,
    }


def fit_forests(
    corpus: Corpus, settings: Forests, seed: int, models: Models, names: Sequence[str] = FORESTS
) -> tuple[dict[str, RandomForestRegressor], dict[str, Any]]:
    """The forests, and for each its rows, the rate of acting and the feature importances.

    They regress on the 0 or 1 choice, which splits as Gini does and leaves one number a leaf.
    """
    gathered, forests, notes = _gather(corpus, settings.max_rows, models, names), {}, {}
    for name in progress(names, "forests grown", len(names)):
        own = gathered.pop(name)
        if not own.rows:
            raise MachiyomiError(f"too few games to train: no {name} decision to learn from")
        labels = np.concatenate(own.labels)
        forest = forests[name] = RandomForestRegressor(
            settings.trees,
            max_leaf_nodes=settings.leaves,
            min_samples_leaf=5,
            max_features=settings.max_features,
            random_state=seed,
        ).fit(np.concatenate(own.matrices), labels)
        notes[name] = {
            "rows": own.rows,
            "rate": (own.acted + 0.5) / (own.decisions + 1),
            "importances": dict(
                zip(FOREST_NAMES[name], forest.feature_importances_.round(5), strict=True)
            ),
        }
    return forests, notes


def _gather(
    corpus: Corpus, max_rows: int, models: Models, names: Sequence[str]
) -> dict[str, _Gathered]:
    gathered = {name: _Gathered() for name in names}
    # Shards come in a fixed shuffle, so that a full forest has not seen only the first collection.
    order = np.random.default_rng(0).permutation(shard_names(corpus.folder))
    for shard_name in progress(order, "forests: shards", len(order)):
        shard = corpus.shard(str(shard_name), "decisions")
        wanted = [name for name in names if gathered[name].rows < max_rows]
        if not wanted or not len(shard.games):
            continue
        every = decisions(shard)
        # A dama is seen again every turn, so few of its repeats are kept.
        kept = ~every.repeats | (np.arange(len(every.hand)) % round(1 / REPEAT_WEIGHT) == 0)
        asked = np.any([asks(every.legal)[name] for name in wanted], 0)
        for name in wanted:
            gathered[name].decisions += int(asks(every.legal)[name].sum())
            gathered[name].acted += int(np.isin(every.action, _ACTIONS[name]).sum())
        for name, inputs, taken, *_ in examples(models, shard, every, np.flatnonzero(asked & kept)):
            if name in wanted:
                shown = [each not in _EARLIER_CHOICES for each in FOREST_NAMES[name]]
                gathered[name].matrices.append(inputs * shown)
                gathered[name].labels.append(taken)
                gathered[name].rows += len(taken)
    return gathered


def examples(models: Models, shard: Shard, every: Decisions, wanted: Array) -> Iterator[Examples]:
    """Of the decisions in the rows `wanted`."""
    read, latest = readings(models, shard), last_discards(shard, every.positions)
    for rows in pieces(wanted, CHUNK):
        positions, legal = every.positions[rows], every.legal[rows]
        found = candidates(positions, legal)
        verdict = decision_risks(models, positions, read[latest[rows]])
        alone = solo(positions, legal, found, positions.unseen)
        taken = np.bincount(found.moves(), every.chose(rows, found)) > 0
        for forest, moves, inputs in questions(positions, legal, found, alone, verdict):
            first = group_starts(found.moves())[moves]
            about = rows[found.decision[first]], found.action[first], found.called[first]
            yield Examples(forest, inputs, taken[moves], *about)


class _Forests(Recipe[Forests]):
    file = "forests.pickle"

    @property
    def graphs(self) -> tuple[str, ...]:
        return FORESTS

    def train(self, run: Run[Forests]) -> tuple[Any, dict[str, Any]]:
        forests, notes = fit_forests(run.corpus, run.settings, run.seed, run.models, run.graphs)
        return forests, {"forests": notes}

    def dumps(self, trained: Any) -> bytes:
        return pickle.dumps(trained)

    def load(self, path: Path, record: Record) -> Any:
        return pickle.loads(path.read_bytes())

    def function(self, trained: Any, graph: str) -> Model:
        forest = trained[graph]
        return lambda matrix: [forest.predict(matrix)[:, None].astype(np.float32)]

    def sample_inputs(self, models: Models, shard: Shard, graph: str) -> list[Sample]:
        every = decisions(shard)
        asked = asks(every.legal)
        # The three forests for calls take the same inputs, and a shard may have no kan.
        wanted = asked["riichi"] if graph == "riichi" else asked["chi"] | asked["pon"]
        found = examples(models, shard, every, np.flatnonzero(wanted))
        inputs = next(x.inputs for x in found if (x.forest == "riichi") == (graph == "riichi"))
        return with_last_row(inputs)

    def onnx(self, trained: Any, graph: str, sample: Sample) -> bytes:
        return forest_onnx(trained[graph])


RECIPE = _Forests(
    name="forests",
    full=Forests(),
    quick=Forests(trees=20, leaves=500, max_rows=40_000),
    needs=("blend",),
)
