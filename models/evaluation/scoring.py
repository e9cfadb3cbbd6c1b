"""Scores an exported bundle beside its baselines. docs/evaluation.md defines every figure."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from machiyomi.agent.bundle import Bundle, load_bundle
from machiyomi.agent.judgement import has_route
from machiyomi.agent.opponents import WAITS, combine, every_pair, is_calm
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.progress import progress
from machiyomi.features.arrays import KIND, Array, sigmoid
from machiyomi.features.inputs.choices import as_matrix
from machiyomi.features.inputs.discards import discard_inputs
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.tables.schema import OPPONENTS
from machiyomi.features.tables.shards import ALL_BUCKETS, Shard, shard_names
from machiyomi.models.choices import Choices, call_choices, riichi_choices
from machiyomi.models.evaluation import baselines
from machiyomi.models.evaluation.baselines import CLOSED, OPEN, RIICHI, TILE_CLASSES, Pairs
from machiyomi.models.evaluation.metrics import GROUPS, Tally
from machiyomi.models.examples import CHUNK, Mapper, chosen, last_discards, pieces, readings

METRICS_VERSION = 1
BUNDLE, OTHER = "bundle", "other bundle"
_BY_CLASS = ("by turn and class",)


def evaluate(
    bundle: Path,
    tables: Path,
    buckets: range = ALL_BUCKETS,
    against: Path | None = None,
    mapper: Mapper = map,
) -> dict[str, Any]:
    """The content of metrics.json. With `against`, a second bundle is scored on the same games."""
    paths = {BUNDLE: bundle, **({OTHER: against} if against else {})}
    names, total = shard_names(tables), Tally()
    tallies = mapper(partial(_score_shard, paths, tables, buckets), names)
    for tally in progress(tallies, "evaluate: shards", len(names)):
        total.merge(tally)
    if ("games",) not in total.sums:
        raise MachiyomiError(f"{tables}: no held-out game to score")
    return {
        "format_version": METRICS_VERSION,
        "games": int(total.sums["games",]),
        "tasks": total.summary(BUNDLE),
        "danger_by_class": list(_by_class(total.sums[_BY_CLASS])),
    }


def _score_shard(paths: dict[str, Path], tables: Path, buckets: range, name: str) -> Tally:
    shard, tally = Shard(tables, name, buckets), Tally()
    if len(shard.games):
        tally.add(("games",), np.array(len(shard.games)))
        with threadpool_limits(1):
            for label, path in paths.items():
                _Scorer(tally, shard, load_bundle(path), label).score()
    return tally


@dataclass
class _Scorer:
    """Baselines come from the main bundle, which carries the ones fitted on its own games."""

    tally: Tally
    shard: Shard
    bundle: Bundle
    label: str

    def score(self) -> None:
        shard, bundle, discards = self.shard, self.bundle, self.shard.discards
        tables = json.loads(bundle.files["baselines.json"])
        self.tables = {name: np.array(values) for name, values in tables.items()}
        positions, read = shard.positions(discards), readings(bundle, shard)
        latest, tenpai = last_discards(shard, positions), discards.sides("tenpai")
        points = np.stack([baselines.points_by_kind(shard, side) for side in OPPONENTS], axis=1)
        free = pieces(np.flatnonzero(~discards["forced"]), CHUNK)
        for rows in progress(free, "evaluate: batches of this shard", len(free)):
            some, group = positions[rows], discards["game"][rows] % GROUPS
            inputs, reading = every_pair(some), np.concatenate(read[latest[rows]])
            members = bundle["danger"](inputs.planes, inputs.facts)[0]
            risks, _ = combine(bundle, inputs, members, reading)
            parts = {
                "bag of MLPs alone": sigmoid(members).mean(1),
                "LSTM alone": sigmoid(reading[:, WAITS]),
            }
            alone = {name: chance * inputs.can_ron for name, chance in parts.items()}
            truth = tenpai[rows].ravel(), np.concatenate(points[rows])
            self._opponents(Pairs.of(some), group.repeat(3), risks, alone, *truth)
            real = discards["online"][rows]
            tense = np.flatnonzero(~is_calm(some))
            risks = risks[tense].placed(tense, len(rows))
            self._discards(some, risks, group[real], discards["tile"][rows], real)
        for choices in call_choices(bundle, shard, read, chosen(shard.calls)):
            self._choices(choices, shard.calls["game"], has_route(choices.columns))
        for choices in riichi_choices(bundle, shard, read, chosen(shard.riichi)):
            self._choices(choices, shard.riichi["game"], np.ones(len(choices.taken), bool))

    def _with(self, ours: Array, rivals: dict[str, Array]) -> dict[str, Array]:
        return {self.label: ours, **(rivals if self.label == BUNDLE else {})}

    def _opponents(
        self,
        pairs: Pairs,
        group: Array,
        risks: Risks,
        alone: dict[str, Array],
        tenpai: Array,
        points: Array,
    ) -> None:
        looked_up = {name: self.tables[name][cells] for name, cells in pairs.cells().items()}
        ron, label = np.concatenate(risks.ron), points > 0
        has_rows = pairs.candidates.sum(1) > 0

        rows = np.flatnonzero((pairs.kind_of_threat == RIICHI) & has_rows)
        if len(rows):
            counted = sigmoid(
                self.bundle["baselines"](baselines.order_blind_counts(pairs, rows))[0]
            )
            counted = np.pad(counted, ((0, 0), (0, 0), (0, 2)))
            rivals = {
                **{name: chance[rows] for name, chance in alone.items()},
                "shape count": baselines.shape_count(pairs, rows),
                "suji table": looked_up["suji"][rows],
                "bag of count MLPs": counted.mean(1),
                "count MLP": counted[:, 0],
                "constant": looked_up["constant"][rows],
            }
            self._danger("danger_riichi", self._with(ron[rows], rivals), pairs, rows, group, label)
        if self.label == BUNDLE:
            self._add_by_class(pairs, rows, ron, label)

        for threat, name in ((OPEN, "open"), (CLOSED, "closed")):
            rows = np.flatnonzero(pairs.kind_of_threat == threat)
            table = {"turn and meld table": looked_up["tenpai"][rows]}
            for model, chance in self._with(risks.tenpai.ravel()[rows], table).items():
                self.tally.chances(f"tenpai_{name}", model, group[rows], chance, tenpai[rows])
            rows = rows[has_rows[rows]]
            rivals = {
                "suji table x tenpai table": (looked_up["suji"] * looked_up["tenpai"][:, None])[
                    rows
                ],
                "constant": looked_up["constant"][rows],
            }
            self._danger(
                f"deal_in_{name}", self._with(ron[rows], rivals), pairs, rows, group, label
            )

        row, kind = (label & pairs.candidates).nonzero()
        means = {"mean by riichi, open and dealer": looked_up["log_value"]}
        for model, log_value in self._with(np.log(risks.value.ravel()), means).items():
            error = log_value[row] - np.log(points[row, kind])
            self.tally.mean("value", model, "squared_error", group[row], error**2)

    def _danger(
        self,
        task: str,
        models: dict[str, Array],
        pairs: Pairs,
        rows: Array,
        group: Array,
        label: Array,
    ) -> None:
        held, label, group = pairs.candidates[rows], label[rows], group[rows]
        row_group = group[held.nonzero()[0]]
        for model, chance in models.items():
            self.tally.chances(task, model, row_group, chance[held], label[held])
            self.tally.mean(task, model, "safest", group, _share_of_best(-chance, held, label))

    def _add_by_class(self, pairs: Pairs, rows: Array, ron: Array, label: Array) -> None:
        row, kind = pairs.candidates[rows].nonzero()
        cell, shape = (rows[row], kind), baselines.TABLE_SHAPES["suji"][1:]
        flat = np.ravel_multi_index((pairs.tile_class[cell], pairs.turn[rows[row]] // 3), shape)
        sums = [
            np.bincount(flat, each, int(np.prod(shape))) for each in (None, label[cell], ron[cell])
        ]
        self.tally.add(_BY_CLASS, np.reshape(sums, (3, *shape)))

    def _discards(
        self, some: Positions, risks: Risks, group: Array, tile: Array, real: Array
    ) -> None:
        inputs = discard_inputs(some, risks)
        scores, kinds, tile = (
            self.bundle["policy"](*inputs)[0][real],
            inputs.kinds[real],
            tile[real],
        )
        legal, same_kind = kinds >= 0, kinds == KIND[tile][:, None]
        # The agent gives up a red five only when it has no plain one.
        matches = same_kind & ((tile < 34) | (some.tiles[real, KIND[tile]] == 0))[:, None]
        shanten, acceptance = inputs.candidates[real, :, :2].transpose(2, 0, 1)
        drawn = np.where(some.drawn < 0, -1, KIND[some.drawn])[real]
        rivals = {
            "widest acceptance": acceptance - 100 * shanten,
            "always the tile drawn": (kinds == drawn[:, None]) * 1.0,
        }
        for model, score in self._with(scores, rivals).items():
            self.tally.mean(
                "discard", model, "accuracy", group, _share_of_best(score, legal, matches)
            )
        for model, score in self._with(scores, {"uniform": np.where(legal, 0, -1e4)}).items():
            score = score - score.max(1, keepdims=True)
            log_loss = np.log(np.exp(score).sum(1)) - score[same_kind]
            self.tally.mean("discard", model, "log_loss", group, log_loss)

    def _choices(self, choices: Choices, games: Array, allowed: Array) -> None:
        """As the agent does: act if the chances sum to over a half, and by the likeliest way."""
        matrix, chance = as_matrix(choices.columns), np.zeros(len(choices.taken))
        forests = {str(name): choices.forest == name for name in np.unique(choices.forest)}
        for name, rows in forests.items():
            chance[rows] = self.bundle[name](matrix[rows])[0][:, 0]
        decisions, first, row = np.unique(choices.decision, return_index=True, return_inverse=True)
        played = np.zeros(len(chance), bool)
        played[np.lexsort((-chance * allowed, row))[first]] = True
        played &= np.bincount(row, chance * allowed)[row] > 0.5
        for name, rows in forests.items():
            offered, label, acted, wrong, total = (
                np.bincount(row, each * rows)
                for each in (1, choices.taken, played, played != choices.taken, chance)
            )
            label, acted, wrong, total = (
                each[offered > 0] for each in (label, acted, wrong, total)
            )
            group, truth = games[decisions[offered > 0]] % GROUPS, label > 0
            rate = self.bundle.manifest["training"]["forests"]["forests"][name]["rate"]
            constant = np.full(len(label), rate)
            for model, verdict in self._with(acted > 0, {"majority": constant > 0.5}).items():
                self.tally.mean(name, model, "accuracy", group, verdict == truth)
            if name == "chi":
                self.tally.mean(name, self.label, "same_run", group, wrong == 0)
            for model, belief in self._with(
                np.clip(total, 1e-3, 1 - 1e-3), {"majority": constant}
            ).items():
                self.tally.chances(name, model, group, belief, truth)


def _share_of_best(scores: Array, allowed: Array, hits: Array) -> Array:
    """For each row, the share of its top-scored choices that are hits, so that ties favour none."""
    scores = np.where(allowed, scores, -np.inf)
    best = scores == scores.max(1, keepdims=True, initial=-np.inf)
    shares: Array = (best & hits).sum(1) / best.sum(1)
    return shares


def _by_class(sums: Array) -> Iterator[dict[str, Any]]:
    for tile_class, turns in zip(*sums[0].nonzero(), strict=True):
        rows, positives, predicted = sums[:, tile_class, turns]
        yield {
            "class": TILE_CLASSES[tile_class],
            "from_turn": 3 * int(turns),
            "rows": int(rows),
            "observed": round(positives / rows, 5),
            "predicted": round(predicted / rows, 5),
        }
