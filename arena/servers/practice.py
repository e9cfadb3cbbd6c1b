"""The games that the server hosts, whatever the visitor speaks."""

import json
import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from machiyomi.agent.interface import Agent
from machiyomi.arena.play import AgentPlayer
from machiyomi.common.files import write_text
from machiyomi.game.engine import Engine
from machiyomi.game.events import SEATS, Call, Deal, Discard, Event, Move, Pass, Scores
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.view import masked
from machiyomi.protocols.records import timestamp

log = logging.getLogger(__name__)
_PACES_BETWEEN_HANDS = 5


@dataclass
class Club:
    """What all of a server's games share."""

    opponent: Callable[[int], Agent]
    """Makes an agent for one seat, from a seed."""
    seed: int = 0
    rules: Rules = TENHOU
    """For protocols in which the visitor has no say."""
    patience: float = 30
    """Seconds that a visitor has for a move."""
    records: Path | None = None
    report: Callable[[str], object] = log.info
    pace: float = 0
    """Seconds before each discard and call is announced, so that a person can follow."""
    _games: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def open_game(self, name: str, rules: Rules) -> "Practice":
        """Each game has the next seed, and the visitor moves one seat on."""
        with self._lock:
            game = Practice(self, Engine(self.seed + self._games, rules), self._games % 4, name)
            self._games += 1
        return game


class Visitor(Protocol):
    def play(self, events: Sequence[Event], moves: Sequence[Move]) -> Move | None:
        """Pass on these unmasked events, and if there are `moves`, get the one chosen.

        None stands for an answer that was illegal, late or lost.
        """


class Practice:
    def __init__(self, club: Club, engine: Engine, seat: int, name: str) -> None:
        self.club, self.engine, self.seat = club, engine, seat
        self.names = [name if each == seat else f"bot {each}" for each in SEATS]
        self.scores: Scores | None = None
        """The final scores, from the last step on."""
        self._defaulted = 0
        self._dealt = False
        self._bots = {
            each: AgentPlayer(club.opponent(4 * engine.seed + each))
            for each in SEATS
            if each != seat
        }
        for each, bot in self._bots.items():
            bot.start(each, engine.rules)

    def advance(self, visitor: Visitor) -> None:
        """One step of the game. For a visitor who makes no move, it discards or passes."""
        engine = self.engine
        events, moves = engine.new_events(), engine.legal_moves(self.seat)
        for seat, bot in self._bots.items():
            for event in events:
                bot.see(masked(event, seat))
        if engine.final_scores is not None:
            self._finish(engine.final_scores)
        choice = visitor.play(events, moves)
        chosen = {seat: bot.move() for seat, bot in self._bots.items() if seat in engine.waiting}
        if moves:
            self._defaulted += choice is None
            chosen[self.seat] = choice or max(moves, key=_passivity)
        engine.step(chosen)

    def pause_before(self, event: Event) -> None:
        """A visitor calls this before it passes on an event."""
        if isinstance(event, Discard | Call):
            time.sleep(self.club.pace)
        elif type(event) is Deal:
            time.sleep(self.club.pace * _PACES_BETWEEN_HANDS * self._dealt)
            self._dealt = True

    def _finish(self, scores: Scores) -> None:
        self.scores, path = scores, None
        if self.club.records:
            path = str(self.club.records / f"{timestamp()}-seed{self.engine.seed}.xml")
            try:
                write_text(Path(path), write_mjlog(self.engine.game(self.names)))
            except OSError as error:
                log.error("cannot save the game as %s: %s", path, error.strerror)
                path = None
        result = {"seed": self.engine.seed, "seat": self.seat, "scores": scores}
        self.club.report(json.dumps(result | {"defaulted": self._defaulted, "record": path}))


def _passivity(move: Move) -> tuple[bool, bool]:
    return isinstance(move, Pass | Discard), type(move) is Discard and move.tsumogiri
