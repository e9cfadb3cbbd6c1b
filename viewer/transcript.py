"""A hand as the steps that the viewer shows. Review and live play both fill one of these."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Event,
    Move,
    NewDora,
    NoWin,
    Pass,
    Reason,
    Riichi,
    RiichiAccepted,
    Rules,
    Win,
)
from machiyomi.game.formats.mjai import write_event
from machiyomi.game.record import hand_name
from machiyomi.game.scoring import YAKU_NAMES
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import NAMES, kinds_in
from machiyomi.game.view import masked
from machiyomi.viewer.analyst import Analyst, Json, write_move


class Transcript:
    """Each seat is kept apart and given masked events, so no analyst can see another's tiles."""

    def __init__(self, deal: Deal, rules: Rules, analysts: Mapping[int, Analyst]) -> None:
        self.steps: list[Json] = []
        self.hand: Json = {"name": hand_name(deal), "steps": self.steps}
        self._analysts = analysts
        self._table = Table(deal, rules)
        self._seats = {
            s: Seat(Table(deal, rules), s, deal.hands[s]) for s in SEATS if deal.hands[s]
        }
        self._absent: set[int] = set()
        self._open: dict[int, Json] = {}
        """By seat, the decisions whose outcome the events have yet to show."""
        self._add_step(deal)
        for index in analysts:
            self.ask(index)

    def apply(self, event: Event) -> None:
        if type(event) is Connection:
            (self._absent.discard if event.online else self._absent.add)(event.seat)
        elif isinstance(event, Win | NoWin):
            self._close_decisions(event)
            self._add_result(event)
        else:
            declarer = self._table.declaring if type(event) is Discard else None
            self._table.apply(event)
            for index, seat in self._seats.items():
                seen = masked(event, index)
                seat.table.apply(seen)
                seat.apply(seen)
            if not isinstance(event, NewDora | RiichiAccepted):
                self._close_decisions(event)
                self._add_step(event)
            if declarer is not None:  # A riichi changes the reading too much to wait a turn.
                for index in self._analysts:
                    self.ask(index)

    def ask_everyone(self) -> None:
        for index in self._analysts:
            if moves := self._seats[index].legal_moves():
                self.ask(index, moves)

    def ask(self, index: int, moves: Sequence[Move] = (), choice: Move | None = None) -> None:
        """Give the last step a seat's reading, with its opinion of any `moves`."""
        reading = self._analysts[index].read(self._seats[index], moves, choice)
        self.steps[-1]["readings"][index] = reading
        if "decision" in reading and index not in self._absent:
            self._open[index] = reading["decision"]

    def _add_step(self, event: Event) -> Json:
        table = self._table
        step = {
            "event": write_event(event),
            "scores": list(table.scores),
            "sticks": table.sticks,
            "tiles_left": table.tiles_left,
            "indicators": [NAMES[tile] for tile in table.indicators],
            "truth": [_truth(self._seats[s]) if s in self._seats else None for s in SEATS],
            "readings": [None] * 4,
        }
        self.steps.append(step)
        return step

    def _add_result(self, result: Win | NoWin) -> None:
        # The seats are not told of a result, as a second winner needs the table as it stands.
        table, score = self._table, None
        table.turn_indicators()
        if type(result) is Win:
            table.sticks = 0
            if seat := self._seats.get(result.seat):
                seat.table.turn_indicators()
                value = seat.win_value(result.ura_indicators or ())
                if value and result.points in (None, value.points):
                    yaku = [YAKU_NAMES[each] for each in value.yaku]
                    score = {"han": value.han, "fu": value.fu, "yaku": yaku}
            if result.tile is None:
                tile = seat.drawn if seat and result.seat == result.source else table.offered
                result = replace(result, tile=tile)
        if result.deltas:
            table.scores = [a + b for a, b in zip(table.scores, result.deltas, strict=True)]
        self._add_step(result)["score"] = score

    def _close_decisions(self, event: Event) -> None:
        for index, decision in list(self._open.items()):
            move = _played(index, event, self._table.turn, decision)
            written = [candidate["move"] for candidate in decision["candidates"]]
            outcome = move and write_move(move)
            decision["played"] = written.index(outcome) if outcome in written else None
            if type(event) is not Win or event.seat == index:  # A second win may follow.
                del self._open[index]


def _played(index: int, event: Event, turn: int, decision: Json) -> Move | None:
    """What a seat chose, given the event that came next. None if another's claim hides it."""
    if type(event) is NoWin:
        if event.reason is Reason.TRIPLE_RON:
            return Win(index, turn)
        return NoWin(None) if index == turn else Pass(index)
    if isinstance(event, Discard | Call | Riichi | Win) and event.seat == index:
        return event
    outranks_calls = type(event) is Win or (type(event) is Call and event.type is not CallType.CHI)
    if outranks_calls and decision["kind"] != "win":
        return None
    return Pass(index)


def _truth(seat: Seat) -> Json:
    waits = [NAMES[kind] for kind in kinds_in(seat.waits)]
    return {"shanten": seat.shanten, "waits": waits, "furiten": seat.furiten}
