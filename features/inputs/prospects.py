"""How near a hand is to a win, and to each yaku. Shared by the discard, call and riichi inputs."""

from typing import Any

import numpy as np

from machiyomi.common.compiling import compiled, popcount, subroutine
from machiyomi.features.arrays import WIDTH, Array, Columns, Floats, Ints, Planes
from machiyomi.features.inputs.positions import Positions, value_honours
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import CallType
from machiyomi.game.scoring.yaku import OPEN_TANYAO, Melds, score
from machiyomi.game.shanten import (
    ALL,
    FAR,
    HONOURS,
    ORPHANS,
    SUIT,
    Bitboard,
    acceptance_of,
    bitboard,
    copies,
    lowest,
    minus,
    plus,
    shanten_of,
    spare_of,
)
from machiyomi.game.tiles import Mask, mask_of

PROSPECTS = (
    *("shanten", "acceptance", "accepted_kinds", "accepted_orphans", "accepted_dora", "furiten"),
    *("dora", "to_simples", "to_flush", "to_triplets", "to_three_colours", "to_straight"),
    *("to_outside", "to_open_yaku", "value_sets", "value_pairs", "value_singles", "pairs"),
    *("triplets", "honours", "orphan_kinds", "wait_ahead", "live_with_yaku", "yaku_han"),
)
_WAIT_AHEAD = PROSPECTS.index("wait_ahead")
KEEP = 35
"""The padding column, which stands for the discard of a hand that makes none."""
_COUNTS, _RUNS, _SETS, _UNSEEN, _DORA, _HONOURS, _DISCARDED, _RED_KINDS = range(8)
_MIDDLE = mask_of(9 * suit + rank for suit in range(3) for rank in (3, 4, 5))
_OUTER_RUNS = mask_of((0, 6, 9, 15, 18, 24))
_PATTERNS = np.array(
    [mask_of((low, low + 9, low + 18)) for low in range(7)]
    + [mask_of((suit, suit + 3, suit + 6)) for suit in (0, 9, 18)]
)
"""The runs, by lowest kind, of the seven mixed triple sequences and then the three straights."""
_PON, _ANKAN = int(CallType.PON), int(CallType.ANKAN)


class Holdings:
    """A batch of hands, real or imagined. The attributes are views of `planes` and `numbers`."""

    def __init__(self, planes: Array, numbers: Array) -> None:
        self.planes, self.numbers = planes, numbers
        self.counts, self.runs, self.sets, self.unseen = planes[:_DORA]
        self.dora, self.honours, self.discarded = planes[_DORA:_RED_KINDS]
        self.red_kinds = planes[_RED_KINDS]
        """1 at a five whose red copy is concealed. This and those above are (hands, 36) bytes."""
        self.reds, self.seat_wind, self.round_wind = numbers
        """`reds` counts red fives, concealed or melded."""

    @classmethod
    def of(cls, positions: Positions) -> "Holdings":
        public, seat_wind = positions.public, (positions.seat - positions.dealer) % 4
        planes = np.empty((8, len(positions), WIDTH), np.uint8)
        planes[_COUNTS], planes[_UNSEEN] = positions.counts, positions.unseen
        planes[_RUNS], planes[_SETS] = public.runs[:, 0], public.sets[:, 0]
        planes[_DORA], planes[_HONOURS] = public.dora, value_honours(seat_wind, positions.round)
        planes[_DISCARDED], planes[_RED_KINDS] = public.discards[:, 0] > 0, positions.reds
        reds = (positions.reds + public.red_melded[:, 0]).sum(1)
        return cls(planes, np.array([reds, seat_wind, positions.round // 4], np.int64))

    def __getitem__(self, rows: Array) -> "Holdings":
        """A copy, which may be changed."""
        return Holdings(self.planes.take(rows, 1), self.numbers.take(rows, 1))


def prospects(hands: Holdings, discards: Array, fastest: bool) -> tuple[Array, Array, Columns]:
    """For each hand and each held kind in its mask of `discards`: the row, kind and `PROSPECTS`.

    With `fastest`, a kind that sets the hand back is left out, unless all of them do. Either way,
    only the fastest are looked at further, from `wait_ahead` on.
    """
    found = np.empty((2, 15 * len(discards)), np.int64)
    numbers = np.empty((found.shape[1], len(PROSPECTS)), np.float32)
    facts = np.concatenate([hands.numbers, discards[None]])
    count = _prospects(hands.planes, facts, fastest, found, numbers)
    columns = dict(zip(PROSPECTS, numbers[:count].T.copy(), strict=True))
    return found[0, :count], found[1, :count], columns


def tenpai_prospects(hands: Holdings, discard: Array, drawn: Array) -> Array:
    """(3, hands): masks of the waits after `discard` and before `drawn`, and the upgrades.

    An upgrade is an unseen tile whose draw would let the hand wait on at least two more.
    """
    found = np.zeros((3, len(discard)), np.int64)
    _tenpai_prospects(hands.planes, np.array([discard, drawn], np.int64), found)
    return found


@subroutine
def melds_of(runs: Any, sets: Any) -> tuple[Melds, Bitboard]:
    """From a row of `Public.runs` and of `Public.sets`: the melds, and their tiles."""
    chis = pons = kans = ankans = 0
    tiles = (0, 0, 0, 0)
    for kind in range(34):
        for _ in range(runs[kind]):
            chis |= 1 << kind
            tiles = plus(tiles, 7 << kind)
        pons |= (sets[kind] == _PON) << kind
        kans |= (_PON < sets[kind] < _ANKAN) << kind
        ankans |= (sets[kind] == _ANKAN) << kind
    quads = kans | ankans
    for _ in range(3):
        tiles = plus(tiles, quads | pons)
    return (chis, pons, kans, ankans), plus(tiles, quads)


@subroutine
def dora_in(tiles: Bitboard, dora: Bitboard) -> int:
    total = 0
    for kinds in dora:
        total += copies(tiles, kinds)
    return total


@subroutine
def describe(
    numbers: Any,
    hand: Bitboard,
    melds: Melds,
    melded: Bitboard,
    unseen: Bitboard,
    dora: Bitboard,
    honours: Bitboard,
    discarded: Mask,
    reds: int,
) -> Mask:
    """Fills in `PROSPECTS` up to `wait_ahead`, and returns the useful kinds.

    A distance is, roughly, the tiles that must change for that yaku.
    """
    (held, paired, tripled, _), runs = hand, melds[0]
    shanten, useful = acceptance_of(hand)
    live = unseen[0] & useful, unseen[1] & useful, unseen[2] & useful, unseen[3] & useful
    sets = melds[1] | melds[2] | melds[3]
    called, triplets = 4 - copies(hand, ALL) // 3, popcount(tripled) + popcount(sets)
    orphans = copies(hand, ORPHANS)

    simples = FAR if melded[0] & ORPHANS else orphans
    flush = three_colours = straight = 14
    for suit in range(3):
        others = ~(SUIT << 9 * suit | HONOURS)
        flush = min(flush, FAR if melded[0] & others else copies(hand, others))
    for index in range(len(_PATTERNS)):
        lows = _PATTERNS[index] & ~runs
        missing = FAR if called - 3 + popcount(lows) > 1 else popcount(7 * lows & ~held)
        if index < 7:
            three_colours = min(three_colours, missing)
        else:
            straight = min(straight, missing)
    all_triplets = FAR if runs else 4 - triplets + 2 * max(5 - popcount(sets) - popcount(paired), 0)
    inner = runs & ~_OUTER_RUNS | sets & ~ORPHANS
    outside = FAR if inner else max(copies(hand, _MIDDLE), 7 - called - orphans)
    value_sets = copies(honours, tripled | sets)
    value_pairs = copies(honours, paired & ~tripled & unseen[0])
    nearest = min(simples, flush, all_triplets, three_colours, straight, outside)

    for index, number in enumerate(
        (
            shanten,
            copies(unseen, useful),
            popcount(live[0]),
            copies(live, ORPHANS),
            dora_in(live, dora),
            int(useful & discarded != 0),
            dora_in(hand, dora) + dora_in(melded, dora) + reds,
            simples,
            flush,
            all_triplets,
            three_colours,
            straight,
            outside,
            0 if value_sets else min(nearest, 1 if value_pairs else FAR),
            value_sets,
            value_pairs,
            copies(honours, held & ~paired & unseen[1]),
            popcount(paired),
            triplets,
            copies(hand, HONOURS),
            popcount(held & ORPHANS),
        )
    ):
        numbers[index] = number
    return useful


@subroutine
def widest_after(hand: Bitboard, unseen: Bitboard) -> tuple[int, Mask]:
    """For a hand about to discard: the most live useful tiles that it can keep, and the discard."""
    spare, widest, best = spare_of(hand)[1], -1, 0
    while spare:
        bit = spare & -spare
        spare ^= bit
        live = copies(unseen, acceptance_of(minus(hand, bit))[1])
        if live > widest:
            widest, best = live, bit
    return widest, best


@subroutine
def _look_ahead(
    numbers: Any, hand: Bitboard, melds: Melds, unseen: Bitboard, seat_wind: int, round_wind: int
) -> None:
    """Fills in the last three `PROSPECTS`, for a hand that is tenpai or one from it."""
    shanten, useful = acceptance_of(hand)
    total = weights = 0.0
    with_yaku = 0
    while useful:
        kind = lowest(useful)
        useful &= useful - 1
        live = copies(unseen, 1 << kind)
        if not shanten:
            # The han of a ron, without riichi or dora. A dead wait still counts a little.
            han = score(hand, melds, kind, seat_wind, round_wind, OPEN_TANYAO)[0]
            with_yaku += live * (han > 0)
            total, weights = total + (live + 0.01) * han, weights + live + 0.01
        elif live:
            total += live * widest_after(plus(hand, 1 << kind), unseen)[0]
            weights += live
    mean = total / weights if weights else 0.0
    numbers[_WAIT_AHEAD], numbers[_WAIT_AHEAD + 1] = mean * (shanten != 0), with_yaku
    numbers[_WAIT_AHEAD + 2] = mean * (shanten == 0)


@compiled
def _prospects(planes: Planes, facts: Ints, only_fastest: bool, found: Ints, out: Floats) -> int:
    count = 0
    for row in range(planes.shape[1]):
        hand, unseen = bitboard(planes[_COUNTS, row]), bitboard(planes[_UNSEEN, row])
        if copies(hand, ALL) > 14:
            raise MachiyomiError("the tables' hands are damaged; run `machiyomi extract` again")
        melds, melded = melds_of(planes[_RUNS, row], planes[_SETS, row])
        dora, honours = bitboard(planes[_DORA, row]), bitboard(planes[_HONOURS, row])
        river = bitboard(planes[_DISCARDED, row])[0]
        # A red five goes only when it is the last five.
        lone_reds = bitboard(planes[_RED_KINDS, row])[0] & ~hand[1]
        kinds, first, fastest = facts[3, row] & (hand[0] | 1 << KEEP), count, 1.0
        if only_fastest:
            kinds = kinds & spare_of(hand)[1] or kinds
        while kinds:
            bit = kinds & -kinds
            kinds ^= bit
            found[0, count], found[1, count] = row, lowest(bit)
            rest, reds = minus(hand, bit), facts[0, row] - (lone_reds & bit != 0)
            describe(out[count], rest, melds, melded, unseen, dora, honours, river | bit, reds)
            fastest = min(fastest, out[count, 0])
            count += 1
        for index in range(first, count):
            if out[index, 0] == fastest:
                rest = minus(hand, 1 << found[1, index])
                _look_ahead(out[index], rest, melds, unseen, facts[1, row], facts[2, row])
            else:
                out[index, _WAIT_AHEAD] = out[index, _WAIT_AHEAD + 1] = 0
                out[index, _WAIT_AHEAD + 2] = 0
    return count


@compiled
def _tenpai_prospects(planes: Planes, gone: Ints, found: Ints) -> None:
    for row in range(planes.shape[1]):
        hand, unseen = bitboard(planes[_COUNTS, row]), bitboard(planes[_UNSEEN, row])
        for which in range(2):
            shanten, useful = acceptance_of(minus(hand, 1 << gone[which, row]))
            found[which, row] = useful * (shanten == 0)
        rest, near = minus(hand, 1 << gone[0, row]), 0
        for suit in range(3):
            ranks = rest[0] & SUIT << 9 * suit
            near |= (ranks << 1 | ranks << 2 | ranks >> 1 | ranks >> 2) & SUIT << 9 * suit
        draws, width = (near | rest[0]) & unseen[0], copies(unseen, found[0, row])
        while draws:
            bit = draws & -draws
            draws ^= bit
            drawn = plus(rest, bit)
            if shanten_of(drawn) == 0 and widest_after(drawn, unseen)[0] >= width + 2:
                found[2, row] += copies(unseen, bit)
