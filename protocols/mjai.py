"""A player's side of an mjai conversation, whatever carries it."""

from collections.abc import Sequence

from machiyomi.game.errors import MalformedLogError
from machiyomi.game.events import (
    SEATS,
    Call,
    Deal,
    Discard,
    Draw,
    Event,
    Move,
    NewDora,
    NoWin,
    Pass,
    Riichi,
    RiichiAccepted,
    Rules,
    Scores,
    Win,
)
from machiyomi.game.formats.mjai import Message, read_event, read_rules, write_event
from machiyomi.game.seat import Seat
from machiyomi.game.settlement import final_scores
from machiyomi.game.tiles import HIDDEN, NAMES
from machiyomi.protocols.client import Client

_START_SCORES = (25000,) * 4


class MjaiSession:
    """Give it every message; ask it to `react` whenever the server wants an answer."""

    def __init__(self, player: Client, index: int | None = None) -> None:
        self.player = player
        self.index = index
        """The seat, once an argument, `start_game` or the one visible hand has told it."""
        self.scores: Scores = _START_SCORES
        """Kept for servers whose `start_kyoku` has none."""
        self._prompt: Event | None = None
        self._hints: Message = {}
        self._draws_are_hidden = False
        player.start_game(index or 0, Rules())

    def receive(self, message: Message) -> Event | None:
        """Raises MalformedLogError, having changed nothing, if the message cannot be read."""
        if isinstance(message, dict) and message.get("type") == "start_kyoku":
            message = {"scores": list(self.scores)} | message
        event = read_event(message)
        if message["type"] == "start_game":
            self._start_game(message)
        elif message["type"] in ("end_kyoku", "end_game"):
            self.player.view.seat = self._prompt = None
        if event is not None:
            self._find_seat(event)
            self.player.observe(event)
            if type(event) is not NewDora:
                self._prompt, self._hints = event, message
        self._count_scores(event, message.get("scores"))
        return event

    def react(self, request: Message | None = None) -> Message:
        """The answer to the last event, within the `possible_actions` of that or of `request`."""
        hints = self._hints if request is None else request
        listed = hints.get("possible_actions")
        actions = [a for a in listed if isinstance(a, dict)] if isinstance(listed, list) else None
        moves = self._open_moves(requested=request is not None)
        if isinstance(banned := hints.get("cannot_dahai"), list):
            moves = [m for m in moves if type(m) is not Discard or NAMES[m.tile] not in banned]
        if actions is not None:
            moves = self._listed(moves, actions)
        if not moves:
            return _without_thought(actions or [])
        answer = write_move(self.player.decide(moves), self.player.view.index, self.player.seat)
        same = [action for action in actions or () if action_key(action) == action_key(answer)]
        exact = (action for action in same if action.get("tsumogiri") == answer.get("tsumogiri"))
        return answer | next(exact, same[0] if same else {})

    def final_scores(self) -> Scores:
        """Points missing from the total are sticks left on the table."""
        return final_scores(self.scores, max(0, sum(_START_SCORES) - sum(self.scores)) // 1000)

    def _open_moves(self, requested: bool) -> list[Move]:
        prompt = self._prompt
        if self.player.seat is None:
            if type(prompt) is Draw and prompt.seat == self.index and prompt.tile != HIDDEN:
                return [Discard(prompt.seat, prompt.tile, True)]
            return []
        if requested or isinstance(prompt, Draw | Discard | Call | Riichi):
            return self.player.legal_moves()
        return []

    def _listed(self, moves: list[Move], actions: Sequence[Message]) -> list[Move]:
        """mjsonp lists only what is on offer besides a discard or a pass; RiichiLab lists all."""
        keys = {action_key(action) for action in actions}
        types = {key[0] for key in keys}
        always = (Pass,) if "dahai" in types else (Pass, Discard)
        kept = [m for m in moves if type(m) in always or action_key(write_event(m)) in keys]
        if "hora" in types and not any(type(move) is Win for move in kept):
            return []  # The server knows of a win that our rules do not: take it unasked.
        return kept

    def _start_game(self, message: Message) -> None:
        index, names = message.get("id", self.index), message.get("names")
        if index is not None and (type(index) is not int or index not in SEATS):
            raise MalformedLogError(f"cannot read start_game: {index!r} is not a seat")
        if not isinstance(names, list) or len(names) != 4:
            names = [""] * 4
        self.player.start_game(index or 0, read_rules(message), [str(name) for name in names])
        self.index, self.scores, self._prompt, self._hints = index, _START_SCORES, None, {}

    def _find_seat(self, event: Event) -> None:
        if type(event) is Deal:
            visible = [seat for seat in SEATS if event.hands[seat]]
            self._sit(visible[0] if len(visible) == 1 else self.player.view.index)
        elif type(event) is Draw and self.index is None:
            if event.tile == HIDDEN:
                self._draws_are_hidden = True
            elif self._draws_are_hidden:
                self._sit(event.seat)

    def _sit(self, index: int) -> None:
        self.index = self.player.view.index = index

    def _count_scores(self, event: Event | None, stated: object) -> None:
        if isinstance(stated, list) and [type(score) for score in stated] == [int] * 4:
            self.scores = tuple(stated)
        elif type(event) is RiichiAccepted:
            self.scores = tuple(self.scores[s] - 1000 * (s == event.seat) for s in SEATS)
        elif isinstance(event, Win | NoWin) and event.deltas:
            self.scores = tuple(a + b for a, b in zip(self.scores, event.deltas, strict=True))


def write_move(move: Move, index: int, seat: Seat | None) -> Message:
    """A move with the fields that servers want of an answer, though not of an event."""
    message = write_event(move)
    if type(move) is NoWin:
        message["actor"] = index
    elif type(move) is Win and seat is not None:
        tile = seat.drawn if move.source == index else seat.table.offered
        if tile is not None:
            message["pai"] = NAMES[tile]
    return message


def action_key(action: Message) -> tuple[str, ...]:
    """What tells one action from another. Servers differ in which other fields they give."""
    type_, consumed = str(action.get("type")), action.get("consumed")
    if type_ in ("dahai", "kakan"):
        return type_, str(action.get("pai"))
    if type_ in ("chi", "pon", "ankan") and isinstance(consumed, list):
        return type_, *sorted(map(str, consumed))
    return (type_,)


def _without_thought(actions: Sequence[Message]) -> Message:
    by_type = {str(action.get("type")): action for action in actions}
    return dict(by_type.get("hora") or by_type.get("dahai") or {"type": "none"})
