"""Plays worlds on to a seat's next draw, where the networks value them."""

from collections.abc import Sequence

import numpy as np

from machiyomi.agent.value_agent import ValueAgent
from machiyomi.features.arrays import Array
from machiyomi.game.engine import HandEngine
from machiyomi.game.events import Move


def roll_on(agent: ValueAgent, hands: Sequence[HandEngine], me: int) -> Array:
    """(hands, 2): the seat's expected placement and objective loss. `agent` plays every seat."""
    while playing := [hand for hand in hands if hand.moves and not _has_drawn(hand, me)]:
        asked = [(hand, seat) for hand in playing for seat in hand.moves]
        moves = agent.choose_batch([(hand.seats[seat], hand.moves[seat]) for hand, seat in asked])
        chosen: dict[HandEngine, dict[int, Move]] = {hand: {} for hand in playing}
        for (hand, seat), move in zip(asked, moves, strict=True):
            chosen[hand][seat] = move
        for hand, choices in chosen.items():
            hand.step(choices)
    losses = np.zeros((len(hands), 2))
    for row, hand in enumerate(hands):
        if hand.results:
            losses[row] = agent.placement.after(hand.table, hand.results)[me] @ agent.losses
    if going := [row for row, hand in enumerate(hands) if hand.moves]:
        leaves = agent.appraise([(hands[row].seats[me], hands[row].moves[me]) for row in going])
        expected = (leaves.hand + leaves.danger) * leaves.chance[:, None]
        losses[going] = np.column_stack([np.bincount(leaves.decision, each) for each in expected.T])
    return losses


def _has_drawn(hand: HandEngine, me: int) -> bool:
    return me in hand.moves and hand.seats[me].drawn is not None
