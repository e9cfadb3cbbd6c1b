"""Makes a uniform deal of the unseen tiles into hands like those that the model expects."""

from math import exp
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np

from machiyomi.agent.lookahead.beliefs import WAIT_KINDS, WAIT_TILES, Beliefs, Floats
from machiyomi.agent.lookahead.compiling import compiled
from machiyomi.agent.lookahead.habits import choose_discard
from machiyomi.agent.lookahead.hands import (
    Lookup,
    add,
    assess,
    give_up,
    remove,
    shanten,
    take,
    useful,
)
from machiyomi.agent.lookahead.records import KIND, Player, World
from machiyomi.game.tiles import EAST, Kind, Tile

Ints: TypeAlias = Annotated[Any, numba.int64[::1]]
_NOTEN = -1
_ATTEMPTS, _ATTEMPTS_A_TENPAI, _ATTEMPTS_A_WAIT = 4000, 200, 20
_HAN = np.array([1, 2, 3, 4, 6, 8, 11, 13])
_POINTS = np.array([1000, 2000, 3900, 7700, 12000, 16000, 24000, 32000])
_VALUE_SPREAD = 0.5


@compiled
def _below(limit: int) -> int:
    return int(np.random.random() * limit)


@compiled
def _pick(cumulative: Floats) -> int:
    ticket, index = np.random.random() * cumulative[-1], 0
    while cumulative[index] < ticket:
        index += 1
    return index


@compiled
def _reserve(player: Player, left: Ints, kind: Kind) -> bool:
    if not left[kind]:
        return False
    left[kind] -= 1
    add(player, kind)
    return True


@compiled
def _complete(lookup: Lookup, player: Player, wait: int, left: Ints, scratch: Floats) -> bool:
    """Adds sets and a pair to a wait's tiles, each as likely as its ways to be drawn."""
    missing = 13 - 3 * player.melds - WAIT_TILES[wait].sum()
    while missing:
        size, total = 2 if missing == 2 else 3, 0
        for kind in range(34):  # Even places are a pair or triplet, and odd ones a run.
            pairs = left[kind] * (left[kind] - 1) // 2
            total += pairs if size == 2 else pairs * (left[kind] - 2)  # thrice, as pon is easier
            scratch[2 * kind] = total
            if size == 3 and kind < EAST and kind % 9 < 7:
                total += left[kind] * left[kind + 1] * left[kind + 2]
            scratch[2 * kind + 1] = total
        if not total:
            return False
        low, step = divmod(_pick(scratch), 2)
        for index in range(size):
            _reserve(player, left, low + step * index)
        missing -= size
    return bool(useful(lookup, player, 0) == WAIT_KINDS[wait])


@compiled
def _build_tenpai(lookup: Lookup, world: World, waits: Ints, left: Ints, scratch: Floats) -> bool:
    """One attempt to give each seat a hand with just its wait. On failure they hold nothing."""
    built = True
    for seat in range(4):
        for kind in range(0 if waits[seat] == _NOTEN else 34):
            for _ in range(WAIT_TILES[waits[seat], kind]):
                built &= _reserve(world.players[seat], left, kind)
    for seat in range(4):
        if built and waits[seat] != _NOTEN:
            built = _complete(lookup, world.players[seat], waits[seat], left, scratch)
    for seat in range(4):
        for kind in range(0 if built or waits[seat] == _NOTEN else 34):
            while world.players[seat].counts[kind]:
                remove(world.players[seat], kind)
                left[kind] += 1
    return built


@compiled
def _pull(world: World, place: int) -> Tile:
    tile = int(world.wall[place])
    world.wall_size -= 1
    world.wall[place] = world.wall[world.wall_size]
    return tile


@compiled
def _pull_copy(world: World, kind: Kind, copies: int) -> Tile:
    """A random one of the wall's `copies`. Taking the first would leave the others too late."""
    skip, place = _below(copies), -1
    while skip >= 0:
        place += 1
        skip -= KIND[world.wall[place]] == kind
    return _pull(world, place)


@compiled
def _develop(lookup: Lookup, world: World, seat: int, turns: int) -> None:
    """Plays a dealt hand for some turns, short of tenpai. Its discards go back into the wall."""
    player = world.players[seat]
    for _ in range(100):  # A short hand is often dealt tenpai.
        if shanten(lookup, player):
            break
        place, kind = _below(world.wall_size), _below(34)
        while not player.counts[kind]:
            kind = _below(34)
        drawn = world.wall[place]
        world.wall[place] = give_up(player, kind)
        take(player, drawn)
    for _ in range(turns):
        place = _below(world.wall_size)
        take(player, world.wall[place])
        kind = KIND[world.wall[place]]
        if shanten(lookup, player) > 0:
            kind = choose_discard(lookup, world, seat, 0)
        world.wall[place] = give_up(player, kind)


@compiled
def _state_value(beliefs: Beliefs, player: Player, seat: int) -> None:
    """Draws han whose points average the model's, and the waits that lack a yaku."""
    luck = _VALUE_SPREAD * np.random.standard_normal() - _VALUE_SPREAD**2 / 2
    points, rung = beliefs.points[seat] * exp(luck), 0
    while rung < len(_HAN) - 2 and points > _POINTS[rung + 1]:
        rung += 1
    rung += _POINTS[rung] + _below(_POINTS[rung + 1] - _POINTS[rung]) < points
    player.stated_han = max(_HAN[rung] - player.riichi - player.ippatsu, 0)
    ticket = np.random.random()
    for kind in range(34):
        player.yakuless |= int(ticket >= beliefs.yaku[seat, kind]) << kind


@compiled
def deal_hands(lookup: Lookup, beliefs: Beliefs, world: World, seed: int) -> bool:
    """Fills the opponents' hands from `world.wall`, which holds every unseen tile, shuffled.

    Returns False if it finds no way to make them tenpai.
    """
    np.random.seed(seed)
    left, waits, scratch = np.zeros(34, np.int64), np.zeros(4, np.int64), np.zeros(68)
    for place in range(world.wall_size):
        left[KIND[world.wall[place]]] += 1
    # What was drawn is given up slowly, to keep its frequency. But it must be given up at last:
    # late in a hand, the tiles left may not make three tenpai hands at all.
    for attempt in range(_ATTEMPTS):
        for seat in range(4):
            if attempt % _ATTEMPTS_A_TENPAI == 0:
                waits[seat] = 0 if np.random.random() < beliefs.tenpai[seat] else _NOTEN
            if attempt % _ATTEMPTS_A_WAIT == 0 and waits[seat] != _NOTEN:
                waits[seat] = _pick(beliefs.waits[seat])
        if _build_tenpai(lookup, world, waits, left, scratch):
            break
    else:
        return False
    for seat in range(4):  # The tiles were only reserved, and have yet to leave the wall.
        for kind in range(0 if waits[seat] == _NOTEN else 34):
            left[kind] += world.players[seat].counts[kind]
    for seat in range(4):
        player = world.players[seat]
        for kind in range(0 if waits[seat] == _NOTEN else 34):
            for _ in range(player.counts[kind]):
                player.reds |= int(_pull_copy(world, kind, left[kind]) >= 34) << kind
                left[kind] -= 1
    for seat in range(4):
        player = world.players[seat]
        if seat == world.me:
            continue
        player.nerve = _below(3)
        if waits[seat] != _NOTEN or not player.closed:
            _state_value(beliefs, player, seat)
        if waits[seat] == _NOTEN:
            for _ in range(13 - 3 * player.melds):
                take(player, _pull(world, world.wall_size - 1))
            _develop(lookup, world, seat, beliefs.turns[seat])
        assess(lookup, player)
        player.dama = player.waits
    return True
