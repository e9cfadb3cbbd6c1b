"""Who pays what at the end of a hand, and at the end of a game."""

from collections.abc import Sequence

from machiyomi.game.events import SEATS, Call, CallType, NoWin, Scores, Win
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.scoring.value import Occasion, Value
from machiyomi.game.table import OTHERS, Table
from machiyomi.game.tiles import EAST, TERMINALS_AND_HONOURS, WHITE


def win_deltas(table: Table, winner: int, value: Value, first: bool = True) -> Scores:
    """In a double ron only the `first` winner, nearest the discarder, takes the sticks."""
    honba = (
        table.honba * table.rules.honba_value if first or table.rules.honba_to_each_winner else 0
    )
    sticks = table.sticks if first else 0
    source, pays = table.turn, [0] * 4
    if (liability := _liability(table, winner)) is not None:
        liable, times = liability
        rest = 0 if table.rules.pao_whole_hand else max(0, value.han // 13 - times)
        whole, value = value.points, yakuman_value(rest, table.occasion(winner, source == winner))
        half = (whole - value.points) // 2
        pays[liable] += half + honba
        pays[liable if source == winner else source] += half
        honba = 0
    if source != winner:
        pays[source] += value.points + honba
    else:
        for seat in OTHERS[winner]:
            share = value.from_dealer if seat == table.dealer else value.from_others
            pays[seat] += share + honba // 3
    pays[winner] = -sum(pays) - 1000 * sticks
    return tuple(-amount for amount in pays)


def yakuman_value(times: int, occasion: Occasion) -> Value:
    dealer = occasion.seat_wind == 0
    shares = (16000 * times, 8000 * (1 + dealer) * times) if occasion.tsumo else (0, 0)
    return Value((48000 if dealer else 32000) * times, 13 * times, 0, (), *shares)


def liable_seat(table: Table, winner: int) -> int | None:
    """The seat that fed the last set of big three dragons or big four winds (pao)."""
    liability = _liability(table, winner)
    return None if liability is None else liability[0]


def _liability(table: Table, winner: int) -> tuple[int, int] | None:
    """The liable seat, and the number of yakuman that it fed."""
    if len(table.melds[winner]) < 3 or not table.rules.pao:
        return None
    sets = [
        action
        for action in table.history
        if type(action) is Call and action.seat == winner and action.type is not CallType.KAKAN
    ]
    for first, size in ((WHITE, 3), (EAST, 4)):
        honours = [call for call in sets if first <= call.tile < first + size]
        if len(honours) == size and honours[-1].source != winner:
            return honours[-1].source, 2 if first == EAST and table.rules.double_yakuman else 1
    if table.rules.pao_four_kans and table.kans[winner] == 4:
        calls = [action for action in table.history if type(action) is Call]
        fourth = [call for call in calls if call.seat == winner][-1]
        if fourth.source != winner:
            return fourth.source, 1
    return None


def noten_deltas(tenpai: Sequence[bool]) -> Scores:
    ready = sum(tenpai)
    if ready in (0, 4):
        return (0, 0, 0, 0)
    return tuple(3000 // ready if seat else -3000 // (4 - ready) for seat in tenpai)


def nagashi_seats(table: Table) -> list[int]:
    if not table.rules.nagashi_mangan:
        return []
    return [
        seat
        for seat in SEATS
        if not table.called_away[seat] and set(table.rivers[seat]) <= set(TERMINALS_AND_HONOURS)
    ]


def nagashi_deltas(table: Table) -> Scores:
    deltas = [0] * 4
    for winner in nagashi_seats(table):
        for seat in OTHERS[winner]:
            share = 4000 if table.dealer in (winner, seat) else 2000
            deltas[seat] -= share
            deltas[winner] += share
    return tuple(deltas)


def closing(table: Table, results: Sequence[Win | NoWin]) -> tuple[Scores, int]:
    """The scores and the sticks on the table once the hand is paid."""
    scores = table.scores
    for result in results:
        scores = [a + b for a, b in zip(scores, result.deltas or (0,) * 4, strict=True)]
    won = results and type(results[0]) is Win
    return tuple(scores), 0 if won else table.sticks


def ranks(scores: Sequence[int]) -> tuple[int, ...]:
    """Each seat's place, 0 for first. Ties favour the earlier seat."""
    order = sorted(SEATS, key=lambda seat: -scores[seat])
    return tuple(order.index(seat) for seat in SEATS)


def final_scores(scores: Sequence[int], sticks: int, rules: Rules = TENHOU) -> Scores:
    """With the sticks left on the table, where the rules give them to first place."""
    places, left = ranks(scores), 1000 * sticks if rules.sticks_to_first else 0
    return tuple(scores[seat] + (0 if places[seat] else left) for seat in SEATS)


def results(scores: Sequence[int], rules: Rules) -> tuple[float, ...]:
    """Each seat's result of a game, in thousands, with uma and oka."""
    return tuple(
        round((score - rules.start) / 1000 + rules.uma[place], 1)
        for score, place in zip(scores, ranks(scores), strict=True)
    )
