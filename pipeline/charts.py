"""The reports' charts. Each panel is an image of its own, so that they stack on a phone."""

import base64
import io
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter

from machiyomi.features.arrays import Array
from machiyomi.models.evaluation.baselines import TILE_CLASSES
from machiyomi.models.evaluation.results import Band, DangerCell, TaskFigures
from machiyomi.models.evaluation.rows import OUTCOME_TASKS
from machiyomi.models.evaluation.summary import TASKS
from machiyomi.models.records import ForestNotes, Record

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


class Panel(NamedTuple):
    title: str
    image: str | None
    """A data URL, or None if there is nothing to draw."""


class Chart(NamedTuple):
    """What templates/chart.html shows."""

    title: str
    caption: str
    panels: list[Panel]


def new_axes(xlabel: str = "", ylabel: str = "") -> Axes:
    axes = Figure((4, 3.1), layout="constrained").add_subplot(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def panel(title: str, axes: Axes) -> Panel:
    if not axes.has_data():
        return Panel(title, None)
    assert isinstance(axes.figure, Figure)
    file = io.BytesIO()
    axes.figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return Panel(title, "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode())


def reliability(tasks: Mapping[str, TaskFigures]) -> Iterator[Panel]:
    for task in _CALIBRATED:
        axes = new_axes("predicted", "observed")
        deciles = tasks[task].get("calibration", []) if task in tasks else []
        if deciles := [each for each in deciles if each["positives"] >= _FEWEST_POSITIVES]:
            predicted = _points(axes, deciles)
            axes.fill_between(predicted, predicted * 0.9, predicted * 1.1, color="#cfd8db")
            if predicted.max() > 100 * predicted.min():
                axes.set(xscale="log", yscale="log")
            _in_percent(axes)
        yield panel(TASKS[task].title, axes)


def outcomes(tasks: Mapping[str, TaskFigures]) -> Iterator[Panel]:
    for task in OUTCOME_TASKS:
        axes = new_axes("predicted", "observed")
        if task in tasks:
            predicted = _points(axes, tasks[task]["calibration"])
            axes.plot(predicted, predicted, color="#9aa7ac", zorder=1)
        if task != "placement":
            _in_percent(axes)
        yield panel(f"{TASKS[task].title} ({task})", axes)


def danger_by_class(cells: list[DangerCell]) -> Iterator[Panel]:
    cells = [each for each in cells if each["rows"] >= _FEWEST_ROWS]
    highest = max((max(each["observed"], each["predicted"]) for each in cells), default=0)
    for family in ("non-suji", "half-suji", "suji", "honour"):
        axes = new_axes("turn")
        for name in (name for name in TILE_CLASSES if name.startswith(family)):
            if points := [c for c in cells if c["class"] == name]:
                turns = [c["from_turn"] + 1 for c in points]
                label = name.removeprefix(family).strip(", ")
                (line,) = axes.plot(turns, [c["predicted"] for c in points], "_-", label=label)
                axes.plot(turns, [c["observed"] for c in points], "o", ms=4, color=line.get_color())
                axes.legend(frameon=False, fontsize="small")
        axes.set(ylim=(0, max(0.3, 1.05 * highest)), xticks=range(1, 20, 3))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        yield panel(family, axes)


def importances(forests: Mapping[str, ForestNotes]) -> Iterator[Panel]:
    for name, forest in forests.items():
        axes = new_axes()
        largest = sorted(forest["importances"].items(), key=lambda item: item[1])[-12:]
        if used := {column: share for column, share in largest if share}:
            axes.barh(list(used), list(used.values()), color=_INK)
        axes.tick_params(labelsize="small")
        yield panel(f"{name} ({forest['rows']:,} rows)", axes)


def learning(training: Mapping[str, Record]) -> Iterator[Panel]:
    for name, record in training.items():
        if curve := record.get("curve"):
            axes, steps = new_axes("step", "loss"), [point["step"] for point in curve]
            axes.plot(steps, [p["training"] for p in curve], "s--", ms=3, label="training")
            axes.plot(steps, [p["validation"] for p in curve], "o-", ms=3, label="validation")
            axes.legend(frameon=False)
            yield panel(name, axes)
    danger, axes = training["danger"], new_axes("games", "validation loss")
    sizes = {each["games"]: each["validation"] for each in training["scaling"]["sizes"]}
    # A fine-tuned ensemble also knows other games, so it has no place on this curve.
    if not danger["fine_tuned"]:
        least = min(point["validation"] for point in danger["curve"])
        sizes[danger["data"]["split"]["opponents"]] = least
    if len(sizes) > 1:
        axes.semilogx(list(sizes), list(sizes.values()), "o-", color=_INK)
    yield panel("danger, by training games", axes)


def _points(axes: Axes, points: list[Band]) -> Array:
    """Draws what was observed, with any interval, and returns what was predicted."""
    predicted = np.array([each["predicted"] for each in points])
    observed = [each["observed"] for each in points]
    value, low, high = np.array([(x["value"], x["low"], x["high"]) for x in observed], float).T
    axes.errorbar(predicted, value, np.abs([value - low, high - value]), fmt="o", ms=4, color=_INK)
    return predicted


def _in_percent(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
        axis.set_minor_formatter(NullFormatter())
