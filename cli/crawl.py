import logging
from contextlib import closing
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from machiyomi.common.errors import MachiyomiError

log = logging.getLogger(__name__)
_DATE = ["%Y-%m-%d", "%Y%m%d"]


class Length(StrEnum):
    EAST = "east"
    SOUTH = "south"
    ALL = "all"


def crawl(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Log ids or viewer links: fetch only these.")
    ] = None,
    store: Annotated[Path, typer.Option(help="The SQLite store.")] = Path("data/logs.db"),
    index: Annotated[
        list[Path] | None,
        typer.Option(help="A yearly index zip or an index page, read in place of the listings."),
    ] = None,
    since: Annotated[datetime | None, typer.Option(formats=_DATE, help="First day.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=_DATE, help="Last day.")] = None,
    length: Annotated[Length, typer.Option(help="Game length.")] = Length.ALL,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop at this many new games.")] = None,
    status: Annotated[
        bool, typer.Option("--status", help="Only show what is stored, pending and failed.")
    ] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Also try games that failed in three runs.")
    ] = False,
    pause: Annotated[float, typer.Option(min=0, max=86400, help="Seconds between requests.")] = 2.0,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=86400, help="Seconds that a whole reply may take.")
    ] = 30.0,
    base_url: Annotated[str, typer.Option(help="The server.")] = "https://tenhou.net",
) -> None:
    """Fetch new four-player Phoenix-room games from Tenhou into the log store."""
    from machiyomi.crawler.client import Client
    from machiyomi.crawler.crawl import TERMS, Crawl
    from machiyomi.crawler.listings import parse_log_id
    from machiyomi.crawler.store import Selection, open_store

    if since and until and since > until:
        raise MachiyomiError("--since is after --until")
    selection = Selection(since, until, None if length is Length.ALL else length is Length.SOUTH)
    totals = "{stored:,} stored, {pending:,} pending, {failed:,} failed"
    if status:
        with open_store(store, write=False) as logs:
            print(totals.format_map(logs.counts(selection)))
            for name, cause in logs.failures(selection):
                print(f"{name}: {cause}")
        return

    log_ids = list(dict.fromkeys(map(parse_log_id, ids or [])))
    client = Client(base_url, pause, timeout)
    with closing(client), open_store(store, write=True) as logs:
        if logs.is_new():
            log.info(TERMS)
        run = Crawl(logs, client, selection, limit)
        for path in index or []:
            run.read_local_index(path)
        logs.add_ids(log_ids)
        if not log_ids and not index:
            run.read_listings()
            run.read_pages()
        run.fetch(log_ids or logs.wanted(selection, retry_failed))
        print(f"{run.fetched:,} fetched; {totals.format_map(logs.counts(selection))}")
    raise typer.Exit(1 if run.failed and not run.fetched else 0)
