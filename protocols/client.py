"""An agent at a table. Every protocol plays through this, and nothing here can stop a game."""

import logging
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from machiyomi.agent.interface import Agent
from machiyomi.agent.simple import GreedyAgent
from machiyomi.game.events import Deal, Discard, Event, Move, Riichi, Scores
from machiyomi.game.rules import Rules
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import Tile
from machiyomi.game.view import View, masked

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decision:
    moves: Sequence[Move]
    choice: Move


@dataclass(frozen=True)
class GameOver:
    scores: Scores
    """With the sticks that were left on the table."""


Observer: TypeAlias = Callable[["Client", Event | Decision | GameOver], None]
"""Called after each event has been applied, after each choice, and with the final scores."""


class Client:
    """Its state follows the events that it observes, never its own choices."""

    def __init__(self, agent: Agent, observer: Observer | None = None) -> None:
        self.agent = agent
        self.observer = observer
        self.start_game(0, Rules())

    def start_game(self, index: int, rules: Rules, names: Sequence[str] = ("",) * 4) -> None:
        self.view = View(index, rules)
        self.names = tuple(names)
        self.events: list[Event] = []
        """The game so far, with other seats' tiles hidden."""
        self.shown: dict[int, tuple[Tile, ...]] = {}
        """Concealed tiles revealed with this hand's result, by seat, without a winning tile."""
        self.over = False
        self.final_scores: Scores | None = None
        """None until the game is over, and then too if they could not be read."""
        self._ahead: tuple[Event, Decision] | None = None

    def end_game(self, scores: Scores | None) -> None:
        self.over, self.final_scores = True, scores
        if scores:
            self._tell(GameOver(scores))

    @property
    def seat(self) -> Seat | None:
        """None before the first deal, and in a hand whose events did not add up."""
        return self.view.seat

    def observe(self, event: Event, shown: Mapping[int, tuple[Tile, ...]] | None = None) -> None:
        event = masked(event, self.view.index)
        if draw := self.view.missing_draw(event):
            self.observe(draw)
        if type(event) is Deal:
            self.shown, self._ahead = {}, None
        self.shown.update(shown or {})
        self.events.append(event)
        try:
            self.view.apply(event)
        except Exception as error:
            self._lose_hand(error)
        self._tell(event)
        if self._ahead and self._ahead[0] == event:
            self._tell(self._ahead[1])
            self._ahead = None
        elif type(event) is Discard:  # The seat has played something else.
            self._ahead = None

    def legal_moves(self) -> list[Move]:
        try:
            return self.view.legal_moves()
        except Exception as error:
            self._lose_hand(error)
            return []

    def decide(self, moves: Sequence[Move], after: Event | None = None) -> Move:
        """The agent's choice among `moves`, or a legal stand-in if it has none.

        If the choice is made ahead of an event that it comes `after`, the observer hears of the
        event first.
        """
        seat = self.seat
        if seat is None:
            return moves[-1]
        try:
            choice = self.agent.choose(seat, tuple(moves))
            if choice not in moves:
                raise ValueError(f"{choice!r} is not a legal move")
        except Exception as error:
            choice = _stand_in(seat, moves)
            name = type(self.agent).__name__
            log.warning("%s failed (%s); playing %s", name, _describe(error), choice)
        if after is None:
            self._tell(Decision(moves, choice))
        else:
            self._ahead = after, Decision(moves, choice)
        return choice

    def riichi_discard(self) -> Discard:
        """The tile to go with a riichi that the agent has chosen, before it is declared."""
        seat = self.seat
        assert seat
        seat.table.declaring = seat.index
        discard = self.decide(seat.discards(), after=Riichi(seat.index))
        seat.table.declaring = None  # Until the server says so.
        assert type(discard) is Discard
        return discard

    def _lose_hand(self, error: Exception) -> None:
        self.view.seat = None
        log.warning("lost track of the hand (%s); discarding every draw until the next", error)

    def _tell(self, happening: Event | Decision | GameOver) -> None:
        if self.observer is not None:
            try:
                self.observer(self, happening)
            except Exception as error:
                log.warning("the observer failed (%s)", _describe(error))


def _stand_in(seat: Seat, moves: Sequence[Move]) -> Move:
    try:
        choice = GreedyAgent().choose(seat, moves)
    except Exception:  # The agent may have damaged the seat.
        return moves[-1]
    return choice if choice in moves else moves[-1]


def _describe(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error}, at {Path(frame.filename).name}:{frame.lineno}"
