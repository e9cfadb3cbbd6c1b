"""A saved game on the engine, between one of the player's moves and the next."""

from collections.abc import Mapping
from typing import NamedTuple

from machiyomi.agent.interface import Agent, choose_batch
from machiyomi.app.play.saved import SavedGame
from machiyomi.game.engine import Engine, HandEngine
from machiyomi.game.events import Discard, Move, Pass, Riichi
from machiyomi.game.mjai import Message, read_event, write_event
from machiyomi.game.rules import TENHOU
from machiyomi.game.seat import Seat


class Option(NamedTuple):
    """A riichi comes with its discard, so that the player can still back out while choosing it."""

    move: Move
    discard: Discard | None = None


class Session:
    """Each change goes to `saved` as well, and leaves the bots with nothing to do."""

    def __init__(self, saved: SavedGame, bot: Agent) -> None:
        self.saved, self._bot = saved, bot
        self._replay()
        self._let_bots_play()

    @property
    def seat(self) -> Seat:
        return self.hand.seats[self.saved.seat]

    @property
    def moves(self) -> list[Move]:
        """The player's. There are none once the hand has ended."""
        return self.hand.moves.get(self.saved.seat, [])

    @property
    def options(self) -> list[Option]:
        options = [Option(move) for move in self.moves if type(move) is not Riichi]
        if (riichi := Riichi(self.saved.seat)) in self.moves:
            declared = self.hand.copy()
            declared.step({riichi.seat: riichi})
            options += [Option(riichi, each) for each in declared.seats[riichi.seat].discards()]
        return options

    @property
    def is_over(self) -> bool:
        return self.engine.final_scores is not None

    @property
    def can_take_back(self) -> bool:
        return bool(self._choices) and not self.saved.review

    def play(self, option: Option) -> None:
        for move in filter(None, option):
            self._step(self._bots_moves() | {self.saved.seat: move})
        self._let_bots_play()

    def take_back(self) -> None:
        """To the player's latest choice in this hand."""
        del self.saved.hands[-1][self._choices[-1] :]
        self._replay()

    def next_hand(self) -> None:
        self.saved.hands.append([])
        self._begin_hand()
        self._let_bots_play()

    def _replay(self) -> None:
        saved, rules = self.saved, TENHOU.changed(self.saved.rules)
        self.engine = Engine(saved.seed, rules)
        if start := saved.opening:
            counters = start.round, start.honba, start.sticks
            self.engine.hand = HandEngine(start.wall, *counters, tuple(start.scores), rules)
        for number, steps in enumerate(saved.hands):
            self._begin_hand()
            fixed = start.steps if start and number == 0 else 0
            for place, step in enumerate(steps):
                if place >= fixed:
                    self._note_choice(place)
                self.engine.step(dict(map(_read_move, self.hand.moves, step)))

    def _begin_hand(self) -> None:
        # The engine deals as soon as a hand ends, and the player has yet to see the result.
        self.hand = self.engine.hand
        self._choices: list[int] = []

    def _note_choice(self, place: int) -> None:
        follows_riichi = self.hand.table.declaring is not None and bool(self._choices)
        if len(self.moves) > 1 and not follows_riichi:
            self._choices.append(place)

    def _step(self, chosen: Mapping[int, Move]) -> None:
        steps = self.saved.hands[-1]
        self._note_choice(len(steps))
        steps.append([write_event(chosen[seat]) for seat in self.hand.moves])
        self.engine.step(chosen)

    def _let_bots_play(self) -> None:
        while self.hand.moves and not self.moves:
            self._step(self._bots_moves())

    def _bots_moves(self) -> dict[int, Move]:
        hand = self.hand
        seats = [seat for seat in hand.moves if seat != self.saved.seat]
        decisions = [(hand.seats[seat], hand.moves[seat]) for seat in seats]
        return dict(zip(seats, choose_batch(self._bot, decisions), strict=True)) if seats else {}


def _read_move(seat: int, message: Message) -> tuple[int, Move]:
    event = read_event(message)
    return seat, event if isinstance(event, Move) else Pass(seat)
