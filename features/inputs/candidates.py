"""Lists each decision's legal moves, and describes the hand that each would leave.

A riichi, chi or pon is one candidate for each tile that could then be discarded.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import log2
from typing import Annotated, Any, NamedTuple, TypeAlias

import numba
import numpy as np

from machiyomi.common.compiling import compiled, subroutine
from machiyomi.features.arrays import WIDTH, Array
from machiyomi.features.endings import SIZE_BOUNDS, SIZES
from machiyomi.features.facts import option_of
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.prospects import (
    PROSPECTS,
    Holdings,
    describe,
    dora_in,
    melds_of,
    widest_after,
)
from machiyomi.game.events import Call, Discard, Move, Riichi, Win
from machiyomi.game.scoring.yaku import (
    OPEN_TANYAO,
    RIICHI,
    TSUMO,
    Melds,
    basic_points,
    rule_flags,
    score,
)
from machiyomi.game.seat import Seat
from machiyomi.game.shanten import (
    FAR,
    HONOURS,
    SUIT,
    Bitboard,
    acceptance_of,
    bitboard,
    copies,
    lowest,
    minus,
    plus,
    shanten_by_form,
    shanten_of,
)
from machiyomi.game.tiles import KIND_OF, Mask, mask_of


class Action(IntEnum):
    """The first seven are those of `Option`."""

    CHI_LOW = 0
    CHI_MIDDLE = 1
    CHI_HIGH = 2
    PON = 3
    DAIMINKAN = 4
    KAKAN = 5
    ANKAN = 6
    DISCARD = 7
    RIICHI = 8
    PASS = 9


_FIRST = PROSPECTS.index("wait_ahead")
_FORMS = ("regular_shanten", "pairs_shanten", "orphans_shanten", "melds", "open", "in_riichi")
_AHEAD = (
    "looked_ahead",
    "width_ahead",
    "good_ahead",
    "han_ahead",
    "yaku_ahead",
    "upgrades",
    "gain",
)
_WAITS = ("live_ron", "live_tsumo", "ron_value", "tsumo_value", "suji_waits", "outer_waits")
AFTER = (*PROSPECTS[:_FIRST], *_FORMS, *_AHEAD, *_WAITS, *(f"size_{n}" for n in SIZES))
"""The numbers that describe the hand after a move."""
_LOOKED, _LIVE_RON, _SIZE = map(AFTER.index, ("looked_ahead", "live_ron", "size_240"))
_SIMPLES, _OPEN_YAKU = map(AFTER.index, ("to_simples", "to_open_yaku"))
_KIND = np.array(KIND_OF)
MOST_CANDIDATES = 56
"""Candidates in one decision: a pass, and five calls with eleven discards each."""
_PON, _DAIMINKAN, _KAKAN, _ANKAN, _DISCARD, _DECLARE, _PASS = range(3, 10)
OUTER = mask_of(9 * suit + rank for suit in range(3) for rank in (1, 7))
LOW_THREE, HIGH_THREE = (
    mask_of(s + r for s in (0, 9, 18) for r in x) for x in ((0, 1, 2), (6, 7, 8))
)

_Floats: TypeAlias = Annotated[Array, numba.float32[:, ::1]]
_Ints: TypeAlias = Annotated[Array, numba.int64[:, ::1]]
_Planes: TypeAlias = Annotated[Array, numba.uint8[:, :, ::1]]


@dataclass(frozen=True)
class LegalMoves:
    """What is open at each decision of a batch, besides a win or an abort."""

    discards: Array
    """A mask of tiles, with bits 34-36 for the red fives."""
    riichi: Array
    kans: Array
    """A mask of the kinds that it may kan on its own turn."""
    offered: Array
    """Another seat's tile, or -1 on its own turn."""
    source: Array
    """How many seats after the decider that seat sits."""
    options: Array
    """A bit for each `Option` by which it may call `offered`."""
    swap_calls: Array
    rules: Array
    """As `rule_flags` gives them."""
    red_fives: Array
    stays_furiten: Array
    """It is in riichi, and has passed up a win or would by playing on."""

    def __getitem__(self, rows: Array | slice) -> "LegalMoves":
        return LegalMoves(*(values[rows] for values in vars(self).values()))


def legal_moves(decisions: Sequence[tuple[Seat, Sequence[Move]]]) -> LegalMoves:
    rows = []
    for seat, moves in decisions:
        table, me = seat.table, seat.index
        discards = riichi = kans = options = wins = 0
        for move in moves:
            if type(move) is Discard:
                discards |= 1 << move.tile
            elif type(move) is Call and move.source == me:
                kans |= 1 << KIND_OF[move.tile]
            elif type(move) is Call:
                options |= 1 << option_of(move)
            else:
                riichi, wins = riichi or type(move) is Riichi, wins or type(move) is Win
        claimable = None if table.turn == me else table.claimable()
        offered = -1 if claimable is None else claimable
        rules, furiten = table.rules, table.riichi[me] and (wins or seat.furiten)
        flags = rules.swap_calls, rule_flags(rules), rules.red_fives, furiten
        rows.append((discards, riichi, kans, offered, (table.turn - me) % 4, options, *flags))
    return LegalMoves(*np.array(rows, np.int64).T)


class Candidates(NamedTuple):
    """A row a candidate, in the order of their decisions."""

    decision: Array
    action: Array
    called: Array
    """The kind that is called or made a kan, or -1."""
    discard: Array
    """The tile discarded, or -1."""
    useful: Array
    """A mask of the kinds that would lower its shanten, live or not."""
    counts: Array
    """(candidates, 36): the concealed tiles that are left."""
    after: Array
    """(candidates, AFTER)"""

    def column(self, name: str) -> Array:
        return self.after[:, AFTER.index(name)]

    def moves(self) -> Array:
        """Numbers the moves from 0. A riichi, chi or pon is one, whichever tile goes with it."""
        is_new = np.diff([self.decision, self.action, self.called], prepend=-2).any(0)
        numbers: Array = (is_new | (self.action == Action.DISCARD)).cumsum() - 1
        return numbers

    def melds(self) -> Array:
        """Numbers the runs of rows that are of one decision and leave the same melds."""
        call = np.minimum(self.action, Action.DISCARD)
        numbers: Array = np.diff([self.decision, call, self.called], prepend=-2).any(0).cumsum() - 1
        return numbers


def hand_planes(hands: Holdings) -> Array:
    """(decisions, 8, 36): `Holdings.planes`, with each decision's together."""
    return np.ascontiguousarray(hands.planes.swapaxes(0, 1))


def candidates(positions: Positions, legal: LegalMoves) -> Candidates:
    hands, most = Holdings.of(positions), MOST_CANDIDATES * len(positions)
    planes, in_riichi = hand_planes(hands), positions.public.riichi_turn[:, 0] > 0
    facts = [*vars(legal).values(), in_riichi, hands.reds, hands.seat_wind, hands.round_wind]
    moves, counts = np.empty((most, 5), np.int64), np.empty((1, most, WIDTH), np.uint8)
    after = np.empty((most, len(AFTER)), np.float32)
    count = _list(planes, np.array(facts, np.int64), moves, counts, after)
    decision, action, called, discard, useful = moves[:count].T.copy()
    return Candidates(decision, action, called, discard, useful, counts[0, :count], after[:count])


@subroutine
def _moves(moves: Any, count: int, row: int, hand: Bitboard, red_kinds: Mask, legal: Any) -> int:
    """Appends a decision's candidates, and returns how many there then are."""
    discards, may_riichi, kans, offered, _, options, swap_calls = legal
    kind = _KIND[offered]
    for action in range(10):
        rest, called = hand, -1
        if action <= _DAIMINKAN:
            called, choices = kind, options >> action & 1
            if choices and action <= _PON:
                rest = after_call(hand, (0, 0, 0, 0), hand, action, kind)[0]
                choices = rest[0] & ~(0 if swap_calls else _swap_ban(action, kind))
        elif action <= _ANKAN:
            choices = kans & (hand[3] if action == _ANKAN else ~hand[3])
        elif action == _PASS:
            choices = int(offered >= 0)
        else:
            choices = discards if action == _DISCARD or may_riichi else 0
        while choices:
            tile = lowest(choices)
            choices &= choices - 1
            if action == _DECLARE:
                if shanten_of(minus(hand, 1 << _KIND[tile])):
                    continue
            elif action in (_KAKAN, _ANKAN):
                called, tile = tile, -1
            elif action in (_DAIMINKAN, _PASS):
                tile = -1
            elif action <= _PON and (red_kinds & ~hand[1]) >> tile & 1:
                tile = 34 + tile // 9
            moves[count, 0], moves[count, 1] = row, action
            moves[count, 2], moves[count, 3] = called, tile
            count += 1
    return count


@subroutine
def _swap_ban(action: int, kind: int) -> Mask:
    bit = 1 << kind
    far = bit << 3 if action == 0 else bit >> 3 if action == 2 else 0
    return bit | far & SUIT << 9 * (kind // 9)


@subroutine
def after_call(
    hand: Bitboard, melds: Melds, melded: Bitboard, action: int, kind: int
) -> tuple[Bitboard, Melds, Bitboard]:
    if action > _ANKAN:
        return hand, melds, melded
    (chis, pons, kans, ankans), bit = melds, 1 << kind
    if action < _PON:
        run = 7 << kind - action
        return minus(hand, run ^ bit), (chis | bit >> action, pons, kans, ankans), plus(melded, run)
    for _ in range((2, 3, 1, 4)[action - _PON]):
        hand, melded = minus(hand, bit), plus(melded, bit)
    if action <= _DAIMINKAN:
        melded = plus(melded, bit)
    if action == _PON:
        return hand, (chis, pons | bit, kans, ankans), melded
    if action == _ANKAN:
        return hand, (chis, pons, kans, ankans | bit), melded
    return hand, (chis, pons & ~bit, kans | bit, ankans), melded


@subroutine
def _rule_out_simples(numbers: Any) -> None:
    numbers[_SIMPLES] = nearest = FAR
    for index in range(_SIMPLES, _OPEN_YAKU):
        nearest = min(nearest, int(numbers[index]))
    value_sets, value_pairs = numbers[_OPEN_YAKU + 1], numbers[_OPEN_YAKU + 2]
    numbers[_OPEN_YAKU] = 0 if value_sets else min(nearest, 1 if value_pairs else FAR)


@subroutine
def _describe_waits(
    numbers: Any,
    hand: Bitboard,
    waits: Mask,
    unseen: Bitboard,
    dora: Bitboard,
    bonus: int,
    river: Mask,
    scoring: tuple[Melds, int, int, int],
) -> None:
    melds, seat_wind, round_wind, flags = scoring
    suji = (river << 3 | LOW_THREE) & (river >> 3 | HIGH_THREE) & ~HONOURS
    numbers[_LIVE_RON + 4] = copies(unseen, waits & suji)
    numbers[_LIVE_RON + 5] = copies(unseen, waits & OUTER)
    total = copies(unseen, waits)
    waits &= unseen[0]
    while waits:
        kind = lowest(waits)
        waits &= waits - 1
        live = copies(unseen, 1 << kind)
        for tsumo in range(2):
            han, fu, _ = score(hand, melds, kind, seat_wind, round_wind, flags | TSUMO * tsumo)
            if han:
                basic = basic_points(han + bonus + copies(dora, 1 << kind), fu)
                numbers[_LIVE_RON + tsumo] += live
                numbers[_LIVE_RON + 2 + tsumo] += live / total * log2(basic / 120)
                size = 0
                for bound in SIZE_BOUNDS:
                    size += basic > bound
                numbers[_SIZE + size] += live / total / 2


@subroutine
def _look_ahead(
    numbers: Any,
    hand: Bitboard,
    useful: Mask,
    unseen: Bitboard,
    dora: Bitboard,
    bonus: int,
    scoring: tuple[Melds, int, int, int],
) -> None:
    """One draw on: the widest hand after each useful tile, and the other tiles that widen it."""
    melds, seat_wind, round_wind, flags = scoring
    shanten, width, held = int(numbers[0]), copies(unseen, useful), hand[0]
    numbers[_LOOKED] = 1
    near = held & ~HONOURS
    near = (near << 1 | near >> 1 | near << 2 | near >> 2) & ~HONOURS | held
    draws = (near & ~useful if shanten < 2 else 0) | (useful if shanten else 0)
    draws &= unseen[0]
    while draws:
        bit = draws & -draws
        draws ^= bit
        live, drawn = copies(unseen, bit), plus(hand, bit)
        widest, gone = widest_after(drawn, minus(unseen, bit))
        if not bit & useful:
            numbers[_LOOKED + 5] += live * (widest >= width + 2)
            numbers[_LOOKED + 6] += live * max(widest - width, 0) / 10
            continue
        share = live / width
        numbers[_LOOKED + 1] += share * widest
        numbers[_LOOKED + 2] += share * (widest >= (6 if shanten == 1 else 18))
        ready = minus(drawn, gone)
        waits = acceptance_of(ready)[1] & unseen[0] if shanten == 1 else 0
        extra, total = bonus + dora_in(ready, dora) - dora_in(hand, dora), copies(unseen, waits)
        while waits:
            kind = lowest(waits)
            waits &= waits - 1
            weight = share * copies(unseen, 1 << kind) / total
            han = score(ready, melds, kind, seat_wind, round_wind, flags)[0]
            numbers[_LOOKED + 3] += weight * min(han + extra + copies(dora, 1 << kind), 13)
            numbers[_LOOKED + 4] += weight * (han > 0)


@compiled
def _list(planes: _Planes, facts: _Ints, moves: _Ints, counts: _Planes, after: _Floats) -> int:
    count = 0
    for row in range(len(planes)):
        offered, open_tanyao = facts[3, row], facts[7, row] & OPEN_TANYAO != 0
        furiten, in_riichi, reds, seat_wind, round_wind = facts[9:, row]
        hand, unseen = bitboard(planes[row, 0]), bitboard(planes[row, 3])
        dora, honours = bitboard(planes[row, 4]), bitboard(planes[row, 5])
        river, red_kinds = bitboard(planes[row, 6])[0], bitboard(planes[row, 7])[0]
        melds, melded = melds_of(planes[row, 1], planes[row, 2])
        first, count = count, _moves(moves, count, row, hand, red_kinds, facts[:7, row])
        for index in range(first, count):
            _, action, called, tile, _ = moves[index]
            rest, new_melds, new_melded = after_call(hand, melds, melded, action, called)
            fastest = shanten_of(rest)
            gone = 0 if tile < 0 else 1 << _KIND[tile]
            rest, own_river = minus(rest, gone), river | gone
            red = reds - (tile >= 34) + (offered >= 34 and action <= _DAIMINKAN)
            numbers = after[index]
            numbers[:] = 0
            shunned = -1 if furiten else own_river
            useful = describe(
                numbers, rest, new_melds, new_melded, unseen, dora, honours, shunned, red
            )
            moves[index, 4] = useful
            is_open = new_melds[0] | new_melds[1] | new_melds[2] != 0
            if is_open and not open_tanyao:
                _rule_out_simples(numbers)
            declared = in_riichi or action == _DECLARE
            numbers[_FIRST], numbers[_FIRST + 1], numbers[_FIRST + 2] = shanten_by_form(rest)
            numbers[_FIRST + 3] = 4 - copies(rest, -1) // 3
            numbers[_FIRST + 4], numbers[_FIRST + 5] = is_open, declared
            flags = OPEN_TANYAO * open_tanyao | RIICHI * (declared != 0)
            shanten, bonus = int(numbers[0]), int(numbers[6])
            scoring = new_melds, seat_wind, round_wind, flags
            if shanten == 0:
                _describe_waits(numbers, rest, useful, unseen, dora, bonus, own_river, scoring)
            if not declared and shanten <= min(max(fastest, 1), 2):
                _look_ahead(numbers, rest, useful, unseen, dora, bonus, scoring)
            for kind in range(WIDTH):
                counts[0, index, kind] = copies(rest, 1 << kind)
    return count
