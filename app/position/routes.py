"""The editor's page, and the answer to the position in a query."""

from typing import NotRequired, TypedDict
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route, Router

from machiyomi.analysis.advise import answer
from machiyomi.analysis.schema import Candidate
from machiyomi.app.context import Context, context_of
from machiyomi.app.play.bots import adviser
from machiyomi.app.position.fields import Fields, fields_of, problem_of
from machiyomi.app.position.logged import Origin, logged_decision
from machiyomi.app.position.picture import Picture, Thrown, picture_of, tiles_by_field
from machiyomi.app.rendering import render
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.translation import Language
from machiyomi.game.problems.phrases import in_language
from machiyomi.game.rules import PRESETS
from machiyomi.viewer.server import language_of


class Verdict(TypedDict):
    """It has `impossible`, or else all that follows that."""

    tiles: dict[str, list[Thrown]]
    impossible: NotRequired[str]
    picture: NotRequired[Picture]
    turn: NotRequired[int]
    moves: NotRequired[list[Candidate]]
    notes: NotRequired[list[str]]
    made_up: NotRequired[list[str]]


def verdict_on(fields: Fields, context: Context, language: Language) -> Verdict:
    tiles = tiles_by_field(fields)
    try:
        with in_language(language):
            problem = problem_of(fields)
    except MachiyomiError as error:
        return {"tiles": tiles, "impossible": str(error)}
    answered = answer(problem, adviser(context), language)
    return {
        "tiles": tiles,
        "picture": picture_of(problem, shows_drawn="drawn" in fields),
        "turn": problem.layout.turn,
        "moves": answered["moves"],
        "notes": answered["notes"],
        "made_up": [each.worded(language) for each in problem.made_up],
    }


async def _page(request: Request) -> Response:
    query, context = request.query_params, context_of(request)
    if "game" not in query:
        return render(request, "position.html", presets=PRESETS)
    with in_language(language_of(request)):
        origin = Origin.of(query)
        decision = await context.think(logged_decision, context.library, origin)
    back = f"{origin.game}.{origin.hand}.{origin.step}.{origin.seat}"
    return RedirectResponse(f"/position/?{urlencode({**fields_of(decision.seat), 'review': back})}")


async def _answer(request: Request) -> Response:
    context, fields = context_of(request), dict(request.query_params)
    return JSONResponse(await context.think(verdict_on, fields, context, language_of(request)))


router = Router([Route("/", _page), Route("/answer", _answer)])
