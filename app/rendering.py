"""What the routes share: pages in the language of the request, and the reading of requests."""

from http import HTTPStatus
from typing import TypeVar

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from machiyomi.app.context import context_of
from machiyomi.common.translation import Translator, translator
from machiyomi.viewer import templating
from machiyomi.viewer.server import language_of

T = TypeVar("T")


def words_of(request: Request) -> Translator:
    return translator(language_of(request), "app")


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    section = request.url.path.split("/")[1]
    # A part's own catalogue comes first, as one English word may have two translations.
    domains = ("play", "app") if section in ("play", "position") else ("app",)
    language = language_of(request)
    page = templating.render(
        template, language, domains, "machiyomi.app", section=section, **values
    )
    return HTMLResponse(page, status)


def waiting_page(request: Request, for_game: bool) -> HTMLResponse:
    """It asks for its own address again until the answer is another page."""
    worker = context_of(request).worker
    starting = not worker.ready.is_set()
    return render(request, "waiting.html", game=for_game, starting=starting, fault=worker.fault)


def existing(found: T | None) -> T:
    if found is None:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return found


def see(address: str) -> RedirectResponse:
    return RedirectResponse(address, HTTPStatus.SEE_OTHER)


async def form_of(request: Request) -> QueryParams:
    return QueryParams(await request.body())


def whole_number(text: str | None, below: int = 2**63) -> int:
    """From a form or an address. SQLite takes none past the default bound."""
    if not (text and text.isdecimal() and len(text) < 20 and int(text) < below):
        raise HTTPException(HTTPStatus.BAD_REQUEST)
    return int(text)
