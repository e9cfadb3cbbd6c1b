"""Expected final placement, from the scores between two hands.

It is 1 plus each opponent's chance of finishing ahead: a logistic function of `lead_terms`, with
weights for each number of hands left. benchmarks/fit_placement.py fits them.
"""

from functools import cache
from math import copysign, exp, sqrt
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
import yaml

from machiyomi.agent.lookahead.compiling import compiled
from machiyomi.agent.lookahead.records import World

WEIGHTS = Path(__file__).with_name("placement.yaml")
Weights: TypeAlias = Annotated[Any, numba.float64[:, ::1]]
_TO_END_THE_GAME, _EXTRA_HANDS = 30_000, 4


@cache
def placement_weights() -> Weights:
    return np.array(yaml.safe_load(WEIGHTS.read_bytes())["weights"], float)


@compiled
def lead_terms(
    lead: int, mine: int, theirs: int, hands_left: int
) -> tuple[float, float, float, float]:
    """The lead in ten thousands, its root, and the edge in dealing now and in deals to come.

    `mine` and `theirs` are seat winds, 0 for the dealer.
    """
    now = 1.0 * (mine == 0) - (theirs == 0)
    deals = (hands_left + 3 - mine) // 4 - (hands_left + 3 - theirs) // 4
    return lead / 1e4, copysign(sqrt(abs(lead) / 1e4), lead), now, deals - now


@compiled
def _rank(world: World, seat: int) -> int:
    place, score = 1, world.players[seat].score
    for other in range(4):
        place += world.players[other].score + (other < seat) > score
    return place


@compiled
def expected_placement(weights: Weights, world: World, dealer_stays: bool) -> float:
    """For `world.me`, once the hand is paid. Exact if that ends the game."""
    players, me = world.players, world.me
    lowest = highest = players[0].score
    for seat in range(4):
        lowest, highest = min(lowest, players[seat].score), max(highest, players[seat].score)
    decided = world.hands_left <= 1 and highest >= _TO_END_THE_GAME
    if dealer_stays:
        over = decided and _rank(world, world.dealer) == 1
    else:
        over = decided or world.hands_left <= 1 - _EXTRA_HANDS
    if over or lowest < 0:
        return float(_rank(world, me))
    moved = 0 if dealer_stays else 1
    dealer, hands_left = world.dealer + moved, min(max(world.hands_left - moved, 1), len(weights))
    place = 1.0
    for other in range(4):
        if other != me:
            lead = players[me].score - players[other].score
            terms = lead_terms(lead, (me - dealer) % 4, (other - dealer) % 4, hands_left)
            odds = 0.0
            for index in range(len(terms)):
                odds += weights[hands_left - 1, index] * terms[index]
            place += 1 / (1 + exp(odds))
    return place
