"""Plays worlds on to a seat's next draw, where the networks value them."""

from collections.abc import Sequence

import numpy as np

from machiyomi.agent.policy import PolicyAgent
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.features.arrays import Array
from machiyomi.game.engine import HandEngine
from machiyomi.game.events import Move


def roll_on(
    agent: ValueAgent, policy: PolicyAgent, hands: Sequence[tuple[HandEngine, int]]
) -> Array:
    """(hands, 2): the given seat's expected `PLACE` and `LOSS`. `policy` plays every seat."""
    while playing := [hand for hand, me in hands if hand.moves and not _has_drawn(hand, me)]:
        asked = [(hand, seat) for hand in playing for seat in hand.moves]
        moves = policy.choose_batch([(hand.seats[seat], hand.moves[seat]) for hand, seat in asked])
        chosen: dict[HandEngine, dict[int, Move]] = {hand: {} for hand in playing}
        for (hand, seat), move in zip(asked, moves, strict=True):
            chosen[hand][seat] = move
        for hand, choices in chosen.items():
            hand.step(choices)
    losses, leaves = np.zeros((len(hands), 2)), {}
    for row, (hand, me) in enumerate(hands):
        if hand.results:
            places = agent.placement.after(hand.table, hand.results)[me]
            score = np.array(hand.closing()[0][me])
            losses[row] = agent.stakes.measures(places, score, hand.table.rules)
        else:
            leaves[row] = hand.seats[me], hand.moves[me]
    if leaves:
        losses[list(leaves)] = agent.expectations(list(leaves.values()))
    return losses


def _has_drawn(hand: HandEngine, me: int) -> bool:
    return me in hand.moves and hand.seats[me].drawn is not None
