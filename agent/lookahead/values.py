"""What a win pays. It leaves out three kans, and every yakuman but big three dragons and four
concealed triplets; game/scoring.py is exact, but cannot be called from compiled code."""

import numpy as np

from machiyomi.agent.lookahead.compiling import compiled
from machiyomi.agent.lookahead.hands import size_of
from machiyomi.agent.lookahead.records import (
    HONOURS,
    KIND,
    ORPHANS,
    SUIT,
    UNSTATED,
    Player,
    World,
)
from machiyomi.game.tiles import DORA_OF, EAST, WHITE, Kind, Mask, Tile, mask_of

_DORA_OF = np.array(DORA_OF)
_OUTSIDE_RUNS = mask_of((0, 6, 9, 15, 18, 24))
_STRAIGHT = mask_of((0, 3, 6))
_YAKUMAN = 13


@compiled
def _reading(
    player: Player, kind: Kind, tsumo: bool, pair: Kind, runs: Mask, twins: int, triplets: Mask
) -> tuple[int, int]:
    """Han and fu from one way to split the concealed tiles. `twins` counts repeated runs."""
    rank, closed = kind % 9, int(player.closed)
    low, middle, high = runs >> kind & 1, runs << 1 >> kind & 1, runs << 2 >> kind & 1
    two_sided = (low > 0 and rank < 6) or (high > 0 and rank > 2)
    narrow = pair == kind or middle > 0 or (low > 0 and rank == 6) or (high > 0 and rank == 2)
    hidden = triplets if tsumo or two_sided or narrow else triplets & ~(1 << kind)
    fu = player.meld_fu + 2 * int(player.honours[pair])
    for mask in (triplets, hidden):
        fu += 2 * (size_of(mask) + size_of(mask & ORPHANS))
    pinfu = not player.melds and not fu and two_sided
    if not pinfu:
        fu += 2 * narrow + 2 * tsumo
    fu = 20 + fu + (0 if tsumo else 10 * closed)

    runs |= player.meld_runs
    triplets |= player.meld_triplets
    concealed, dragons = size_of(hidden) + player.ankans, size_of(triplets >> WHITE)
    if concealed == 4 or dragons == 3:
        return _YAKUMAN, 30
    han = pinfu + closed * max(0, 2 * twins - 1)
    han += 2 * (runs == 0) + 2 * (concealed == 3) + 2 * (dragons == 2 and pair >= WHITE)
    han += 2 * (triplets & triplets >> 9 & triplets >> 18 & SUIT > 0)
    han += (1 + closed) * (runs & runs >> 9 & runs >> 18 > 0)
    for suit in range(3):
        han += (1 + closed) * (runs >> 9 * suit & _STRAIGHT == _STRAIGHT)
    for honour in range(EAST, 34):
        han += player.honours[honour] * (triplets >> honour & 1)
    rest = triplets | 1 << pair
    if runs and not runs & ~_OUTSIDE_RUNS and not rest & ~ORPHANS:
        han += 1 + closed + (rest & HONOURS == 0)
    return han, max((fu + 9) // 10 * 10, 20 if pinfu else 30)


@compiled
def _split(player: Player, kind: Kind, pair: Kind, triplets: Mask) -> tuple[Mask, int]:
    """The runs and twins that the other tiles make with the winning `kind`; -1 if they do not."""
    runs = twins = last = before_last = 0
    for each in range(34):
        spare = int(player.counts[each]) + (each == kind) - last - before_last
        spare -= 2 * (each == pair) + 3 * (triplets >> each & 1)
        if spare < 0 or (spare and (each >= EAST or each % 9 > 6)):
            return -1, 0
        runs |= int(spare > 0) << each
        twins += spare // 2
        before_last, last = last, spare
    return runs, twins


@compiled
def _yaku(world: World, player: Player, kind: Kind, tsumo: bool) -> tuple[int, int]:
    """The han and fu that the tiles give by themselves."""
    paired, tripled = player.paired | player.held & 1 << kind, 0
    for each in range(34):
        tripled |= int(player.counts[each] + (each == kind) >= 3) << each
    han, fu = (2, 25) if size_of(paired) == 7 else (0, 0)
    for pair in range(34):
        triplets = tripled
        while paired >> pair & 1:  # through every subset of `tripled`
            runs, twins = _split(player, kind, pair, triplets)
            if runs >= 0:
                new_han, new_fu = _reading(player, kind, tsumo, pair, runs, twins, triplets)
                if new_han > han or (new_han == han and new_fu > fu):
                    han, fu = new_han, new_fu
            if not triplets:
                break
            triplets = triplets - 1 & tripled
    kinds = player.held | player.meld_kinds | 1 << kind
    han += not kinds & ORPHANS and (player.closed or world.open_tanyao)
    han += 2 * (kinds & ~ORPHANS == 0)
    for suit in range(3):
        if not kinds & ~(SUIT << 9 * suit | HONOURS):
            han += (2 if kinds & HONOURS else 5) + player.closed
    return han, fu


@compiled
def dora_held(world: World, player: Player) -> int:
    dora = size_of(player.reds) + player.meld_reds
    for kind in range(34):
        dora += world.dora[kind] * (player.counts[kind] + player.melded[kind])
    return int(dora)


@compiled
def han_and_fu(world: World, player: Player, tile: Tile, tsumo: bool) -> tuple[int, int]:
    """For a win on `tile`, which is not in the hand. No han means no yaku. Without ura dora."""
    kind = int(KIND[tile])
    han = player.riichi + player.ippatsu + (tsumo and player.closed) + (world.tiles_left == 0)
    if player.stated_han != UNSTATED:
        return (0 if player.yakuless >> kind & 1 and not han else han + player.stated_han), 30
    from_tiles, fu = _yaku(world, player, kind, tsumo)
    han += from_tiles
    return (han + dora_held(world, player) + world.dora[kind] + (tile >= 34) if han else 0), fu


@compiled
def basic_points(world: World, player: Player, tile: Tile, tsumo: bool) -> int:
    """A non-dealer's ron pays four times this. 0 without a yaku."""
    han, fu = han_and_fu(world, player, tile, tsumo)
    for index in range(world.indicators if player.riichi else 0):
        ura = _DORA_OF[world.wall[world.wall_size - 1 - index]]
        han += player.counts[ura] + player.melded[ura] + (ura == KIND[tile])
    if han < 6:
        return min(fu << 2 + han, 2000) if han else 0
    return 3000 if han < 8 else 4000 if han < 11 else 6000 if han < _YAKUMAN else 8000
