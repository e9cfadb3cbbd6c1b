import re
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.cli.options import LogsArgument, RulesOption
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.locks import owning
from machiyomi.common.progress import progress


class Target(StrEnum):
    MJAI = "mjai"
    MJLOG = "mjlog"
    TENHOU6 = "tenhou6"


def convert(
    logs: LogsArgument,
    to: Annotated[Target, typer.Option(help="The format to write.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    suffix: Annotated[
        str | None,
        typer.Option(
            help="How the files' names end, such as .json, or .json.gz to compress them.",
            show_default=".mjson, .xml or .json",
        ),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Processes to convert with.")] = 1,
    rules: RulesOption = None,
) -> None:
    """Write each game as a file of its own in another format. Exit 1 if any log is an error."""
    from machiyomi.crawler.collections import read_logs
    from machiyomi.logs.convert import convert as convert_logs

    if suffix is not None:
        suffix = "." + suffix.removeprefix(".")
        is_packed_otherwise = suffix.endswith((".bz2", ".xz", ".zst", ".zip"))
        if is_packed_otherwise or not re.fullmatch(r"(\.\w+)+", suffix):
            raise MachiyomiError("--suffix is an ending such as .json, and only .gz compresses")
    read_logs(logs)  # A wrong path should leave no folder behind.
    totals: Counter[str] = Counter()
    verdicts = convert_logs(logs, to.value, out, jobs, rules, suffix)
    with owning(out):
        for verdict in progress(verdicts, "logs converted"):
            totals[verdict.status] += 1
            if verdict.status != "ok":
                print(verdict)
    if not totals:
        raise MachiyomiError(f"no logs found in {', '.join(logs)}")
    print("{ok:,} written, {skipped:,} skipped, {error:,} with errors".format_map(totals))
    raise typer.Exit(1 if totals["error"] or not totals["ok"] else 0)
