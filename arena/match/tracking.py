"""Logs a match to MLflow. Needs the `train` extra."""

import math
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from machiyomi.arena.match.folder import PLOT, SUMMARY
from machiyomi.arena.match.summary import Summary
from machiyomi.models.tracking import tracked_run


def track_match(summary: Summary, folder: Path, store: Path) -> None:
    sides = {"challenger": summary.challenger, "field": summary.field}
    if summary.against:
        sides["difference"] = summary.against.differences
    metrics = {
        f"{side}.{name}{suffix}": number
        for side, figures in sides.items()
        for name, estimate in figures.items()
        for suffix, number in zip(("", ".low", ".high"), estimate, strict=True)
        if math.isfinite(number)
    }
    # Matches without --out share a store, and two that create it at once would collide.
    with FileLock(store / ".mlflow.lock"), tracked_run("arena", store) as mlflow:
        mlflow.log_params(asdict(summary.settings) | {"games": summary.games, "room": summary.room})
        mlflow.log_metrics(metrics | {"faults": len(summary.faults)})
        for name in (SUMMARY, PLOT):
            mlflow.log_artifact(str(folder / name))
