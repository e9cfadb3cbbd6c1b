"""The stages after extraction, on a work folder: `tables/`, `models/`, `bundle.zip` and reports."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from machiyomi.agent.bundle import BundleError, load_bundle
from machiyomi.common.workers import ordered_map
from machiyomi.features.tables.shards import ALL_BUCKETS
from machiyomi.models.evaluation.predictions import write_predictions
from machiyomi.models.evaluation.results import Metrics
from machiyomi.models.evaluation.scoring import BUNDLE, evaluate
from machiyomi.models.settings import Split
from machiyomi.models.tracking import tracked_run
from machiyomi.pipeline import outputs
from machiyomi.pipeline.extract import extract
from machiyomi.pipeline.report import Subjects, report_page

if TYPE_CHECKING:  # It imports torch, which scoring a bundle does without.
    from machiyomi.pipeline.settings import Params

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Games:
    """What to score on: `logs`, or else the held-out games of `work`."""

    logs: Sequence[str]
    work: Path | None
    rules: str | None = None

    @property
    def tables(self) -> Path:
        assert self.work is not None
        return self.work / "tables"

    def __str__(self) -> str:
        if not self.logs:
            return f"the held-out games of {self.work}"
        named = ", ".join(name if len(name) < 200 else f"{name[:60]}..." for name in self.logs[:3])
        return named + (f" and {len(self.logs) - 3:,} more" if len(self.logs) > 3 else "")


def train_models(
    work: Path,
    params: "Params",
    jobs: int,
    only: Sequence[str] = (),
    device: str = "cpu",
    earlier: Path | None = None,
    tables: Path | None = None,
) -> None:
    from machiyomi.models.training.ranks import joined
    from machiyomi.models.training.run import Job, train

    job = Job(tables or work / "tables", work, params.training, earlier, params.keep)
    with joined(device) as (ranks, device):
        if params.base and ranks.is_first:
            job.store.set_base(params.base)
        train(job, only, jobs, device, ranks)


def set_base(work: Path, bundle: Path) -> None:
    from machiyomi.models.training.store import ModelStore

    ModelStore(work / "models").set_base(bundle)


def export_bundle(
    work: Path, jobs: int, games: Games, origin: str = "", against: Path | None = None
) -> Path:
    """The bundle records its own figures on `games`, beside those of any other."""
    from machiyomi.models.export.packing import pack

    folder = outputs.results_folder(work)
    folder.check(outputs.BUNDLE)
    score = partial(score_bundle, games=games, jobs=jobs, against=against)
    with folder.replacing(outputs.BUNDLE) as scratch:
        pack(work / "models", games.tables, scratch, score, origin, not games.logs)
    return work / outputs.BUNDLE


def score_bundle(
    bundle: Path,
    games: Games,
    jobs: int,
    against: Path | None = None,
    predictions: Sequence[Path] = (),
) -> Metrics:
    with _extracted(games, [bundle, against], jobs) as (tables, buckets):
        return evaluate(bundle, tables, buckets, against, partial(_spread, jobs), predictions)


def predict(bundle: Path, games: Games, out: Path, jobs: int) -> dict[Path, int]:
    with _extracted(games, [bundle], jobs) as (tables, buckets):
        return write_predictions(bundle, tables, buckets, out, partial(_spread, jobs))


def write_report(subjects: Subjects, metrics: Metrics, out: Path) -> None:
    folder = outputs.results_folder(out)
    folder.write_text(outputs.METRICS, json.dumps(metrics, indent=1) + "\n")
    folder.write_text(outputs.REPORT, report_page(metrics, subjects))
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
        for path in (subjects.bundle, out / outputs.METRICS, out / outputs.REPORT):
            mlflow.log_artifact(str(path))


def _held_out(bundle: Path) -> range:
    manifest = load_bundle(bundle).manifest
    try:
        splits = (Split(**record["split"]) for record in manifest["training"].values())
        return min((split.buckets("test") for split in splits), key=len)
    except (KeyError, TypeError, ValueError) as error:
        raise BundleError(f"{bundle}: its manifest does not say how it was trained") from error


@contextmanager
def _extracted(games: Games, bundles: list[Path | None], jobs: int) -> Iterator[tuple[Path, range]]:
    """Tables, and the buckets to score: in a work folder, those that every bundle held out."""
    held_out = min((_held_out(path) for path in bundles if path), key=len)
    if not games.logs:
        yield games.tables, held_out
        return
    with TemporaryDirectory(prefix="machiyomi-") as folder:
        log.info("%s", extract(games.logs, Path(folder), jobs, rules=games.rules))
        yield Path(folder), ALL_BUCKETS


def _spread(jobs: int, work: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterable[Any]:
    every = list(tasks)
    return ordered_map(work, every, min(jobs, len(every)))
