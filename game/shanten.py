"""Shanten and useful tiles by table look-up, for compiled code. `game/hand.py` is Python's way in.

Tiles are held as a *bitboard*: four masks, of the kinds with at least one, two, three and four
copies. A suit matters only through its *profile*: how many tiles it lacks for 0-4 sets, without
and with a pair. There are few profiles, so two suits merge by table, and two halves give shanten.
"""

from functools import cache
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from machiyomi.common.compiling import constant, popcount, subroutine
from machiyomi.game.tiles import EAST, KINDS, TERMINALS_AND_HONOURS, Kind, Mask, mask_of

Bitboard: TypeAlias = tuple[Mask, Mask, Mask, Mask]
_Array: TypeAlias = NDArray[Any]

ALL = mask_of(KINDS)
ORPHANS = mask_of(TERMINALS_AND_HONOURS)
HONOURS = mask_of(range(EAST, 34))
SUIT = mask_of(range(9))
FAR = 9
"""The shanten of a form that the melds rule out."""

# A suit's key has its four low ranks, in base 5, in the low 16 bits, and the other five above.
_STEP = np.array([5**rank if rank < 4 else 5 ** (rank - 4) << 16 for rank in range(9)])
_KEY = (np.arange(512)[:, None] >> np.arange(9) & 1) @ _STEP
_HONOUR_KEY = 5**5 << 16
# Low parts are numbered by size, so that the table need hold no suit of over 14 tiles.
_SIZE = (np.arange(5**5)[:, None] // 5 ** np.arange(5) % 5).sum(1)
_LOW = _SIZE[: 5**4].argsort(kind="stable").argsort()
_LOWS = (_SIZE[: 5**4] + np.append(_SIZE, _SIZE[: 5**3])[:, None] <= 14).sum(1)
_HIGH = _LOWS.cumsum() - _LOWS


@subroutine
def bitboard(counts: Any) -> Bitboard:
    one = two = three = four = 0
    for kind in range(34):
        one |= (counts[kind] > 0) << kind
        two |= (counts[kind] > 1) << kind
        three |= (counts[kind] > 2) << kind
        four |= (counts[kind] > 3) << kind
    return one, two, three, four


@subroutine
def plus(tiles: Bitboard, kinds: Mask) -> Bitboard:
    """With one more copy of each of `kinds`."""
    one, two, three, four = tiles
    return one | kinds, two | one & kinds, three | two & kinds, four | three & kinds


@subroutine
def minus(tiles: Bitboard, kinds: Mask) -> Bitboard:
    one, two, three, four = tiles
    return one & (two | ~kinds), two & (three | ~kinds), three & (four | ~kinds), four & ~kinds


@subroutine
def copies(tiles: Bitboard, kinds: Mask) -> int:
    """How many of `tiles` are of these kinds."""
    one, two, three, four = tiles
    low = popcount(one & kinds) + popcount(two & kinds)
    return low + popcount(three & kinds) + popcount(four & kinds)


@subroutine
def lowest(kinds: Mask) -> Kind:
    return popcount((kinds & -kinds) - 1)


@subroutine
def shanten_by_form(hand: Bitboard) -> tuple[int, int, int]:
    """As four sets and a pair, as seven pairs, and as thirteen orphans. At most 14 tiles."""
    one, two, _, _ = hand
    sets, half = copies(hand, ALL) // 3, _halves()
    low = half[_profile(_key(hand, 0)), _profile(_key(hand, 1))]
    high = half[_profile(_key(hand, 2)), _profile(_key(hand, 3))]
    regular = _lacking()[sets, low, high] - 1
    if sets < 4:
        return regular, FAR, FAR
    pairs = 6 - popcount(two) + max(0, 7 - popcount(one))
    return regular, pairs, 13 - popcount(one & ORPHANS) - (two & ORPHANS != 0)


@subroutine
def shanten_of(hand: Bitboard) -> int:
    """With a tile too many, the shanten after the best discard, or -1 for a complete hand."""
    regular, pairs, orphans = shanten_by_form(hand)
    return min(regular, pairs, orphans)


@subroutine
def acceptance_of(hand: Bitboard) -> tuple[int, Mask]:
    """Its shanten, and the kinds that would lower it. A fifth copy never counts."""
    one, two, _, four = hand
    regular, pairs, orphans = shanten_by_form(hand)
    shanten, useful = min(regular, pairs, orphans), 0
    if regular == shanten:
        useful = _nudges(hand, ALL & ~four, 1, shanten)
    if pairs == shanten:
        useful |= (one if popcount(one) >= 7 else ALL) & ~two
    if orphans == shanten:
        useful |= ORPHANS & ~one if two & ORPHANS else ORPHANS
    return shanten, useful


@subroutine
def spare_of(hand: Bitboard) -> tuple[int, Mask]:
    """Its shanten, and the kinds that can go without raising it."""
    one, two, three, _ = hand
    regular, pairs, orphans = shanten_by_form(hand)
    shanten, spare = min(regular, pairs, orphans), 0
    if regular == shanten:
        spare = _nudges(hand, one, -1, shanten + 1)
    if pairs == shanten:
        spare |= three | (one & ~two if popcount(one) > 7 else 0)
    if orphans == shanten:
        spare |= one & ~ORPHANS | (two if popcount(two & ORPHANS) > 1 else three)
    return shanten, spare


@subroutine
def _nudges(hand: Bitboard, kinds: Mask, change: int, most: int) -> Mask:
    """Those of `kinds` whose copy, added or taken, leaves the regular form lacking `most`."""
    half, lacking, found = _halves(), _lacking(), 0
    sets = copies(hand, ALL) // 3
    keys = _key(hand, 0), _key(hand, 1), _key(hand, 2), _key(hand, 3)
    profiles = _profile(keys[0]), _profile(keys[1]), _profile(keys[2]), _profile(keys[3])
    if change > 0 and copies(hand, ALL) > 13:
        kinds = 0
    for suit in range(4):
        partner, rest = profiles[suit ^ 1], half[profiles[suit ^ 2], profiles[suit ^ 3]]
        ranks = kinds >> 9 * suit & SUIT
        while ranks:
            rank = lowest(ranks)
            ranks &= ranks - 1
            nudged = half[partner, _profile(keys[suit] + change * _STEP[rank])]
            found |= (lacking[sets, rest, nudged] <= most) << 9 * suit + rank
    return found


@subroutine
def _key(hand: Bitboard, suit: int) -> int:
    key = _HONOUR_KEY * (suit == 3)
    for kinds in hand:
        key += _KEY[kinds >> 9 * suit & SUIT]
    return key


@subroutine
def _profile(key: int) -> int:
    return int(_profiles()[_HIGH[key >> 16] + _LOW[key & 0xFFFF]])


@constant
def _profiles() -> _Array:
    return _tables()[0]


@constant
def _halves() -> _Array:
    return _tables()[1]


@constant
def _lacking() -> _Array:
    """By the sets that the concealed tiles must make, and the two halves."""
    return _tables()[2]


@cache
def _tables() -> tuple[_Array, _Array, _Array]:
    (numbers, number_needs), (honours, honour_needs) = _suit(9, runs=7), _suit(7, runs=0)
    suits, index = _distinct(np.concatenate([number_needs, honour_needs]))
    high, low = np.divmod(np.append(numbers, 5**9 + honours), 5**4)
    profiles = np.zeros(_LOWS.sum(), np.uint8)
    profiles[_HIGH[high] + _LOW[low]] = index
    halves, index = _distinct(_merged(suits).reshape(-1, 5, 2))
    lacking = _merged(halves)[..., 1].transpose(2, 0, 1).copy()
    return profiles, index.reshape(len(suits), -1).astype(np.uint8), lacking


def _suit(ranks: int, runs: int) -> tuple[_Array, _Array]:
    """The suit's holdings of up to 14 tiles, in base 5, and the profile of each."""
    one, steps = np.eye(ranks, dtype=int), 5 ** np.arange(ranks)
    sets = np.array([*(3 * one), *(one[low : low + 3].sum(0) for low in range(runs))])
    lacking = np.full((5**ranks, 5, 2), 14, np.int8)
    for count in range(5):
        chosen = np.array(list(combinations_with_replacement(range(len(sets)), count)), int)
        bare = sets[chosen].sum(1)
        for pair, goals in enumerate((bare, (bare[:, None] + 2 * one).reshape(-1, ranks))):
            lacking[goals[goals.max(1) <= 4] @ steps, count, pair] = 0
    sizes = np.zeros(1, np.int8)
    for rank in range(ranks):
        by_copies = lacking.reshape(-1, 5, 10 * 5**rank).swapaxes(0, 1)
        for held in range(4):  # A spare tile costs nothing,
            np.minimum(by_copies[held + 1], by_copies[held], out=by_copies[held + 1])
        for held in reversed(range(4)):  # and a missing one costs one.
            np.minimum(by_copies[held], by_copies[held + 1] + 1, out=by_copies[held])
        sizes = np.add.outer(np.arange(5, dtype=np.int8), sizes).ravel()
    keys = np.flatnonzero(sizes <= 14)
    return keys, lacking[keys]


def _distinct(profiles: _Array) -> tuple[_Array, _Array]:
    packed = profiles.reshape(-1, 10) @ 16 ** np.arange(10)
    _, first, index = np.unique(packed, return_index=True, return_inverse=True)
    assert len(first) <= 256
    return profiles[first], index


def _merged(profiles: _Array) -> _Array:
    """The profile of every two profiles together."""
    merged = np.full((len(profiles), len(profiles), 5, 2), 14, np.int8)
    for sets, pair in np.ndindex(5, 2):
        both = profiles[:, None, sets, pair, None, None] + profiles[:, : 5 - sets, : 2 - pair]
        np.minimum(merged[:, :, sets:, pair:], both, out=merged[:, :, sets:, pair:])
    return merged
