"""The stages after extraction, on a work folder: `tables/`, `models/`, `bundle.zip` and reports."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from machiyomi.agent.bundle import BundleError, load_bundle
from machiyomi.common.files import write_text
from machiyomi.features.tables.shards import ALL_BUCKETS
from machiyomi.models.evaluation.scoring import BUNDLE, evaluate
from machiyomi.models.settings import Settings, Split
from machiyomi.models.tracking import tracked_run
from machiyomi.pipeline.extract import extract
from machiyomi.pipeline.report import report_page
from machiyomi.pipeline.workers import ordered_map

log = logging.getLogger(__name__)


def train_models(
    work: Path,
    settings: Settings,
    jobs: int,
    only: Sequence[str] = (),
    device: str = "cpu",
    earlier: Path | None = None,
) -> None:
    from machiyomi.models.training.run import Job, train

    # A GPU cannot be shared with forked workers.
    mapper = partial(_spread, jobs if device == "cpu" else 1)
    train(Job(work / "tables", work, settings, device, earlier), only, mapper)


def set_base(work: Path, bundle: Path) -> None:
    from machiyomi.models.training.store import ModelStore

    ModelStore(work / "models").set_base(bundle)


def export_bundle(work: Path, jobs: int, test: Sequence[Path] = (), origin: str = "") -> Path:
    """The bundle records its own figures: on `test`, or else on the split's held-out games."""
    from machiyomi.models.export.packing import pack

    def score(bundle: Path) -> dict[str, Any]:
        return score_bundle(bundle, test, work, jobs)

    pack(work, work / "bundle.zip", score, origin, held_out=not test)
    return work / "bundle.zip"


def score_bundle(
    bundle: Path, logs: Sequence[Path], work: Path | None, jobs: int, against: Path | None = None
) -> dict[str, Any]:
    # Bundles of different splits are compared only on the games that both held out.
    held_out = min((_held_out(path) for path in (bundle, against) if path), key=len)
    with _tables(logs, work, jobs) as tables:
        buckets = ALL_BUCKETS if logs else held_out
        return evaluate(bundle, tables, buckets, against, partial(_spread, jobs))


def write_report(bundle: Path, metrics: dict[str, Any], out: Path) -> None:
    write_text(out / "metrics.json", json.dumps(metrics, indent=1) + "\n")
    write_text(out / "report.html", report_page(metrics, load_bundle(bundle).manifest))
    with tracked_run("evaluate", out) as mlflow:
        mlflow.log_params({"games": metrics["games"]})
        mlflow.log_metrics(
            {
                f"{task}.{metric}": estimate["value"]
                for task, figures in metrics["tasks"].items()
                for metric, estimate in figures["models"][BUNDLE].items()
                if estimate["value"] is not None
            }
        )
        for path in (bundle, out / "metrics.json", out / "report.html"):
            mlflow.log_artifact(str(path))


def _held_out(bundle: Path) -> range:
    manifest = load_bundle(bundle).manifest
    try:
        splits = (Split(**record["split"]) for record in manifest["training"].values())
        return min((split.buckets("test") for split in splits), key=len)
    except (KeyError, TypeError, ValueError) as error:
        raise BundleError(f"{bundle}: its manifest does not say how it was trained") from error


@contextmanager
def _tables(logs: Sequence[Path], work: Path | None, jobs: int) -> Iterator[Path]:
    if not logs and work:
        yield work / "tables"
        return
    with TemporaryDirectory(prefix="machiyomi-") as folder:
        log.info("%s", extract(logs, Path(folder), jobs))
        yield Path(folder)


def _spread(jobs: int, work: Callable[[Any], Any], tasks: list[Any]) -> Iterable[Any]:
    return ordered_map(work, tasks, min(jobs, len(tasks)))
