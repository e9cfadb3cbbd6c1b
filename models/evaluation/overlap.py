"""Whether a bundle has learnt from the games that it is scored on."""

import json
import logging
from collections.abc import Iterable

import numpy as np

from machiyomi.agent.bundle import Bundle, BundleError
from machiyomi.models.training.corpus import Piece

log = logging.getLogger(__name__)

GAMES_FILE = "games.json"
"""The member of a bundle that lists the ids of the games that it was trained or validated on."""


def games_file(games: Iterable[int]) -> bytes:
    return json.dumps(sorted(set(games)), separators=(",", ":")).encode()


def listed_games(bundle: Bundle) -> list[int] | None:
    """None for a bundle that has no such list."""
    if GAMES_FILE not in bundle.files:
        return None
    try:
        return [int(game) for game in json.loads(bundle.files[GAMES_FILE])]
    except (TypeError, ValueError) as error:
        raise BundleError(f"{bundle.path}: damaged bundle: {GAMES_FILE}: {error}") from error


def games_learnt_from(bundle: Bundle, pieces: list[Piece]) -> int | None:
    """How many of those games, with a warning if any. None if that cannot be told."""
    listed = listed_games(bundle)
    if listed is None:
        log.info("%s does not list its training games, so they may be among these", bundle.path)
        return None
    games = np.concatenate([piece.games for piece in pieces])
    if count := int(np.isin(games, listed).sum()):
        log.warning(
            "warning: %s of these %s games were in the training data of %s, "
            "so it will do better on them than on new games",
            *(f"{count:,}", f"{len(games):,}", bundle.path),
        )
    return count
