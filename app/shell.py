"""Puts the parts of the app together under one address."""

import asyncio
import sqlite3
from concurrent.futures import Future
from http import HTTPStatus
from importlib import import_module
from types import ModuleType

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount
from starlette.types import ASGIApp, Receive, Scope, Send

from machiyomi.app.context import Context
from machiyomi.app.pages import adding, drills, games, progress, settings
from machiyomi.app.rendering import render, see, waiting_page, whole_number, words_of
from machiyomi.common.errors import MachiyomiError
from machiyomi.viewer.server import is_from_another_site, static_files

_WITH_THE_BOT = ("position", "play")
_PATIENCE_SECONDS = 1
_LARGEST_FORM = 5_000_000
"""In bytes. Links that hold whole games may be pasted. The routes for files allow more."""


def make_app(context: Context) -> Starlette:
    # The worker compiles. Here that would hold up every page.
    context.bot_thread.submit(context.worker.ready.wait)
    routes = [static_files(), static_files("/static", "machiyomi.app")]
    for part in _WITH_THE_BOT:
        module = context.bot_thread.submit(import_module, f"machiyomi.app.{part}.routes")
        routes.append(Mount(f"/{part}", _without_foreign_links(_OnceLoaded(module))))
    context.bot_thread.submit(_load_the_bot, context)
    pages = [route for page in (games, adding, progress, drills, settings) for route in page.ROUTES]
    errors = (HTTPException, MachiyomiError, OSError, sqlite3.OperationalError, ClientDisconnect)
    app = Starlette(
        routes=[*pages, *routes],
        exception_handlers=dict.fromkeys(errors, _explain),
        max_body_size=_LARGEST_FORM,
    )
    app.state.context = context
    return app


def _load_the_bot(context: Context) -> None:
    """So that the first position and the first move are as quick as the rest."""
    from machiyomi.app.play.bots import adviser

    adviser(context)


class _OnceLoaded:
    """A part that imports compiled code. Until it has, its page says that it is getting ready."""

    def __init__(self, module: Future[ModuleType]) -> None:
        self._module = module

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, loading = Request(scope), asyncio.wrap_future(self._module)
        await asyncio.wait([loading], timeout=_PATIENCE_SECONDS if _wants_page(request) else None)
        if loading.done():
            await loading.result().router(scope, receive, send)
        else:
            await waiting_page(request, for_game=False)(scope, receive, send)


def _without_foreign_links(part: ASGIApp) -> ASGIApp:
    """A page that is opened on a game may start to play on, so another site gets its review."""

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        request, app = Request(scope), part
        if "game" in request.query_params and is_from_another_site(request.headers):
            app = see(f"/games/{whole_number(request.query_params['game'])}")
        await app(scope, receive, send)

    return route


def _wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _explain(request: Request, error: Exception) -> Response:
    _ = words_of(request)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        if message == HTTPStatus.NOT_FOUND.phrase:
            message = _("There is nothing at this address. It may have been removed.")
        elif message == HTTPStatus.BAD_REQUEST.phrase:
            message = _("The address or the form has a value that cannot be used.")
    elif isinstance(error, OSError | sqlite3.OperationalError):
        status, cause = HTTPStatus.INSUFFICIENT_STORAGE, getattr(error, "strerror", None) or error
        message = _("That could not be saved ({cause}). Your library is as it was.", cause=cause)
    else:
        status, message = HTTPStatus.BAD_REQUEST, str(error)
    if _wants_page(request):
        return render(request, "error.html", status, message=message)
    return JSONResponse({"error": message}, status)
