"""Inputs of the LSTM. It follows one seat, a step for each of that seat's discards.

A step holds the discard, any call that led to it, and what the other three did since the seat's
last one. A hand only changes on its own turn, so nothing is lost by stepping no more often.
"""

from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    FROM_EDGE,
    IS_HONOUR,
    IS_ORPHAN,
    KIND,
    Array,
    as_columns,
    as_planes,
)
from machiyomi.features.facts import DISCARD
from machiyomi.features.inputs.positions import value_honours
from machiyomi.features.inputs.public import Public
from machiyomi.game.events import CallType

PLANES, FACTS = 11, 32


class TurnInputs(NamedTuple):
    planes: Array
    """(steps, PLANES, 36)"""
    facts: Array
    """(steps, FACTS)"""


def discards_of(actions: Array) -> Array:
    """The indices of the discards in `actions`."""
    return np.flatnonzero(actions[:, 1] == DISCARD)


def turn_inputs(
    actions: Array, index: Array, start: Array, dealer: Array, round_: Array
) -> TurnInputs:
    """For the discards at `actions[index]`; the other arrays describe the hand of each."""
    seat, _, tile, turn, tsumogiri, declares, kind, _ = actions[index].T.astype(np.intp)
    # The discard itself is left out of `public`, so its arrays tell what the player knew.
    public = Public(actions, start, index - start, seat)
    step = np.arange(len(index))
    seat_wind = (seat - dealer) % 4
    honours, thrown, melded = value_honours(seat_wind, round_), EYE[kind], public.melded[:, 0]
    since = public.last_step[:, 1:] > public.last_step[:, :1].max(2, keepdims=True)
    called = public.call_turn[:, 0] == turn + 1
    call_type = called * public.call_type[:, 0]
    planes = as_planes(
        [
            thrown * tsumogiri[:, None],
            thrown * (1 - tsumogiri[:, None]),
            public.discards[:, 0] > 0,
            melded / 3,
            EYE[np.where(called, public.call_kind[:, 0], -1)],
            *since.swapaxes(0, 1),
            public.visible / 4,
            public.dora,
            honours,
        ],
    )
    others_riichi = public.riichi_turn[:, 1:] > 0
    threats = others_riichi.sum(1)
    # Known to pass: in the riichi player's river, or thrown by anybody since that riichi.
    riichi_step = public.riichi_step[:, 1:]
    last_thrown = public.last_step[step, :, kind]
    passes = (last_thrown[:, 1:] > 0) | (last_thrown.max(1, keepdims=True) > riichi_step)
    risked = (others_riichi & ~passes).sum(1)
    seen = public.visible[step, kind]
    facts = as_columns(
        [
            1 - tsumogiri,
            declares,
            public.riichi_turn[:, 0] > 0,
            turn / 12,
            *(FROM_EDGE[kind] == distance for distance in (-1, 0, 1, 2, 3, 4)),
            honours[step, kind],
            public.dora[step, kind] + (tile != KIND[tile]),
            seen / 3,
            IS_HONOUR[kind] & (seen == 0),
            public.discards[step, 0, kind] > 0,
            call_type == CallType.CHI,
            call_type == CallType.PON,
            call_type > CallType.PON,
            *(public.melds[:, 0] > count for count in range(4)),
            public.open[:, 0],
            ((public.sets[:, 0] > 0) * honours).sum(1),
            (melded * IS_ORPHAN).any(1),
            ((melded * public.dora).sum(1) + public.red_melded[:, 0].sum(1)) / 3,
            seat_wind == 0,
            threats,
            risked,
            (threats > 0) & (risked == 0),
            public.melds[:, 1:].max(1) / 3,
            public.tedashi[:, 0] / 8,
        ],
    )
    return TurnInputs(planes, facts)
