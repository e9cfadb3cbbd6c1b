"""A hand as the steps that the viewer shows. Review and live play both fill one of these."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from machiyomi.analysis.analyst import Analyst, Question
from machiyomi.analysis.decisions import index_of
from machiyomi.analysis.results import score_of, seats_behind
from machiyomi.analysis.schema import Decision, Reading, ReviewedHand, Step, Truth
from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Draw,
    Event,
    Move,
    NoWin,
    Pass,
    Reason,
    Riichi,
    Win,
)
from machiyomi.game.mjai import write_event
from machiyomi.game.record import hand_name
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.settlement import liable_seat
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import HIDDEN, NAMES, Tile, kinds_in

_WHOLE_HAND = range(-70, 71)
"""A server may deal past the end of the wall."""


def is_step(event: Event) -> bool:
    """Whether a review has a step for it, between those of the deal and the result."""
    return isinstance(event, Draw | Discard | Call | Riichi)


class Transcript:
    """The table is never told of a concealed tile, so no reading can draw on another's hand.

    Questions are about the position as it stands: `answer` them before the next event. None is
    asked unless the number of tiles left is in `stretch`.
    """

    def __init__(
        self, deal: Deal, rules: Rules, analysed: Sequence[int], stretch: range = _WHOLE_HAND
    ) -> None:
        self.steps: list[Step] = []
        self.hand: ReviewedHand = {"name": hand_name(deal), "steps": self.steps}
        self.questions: dict[int, Question] = {}
        self._analysed, self._stretch = analysed, stretch
        self._table = Table(replace(deal, hands=((),) * 4), rules)
        self._seats = {s: Seat(self._table, s, deal.hands[s]) for s in SEATS if deal.hands[s]}
        self._absent: set[int] = set()
        self._open: dict[int, Decision] = {}
        """By seat, the decisions whose outcome the events have yet to show."""
        self._riichi: Decision | None = None
        """The decision to declare, until its tile is discarded."""
        self._add_step(deal)
        for index in analysed:
            self.ask(index)

    def apply(self, event: Event, shown: Mapping[int, Sequence[Tile]] | None = None) -> None:
        """`shown` has the hidden hands that a result opens, each without a winning tile."""
        if type(event) is Connection:
            (self._absent.discard if event.online else self._absent.add)(event.seat)
        elif isinstance(event, Win | NoWin):
            self._close_decisions(event)
            self._add_result(event, shown or {})
        else:
            declarer = self._table.declaring if type(event) is Discard else None
            self._table.apply(Draw(event.seat, HIDDEN) if type(event) is Draw else event)
            for seat in self._seats.values():
                seat.apply(event)
            if is_step(event):
                self._close_decisions(event)
                self._add_step(event)
            if declarer is not None:  # A riichi changes the reading too much to wait a turn.
                for index in self._analysed:
                    self.ask(index)

    def ask_everyone(self) -> None:
        for index in self._analysed if self._table.tiles_left in self._stretch else ():
            if moves := self._seats[index].legal_moves():
                self.ask(index, moves)

    def ask(self, index: int, moves: Sequence[Move] = (), choice: Move | None = None) -> None:
        """For a seat's reading of the last step, with its opinion of any `moves`."""
        if self._table.tiles_left in self._stretch:
            self.questions[index] = Question(self._seats[index], moves, choice)

    @property
    def is_past_its_stretch(self) -> bool:
        return self._table.tiles_left < self._stretch.start and not self._open

    def take(self, index: int, reading: Reading) -> None:
        del self.questions[index]
        self.steps[-1]["readings"][index] = reading
        if self._riichi and index == self._table.declaring:
            reading["declared_at"] = len(self.steps) - 2
            if "cost" in self._riichi["candidates"][0]:  # It has weighed each tile already.
                reading.pop("decision", None)
        if "decision" in reading and index not in self._absent:
            self._open[index] = reading["decision"]

    def _add_step(self, event: Event) -> Step:
        table = self._table
        step: Step = {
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

    def _add_result(self, result: Win | NoWin, shown: Mapping[int, Sequence[Tile]]) -> None:
        # The table is not told of a result, as a second winner needs it as it stands.
        table, score = self._table, None
        table.turn_indicators()
        hands = {s: list(tiles) for s, tiles in shown.items() if s not in self._seats}
        if type(result) is Win:
            table.sticks = 0
            if result.hand and result.seat not in self._seats:
                hands[result.seat] = list(result.hand)
            seat, tsumo = self._seats.get(result.seat), result.seat == result.source
            if result.tile is None:
                result = replace(result, tile=seat.drawn if seat and tsumo else table.offered)
            concealed = seat.tiles[: -1 if tsumo else None] if seat else hands.get(result.seat)
            score = score_of(table, result, concealed) if concealed else None
        if result.deltas:
            table.scores = [a + b for a, b in zip(table.scores, result.deltas, strict=True)]
        step = self._add_step(result)
        step["score"] = score
        if isinstance(result, NoWin):
            step["by"] = seats_behind(table, result)
        else:
            step["pao"] = liable_seat(table, result.seat)
        if hands:
            step["shown"] = [[NAMES[t] for t in hands[s]] if s in hands else None for s in SEATS]

    def _close_decisions(self, event: Event) -> None:
        riichi, self._riichi = self._riichi, None
        for index, decision in list(self._open.items()):
            move = _played(index, event, self._table.turn, decision)
            decision["played"] = index_of(decision["candidates"], move) if move else None
            if type(move) is Riichi:
                self._riichi = decision
            _charge(decision)
            if type(event) is not Win or event.seat == index:  # A second win may follow.
                del self._open[index]
        if riichi and type(event) is Discard:
            riichi["riichi_tile"] = name = NAMES[event.tile]
            riichi["played"] = index_of(riichi["candidates"], Riichi(event.seat), name)
            _charge(riichi)


def _charge(decision: Decision) -> None:
    played = None if decision["played"] is None else decision["candidates"][decision["played"]]
    decision["cost"] = played.get("cost") if played else None
    decision["cost_kind"] = played.get("cost_kind") if played else None


def answer(analyst: Analyst, transcripts: Iterable[Transcript]) -> None:
    """Every open question of every transcript, in one batch."""
    asked = [(each, question) for each in transcripts for question in each.questions.values()]
    if asked:
        readings = analyst.read([question for _, question in asked])
        for (transcript, question), reading in zip(asked, readings, strict=True):
            transcript.take(question.seat.index, reading)


def _played(index: int, event: Event, turn: int, decision: Decision) -> Move | None:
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


def _truth(seat: Seat) -> Truth:
    waits = [NAMES[kind] for kind in kinds_in(seat.waits)]
    return {"shanten": seat.shanten, "waits": waits, "furiten": seat.furiten}
