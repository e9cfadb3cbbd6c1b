"""My games: the list, and each game's review."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from http import HTTPStatus
from math import ceil
from operator import attrgetter
from typing import Self
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from machiyomi.analysis.coach.players import folded
from machiyomi.app.context import context_of
from machiyomi.app.library.games import NOT_MINE, Entry, Site, likely_names
from machiyomi.app.library.imports import LARGEST_UPLOAD
from machiyomi.app.pages.names import LENGTHS, SITES, title_of
from machiyomi.app.rendering import (
    existing,
    form_of,
    render,
    see,
    waiting_page,
    whole_number,
    words_of,
)
from machiyomi.common.translation import Translator
from machiyomi.game.rules import PRESETS
from machiyomi.viewer.page import Link, render_page

PAGE_SIZE = 50
_MOST_NAMES, _MOST_IMPORTS = 8, 20
_JUST_NOW, _MOST_JUST_ADDED = timedelta(minutes=10), 3
_IN_SIGHT = 10
"""Rows of the list."""
_SORTS = ("date", "place", "cost", "mistakes")


@dataclass(frozen=True)
class View:
    """Which games are listed, as the address says."""

    q: str = ""
    sort: str = "date"
    order: str = "descending"
    page: int = 1

    @classmethod
    def of(cls, query: QueryParams) -> Self:
        sort = query.get("sort", "")
        return cls(
            q=query.get("q", ""),
            sort=sort if sort in _SORTS else "date",
            order="ascending" if query.get("order") == "ascending" else "descending",
            page=max(1, whole_number(query.get("page", "1"))),
        )

    def link(self, **changes: object) -> str:
        return f"/?{urlencode(asdict(self) | changes)}"

    def sorted_by(self, sort: str) -> str:
        """The link of a column's heading, which turns the order round if it is in use."""
        usual = "ascending" if sort == "place" else "descending"
        other = "descending" if self.order == "ascending" else "ascending"
        return self.link(sort=sort, order=other if sort == self.sort else usual, page=1)

    def found(self, entries: list[Entry], _: Translator) -> list[Entry]:
        """In order. Games that lack the figure to sort by come last either way."""
        if words := folded(self.q).split():
            entries = [entry for entry in entries if _has_words(entry, words, _)]
        key = attrgetter("when" if self.sort == "date" else self.sort)
        known = [entry for entry in entries if key(entry) is not None]
        known.sort(key=lambda entry: (key(entry), entry.id), reverse=self.order == "descending")
        return known + [entry for entry in entries if key(entry) is None]


def _has_words(entry: Entry, words: list[str], _: Translator) -> bool:
    about = entry.title, entry.when, _(SITES[Site(entry.site)]), _(LENGTHS.get(entry.winds, ""))
    text = folded(" ".join([*entry.names, *about]))
    return all(word in text for word in words)


def listing(request: Request, template: str = "games.html") -> Response:
    context, view = context_of(request), View.of(request.query_params)
    library = context.library
    waiting, entries = library.imports.waiting(), library.games.all()
    found = view.found(entries, words_of(request))
    pages = max(1, ceil(len(found) / PAGE_SIZE))
    view = replace(view, page=min(view.page, pages))
    shown = found[(view.page - 1) * PAGE_SIZE : view.page * PAGE_SIZE]
    news = library.imports.with_news()
    return render(
        request,
        template,
        view=view,
        pages=pages,
        total=len(entries),
        found=[entry.id for entry in found],
        entries=shown,
        just_added=[] if view.q else _just_added(entries, shown),
        to_analyse=sum(entry.waits for entry in entries),
        waiting=waiting,
        copies=sum(entry.copies for entry in news),
        refused=sum(entry.refused for entry in news),
        refusals=[
            refusal
            for entry in [entry for entry in news if entry.refused][:_MOST_IMPORTS]
            for refusal in library.imports.refusals(entry)
        ],
        likely_names=likely_names(entries)[:_MOST_NAMES],
        starting=not context.worker.ready.is_set(),
        fault=context.worker.fault,
        largest_upload=LARGEST_UPLOAD,
        presets=PRESETS,
        sites=SITES,
        lengths=LENGTHS,
    )


def _just_added(entries: list[Entry], shown: list[Entry]) -> list[Entry]:
    """An old game that was added a moment ago would be far down a long list."""
    since = (datetime.now() - _JUST_NOW).isoformat(" ", "minutes")
    latest = sorted(entries, key=lambda entry: -entry.id)[:_MOST_JUST_ADDED]
    return [entry for entry in latest if entry.added >= since and entry not in shown[:_IN_SIGHT]]


def _entry(request: Request) -> Entry:
    number = whole_number(request.path_params["game"])
    return existing(context_of(request).library.games.get(number))


def review_page(request: Request) -> Response:
    context, entry = context_of(request), _entry(request)
    if entry.waits:
        context.worker.wanted.value = entry.id
        return waiting_page(request, for_game=True)
    if entry.problem or not (review := context.library.analyses.review(entry.id)):
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, entry.problem)
    _ = words_of(request)
    review["title"], review["names"] = title_of(entry, _), entry.names
    if entry.seat is not None:
        review["seat"] = entry.seat
    links = [
        Link(_("Open this position"), f"/position/?game={entry.id}"),
        Link(_("Play on from here"), f"/play/?game={entry.id}", decisions_only=True),
    ]
    return HTMLResponse(render_page(review, language=_.language, home="/", links=links))


def download_log(request: Request) -> Response:
    entry = _entry(request)
    log = existing(context_of(request).library.games.log(entry.id))
    name = re.sub(r"[/\\]|\.(gz|bz2|xz|zst)$", "_", entry.title).rstrip("_")
    name = name or f"game-{entry.id}.mjson"
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(log.data, headers=headers, media_type="application/octet-stream")


async def choose_seat(request: Request) -> Response:
    library, entry = context_of(request).library, _entry(request)
    choice = (await form_of(request)).get("seat")
    seat = NOT_MINE if choice == "none" else whole_number(choice, below=4)
    if entry.one_seat and seat not in (NOT_MINE, entry.seen_from):
        raise HTTPException(HTTPStatus.BAD_REQUEST)
    library.games.choose_seat(entry.id, seat, library.settings.names)
    return see("/")


async def add_name(request: Request) -> Response:
    if (name := (await form_of(request)).get("name", "")).strip():
        library = context_of(request).library
        names = tuple(dict.fromkeys([*library.settings.names, name]))
        library.change_settings(replace(library.settings, names=names))
    return see("/")


def disown(request: Request) -> Response:
    """The games whose player is unknown are other people's."""
    context_of(request).library.games.disown_unknown()
    return see("/")


async def remove(request: Request) -> Response:
    games = (await form_of(request)).getlist("game")
    await run_in_threadpool(context_of(request).library.games.remove, [*map(whole_number, games)])
    return see("/")


ROUTES = [
    Route("/", listing),
    # The part of the page that changes while games are read and analysed.
    Route("/games/list", partial(listing, template="games_list.html")),
    Route("/games/name", add_name, methods=["POST"]),
    Route("/games/not-mine", disown, methods=["POST"]),
    Route("/games/remove", remove, methods=["POST"]),
    Route("/games/{game}", review_page),
    Route("/games/{game}/log", download_log),
    Route("/games/{game}/seat", choose_seat, methods=["POST"]),
]
