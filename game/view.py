"""One seat's view of a game, kept up from the events that it is sent."""

from dataclasses import replace

from machiyomi.game.events import SEATS, Call, Deal, Discard, Draw, Event, Move, Riichi, Win
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import HIDDEN


class View:
    """Starts a new `Seat` at each deal. Events before the first deal are ignored."""

    def __init__(self, index: int, rules: Rules = TENHOU) -> None:
        self.index = index
        self.rules = rules
        self.seat: Seat | None = None

    def apply(self, event: Event) -> None:
        """After an IllegalEventError the hand is lost, and `seat` is None until the next deal."""
        if type(event) is not Draw and (draw := self.missing_draw(event)):
            self.apply(draw)
        seat, self.seat = self.seat, None
        if type(event) is Deal:
            seat = Seat(Table(event, self.rules), self.index, event.hands[self.index])
        elif seat is not None:
            seat.table.apply(event)
            seat.apply(event)
        self.seat = seat

    def missing_draw(self, event: Event) -> Draw | None:
        """Another seat's opening draw as dealer, if `event` shows that it was never sent."""
        if self.seat is None or self.seat.table.tiles_left < 70:
            return None
        dealer = self.seat.table.dealer
        return Draw(dealer, HIDDEN) if dealer != self.index and needs_draw(event, dealer) else None

    def legal_moves(self) -> list[Move]:
        return self.seat.legal_moves() if self.seat else []


def needs_draw(event: Event, dealer: int) -> bool:
    """Whether `event`, straight after the deal, is a move that the dealer makes with 14 tiles."""
    return isinstance(event, Discard | Riichi | Call | Win) and event.seat == dealer


def masked(event: Event, seat: int) -> Event:
    """`event` as a server would send it to `seat`."""
    if type(event) is Draw and event.seat != seat:
        return Draw(event.seat, HIDDEN)
    if type(event) is Deal:
        return replace(event, hands=tuple(event.hands[s] if s == seat else () for s in SEATS))
    return event
