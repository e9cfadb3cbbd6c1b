from typing import Annotated

import typer

from machiyomi.cli.options import JobsOption, LogsArgument, RulesOption, SchedulerOption
from machiyomi.common.extras import extra


def extract(
    logs: LogsArgument,
    out: Annotated[str, typer.Option(help="The tables' folder: a path or a storage URL.")],
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    append: Annotated[
        bool, typer.Option("--append", help="Keep earlier games that are not in these logs.")
    ] = False,
    rules: RulesOption = None,
) -> None:
    """Turn logs into Parquet tables. A rerun does only new or unfinished work."""
    with extra("train"):
        from machiyomi.pipeline.extract import extract as extract_logs
    from machiyomi.common.workers import available_cores

    jobs = jobs or available_cores()
    summary = extract_logs(logs, out, jobs, scheduler, append=append, rules=rules)
    print(summary)
    if summary.kept:
        raise typer.Exit(1)
