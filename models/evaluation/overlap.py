"""Whether a bundle has learnt from the games that it is scored on."""

import json
import logging
from dataclasses import dataclass

import numpy as np

from machiyomi.agent.bundle import Bundle, BundleError
from machiyomi.models.training.corpus import Corpus, Piece, pieces_of

log = logging.getLogger(__name__)

GAMES_FILE = "games.json"


@dataclass(frozen=True)
class TrainingGames:
    """The ids of the games that models were trained or validated on."""

    games: frozenset[int] = frozenset()
    complete: bool = False
    """False if weights came from models whose games are not known."""

    @classmethod
    def of_corpus(cls, corpus: Corpus) -> "TrainingGames":
        pieces = pieces_of(corpus.folder, range(corpus.split.test, 100))
        return cls(frozenset(game for piece in pieces for game in piece.games.tolist()), True)

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> "TrainingGames":
        try:
            return cls.loads(bundle.files[GAMES_FILE]) if GAMES_FILE in bundle.files else cls()
        except (KeyError, TypeError, ValueError) as error:
            raise BundleError(f"{bundle.path}: damaged bundle: {GAMES_FILE}: {error}") from error

    @classmethod
    def loads(cls, content: bytes) -> "TrainingGames":
        stored = json.loads(content)
        return cls(frozenset(map(int, stored["games"])), bool(stored["complete"]))

    def dumps(self) -> bytes:
        stored = {"complete": self.complete, "games": sorted(self.games)}
        return json.dumps(stored, separators=(",", ":")).encode()

    def __or__(self, other: "TrainingGames") -> "TrainingGames":
        return TrainingGames(self.games | other.games, self.complete and other.complete)


def games_learnt_from(bundle: Bundle, pieces: list[Piece], label: str = "bundle") -> int | None:
    """How many of those games, with a warning if any. None if that cannot be told."""
    known, games = TrainingGames.of_bundle(bundle), np.concatenate([x.games for x in pieces])
    if count := len(known.games.intersection(games.tolist())):
        log.warning(
            "warning: %s of these %s games were in the training data of the %s, "
            "so it does better on them than it would on new games",
            *(f"{count:,}", f"{len(games):,}", label),
        )
    elif not known.complete:
        log.info("the %s does not list its training games: some may be among these", label)
        return None
    return count
