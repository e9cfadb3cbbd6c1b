"""Scores any hand, given as people and programs write one. See docs/api.md."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

from machiyomi.common.errors import BadValueError, require_type
from machiyomi.game.events import Call, CallType
from machiyomi.game.hand import shanten
from machiyomi.game.mjai import read_event
from machiyomi.game.problems.notation import read_melds, read_tiles, read_wind, shorthand
from machiyomi.game.rules import TENHOU
from machiyomi.game.scoring.value import YAKU_NAMES, Occasion, hand_value
from machiyomi.game.tiles import KIND_OF, NAMES, RED_FIVES, TILES, Tile, count_kinds, spell

Tiles: TypeAlias = str | Tile | Iterable[str | Tile]
"""Text such as "123m 406p EE", or tiles one by one as mjai names or numbers."""
Meld: TypeAlias = Tiles | Call | Mapping[str, Any]
"""Its tiles, or the call that made it, as a `Call` or an mjai event."""


@dataclass(frozen=True)
class Score:
    points: int
    """All that the other seats pay, honba included."""
    han: int
    """With dora; 13 for each yakuman."""
    fu: int
    yaku: tuple[str, ...]
    payments: tuple[int, ...]
    """The discarder's; or for a tsumo the three others', the dealer's first."""


def score_hand(
    hand: Tiles,
    winning_tile: Tiles,
    *,
    melds: str | Iterable[Meld] = (),
    ankans: str | Iterable[Meld] = (),
    tsumo: bool = False,
    seat_wind: str | int = "S",
    round_wind: str | int = "E",
    indicators: Tiles = (),
    ura_indicators: Tiles = (),
    riichi: bool = False,
    double_riichi: bool = False,
    ippatsu: bool = False,
    last_tile: bool = False,
    after_kan: bool = False,
    first_draw: bool = False,
    honba: int = 0,
    rules: str | None = None,
) -> Score | None:
    """What a complete hand pays; None if it has no yaku.

    `hand` is the concealed tiles, with or without `winning_tile`.

    >>> score = score_hand("234m 067p 34588s 67s", "5s", riichi=True)
    >>> score.han, score.fu, score.points, score.yaku
    (4, 30, 7700, ('Riichi', 'Aka Dora', 'Tanyao', 'Pinfu'))
    """
    calls = [*_calls(melds, CallType.DAIMINKAN), *_calls(ankans, CallType.ANKAN)]
    concealed, tile = _split(_tiles(hand), _tiles(winning_tile), len(calls))
    dora, ura = _tiles(indicators), _tiles(ura_indicators)
    played = TENHOU.changed(rules)
    held = [*concealed, tile, *(each for call in calls for each in call.tiles)]
    _check_copies([*held, *dora, *ura], played.red_fives)
    if shanten(count_kinds([*concealed, tile])) >= 0:
        raise BadValueError(f"{shorthand(concealed)} is not completed by {NAMES[tile]}")
    if not isinstance(honba, Integral) or honba < 0:
        raise BadValueError(f"honba must be a whole number from 0 up, not {honba!r}")

    riichi = riichi or double_riichi
    flags = tsumo, riichi, double_riichi, ippatsu, last_tile, after_kan, first_draw
    occasion = Occasion(_wind(seat_wind), _wind(round_wind), *map(bool, flags))._replace(
        rules=played
    )
    _check_occasion(occasion, calls)
    value = hand_value(concealed, calls, tile, occasion, dora, ura if riichi else ())
    if value is None:
        return None
    shares = (value.from_dealer, value.from_others, value.from_others) if tsumo else (value.points,)
    payments = tuple(share + played.honba_value * int(honba) // len(shares) for share in shares)
    yaku = tuple(YAKU_NAMES[each] for each in value.yaku)
    return Score(sum(payments), value.han, value.fu, yaku, payments)


def _tiles(given: Tiles) -> list[Tile]:
    if isinstance(given, str):
        return read_tiles(given)
    if isinstance(given, int | Integral):
        if given not in TILES:
            raise BadValueError(f"{given!r} is not a tile: they run from 0 to 36")
        return [int(given)]
    require_type(given, Iterable, "tiles, as text or as a list")
    return [tile for each in given for tile in _tiles(each)]


def _calls(melds: str | Iterable[Meld], kan: CallType) -> list[Call]:
    """`kan` is the type of four like tiles."""
    require_type(melds, Iterable, "a list of melds")
    calls = []
    for meld in [melds] if isinstance(melds, str | Mapping) and melds else melds:
        given = read_event(dict(meld)) if isinstance(meld, Mapping) else meld
        if isinstance(given, Call):
            calls.append(given)
            continue
        for tiles in read_melds(spell(_tiles(given))):  # type: ignore[arg-type]
            is_run = KIND_OF[tiles[0]] != KIND_OF[tiles[1]]
            type_ = kan if len(tiles) == 4 else CallType.CHI if is_run else CallType.PON
            if kan is CallType.ANKAN is not type_:
                raise BadValueError(f"an ankan is four of a kind, not {shorthand(tiles)}")
            calls.append(Call(0, type_, tiles[0], tiles[type_ is not CallType.ANKAN :], 0))
    return calls


def _split(concealed: list[Tile], winning: list[Tile], melds: int) -> tuple[list[Tile], Tile]:
    if len(winning) != 1:
        raise BadValueError(f"a hand wins on one tile, not {len(winning)}")
    (tile,), size = winning, 13 - 3 * melds
    if len(concealed) == size + 1:
        if tile not in concealed:
            raise BadValueError(f"{shorthand(concealed)} lacks the winning tile, {NAMES[tile]}")
        concealed.remove(tile)
    if len(concealed) != size:
        raise BadValueError(
            f"{len(concealed)} concealed tiles and {melds} melds are no hand: it has 13 tiles "
            "before the winning one, and a meld counts as three"
        )
    return concealed, tile


def _wind(given: str | int) -> int:
    if isinstance(given, Integral) and given in range(4):
        return int(given)
    if isinstance(given, str):
        return read_wind(given)
    raise BadValueError(f"{given!r} is not a wind: give E, S, W or N, or 0 to 3")


def _check_copies(tiles: Sequence[Tile], red_fives: bool) -> None:
    for kind, copies in Counter(KIND_OF[tile] for tile in tiles).items():
        if copies > 4:
            raise BadValueError(f"there are only four {NAMES[kind]}, not {copies}")
    if not red_fives and not set(tiles).isdisjoint(RED_FIVES):
        raise BadValueError("these rules have no red fives")


def _check_occasion(occasion: Occasion, calls: Sequence[Call]) -> None:
    is_open = any(call.type is not CallType.ANKAN for call in calls)
    has_kan = any(call.type > CallType.PON for call in calls)
    may_be_first = occasion.tsumo or occasion.rules.renhou
    for impossible, reason in (
        (occasion.riichi and is_open, "an open hand cannot be in riichi"),
        (occasion.ippatsu and not occasion.riichi, "ippatsu needs riichi"),
        (occasion.after_kan and occasion.tsumo and not has_kan, "a replacement tile needs a kan"),
        (occasion.after_kan and occasion.last_tile, "a win after a kan is not on the last tile"),
        (
            occasion.first_draw and (calls or occasion.riichi or not may_be_first),
            "a win on the first draw is a tsumo, with no meld or riichi",
        ),
    ):
        if impossible:
            raise BadValueError(reason)
