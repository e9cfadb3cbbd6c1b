"""Settings: the player's names, ladder and watched folder, and the library's export."""

import os
from datetime import date
from http import HTTPStatus
from pathlib import Path

import platformdirs
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from machiyomi.app.context import context_of
from machiyomi.app.library.games import Site
from machiyomi.app.library.imports import LARGEST_LIBRARY
from machiyomi.app.library.settings import Settings
from machiyomi.app.pages.names import ROOMS, SITES, rank_name
from machiyomi.app.rendering import form_of, render, see, words_of
from machiyomi.game.ladders import LADDERS


def settings_page(request: Request) -> Response:
    return _page(request, context_of(request).library.settings)


def _page(request: Request, settings: Settings, fault: str | None = None) -> Response:
    _, library = words_of(request), context_of(request).library
    ladders = {
        name: {
            "title": _(SITES[Site(name)]),
            "rooms": [(room.name, _(ROOMS[room.name]), room.open_to) for room in ladder.rooms],
            "ranks": {rank.name: rank_name(rank, _) for rank in ladder.ranks.values()},
        }
        for name, ladder in LADDERS.items()
    }
    return render(
        request,
        "settings.html",
        HTTPStatus.BAD_REQUEST if fault else HTTPStatus.OK,
        settings=settings,
        ladders=ladders,
        fault=fault,
        saved="saved" in request.query_params,
        downloads=platformdirs.user_downloads_dir(),
        path=library.database.path,
        largest_library=LARGEST_LIBRARY,
    )


async def save(request: Request) -> Response:
    _, library, form = words_of(request), context_of(request).library, await form_of(request)
    names = filter(None, map(str.strip, form.get("names", "").splitlines()))
    ladder = form.get("ladder", "")
    settings = Settings(
        names=tuple(dict.fromkeys(names)),
        ladder=ladder,
        room=form.get("room", "") if ladder else "",
        rank=form.get("rank", "") if ladder else "",
        # Windows puts quotes round a path that is copied.
        watched=os.path.expanduser(form.get("watched", "").strip().strip('"')),  # noqa: PTH111
    )
    if not settings.is_on_its_ladder:
        return _page(request, settings, _("That room is not open to that rank."))
    # A folder that was fine may be on a drive that is not plugged in now.
    if settings.watched not in ("", library.settings.watched) and not _is_folder(settings.watched):
        fault = _("There is no folder {path}. Give its whole path.", path=settings.watched)
        return _page(request, settings, fault)
    library.change_settings(settings)
    return see("/settings?saved")


def _is_folder(path: str) -> bool:
    return Path(path).is_absolute() and os.path.isdir(path)  # noqa: PTH112 (never raises)


def export(request: Request) -> Response:
    copy = context_of(request).library.export()
    return FileResponse(
        copy,
        media_type="application/vnd.sqlite3",
        filename=f"machiyomi-library-{date.today()}.db",
        background=BackgroundTask(copy.unlink),
    )


ROUTES = [
    Route("/settings", settings_page),
    Route("/settings", save, methods=["POST"]),
    Route("/settings/export", export, methods=["POST"]),
]
