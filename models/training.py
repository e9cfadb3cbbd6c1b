"""Trains the models in order, each once for a given corpus and settings."""

import hashlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.features.tables.shards import read_table, shard_names
from machiyomi.game.errors import MachiyomiError
from machiyomi.models.baseline_training import baseline_shards, count_lesson, fit_tables
from machiyomi.models.blend import blend_lesson
from machiyomi.models.danger import danger_lesson
from machiyomi.models.examples import Mapper
from machiyomi.models.fitting import Corpus, Lesson, fit
from machiyomi.models.forests import fit_forests
from machiyomi.models.policy import policy_lesson
from machiyomi.models.reader import reader_lesson
from machiyomi.models.settings import USES, Settings, Stage
from machiyomi.models.shapes import ShapeBag
from machiyomi.models.tracking import check_tracking, tracked_run
from machiyomi.models.workshop import Workshop, earlier_network

log = logging.getLogger(__name__)

_ROUNDS = (("danger", "reader"), ("blend", "baselines", "scaling"), ("policy", "forests"))
"""The stages of a round can train side by side."""
_NEEDS = {"blend": ("danger", "reader"), "policy": ("blend",), "forests": ("blend",)}
_TUNED = ("danger", "reader", "blend", "policy")
_FEWEST_GAMES = 2


@dataclass(frozen=True)
class Job:
    tables: Path
    work: Path
    settings: Settings
    device: str = "cpu"
    earlier: Path | None = None
    """A work folder or a bundle to fine-tune the networks from."""

    @property
    def corpus(self) -> Corpus:
        return Corpus(self.tables, self.settings.split)

    @property
    def workshop(self) -> Workshop:
        return Workshop(self.work / "models", self.device)


def train(job: Job, stages: Sequence[Stage] = (), mapper: Mapper = map) -> None:
    """Train `stages`, or all. One that is up to date is left, and one that was killed resumes."""
    _check_device(job.device)
    data = describe(job.corpus)
    for round_ in _ROUNDS:
        due = {}
        for stage in (stage for stage in round_ if not stages or stage in stages):
            fingerprint = _fingerprint(job, stage, data)
            if job.workshop.has(stage, fingerprint):
                log.info("%s: up to date", stage)
            else:
                due[stage] = {"fingerprint": fingerprint, "data": data}
        if due:
            check_tracking(job.work)
        for stage in mapper(partial(_train_stage, job), list(due.items())):
            _track(job, stage)


def describe(corpus: Corpus) -> dict[str, Any]:
    """The games in each part of the split, and a digest of which they are."""
    digest, per_bucket = hashlib.sha256(), np.zeros(100, int)
    for name in shard_names(corpus.folder):
        games = read_table(corpus.folder, "games", name, ("game", "bucket"))
        digest.update(games["game"].to_numpy().tobytes())
        per_bucket += np.bincount(games["bucket"].to_numpy(), minlength=100)
    games_for = {use: int(per_bucket[corpus.split.buckets(use)].sum()) for use in USES}
    use = min(games_for, key=games_for.__getitem__)
    if games_for[use] < _FEWEST_GAMES:
        raise MachiyomiError(
            f"too few games to train: {per_bucket.sum():,} in {corpus.folder} leave "
            f"{games_for[use]} for the {use} part of the split; give a few hundred at least"
        )
    return {"games": int(per_bucket.sum()), "split": games_for, "digest": digest.hexdigest()[:16]}


def _train_stage(job: Job, task: tuple[str, dict[str, Any]]) -> str:
    stage, record = task
    # One thread makes the same seed give the same weights, whatever the machine has.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(job.settings.seed)
    log.info("%s: training", stage)
    started, corpus, seed = time.process_time(), job.corpus, job.settings.seed
    settings = _settings_of(job, stage)
    checkpoint = job.workshop.folder / stage / f"checkpoint-{record['fingerprint']}.pt"
    model: object = None
    fine_tuned = bool(job.earlier) and stage in _TUNED
    with threadpool_limits(1):
        if stage == "forests":
            model, record["forests"] = fit_forests(corpus, settings, seed, job.workshop)
        elif stage == "scaling":
            record["sizes"] = _scaling(job, checkpoint)
        else:
            lesson = _lesson(job, stage)
            if job.earlier and fine_tuned and stage != "danger":
                lesson.network.load_state_dict(earlier_network(stage, job.earlier).state_dict())
            shards = baseline_shards(corpus) if stage == "baselines" else None
            record["curve"] = fit(
                lesson, corpus, settings, seed, checkpoint, job.device, shards, fine_tuned
            )
            model = lesson.network
        if stage == "baselines":
            record["tables"] = fit_tables(corpus, seed)
    record |= {"settings": asdict(settings), "seed": seed, "split": asdict(job.settings.split)}
    record |= {"needs": _needs(job, stage), "fine_tuned": fine_tuned}
    job.workshop.store(stage, model, record | {"cpu_seconds": time.process_time() - started})
    return stage


def _lesson(job: Job, stage: str) -> Lesson:
    settings = job.settings
    match stage:
        case "danger":
            return danger_lesson(settings.danger, settings.seed, _earlier_bag(job))
        case "reader":
            return reader_lesson(settings.reader)
        case "baselines":
            return count_lesson(settings.baselines, settings.seed)
        case "blend":
            return blend_lesson(settings.blend, job.workshop)
    return policy_lesson(settings.policy, job.workshop)


def _earlier_bag(job: Job) -> ShapeBag | None:
    """Fine-tuning keeps the bag's design, which may be that of an earlier feature version."""
    if not job.earlier:
        return None
    bag = earlier_network("danger", job.earlier)
    assert isinstance(bag, ShapeBag)
    if bag.members != job.settings.danger.members:
        raise MachiyomiError(
            f"{job.earlier}: its bag has {bag.members} members; set danger.members"
        )
    return bag


def _scaling(job: Job, checkpoint: Path) -> list[dict[str, float]]:
    """A member's validation loss when it learns from a 64th, a 16th and a quarter of the shards."""
    names, seed, sizes = shard_names(job.tables), job.settings.seed, []
    for every in (64, 16, 4):
        if len(names) >= every:
            shards, settings = names[every // 2 :: every], replace(job.settings.danger, members=1)
            path = checkpoint.with_stem(f"{checkpoint.stem}-{every}")
            lesson = replace(danger_lesson(settings, seed), name=f"danger on 1/{every}")
            curve = fit(lesson, job.corpus, settings, seed, path, job.device, shards)
            games = sum(len(job.corpus.shard(name, "opponents").games) for name in shards)
            sizes.append({"games": games, "validation": min(p["validation"] for p in curve)})
    return sizes


def _settings_of(job: Job, stage: str) -> Any:
    return getattr(job.settings, "danger" if stage == "scaling" else stage)


def _needs(job: Job, stage: str) -> dict[str, str]:
    return {name: job.workshop.record(name)["fingerprint"] for name in _NEEDS.get(stage, ())}


def _fingerprint(job: Job, stage: str, data: dict[str, Any]) -> str:
    settings = job.settings
    earlier = b""
    if job.earlier:
        is_folder = job.earlier.is_dir()
        source = Workshop(job.earlier / "models").model_file("policy") if is_folder else job.earlier
        earlier = source.read_bytes()
    inputs = [asdict(_settings_of(job, stage)), asdict(settings.split), settings.seed, data]
    text = json.dumps([*inputs, _needs(job, stage), FEATURE_VERSION])
    return hashlib.sha256(text.encode() + earlier).hexdigest()[:16]


def _track(job: Job, stage: str) -> None:
    workshop = job.workshop
    record = workshop.record(stage)
    with tracked_run(f"train {stage}", job.work) as mlflow:
        split = {f"split_{use}": size for use, size in record["split"].items()}
        data = {"games": record["data"]["games"], "data": record["data"]["digest"]}
        mlflow.log_params({**record["settings"], **split, **data, "seed": record["seed"]})
        mlflow.log_metric("cpu_seconds", record["cpu_seconds"])
        for point in record.get("curve", ()):
            losses = {f"{part}_loss": point[part] for part in ("training", "validation")}
            mlflow.log_metrics(losses, step=point["step"])
        for name, forest in record.get("forests", {}).items():
            mlflow.log_metric(f"{name}_rows", forest["rows"])
        mlflow.log_artifacts(str(workshop.folder / stage))


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError) as error:
        cause = str(error).splitlines()[0]
        raise MachiyomiError(f"cannot train on device {device!r}: {cause}") from error
