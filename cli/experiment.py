import json
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options import RulesOption
from machiyomi.cli.stages import Device, Jobs, Params, Stage, Test, refuse_results_over
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.extras import extra
from machiyomi.common.locks import owning
from machiyomi.pipeline.outputs import BUNDLE, REPORTS, results_folder


def experiment(
    work: Annotated[
        Path,
        typer.Option(
            exists=True, file_okay=False, help="A folder that `run` made, before the change."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="For the changed bundle and its report.", show_default="WORK/experiment"),
    ] = None,
    only: Annotated[
        list[Stage] | None,
        typer.Option(help="Train this model. Repeatable.", show_default="those that changed"),
    ] = None,
    params: Params = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, show_default="WORK's")] = None,
    test: Test = None,
    rules: RulesOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    jobs: Jobs = None,
    device: Device = "cpu",
) -> None:
    """Train the models whose inputs, code or settings you changed, and compare them with WORK's."""
    out = out or work / "experiment"
    if (out / "tables").exists():
        raise MachiyomiError(f"{out} is a work folder, whose models would be lost: change --out")
    is_used = (out / BUNDLE).exists() or any(out.glob("models/*/"))
    if is_used and not (out / "models/base.zip").exists():
        raise MachiyomiError(f"{out} is no experiment: its models would be lost; change --out")
    refuse_results_over(out, [work / BUNDLE, params, *(test or ())])
    results_folder(out).check(BUNDLE, *REPORTS)
    with extra("train"), owning(out):
        from machiyomi.common.workers import available_cores
        from machiyomi.models.evaluation.summary import summary_table
        from machiyomi.pipeline.experiment import run_experiment
        from machiyomi.pipeline.stages import Games

        games, names = Games(test or (), work, rules), [str(each) for each in only or ()]
        metrics = run_experiment(
            work, out, games, names, params, seed, jobs or available_cores(), device
        )
    if as_json:
        print(json.dumps(metrics, indent=1))
    elif metrics["tasks"]:
        print(f"The bundle is {out / BUNDLE}, and the other bundle is the unchanged one.")
        print(summary_table(metrics))
    else:
        print("The change moved no figure.")
