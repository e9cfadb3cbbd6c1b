"""Scores an exported bundle beside its baselines. docs/evaluation.md defines every figure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from machiyomi.agent.bundle import load_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.progress import progress
from machiyomi.common.workers import Mapper
from machiyomi.features.arrays import KIND, Array, group_starts
from machiyomi.features.inputs.choices import FOREST_OF
from machiyomi.features.tables.shards import ALL_BUCKETS, Shard
from machiyomi.models.evaluation.baselines import TABLE_SHAPES, TILE_CLASSES
from machiyomi.models.evaluation.entry import Entry, opened_entry
from machiyomi.models.evaluation.metrics import BANDS, GROUPS, Tally
from machiyomi.models.evaluation.opponents import (
    CELL,
    Predictions,
    opponent_predictions,
    read_opponents,
)
from machiyomi.models.evaluation.overlap import games_learnt_from
from machiyomi.models.evaluation.preferences import Preferences, choice_baselines
from machiyomi.models.evaluation.results import DangerCell, Metrics
from machiyomi.models.evaluation.rows import (
    CALL_TASKS,
    DANGER_TASKS,
    RIICHI_TASKS,
    TaskRows,
    task_rows,
)
from machiyomi.models.evaluation.values import valued_preferences
from machiyomi.models.legacy import evaluation as legacy
from machiyomi.models.training.corpus import Piece, pieces_of

METRICS_VERSION = 1
BUNDLE, OTHER, ENTRY = "bundle", "other bundle", "predictions"
_BY_CLASS = ("by turn and class",)
_ONLY = {
    "widest acceptance": "accuracy",
    "always the tile drawn": "accuracy",
    "uniform": "log_loss",
    "always riichi": "accuracy",
}
"""The baselines that have but one metric."""


class Predicted(NamedTuple):
    rows: dict[str, TaskRows]
    predictions: Predictions
    preferences: dict[str, Preferences]
    """By bundle."""


def evaluate(
    bundle: Path,
    tables: Path,
    buckets: range = ALL_BUCKETS,
    against: Path | None = None,
    mapper: Mapper = map,
    predictions: Sequence[Path] = (),
) -> Metrics:
    """The content of metrics.json. A second bundle and any predictions meet the same rows."""
    paths = {BUNDLE: bundle, **({OTHER: against} if against else {})}
    pieces, total = scored_pieces(tables, buckets), Tally()
    learnt = {label: games_learnt_from(load_bundle(x), pieces, label) for label, x in paths.items()}
    with opened_entry(predictions, pieces) as entry:
        tallies = mapper(partial(_score_piece, paths, entry), pieces)
        for tally in progress(tallies, "evaluate: batches of games", len(pieces)):
            total.merge(tally)
    return {
        "format_version": METRICS_VERSION,
        "games": sum(len(piece.games) for piece in pieces),
        "trained_on": learnt,
        "tasks": total.summary(BUNDLE),
        "danger_by_class": list(_by_class(total.sums[_BY_CLASS])),
    }


def scored_pieces(tables: Path, buckets: range) -> list[Piece]:
    if pieces := pieces_of(tables, buckets):
        return pieces
    raise MachiyomiError(f"{tables}: no held-out game to score")


def predicted(paths: dict[str, Path], shard: Shard) -> Predicted:
    """Baselines come from the first bundle, which carries the ones fitted on its own games."""
    bundles, rows = {label: load_bundle(path) for label, path in paths.items()}, task_rows(shard)
    found: Predictions = defaultdict(dict)
    chosen: dict[str, Preferences] = {}
    with threadpool_limits(1):
        beliefs, rivals = read_opponents(bundles, shard, rows)
        for label, bundle in bundles.items():
            ask = valued_preferences if bundle.has_values else legacy.preferences
            chosen[label] = ask(bundle, shard, beliefs[label])
    for label in bundles:
        ours = opponent_predictions(beliefs[label].risks, rows) | chosen[label].predictions(rows)
        for task, values in ours.items():
            if label == BUNDLE or task in found:
                found[task][label] = values
    for task, models in (rivals | choice_baselines(bundles[BUNDLE], shard, rows)).items():
        if task in found:
            found[task] |= models
    return Predicted(rows, dict(found), chosen)


def _score_piece(paths: dict[str, Path], entry: Entry | None, piece: Piece) -> Tally:
    tally, (tasks, predictions, chosen) = Tally(), predicted(paths, piece.read())
    _add_by_class(tally, tasks["danger_riichi"], predictions["danger_riichi"])
    for task, values in entry.predictions(piece, tasks) if entry else ():
        if task not in predictions:
            raise MachiyomiError(f"{paths[BUNDLE]} does not predict {task}, to compare with")
        predictions[task] = {BUNDLE: predictions[task][BUNDLE], ENTRY: values} | predictions[task]
    for task, models in predictions.items():
        rows = tasks[task]
        if not len(rows.label):
            continue
        group = rows.column("game") % GROUPS
        for model, values in models.items():
            if task == "discard":
                _add_discards(tally, rows, group, model, values)
            elif task == "value":
                tally.mean(task, model, "squared_error", group, np.log(values / rows.label) ** 2)
            elif task == "placement":
                _add_placement(tally, rows, group, model, values)
            else:
                if task in (*CALL_TASKS, *RIICHI_TASKS):
                    _add_agreement(tally, rows, group, model, values, chosen.get(model))
                if model not in _ONLY:
                    tally.chances(task, model, group, values, rows.label)
            if task in DANGER_TASKS:
                first = group_starts(3 * rows.index[0] + rows.index[1])
                hits = _share_of_best(-values, first, rows.label)
                tally.mean(task, model, "safest", group[first], hits)
    return tally


def _add_discards(tally: Tally, rows: TaskRows, group: Array, model: str, values: Array) -> None:
    (decision, tile), first = rows.index, group_starts(rows.index[0])
    if _ONLY.get(model) != "log_loss":
        hits = _share_of_best(values, first, rows.label)
        tally.mean("discard", model, "accuracy", group[first], hits)
    if _ONLY.get(model) != "accuracy":
        values = np.maximum(values.astype(float), 1e-20)
        same_kind = KIND[tile] == KIND[rows.shard.discards["tile"][decision]]
        chance = np.add.reduceat(values * same_kind, first) / np.add.reduceat(values, first)
        tally.mean("discard", model, "log_loss", group[first], -np.log(chance))


def _add_agreement(
    tally: Tally, rows: TaskRows, group: Array, model: str, values: Array, of: Preferences | None
) -> None:
    """A bundle weighs a chi against a pon of the same tile, which rows of one task cannot do."""
    task, acts = rows.task, values > 0.5
    if task in CALL_TASKS:
        tally.mean(task, model, "accuracy_at_half", group, acts == rows.label)
        if of:
            option = of.options()[rows.mask]
            acts = np.isin(option, np.flatnonzero(task == FOREST_OF))
            if task == "chi":
                same = np.where(acts | rows.label, option == rows.column("choice"), True)
                tally.mean(task, model, "same_run", group, same)
        elif model == ENTRY:
            return
    tally.mean(task, model, "accuracy", group, acts == rows.label)


def _add_placement(tally: Tally, rows: TaskRows, group: Array, model: str, values: Array) -> None:
    tally.mean(rows.task, model, "place_error", group, (values - rows.label) ** 2)
    if model == BUNDLE:
        band = np.clip((values - 1) / 3 * BANDS, 0, BANDS - 1).astype(int)
        tally.bands(rows.task, group, band, values, rows.label)


def _add_by_class(tally: Tally, rows: TaskRows, models: dict[str, Array]) -> None:
    cell, shape = models.pop(CELL, np.zeros(0, int)), TABLE_SHAPES["suji"][1:]
    sums = [np.bincount(cell, x, np.prod(shape)) for x in (None, rows.label, models[BUNDLE])]
    tally.add(_BY_CLASS, np.reshape(sums, (3, *shape)).astype(float))


def _share_of_best(scores: Array, first: Array, hits: Array) -> Array:
    """For each position, the share of its top-scored rows that are hits, so ties favour none."""
    best = scores == np.maximum.reduceat(scores, first).repeat(np.diff(first, append=len(scores)))
    shares: Array = np.add.reduceat(best & hits, first) / np.add.reduceat(best, first)
    return shares


def _by_class(sums: Array) -> Iterator[DangerCell]:
    for tile_class, turns in zip(*sums[0].nonzero(), strict=True):
        rows, positives, expected = sums[:, tile_class, turns]
        yield {
            "class": TILE_CLASSES[tile_class],
            "from_turn": 3 * int(turns),
            "rows": int(rows),
            "observed": round(positives / rows, 5),
            "predicted": round(expected / rows, 5),
        }
