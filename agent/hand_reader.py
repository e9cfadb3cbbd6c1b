"""One seat's game for another program's bot: mjai events in; the hand, moves and threats out."""

from collections.abc import Iterable
from pathlib import Path

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.explanation import write_move, write_values
from machiyomi.agent.levels import standard_agent
from machiyomi.agent.opponents import Threats
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.common.errors import BadValueError, require_type
from machiyomi.game.errors import IllegalEventError, MachiyomiError
from machiyomi.game.events import SEATS, Call, Deal, Discard, Draw, Move, NewDora, Riichi
from machiyomi.game.hand import acceptance_without, shanten
from machiyomi.game.mjai import Message, read_events, read_line, read_rules, write_event
from machiyomi.game.rules import TENHOU
from machiyomi.game.scoreboard import Scoreboard
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, NAMES, TILE_NAMED, in_order, kinds_in
from machiyomi.game.view import View

_MOST_ACTIONS = 125
"""A hand has at most 86 discards, 20 calls and 5 indicators."""


class HandReader:
    """Follows a game from `seat`, or from the seat that `start_game` names as `id`.

    Other seats' tiles may be in the events, as in a log; they are never looked at.
    """

    def __init__(
        self,
        seat: int | None = None,
        bundle: Path | str | None = None,
        *,
        rules: str | None = None,
        objective: str | None = None,
    ) -> None:
        if seat is not None and seat not in SEATS:
            raise BadValueError(f"seat must be 0, 1, 2 or 3, not {seat!r}")
        require_type(objective, str | None, "the text of --objective")
        self._fixed_seat, self._words = seat, rules
        self._bundle = load_bundle(bundle)
        self._agent = standard_agent(self._bundle, objective=objective)
        self._start_game({})

    def feed(self, events: Message | str | Iterable[Message | str]) -> None:
        """One mjai event or a line of JSON, or several of either in order.

        One that makes no sense raises MachiyomiError.
        """
        require_type(events, Iterable, "an mjai event, or a list of them")
        for each in [events] if isinstance(events, dict | str) else events:
            lines = each.splitlines() if isinstance(each, str) else []
            messages = [m for line in lines if line.strip() for m in read_line(line)]
            for message in messages if isinstance(each, str) else [each]:
                self._receive(message)

    @property
    def state(self) -> Seat:
        """What an agent would be shown, with the table. It changes as events are fed."""
        if self._view is None or self._view.seat is None:
            raise MachiyomiError("no hand is in play: feed a start_kyoku first")
        return self._view.seat

    @property
    def hand(self) -> list[str]:
        """The concealed tiles in order, the drawn one among them."""
        return [NAMES[tile] for tile in in_order(self.state.tiles)]

    @property
    def melds(self) -> list[Message]:
        """Each as the event that made it."""
        return [write_event(call) for call in self.state.melds]

    @property
    def shanten(self) -> int:
        """With a tile to discard: after the best discard, or -1 for a complete hand."""
        return shanten(self.state.counts)

    @property
    def waits(self) -> list[str]:
        """After a draw, those of the hand without it. After a chi or pon, none."""
        return [] if self._has_called else [NAMES[kind] for kind in kinds_in(self.state.waits)]

    @property
    def furiten(self) -> bool:
        """Whether it may not ron on `waits`."""
        return not self._has_called and self.state.furiten

    def waits_after(self, discard: str) -> list[str]:
        """The waits that discarding this tile would leave; none unless it leaves tenpai."""
        if discard not in self.hand or len(self.hand) % 3 != 2:
            raise BadValueError(f"cannot discard {discard!r} from {' '.join(self.hand)}")
        distance, useful = acceptance_without(self.state.counts, KIND_OF[TILE_NAMED[discard]])
        return [] if distance else [NAMES[kind] for kind in kinds_in(useful)]

    def legal_moves(self) -> list[Message]:
        """Each answer that the last event allows; none if the seat has nothing to decide."""
        return [write_move(move, self.state.index, self.state) for move in self._moves()]

    def threats(self) -> Threats:
        return self._agent.threats(self.state)

    def values(self) -> list[Message]:
        """What each legal move is worth, best first."""
        self._bundle.require_values("values()")
        assert isinstance(self._agent, ValueAgent)
        moves = self._moves()
        return write_values(self._agent.values(self.state, moves), self.state) if moves else []

    @property
    def _has_called(self) -> bool:
        return self.state.drawn is None and len(self.state.tiles) % 3 == 2

    def _moves(self) -> list[Move]:
        return self._view.legal_moves() if self._view and self._asked else []

    def _start_game(self, message: Message) -> None:
        seat = message.get("id") if self._fixed_seat is None else self._fixed_seat
        self._rules = read_rules(message, TENHOU).changed(self._words)
        self._view = next((View(each, self._rules) for each in SEATS if each == seat), None)
        self._scoreboard, self._asked = Scoreboard(self._rules), False

    def _receive(self, message: Message) -> None:
        board = self._scoreboard
        if isinstance(message, dict) and message.get("type") == "start_kyoku":
            # The original mjai server leaves these out.
            carried = {"scores": list(board.scores), "kyotaku": min(board.sticks, 99)}
            events = read_events(carried | message)
        else:
            events = read_events(message)
        if message["type"] == "start_game":
            self._start_game(message)
        elif message["type"] in ("end_kyoku", "end_game"):
            self._asked = False
        for event in events:
            if self._view is None and type(event) is Deal:
                shown = [seat for seat in SEATS if event.hands[seat]]
                self._view = View(shown[0], self._rules) if len(shown) == 1 else None
            if self._view is None:
                raise MachiyomiError("no seat: pass seat=, or feed a start_game with an id")
            self._view.apply(event)
            if self._view.seat and len(self._view.seat.table.history) > _MOST_ACTIONS:
                self._view.seat = None
                raise IllegalEventError("the hand has gone on for too long; is start_kyoku fed?")
            board.apply(event, message.get("scores"))
            if type(event) is not NewDora:
                self._asked = isinstance(event, Draw | Discard | Call | Riichi)
