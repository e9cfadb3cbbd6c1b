"""The report's charts."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter

from machiyomi.features.arrays import Array
from machiyomi.models.evaluation.baselines import TILE_CLASSES
from machiyomi.models.evaluation.rows import OUTCOME_TASKS
from machiyomi.models.evaluation.summary import TASKS

_INK = "#176b57"
_CALIBRATED = (
    "danger_riichi",
    "deal_in_open",
    "deal_in_closed",
    "tenpai_open",
    "tenpai_closed",
    "riichi",
)
_FEWEST_ROWS, _FEWEST_POSITIVES = 200, 10


def reliability(tasks: dict[str, Any]) -> Figure:
    figure, panels = _panels(2, 3)
    for axes, task in zip(panels, _CALIBRATED, strict=True):
        axes.set(title=TASKS[task].title, xlabel="predicted", ylabel="observed")
        deciles = tasks.get(task, {}).get("calibration", ())
        deciles = [each for each in deciles if each["positives"] >= _FEWEST_POSITIVES]
        if not deciles:
            continue
        predicted = _points(axes, deciles)
        axes.fill_between(predicted, predicted * 0.9, predicted * 1.1, color="#cfd8db")
        if predicted.max() > 100 * predicted.min():
            axes.set(xscale="log", yscale="log")
        _in_percent(axes)
    return figure


def outcomes(tasks: dict[str, Any]) -> Figure:
    figure, panels = _panels(1, 3, height=3.8)
    for axes, task in zip(panels, OUTCOME_TASKS, strict=True):
        axes.set(title=f"{TASKS[task].title} ({task})", xlabel="predicted", ylabel="observed")
        if task in tasks:
            predicted = _points(axes, tasks[task]["calibration"])
            axes.plot(predicted, predicted, color="#9aa7ac", zorder=1)
        if task != "placement":
            _in_percent(axes)
    return figure


def danger_by_class(cells: list[dict[str, Any]]) -> Figure:
    figure, panels = _panels(1, 4, height=3.8)
    for axes, family in zip(panels, ("non-suji", "half-suji", "suji", "honour"), strict=True):
        for name in (name for name in TILE_CLASSES if name.startswith(family)):
            points = [c for c in cells if c["class"] == name and c["rows"] >= _FEWEST_ROWS]
            turns, label = (
                [c["from_turn"] + 1 for c in points],
                name.removeprefix(family).strip(", "),
            )
            (line,) = axes.plot(turns, [c["predicted"] for c in points], label=label)
            axes.plot(turns, [c["observed"] for c in points], "o", ms=4, color=line.get_color())
        axes.set(title=family, xlabel="turn", ylim=(0, 0.3), xticks=range(1, 20, 3))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.legend(frameon=False, fontsize="small")
    return figure


def importances(forests: dict[str, Any]) -> Figure:
    figure, panels = _panels(1, len(forests), height=3.6)
    for axes, (name, forest) in zip(panels, forests.items(), strict=True):
        largest = sorted(forest["importances"].items(), key=lambda item: item[1])[-12:]
        axes.barh([column for column, _ in largest], [share for _, share in largest], color=_INK)
        axes.set_title(f"{name} ({forest['rows']:,} rows)")
        axes.tick_params(labelsize="small")
    return figure


def learning(training: dict[str, Any], games: int) -> Figure:
    curves = {name: record["curve"] for name, record in training.items() if "curve" in record}
    figure, panels = _panels(2, len(curves) // 2 + 1)
    for axes in panels[len(curves) : -1]:
        axes.remove()
    for axes, (name, curve) in zip(panels, curves.items(), strict=False):
        for part, style in (("training", "s--"), ("validation", "o-")):
            axes.plot([p["step"] for p in curve], [p[part] for p in curve], style, ms=3, label=part)
        axes.set(title=name, xlabel="step", ylabel="loss")
        axes.legend(frameon=False)
    sizes = list(training["scaling"]["sizes"])
    # A fine-tuned ensemble also knows other games, so it has no place on this curve.
    if not training["danger"]["fine_tuned"]:
        whole = min(point["validation"] for point in training["danger"]["curve"])
        sizes.append({"games": games, "validation": whole})
    panels[-1].plot([s["games"] for s in sizes], [s["validation"] for s in sizes], "o-", color=_INK)
    panels[-1].set(
        title="danger, by training games", xlabel="games", ylabel="validation loss", xscale="log"
    )
    return figure


def _points(axes: Axes, points: list[dict[str, Any]]) -> Array:
    """Draws what was observed, with any interval, and returns what was predicted."""
    predicted = np.array([each["predicted"] for each in points])
    value, low, high = (
        np.array([each["observed"][key] for each in points], float)
        for key in ("value", "low", "high")
    )
    axes.errorbar(predicted, value, np.abs([value - low, high - value]), fmt="o", ms=4, color=_INK)
    return predicted


def _in_percent(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
        axis.set_minor_formatter(NullFormatter())


def _panels(rows: int, columns: int, height: float = 3.1) -> tuple[Figure, list[Axes]]:
    figure = Figure((12, height * rows), layout="constrained")
    panels = [figure.add_subplot(rows, columns, index + 1) for index in range(rows * columns)]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels
