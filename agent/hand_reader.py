"""The opponent model for another program's bot: mjai events in, threats out."""

from collections.abc import Iterable
from pathlib import Path

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.opponents import OpponentModel, Threats
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import SEATS
from machiyomi.game.formats.mjai import Message, read_event, read_rules
from machiyomi.game.view import View


class HandReader:
    """Reads the other three hands from `seat`, or from the seat that `start_game` names as `id`.

    Other seats' tiles may be in the events, as in a log; they are never looked at.
    """

    def __init__(self, seat: int | None = None, bundle: Path | str | None = None) -> None:
        if seat is not None and seat not in SEATS:
            raise MachiyomiError(f"seat must be 0, 1, 2 or 3, not {seat!r}")
        self._fixed_seat = seat
        self._model = OpponentModel(load_bundle(bundle))
        self._view = None if seat is None else View(SEATS.index(seat))

    def feed(self, events: Message | Iterable[Message]) -> None:
        """One mjai event, or several in order. One that makes no sense raises MachiyomiError."""
        for message in [events] if isinstance(events, dict) else events:
            event = read_event(message)
            if message["type"] == "start_game":
                seat = message.get("id") if self._fixed_seat is None else self._fixed_seat
                self._view = None
                if seat is not None and seat in SEATS:
                    self._view = View(SEATS.index(seat), read_rules(message))
            elif event is not None:
                if self._view is None:
                    raise MachiyomiError("no seat: pass seat=, or feed a start_game with an id")
                self._view.apply(event)

    def threats(self) -> Threats:
        if self._view is None or self._view.seat is None:
            raise MachiyomiError("no hand is in play: feed a start_kyoku first")
        return self._model.read(self._view.seat)
