"""Yaku, fu and basic points, for compiled code. `game/scoring/value.py` is Python's way in."""

from enum import IntEnum, IntFlag
from functools import cache
from typing import TypeAlias

import numpy as np

from machiyomi.common.compiling import popcount, subroutine
from machiyomi.game.rules import Rules
from machiyomi.game.shanten import (
    ALL,
    HONOURS,
    ORPHANS,
    SUIT,
    Bitboard,
    copies,
    lowest,
    minus,
    plus,
)
from machiyomi.game.tiles import EAST, GREEN, WHITE, Kind, Mask, mask_of

Melds: TypeAlias = tuple[Mask, Mask, Mask, Mask]
"""The chis by lowest kind, the pons, the open kans and the closed kans."""
YakuSet: TypeAlias = int
"""Bit n stands for `Yaku(n)`."""


class Yaku(IntEnum):
    MENZEN_TSUMO = 1
    RIICHI = 2
    CHANKAN = 3
    RINSHAN = 4
    HAITEI = 5
    HOUTEI = 6
    HAKU = 7
    HATSU = 8
    CHUN = 9
    SEAT_WIND = 10
    ROUND_WIND = 11
    TANYAO = 12
    IIPEIKOU = 13
    PINFU = 14
    CHANTA = 15
    ITTSU = 16
    SANSHOKU = 17
    DOUBLE_RIICHI = 18
    SANSHOKU_DOUKOU = 19
    SANKANTSU = 20
    TOITOI = 21
    SANANKOU = 22
    SHOUSANGEN = 23
    HONROUTOU = 24
    CHIITOITSU = 25
    JUNCHAN = 26
    HONITSU = 27
    RYANPEIKOU = 28
    CHINITSU = 29
    IPPATSU = 30
    DORA = 31
    AKA_DORA = 32
    URA_DORA = 33
    RENHOU = 34
    TENHOU = 35
    CHIIHOU = 36
    DAISANGEN = 37
    SUUANKOU = 38
    TSUUIISOU = 39
    RYUUIISOU = 40
    CHINROUTOU = 41
    KOKUSHI = 42
    SHOUSUUSHII = 43
    SUUKANTSU = 44
    CHUUREN = 45
    JUNSEI_CHUUREN = 47
    SUUANKOU_TANKI = 48
    KOKUSHI_13 = 49
    DAISUUSHII = 50


class Flag(IntFlag):
    """The true-or-false fields of an `Occasion`, in its order, and then the `rule_flags`."""

    TSUMO = 1
    RIICHI = 2
    DOUBLE_RIICHI = 4
    IPPATSU = 8
    LAST_TILE = 16
    AFTER_KAN = 32
    FIRST_DRAW = 64
    OPEN_TANYAO = 128
    DOUBLE_YAKUMAN = 256
    NO_IPPATSU = 512
    SINGLE_YAKUMAN = 1024
    DOUBLE_WIND_TWO_FU = 2048
    KIRIAGE_MANGAN = 4096
    NO_KAZOE_YAKUMAN = 8192


TSUMO, RIICHI, _DOUBLE_RIICHI, _IPPATSU, _LAST, _KAN, _FIRST, *_OF_RULES = map(int, Flag)
OPEN_TANYAO, _DOUBLE, _NO_IPPATSU, _SINGLE, _TWO_FU, _KIRIAGE, _NO_KAZOE = _OF_RULES

YAKUMAN: YakuSet = mask_of(range(Yaku.TENHOU, Yaku.DAISUUSHII + 1))
_DOUBLE_YAKUMAN: YakuSet = mask_of(range(Yaku.JUNSEI_CHUUREN, Yaku.DAISUUSHII + 1))
_HAN = np.ones((2, Yaku.IPPATSU + 1), np.int64)
"""Of each yaku, open and closed."""
_HAN[:, Yaku.DOUBLE_RIICHI : Yaku.CHIITOITSU + 1] = 2
_HAN[:, Yaku.CHANTA : Yaku.SANSHOKU + 1] = [[1], [2]]
_HAN[:, Yaku.JUNCHAN : Yaku.CHINITSU + 1] = [[2, 2, 3, 5], [3, 3, 3, 6]]

_RUN_LOWS = mask_of(9 * suit + rank for suit in range(3) for rank in range(7))
_OUTSIDE_RUNS = mask_of((0, 6, 9, 15, 18, 24))
_ONES = mask_of((0, 9, 18))
_WINDS, _DRAGONS = mask_of(range(EAST, WHITE)), mask_of(range(WHITE, 34))
_ALL_GREEN = mask_of((19, 20, 21, 23, 25, GREEN))


@cache
def rule_flags(rules: Rules) -> int:
    """The part of `flags` that the rules set."""
    return (
        OPEN_TANYAO * rules.open_tanyao
        | _DOUBLE * rules.double_yakuman
        | _NO_IPPATSU * (not rules.ippatsu)
        | _SINGLE * (not rules.multiple_yakuman)
        | _TWO_FU * (not rules.double_wind_four_fu)
        | _KIRIAGE * rules.kiriage_mangan
        | _NO_KAZOE * (not rules.kazoe_yakuman)
    )


@subroutine
def score(
    hand: Bitboard, melds: Melds, kind: Kind, seat_wind: int, round_wind: int, flags: int
) -> tuple[int, int, YakuSet]:
    """Han without dora, fu and yaku, when `hand` wins on `kind`. No han means no win.

    A yakuman has 13 han each time that it counts, no fu, and no lesser yaku.
    """
    runs, pons, kans, _ = melds
    full, closed = plus(hand, 1 << kind), runs | pons | kans == 0
    one, two, three, _ = full
    shared = _by_occasion(flags, closed, seat_wind) | _by_tiles(hand, full, melds, flags)
    best = (0, 0, 0)
    if one == ORPHANS and copies(full, ALL) == 14:
        orphans = _if(hand[1] == 0, Yaku.KOKUSHI_13) | _if(hand[1] != 0, Yaku.KOKUSHI)
        best = _counted(shared | orphans, 0, closed, flags)
    if popcount(two) == 7:
        best = _counted(shared | _if(True, Yaku.CHIITOITSU), 25, closed, flags)
    while two:
        pair = two & -two
        two ^= pair
        triplets = three
        while True:  # Through every subset of `three`.
            rest = minus(minus(full, pair), pair)
            if not triplets & ~rest[2]:
                runs, twins = _runs(minus(minus(minus(rest, triplets), triplets), triplets))
                if runs >= 0:
                    winds = 1 << EAST + seat_wind, 1 << EAST + round_wind
                    sets = pair, runs, twins, triplets
                    reading = _read(sets, melds, kind, winds, shared, flags)
                    best = reading if _merit(reading) > _merit(best) else best
            if not triplets:
                break
            triplets = triplets - 1 & three
    return best


@subroutine
def basic_points(han: int, fu: int) -> int:
    """A non-dealer's ron pays four times this. Han from 13 up count as one yakuman."""
    if han < 6:
        return min(fu << 2 + han, 2000) if han else 0
    return 3000 if han < 8 else 4000 if han < 11 else 6000 if han < 13 else 8000


@subroutine
def basic_points_under(han: int, fu: int, yaku: YakuSet, flags: int) -> int:
    """As `basic_points`, with several yakuman and the limits of the rules. `han` has the dora."""
    if yaku & YAKUMAN:
        return han // 13 * 8000
    basic = basic_points(min(han, 12) if flags & _NO_KAZOE else han, fu)
    return 2000 if flags & _KIRIAGE and basic == 1920 else basic


@subroutine
def _merit(reading: tuple[int, int, YakuSet]) -> int:
    """A yakuman outranks any count of lesser yaku; then han decide, and then fu."""
    han, fu, yaku = reading
    return (yaku & YAKUMAN != 0) << 16 | han << 8 | fu


@subroutine
def _if(holds: int, yaku: Yaku) -> YakuSet:
    """`holds` is a bool; compiled, `~` negates one, but Python's types call the result an int."""
    return holds << yaku.value


@subroutine
def _runs(rest: Bitboard) -> tuple[Mask, int]:
    """The runs that `rest` makes, and how many are pairs of like runs; -1 if it makes none."""
    runs = odd = twins = 0
    while rest[0]:
        low = rest[0] & -rest[0]
        if not low & _RUN_LOWS or 7 * low & ~rest[0]:
            return -1, 0
        rest = minus(rest, 7 * low)
        twins += odd & low != 0
        odd ^= low
        runs |= low
    return runs, twins


@subroutine
def _read(
    sets: tuple[Mask, Mask, int, Mask],
    melds: Melds,
    kind: Kind,
    winds: tuple[Mask, Mask],
    yaku: YakuSet,
    flags: int,
) -> tuple[int, int, YakuSet]:
    """One way to split the concealed tiles, with the wait that pays most."""
    (pair, runs, twins, triplets), (chis, pons, kans, ankans) = sets, melds
    closed, tsumo, bit, rank = chis | pons | kans == 0, flags & TSUMO != 0, 1 << kind, kind % 9
    low, high = runs & bit != 0, runs << 2 & bit != 0
    two_sided = (low & (rank < 6)) | (high & (rank > 2))
    narrow = (pair == bit) | (runs << 1 & bit != 0) | (low & (rank == 6)) | (high & (rank == 2))
    hidden = triplets if tsumo | two_sided | narrow else triplets & ~bit
    fu = 2 * (popcount(pair & winds[0]) + popcount(pair & winds[1]) + popcount(pair & _DRAGONS))
    if flags & _TWO_FU:
        fu = min(fu, 2)
    for kinds, each in ((triplets | pons, 2), (hidden, 2), (kans, 8), (ankans, 16)):
        fu += each * (popcount(kinds) + popcount(kinds & ORPHANS))
    pinfu = closed & (fu == 0) & two_sided
    fu += 20 + 10 * (closed & ~tsumo) + 2 * (narrow + tsumo) * (1 - pinfu)

    runs |= chis
    triplets |= pons | kans | ankans
    concealed, quads = popcount(hidden | ankans), popcount(kans | ankans)
    dragons, wind_sets = popcount(triplets & _DRAGONS), popcount(triplets & _WINDS)
    outside = (runs != 0) & (runs & ~_OUTSIDE_RUNS | (triplets | pair) & ~ORPHANS == 0)
    yaku |= (
        (triplets >> WHITE << Yaku.HAKU.value)
        | _if(triplets & winds[0] != 0, Yaku.SEAT_WIND)
        | _if(triplets & winds[1] != 0, Yaku.ROUND_WIND)
        | _if(pinfu, Yaku.PINFU)
        | _if(closed & (twins == 1), Yaku.IIPEIKOU)
        | _if(closed & (twins == 2), Yaku.RYANPEIKOU)
        | _if(outside & ((triplets | pair) & HONOURS != 0), Yaku.CHANTA)
        | _if(outside & ((triplets | pair) & HONOURS == 0), Yaku.JUNCHAN)
        | _if(runs & runs >> 3 & runs >> 6 & _ONES != 0, Yaku.ITTSU)
        | _if(runs & runs >> 9 & runs >> 18 != 0, Yaku.SANSHOKU)
        | _if(triplets & triplets >> 9 & triplets >> 18 & SUIT != 0, Yaku.SANSHOKU_DOUKOU)
        | _if(runs == 0, Yaku.TOITOI)
        | _if(concealed == 3, Yaku.SANANKOU)
        | _if(quads == 3, Yaku.SANKANTSU)
        | _if((dragons == 2) & (pair & _DRAGONS != 0), Yaku.SHOUSANGEN)
        | _if(dragons == 3, Yaku.DAISANGEN)
        | _if((concealed == 4) & (pair != bit), Yaku.SUUANKOU)
        | _if((concealed == 4) & (pair == bit), Yaku.SUUANKOU_TANKI)
        | _if((wind_sets == 3) & (pair & _WINDS != 0), Yaku.SHOUSUUSHII)
        | _if(wind_sets == 4, Yaku.DAISUUSHII)
        | _if(quads == 4, Yaku.SUUKANTSU)
    )
    return _counted(yaku, max((fu + 9) // 10 * 10, 30 - 10 * pinfu), closed, flags)


@subroutine
def _by_occasion(flags: int, closed: bool, seat_wind: int) -> YakuSet:
    tsumo, double = flags & TSUMO != 0, flags & _DOUBLE_RIICHI != 0
    last, after_kan, first = flags & _LAST != 0, flags & _KAN != 0, tsumo & (flags & _FIRST != 0)
    return (
        _if(tsumo & closed, Yaku.MENZEN_TSUMO)
        | _if((flags & RIICHI != 0) & ~double, Yaku.RIICHI)
        | _if(double, Yaku.DOUBLE_RIICHI)
        | _if(flags & (_IPPATSU | _NO_IPPATSU) == _IPPATSU, Yaku.IPPATSU)
        | _if(last & tsumo, Yaku.HAITEI)
        | _if(last & ~tsumo, Yaku.HOUTEI)
        | _if(after_kan & tsumo, Yaku.RINSHAN)
        | _if(after_kan & ~tsumo, Yaku.CHANKAN)
        | _if(first & (seat_wind == 0), Yaku.TENHOU)
        | _if(first & (seat_wind != 0), Yaku.CHIIHOU)
    )


@subroutine
def _by_tiles(hand: Bitboard, full: Bitboard, melds: Melds, flags: int) -> YakuSet:
    """The yaku that do not depend on how the tiles are split."""
    chis, pons, kans, ankans = melds
    kinds = full[0] | chis | chis << 1 | chis << 2 | pons | kans | ankans
    suit = SUIT << 9 * (lowest(kinds) // 9)
    ends = suit & ORPHANS
    one_suit = (kinds & ~(suit | HONOURS) == 0) & (kinds & ~HONOURS != 0)
    gates = (full[0] == suit) & (full[2] & ends == ends) & (copies(full, ALL) == 14)
    pure = (hand[0] == suit) & (hand[2] == ends)
    tanyao_counts = (chis | pons | kans == 0) | (flags & OPEN_TANYAO != 0)
    return (
        _if((kinds & ORPHANS == 0) & tanyao_counts, Yaku.TANYAO)
        | _if(kinds & ~ORPHANS == 0, Yaku.HONROUTOU)
        | _if(one_suit & (kinds & HONOURS != 0), Yaku.HONITSU)
        | _if(one_suit & (kinds & HONOURS == 0), Yaku.CHINITSU)
        | _if(kinds & ~HONOURS == 0, Yaku.TSUUIISOU)
        | _if(kinds & ~_ALL_GREEN == 0, Yaku.RYUUIISOU)
        | _if(kinds & (HONOURS | ~ORPHANS) == 0, Yaku.CHINROUTOU)
        | _if(gates & ~pure, Yaku.CHUUREN)
        | _if(gates & pure, Yaku.JUNSEI_CHUUREN)
    )


@subroutine
def _counted(yaku: YakuSet, fu: int, closed: bool, flags: int) -> tuple[int, int, YakuSet]:
    if yaku & YAKUMAN:
        doubled = popcount(yaku & _DOUBLE_YAKUMAN) if flags & _DOUBLE else 0
        times = 1 + min(doubled, 1) if flags & _SINGLE else popcount(yaku & YAKUMAN) + doubled
        return 13 * times, 0, yaku & YAKUMAN
    han, rest = 0, yaku
    while rest:
        han += _HAN[int(closed), lowest(rest)]
        rest &= rest - 1
    return han, fu, yaku
