"""Words for a fault: where in the game it happened, and which rule a move broke."""

from machiyomi.game.events import Call, CallType, Discard, Move, NoWin, Pass, Riichi, Win
from machiyomi.game.record import hand_name
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, NAMES, TILES, in_order, kinds_in, spell


def moment(seat: Seat) -> str:
    """Such as 'in East 2-1, turn 5'. A seat's turn ends with its discard."""
    return f"in {hand_name(seat.table.deal)}, turn {len(seat.table.rivers[seat.index]) + 1}"


def why_illegal(seat: Seat, move: object) -> str:
    """For a seat that has a decision to make, and a `move` that is not among its legal ones."""
    return f"{_reason(seat, move)} (it held {spell(in_order(seat.tiles))})"


def _reason(seat: Seat, move: object) -> str:
    table, me = seat.table, seat.index
    if not isinstance(move, Move):
        return "that is not a move"
    if not isinstance(move, NoWin) and move.seat != me:
        return f"it sits in seat {me}, not {move.seat}"
    if isinstance(move, Discard | Call) and move.tile not in TILES:
        return "that is not a tile"
    if table.declaring == me and not isinstance(move, Discard):
        return "after declaring riichi it must discard"
    if isinstance(move, Win):
        return _of_win(seat, move)
    if isinstance(move, Call):
        return _of_call(seat, move)
    if (tile := table.claimable()) is not None:
        return f"it is not its turn, and it may only claim {NAMES[tile]} or pass"
    if isinstance(move, Pass):
        return "it cannot pass on its own turn"
    if isinstance(move, Discard):
        return _of_discard(seat, move)
    if isinstance(move, Riichi):
        return _of_riichi(seat)
    if not table.rules.abort_nine_terminals:
        return "these rules have no abort for nine terminals and honours"
    if not table.first_turn(me):
        return "a hand can be aborted only on the first turn, before any call"
    return "an abort needs nine different terminals and honours"


def _of_discard(seat: Seat, move: Discard) -> str:
    name = NAMES[move.tile]
    if move.tile not in seat.tiles:
        return f"it does not hold {name}"
    if seat.table.riichi[seat.index] and move.tile != seat.drawn:
        return "in riichi it must discard the tile that it drew"
    if seat.banned >> KIND_OF[move.tile] & 1:
        return f"{name} would have made the meld that it has just called (kuikae)"
    if Discard(seat.index, move.tile, not move.tsumogiri) in seat.discards():
        return f"{name} is {'not ' * move.tsumogiri}the tile that it drew"
    return f"it has declared riichi, and is not tenpai without {name}"


def _of_riichi(seat: Seat) -> str:
    table, me = seat.table, seat.index
    if table.riichi[me]:
        return "it is in riichi already"
    if not table.closed[me]:
        return "riichi needs a closed hand"
    if table.rules.bankruptcy and table.scores[me] < 1000:
        return f"riichi needs 1,000 points, and it has {table.scores[me]}"
    if table.tiles_left < (needed := table.rules.tiles_for_riichi):
        return f"riichi needs {needed} or more tiles in the wall, which has {table.tiles_left}"
    return "no discard would leave it tenpai"


def _of_win(seat: Seat, move: Win) -> str:
    table = seat.table
    tile = seat.drawn if table.turn == seat.index else table.claimable()
    if tile is None:
        return "after a chi or pon it must discard"
    if not seat.waits:
        return "it is not tenpai"
    if not seat.waits >> KIND_OF[tile] & 1:
        return f"it waits on {spell(kinds_in(seat.waits))}, not on {NAMES[tile]}"
    if move.source != table.turn:
        return f"the target is seat {table.turn}, not {move.source}"
    return "it is in furiten" if seat.furiten and table.turn != seat.index else "it has no yaku"


def _of_call(seat: Seat, call: Call) -> str:
    table, me, name = seat.table, seat.index, call.type.name.lower()
    if call.type >= CallType.KAKAN:
        if seat.drawn is None:
            return f"{name} is made only after its own draw"
    elif table.offered is None or table.replacement_turn:
        return f"there is no discard to {name}"
    elif (call.tile, call.source) != (table.offered, table.turn):
        return f"the discard on offer is {NAMES[table.offered]}, from seat {table.turn}"
    elif table.riichi[me]:
        return f"it cannot {name} in riichi"
    elif call.type is CallType.CHI and me != (table.turn + 1) % 4:
        return "it may chi only from the seat on its left"
    needed = call.from_hand
    if any(needed.count(tile) > seat.tiles.count(tile) for tile in needed):
        return f"it does not hold {spell(needed)}"
    kinds = [KIND_OF[tile] for tile in call.tiles]
    step, low = int(call.type is CallType.CHI), kinds[0]
    is_run = low < 27 and low % 9 < 7
    if kinds != [low + step * each for each in range(len(kinds))] or (step and not is_run):
        return f"{spell(call.tiles)} is no {name}"
    if not table.tiles_left:
        return "no call can be made once the wall is empty"
    if table.four_kans_abort() or (len(kinds) == 4 and sum(table.kans) == 4):
        return "four kans have been made"
    if call.type is CallType.KAKAN:
        return f"it has no pon of {spell(call.consumed)}"
    if call.type is CallType.ANKAN:
        return "in riichi a kan must be of the drawn tile, and leave the waits as they are"
    return "it would have no tile that it may discard (kuikae)"
