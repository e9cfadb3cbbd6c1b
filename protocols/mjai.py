"""A player's side of an mjai conversation, whatever carries it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from machiyomi.agent.explanation import write_move
from machiyomi.game.errors import MachiyomiError, MalformedLogError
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
    Win,
)
from machiyomi.game.mjai import Message, read_events, read_line, read_rules, write_event
from machiyomi.game.rules import Rules
from machiyomi.game.scoreboard import Scoreboard
from machiyomi.game.tiles import HIDDEN, NAMES, TILE_NAMED, Tile, in_order
from machiyomi.protocols.client import Client


class MjaiSession:
    """Give it every message; ask it to `react` whenever the server wants an answer."""

    def __init__(
        self,
        client: Client,
        index: int | None = None,
        rules: str | None = None,
        names_riichi_tile: bool = False,
    ) -> None:
        self.client = client
        self._names_riichi_tile = names_riichi_tile
        """As `pai` of `reach`, for front ends such as Akagi that play both in one step."""
        self._named: Discard | None = None
        self.index = index
        """The seat, once an argument, `start_game` or the one visible hand has told it."""
        self._rules = rules
        """The words of `--rules`, which override `start_game`."""
        self._scoreboard = Scoreboard()
        self._prompt: Event | None = None
        self._hints: Message = {}
        self._draws_are_hidden = False
        client.start_game(index or 0, Rules().changed(rules))

    def read(self, line: str) -> list[Message]:
        """The messages on a line, for `receive`. Raises MalformedLogError if it is not JSON."""
        with self._noting_faults():
            return read_line(line)

    def receive(self, message: Message) -> Event | None:
        """Raises MalformedLogError, leaving the hand as it was, if the message cannot be read."""
        board = self._scoreboard
        with self._noting_faults():
            is_deal = isinstance(message, dict) and message.get("type") == "start_kyoku"
            carried = {"scores": list(board.scores), "kyotaku": min(board.sticks, 99)}
            events = read_events(carried | message if is_deal else message)
        if message["type"] == "start_game":
            self._start_game(message)
        elif message["type"] in ("end_kyoku", "end_game"):
            self.client.view.seat = self._prompt = None
            board.apply(None, message.get("scores"))
        for event in events:
            self._find_seat(event)
            self.client.observe(event, _shown(event, message))
            board.apply(event, message.get("scores"))
            if type(event) is not NewDora:
                self._prompt, self._hints = event, message
            if not isinstance(event, NewDora | Riichi):
                self._named = None
        if message["type"] == "end_game":
            self.client.end_game(self._scoreboard.final())
        return events[-1] if events else None

    def react(self, request: Message | None = None) -> Message:
        """The answer to the last event, within the `possible_actions` of that or of `request`."""
        actions = _actions(self._hints if request is None else request)
        if not (moves := self.choices(request)):
            return _without_thought(actions or [])
        if self._named and self._named in moves and type(self._prompt) is Riichi:
            move: Move = self._named
        else:
            move = self.client.decide(moves)
        answer = write_move(move, self.client.view.index, self.client.seat)
        if type(move) is Riichi and self._names_riichi_tile:
            self._named = self.client.riichi_discard()
            answer["pai"] = NAMES[self._named.tile]
        same = [action for action in actions or () if action_key(action) == action_key(answer)]
        exact = (action for action in same if action.get("tsumogiri") == answer.get("tsumogiri"))
        return answer | next(exact, same[0] if same else {})

    def choices(self, request: Message | None = None) -> list[Move]:
        """The moves that `react` chooses among."""
        hints = self._hints if request is None else request
        moves = self._open_moves(requested=request is not None)
        if isinstance(banned := hints.get("cannot_dahai"), list):
            moves = [m for m in moves if type(m) is not Discard or NAMES[m.tile] not in banned]
        return moves if (actions := _actions(hints)) is None else self._listed(moves, actions)

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except MachiyomiError:
            self._scoreboard.miss()
            raise

    def _open_moves(self, requested: bool) -> list[Move]:
        prompt = self._prompt
        if self.client.seat is None:
            if type(prompt) is Draw and prompt.seat == self.index and prompt.tile != HIDDEN:
                return [Discard(prompt.seat, prompt.tile, True)]
            return []
        if requested or isinstance(prompt, Draw | Discard | Call | Riichi):
            return self.client.legal_moves()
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
        rules = read_rules(message).changed(self._rules)
        self.client.start_game(index or 0, rules, [str(name) for name in names])
        self.index, self._prompt, self._hints = index, None, {}
        self._scoreboard = Scoreboard(rules)

    def _find_seat(self, event: Event) -> None:
        if type(event) is Deal:
            visible = [seat for seat in SEATS if event.hands[seat]]
            self._sit(visible[0] if len(visible) == 1 else self.client.view.index)
        elif type(event) is Draw and self.index is None:
            if event.tile == HIDDEN:
                self._draws_are_hidden = True
            elif self._draws_are_hidden:
                self._sit(event.seat)

    def _sit(self, index: int) -> None:
        self.index = self.client.view.index = index


def _actions(hints: Message) -> list[Message] | None:
    listed = hints.get("possible_actions")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else None


def _shown(event: Event, message: Message) -> dict[int, tuple[Tile, ...]]:
    """The hands that the original server's `hora_tehais` and `tehais` reveal."""
    if type(event) is Win:
        hands = {event.seat: message.get("hora_tehais")}
    elif type(event) is NoWin and isinstance(tehais := message.get("tehais"), list):
        hands = dict(zip(SEATS, tehais, strict=False))
    else:
        return {}
    shown = {}
    for seat, names in hands.items():
        if isinstance(names, list) and 0 < len(names) <= 14:
            tiles = [TILE_NAMED.get(str(name), HIDDEN) for name in names]
            if type(event) is Win and len(tiles) % 3 == 2 and event.tile in tiles:
                tiles.remove(event.tile)
            if HIDDEN not in tiles:
                shown[seat] = in_order(tiles)
    return shown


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
