"""Metrics with intervals, from sums whose size does not grow with the games scored.

Games fall by their id into `GROUPS` groups, and intervals resample those, so whole games stay
together. Every model meets the same resamples, which makes differences paired.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from machiyomi.common import intervals
from machiyomi.features.arrays import Array
from machiyomi.models.evaluation.results import Band, Estimate, TaskFigures

GROUPS, RESAMPLES, BANDS = 200, 1000, 12
_BINS, _LOWEST, _HIGHEST = 1200, -15, 9
"""Scores are binned by logit, in steps of 0.02; that moves an AUC by under 0.0001."""
_SURE = 1e-7


class Tally:
    def __init__(self) -> None:
        self.sums: dict[tuple[str, ...], Array] = {}

    def add(self, key: tuple[str, ...], values: Array) -> None:
        """`values` may be kept, and added to later."""
        if key in self.sums:
            self.sums[key] += values
        else:
            self.sums[key] = values

    def merge(self, other: "Tally") -> None:
        for key, values in other.sums.items():
            self.add(key, values)

    def mean(self, task: str, model: str, metric: str, group: Array, values: Array) -> None:
        totals = np.bincount(group, values, GROUPS), np.bincount(group, minlength=GROUPS)
        self.add((task, model, metric), np.column_stack(totals).astype(float))

    def chances(self, task: str, model: str, group: Array, chance: Array, label: Array) -> None:
        """Predictions of a yes or no: gives log loss, AUC, PR-AUC and calibration."""
        chance = np.clip(chance.astype(float), _SURE, 1 - _SURE)
        self.mean(task, model, "log_loss", group, -np.log(np.where(label, chance, 1 - chance)))
        place = (np.log(chance / (1 - chance)) - _LOWEST) / (_HIGHEST - _LOWEST)
        bin_ = np.clip(place * _BINS, 0, _BINS - 1).astype(int)
        key = task, model, "counts"
        if key not in self.sums:
            self.sums[key] = np.zeros((GROUPS, 2, _BINS), np.int32)
        np.add.at(self.sums[key].reshape(-1), (2 * group + label) * _BINS + bin_, np.int32(1))
        self.add((task, model, "predicted"), np.bincount(bin_, chance, _BINS).astype(float))

    def bands(self, task: str, group: Array, band: Array, expected: Array, label: Array) -> None:
        """Predictions of a number, each in one of `BANDS`: gives their calibration."""
        cells = group * BANDS + band
        sums = [np.bincount(cells, each, GROUPS * BANDS) for each in (None, expected, label)]
        self.add((task, "bands"), np.reshape(sums, (3, GROUPS, BANDS)).astype(float))

    def summary(self, subject: str) -> dict[str, TaskFigures]:
        """By task: each model's metrics, and those of `subject` minus each other model's."""
        weights = np.vstack([np.ones(GROUPS), intervals.resampling_weights(GROUPS, RESAMPLES)])
        groups: dict[str, int] = {}
        samples: dict[str, dict[str, dict[str, Array]]] = defaultdict(lambda: defaultdict(dict))
        tasks: dict[str, Any] = defaultdict(dict)
        with np.errstate(divide="ignore", invalid="ignore"):
            for key, sums in self.sums.items():
                if key[1:] == ("bands",):
                    tasks[key[0]]["calibration"] = list(_bands(sums, weights))
                if len(key) != 3 or key[2] == "predicted" or not sums.any():
                    continue
                task, model, metric = key
                if metric == "counts":
                    samples[task][model] |= _ranking(sums, weights)
                    if model == subject:
                        predicted = self.sums[task, model, "predicted"]
                        tasks[task] |= _calibration(sums, predicted, weights)
                else:
                    total, count = (weights @ sums).T
                    groups[task] = min(groups.get(task, GROUPS), _groups(sums[:, 1]))
                    samples[task][model][metric] = total / count
                    size = "positions" if metric == "safest" else "rows"
                    tasks[task].setdefault(size, int(count[0]))
        for task, models in samples.items():
            tasks[task]["models"] = {
                model: {
                    metric: _estimate(values, groups[task]) for metric, values in metrics.items()
                }
                for model, metrics in models.items()
            }
            ours = models[subject]
            tasks[task]["differences"] = {
                model: {
                    name: _estimate(ours[name] - metrics[name], groups[task])
                    for name in metrics
                    if name in ours
                }
                for model, metrics in models.items()
                if model != subject
            }
        return dict(tasks)


def _groups(rows: Array) -> int:
    """How many groups have any of the rows."""
    return int(np.count_nonzero(rows))


def _ranking(counts: Array, weights: Array) -> dict[str, Array]:
    """`counts` is (group, label, bin)."""
    counts = np.tensordot(weights, counts[..., counts.any((0, 1))], 1)
    no, yes = counts[:, 0, ::-1], counts[:, 1, ::-1]
    found, alarms = yes.cumsum(1), no.cumsum(1)
    precision = found / np.maximum(found + alarms, 1)
    return {
        "auc": (no * (found - yes / 2)).sum(1) / (found[:, -1] * alarms[:, -1]),
        "pr_auc": (yes * precision).sum(1) / found[:, -1],
    }


def _calibration(counts: Array, predicted: Array, weights: Array) -> TaskFigures:
    rows = counts.sum((0, 1))
    decile = np.minimum(10 * (rows.cumsum() - rows / 2) // rows.sum(), 9)
    deciles: list[Band] = []
    for members in (decile == each for each in np.unique(decile[rows > 0])):
        by_group = counts[..., members].sum(2)
        no, yes = (weights @ by_group).T
        deciles.append(
            {
                "rows": int(no[0] + yes[0]),
                "positives": int(yes[0]),
                "predicted": float(predicted[members].sum() / (no[0] + yes[0])),
                "observed": _estimate(yes / (no + yes), _groups(by_group.sum(1))),
            }
        )
    return {"positive": float(counts[:, 1].sum() / rows.sum()), "calibration": deciles}


def _bands(sums: Array, weights: Array) -> Iterator[Band]:
    for rows, predicted, observed in sums.transpose(2, 0, 1):
        if rows.any():
            yield {
                "rows": int(rows.sum()),
                "predicted": float(predicted.sum() / rows.sum()),
                "observed": _estimate(weights @ observed / (weights @ rows), _groups(rows)),
            }


def _estimate(samples: Array, groups: int) -> Estimate:
    """The first sample is the real one. All are None where the metric is undefined."""
    value, low, high = intervals.bootstrap(samples[0], samples[1:], groups).rounded(6)
    return {"value": value, "low": low, "high": high}
