"""One hand of tenhou.net/6 JSON. It lists each seat's takes and discards apart, so the order of
play has to be rebuilt."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from machiyomi.game.errors import UnsupportedGameError
from machiyomi.game.events import (
    DISCARDS,
    DRAWS,
    SEATS,
    Call,
    CallType,
    Connection,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    NoWin,
    Reason,
    Riichi,
    RiichiAccepted,
    Win,
)
from machiyomi.game.reading import in_turn_order, scores_in, seat_in, within
from machiyomi.game.record import Hand, deal_of
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import KIND_OF, Tile, in_order

CODES = (*range(11, 20), *range(21, 30), *range(31, 40), *range(41, 48), 51, 52, 53)
"""By tile."""
TSUMOGIRI, OPEN_KAN = 60, 0
"""In the discards: the tile just drawn, and the blank that stands opposite a daiminkan."""
LETTERS = dict(zip(CallType, "cpmka", strict=True))
WON, ALL_TENPAI, NONE_TENPAI = "和了", "全員聴牌", "全員不聴"
UNDECIDED = "不明"
"""The result of a hand that Tenhou's editor has not played out."""
REASON_NAMES = {
    Reason.EXHAUSTED: "流局",
    Reason.NAGASHI_MANGAN: "流し満貫",
    Reason.NINE_TERMINALS: "九種九牌",
    Reason.FOUR_WINDS: "四風連打",
    Reason.FOUR_RIICHI: "四家立直",
    Reason.FOUR_KANS: "四槓散了",
    Reason.TRIPLE_RON: "三家和了",
    Reason.CHOMBO: "錯和",  # Ours: Tenhou lets nobody break the rules.
}
_REASONS = {name: reason for reason, name in REASON_NAMES.items()}
_TILES = {code: tile for tile, code in enumerate(CODES)}
_DRAWS = [{code: DRAWS[seat][tile] for code, tile in _TILES.items()} for seat in SEATS]
_FROM_HAND, _IN_RIICHI = (
    [{code: DISCARDS[seat][drawn][tile] for code, tile in _TILES.items()} for seat in SEATS]
    for drawn in (False, True)
)
"""By seat and code. Some converters spell out the tile just drawn even in riichi."""
_CALL = re.compile(r"((?:\d\d){0,3})([cpmka])(\d\d)((?:\d\d){0,3})")
_TYPES = {letter: type_ for type_, letter in LETTERS.items()}
_BY_PRIORITY = [others[::-1] for others in OTHERS]
"""The seat that may chi comes last."""
_MAX_ATTEMPTS = 100


class _Lists(NamedTuple):
    dealer: int
    takes: list[list[Draw | Call | None]]
    """Each seat's ends with None, as do its discards."""
    discards: list[list[Any]]
    indicators: list[Tile]
    """Those of the kans."""


def read_hand(entry: Sequence[Any]) -> Hand:
    """Raises one of `reading.FAULTS` for a malformed one. An unfinished one has no result."""
    if len(entry) == 14 or (len(entry) == 17 and all(entry[4:11:3]) and not entry[13]):
        raise UnsupportedGameError("three-player game")
    if len(entry) not in (16, 17):
        raise ValueError("it needs 17 lists")
    (round_, honba, sticks), scores, dora, ura = entry[:4]
    if not dora:
        raise ValueError("it has no dora indicator")
    first, *indicators = map(_tile, dora)
    deal = Deal(
        within(range(16), round_, "round"),
        within(range(100), honba, "honba count"),
        within(range(100), sticks, "stick count"),
        int(round_) % 4,
        first,
        scores_in(scores),
        tuple(map(_dealt, entry[4:16:3])),
    )
    if max(map(len, entry[4:16])) > 70:
        raise ValueError("a seat has more turns than the wall has tiles")
    takes: list[list[Draw | Call | None]] = [
        [*[draws.get(take) or _call(seat, take) for take in entry[5 + 3 * seat]], None]
        for seat, draws in enumerate(_DRAWS)
    ]
    discards = [[*each, None] for each in entry[6:16:3]]
    events = _in_order_of_play(_Lists(deal.dealer, takes, discards, indicators))
    if not has_result(entry):
        return deal, *events
    results = _results(entry[16], tuple(map(_tile, ura)), events)
    is_ron = type(results[0]) is Win or results[0] == NoWin(Reason.TRIPLE_RON)
    if is_ron and events and type(events[-1]) is RiichiAccepted:
        events.pop()
    return deal, *events, *results


def has_result(entry: Sequence[Any]) -> bool:
    return len(entry) > 16 and bool(entry[16]) and entry[16][0] != UNDECIDED


def _dealt(codes: Sequence[int]) -> tuple[Tile, ...]:
    """Empty for a placeholder: the editor's users fill a hand that they lack with one tile,
    or leave it blank."""
    if len(codes) not in (0, 13):
        raise ValueError("each seat is dealt thirteen tiles")
    if len(set(codes)) < 9 and max(map(codes.count, codes), default=0) > 5:
        return ()
    return in_order([_TILES.get(code) or _tile(code) for code in codes])


def with_sticks(hand: Hand) -> Hand:
    """A hand from Tenhou's editor may leave its own riichi sticks out of the winner's gain."""
    win, sticks = hand[-1], deal_of(hand).sticks
    if type(win) is not Win or type(hand[-2]) is Win or sum(win.deltas or ()) != 1000 * sticks:
        return hand
    deltas = list(win.deltas or ())
    deltas[win.seat] += 1000 * list(map(type, hand)).count(RiichiAccepted)
    return *hand[:-1], replace(win, deltas=tuple(deltas))


def with_connections(hands: list[Hand], changes: Iterable[dict[str, Any]]) -> list[Hand]:
    """A change's `step` counts the draws, discards and calls before it."""
    for change in list(changes)[:1000]:
        number, step = int(change["log"]), max(0, int(change["step"]))
        if number in range(len(hands)):
            hand = hands[number]
            plays = [at for at, event in enumerate(hand) if type(event) in (Draw, Discard, Call)]
            at = [*plays, plays[-1] + 1][: step + 1][-1]
            at -= type(hand[at - 1]) is Riichi
            event = Connection(seat_in(change["who"]), bool(change["what"]))
            hands[number] = *hand[:at], event, *hand[at:]
    return hands


def _in_order_of_play(lists: _Lists) -> list[Event]:
    """A call that fits a discard may belong to a later one of the same tile, when others' calls
    skip the caller. So if the lists do not come out even, each call is tried as declined."""
    untried: list[tuple[int, ...]] = [()]
    first_fault = None
    for _ in range(_MAX_ATTEMPTS):
        declined = untried.pop()
        events, matches, fault = _play(lists, declined)
        if fault is None:
            return events
        first_fault = first_fault or fault
        untried += [(*declined, each + 1) for each in range(max(declined, default=0), matches)]
        if not untried:
            break
    raise ValueError(first_fault)


def _play(lists: _Lists, declined: tuple[int, ...]) -> tuple[list[Event], int, str | None]:
    """The events; how many calls fitted a discard, counted from 1 as in `declined`; any fault."""
    takes, discards = [list(map(iter, each)) for each in (lists.takes, lists.discards)]
    heads = [next(each) for each in takes]
    calls_due = sum(type(head) is Call for head in heads)
    indicators = [NewDora(each) for each in reversed(lists.indicators)]
    events: list[Event] = []
    from_hand = list(_FROM_HAND)
    seat, matches, face_down, called = lists.dealer, 0, False, False
    while (take := heads[seat]) is not None and called is (type(take) is Call):
        heads[seat] = head = next(takes[seat])
        calls_due += (type(head) is Call) - called
        code = next(discards[seat])
        events.append(take)
        discard = (
            DISCARDS[seat][True][take.tile] if code == TSUMOGIRI else from_hand[seat].get(code)
        )
        if discard and not (called or face_down):
            events.append(discard)
        elif code is None:
            break
        elif type(take) is Call and take.type is CallType.DAIMINKAN:
            if code != OPEN_KAN:
                return events, matches, f"seat {seat}'s open kan has no 0 among its discards"
            face_down, called = True, False
            continue
        elif type(code) is str and not code.startswith("r"):
            kan = _call(seat, code, own_turn=True)
            due = face_down + (kan.type is CallType.ANKAN)
            events += kan, *[indicators.pop() for _ in range(min(due, len(indicators)))]
            face_down, called = kan.type is CallType.KAKAN, False
            continue
        else:
            if face_down and indicators:
                events.append(indicators.pop())
            face_down = called = False
            if discard:
                events.append(discard)
            else:
                discard = _riichi_discard(seat, code, take.tile)
                events += Riichi(seat), discard, RiichiAccepted(seat)
                from_hand[seat] = _IN_RIICHI[seat]
        source, seat = seat, (seat + 1) % 4
        if calls_due:
            for other in _BY_PRIORITY[source]:
                call = heads[other]
                if type(call) is Call and call.tile == discard.tile and call.source == source:
                    matches += 1
                    if matches not in declined:
                        seat, called = other, True
                        break
    events += reversed(indicators)
    for other in SEATS:
        if heads[other] is not None or next(discards[other], None) is not None:
            turn = sum(type(event) is Discard and event.seat == seat for event in events) + 1
            return events, matches, f"the lists fall out of step at seat {seat}'s turn {turn}"
    return events, matches, None


def _riichi_discard(seat: int, code: object, drawn: Tile) -> Discard:
    if not isinstance(code, str):
        raise ValueError(f"{code!r} is not a tile")
    number = int(code[1:])
    return DISCARDS[seat][number == TSUMOGIRI][drawn if number == TSUMOGIRI else _tile(number)]


@lru_cache(maxsize=1 << 12)
def _call(seat: int, text: object, own_turn: bool = False) -> Call:
    """The letter stands before the claimed or added tile, and its place names the source."""
    if isinstance(text, str) and text.startswith("f"):
        raise UnsupportedGameError("three-player game")
    found = _CALL.fullmatch(text) if isinstance(text, str) else None
    if found is None:
        raise ValueError(f"{text!r} is neither a tile nor a call")
    before, letter, claimed, after = found.groups()
    type_, tile = _TYPES[letter], _tile(int(claimed))
    others = [_tile(int(code)) for code in re.findall("..", before + after)]
    if len(others) != 2 + (type_ > CallType.PON) or own_turn != (type_ >= CallType.KAKAN):
        raise ValueError(f"{text!r} is not a call that seat {seat} can make there")
    if type_ is CallType.ANKAN:
        return Call(seat, type_, KIND_OF[tile], in_order((tile, *others)), seat)
    source = seat if own_turn else (seat - 1 - min(len(before) // 2, 2)) % 4
    return Call(seat, type_, tile, in_order(others), source)


def _results(result: Sequence[Any], ura: tuple[Tile, ...], play: list[Event]) -> list[Win | NoWin]:
    name, *parts = result
    if len(parts) < 2:
        if name == WON:
            raise ValueError("the win has no winner")
        deltas = scores_in(parts[0]) if parts and parts[0] else None
        if name in (ALL_TENPAI, NONE_TENPAI):
            return [NoWin(Reason.EXHAUSTED, deltas, (name == ALL_TENPAI,) * 4)]
        return [NoWin(_REASONS.get(name), deltas)]
    if len(parts) not in (2, 4, 6):
        raise ValueError("each winner needs its payments and its seats")
    riichi = [event.seat for event in play if type(event) is Riichi] if ura else []
    wins = [
        Win(seat_in(seat), seat_in(source), None, scores_in(deltas), None, ura * (seat in riichi))
        for deltas, (seat, source, *_) in zip(parts[::2], parts[1::2], strict=True)
    ]
    return [*in_turn_order(wins)]


def _tile(code: int) -> Tile:
    if code not in _TILES:
        raise ValueError(f"{code!r} is not a tile")
    return _TILES[code]
