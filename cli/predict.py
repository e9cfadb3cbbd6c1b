from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options import RulesOption
from machiyomi.cli.stages import BundleOption, HeldOut, Jobs, Logs, scored_bundle
from machiyomi.common.extras import extra
from machiyomi.common.locks import owning


def predict(
    out: Annotated[Path, typer.Option(help="The folder to write a Parquet file a task to.")],
    logs: Logs = None,
    bundle: BundleOption = None,
    work: HeldOut = None,
    rules: RulesOption = None,
    jobs: Jobs = None,
) -> None:
    """Write the rows that `evaluate` scores, with keys, labels and a bundle's predictions."""
    bundle = scored_bundle(logs, work, bundle)
    with extra("train"):
        from machiyomi.common.workers import available_cores
        from machiyomi.models.evaluation.predictions import prediction_folder
        from machiyomi.pipeline import stages

    with owning(out):
        prediction_folder(out)
        games = stages.Games(logs or (), work, rules)
        sizes = stages.predict(bundle, games, out, jobs or available_cores())
    for path, rows in sizes.items():
        print(f"{path}: {rows:,} rows")
