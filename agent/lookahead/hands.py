"""Shanten and useful tiles by table look-up. Thirteen orphans is left out.

A suit matters only through its *profile*: how many tiles it lacks for 0-4 sets, without and with
a pair. There are few profiles, so two suits merge, and two merged halves give shanten, by table.
"""

from functools import cache
from itertools import combinations_with_replacement
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np

from machiyomi.agent.lookahead.compiling import compiled
from machiyomi.agent.lookahead.records import ALL, KIND, Player, record
from machiyomi.features.arrays import Array
from machiyomi.game.tiles import Kind, Mask, Tile

HONOUR_KEY = 5**9
"""The key of no honours: their part of the table follows that of the numbers."""
_STEP = 5 ** (np.arange(34) % 9)
_LOOKUP = np.dtype(
    [("profile", "u1", 5**9 + 5**7), ("half", "u1", (256, 256)), ("lacking", "i1", (5, 256, 256))]
)
Lookup: TypeAlias = Annotated[Any, numba.from_dtype(_LOOKUP)]


@cache
def shanten_lookup() -> Lookup:
    lookup = record(_LOOKUP)
    keys, lacking = zip(_suit(9, runs=7), _suit(7, runs=0), strict=True)
    suits, index = _distinct(np.concatenate(lacking))
    lookup.profile[np.concatenate([keys[0], HONOUR_KEY + keys[1]])] = index
    halves, index = _distinct(_merged(suits).reshape(-1, 5, 2))
    lookup.half[: len(suits), : len(suits)] = index.reshape(len(suits), -1)
    by_melds = _merged(halves)[:, :, ::-1, 1].transpose(2, 0, 1)
    lookup.lacking[:, : len(halves), : len(halves)] = by_melds
    return lookup


def _suit(ranks: int, runs: int) -> tuple[Array, Array]:
    """The keys of the suit's holdings of up to 14 tiles, and the profile of each."""
    one = np.eye(ranks, dtype=int)
    sets = np.array([*(3 * one), *(one[low : low + 3].sum(0) for low in range(runs))])
    lacking = np.full((5**ranks, 5, 2), 14, np.int8)
    for count in range(5):
        chosen = np.array(list(combinations_with_replacement(range(len(sets)), count)), int)
        bare = sets[chosen].sum(1)
        for pair, goals in enumerate((bare, (bare[:, None] + 2 * one).reshape(-1, ranks))):
            lacking[goals[goals.max(1) <= 4] @ _STEP[:ranks], count, pair] = 0
    sizes = np.zeros(1, np.int8)
    for rank in range(ranks):
        by_copies = lacking.reshape(-1, 5, 10 * 5**rank).swapaxes(0, 1)
        for copies in range(4):  # A spare tile costs nothing,
            np.minimum(by_copies[copies + 1], by_copies[copies], out=by_copies[copies + 1])
        for copies in reversed(range(4)):  # and a missing one costs one.
            np.minimum(by_copies[copies], by_copies[copies + 1] + 1, out=by_copies[copies])
        sizes = np.add.outer(np.arange(5, dtype=np.int8), sizes).ravel()
    keys = np.flatnonzero(sizes <= 14)
    return keys, lacking[keys]


def _distinct(profiles: Array) -> tuple[Array, Array]:
    packed = profiles.reshape(-1, 10) @ 16 ** np.arange(10)
    _, first, index = np.unique(packed, return_index=True, return_inverse=True)
    assert len(first) <= 256
    return profiles[first], index


def _merged(profiles: Array) -> Array:
    """The profile of every two profiles together."""
    merged = np.full((len(profiles), len(profiles), 5, 2), 14, np.int8)
    for sets, pair in np.ndindex(5, 2):
        both = profiles[:, None, sets, pair, None, None] + profiles[:, : 5 - sets, : 2 - pair]
        np.minimum(merged[:, :, sets:, pair:], both, out=merged[:, :, sets:, pair:])
    return merged


@compiled
def size_of(mask: Mask) -> int:
    size = 0
    while mask:
        mask &= mask - 1
        size += 1
    return size


@compiled
def add(player: Player, kind: Kind) -> None:
    player.counts[kind] += 1
    player.keys[kind // 9] += _STEP[kind]
    player.paired |= player.held & 1 << kind
    player.held |= 1 << kind


@compiled
def remove(player: Player, kind: Kind) -> None:
    player.counts[kind] -= 1
    player.keys[kind // 9] -= _STEP[kind]
    if player.counts[kind] < 2:
        player.held &= player.paired | ~(1 << kind)
        player.paired &= ~(1 << kind)


@compiled
def take(player: Player, tile: Tile) -> None:
    add(player, KIND[tile])
    if tile >= 34:
        player.reds |= 1 << KIND[tile]


@compiled
def give_up(player: Player, kind: Kind) -> Tile:
    """A red five is the last of its kind to go."""
    remove(player, kind)
    if player.reds & ~player.held:
        player.reds &= player.held
        return 34 + kind // 9
    return kind


@compiled
def _seven_pairs(player: Player) -> int:
    return 8 if player.melds else 6 - size_of(player.paired) + max(0, 7 - size_of(player.held))


@compiled
def shanten(lookup: Lookup, player: Player) -> int:
    """With a tile too many, the shanten after the best discard, or -1 for a complete hand."""
    profile, keys = lookup.profile, player.keys
    low = lookup.half[profile[keys[0]], profile[keys[1]]]
    high = lookup.half[profile[keys[2]], profile[keys[3]]]
    return min(int(lookup.lacking[player.melds, low, high]) - 1, _seven_pairs(player))


@compiled
def useful(lookup: Lookup, player: Player, distance: int) -> Mask:
    """The kinds that would bring a hand of this shanten closer."""
    profile, keys, kinds = lookup.profile, player.keys, 0
    if _seven_pairs(player) == distance:
        kinds = (player.held if size_of(player.held) >= 7 else ALL) & ~player.paired
    for suit in range(4):
        partner = profile[keys[suit ^ 1]]
        rest = lookup.half[profile[keys[suit ^ 2]], profile[keys[suit ^ 3]]]
        for kind in range(9 * suit, min(9 * suit + 9, 34)):
            if player.counts[kind] < 4:
                half = lookup.half[partner, profile[keys[suit] + _STEP[kind]]]
                kinds |= int(lookup.lacking[player.melds, rest, half] <= distance) << kind
    return kinds


@compiled
def assess(lookup: Lookup, player: Player) -> None:
    player.shanten = shanten(lookup, player)
    player.waits = 0 if player.shanten else useful(lookup, player, 0)
