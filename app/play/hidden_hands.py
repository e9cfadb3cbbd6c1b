"""Deals the hands that a log of one seat does not show, so that the engine can play on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from machiyomi.agent.lookahead.worlds import Worlds
from machiyomi.agent.opponents import Threats
from machiyomi.game.events import Call, CallType, Discard, Draw, Event
from machiyomi.game.record import Hand, deal_of
from machiyomi.game.seat import Seat
from machiyomi.game.table import OTHERS
from machiyomi.game.tiles import Tile, in_order

_ATTEMPTS = 100


def likely_hands(past: Hand, seat: Seat, threats: Threats, random: Random) -> Iterator[Hand]:
    """`past` with every tile shown, in ways that fit the table and the opponent model's reading."""
    worlds = Worlds(seat, threats)
    for _ in range(_ATTEMPTS):
        if world := worlds.draw(random):
            held = {other: world.seats[other].tiles for other in OTHERS[seat.index]}
            yield _leading_to(past, held, random)


def _leading_to(past: Hand, held: Mapping[int, Sequence[Tile]], random: Random) -> Hand:
    """Goes backwards, giving each hidden seat back what it parted with and taking its draws."""
    hands = {seat: list(tiles) for seat, tiles in held.items()}
    next_move: dict[int, Discard | Call] = {}
    events: list[Event] = []
    for event in reversed(past[1:]):
        if isinstance(event, Discard | Call) and event.seat in hands:
            if isinstance(event, Call) and event.type is not CallType.KAKAN:
                hands[event.seat] += event.consumed
            else:
                hands[event.seat].append(event.tile)
            next_move[event.seat] = event
        elif isinstance(event, Draw) and event.seat in hands:
            hand, move = hands[event.seat], next_move[event.seat]
            # A tile that was kept stands anywhere but last, where the discard has just been put.
            was_kept = isinstance(move, Discard) and not move.tsumogiri
            drawn = hand.pop(random.randrange(len(hand) - 1) if was_kept else -1)
            events.append(Draw(event.seat, drawn))
            continue
        events.append(event)
    deal = deal_of(past)
    dealt = tuple(in_order(hands.get(seat, tiles)) for seat, tiles in enumerate(deal.hands))
    return (replace(deal, hands=dealt), *reversed(events))
