"""Puts the parts of the app together under one address."""

import asyncio
from concurrent.futures import Future
from importlib import import_module
from types import ModuleType

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from machiyomi.app.context import Context
from machiyomi.app.rendering import render

_WITH_THE_BOT = ("position", "play")


class _OnceLoaded:
    """A part that imports compiled code. Until it has, its pages say that it is getting ready."""

    def __init__(self, module: Future[ModuleType]) -> None:
        self._module = module

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await asyncio.wrap_future(self._module)
        await self._module.result().router(scope, receive, send)


def _games(request: Request) -> Response:
    return render(request, "base.html")


def make_app(context: Context) -> Starlette:
    routes: list[BaseRoute] = [
        Route("/", _games),
        Mount("/static", StaticFiles(packages=[("machiyomi.app", "static")])),
        Mount("/viewer", StaticFiles(packages=[("machiyomi.viewer", "static")])),
    ]
    for part in _WITH_THE_BOT:
        module = context.bot_thread.submit(import_module, f"machiyomi.app.{part}.routes")
        routes.append(Mount(f"/{part}", _OnceLoaded(module)))
    app = Starlette(routes=routes)
    app.state.context = context
    return app
