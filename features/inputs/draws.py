"""Plays a hand on through every draw that advances it, with exact waits, furiten, yaku and dora.

The hands that it can become form a graph, which a decision's candidates share. Each has curves by
the draws left: the chance of a tsumo, of any win, and the points expected. After each draw it
keeps the hand that is worth most, and a closed hand declares riichi. The first draw may also be
one that only improves a hand that is tenpai or one from it. A tenpai changes only to win more
often, so that more live tiles never win less.
"""

from typing import Any, NamedTuple

import numpy as np

from machiyomi.common.compiling import compiled, popcount, subroutine
from machiyomi.features.arrays import KIND, Array, Floats, Ints, Planes, group_starts
from machiyomi.features.inputs.candidates import (
    Action,
    Candidates,
    LegalMoves,
    after_call,
    hand_planes,
)
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.prospects import Holdings, dora_in, melds_of
from machiyomi.game.scoring.yaku import (
    RIICHI,
    TSUMO,
    Flag,
    Melds,
    Yaku,
    basic_points,
    basic_points_under,
    score,
)
from machiyomi.game.shanten import (
    ALL,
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
from machiyomi.game.tiles import EAST, WHITE, Mask, mask_of

DEEPEST, MOST_DRAWS = 2, 19
# These five need only be roughly right: the models that read the result learn the true rates.
SURVIVAL = 0.92
"""The chance that no opponent ends the hand in a turn."""
RONS_A_TURN = 1.2
"""Opponents discard a winning tile this many times as often as the seat draws one."""
_CALLS_A_SEAT = 0.6
"""The same for one opponent, and a tile that an open hand can call."""
_LATER_RIICHI = 0.3
"""The share of its rons that a dama without a yaku gets, by declaring later."""
ANY_WIN = 400
"""What a win is worth besides its basic points, since it keeps the others from winning."""

_MOST_HANDS, _SLOTS, _MOST_EDGES = 1 << 14, 1 << 15, 1 << 17
_TSUMO, _WIN, _POINTS = range(3)
_TIE_BREAK = 1e-6
_DAIMINKAN = int(Action.DAIMINKAN)
_DOUBLE_RIICHI, _SANANKOU = int(Flag.DOUBLE_RIICHI), 1 << Yaku.SANANKOU
_WINDS, _DRAGONS = mask_of(range(EAST, WHITE)), mask_of(range(WHITE, 34))
_RUN_LOWS = mask_of(9 * suit + rank for suit in range(3) for rank in range(7))


class _Setting(NamedTuple):
    """What all the hands of one graph have in common."""

    start: Bitboard
    """The concealed tiles before the discard. What a hand lacks of them, it has discarded."""
    melds: Melds
    unseen: Bitboard
    dora: Bitboard
    river: Mask
    bonus: int
    """Melded dora, and every red five."""
    held_reds: Mask
    unseen_reds: Mask
    seat_wind: int
    round_wind: int
    rules: int
    closed: bool
    draws: int
    last_discards: int
    """The opponents', after the seat's last draw."""


class _Graph(NamedTuple):
    """Hand 0 is the candidate's own, and is worked out anew for each."""

    slots: Any
    """A hash table of the other hands' numbers."""
    hands: Any
    shanten: Any
    edges: Any
    """The first and the end of each hand's rows in `steps`."""
    steps: Any
    """The kind drawn, and the hand that one discard then leaves."""
    curves: Any
    sizes: Any
    """The hands, those that are worked out, and the steps."""


def draws_left(positions: Positions, legal: LegalMoves, found: Candidates) -> Array:
    """For each candidate, if nobody calls. A kan draws once more at once."""
    draws: Array = _turns_left(positions, legal, found) // 4
    return draws.clip(0, MOST_DRAWS)


def _turns_left(positions: Positions, legal: LegalMoves, found: Candidates) -> Array:
    """Of all four seats, counted as if the seat had just discarded."""
    is_kan = (found.action >= Action.DAIMINKAN) & (found.action <= Action.ANKAN)
    taken = legal.source[found.decision] * (found.action == Action.PASS)
    turns: Array = positions.tiles_left[found.decision] + taken + 3 * is_kan
    return turns


def play_out(
    positions: Positions, legal: LegalMoves, found: Candidates, unseen: Array, asked: Array
) -> Array:
    """(5, candidates): the chance of a tsumo and of any win, the points expected, the least
    points, and the most chance of a tsumo. Only rows that are `asked` and near tenpai can win."""
    hands, public, row = Holdings.of(positions), positions.public, found.decision
    hands.unseen[:] = unseen
    unseen_reds = positions.unseen_reds * legal.red_fives[:, None] @ (1 << np.arange(36))
    riichi = np.where(positions.is_double_riichi, _DOUBLE_RIICHI | RIICHI, RIICHI)
    declared = (public.riichi_turn[row, 0] > 0) | (found.action == Action.RIICHI)
    by_decision = (
        *(legal.offered, legal.rules, legal.stays_furiten, unseen_reds),
        *(hands.reds, hands.seat_wind, hands.round_wind),
    )
    # Hands with other melds or red fives cannot share a graph.
    graph = 4 * found.melds() + (found.discard - 33).clip(0)
    is_new = np.zeros(len(row), bool)
    is_new[group_starts(graph)] = True
    by_candidate = (
        *(row, found.action, found.called, found.discard, is_new, asked, riichi[row] * declared),
        _turns_left(positions, legal, found).clip(0, 4 * MOST_DRAWS),
    )
    out = np.zeros((len(row), 5), np.float32)
    facts, moves = (np.column_stack(x).astype(np.int64) for x in (by_decision, by_candidate))
    _play_out(hand_planes(hands), facts, moves, out)
    return out.T.astype(float)


@subroutine
def _hand(graph: Any, number: int) -> Bitboard:
    hands = graph.hands
    return hands[number, 0], hands[number, 1], hands[number, 2], hands[number, 3]


@subroutine
def _number(graph: Any, hand: Bitboard, shanten: int) -> int:
    """It is added if it is new. -1 if there is no room, which no real hand comes near."""
    mixed = (hand[0] + 3 * hand[1] + 7 * hand[2]) * 0x1E3779B97F4A7C15
    slot = mixed >> 40 & _SLOTS - 1
    while graph.slots[slot]:
        known: int = graph.slots[slot] + 0
        if _hand(graph, known) == hand:
            return known
        slot = slot + 1 & _SLOTS - 1
    number: int = graph.sizes[0]
    if number == _MOST_HANDS:
        return -1
    graph.slots[slot], graph.shanten[number], graph.sizes[0] = number, shanten, number + 1
    for layer in range(4):
        graph.hands[number, layer] = hand[layer]
    return number


@subroutine
def _live(setting: _Setting, hand: Bitboard) -> Bitboard:
    """The unseen tiles, less those that were drawn to make this hand."""
    live = setting.unseen
    for layer in range(4):
        live = minus(live, hand[layer] & ~setting.start[layer])
    return live


@subroutine
def _thrown(setting: _Setting, hand: Bitboard) -> Mask:
    """The kinds that were discarded to make this hand."""
    kinds = 0
    for layer in range(4):
        kinds |= setting.start[layer] & ~hand[layer]
    return kinds


@subroutine
def _add_step(graph: Any, kind: int, hand: Bitboard, shanten: int) -> None:
    child, step = _number(graph, hand, shanten), graph.sizes[2]
    if child >= 0 and step < _MOST_EDGES:
        graph.steps[step, 0], graph.steps[step, 1] = kind, child
        graph.sizes[2] += 1


@subroutine
def _add_advances(graph: Any, setting: _Setting, hand: Bitboard, gone: Mask) -> None:
    """`gone` has just been discarded. Drawn again, it must not hide a wait on it."""
    shanten, useful = acceptance_of(hand)
    useful &= _live(setting, hand)[0] if shanten else 0
    while useful:
        kind = lowest(useful)
        useful &= useful - 1
        drawn = plus(hand, 1 << kind)
        spare = spare_of(drawn)[1]
        while spare:
            kept = minus(drawn, spare & -spare)
            spare &= spare - 1
            if shanten > 1 or gone != 1 << kind or not acceptance_of(kept)[1] & gone:
                _add_step(graph, kind, kept, shanten - 1)


@subroutine
def _add_upgrades(graph: Any, setting: _Setting, hand: Bitboard) -> None:
    """Draws that keep the shanten. One from tenpai, a closed hand must get wider or gain a dora."""
    shanten, useful = acceptance_of(hand)
    width, kinds = copies(setting.unseen, useful), setting.unseen[0] & ~useful
    if shanten:
        numbers = hand[0] & ~HONOURS
        near = (numbers << 1 | numbers >> 1 | numbers << 2 | numbers >> 2) & ~HONOURS
        kinds &= near | hand[0] | setting.dora[0]
    while kinds:
        kind = lowest(kinds)
        kinds &= kinds - 1
        drawn = plus(hand, 1 << kind)
        spare = spare_of(drawn)[1] & ~(1 << kind)
        least = width + 2 - 3 * (setting.dora[0] >> kind & 1) if setting.closed else width // 2
        while spare:
            kept = minus(drawn, spare & -spare)
            spare &= spare - 1
            if not shanten or copies(setting.unseen, acceptance_of(kept)[1]) >= least:
                _add_step(graph, kind, kept, shanten)


@subroutine
def _points(setting: _Setting, hand: Bitboard, kind: int, flags: int) -> tuple[float, int]:
    """Of a win on `kind`, with and without the chance that a five drawn was red. 0 is no yaku."""
    flags |= setting.rules
    han, fu, yaku = score(hand, setting.melds, kind, setting.seat_wind, setting.round_wind, flags)
    if yaku & _SANANKOU and not setting.closed and hand[2] & ~setting.start[2]:
        han -= 2  # An open hand's later triplets come at the speed of a pon, and so are not hidden.
    if not han:
        return 0.0, 0
    full, red = plus(hand, 1 << kind), 0.0
    if fu:  # A yakuman has none, and no dora.
        han += setting.bonus + dora_in(full, setting.dora) - popcount(setting.held_reds & ~hand[0])
        for five in (1 << 4, 1 << 13, 1 << 22):
            if five & setting.unseen_reds & setting.unseen[0]:
                new = max(copies(full, five) - copies(setting.start, five), 0)
                red += new / copies(setting.unseen, five)
    plain = basic_points_under(han, fu, yaku, flags)
    return plain + min(red, 1) * (basic_points_under(han + 1, fu, yaku, flags) - plain), plain


@subroutine
def _waits(
    setting: _Setting, hand: Bitboard, riichi: int
) -> tuple[float, float, float, float, int]:
    """The live tiles that win by tsumo and their total points, the same by ron, and the least."""
    live, river = _live(setting, hand), setting.river | _thrown(setting, hand)
    waits = acceptance_of(hand)[1]
    furiten, waits = waits & river != 0, waits & live[0]
    tsumos = tsumo_points = rons = ron_points = 0.0
    least = 1 << 30
    while waits:
        kind = lowest(waits)
        waits &= waits - 1
        tiles = float(copies(live, 1 << kind))
        points, plain = _points(setting, hand, kind, riichi | TSUMO)
        if not plain:
            continue
        tsumos, tsumo_points = tsumos + tiles, tsumo_points + tiles * points
        least = min(least, plain)
        if furiten:
            continue
        points, plain = _points(setting, hand, kind, riichi)
        if not plain and setting.closed and setting.draws:
            (points, plain), tiles = _points(setting, hand, kind, RIICHI), _LATER_RIICHI * tiles
        if plain:
            rons, ron_points, least = rons + tiles, ron_points + tiles * points, min(least, plain)
    return tsumos, tsumo_points, rons, ron_points, least if tsumos else 0


@subroutine
def _chances_to_get(setting: _Setting, hand: Bitboard, kind: int) -> float:
    """In a turn: its own draw, and for an open hand the discards that it could pon or chi."""
    if setting.closed:
        return 1.0
    bit, same_suit = 1 << kind, (hand[0] | 1 << kind) & SUIT << 9 * (kind // 9)
    runs = same_suit & same_suit >> 1 & same_suit >> 2 & _RUN_LOWS & (bit | bit >> 1 | bit >> 2)
    return 1 + _CALLS_A_SEAT * (3 if hand[1] & bit else runs != 0)


@subroutine
def _cheapest_tsumo(setting: _Setting, hand: Bitboard) -> int:
    """Of all its waits, live or not."""
    waits, least = acceptance_of(hand)[1], 8000
    while waits:
        least = min(least, _points(setting, hand, lowest(waits), TSUMO)[1])
        waits &= waits - 1
    return least


@subroutine
def _merit(curves: Any, is_tenpai: bool, least: int) -> float:
    """Of changing to a hand. A tenpai looks at points only to break ties, and to keep half of the
    `least` that it would score."""
    win, points = float(curves[_WIN]), float(curves[_POINTS])
    if is_tenpai:
        return win + _TIE_BREAK * points if 2 * points >= least * win else 0.0
    return points + ANY_WIN * win


@subroutine
def _sum_steps(graph: Any, setting: _Setting, number: int, to_beat: float) -> float:
    """Leaves in row n of a hand's curves the sum, over the tiles worth taking, of what each leads
    to with n - 1 draws left. Returns how many such tiles there are."""
    hand, curves, steps = _hand(graph, number), graph.curves, graph.steps
    live, end, at = _live(setting, hand), graph.edges[number, 1], max(setting.draws - 1, 0)
    curves[number, : setting.draws + 1] = 0
    leaving, best, most, is_tenpai = 0.0, -1, to_beat, graph.shanten[number] == 0
    least = _cheapest_tsumo(setting, hand) if is_tenpai and number == 0 else 0
    for step in range(graph.edges[number, 0], end):
        kind, child = steps[step, 0], steps[step, 1]
        merit = _merit(curves[child, at], is_tenpai, least)
        if merit > most:
            best, most = child, merit
        if best >= 0 and (step + 1 == end or steps[step + 1, 0] != kind):
            tiles = 1.0 * copies(live, 1 << kind)
            if graph.shanten[best] < graph.shanten[number]:
                tiles *= _chances_to_get(setting, hand, kind)
            for left in range(setting.draws):
                for curve in range(3):
                    curves[number, left + 1, curve] += tiles * curves[best, left, curve]
            leaving, best, most = leaving + tiles, -1, to_beat
    return leaving


@subroutine
def _work_out(graph: Any, setting: _Setting, number: int, riichi: int, to_beat: float) -> int:
    """Fills in a hand's curves from those of its steps. Returns its least points, if tenpai."""
    hand, curves, shanten = _hand(graph, number), graph.curves, graph.shanten[number]
    leaving = _sum_steps(graph, setting, number, to_beat)
    tsumos, tsumo_points, rons, ron_points, least = (
        (0.0, 0.0, 0.0, 0.0, 0) if shanten else _waits(setting, hand, riichi)
    )
    pool, a_ron = copies(setting.unseen, ALL) - setting.draws, ron_points / max(rons, 1e-9)
    win = min(RONS_A_TURN * rons / max(pool, 1), 1) * setting.last_discards / 3
    tsumo, points = 0.0, win * a_ron
    curves[number, 0, _WIN], curves[number, 0, _POINTS] = win, points
    for left in range(1, setting.draws + 1):
        tiles = max(float(pool + left), leaving + tsumos, 1.0)
        ron, staying = min(RONS_A_TURN * rons / tiles, 1), tiles - leaving - tsumos
        drawing = SURVIVAL * (1 - ron) / tiles
        tsumo = drawing * (tsumos + curves[number, left, _TSUMO] + staying * tsumo)
        win = ron + drawing * (tsumos + curves[number, left, _WIN] + staying * win)
        points = ron * a_ron + drawing * (
            tsumo_points + curves[number, left, _POINTS] + staying * points
        )
        curves[number, left, _TSUMO], curves[number, left, _WIN] = tsumo, win
        curves[number, left, _POINTS] = points
    return least


@subroutine
def _finish(graph: Any, setting: _Setting) -> None:
    """Works out the hands that are new, and all that they lead to."""
    first = number = graph.sizes[1]
    while number < graph.sizes[0]:
        graph.edges[number, 0] = graph.sizes[2]
        if graph.shanten[number]:
            _add_advances(graph, setting, _hand(graph, number), 0)
        graph.edges[number, 1] = graph.sizes[2]
        number += 1
    graph.sizes[1] = number
    for shanten in range(DEEPEST + 1):
        for new in range(first, number):
            if graph.shanten[new] == shanten:
                _work_out(graph, setting, new, RIICHI * setting.closed, 0.0)


@subroutine
def _own_hand(graph: Any, setting: _Setting, hand: Bitboard, shanten: int, riichi: int) -> int:
    """Works out hand 0, and returns its least points if it is tenpai."""
    plain = _number(graph, hand, shanten)
    _finish(graph, setting)
    graph.shanten[0], graph.edges[0, 0] = shanten, graph.sizes[2]
    for layer in range(4):
        graph.hands[0, layer] = hand[layer]
    _add_advances(graph, setting, hand, _thrown(setting, hand))
    if not riichi and shanten < 2 and shanten < setting.draws:
        _add_upgrades(graph, setting, hand)
    graph.edges[0, 1] = graph.sizes[2]
    _finish(graph, setting)
    at, is_tenpai = max(setting.draws - 1, 0), shanten == 0
    to_beat = _merit(graph.curves[plain, at], is_tenpai, 0) if plain >= 0 else 0.0
    # A tenpai that stays may still change later, so what a change must beat is found by iteration.
    for _ in range(3 * (is_tenpai and not riichi)):
        _work_out(graph, setting, 0, riichi, to_beat)
        to_beat = _merit(graph.curves[0, at], is_tenpai, 0)
    return _work_out(graph, setting, 0, riichi, to_beat)


@subroutine
def _least_of_melds(setting: _Setting, honours: Bitboard) -> int:
    """What the melds alone are sure to score."""
    _, pons, kans, ankans = setting.melds
    sets, quads = pons | kans | ankans, popcount(kans | ankans)
    if sets & _DRAGONS == _DRAGONS or sets & _WINDS == _WINDS or quads == 4:
        return 8000
    three_colours = sets & sets >> 9 & sets >> 18 & SUIT != 0
    yaku = copies(honours, sets) + 2 * ((quads == 3) + (popcount(ankans) == 3) + three_colours)
    fu = 22
    for kinds, each in ((pons, 2), (kans, 8), (ankans, 16)):
        fu += each * (popcount(kinds) + popcount(kinds & ORPHANS))
    han = max(yaku, 1) + setting.bonus - popcount(setting.held_reds)
    return basic_points(min(han, 12), (fu + 9) // 10 * 10)


@subroutine
def _chance_to_draw(setting: _Setting, hand: Bitboard) -> float:
    tiles, pool = copies(setting.unseen, acceptance_of(hand)[1]), copies(setting.unseen, ALL)
    misses = 1.0
    for draw in range(setting.draws):
        misses *= max(1 - tiles / max(pool - draw, 1), 0)
    return 1 - misses


@compiled
def _play_out(planes: Planes, facts: Ints, moves: Ints, out: Floats) -> None:
    graph = _Graph(
        np.zeros(_SLOTS, np.int16),
        np.empty((_MOST_HANDS, 4), np.int64),
        np.empty(_MOST_HANDS, np.int8),
        np.empty((_MOST_HANDS, 2), np.int64),
        np.empty((_MOST_EDGES, 2), np.int64),
        np.empty((_MOST_HANDS, MOST_DRAWS + 1, 3), np.float32),
        np.array([1, 1, 0]),
    )
    for index in range(len(moves)):
        row, action, called, tile, is_new, asked, riichi, turns = moves[index]
        if is_new and graph.sizes[0] > 1:
            graph.slots[:] = 0
            graph.sizes[0], graph.sizes[1], graph.sizes[2] = 1, 1, 0
        if not asked:
            continue
        offered, rules, furiten, unseen_reds, reds, seat_wind, round_wind = facts[row]
        held, dora = bitboard(planes[row, 0]), bitboard(planes[row, 4])
        melds, melded = melds_of(planes[row, 1], planes[row, 2])
        start, melds, melded = after_call(held, melds, melded, action, called)
        gone = 0 if tile < 0 else 1 << KIND[tile]
        # A call melds the red five if it can, and otherwise it is the last five to be discarded.
        held_reds = bitboard(planes[row, 7])[0] & ~(gone if tile >= 34 else 0)
        for layer in range(4):
            held_reds &= ~(held[layer] & ~start[layer])
        reds += (offered >= 34 and action <= _DAIMINKAN) - (tile >= 34)
        setting = _Setting(
            start=start,
            melds=melds,
            unseen=bitboard(planes[row, 3]),
            dora=dora,
            river=-1 if furiten else bitboard(planes[row, 6])[0],
            bonus=dora_in(melded, dora) + reds,
            held_reds=held_reds,
            unseen_reds=unseen_reds,
            seat_wind=seat_wind,
            round_wind=round_wind,
            rules=rules,
            closed=melds[0] | melds[1] | melds[2] == 0,
            draws=turns // 4,
            last_discards=turns % 4,
        )
        hand = minus(start, gone)
        shanten, least = acceptance_of(hand)[0], 0
        if shanten <= min(DEEPEST, setting.draws):
            least = _own_hand(graph, setting, hand, shanten, riichi)
            for curve in range(3):
                out[index, curve] = graph.curves[0, setting.draws, curve]
        out[index, 3] = max(least, _least_of_melds(setting, bitboard(planes[row, 5])))
        out[index, 4] = _chance_to_draw(setting, hand) if riichi else 1
