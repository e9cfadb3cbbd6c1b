"""All that the page is told of a game in play. Every event is masked on its way here."""

from dataclasses import asdict
from typing import TypedDict, cast

from machiyomi.analysis.candidates import write_move
from machiyomi.analysis.results import seats_behind
from machiyomi.analysis.schema import MoveName, Step
from machiyomi.analysis.transcript import Transcript
from machiyomi.app.play.session import Option, Session
from machiyomi.game.engine import HandEngine
from machiyomi.game.events import SEATS, Deal, Discard, NoWin, Reason, Win
from machiyomi.game.tiles import NAMES, Tile, in_order
from machiyomi.game.view import masked


class OptionView(TypedDict):
    move: MoveName
    tile: str | None
    """The one that a discard or a riichi throws."""
    tsumogiri: bool


class GameView(TypedDict):
    moment: str
    seat: int
    level: str
    rules: str
    names: list[str]
    hand: int
    steps: list[Step]
    """Of the hand in play, as a review has them."""
    options: list[OptionView]
    can_take_back: bool
    final_scores: list[int] | None
    review: str | None
    origin: dict[str, int] | None


def view_of(session: Session) -> GameView:
    saved, final = session.saved, session.engine.final_scores
    return {
        "moment": saved.moment,
        "seat": saved.seat,
        "level": saved.level,
        "rules": saved.rules,
        "names": saved.names,
        "hand": len(saved.hands) - 1,
        "steps": _steps(session.hand, saved.seat),
        "options": list(map(_option, session.options)),
        "can_take_back": session.can_take_back,
        "final_scores": None if final is None else list(final),
        "review": saved.review,
        "origin": asdict(saved.origin) if saved.origin else None,
    }


def _steps(hand: HandEngine, seat: int) -> list[Step]:
    deal, *events = (masked(event, seat) for event in hand.events)
    transcript = Transcript(cast(Deal, deal), hand.table.rules, analysed=())
    for event in events:
        opened = _opened_by(event, hand) if isinstance(event, Win | NoWin) else []
        transcript.apply(event, {each: _shown_tiles(hand, each, event) for each in opened})
    return transcript.steps


def _opened_by(result: Win | NoWin, hand: HandEngine) -> list[int]:
    """The seats that lay their tiles open, as they would at a table."""
    if isinstance(result, Win):
        return [result.seat]
    if result.tenpai:
        return [seat for seat in SEATS if result.tenpai[seat]]
    is_claimed = result.reason in (Reason.NINE_TERMINALS, Reason.FOUR_RIICHI, Reason.TRIPLE_RON)
    return seats_behind(hand.table, result) if is_claimed else []


def _shown_tiles(hand: HandEngine, seat: int, result: object) -> tuple[Tile, ...]:
    tiles = hand.seats[seat].tiles
    return in_order(tiles[:-1] if result == Win(seat, seat) else tiles)


def _option(option: Option) -> OptionView:
    discard = option.move if isinstance(option.move, Discard) else option.discard
    return {
        "move": write_move(option.move),
        "tile": NAMES[discard.tile] if discard else None,
        "tsumogiri": bool(discard and discard.tsumogiri),
    }
