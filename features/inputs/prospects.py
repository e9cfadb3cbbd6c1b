"""How near a hand is to a win, and to each yaku. Shared by the discard, call and riichi inputs."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np

from machiyomi.common.compiling import compiled, popcount, subroutine
from machiyomi.features.arrays import WIDTH, Array
from machiyomi.features.inputs.positions import Positions, value_honours
from machiyomi.game.events import CallType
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
    spare_of,
)
from machiyomi.game.tiles import Counts, Mask, mask_of
from machiyomi.game.yaku import OPEN_TANYAO, Melds, score

PROSPECTS = (
    *("shanten", "acceptance", "accepted_kinds", "accepted_orphans", "accepted_dora", "furiten"),
    *("dora", "to_simples", "to_flush", "to_triplets", "to_three_colours", "to_straight"),
    *("to_outside", "to_open_yaku", "value_sets", "value_pairs", "value_singles", "pairs"),
    *("triplets", "honours", "orphan_kinds", "wait_ahead", "live_with_yaku", "yaku_han"),
)
_WAIT_AHEAD = PROSPECTS.index("wait_ahead")

_Floats: TypeAlias = Annotated[Array, numba.float32[:, ::1]]
_Ints: TypeAlias = Annotated[Array, numba.int64[:, ::1]]
_Planes: TypeAlias = Annotated[Array, numba.uint8[:, :, ::1]]
_MIDDLE = mask_of(9 * suit + rank for suit in range(3) for rank in (3, 4, 5))
_OUTER_RUNS = mask_of((0, 6, 9, 15, 18, 24))
_PATTERNS = np.array(
    [mask_of((low, low + 9, low + 18)) for low in range(7)]
    + [mask_of((suit, suit + 3, suit + 6)) for suit in (0, 9, 18)]
)
"""The runs, by lowest kind, of the seven mixed triple sequences and then the three straights."""
_PON, _ANKAN = int(CallType.PON), int(CallType.ANKAN)


@dataclass(frozen=True)
class Holdings:
    """A batch of hands, real or imagined. Arrays are (hands, 36) but for the last three."""

    counts: Array
    runs: Array
    sets: Array
    unseen: Array
    dora: Array
    honours: Array
    discarded: Array
    reds: Array
    """Red fives, concealed or melded."""
    seat_wind: Array
    round_wind: Array

    @classmethod
    def of(cls, positions: Positions) -> "Holdings":
        public = positions.public
        seat_wind = (positions.seat - positions.dealer) % 4
        return cls(
            positions.counts,
            public.runs[:, 0],
            public.sets[:, 0],
            positions.unseen,
            public.dora,
            value_honours(seat_wind, positions.round),
            public.discards[:, 0] > 0,
            (positions.reds + public.red_melded[:, 0]).sum(1),
            seat_wind,
            positions.round // 4,
        )

    def __getitem__(self, rows: Array) -> "Holdings":
        """A copy, which may be changed."""
        return Holdings(*(values[rows] for values in vars(self).values()))

    def followed_by(self, others: "Holdings") -> "Holdings":
        pairs = zip(vars(self).values(), vars(others).values(), strict=True)
        return Holdings(*map(np.concatenate, pairs))

    def discard(self, kinds: Array, reds: Array) -> None:
        """`reds` is by kind, the concealed red fives: one goes only when it is the last five."""
        each = np.arange(len(kinds))
        self.counts[each, kinds] -= 1
        self.discarded[each, kinds] = True
        self.reds[...] -= reds[each, kinds] * (self.counts[each, kinds] == 0)


def packed_counts(counts: Array) -> list[Counts]:
    """Each row as the hand arithmetic takes it."""
    flat = bytearray(counts.tobytes())
    return [flat[start : start + 34] for start in range(0, len(flat), WIDTH)]


def prospects(hands: Holdings, decision: Array) -> dict[str, Array]:
    """`PROSPECTS` for hands at rest, with 13 tiles less their melds.

    Hands with the same `decision` are rivals, and only the fastest of them are looked at further.
    """
    *by_kind, reds, seat_wind, round_wind = vars(hands).values()
    planes = np.empty((len(by_kind), len(decision), WIDTH), np.uint8)
    for plane, values in zip(planes, by_kind, strict=True):
        plane[...] = values
    numbers = np.zeros((len(decision), len(PROSPECTS)), np.float32)
    _prospects(planes, np.array([decision, reds, seat_wind, round_wind], np.int64), numbers)
    return dict(zip(PROSPECTS, numbers.T.copy(), strict=True))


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


@compiled
def _prospects(planes: _Planes, facts: _Ints, numbers: _Floats) -> None:
    fastest = np.ones(len(numbers) and facts[0].max() + 1, np.int64)
    for row in range(len(numbers)):
        melds, melded = melds_of(planes[1, row], planes[2, row])
        hand, unseen = bitboard(planes[0, row]), bitboard(planes[3, row])
        dora, honours = bitboard(planes[4, row]), bitboard(planes[5, row])
        discarded = bitboard(planes[6, row])[0]
        describe(numbers[row], hand, melds, melded, unseen, dora, honours, discarded, facts[1, row])
        fastest[facts[0, row]] = min(fastest[facts[0, row]], int(numbers[row, 0]))
    for row in range(len(numbers)):
        if numbers[row, 0] != fastest[facts[0, row]]:
            continue
        hand, unseen = bitboard(planes[0, row]), bitboard(planes[3, row])
        melds = melds_of(planes[1, row], planes[2, row])[0]
        (shanten, useful), total, weights = acceptance_of(hand), 0.0, 0.0
        while useful:
            kind = lowest(useful)
            useful &= useful - 1
            live = copies(unseen, 1 << kind)
            if not shanten:
                # The han of a ron, without riichi or dora. A dead wait still counts a little.
                han = score(hand, melds, kind, facts[2, row], facts[3, row], int(OPEN_TANYAO))[0]
                numbers[row, _WAIT_AHEAD + 1] += live * (han > 0)
                total, weights = total + (live + 0.01) * han, weights + live + 0.01
            elif live:
                total += live * widest_after(plus(hand, 1 << kind), unseen)[0]
                weights += live
        numbers[row, _WAIT_AHEAD + (0 if shanten else 2)] = total / weights if weights else 0
