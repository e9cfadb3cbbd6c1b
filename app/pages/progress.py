"""My progress: the coach's report over the library."""

import heapq
from datetime import date
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from machiyomi.analysis.coach.report import report_of, select
from machiyomi.analysis.coach.schema import WORST, Card, GameRecord
from machiyomi.app.context import context_of
from machiyomi.app.library import Library
from machiyomi.app.library.games import Site
from machiyomi.app.pages.names import LENGTHS, SITES, goal_name, title_of
from machiyomi.app.rendering import render, whole_number, words_of
from machiyomi.viewer.coach import report_html


def progress_page(request: Request) -> Response:
    _, library, query = words_of(request), context_of(request).library, request.query_params
    since, until, site = _date(query.get("since")), _date(query.get("until")), query.get("site")
    winds = whole_number(query["winds"]) if query.get("winds") else None
    entries, settings = {entry.id: entry for entry in library.games.all()}, library.settings
    records = []
    for game, record in library.analyses.records().items():
        if entry := entries.get(game):
            record["page"], record["source"] = f"/games/{game}", title_of(entry, _)
            record["site"], record["date"] = entry.site, entry.date
            records.append(record)
    sites = {record["site"] for record in records}
    if not site and sites != {Site.SIMULATED}:  # A bot's game says nothing of the player.
        records = [record for record in records if record["site"] != Site.SIMULATED]
    report = None
    if chosen := select(records, since=since, until=until, site=site or None, winds=winds):
        player = ", ".join(settings.names) or _("You")
        worst = _worst(library, chosen)
        report = report_of(player, chosen, library.fingerprint, settings.objective, worst=worst)
    return render(
        request,
        "progress.html",
        report=report and report_html(report, _.language),
        since=since,
        until=until,
        site=site,
        winds=winds,
        sites={each: name for each, name in SITES.items() if each in sites or each == site},
        lengths=LENGTHS,
        goal=goal_name(settings, _),
        has_records=bool(records),
        undated=sum(not record["date"] for record in records) if since or until else 0,
        to_analyse=sum(entry.waits for entry in entries.values()),
    )


def _date(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise HTTPException(HTTPStatus.BAD_REQUEST) from None


def _worst(library: Library, records: list[GameRecord]) -> list[Card]:
    cards = []
    moves = ((record, move) for record in records for move in record["costliest"])
    for record, move in heapq.nlargest(WORST, moves, key=lambda each: each[1]["cost"]):
        game = int(record["page"].rpartition("/")[2])
        if card := library.analyses.picture(game, move["hand"], move["step"]):
            card["page"], card["source"] = record["page"], record["source"]
            card["date"] = record["date"]
            cards.append(card)
    return cards


ROUTES = [Route("/progress", progress_page)]
