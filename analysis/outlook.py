"""The hand that a move leaves, by counting and scoring: its waits or useful tiles and yaku."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from machiyomi.game.events import Call, CallType, Discard, Move, Pass, Riichi
from machiyomi.game.hand import acceptance, acceptance_without, spare_kinds
from machiyomi.game.scoring.value import YAKU_NAMES, Occasion, Value, hand_value
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import (
    DORA_OF,
    EAST,
    KIND_OF,
    KINDS,
    RED_FIVES,
    TERMINALS_AND_HONOURS,
    WHITE,
    Counts,
    Kind,
    Mask,
    Tile,
    count_kinds,
    kinds_in,
)

_LIKELY = 1 / 3
"""From one-shanten, a yaku is named if this share of the quickest wins has it."""
_MIDDLE = [kind for kind in range(EAST) if 3 <= kind % 9 <= 5]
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
    final_wait: float
    """At one-shanten, the mean number of winning tiles of the tenpai to come. Otherwise 0."""
    tiles: tuple[Tile, ...]
    """Concealed."""
    melds: tuple[Call, ...]

    @property
    def dead(self) -> bool:
        return self.shanten == 0 and not self.acceptance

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
    if type(move) is Pass and table.riichi[me] and table.offered is not None:
        furiten |= 1 << KIND_OF[table.offered]
    if discard is not None:
        tiles.remove(discard)
        furiten |= 1 << KIND_OF[discard]

    counts = count_kinds(tiles)
    shanten, useful = acceptance(counts)
    closed = all(meld.type is CallType.ANKAN for meld in melds)
    declares = table.declaring == me or type(move) is Riichi
    occasion = _occasion(seat)._replace(
        riichi=table.riichi[me] or declares or (closed and shanten > 0),
        double_riichi=table.double_riichi[me] or (declares and table.first_turn(me)),
    )
    kinds, waits, final_wait = kinds_in(useful), [], 0.0
    if shanten == 0:
        values = [hand_value(tiles, melds, kind, occasion, table.indicators) for kind in kinds]
        waits = [Wait(k, unseen[k], v and v.points) for k, v in zip(kinds, values, strict=True)]
        yaku = list(dict.fromkeys(name for value in values for name in _names(value)))
    elif assured := assured_yakuman(melds):
        yaku = assured
    else:
        yaku = []
        if shanten == 1:
            yaku, final_wait = _one_from_tenpai(tiles, melds, kinds, occasion, unseen)
        honours = table.value_honours(me)
        yaku = yaku or _yaku_in_sight(counts, melds, shanten, occasion, honours, unseen)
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
        final_wait,
        tuple(tiles),
        tuple(melds),
    )


def assured_yakuman(melds: Sequence[Call]) -> list[str]:
    """Those that any win with these melds has."""
    kinds = {meld.tile for meld in melds}
    yakuman = {
        "Dai Sangen": kinds >= set(range(WHITE, WHITE + 3)),
        "Dai Suusi": kinds >= set(range(EAST, WHITE)),
        "Su Kantsu": sum(meld.type > CallType.PON for meld in melds) == 4,
    }
    return [name for name, assured in yakuman.items() if assured]


def wins_by_tsumo(seat: Seat, hand: Outlook) -> bool:
    occasion = _occasion(seat)._replace(tsumo=True)
    return any(hand_value(hand.tiles, hand.melds, kind, occasion, ()) for kind in hand.useful)


def draws_that_widen(seat: Seat, hand: Outlook) -> list[Kind]:
    """Those after which a tenpai can wait on at least two more tiles, and not furiten."""
    discarded = seat.table.discarded[seat.index]
    wider = (
        draw
        for draw, spare, _, waits in _exchanges(seat, hand)
        if sum(waits.values()) >= hand.acceptance + 2
        and not any(kind == spare or discarded >> kind & 1 for kind in waits)
    )
    return list(dict.fromkeys(wider))


def draws_for_a_yaku(seat: Seat, hand: Outlook) -> dict[str, list[Kind]]:
    """By yaku, the draws after which a tenpai can have it on a live wait."""
    found: dict[str, dict[Kind, None]] = {}
    for draw, _, tiles, waits in _exchanges(seat, hand):
        for wait in (kind for kind, left in waits.items() if left):
            for name in _names(hand_value(tiles, hand.melds, wait, _occasion(seat), ())):
                found.setdefault(name, {})[draw] = None
    return {name: list(draws) for name, draws in found.items()}


def _exchanges(
    seat: Seat, hand: Outlook
) -> Iterator[tuple[Kind, Kind, list[Kind], dict[Kind, int]]]:
    """Each draw and discard that keep a tenpai, with its tiles and each wait's unseen copies."""
    unseen = seat.unseen()
    for draw in (kind for kind in KINDS if unseen[kind] and kind not in hand.useful):
        held = [KIND_OF[tile] for tile in (*hand.tiles, draw)]
        counts = count_kinds(held)
        for spare in kinds_in(spare_kinds(counts)[1] & ~(1 << draw)):
            rest = held.copy()
            rest.remove(spare)
            waits = kinds_in(acceptance_without(counts, spare)[1])
            yield draw, spare, rest, {kind: unseen[kind] - (kind == draw) for kind in waits}


def _occasion(seat: Seat) -> Occasion:
    """Of a plain ron without riichi."""
    table = seat.table
    return Occasion(table.seat_wind(seat.index), table.round // 4, rules=table.rules)


def _names(value: Value | None) -> list[str]:
    numbers = value.yaku if value else ()
    return list(dict.fromkeys(_SHORT_NAMES[each] for each in numbers if each in _SHORT_NAMES))


def _one_from_tenpai(
    tiles: list[Tile], melds: list[Call], useful: list[Kind], occasion: Occasion, unseen: Counts
) -> tuple[list[str], float]:
    """The likely yaku, and the mean number of winning tiles that have one.

    Each useful draw is followed by the discard that leaves the most such tiles.
    """

    def live(waits: Mask) -> int:
        return sum(unseen[kind] for kind in kinds_in(waits))

    def wins(held: list[Kind], spare: Kind, waits: Mask) -> list[tuple[int, Value]]:
        rest = held.copy()
        rest.remove(spare)
        values = ((unseen[k], hand_value(rest, melds, k, occasion, ())) for k in kinds_in(waits))
        return [(left, value) for left, value in values if value]

    ways: Counter[str] = Counter()
    total = 0
    for draw in (kind for kind in useful if unseen[kind]):
        held = [KIND_OF[tile] for tile in (*tiles, draw)]
        counts = count_kinds(held)
        waits = {k: acceptance_without(counts, k)[1] for k in kinds_in(spare_kinds(counts)[1])}
        # With riichi every wait has a yaku, so only the widest tenpai needs scoring.
        spares = [max(waits, key=lambda kind: live(waits[kind]))] if occasion.riichi else waits
        tenpais = (wins(held, spare, waits[spare]) for spare in spares)
        for left, value in max(tenpais, key=lambda each: sum(left for left, _ in each)):
            total += (weight := unseen[draw] * left)
            ways.update(dict.fromkeys(_names(value), weight))
    likely = [name for name, weight in ways.most_common() if weight and weight >= _LIKELY * total]
    return likely, total / max(1, sum(unseen[kind] for kind in useful))


def _yaku_in_sight(
    counts: Counts,
    melds: Sequence[Call],
    shanten: int,
    occasion: Occasion,
    value_honours: Sequence[Kind],
    unseen: Counts,
) -> list[str]:
    """Far from tenpai: the yaku whose misfits the hand can do without."""
    melded = [KIND_OF[tile] for meld in melds for tile in meld.tiles]

    def fits(misfits: Sequence[Kind]) -> bool:
        spare = sum(counts[kind] for kind in misfits)
        if set(melded) & set(misfits) or spare > shanten:
            return False
        # Lone tiles stand in for the misfits. An open hand will go a step back for its yaku.
        lone = [kind for kind in misfits if kind >= EAST or kind % 3 == 0][-spare:] if spare else []
        rest = bytearray(0 if kind in misfits else count for kind, count in enumerate(counts))
        for kind in lone:
            rest[kind] = 1
        return acceptance(rest)[0] <= shanten + (not occasion.riichi)

    def has_runs(starts: Sequence[Kind]) -> bool:
        """At least seven of the nine tiles, with room for the runs beside the other melds."""
        called = {KIND_OF[meld.tiles[0]] for meld in melds if meld.type is CallType.CHI}
        open_runs = [start for start in starts if start not in called]
        missing = [k for start in open_runs for k in range(start, start + 3) if not counts[k]]
        is_live = all(unseen[kind] for kind in missing)
        return len(melds) + len(open_runs) <= 4 and len(missing) <= 2 and is_live

    pairs = sum(count >= 2 for count in counts)
    outside_melds = all(set(meld.tiles) & set(TERMINALS_AND_HONOURS) for meld in melds)
    orphans = [counts[kind] for kind in TERMINALS_AND_HONOURS]
    other_suits = ([kind for kind in range(EAST) if kind // 9 != suit] for suit in range(3))
    yaku = {
        "Riichi": occasion.riichi,
        "Yakuhai": any(
            kind in melded or (counts[kind] >= 2 and counts[kind] + unseen[kind] >= 3)
            for kind in value_honours
        ),
        "Tanyao": (occasion.riichi or occasion.rules.open_tanyao) and fits(TERMINALS_AND_HONOURS),
        "Honitsu": any(map(fits, other_suits)),
        "Sanshoku Doujun": any(has_runs(range(rank, EAST, 9)) for rank in range(7)),
        "Ittsu": any(has_runs(range(suit, suit + 9, 3)) for suit in (0, 9, 18)),
        "Chiitoitsu": not melds and pairs >= 4,
        "Toitoi": all(meld.type is not CallType.CHI for meld in melds)
        and pairs + len(melds) >= (4 if melds else 5),
        "Kokushi Musou": not melds and 13 - sum(map(bool, orphans)) - (max(orphans) > 1) == shanten,
    }
    # Chanta is in reach of most hands with an outside meld, so it is only a last resort.
    chanta = outside_melds and sum(counts[kind] for kind in _MIDDLE) <= shanten
    return [name for name, in_sight in yaku.items() if in_sight] or ["Chantai"] * chanta
