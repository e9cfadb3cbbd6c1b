"""Follows verified hands in compiled code, and writes a row for each action and each decision.

`Replay` has judged every event, so nothing is checked here. What a row says of a seat must be
what `Seat` says in play, and tests/features/test_rows.py holds the two together.
"""

import numpy as np

from machiyomi.common.compiling import compiled, subroutine
from machiyomi.features.arrays import KIND, Array
from machiyomi.features.facts import DISCARD, DORA, NO_TILE, Option
from machiyomi.features.tables import records
from machiyomi.features.tables.labels import write_truth
from machiyomi.features.tables.records import (
    CONNECTION,
    DRAW,
    MORE,
    RESULT,
    RIICHI,
    SEAT,
    TYPE,
    Actions,
    Boards,
    CallRows,
    Deals,
    DiscardRows,
    Events,
    Players,
    Record,
    RiichiRows,
    Truths,
)
from machiyomi.game.events import CallType
from machiyomi.game.shanten import acceptance_of, bitboard
from machiyomi.game.tiles import DORA_OF, EAST, Kind, Tile

_CHI, _PON, _DAIMINKAN, _KAKAN, _ANKAN = map(int, CallType)
_, _, _, _PON_OPTION, _KAN_OPTION, _KAKAN_OPTION, _ANKAN_OPTION = map(int, Option)
_DORA_OF = np.array(DORA_OF)


def follow(deals: bytearray, events: list[int]) -> dict[str, Array]:
    """The records of `actions`, `discards`, `calls` and `riichi`, and the `truths`."""
    hands, codes = np.frombuffer(deals, records.DEAL), np.fromiter(events, np.int64, len(events))
    # Room for the most that there can be. What is never written takes no memory.
    rows = {
        "actions": np.zeros(len(codes), records.ACTION),
        "discards": np.zeros(len(codes), records.DISCARD_ROW),
        "calls": np.zeros(4 * len(codes), records.CALL_ROW),
        "riichi": np.zeros(len(codes), records.RIICHI_ROW),
        "truths": np.zeros(4 * len(codes), records.TRUTH),
    }
    boards = np.zeros(1, records.BOARD)
    _follow(hands, codes, boards, np.zeros(4, records.PLAYER), *rows.values())
    return {name: each[: boards[name][0]] for name, each in rows.items()}


@subroutine
def _parts(code: int) -> tuple[int, int, Tile, int]:
    return code >> TYPE & 15, code >> SEAT & 3, code & 63, code >> MORE


@subroutine
def _hold(player: Record, tile: Tile, copies: int) -> None:
    player.tiles[tile] += copies
    player.counts[KIND[tile]] += copies


@subroutine
def _assess(player: Record) -> None:
    player.shanten, player.useful = acceptance_of(bitboard(player.counts))
    player.truth = -1


@subroutine
def _deal(deal: Record, board: Record, players: Players) -> None:
    board.game, board.hand, board.round, board.flags = deal.game, deal.hand, deal.round, deal.flags
    board.dealer, board.tiles_left, board.offered = deal.dealer, 70, NO_TILE
    board.swap_calls, board.tiles_for_riichi = deal.swap_calls, deal.tiles_for_riichi
    board.abort_four_kans, board.renhou = deal.abort_four_kans, deal.renhou
    board.step = board.kans = board.turned = 0
    board.uncalled, board.replacement_turn = True, False
    board.indicators[0], board.announced = deal.indicator, 1
    board.dora.fill(0)
    for seat in range(4):
        player = players[seat]
        player.index, player.wind, player.drawn = seat, (seat - deal.dealer) & 3, NO_TILE
        player.turns = player.banned = player.discarded = player.passed = 0
        player.reds = player.kans = 0
        player.declaring = player.riichi = player.double_riichi = player.ippatsu = False
        player.online |= deal.hand == 0
        player.closed, player.solvent = True, deal.solvent[seat] != 0
        player.tiles.fill(0)
        player.counts.fill(0)
        player.melded.fill(0)
        player.melds.fill(0)
        player.pons.fill(-1)
        for place in range(13 * seat, 13 * seat + 13):
            _hold(player, deal.tiles[place], 1)
            player.reds += deal.tiles[place] >= 34
        _assess(player)


@subroutine
def _action(actions: Actions, board: Record, type_: int, seat: int, tile: Tile) -> Record:
    row = actions[board.actions]
    row.game, row.hand, row.step = board.game, board.hand, board.step
    row.type, row.seat, row.tile, row.low = type_, seat, tile, KIND[tile]
    board.actions += 1
    board.step += 1
    return row


@subroutine
def _turn_indicators(actions: Actions, board: Record, players: Players) -> None:
    while board.turned < board.announced:
        indicator = board.indicators[board.turned]
        _action(actions, board, DORA, board.dealer, indicator)
        board.dora[_DORA_OF[indicator]] += 1
        board.turned += 1
        for seat in range(4):
            players[seat].truth = -1


@subroutine
def _describe(row: Record, board: Record, players: Players, seat: int) -> None:
    """What the seat knows as it decides."""
    player, size = players[seat], 0
    row.game, row.hand, row.step = board.game, board.hand, board.step
    row.seat, row.turn, row.tiles_left = seat, player.turns, board.tiles_left
    row.drawn, row.banned, row.online = player.drawn, player.banned, player.online
    for tile in range(37):
        for _ in range(player.tiles[tile]):
            row.tiles[size] = tile
            size += 1
    row.length = size
    right, across, left = players[seat + 1 & 3], players[seat + 2 & 3], players[seat + 3 & 3]
    row.right_safe = right.discarded | right.passed
    row.across_safe = across.discarded | across.passed
    row.left_safe = left.discarded | left.passed


@subroutine
def _answer(row: Record, events: Events, index: int) -> tuple[int, int, Tile, int]:
    """What settled the decision that `events[index]` opened. Its seat may have left by then."""
    while True:
        index += 1
        type_, seat, tile, more = _parts(events[index])
        if type_ == CONNECTION and seat == row.seat:
            row.online = more
        if type_ != CONNECTION and type_ != DORA:
            return type_, seat, tile, more


@subroutine
def _note_call(
    row: Record, board: Record, tile: Tile, options: int, events: Events, index: int
) -> None:
    row.tile, row.source, row.options, row.choice = tile, board.turn, options, -1
    type_, seat, called, more = _answer(row, events, index)
    if _CHI <= type_ <= _ANKAN and seat == row.seat and KIND[called] == KIND[tile]:
        row.choice = more & 7
    else:
        # A pon outranks a chi, so a seat that loses the tile to a chi did decline it.
        row.preempted = _PON <= type_ <= _ANKAN or type_ == RESULT
    board.calls += 1


@subroutine
def _claims(player: Record, board: Record, kind: Kind) -> int:
    """A bit for each `Option` that it has on a discard."""
    counts, rank, options = player.counts, kind % 9, 0
    if counts[kind] >= 2:
        options = 1 << _PON_OPTION | (counts[kind] == 3 and board.kans < 4) << _KAN_OPTION
    if kind < EAST and player.index == board.turn + 1 & 3:
        for place in range(max(rank - 6, 0), min(rank, 2) + 1):
            low = kind - place
            if counts[low + (place == 0)] and counts[low + 2 - (place == 2)]:
                banned = counts[kind] + (counts[kind + 3] if place == 0 and rank < 6 else 0)
                banned += counts[kind - 3] if place == 2 and rank > 2 else 0
                options |= (board.swap_calls != 0 or banned < counts.sum() - 2) << place
    return options


@subroutine
def _may_ankan(player: Record, kind: Kind) -> bool:
    """In riichi it must be of the tile just drawn, and keep the waits."""
    if not player.riichi:
        return True
    one, two, three, four = bitboard(player.counts)
    rest = ~(1 << kind)
    shanten, waits = acceptance_of((one & rest, two & rest, three & rest, four & rest))
    return bool(KIND[player.drawn] == kind and shanten == 0 and waits == player.useful)


@subroutine
def _let_pass(board: Record, players: Players) -> None:
    if board.offered != NO_TILE:
        for offset in range(1, 4):
            players[board.turn + offset & 3].passed |= 1 << KIND[board.offered]
        board.offered = NO_TILE


@subroutine
def _end_ippatsu(players: Players) -> None:
    for seat in range(4):
        players[seat].ippatsu, players[seat].truth = False, -1


@subroutine
def _discard(board: Record, player: Record, tile: Tile) -> None:
    _hold(player, tile, -1)
    player.reds -= tile >= 34
    if tile != player.drawn or player.ippatsu or player.declaring or player.turns == 0:
        _assess(player)
    if not player.riichi:
        player.passed = 0
        player.riichi = player.declaring
        player.double_riichi = player.declaring and board.uncalled and player.turns == 0
    player.ippatsu, player.declaring = player.declaring, False
    player.drawn, player.banned = NO_TILE, 0
    player.turns += 1
    player.discarded |= 1 << KIND[tile]
    board.turn, board.offered, board.replacement_turn = player.index, tile, False


@subroutine
def _call(action: Record, board: Record, players: Players, more: int) -> None:
    type_, player, tile = action.type, players[action.seat], action.tile
    kind, option, red = KIND[tile], more & 7, more >> 3 & 1
    low = kind - option * (type_ == _CHI)
    action.turn, action.low, action.red = player.turns, low, red or tile >= 34
    if type_ == _KAKAN:
        _hold(player, tile, -1)
        player.melded[kind] += 1
        player.melds[1] ^= 1 << kind
        board.offered = tile
    else:
        if type_ != _ANKAN:
            _let_pass(board, players)
            _hold(player, tile, 1)
            player.reds += tile >= 34
            player.closed = False
        red = action.red
        for place in range(3 if type_ <= _PON else 4):
            each = low + place * (type_ == _CHI)
            player.melded[each] += 1
            if red and each % 9 == 4:
                each, red = 34 + each // 9, False
            _hold(player, each, -1)
    if type_ == _PON:
        player.pons[player.pons.argmin()] = kind
    player.melds[type_ - 1 - (type_ > _DAIMINKAN)] |= 1 << low
    player.drawn, player.banned = NO_TILE, more >> 4
    board.turn, board.uncalled = player.index, False
    if type_ <= _PON:
        _end_ippatsu(players)
    else:
        player.kans += 1
        board.kans += 1
        board.replacement_turn = True
        _assess(player)


@subroutine
def _label(row: Record, board: Record, players: Players, truths: Truths) -> None:
    row.shanten = players[row.seat].shanten
    for offset in range(4):
        player = players[row.seat + offset & 3]
        if player.shanten == 0 and (player.truth < 0 or board.tiles_left == 0):
            write_truth(truths[board.truths], player, board)
            player.truth = board.truths
            board.truths += 1
        row.truths[offset] = 0 if player.shanten else player.truth
        row.in_riichi[offset], row.open[offset] = player.riichi, not player.closed
        row.river_lengths[offset] = player.turns - (offset == 0)


@compiled
def _follow(
    deals: Deals,
    events: Events,
    boards: Boards,
    players: Players,
    actions: Actions,
    discards: DiscardRows,
    calls: CallRows,
    riichi: RiichiRows,
    truths: Truths,
) -> None:
    board, dealt, is_over = boards[0], 0, True
    board.truths = 1
    for index in range(len(events)):
        if is_over:
            _deal(deals[dealt], board, players)
            _turn_indicators(actions, board, players)
            dealt += 1
        type_, seat, tile, more = _parts(events[index])
        player, is_over = players[seat], type_ == RESULT
        if type_ == DRAW:
            _let_pass(board, players)
            if board.replacement_turn:
                _end_ippatsu(players)
            _hold(player, tile, 1)
            player.reds += tile >= 34
            player.drawn, board.turn = tile, seat
            board.tiles_left -= 1
            for place in range(38 if board.tiles_left and board.kans < 4 else 0):
                # First each pon in the order made, and then each kind.
                kind = player.pons[place] if place < 4 else place - 4
                if place < 4 and kind >= 0 and player.counts[kind]:
                    option = _KAKAN_OPTION
                elif place >= 4 and player.counts[kind] == 4 and _may_ankan(player, kind):
                    option = _ANKAN_OPTION
                else:
                    continue
                _describe(calls[board.calls], board, players, seat)
                _note_call(calls[board.calls], board, kind, 1 << option, events, index)
            is_free = player.closed and player.solvent and not player.riichi
            gains = player.useful >> KIND[tile] & 1
            if is_free and board.tiles_left >= board.tiles_for_riichi and player.shanten <= gains:
                chance = riichi[board.riichi]
                _describe(chance, board, players, seat)
                answer = _answer(chance, events, index)[0]
                chance.declared = answer == RIICHI
                chance.preempted = answer != RIICHI and answer != DISCARD
                board.riichi += 1
        elif type_ == DISCARD:
            row = discards[board.discards]
            board.discards += 1
            _describe(row, board, players, seat)
            row.tile, row.tsumogiri, row.riichi = tile, more, player.declaring
            row.forced = player.riichi
            action = _action(actions, board, type_, seat, tile)
            action.turn, action.tsumogiri, action.riichi = player.turns, more, player.declaring
            _discard(board, player, tile)
            # Labels come after the discard, which turns an open kan's indicator that a ron counts.
            _turn_indicators(actions, board, players)
            _label(row, board, players, truths)
            aborts = board.kans == 4 and board.abort_four_kans != 0
            aborts &= max(players[0].kans, players[1].kans) < 4
            aborts &= max(players[2].kans, players[3].kans) < 4
            for offset in range(1, 4 if board.tiles_left and not aborts else 0):
                other = players[seat + offset & 3]
                options = 0 if other.riichi else _claims(other, board, KIND[tile])
                if options:
                    _describe(calls[board.calls], board, players, other.index)
                    _note_call(calls[board.calls], board, tile, options, events, index)
        elif type_ == RIICHI:
            player.declaring = True
        elif type_ == CONNECTION:
            player.online = more
        else:
            if type_ == DORA:
                board.indicators[board.announced] = tile
                board.announced += 1
            elif type_ != RESULT:
                _call(_action(actions, board, type_, seat, tile), board, players, more)
            if type_ != DORA or more:
                _turn_indicators(actions, board, players)
