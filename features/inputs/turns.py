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
    Columns,
    as_columns,
    as_planes,
)
from machiyomi.features.facts import DISCARD
from machiyomi.features.inputs.positions import NO_POSITIONS, value_honours
from machiyomi.features.inputs.public import Public
from machiyomi.game.events import CallType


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
    planes, facts = _named(actions, index, start, dealer, round_)
    return TurnInputs(as_planes(planes.values()), as_columns(facts.values()))


def _named(
    actions: Array, index: Array, start: Array, dealer: Array, round_: Array
) -> tuple[Columns, Columns]:
    seat, _, tile, turn, tsumogiri, declares, kind, _ = actions[index].T.astype(np.intp)
    # The discard itself is left out of `public`, so its arrays tell what the player knew.
    public = Public(actions, start, index - start, seat)
    step = np.arange(len(index))
    seat_wind = (seat - dealer) % 4
    honours, thrown, melded = value_honours(seat_wind, round_), EYE[kind], public.melded[:, 0]
    since = public.last_step[:, 1:] > public.last_step[:, :1].max(2, keepdims=True)
    called = public.call_turn[:, 0] == turn + 1
    call_type = called * public.call_type[:, 0]
    planes = {
        "tsumogiri": thrown * (tsumogiri[:, None] == 1),
        "tedashi": thrown * (tsumogiri[:, None] == 0),
        "river": public.discards[:, 0] > 0,
        "melded": melded / 3,
        "called": EYE[np.where(called, public.call_kind[:, 0], -1)],
        **{
            f"{name}_since": since[:, side] for side, name in enumerate(("right", "across", "left"))
        },
        "visible": public.visible / 4,
        "dora": public.dora,
        "value_honour": honours,
    }
    others_riichi = public.riichi_turn[:, 1:] > 0
    threats = others_riichi.sum(1)
    # Known to pass: in the riichi player's river, or thrown by anybody since that riichi.
    riichi_step = public.riichi_step[:, 1:]
    last_thrown = public.last_step[step, :, kind]
    passes = (last_thrown[:, 1:] > 0) | (last_thrown.max(1, keepdims=True) > riichi_step)
    risked = (others_riichi & ~passes).sum(1)
    seen = public.visible[step, kind]
    from_edge = FROM_EDGE[kind]
    facts = {
        "tedashi": 1 - tsumogiri,
        "declares": declares,
        "in_riichi": public.riichi_turn[:, 0] > 0,
        "turn": turn / 12,
        "honour": from_edge < 0,
        **{f"from_edge_{distance}": from_edge == distance for distance in range(5)},
        "value_honour": honours[step, kind],
        "dora": public.dora[step, kind] + (tile != KIND[tile]),
        "seen": seen / 3,
        "live_honour": IS_HONOUR[kind] & (seen == 0),
        "thrown_before": public.discards[step, 0, kind] > 0,
        "after_chi": call_type == CallType.CHI,
        "after_pon": call_type == CallType.PON,
        "after_kan": call_type > CallType.PON,
        **{f"melds_over_{count}": public.melds[:, 0] > count for count in range(4)},
        "open": public.open[:, 0],
        "value_sets": ((public.sets[:, 0] > 0) * honours).sum(1),
        "orphan_melded": (melded * IS_ORPHAN).any(1),
        "melded_dora": ((melded * public.dora).sum(1) + public.red_melded[:, 0].sum(1)) / 3,
        "dealer": seat_wind == 0,
        "others_riichi": threats,
        "riichi_pushed": risked,
        "safe_against_riichi": (threats > 0) & (risked == 0),
        "others_most_melds": public.melds[:, 1:].max(1) / 3,
        "tedashi_count": public.tedashi[:, 0] / 8,
    }
    return planes, facts


_EMPTY = _named(NO_POSITIONS.actions, *[NO_POSITIONS.step] * 4)
NAMES = dict(zip(TurnInputs._fields, map(tuple, _EMPTY), strict=True))
PLANES, FACTS = map(len, NAMES.values())
