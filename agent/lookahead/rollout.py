"""Plays a world to the end of its hand. There are no kans or aborts, and no chance is left."""

from machiyomi.agent.lookahead.compiling import compiled
from machiyomi.agent.lookahead.habits import choose_discard, wants_call, wants_riichi
from machiyomi.agent.lookahead.hands import Lookup, assess, give_up, take
from machiyomi.agent.lookahead.placement import Weights, expected_placement
from machiyomi.agent.lookahead.records import KIND, NOBODY, ORPHANS, World
from machiyomi.agent.lookahead.values import basic_points
from machiyomi.game.tiles import EAST, Kind, Mask, Tile


@compiled
def _pay(world: World, payer: int, winner: int, points: int, per_honba: int) -> None:
    """In a double ron only the first winner takes honba and sticks."""
    amount = (points + 99) // 100 * 100
    if world.winner == NOBODY:
        world.winner = winner
    if world.winner == winner:
        amount += per_honba * world.honba
    world.players[payer].score -= amount
    world.players[winner].score += amount + 1000 * world.sticks
    world.sticks = 0


@compiled
def _offer(world: World, seat: int, tile: Tile) -> bool:
    """Pays every ron on the discard, and says whether the dealer had one."""
    dealer_won, bit = False, 1 << KIND[tile]
    for offset in range(1, 4):
        other = (seat + offset) % 4
        player = world.players[other]
        if player.waits & bit and not player.waits & (player.discarded | player.passed):
            basic = basic_points(world, player, tile, False)
            if basic:
                _pay(world, seat, other, basic * (6 if other == world.dealer else 4), 300)
                world.loser = seat
                dealer_won |= other == world.dealer
        player.passed |= bit
    return dealer_won


@compiled
def _tsumo(world: World, seat: int, tile: Tile) -> bool:
    player = world.players[seat]
    basic = basic_points(world, player, tile, True) if player.waits >> KIND[tile] & 1 else 0
    for offset in range(1, 4 if basic else 0):
        payer = (seat + offset) % 4
        _pay(world, payer, seat, basic * (2 if world.dealer in (payer, seat) else 1), 100)
    return basic > 0


@compiled
def _pay_noten(world: World) -> None:
    ready = 0
    for seat in range(4):
        ready += world.players[seat].shanten == 0
    for seat in range(4 if ready % 4 else 0):
        player = world.players[seat]
        player.score += -3000 // (4 - ready) if player.shanten else 3000 // ready


@compiled
def _draw(world: World, seat: int) -> Tile:
    """Each seat has its own quarter of the wall. That is as random as one queue, and a call then
    changes nobody's later tiles, which keeps the roll-outs of two candidates alike for longer."""
    while 4 * world.players[seat].draws + seat >= world.wall_size - world.indicators:
        seat = (seat + 1) % 4
    world.players[seat].draws += 1
    world.tiles_left -= 1
    return int(world.wall[4 * world.players[seat].draws + seat - 4])


@compiled
def _meld(world: World, seat: int, tile: Tile, first: Kind, second: Kind) -> None:
    player, kind = world.players[seat], KIND[tile]
    player.meld_reds += tile >= 34
    for own in (first, second):
        player.meld_reds += give_up(player, own) >= 34
        world.visible[own] += 1
    for each in (kind, first, second):
        player.melded[each] += 1
        player.meld_kinds |= 1 << each
    if first == second:
        player.meld_triplets |= 1 << kind
        player.meld_fu += 2 << (ORPHANS >> kind & 1)
    else:
        player.meld_runs |= 1 << min(kind, first)
    player.melds += 1
    player.closed = False
    player.menacing |= player.melds >= 3
    for other in range(4):
        world.players[other].ippatsu = False


@compiled
def _claim(lookup: Lookup, world: World, source: int, tile: Tile) -> tuple[int, Mask]:
    """Lets a seat pon or chi. Returns it, and the kinds that it may not discard."""
    kind = int(KIND[tile])
    for offset in range(1, 4):
        seat = (source + offset) % 4
        has_pair = world.players[seat].paired >> kind & 1
        if has_pair and wants_call(lookup, world, seat, kind, kind, kind):
            _meld(world, seat, tile, kind, kind)
            return seat, 1 << kind
    seat, rank = (source + 1) % 4, kind % 9
    for low in range(kind - min(rank, 2), kind + min(7 - rank, 1) if kind < EAST else 0):
        first, second = low + (low == kind), low + 2 - (low + 2 == kind)
        held = world.players[seat].held
        if held >> first & held >> second & 1 and wants_call(
            lookup, world, seat, kind, first, second
        ):
            _meld(world, seat, tile, first, second)
            far = kind + 3 if low == kind else kind - 3 if low + 2 == kind else kind
            return seat, 1 << kind | (1 << far if far // 9 == kind // 9 else 0)
    return NOBODY, 0


@compiled
def roll_out(lookup: Lookup, weights: Weights, world: World, kind: Kind, riichi: bool) -> float:
    """`world.me` discards `kind`, with riichi or without. Returns its expected placement."""
    seat, first = int(world.me), True
    while True:
        player = world.players[seat]
        tile = give_up(player, kind)
        world.visible[kind] += 1
        player.discarded |= 1 << kind
        player.ippatsu = False
        if not player.riichi:
            player.passed = 0
            assess(lookup, player)
        if not first:
            riichi = wants_riichi(world, seat)
        elif not riichi:
            player.dama = player.waits
        first = False

        dealer_won = _offer(world, seat, tile)
        if world.winner != NOBODY:
            return expected_placement(weights, world, dealer_won)
        if riichi:
            player.riichi = 1
            player.ippatsu = player.menacing = True
            player.score -= 1000
            world.sticks += 1
        if not world.tiles_left:
            _pay_noten(world)
            return expected_placement(weights, world, world.players[world.dealer].shanten == 0)

        caller, banned = _claim(lookup, world, seat, tile)
        seat = (seat + 1) % 4 if caller == NOBODY else caller
        player = world.players[seat]
        if caller == NOBODY:
            tile = _draw(world, seat)
            if _tsumo(world, seat, tile):
                return expected_placement(weights, world, seat == world.dealer)
            take(player, tile)
        kind = int(KIND[tile]) if player.riichi else choose_discard(lookup, world, seat, banned)
