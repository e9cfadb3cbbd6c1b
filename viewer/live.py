"""Follows a bot's games for the live view.

The playing thread only appends to a list. Analysis waits until a browser asks for it, and runs in
that request's thread, on a model and a seat of its own.
"""

import logging
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from machiyomi.agent.levels import Level
from machiyomi.agent.standard import StandardAgent
from machiyomi.analysis.analyst import Analyst
from machiyomi.analysis.review import document
from machiyomi.analysis.schema import ReviewedHand
from machiyomi.analysis.transcript import Transcript, answer
from machiyomi.game.events import Deal, Event, NoWin, Scores, Win
from machiyomi.game.record import hand_name
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import Tile
from machiyomi.protocols.client import Client, Decision, GameOver
from machiyomi.viewer.page import page_json

log = logging.getLogger(__name__)
GAMES_KEPT = 20


class Known(NamedTuple):
    """What a page has of one game."""

    happenings: int
    finished_hands: int


class News(TypedDict):
    game: str
    number: int
    started: float
    seen: int
    first_hand: int
    review: str
    """From `first_hand` on. It is JSON already, since the steps go on changing."""


class _Result(NamedTuple):
    event: Win | NoWin
    shown: Mapping[int, Sequence[Tile]]


@dataclass
class _Game:
    events: list[Event]
    """The player's own list. A new one marks a new game."""
    seat: int
    rules: Rules
    names: tuple[str, ...]
    number: int
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:8])
    started: float = field(default_factory=time.time)
    inbox: list[Event | _Result | Decision | GameOver] = field(default_factory=list)
    taken: int = 0
    hands: list[ReviewedHand] = field(default_factory=list)
    transcript: Transcript | None = None
    final_scores: Scores | None = None


class Watcher:
    """An observer for `Client`. `bot` is the level that plays, or the name of a user's agent."""

    def __init__(self, model: StandardAgent, bot: str) -> None:
        self._analyst = Analyst(model)
        self._bot = bot
        self._is_the_model = bot in (Level.STANDARD, Level.SEARCH)
        self._games: tuple[_Game, ...] = ()
        self._analysing = threading.Lock()

    def __call__(self, player: Client, happening: Event | Decision | GameOver) -> None:
        game, view = self._games[-1] if self._games else None, player.view
        if game is None or game.events is not player.events or game.seat != view.index:
            number = game.number + 1 if game else 1
            game = _Game(player.events, view.index, view.rules, player.names, number)
            self._games = (*self._games, game)[-GAMES_KEPT:]
        if isinstance(happening, Win | NoWin):
            game.inbox.append(_Result(happening, dict(player.shown)))
        else:
            game.inbox.append(happening)

    def news(self, known: Mapping[str, Known]) -> News | None:
        """What a page lacks of one game; None if nothing. A new page gets the latest game first,
        and any other the oldest, so that it has a game's end before the next one's start."""
        games = self._games
        for game in games if any(each.id in known for each in games) else reversed(games):
            seen, first = known.get(game.id, (0, 0))
            if seen == len(game.inbox):
                continue
            with self._analysing:
                for happening in game.inbox[game.taken :]:
                    game.taken += 1
                    self._take(game, happening)
                bot = self._bot if self._is_the_model else Level.STANDARD.value
                review = document(game.hands, game.names, [game.seat], "", bot, game.final_scores)
                review |= {"hands": game.hands[first:], "self_review": self._is_the_model}
                return {
                    "game": game.id,
                    "number": game.number,
                    "started": game.started,
                    "seen": game.taken,
                    "first_hand": first,
                    "review": page_json(review),
                }
        return None

    def _take(self, game: _Game, happening: Event | _Result | Decision | GameOver) -> None:
        try:
            if isinstance(happening, GameOver):
                game.final_scores = happening.scores
            elif isinstance(happening, Deal):
                game.transcript = Transcript(happening, game.rules, [game.seat])
                if game.hands and game.hands[-1]["name"] == hand_name(happening):
                    game.hands.pop()  # After a reconnection, the server tells the hand again.
                game.hands.append(game.transcript.hand)
            elif game.transcript is None:
                return
            elif isinstance(happening, Decision):
                choice = happening.choice if self._is_the_model else None
                game.transcript.ask(game.seat, happening.moves, choice)
            elif isinstance(happening, _Result):
                game.transcript.apply(*happening)
            else:
                game.transcript.apply(happening)
            if game.transcript:
                answer(self._analyst, [game.transcript])
        except Exception as error:  # A server can send anything, and the next hand may be sound.
            game.transcript = None
            log.warning("the live view skips the rest of this hand (%s)", error)
