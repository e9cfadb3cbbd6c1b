"""Drills: what is due, the cards one by one, and how the player is doing."""

from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus

from babel.dates import format_timedelta
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from machiyomi.analysis.schema import COSTLY, Review
from machiyomi.analysis.wording import kind_names, word
from machiyomi.app import drills
from machiyomi.app.context import context_of
from machiyomi.app.drills import ReadingKind
from machiyomi.app.library.cards import RECENT_DAYS, Card, Drill, Tally
from machiyomi.app.pages.names import title_of
from machiyomi.app.rendering import existing, form_of, render, see, whole_number, words_of
from machiyomi.common.translation import Translator

_MOST_RETIRED = 100


def _kinds(drill: str, _: Translator) -> dict[str, str]:
    if drill == Drill.MISTAKES:
        return {kind.value: name for kind, name in kind_names(_.language).items()}
    return {ReadingKind.SAFEST: _("The safest tile"), ReadingKind.WAITS: _("The likely waits")}


def _in_words(due: datetime | None, _: Translator) -> str | None:
    """Such as 'in 3 days'."""
    if due is None:
        return None
    wait = due - datetime.now(UTC)
    return format_timedelta(wait, "minute", 1.5, add_direction=True, locale=_.language)


def _total(tallies: dict[str, Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies.values(), strict=True)))


def _link(card: Card) -> str:
    return f"/games/{card.game}#hand={card.hand}&step={card.step}&seat={card.seat}"


def overview(request: Request) -> Response:
    _, library, now = words_of(request), context_of(request).library, datetime.now(UTC)
    tallies = {drill: library.cards.tallies(drill, now) for drill in Drill}
    entries, retired = {entry.id: entry for entry in library.games.all()}, library.cards.retired()
    return render(
        request,
        "drills.html",
        kinds={drill: _kinds(drill, _) for drill in Drill},
        tallies=tallies,
        totals={drill: _total(tallies[drill]) for drill in Drill},
        next_due={drill: _in_words(library.cards.next_due(drill), _) for drill in Drill},
        days=library.cards.days(now),
        recent_days=RECENT_DAYS,
        costly=COSTLY,
        worst_of_a_game=drills.WORST_OF_A_GAME,
        has_own_games=any(entry.seat is not None for entry in entries.values()),
        to_analyse=sum(entry.waits for entry in entries.values()),
        retired_count=len(retired),
        retired=[
            (card, _link(card), title_of(entries[card.game], _))
            for card in retired[:_MOST_RETIRED]
            if card.game in entries
        ],
    )


def _chosen(request: Request) -> tuple[str, str | None]:
    """The drill, and the one kind of card that is wanted, if any."""
    drill, kind = request.path_params["drill"], request.query_params.get("kind") or None
    if drill not in list(Drill) or (kind and kind not in _kinds(drill, words_of(request))):
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return drill, kind


def session(request: Request) -> Response:
    drill, kind = _chosen(request)
    kinds = _kinds(drill, words_of(request))
    return render(request, "drill.html", drill=drill, kind=kind, kinds=kinds)


def next_card(request: Request) -> Response:
    """The position as its seat saw it. The figures and the truth come only after an answer."""
    (drill, kind), library, now = _chosen(request), context_of(request).library, datetime.now(UTC)
    tallies = library.cards.tallies(drill, now)
    left = tallies.get(kind, Tally()) if kind else _total(tallies)
    counts = {"due": left.due, "new": left.new}
    if not (card := library.cards.next(drill, kind, now)):
        next_due = _in_words(library.cards.next_due(drill, kind), words_of(request))
        return JSONResponse({**counts, "card": None, "next_due": next_due})
    review, asks_move = _review(request, card), drill == Drill.MISTAKES
    question = {
        "id": card.id,
        "asks": "move" if asks_move else card.kind,
        "seat": card.seat,
        "opponent": card.opponent,
        "steps": drills.as_seen(drills.steps_until(review, card), card.seat),
        "options": drills.options_of(drills.reading_at(review, card)) if asks_move else None,
        "most_waits": drills.WAITS_TO_NAME,
    }
    return JSONResponse({**counts, "card": question})


def _card(request: Request) -> Card:
    number = whole_number(request.path_params["card"])
    return existing(context_of(request).library.cards.get(number))


def _review(request: Request, card: Card) -> Review:
    return existing(
        context_of(request).library.analyses.review(card.game) if card.current else None
    )


async def answer(request: Request) -> Response:
    return await run_in_threadpool(_answer, request, await form_of(request))


def _answer(request: Request, form: QueryParams) -> Response:
    _, card = words_of(request), _card(request)
    review = _review(request, card)
    reading, steps = drills.reading_at(review, card), drills.steps_until(review, card)
    if card.drill == Drill.MISTAKES:
        verdict = drills.judge_move(review, card, whole_number(form.get("option")))
        for candidate in reading["decision"]["candidates"]:
            candidate["reason"] = word(candidate["why"], _.language)
    else:
        verdict = drills.judge_tiles(review, card, form.getlist("tile"))
    due = context_of(request).library.cards.answer(card, verdict.correct, datetime.now(UTC))
    return JSONResponse(
        {
            **verdict._asdict(),
            "due": _in_words(due, _),
            "kind": _kinds(card.drill, _)[card.kind],
            "link": _link(card),
            "reading": reading,
            "truth": steps[-1]["truth"],
            "events": [step["event"] for step in steps],
        }
    )


def retire(request: Request, retired: bool = True) -> Response:
    context_of(request).library.cards.retire(_card(request).id, retired)
    return see("/drills")


ROUTES = [
    Route("/drills", overview),
    Route("/drills/{drill}", session),
    Route("/drills/{drill}/next", next_card),
    Route("/drills/cards/{card}/answer", answer, methods=["POST"]),
    Route("/drills/cards/{card}/retire", retire, methods=["POST"]),
    Route("/drills/cards/{card}/restore", partial(retire, retired=False), methods=["POST"]),
]
