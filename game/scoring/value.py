"""The value of a complete hand."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from machiyomi.common.compiling import Bytes, compiled
from machiyomi.game.events import Call
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.scoring.yaku import (
    YAKUMAN,
    Yaku,
    YakuSet,
    basic_points_under,
    rule_flags,
    score,
)
from machiyomi.game.shanten import bitboard
from machiyomi.game.tiles import DORA_OF, KIND_OF, Kind, Mask, Tile, count_kinds

_YAKU = {
    Yaku.MENZEN_TSUMO: ("Menzen Tsumo", 0),
    Yaku.RIICHI: ("Riichi", 1),
    Yaku.CHANKAN: ("Chankan", 3),
    Yaku.RINSHAN: ("Rinshan Kaihou", 4),
    Yaku.HAITEI: ("Haitei Raoyue", 5),
    Yaku.HOUTEI: ("Houtei Raoyui", 6),
    Yaku.HAKU: ("Yakuhai (haku)", 18),
    Yaku.HATSU: ("Yakuhai (hatsu)", 19),
    Yaku.CHUN: ("Yakuhai (chun)", 20),
    Yaku.SEAT_WIND: ("Yakuhai (seat wind)", 10),
    Yaku.ROUND_WIND: ("Yakuhai (round wind)", 14),
    Yaku.TANYAO: ("Tanyao", 8),
    Yaku.IIPEIKOU: ("Iipeiko", 9),
    Yaku.PINFU: ("Pinfu", 7),
    Yaku.CHANTA: ("Chantai", 23),
    Yaku.ITTSU: ("Ittsu", 24),
    Yaku.SANSHOKU: ("Sanshoku Doujun", 25),
    Yaku.DOUBLE_RIICHI: ("Double Riichi", 21),
    Yaku.SANSHOKU_DOUKOU: ("Sanshoku Doukou", 26),
    Yaku.SANKANTSU: ("San Kantsu", 27),
    Yaku.TOITOI: ("Toitoi", 28),
    Yaku.SANANKOU: ("San Ankou", 29),
    Yaku.SHOUSANGEN: ("Shou Sangen", 30),
    Yaku.HONROUTOU: ("Honroutou", 31),
    Yaku.CHIITOITSU: ("Chiitoitsu", 22),
    Yaku.JUNCHAN: ("Junchan", 33),
    Yaku.HONITSU: ("Honitsu", 34),
    Yaku.RYANPEIKOU: ("Ryanpeikou", 32),
    Yaku.CHINITSU: ("Chinitsu", 35),
    Yaku.IPPATSU: ("Ippatsu", 2),
    Yaku.DORA: ("Dora", 52),
    Yaku.AKA_DORA: ("Aka Dora", 54),
    Yaku.URA_DORA: ("Ura Dora", 53),
    Yaku.RENHOU: ("Renhou", 36),
    Yaku.TENHOU: ("Tenhou", 37),
    Yaku.CHIIHOU: ("Chiihou", 38),
    Yaku.DAISANGEN: ("Dai Sangen", 39),
    Yaku.SUUANKOU: ("Su Ankou", 40),
    Yaku.TSUUIISOU: ("Tsuu iisou", 42),
    Yaku.RYUUIISOU: ("Ryuu iisou", 43),
    Yaku.CHINROUTOU: ("Chinroutou", 44),
    Yaku.KOKUSHI: ("Kokushi Musou", 47),
    Yaku.SHOUSUUSHII: ("Sho Suusi", 50),
    Yaku.SUUKANTSU: ("Su Kantsu", 51),
    Yaku.CHUUREN: ("Chuuren Poutou", 45),
    Yaku.JUNSEI_CHUUREN: ("Junsei Chuuren Poutou", 46),
    Yaku.SUUANKOU_TANKI: ("Su Ankou Tanki", 41),
    Yaku.KOKUSHI_13: ("Kokushi Musou 13-men", 48),
    Yaku.DAISUUSHII: ("Dai Suusi", 49),
}
YAKU_NAMES = {int(yaku): name for yaku, (name, _) in _YAKU.items()}
TENHOU_IDS = {int(yaku): number for yaku, (_, number) in _YAKU.items()}
"""As mjlog numbers them; a wind's is that of east."""
_ORDER = (
    *(2, 18, 30, 1, 3, 4, 5, 6, 31, 32, 33, 12, 14, 7, 8, 9, 11, 10, 23, 28, 13, 21, 22, 20),
    *(16, 17, 19, 27, 29, 24, 26, 15, 39, 40, 41, 44, 45, 47, 35, 36, 42, 49, 38, 48, 37, 43, 50),
)
"""In which a win lists its yaku. Seven pairs lists those of its tiles first."""
_SEVEN_PAIRS = (25, 12, 27, 29, 24)
_MELD_SLOT = (0, 0, 1, 2, 2, 3)
"""By `CallType`: its place in `Melds`."""


class Occasion(NamedTuple):
    """All that a win's value depends on besides its tiles."""

    seat_wind: int
    round_wind: int
    tsumo: bool = False
    riichi: bool = False
    double_riichi: bool = False
    ippatsu: bool = False
    last_tile: bool = False
    after_kan: bool = False
    """On the replacement tile for a tsumo; robbing the kan for a ron."""
    first_draw: bool = False
    """The seat has yet to discard, and nobody has called. For a ron this is renhou."""
    rules: Rules = TENHOU


class Value(NamedTuple):
    """Amounts leave out honba and sticks."""

    points: int
    han: int
    """13 for each yakuman."""
    fu: int
    yaku: tuple[int, ...]
    """Keys of `YAKU_NAMES`, dora included."""
    from_dealer: int
    from_others: int
    """The two shares of a tsumo."""


def hand_value(
    concealed: Iterable[Tile],
    melds: Sequence[Call],
    tile: Tile,
    occasion: Occasion,
    indicators: Iterable[Tile],
    ura_indicators: Iterable[Tile] = (),
) -> Value | None:
    """What `concealed` and the winning `tile` pay; None without a yaku or a complete shape."""
    tiles, masks = list(concealed), [0, 0, 0, 0]
    counts = count_kinds(tiles)
    for meld in melds:
        tiles += (melded := meld.tiles)
        masks[_MELD_SLOT[meld.type]] |= 1 << KIND_OF[melded[0]]
    chis, pons, kans, ankans = masks
    han, fu, yaku = _score(counts, KIND_OF[tile], chis, pons, kans, ankans, *_packed(occasion))
    rules = occasion.rules
    renhou = rules.renhou if occasion.first_draw and not occasion.tsumo else 0
    if not han and not (renhou and fu):
        return None
    if occasion.first_draw and occasion.tsumo and not rules.blessings_add:
        han, yaku = 13, 1 << (Yaku.CHIIHOU if occasion.seat_wind else Yaku.TENHOU)
    if yaku & YAKUMAN:
        return _value(han, fu, _listed(yaku), occasion, yaku)
    tiles.append(tile)
    kinds = [KIND_OF[each] for each in tiles]
    ura = islice(ura_indicators, rules.most_ura_indicators)
    for bonus, count in (
        (Yaku.DORA, sum([kinds.count(DORA_OF[each]) for each in indicators])),
        (Yaku.AKA_DORA, sum([each >= 34 for each in tiles])),
        (Yaku.URA_DORA, sum([kinds.count(DORA_OF[each]) for each in ura])),
    ):
        if han and count:
            han += count
            yaku |= 1 << bonus
    if han < renhou:
        return _value(renhou, fu, (Yaku.RENHOU,), occasion, YAKUMAN if renhou == 13 else 0)
    return _value(han, fu, _listed(yaku), occasion)


def with_more_dora(value: Value, occasion: Occasion) -> Iterator[Value]:
    """`value`, then what the same win would be worth with each further dora."""
    yield value
    for han in range(value.han + 1, 14):
        yield _value(han, value.fu, value.yaku, occasion)


def _value(
    han: int, fu: int, yaku: tuple[int, ...], occasion: Occasion, yakuman: YakuSet = 0
) -> Value:
    basic = _basic_points(han, fu, yakuman, rule_flags(occasion.rules))
    dealer = occasion.seat_wind == 0
    if not occasion.tsumo:
        return Value(_rounded((6 if dealer else 4) * basic), han, fu, yaku, 0, 0)
    from_dealer, from_others = _rounded(2 * basic), _rounded((1 + dealer) * basic)
    return Value(from_dealer + 2 * from_others, han, fu, yaku, from_dealer, from_others)


def _rounded(points: int) -> int:
    return (points + 99) // 100 * 100


@cache
def _packed(occasion: Occasion) -> tuple[int, int, int]:
    flags = sum(bool(flag) << bit for bit, flag in enumerate(occasion[2:-1]))
    return occasion.seat_wind, occasion.round_wind, flags | rule_flags(occasion.rules)


@cache
def _listed(yaku: YakuSet) -> tuple[int, ...]:
    order = (*_SEVEN_PAIRS, *_ORDER) if yaku >> Yaku.CHIITOITSU & 1 else _ORDER
    return tuple(each for each in dict.fromkeys(order) if yaku >> each & 1)


@compiled
def _score(
    counts: Bytes,
    kind: Kind,
    chis: Mask,
    pons: Mask,
    kans: Mask,
    ankans: Mask,
    seat_wind: int,
    round_wind: int,
    flags: int,
) -> tuple[int, int, YakuSet]:
    return score(bitboard(counts), (chis, pons, kans, ankans), kind, seat_wind, round_wind, flags)


@compiled
def _basic_points(han: int, fu: int, yaku: YakuSet, flags: int) -> int:
    return basic_points_under(han, fu, yaku, flags)
