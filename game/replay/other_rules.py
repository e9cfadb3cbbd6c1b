"""Looks for the words of `--rules` under which a game that fails would replay."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from machiyomi.game.record import Game
from machiyomi.game.rules import SITES, SWITCHES

_OF_PAYMENTS = (
    *("no-ippatsu", "no-ura-dora", "no-kan-dora", "no-kan-ura-dora", "kiriage-mangan"),
    *("no-double-wind-four-fu", "honba=1500", "honba=0", "honba=600", "honba=900"),
)
"""Tried first, and also in pairs, since one win may need two."""
_MOST_STEPS = 6


def words_that_mend(game: Game, sound_hands: Callable[[Game], int]) -> str | None:
    """`sound_hands` counts those before the first fault, and one more for the final scores."""
    header = game.header
    if header.ratings and header.room not in (None, "friendly", "tournament"):
        return None  # The rules of a ranked room are known.
    mended, words = replace(game, lines=None), []
    for _ in range(_MOST_STEPS):
        reached = sound_hands(mended)
        candidates = _candidates(mended, reached, sound_hands)
        further = {each: sound_hands(_under(mended, each)) for each in candidates}
        best = max(further, key=further.__getitem__, default=None)
        if best is None or further[best] <= reached:
            return None
        mended = _under(mended, best)
        words.append(best)
        if further[best] > len(game.hands):
            is_plain = any(game.rules == game.rules.changed(site) for site in SITES)
            return ",".join(words) if is_plain else mended.rules.words
    return None


def _candidates(game: Game, failing: int, sound_hands: Callable[[Game], int]) -> list[str]:
    """The words that mend the first fault."""
    part = _around_fault(game, failing, sound_hands)
    for choices in (dict.fromkeys((*_OF_PAYMENTS, *SWITCHES)), _combined()):
        tried = (words for words in choices if game.rules.changed(words) != game.rules)
        found = [words for words in tried if sound_hands(_under(part, words)) > len(part.hands)]
        if found:
            return found
    return []


def _around_fault(game: Game, failing: int, sound_hands: Callable[[Game], int]) -> Game:
    """The least of the game that shows the fault, since it is replayed for every word."""
    if failing == len(game.hands):
        return replace(game, hands=game.hands[-1:])
    alone = replace(game, hands=game.hands[failing : failing + 1], final_scores=None)
    if sound_hands(alone) == 0:
        return alone
    return replace(alone, hands=game.hands[failing - 1 : failing + 1])


def _combined() -> Iterator[str]:
    yield from map(",".join, combinations(_OF_PAYMENTS[:7], 2))
    yield "no-ippatsu,no-ura-dora,no-kan-dora"


def _under(game: Game, words: str) -> Game:
    return replace(game, rules=game.rules.changed(words))
