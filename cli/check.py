import json
import logging
from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer

from machiyomi.cli.options import LogsArgument, RulesOption
from machiyomi.common.errors import MachiyomiError

log = logging.getLogger(__name__)


def check(
    logs: LogsArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON a game.")] = False,
    jobs: Annotated[int, typer.Option(min=1, help="Processes to replay with.")] = 1,
    rules: RulesOption = None,
) -> None:
    """Replay logs and verify every action and result. Exit 1 if any log is an error."""
    from machiyomi.logs.check import Stray
    from machiyomi.logs.check import check as check_logs

    totals: Counter[str] = Counter()
    for verdict in check_logs(logs, jobs, rules):
        totals.update([verdict.status], logs=not isinstance(verdict, Stray))
        if verdict.status == "ok":
            unfinished = int(verdict.final_scores is None)
            totals.update(hands=verdict.hands, wins=verdict.wins, unfinished=unfinished)
        if as_json:
            print(json.dumps(asdict(verdict)))
        elif verdict.status != "ok":
            print(verdict)
    if not totals["logs"]:
        raise MachiyomiError(f"no logs found in {', '.join(logs)}")
    summary = (
        "{ok:,} ok ({hands:,} hands, {wins:,} wins, {unfinished:,} unfinished), "
        "{skipped:,} skipped, {error:,} with errors"
    ).format_map(totals)
    (log.info if as_json else print)(summary)
    raise typer.Exit(1 if totals["error"] else 0)
