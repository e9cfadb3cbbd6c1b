"""The ways in which games come in: files, pasted links and a simulated game."""

from functools import partial
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from machiyomi.app.context import context_of
from machiyomi.app.library.imports import LARGEST_LIBRARY, LARGEST_UPLOAD, Origin
from machiyomi.app.rendering import existing, form_of, see, waiting_page, whole_number
from machiyomi.game.rules import TENHOU

_LONGEST_NAME = 300


async def upload(origin: Origin, request: Request) -> Response:
    """The body is the file, `name` its name, and `rules` the words of `--rules`."""
    imports = context_of(request).library.imports
    name = request.query_params.get("name", "")[-_LONGEST_NAME:]
    rules = request.query_params.get("rules", "").strip() or None
    TENHOU.changed(rules)  # A word that is no rule is refused before the file is read.
    with imports.receiving(name) as file:
        async for chunk in request.stream():
            file.write(chunk)
    number = await run_in_threadpool(imports.add, origin, name, file.name, rules)
    return JSONResponse({"address": f"/imports/{number}"}, HTTPStatus.ACCEPTED)


async def paste(request: Request) -> Response:
    if text := (await form_of(request)).get("links", "").strip():
        context_of(request).library.imports.add_text(Origin.PASTED, text)
    return see("/")


def simulate(request: Request) -> Response:
    return see(f"/imports/{context_of(request).library.imports.add(Origin.SIMULATED, '', seat=0)}")


def follow(request: Request) -> Response:
    """Leads to the review of what was added, once it has been read."""
    number = whole_number(request.path_params["number"])
    entry = existing(context_of(request).library.imports.get(number))
    if entry.done:
        return see(f"/games/{entry.last_game}" if entry.last_game else "/")
    return waiting_page(request, for_game=True)


def stop(request: Request) -> Response:
    context_of(request).library.imports.stop()
    return see("/")


def dismiss(request: Request) -> Response:
    context_of(request).library.imports.dismiss()
    return see("/")


upload_log, upload_library = partial(upload, Origin.DROPPED), partial(upload, Origin.LIBRARY)
ROUTES = [
    Route("/imports/file", upload_log, methods=["POST"], max_body_size=LARGEST_UPLOAD),
    Route("/imports/library", upload_library, methods=["POST"], max_body_size=LARGEST_LIBRARY),
    Route("/imports/links", paste, methods=["POST"]),
    Route("/imports/simulated", simulate, methods=["POST"]),
    Route("/imports/stop", stop, methods=["POST"]),
    Route("/imports/dismiss", dismiss, methods=["POST"]),
    Route("/imports/{number}", follow),
]
