"""The decision that a link from a review leads to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from machiyomi.analysis.transcript import is_step
from machiyomi.app.library import Library
from machiyomi.app.rendering import whole_number
from machiyomi.app.shelving import raw_log
from machiyomi.common.translation import N_
from machiyomi.game.events import Discard, Riichi
from machiyomi.game.problems.phrases import PositionError
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.seat import Seat
from machiyomi.game.view import View


@dataclass(frozen=True)
class Origin:
    """A step of a review, as its link names it."""

    game: int
    hand: int
    step: int
    seat: int

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        return cls(*(whole_number(query.get(name)) for name in ("game", "hand", "step", "seat")))


@dataclass(frozen=True)
class LoggedDecision:
    game: Game
    hand: Hand
    past: Hand
    """The hand's events until the decision."""
    seat: Seat


def logged_decision(library: Library, origin: Origin) -> LoggedDecision:
    if not (log := library.games.log(origin.game)):
        raise PositionError(N_("that game is no longer in the library"))
    return decision_near(raw_log(log).game(), origin.hand, origin.step, origin.seat)


def decision_near(game: Game, number: int, step: int, seat: int) -> LoggedDecision:
    """The seat's decision at the step, or the one that led to its discard or riichi there.
    At any other step it is the seat's next decision, or else its last."""
    hands = [*game.hands, game.unfinished] if game.unfinished else game.hands
    if not (number < len(hands) and seat < 4 and deal_of(hands[number]).hands[seat]):
        raise PositionError(N_("the game shows no such hand from that seat"))
    hand, view = hands[number], View(seat, game.rules)
    at, found = 0, 0
    for count, event in enumerate(hand, 1):
        at += is_step(event)
        if at == step and isinstance(event, Discard | Riichi) and event.seat == seat:
            break
        view.apply(event)
        if is_step(event) and view.legal_moves() and not isinstance(event, Riichi):
            found = count
            if at >= step:
                break
    if not found:
        raise PositionError(N_("that seat had nothing to decide in this hand"))
    for event in hand[:found]:
        view.apply(event)
    assert view.seat
    return LoggedDecision(game, hand, hand[:found], view.seat)
