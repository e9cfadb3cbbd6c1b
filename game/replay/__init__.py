"""Replays a log, and proves it against the rules and its own results."""

from machiyomi.common.errors import require_type
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.record import Game
from machiyomi.game.replay.hand import Replay, replayed
from machiyomi.game.replay.other_rules import words_that_mend
from machiyomi.game.replay.whole_game import replays

__all__ = ["Replay", "replayed", "replays", "verify"]


def verify(game: Game) -> None:
    """If the game fails only for its rules, the error names the words that make it replay."""
    require_type(game, Game, "a game")
    try:
        for replay, events in replays(game, lazy=True):
            for event in events:
                replay.apply(event)
    except IllegalEventError as error:
        if words := words_that_mend(game):
            raise IllegalEventError(f"{error}; it replays with --rules {words}") from None
        raise
