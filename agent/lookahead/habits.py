"""How every seat plays in a roll-out. No choice looks at a tile that its player cannot see."""

import numpy as np

from machiyomi.agent.lookahead.compiling import compiled
from machiyomi.agent.lookahead.hands import Lookup, add, remove, shanten, size_of, useful
from machiyomi.agent.lookahead.records import (
    ALL,
    HONOURS,
    ORPHANS,
    SUIT,
    UNSTATED,
    Player,
    World,
)
from machiyomi.agent.lookahead.values import dora_held, han_and_fu
from machiyomi.game.tiles import EAST, KINDS, Kind, Mask, mask_of

# Rules of thumb for the chance, in thousandths, that a tile deals into a riichi.
_ON_ANY_WAIT = np.array([18, 35, 48, 25, 25, 25, 48, 35, 18])
_ON_EACH_OPEN_SIDE = 45
_HONOUR_BY_UNSEEN = np.array([1, 6, 20, 40])

# A discard's merit, in which one more useful tile counts 8.
_SHANTEN, _USEFUL, _DORA = 1000, 8, 28
_PUSH, _WEAVE, _FOLD = 0.4, 20.0, 100.0
"""What a thousandth of danger costs. Weaving gives up a step to avoid a 5% risk."""

_NEAR = np.array(
    [mask_of(n for n in range(EAST) if n // 9 == k // 9 and 0 < abs(n - k) < 3) for k in KINDS]
)
_CENTRAL = np.array([0 if k >= EAST else min(k % 9, 8 - k % 9, 2) + 1 for k in KINDS])


@compiled
def _unseen(world: World, player: Player, kind: Kind) -> int:
    return int(4 - world.visible[kind] - player.counts[kind])


@compiled
def _threatened(world: World, seat: int) -> bool:
    threatened = False
    for other in range(4):
        threatened |= other != seat and world.players[other].menacing
    return threatened


@compiled
def _danger(world: World, seat: int, kind: Kind) -> int:
    danger, rank = 0, kind % 9
    for other in range(4):
        threat = world.players[other]
        safe = threat.discarded | threat.passed
        if other == seat or not threat.menacing or safe >> kind & 1:
            continue
        if kind >= EAST:
            danger += _HONOUR_BY_UNSEEN[_unseen(world, world.players[seat], kind)]
        else:
            below = rank > 2 and not safe >> kind - 3 & 1
            above = rank < 6 and not safe >> kind + 3 & 1
            danger += _ON_ANY_WAIT[rank] + _ON_EACH_OPEN_SIDE * (int(below) + int(above))
    return danger


@compiled
def _caution(world: World, seat: int, distance: int) -> float:
    if not _threatened(world, seat):
        return 0.0
    player = world.players[seat]
    stake = dora_held(world, player) + (seat == world.dealer) + player.nerve
    if distance == 0:
        return _PUSH if stake > 0 or player.closed else _WEAVE
    if distance == 1 and world.tiles_left > 16:
        return _PUSH if stake >= 3 else _WEAVE
    return _FOLD


@compiled
def _route(world: World, player: Player) -> Mask:
    """The kinds that suit an open yaku which is near: all with value honours, none without any."""
    if player.stated_han != UNSTATED and not player.closed:
        return ALL
    for kind in range(EAST, 34):
        copies = player.counts[kind] + player.melded[kind]
        hopeful = copies == 2 and not player.closed and _unseen(world, player, kind) > 0
        if player.honours[kind] and (copies >= 3 or hopeful):
            return ALL
    route, fewest = 0, 3 if player.closed else 4
    for suit in range(4 if world.open_tanyao else 3):
        kinds = SUIT << 9 * suit | HONOURS if suit < 3 else ALL & ~ORPHANS
        strays = size_of(player.held & ~kinds) + size_of(player.paired & ~kinds)
        if strays < fewest and not player.meld_kinds & ~kinds:
            route, fewest = kinds, strays
    return route


@compiled
def _prospects(lookup: Lookup, world: World, player: Player, distance: int, gone: Kind) -> int:
    """The merit of the tiles that help the hand once `gone` is discarded; waits count by value."""
    kinds, merit = useful(lookup, player, distance), 0
    if distance:
        for kind in range(34):
            merit += (kinds >> kind & 1) * (_unseen(world, player, kind) - (kind == gone))
        return _USEFUL * merit
    for kind in range(34):
        if kinds >> kind & 1:
            han = han_and_fu(world, player, kind, False)[0] + player.closed
            live = _unseen(world, player, kind) - (kind == gone)
            merit += _USEFUL * live * (1 + min(han, 5)) // 2 if han else 0
    return merit // 3 if kinds & (player.discarded | 1 << gone) else merit


@compiled
def choose_discard(lookup: Lookup, world: World, seat: int, banned: Mask) -> Kind:
    player = world.players[seat]
    nearest = max(shanten(lookup, player), 0)
    caution = _caution(world, seat, nearest)
    route = _route(world, player)
    choice, best = 0, -np.inf
    for kind in range(34):
        if not player.held >> kind & 1:
            continue
        remove(player, kind)
        distance, twin = shanten(lookup, player), player.held >> kind & 1
        dora = int(world.dora[kind]) + (player.reds >> kind & 1 & ~twin)
        merit = -_SHANTEN * (distance + 9.0 * (banned >> kind & 1)) - _DORA * dora
        merit -= _CENTRAL[kind] + 2 * size_of(player.held & _NEAR[kind]) + 4 * twin
        merit -= player.honours[kind] * (30 if twin else 0.8)
        prospects = 0
        if distance == nearest and distance <= 2 and caution < _FOLD:
            prospects = _prospects(lookup, world, player, distance, kind)
        add(player, kind)
        # Shedding a stray is worth a dora. Once open, that or a tenpai with a yaku comes first.
        stray = route != 0 and not route >> kind & 1
        if player.closed:
            merit += _DORA * stray
        elif stray or (prospects and not distance):
            merit += 1.2 * _SHANTEN
        merit += prospects - (caution * _danger(world, seat, kind) if caution else 0)
        if merit > best:
            choice, best = kind, merit
    return choice


@compiled
def wants_riichi(world: World, seat: int) -> bool:
    """After the discard: yes, unless the wait is poor or the hand needs no more han."""
    player = world.players[seat]
    if not player.waits or not player.closed or player.riichi or player.waits == player.dama:
        return False
    if world.tiles_left < 4 or player.score < 1000 or player.waits & player.discarded:
        return False
    live, least_han, leads = 0, 13, world.hands_left <= 1
    for kind in range(34):
        if player.waits >> kind & 1:
            live += _unseen(world, player, kind)
            least_han = min(least_han, han_and_fu(world, player, kind, False)[0])
    for other in range(4):
        leads &= player.score >= world.players[other].score
    enough = 1 if leads else 3 if live <= 4 else 4
    return live >= (4 if _threatened(world, seat) else 2) and least_han < enough


@compiled
def wants_call(
    lookup: Lookup, world: World, seat: int, kind: Kind, first: Kind, second: Kind
) -> bool:
    """Whether to meld the discarded `kind` with two kinds that the seat holds."""
    player = world.players[seat]
    if player.riichi or not player.shanten:
        return False
    remove(player, first)
    remove(player, second)
    player.melds += 1
    distance = max(shanten(lookup, player), 0)
    player.melds -= 1
    add(player, first)
    add(player, second)
    if distance > player.shanten or (distance and _threatened(world, seat)):
        return False
    if player.honours[kind] and player.counts[kind] == 2:
        return True
    if distance == player.shanten:
        return False
    if not distance and world.tiles_left <= 12:  # for the noten payments
        return True
    if (1 << kind | 1 << first | 1 << second) & ~_route(world, player):
        return False
    return not player.closed or world.tiles_left < 36 or dora_held(world, player) >= 2
