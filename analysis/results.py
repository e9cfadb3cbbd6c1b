"""What the page says of a hand's end: a win's yaku and dora, and whom an abort concerns."""

from collections.abc import Sequence

from machiyomi.analysis.schema import Score
from machiyomi.game.events import SEATS, NoWin, Reason, Win
from machiyomi.game.scoring import settlement
from machiyomi.game.scoring.value import YAKU_NAMES, hand_value
from machiyomi.game.table import OTHERS, Table
from machiyomi.game.tiles import DORA_OF, KIND_OF, RED_FIVES, Tile


def score_of(table: Table, win: Win, concealed: Sequence[Tile]) -> Score | None:
    """`concealed` is without the winning tile. None if the tiles do not explain the points."""
    if win.tile is None:
        return None
    melds, occasion = table.melds[win.seat], table.occasion(win.seat, win.seat == win.source)
    ura = (win.ura_indicators or ()) if occasion.riichi else ()
    value = hand_value(concealed, melds, win.tile, occasion, table.indicators, ura)
    if not value or win.points not in (None, value.points):
        return None
    tiles = [*concealed, win.tile, *(tile for meld in melds for tile in meld.tiles)]
    kinds = [KIND_OF[tile] for tile in tiles]
    return {
        "han": value.han,
        "fu": value.fu,
        "yaku": [YAKU_NAMES[each] for each in value.yaku],
        "dora": sum(kinds.count(DORA_OF[indicator]) for indicator in table.indicators),
        "red_fives": sum(tile in RED_FIVES for tile in tiles),
        "ura_dora": sum(kinds.count(DORA_OF[indicator]) for indicator in ura),
    }


def seats_behind(table: Table, draw: NoWin) -> list[int]:
    """The seats that brought about an abort or a nagashi mangan."""
    match draw.reason:
        case Reason.NINE_TERMINALS:
            return [table.turn]
        case Reason.TRIPLE_RON:
            return list(OTHERS[table.turn])
        case Reason.FOUR_KANS:
            return [seat for seat in SEATS if table.kans[seat]]
        case Reason.NAGASHI_MANGAN:
            return settlement.nagashi_seats(table)
        case Reason.FOUR_WINDS | Reason.FOUR_RIICHI:
            return list(SEATS)
    return []
