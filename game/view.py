"""One seat's view of a game, kept up from the events that it is sent."""

from dataclasses import replace

from machiyomi.game.events import SEATS, Deal, Draw, Event, Move, Rules
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import HIDDEN


class View:
    """Starts a new `Seat` at each deal. Events before the first deal are ignored."""

    def __init__(self, index: int, rules: Rules = Rules()) -> None:  # noqa: B008 (immutable)
        self.index = index
        self.rules = rules
        self.seat: Seat | None = None

    def apply(self, event: Event) -> None:
        """After an IllegalEventError the hand is lost, and `seat` is None until the next deal."""
        seat, self.seat = self.seat, None
        if type(event) is Deal:
            seat = Seat(Table(event, self.rules), self.index, event.hands[self.index])
        elif seat is not None:
            seat.table.apply(event)
            seat.apply(event)
        self.seat = seat

    def legal_moves(self) -> list[Move]:
        return self.seat.legal_moves() if self.seat else []


def masked(event: Event, seat: int) -> Event:
    """`event` as a server would send it to `seat`."""
    if type(event) is Draw and event.seat != seat:
        return Draw(event.seat, HIDDEN)
    if type(event) is Deal:
        return replace(event, hands=tuple(event.hands[s] if s == seat else () for s in SEATS))
    return event
