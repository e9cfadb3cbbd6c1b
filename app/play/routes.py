"""The page of play, and its requests. Each one that changes the game answers with a `GameView`."""

from collections.abc import Callable
from http import HTTPStatus

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router

from machiyomi.agent.levels import Level
from machiyomi.app.context import context_of
from machiyomi.app.play.bots import LEVELS
from machiyomi.app.play.table import PlayTable, Slot, StaleError
from machiyomi.app.position.logged import Origin
from machiyomi.app.rendering import render, whole_number, words_of
from machiyomi.game.problems.phrases import in_language
from machiyomi.game.rules import PRESETS, TENHOU
from machiyomi.viewer.server import language_of


def _page(request: Request) -> Response:
    return render(request, "play.html", levels=LEVELS, presets=PRESETS)


def _start(table: PlayTable, query: QueryParams) -> object:
    if table.slot is Slot.PLAY_ON:
        return table.play_on(Origin.of(query), "again" in query, "new-wall" in query)
    if query.get("level") not in LEVELS:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"choose a level from {', '.join(LEVELS)}")
    return table.start(TENHOU.changed(query.get("rules")), Level(query["level"]))


def _move(table: PlayTable, query: QueryParams) -> object:
    return table.move(query.get("moment", ""), whole_number(query.get("option")), "teach" in query)


def _route(method: str, path: str, work: Callable[[PlayTable, QueryParams], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        if (slot := request.path_params["slot"]) not in list(Slot):
            raise HTTPException(HTTPStatus.NOT_FOUND)
        context, language = context_of(request), language_of(request)
        table = PlayTable(context, Slot(slot), language)
        try:
            with in_language(language):
                return JSONResponse(await context.think(work, table, request.query_params))
        except StaleError:
            _ = words_of(request)
            message = _("The game has moved on in another tab. This is how it stands now.")
            raise HTTPException(HTTPStatus.CONFLICT, message) from None

    return Route("/{slot}" + path, endpoint, methods=[method])


router = Router(
    [
        Route("/", _page),
        _route("GET", "", lambda table, _: table.view()),
        _route("POST", "", _start),
        _route("DELETE", "", lambda table, _: table.leave()),
        _route("POST", "/move", _move),
        _route("GET", "/hint", lambda table, query: table.hint(query.get("moment", ""))),
        _route("POST", "/take-back", lambda table, query: table.take_back(query.get("moment", ""))),
        _route("POST", "/next-hand", lambda table, query: table.next_hand(query.get("moment", ""))),
    ]
)
