"""How near a hand is to a win, and to each yaku. Shared by the discard, call and riichi inputs."""

from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    IS_HONOUR,
    IS_ORPHAN,
    RANK,
    WIDTH,
    Array,
    mask_bits,
)
from machiyomi.features.inputs.positions import Positions, value_honours
from machiyomi.features.inputs.public import melded_tiles
from machiyomi.game.events import Call, CallType
from machiyomi.game.hand import acceptance, acceptance_without, spare_kinds
from machiyomi.game.scoring import Occasion, hand_value
from machiyomi.game.tiles import Counts, Mask, kinds_in

FAR = 9
"""The distance to a yaku that the melds rule out."""

_RUN_LOWS = np.array([9 * suit + rank for suit in range(3) for rank in range(7)])
_RUN_KINDS = (EYE[_RUN_LOWS] + EYE[_RUN_LOWS + 1] + EYE[_RUN_LOWS + 2]).T
_PATTERNS = np.zeros((21, 10), np.float32)
"""The runs of the seven mixed triple sequences, then of the three straights."""
for _run in range(21):
    _PATTERNS[_run, _run % 7] = 1
    _PATTERNS[_run, 7 + _run // 7] = _run % 7 % 3 == 0
_GROUPS = np.column_stack(
    [
        IS_ORPHAN,
        IS_HONOUR,
        *((RANK >= 0) & (np.arange(WIDTH) // 9 != suit) for suit in range(3)),
        abs(RANK - 4) <= 1,
    ]
).astype(np.float32)
_OUTER_RUNS = (RANK == 0) | (RANK == 6)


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
    """Named numbers for hands at rest, with 13 tiles less their melds.

    Hands with the same `decision` are rivals, and only the fastest of them are looked at further.
    """
    counts = hands.counts.astype(np.float32)
    packed = packed_counts(hands.counts)
    shanten, masks = np.array([acceptance(row) for row in packed], np.int64).reshape(-1, 2).T
    useful = mask_bits(masks)
    live = useful * hands.unseen
    melded = melded_tiles(hands.runs, hands.sets)
    numbers = {
        "shanten": shanten,
        "acceptance": live.sum(1),
        "accepted_kinds": (live > 0).sum(1),
        "accepted_orphans": live @ _GROUPS[:, 0],
        "accepted_dora": (live * hands.dora).sum(1),
        "furiten": (useful & hands.discarded).any(1),
        "dora": ((counts + melded) * hands.dora).sum(1) + hands.reds,
        **_yaku_distances(hands, counts, melded),
    }
    ahead = np.zeros((3, len(counts)), np.float32)
    fastest = np.ones(decision.max(initial=0) + 1, np.int64)
    np.minimum.at(fastest, decision, shanten)
    for row in (shanten == fastest[decision]).nonzero()[0].tolist():
        unseen, mask = hands.unseen[row].tolist(), int(masks[row])
        if shanten[row]:
            ahead[0, row] = _mean_wait(packed[row], mask, unseen)
            continue
        melds = (
            hands.runs[row].astype(np.uint8).tobytes(),
            hands.sets[row].astype(np.uint8).tobytes(),
        )
        winds = int(hands.seat_wind[row]), int(hands.round_wind[row])
        han = np.array(_yaku_han(bytes(packed[row]), mask, *melds, *winds))
        copies = hands.unseen[row, kinds_in(mask)]
        ahead[1:, row] = copies @ (han > 0), (copies + 0.01) @ han / (copies + 0.01).sum()
    return numbers | dict(zip(("wait_ahead", "live_with_yaku", "yaku_han"), ahead, strict=True))


def _yaku_distances(hands: Holdings, counts: Array, melded: Array) -> dict[str, Array]:
    """Roughly, the tiles that must change for each yaku."""
    held, paired, tripled = counts > 0, counts >= 2, counts >= 3
    is_set = hands.sets > 0
    chis, pons = hands.runs.sum(1), is_set.sum(1)
    melds, pairs, triplets = chis + pons, paired.sum(1), tripled.sum(1) + pons
    concealed, in_melds = counts @ _GROUPS, melded @ _GROUPS

    has_run = hands.runs[:, _RUN_LOWS] > 0
    missing = ((3 - held @ _RUN_KINDS) * ~has_run) @ _PATTERNS
    patterns = np.where(melds[:, None] - has_run @ _PATTERNS > 1, FAR, missing)
    value_sets = ((tripled | is_set) * hands.honours).sum(1)
    live_honours = hands.honours * (counts + hands.unseen >= 3)
    inner_melds = (hands.runs * ~_OUTER_RUNS + is_set * ~IS_ORPHAN).any(1)
    distances = {
        "to_simples": np.where(in_melds[:, 0], FAR, concealed[:, 0]),
        "to_flush": np.where(in_melds[:, 2:5], FAR, concealed[:, 2:5]).min(1),
        "to_triplets": np.where(chis, FAR, 4 - triplets + 2 * np.maximum(5 - pons - pairs, 0)),
        "to_three_colours": patterns[:, :7].min(1),
        "to_straight": patterns[:, 7:].min(1),
        "to_outside": np.where(
            inner_melds, FAR, np.maximum(concealed[:, 5], 7 - melds - concealed[:, 0])
        ),
    }
    value_pairs = ((counts == 2) * live_honours).sum(1)
    nearest = reduce(np.minimum, distances.values())
    return distances | {
        "to_open_yaku": np.where(value_sets, 0, np.minimum(nearest, np.where(value_pairs, 1, FAR))),
        "value_sets": value_sets,
        "value_pairs": value_pairs,
        "value_singles": ((counts == 1) * live_honours).sum(1),
        "pairs": pairs,
        "triplets": triplets,
        "honours": concealed[:, 1],
        "orphan_kinds": (held * IS_ORPHAN).sum(1),
    }


def _mean_wait(counts: Counts, useful: Mask, unseen: list[float]) -> float:
    """For a hand one from tenpai: the best wait's live tiles, averaged over its useful draws."""
    total = draws = 0.0
    for kind, widest in _waits_ahead(bytes(counts), useful):
        if copies := unseen[kind]:
            total += copies * max([sum([unseen[wait] for wait in waits]) for waits in widest])
            draws += copies
    return total / draws if draws else 0.0


@lru_cache(maxsize=256)
def _waits_ahead(concealed: bytes, useful: Mask) -> list[tuple[int, list[list[int]]]]:
    """For each useful draw, the waits that each discard to tenpai would leave."""
    counts, ahead = bytearray(concealed), []
    for kind in kinds_in(useful):
        counts[kind] += 1
        spare = kinds_in(spare_kinds(counts)[1])
        ahead.append((kind, [kinds_in(acceptance_without(counts, each)[1]) for each in spare]))
        counts[kind] -= 1
    return ahead


@lru_cache(maxsize=256)
def _yaku_han(
    concealed: bytes, waits: Mask, runs: bytes, sets: bytes, seat_wind: int, round_wind: int
) -> list[int]:
    """The han of a ron on each wait, without riichi or dora."""
    tiles = [kind for kind, count in enumerate(concealed) for _ in range(count)]
    melds = [
        Call(0, CallType.CHI, low, (low + 1, low + 2), 3)
        for low, count in enumerate(runs)
        for _ in range(count)
    ]
    for kind, type_ in enumerate(sets):
        if type_:
            consumed = {CallType.PON: 2, CallType.ANKAN: 4}.get(CallType(type_), 3)
            melds.append(Call(0, CallType(type_), kind, (kind,) * consumed, 3))
    occasion = Occasion(seat_wind, round_wind)
    values = (hand_value(tiles, melds, wait, occasion, ()) for wait in kinds_in(waits))
    return [value.han if value else 0 for value in values]
