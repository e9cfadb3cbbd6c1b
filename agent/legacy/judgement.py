"""The few decisions that are made by rule, as the logs show them too seldom or not at all."""

import numpy as np

from machiyomi.features.arrays import Array
from machiyomi.features.facts import Option
from machiyomi.game.events import Call, CallType
from machiyomi.game.hand import shanten
from machiyomi.game.scoring import settlement
from machiyomi.game.seat import Seat
from machiyomi.game.tiles import KIND_OF, TERMINALS_AND_HONOURS

_TO_END_THE_GAME = 30_000
_LAST_DRAWS = 20
"""From this many tiles left, tenpai without a yaku is worth a call for the noten payments."""


def should_win(seat: Seat) -> bool:
    """Always, but for a ron that would end the game with the seat last, while there is time left
    and a bigger hand or a direct hit could lift it. A riichi takes its chance on ura dora."""
    table, me, value = seat.table, seat.index, seat.win_value()
    last_round = table.round >= 4 * table.rules.winds - 1
    if not last_round or value is None or me in (table.turn, table.dealer) or table.riichi[me]:
        return True
    deltas = settlement.win_deltas(table, me, value)
    scores = [score + delta for score, delta in zip(table.scores, deltas, strict=True)]
    ends_last = max(scores) >= _TO_END_THE_GAME and settlement.ranks(scores)[me] == 3
    within_reach = sorted(scores)[1] - scores[me] < 8000
    return not (ends_last and within_reach and table.tiles_left >= _LAST_DRAWS)


def should_abort(seat: Seat) -> bool:
    """With eleven kinds, or ten when behind, thirteen orphans is worth the try."""
    kinds = sum(seat.counts[kind] > 0 for kind in TERMINALS_AND_HONOURS)
    behind = settlement.ranks(seat.table.deal.scores)[seat.index] >= 2
    return kinds < 11 - behind


def is_pointless(seat: Seat, call: Call) -> bool:
    """A chi or pon that sets the hand back, or a chi that opens it for no gain."""
    if call.type > CallType.PON:
        return False
    rest = seat.counts.copy()
    for tile in call.consumed:
        rest[KIND_OF[tile]] -= 1
    must_gain = call.type is CallType.CHI and seat.table.closed[seat.index]
    return seat.shanten - shanten(rest) < must_gain


def has_route(columns: dict[str, Array]) -> Array:
    """For each row of `call_inputs`: whether it leaves a yaku in reach and is not pointless."""
    shanten, to_yaku = columns["after_shanten"], columns["after_to_open_yaku"]
    in_reach = to_yaku <= np.where(shanten == 0, 1, shanten + 2)
    for_the_draw = (columns["tiles_left"] <= _LAST_DRAWS / 70) & (shanten <= 1)
    own_turn = columns["option"] >= Option.KAKAN
    in_reach = in_reach | (columns["after_live_with_yaku"] > 0) | for_the_draw
    must_gain = (columns["option"] < Option.PON) & (columns["open"] == 0)
    routes: Array = in_reach & (columns["shanten_gain"] >= must_gain) | own_turn
    return routes
