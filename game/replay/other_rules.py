"""Looks for the words of `--rules` under which a game that fails would replay."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from machiyomi.game.errors import IllegalEventError
from machiyomi.game.record import Game
from machiyomi.game.replay.whole_game import replays
from machiyomi.game.rules import SITES, SWITCHES

_OF_PAYMENTS = (
    *("no-ippatsu", "no-ura-dora", "no-kan-dora", "no-kan-ura-dora", "kiriage-mangan"),
    *("no-double-wind-four-fu", "honba=1500", "honba=0", "honba=600", "honba=900"),
)
"""Tried first, and also in pairs, since one win may need two."""
_COMBINED = (
    *map(",".join, combinations(_OF_PAYMENTS[:7], 2)),
    "no-ippatsu,no-ura-dora,no-kan-dora",
)
_MOST_STEPS = 6


def words_that_mend(game: Game) -> str | None:
    header = game.header
    if header.ratings and header.room not in (None, "friendly", "tournament"):
        return None  # The rules of a ranked room are known.
    mended, words = replace(game, lines=None), []
    for _ in range(_MOST_STEPS):
        reached = _sound_hands(mended)
        candidates = _candidates(mended, reached)
        further = {each: _sound_hands(_under(mended, each)) for each in candidates}
        best = max(further, key=further.__getitem__, default=None)
        if best is None or further[best] <= reached:
            return None
        mended = _under(mended, best)
        words.append(best)
        if further[best] > len(game.hands):
            is_plain = any(game.rules == game.rules.changed(site) for site in SITES)
            return ",".join(words) if is_plain else mended.rules.words
    return None


def _sound_hands(game: Game) -> int:
    """How many come before the first fault. The final scores count as one more."""
    count = 0
    with suppress(IllegalEventError):
        for replay, events in replays(game, lazy=True):
            for event in events:
                replay.apply(event)
            count += 1
        count += 1
    return count


def _candidates(game: Game, failing: int) -> list[str]:
    """The words that mend the first fault."""
    part = _around_fault(game, failing)
    for choices in (dict.fromkeys((*_OF_PAYMENTS, *SWITCHES)), _COMBINED):
        tried = (words for words in choices if game.rules.changed(words) != game.rules)
        found = [words for words in tried if _sound_hands(_under(part, words)) > len(part.hands)]
        if found:
            return found
    return []


def _around_fault(game: Game, failing: int) -> Game:
    """The least of the game that shows the fault, since it is replayed for every word."""
    if failing == len(game.hands):
        return replace(game, hands=game.hands[-1:])
    alone = replace(game, hands=game.hands[failing : failing + 1], final_scores=None)
    if _sound_hands(alone) == 0:
        return alone
    return replace(alone, hands=game.hands[failing - 1 : failing + 1])


def _under(game: Game, words: str) -> Game:
    return replace(game, rules=game.rules.changed(words))
