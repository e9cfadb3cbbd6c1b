"""The content of metrics.json. docs/evaluation.md defines each field."""

from typing import NotRequired, TypeAlias, TypedDict


class Estimate(TypedDict):
    """All are None where the metric is undefined, and the ends where the games are too few."""

    value: float | None
    low: float | None
    high: float | None


class Band(TypedDict):
    """Rows with alike predictions."""

    rows: int
    positives: NotRequired[int]
    predicted: float
    observed: Estimate


ByModel: TypeAlias = dict[str, dict[str, Estimate]]
"""By model, and then by metric."""


class TaskFigures(TypedDict, total=False):
    rows: int
    positions: int
    positive: float
    models: ByModel
    differences: ByModel
    calibration: list[Band]


DangerCell = TypedDict(
    "DangerCell",
    {"class": str, "from_turn": int, "rows": int, "observed": float, "predicted": float},
)


class Metrics(TypedDict):
    format_version: int
    games: int
    trained_on: NotRequired[dict[str, int | None]]
    tasks: dict[str, TaskFigures]
    danger_by_class: list[DangerCell]
