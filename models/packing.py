"""Assembles a bundle from a work folder: models, manifest, figures and card."""

import logging
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from machiyomi import __version__
from machiyomi.agent.bundle import CARD, load_bundle, write_bundle
from machiyomi.game.errors import MachiyomiError
from machiyomi.models.card import model_card
from machiyomi.models.export import check_parity, onnx_files, sample_inputs
from machiyomi.models.fitting import Corpus
from machiyomi.models.settings import Split, Stage
from machiyomi.models.summary import summary_table
from machiyomi.models.workshop import Workshop

log = logging.getLogger(__name__)


def pack(
    work: Path, path: Path, score: Callable[[Path], dict[str, Any]], origin: str, held_out: bool
) -> None:
    """`path` is written only once the export has passed its check, and `score` has scored it."""
    torch.set_num_threads(1)
    workshop = Workshop(work / "models")
    records = {stage.value: workshop.record(stage) for stage in Stage}
    first = records["danger"]
    for stage, record in records.items():
        stale = any(records[need]["fingerprint"] != old for need, old in record["needs"].items())
        if stale or record["data"] != first["data"]:
            raise MachiyomiError(f"{workshop.folder / stage}: out of date; run `machiyomi train`")
    shards = Corpus(work / "tables", Split(**first["split"])).shards("decisions")
    shard = next((shard for shard in shards if len(shard.calls) and len(shard.riichi)), None)
    if shard is None:
        raise MachiyomiError(f"{work / 'tables'}: too few games to check the export on")
    inputs = sample_inputs(workshop, shard)
    files = dict(onnx_files(workshop, inputs))
    private = ("tables", "data", "needs", "fingerprint", "feature_version", "cpu_seconds")
    about = {
        "machiyomi_version": __version__,
        "data": {"origin": origin, **first["data"]},
        "training": {
            stage: {key: value for key, value in record.items() if key not in private}
            for stage, record in records.items()
        },
    }
    with TemporaryDirectory(prefix="machiyomi-") as folder:
        draft = Path(folder) / "bundle.zip"
        write_bundle(draft, {**files, CARD: b""}, about)
        gap = check_parity(workshop, load_bundle(draft), inputs)
        log.info("export: the bundle matches the trainers to within %.1e", gap)
        metrics = score(draft)
    data = {"origin": origin, **first["data"]}
    card = model_card(data, first["fine_tuned"], held_out, summary_table(metrics))
    write_bundle(path, {**files, CARD: card.encode()}, {**about, "metrics": metrics})
