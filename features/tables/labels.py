"""The hidden truth about a hand. Only extraction may import this, never the agent."""

from machiyomi.common.compiling import subroutine
from machiyomi.features.tables.records import Record
from machiyomi.game.scoring.yaku import YAKUMAN, Flag, basic_points, basic_points_under, score
from machiyomi.game.shanten import HONOURS, Bitboard, bitboard, lowest, minus, plus, shanten_of
from machiyomi.game.tiles import EAST, Mask

_RIICHI, _DOUBLE, _IPPATSU, _LAST_TILE = map(
    int, (Flag.RIICHI, Flag.DOUBLE_RIICHI, Flag.IPPATSU, Flag.LAST_TILE)
)


@subroutine
def write_truth(truth: Record, player: Record, board: Record) -> None:
    """For a tenpai hand at rest, just after some seat's discard."""
    hand, waits, dora = bitboard(player.counts), player.useful, player.reds
    melds = player.melds[0], player.melds[1], player.melds[2], player.melds[3]
    flags = board.flags | _LAST_TILE * (board.tiles_left == 0) | _RIICHI * player.riichi
    flags |= _DOUBLE * player.double_riichi | _IPPATSU * player.ippatsu
    for kind in range(34):
        dora += board.dora[kind] * (player.counts[kind] + player.melded[kind])
    truth.waits, truth.with_yaku, truth.length = waits, 0, 0
    for shape, kinds in enumerate(wait_shapes(hand, waits)):
        truth.shapes[shape] = kinds
    while waits:
        kind = lowest(waits)
        waits &= waits - 1
        han, fu, yaku = score(hand, melds, kind, player.wind, board.round // 4, flags)
        if han and not yaku & YAKUMAN:
            han += dora + board.dora[kind]
        basic = basic_points_under(han, fu, yaku, flags)
        if board.uncalled and player.turns == 0:
            basic = max(basic, basic_points(board.renhou, 30))
        truth.points[truth.length] = ((4 if player.wind else 6) * basic + 99) // 100 * 100
        truth.with_yaku |= (basic > 0) << kind
        truth.length += 1


@subroutine
def wait_shapes(hand: Bitboard, waits: Mask) -> tuple[Mask, Mask, Mask, Mask, Mask]:
    """For each `Shape`, the waits that complete one. A wait can have several shapes."""
    unheld = HONOURS & ~hand[0]
    spare_honour = unheld & -unheld
    ryanmen = kanchan = penchan = shanpon = tanki = 0
    for kind in range(34):
        bit, rank = waits & 1 << kind, kind % 9
        if not bit:
            continue
        for place in range(3 * (kind < EAST)):  # Of the winning tile in its run.
            if 0 <= rank - place <= 6 and _complete_without(hand, (7 << kind - place) - bit):
                if place == 1:
                    kanchan |= bit
                elif rank == (2 if place else 6):
                    penchan |= bit
                else:
                    ryanmen |= bit
        if hand[1] & bit and _complete_without(minus(hand, bit), bit):
            shanpon |= bit
        # Only sets are left beside a tanki's tile, so any pair would complete them. A wait of no
        # other shape is a tanki too, which takes in seven pairs and thirteen orphans.
        with_pair = plus(plus(hand, spare_honour), spare_honour)
        if not (ryanmen | kanchan | penchan | shanpon) & bit or _complete_without(with_pair, bit):
            tanki |= bit
    return ryanmen, kanchan, penchan, shanpon, tanki


@subroutine
def _complete_without(hand: Bitboard, kinds: Mask) -> bool:
    return hand[0] & kinds == kinds and shanten_of(minus(hand, kinds)) < 0
