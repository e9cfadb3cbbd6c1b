"""The value of a complete hand under Tenhou's rules, on top of riichienv's evaluator."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import riichienv
from riichienv import _riichienv as core

from machiyomi.game.events import Call, CallType
from machiyomi.game.tiles import FIVES, KINDS, Tile

# The evaluator reads an id's kind and whether it is red, so one id serves for every plain copy.
_ID_OF = (*(4 * kind + 1 for kind in KINDS), *(4 * five for five in FIVES))
_MELD_TYPES = {
    CallType.CHI: riichienv.MeldType.Chi,
    CallType.PON: riichienv.MeldType.Pon,
    CallType.DAIMINKAN: riichienv.MeldType.Daiminkan,
    CallType.KAKAN: riichienv.MeldType.Kakan,
    CallType.ANKAN: riichienv.MeldType.Ankan,
}
_WINDS = (riichienv.EAST, riichienv.SOUTH, riichienv.WEST, riichienv.NORTH)
YAKU_NAMES = {yaku.id: yaku.name_en for yaku in riichienv.get_all_yaku()}
_TANYAO, _DORAS, _YAKUMAN = 12, {31, 32, 33}, frozenset(range(35, 51))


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
    open_tanyao: bool = True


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
    ids = sorted([_ID_OF[held] for held in (*concealed, tile)])
    result = core.HandEvaluator(ids, [_meld(meld) for meld in melds]).calc(
        _ID_OF[tile],
        [_ID_OF[indicator] for indicator in indicators],
        [_ID_OF[indicator] for indicator in ura_indicators],
        _conditions(occasion),
    )
    if not result.is_win:
        return None
    yaku, han = result.yaku, result.han
    if not occasion.open_tanyao and _TANYAO in yaku and _is_open(melds):
        yaku.remove(_TANYAO)
        han -= 1
        if _DORAS.issuperset(yaku):
            return None
    # Tenhou adds different yakuman together, but counts none of them double.
    yakuman = len(_YAKUMAN.intersection(yaku))
    return _value(13 * yakuman or han, result.fu, tuple(yaku), occasion, yakuman or 1)


def with_more_dora(value: Value, occasion: Occasion) -> Iterator[Value]:
    """`value`, then what the same win would be worth with each further dora."""
    yield value
    for han in range(value.han + 1, 14):
        yield _value(han, value.fu, value.yaku, occasion, 1)


def _value(han: int, fu: int, yaku: tuple[int, ...], occasion: Occasion, times: int) -> Value:
    ron, from_dealer, from_others = _payments(min(han, 13), fu, occasion.seat_wind == 0)
    if not occasion.tsumo:
        return Value(times * ron, han, fu, yaku, 0, 0)
    from_dealer, from_others = times * from_dealer, times * from_others
    return Value(from_dealer + 2 * from_others, han, fu, yaku, from_dealer, from_others)


def _is_open(melds: Sequence[Call]) -> bool:
    return any(meld.type is not CallType.ANKAN for meld in melds)


@cache
def _payments(han: int, fu: int, dealer: bool) -> tuple[int, int, int]:
    ron = riichienv.calculate_score(han, fu, dealer, False, 0)
    tsumo = riichienv.calculate_score(han, fu, dealer, True, 0)
    # When the dealer wins, all three pay alike.
    return ron.pay_ron, tsumo.pay_tsumo_ko if dealer else tsumo.pay_tsumo_oya, tsumo.pay_tsumo_ko


@lru_cache(maxsize=256)
def _meld(call: Call) -> riichienv.Meld:
    ids = sorted(_ID_OF[tile] for tile in call.tiles)
    return riichienv.Meld(_MELD_TYPES[call.type], ids, call.type is not CallType.ANKAN)


@cache
def _conditions(occasion: Occasion) -> core.Conditions:
    tsumo = occasion.tsumo
    return core.Conditions(
        tsumo=tsumo,
        riichi=occasion.riichi,
        double_riichi=occasion.double_riichi,
        ippatsu=occasion.ippatsu,
        haitei=occasion.last_tile and tsumo,
        houtei=occasion.last_tile and not tsumo,
        rinshan=occasion.after_kan and tsumo,
        chankan=occasion.after_kan and not tsumo,
        tsumo_first_turn=occasion.first_draw,
        player_wind=_WINDS[occasion.seat_wind],
        round_wind=_WINDS[occasion.round_wind],
    )
