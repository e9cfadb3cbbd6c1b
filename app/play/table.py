"""What the player can do with a game that the library keeps. It all runs on the bot's thread."""

import logging
import secrets
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypedDict

from machiyomi.agent.levels import Level
from machiyomi.analysis.decisions import index_of, ranked
from machiyomi.analysis.schema import NEAR_TIE, Candidate
from machiyomi.app import library
from machiyomi.app.context import Context
from machiyomi.app.play.bots import adviser, opponent
from machiyomi.app.play.play_on import play_on
from machiyomi.app.play.saved import SavedGame
from machiyomi.app.play.session import Session
from machiyomi.app.play.view import GameView, view_of
from machiyomi.app.position.logged import Origin, logged_decision
from machiyomi.common.translation import Language
from machiyomi.game.engine import IllegalMoveError
from machiyomi.game.events import SEATS
from machiyomi.game.mjai import write_mjai
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import NAMES


class Slot(StrEnum):
    """The library keeps one of each, so playing on from a review leaves a game in play alone."""

    GAME = library.GAME
    PLAY_ON = library.PLAY_ON


class Objection(TypedDict):
    """To a move that a review would call a mistake."""

    chosen: Candidate
    best: Candidate


class StaleError(Exception):
    """The request does not fit the game as it stands, as when another tab has moved."""


@dataclass(frozen=True)
class PlayTable:
    context: Context
    slot: Slot
    language: Language

    def view(self) -> GameView | None:
        session = self._resumed()
        return view_of(session) if session else None

    def start(self, rules: Rules, level: Level) -> GameView:
        if (session := self._resumed()) and not session.is_over:
            raise StaleError
        return self._keep(self._session(SavedGame(rules.words, level, secrets.choice(SEATS))))

    def play_on(self, origin: Origin, again: bool, new_wall: bool) -> GameView:
        if not again and (session := self._resumed()) and session.saved.origin == origin:
            return view_of(session)
        decision = logged_decision(self.context.library, origin)
        saved = play_on(decision, Level.STANDARD, new_wall, adviser(self.context).threats)
        return self._keep(self._session(replace(saved, origin=origin)))

    def move(self, moment: str, number: int, teach: bool) -> GameView | Objection:
        """In teaching mode a mistake is not played, so taking it back shows no later tile."""
        session = self._at(moment)
        if number >= len(options := session.options):
            raise StaleError
        option = options[number]
        if teach and len(options) > 1:
            found = self._candidates(session)
            tile = NAMES[option.discard.tile] if option.discard else None
            place = index_of(found, option.move, tile)
            if place is not None and found[place]["cost"] >= NEAR_TIE:
                return {"chosen": found[place], "best": found[0]}
        session.play(option)
        return self._keep(session)

    def hint(self, moment: str) -> list[Candidate]:
        session = self._at(moment)
        if not session.moves:
            raise StaleError
        return self._candidates(session)

    def take_back(self, moment: str) -> GameView:
        session = self._at(moment)
        if not session.can_take_back:
            raise StaleError
        session.take_back()
        return self._keep(session)

    def next_hand(self, moment: str) -> GameView:
        session = self._at(moment)
        if session.moves or session.is_over:
            raise StaleError
        session.next_hand()
        return self._keep(session)

    def leave(self) -> None:
        """The finished hands of a game that is given up still go to the library."""
        if session := self._resumed():
            self._send_to_library(session)
        self.context.library.save(self.slot, None)

    def _candidates(self, session: Session) -> list[Candidate]:
        return ranked(adviser(self.context), [(session.seat, session.moves)], self.language)[0]

    def _resumed(self) -> Session | None:
        text = self.context.library.saved(self.slot)
        try:
            return self._session(SavedGame.from_json(text)) if text else None
        except IllegalMoveError as error:  # A corrected rule must not bar every later game.
            logging.getLogger(__name__).warning("the saved game cannot be resumed: %s", error)
            return None

    def _session(self, saved: SavedGame) -> Session:
        return Session(saved, opponent(Level(saved.level), self.context.bundle))

    def _at(self, moment: str) -> Session:
        session = self._resumed()
        if not session or session.saved.moment != moment:
            raise StaleError
        return session

    def _keep(self, session: Session) -> GameView:
        if session.is_over:
            self._send_to_library(session)
        session.saved.moment = secrets.token_hex(8)
        self.context.library.save(self.slot, session.saved.to_json())
        return view_of(session)

    def _send_to_library(self, session: Session) -> None:
        """A game that was played on from a review is partly a copy, and stays out."""
        saved = session.saved
        names = ["You" if seat == saved.seat else f"{saved.level} {seat}" for seat in SEATS]
        game = session.engine.game(names)
        if game.hands and not (saved.origin or saved.review):
            log = write_mjai(game)
            saved.review = self.context.library.add_played(log, saved.rules, saved.seat)
