"""The hand that a move leaves, by counting and scoring: its waits or useful tiles and yaku."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from machiyomi.game.events import Call, CallType, Discard, Move, Riichi
from machiyomi.game.hand import acceptance, acceptance_without, spare_kinds
from machiyomi.game.scoring.value import YAKU_NAMES, Occasion, Value, hand_value
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import (
    DORA_OF,
    EAST,
    KIND_OF,
    RED_FIVES,
    TERMINALS_AND_HONOURS,
    Counts,
    Kind,
    Mask,
    Tile,
    count_kinds,
    kinds_in,
)

_LIKELY = 1 / 3
"""From one-shanten, a yaku is named if this share of the quickest wins has it."""
_SHORT_NAMES = {
    number: "Yakuhai" if name.startswith("Yakuhai") else name
    for number, name in YAKU_NAMES.items()
    if "Dora" not in name
}


class Wait(NamedTuple):
    kind: Kind
    left: int
    """Unseen copies."""
    points: int | None
    """Of a ron, before ura dora, honba and sticks. None without a yaku."""


@dataclass(frozen=True, slots=True)
class Outlook:
    shanten: int
    useful: tuple[Kind, ...]
    """The kinds that lower the shanten. At tenpai they are the waits."""
    acceptance: int
    """Their unseen copies."""
    waits: tuple[Wait, ...]
    yaku: tuple[str, ...]
    """At tenpai, those of any wait. Before it the likely ones, with riichi if it is closed."""
    dora: int
    """Held or melded, with red fives."""
    furiten: bool
    closed: bool

    @property
    def yakuless(self) -> bool:
        """Tenpai, but no wait has a yaku for a ron."""
        return bool(self.waits) and all(wait.points is None for wait in self.waits)


def outlook(
    seat: Seat, move: Move, discard: Tile | None = None, unseen: Counts | None = None
) -> Outlook:
    """After a discard, riichi, call or pass. A riichi, chi or pon needs the `discard` after it.

    `unseen` is `seat.unseen()`, for a caller that has it already.
    """
    table, me = seat.table, seat.index
    unseen = unseen or seat.unseen()
    discard = move.tile if type(move) is Discard else discard
    tiles, melds = list(seat.tiles), list(seat.melds)
    if type(move) is Call:
        added = move.type is CallType.KAKAN
        for tile in (move.tile,) if added else move.consumed:
            tiles.remove(tile)
        melds = [*(meld for meld in melds if not added or meld.tiles != move.consumed), move]
    furiten = table.safe(me) if table.riichi[me] else table.discarded[me]
    if discard is not None:
        tiles.remove(discard)
        furiten |= 1 << KIND_OF[discard]

    counts = count_kinds(tiles)
    shanten, useful = acceptance(counts)
    closed = all(meld.type is CallType.ANKAN for meld in melds)
    declared = table.riichi[me] or table.declaring == me or type(move) is Riichi
    occasion = Occasion(
        table.seat_wind(me),
        table.round // 4,
        riichi=declared or (closed and shanten > 0),
        rules=table.rules,
    )
    kinds, waits = kinds_in(useful), []
    if shanten == 0:
        values = [hand_value(tiles, melds, kind, occasion, table.indicators) for kind in kinds]
        waits = [Wait(k, unseen[k], v and v.points) for k, v in zip(kinds, values, strict=True)]
        yaku = list(dict.fromkeys(name for value in values for name in _names(value)))
    elif shanten == 1:
        yaku = _yaku_one_away(tiles, melds, kinds, occasion, unseen)
    else:
        yaku = _yaku_in_sight(counts, melds, shanten, occasion, table.value_honours(me), unseen)
    whole = [*tiles, *(tile for meld in melds for tile in meld.tiles)]
    doras = [DORA_OF[indicator] for indicator in table.indicators]
    return Outlook(
        shanten,
        tuple(kinds),
        sum(unseen[kind] for kind in kinds),
        tuple(waits),
        tuple(yaku),
        sum(doras.count(KIND_OF[tile]) + (tile in RED_FIVES) for tile in whole),
        shanten == 0 and bool(useful & furiten),
        closed,
    )


def _names(value: Value | None) -> list[str]:
    numbers = value.yaku if value else ()
    return list(dict.fromkeys(_SHORT_NAMES[each] for each in numbers if each in _SHORT_NAMES))


def _yaku_one_away(
    tiles: list[Tile], melds: list[Call], useful: list[Kind], occasion: Occasion, unseen: Counts
) -> list[str]:
    """Each useful draw is followed by the discard that leaves the most winning tiles."""

    def live(waits: Mask) -> int:
        return sum(unseen[kind] for kind in kinds_in(waits))

    ways: Counter[str] = Counter()
    total = 0
    for draw in (kind for kind in useful if unseen[kind]):
        held = [KIND_OF[tile] for tile in (*tiles, draw)]
        counts = count_kinds(held)
        waits = {k: acceptance_without(counts, k)[1] for k in kinds_in(spare_kinds(counts)[1])}
        spare = max(waits, key=lambda kind: live(waits[kind]))
        held.remove(spare)
        for wait in kinds_in(waits[spare]):
            total += (weight := unseen[draw] * unseen[wait])
            for name in _names(hand_value(held, melds, wait, occasion, ())):
                ways[name] += weight
    return [name for name, weight in ways.most_common() if weight and weight >= _LIKELY * total]


def _yaku_in_sight(
    counts: Counts,
    melds: Sequence[Call],
    shanten: int,
    occasion: Occasion,
    value_honours: Sequence[Kind],
    unseen: Counts,
) -> list[str]:
    """Far from tenpai: the yaku whose misfits can go in the exchanges that it needs anyway."""
    melded = [KIND_OF[tile] for meld in melds for tile in meld.tiles]

    def fits(misfits: Sequence[Kind]) -> bool:
        return not set(melded) & set(misfits) and sum(counts[k] for k in misfits) <= shanten

    pairs = sum(count >= 2 for count in counts)
    orphans = [counts[kind] for kind in TERMINALS_AND_HONOURS]
    other_suits = ([kind for kind in range(EAST) if kind // 9 != suit] for suit in range(3))
    yaku = {
        "Riichi": occasion.riichi,
        "Yakuhai": any(
            kind in melded or (counts[kind] >= 2 and counts[kind] + unseen[kind] >= 3)
            for kind in value_honours
        ),
        "Tanyao": (occasion.riichi or occasion.open_tanyao) and fits(TERMINALS_AND_HONOURS),
        "Honitsu": any(map(fits, other_suits)),
        "Chiitoitsu": not melds and pairs >= 4,
        "Toitoi": all(meld.type is not CallType.CHI for meld in melds)
        and pairs + len(melds) >= (4 if melds else 5),
        "Kokushi Musou": not melds and 13 - sum(map(bool, orphans)) - (max(orphans) > 1) == shanten,
    }
    return [name for name, in_sight in yaku.items() if in_sight]
