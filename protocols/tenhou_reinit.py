"""Turns the snapshot that Tenhou sends after a reconnect into events that lead to it.

The hand, melds, rivers, indicators, scores and wall count come out exact. The snapshot does not
say when each call was made, nor which discards were tsumogiri, so those are guesses.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import cast

from machiyomi.game.events import (
    SEATS,
    Call,
    CallType,
    Deal,
    Discard,
    Draw,
    Event,
    NewDora,
    Riichi,
    RiichiAccepted,
)
from machiyomi.game.formats.mjlog import decode_call, read_element
from machiyomi.game.tiles import Tile, in_order, tile_of_id
from machiyomi.protocols.tenhou_wire import RIICHI_MARK, numbers

_POINTS_IN_PLAY = 100_000


@dataclass
class _Turn:
    tile: Tile
    riichi: bool = False
    calls: tuple[Call, ...] = ()
    """The call that took the tile, and the kakan that was later made of it."""


def rebuild(attributes: Mapping[str, str], me: int, red_fives: bool) -> list[Event]:
    """`attributes` are those of a REINIT, with absolute seats."""
    deal = cast(Deal, read_element("INIT", attributes, red_fives))
    rivers = [_river(numbers(attributes, f"kawa{seat}"), red_fives) for seat in SEATS]
    melds = [_meld(s, code, red_fives) for s in SEATS for code in numbers(attributes, f"m{s}")]
    for seat, river in enumerate(rivers):
        taken = [calls for calls in melds if calls[0].source == seat != calls[0].seat]
        length = len(river)
        for place, calls in reversed(list(enumerate(taken, 1))):
            river.insert(place * length // (len(taken) + 1), _Turn(calls[0].tile, calls=calls))
    ankans = [calls[0] for calls in melds if calls[0].type is CallType.ANKAN]
    indicators = deque(tile_of_id(each, red_fives) for each in numbers(attributes, "seed")[6:])
    events: list[Event] = []
    for event in _play(deal.dealer, [deque(river) for river in rivers], ankans):
        events.append(event)
        if type(event) is Call and event.type > CallType.PON and indicators:
            events.append(NewDora(indicators.popleft()))
    events += map(NewDora, indicators)

    concealed = [tile_of_id(each, red_fives) for each in numbers(attributes, "hai")]
    dealt = _undo(events, me, concealed)
    if len(dealt) == 14:
        events.append(Draw(me, dealt.pop(len(concealed) - 1)))
    paid = [RiichiAccepted(seat) in events for seat in SEATS]
    scores = tuple(score + 1000 * has for score, has in zip(deal.scores, paid, strict=True))
    # Right whether or not the snapshot's count takes in this hand's sticks.
    sticks = min(deal.sticks, max(0, _POINTS_IN_PLAY - sum(scores)) // 1000)
    hands = tuple(in_order(dealt) if seat == me else () for seat in SEATS)
    return [replace(deal, scores=scores, sticks=sticks, hands=hands), *events]


def _river(ids: list[int], red_fives: bool) -> list[_Turn]:
    river = [_Turn(tile_of_id(each, red_fives)) for each in ids if each != RIICHI_MARK]
    if RIICHI_MARK in ids and river:
        river[min(ids.index(RIICHI_MARK), len(river) - 1)].riichi = True
    return river


def _meld(seat: int, code: int, red_fives: bool) -> tuple[Call, ...]:
    call = decode_call(seat, code, red_fives)
    if call.type is CallType.KAKAN:  # Its code differs from its pon's in two bits.
        return decode_call(seat, code ^ 0x18, red_fives), call
    return (call,)


def _play(seat: int, rivers: list[deque[_Turn]], ankans: list[Call]) -> Iterator[Event]:
    """Go round the table, using up the rivers. Each draw is the tile that is played next."""
    draws, in_riichi = True, set()
    while any(rivers):
        if not rivers[seat]:
            seat, draws = (seat + 1) % 4, True
            continue
        turn = rivers[seat].popleft()
        if draws:
            for ankan in [each for each in ankans if each.seat == seat]:
                ankans.remove(ankan)
                yield from (Draw(seat, ankan.consumed[0]), ankan)
            yield Draw(seat, turn.tile)
        if turn.riichi:
            yield Riichi(seat)
        yield Discard(seat, turn.tile, draws and seat in in_riichi)
        if turn.riichi:
            in_riichi.add(seat)
            yield RiichiAccepted(seat)
        yield from turn.calls
        if turn.calls:
            seat, draws = turn.calls[-1].seat, turn.calls[-1].type > CallType.PON
        else:
            seat, draws = (seat + 1) % 4, True
    for ankan in ankans:
        yield from (Draw(ankan.seat, ankan.consumed[0]), ankan)


def _undo(events: list[Event], me: int, concealed: list[Tile]) -> list[Tile]:
    """The tiles that `events` turn into `concealed`."""
    tiles = list(concealed)
    for event in reversed(events):
        if type(event) is Discard and event.seat == me:
            tiles.append(event.tile)
        elif type(event) is Call and event.seat == me:
            tiles += event.from_hand
        elif type(event) is Draw and event.seat == me:
            tiles.remove(event.tile)
    return tiles
