"""Pages from templates, in the language of the request."""

from starlette.requests import Request
from starlette.responses import HTMLResponse

from machiyomi.common.translation import Language, preferred_language
from machiyomi.viewer import templating

DOMAINS = ("app", "play", "coach", "analysis")


def language_of(request: Request) -> Language:
    return preferred_language(
        request.cookies.get("language") or request.headers.get("accept-language", "")
    )


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    section = request.url.path.split("/")[1]
    page = templating.render(
        template, language_of(request), DOMAINS, "machiyomi.app", section=section, **values
    )
    return HTMLResponse(page, status)
