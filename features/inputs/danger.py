"""Inputs of the danger models: one opponent's hand, as the deciding seat sees it."""

from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import (
    EYE,
    FIVES,
    IS_ORPHAN,
    RANK,
    Array,
    Columns,
    as_columns,
    as_planes,
    mask_bits,
)
from machiyomi.features.inputs.positions import NO_POSITIONS, Positions, value_honours

FIRST_PLANES, FIRST_FACTS = 15, 26
"""Those of feature version 1, which come first."""

_IS_FIVE = EYE[FIVES].sum(0)
_NEIGHBOURS = {
    offset: np.array(
        [k + offset if r >= 0 and 0 <= r + offset < 9 else 35 for k, r in enumerate(RANK)]
    )
    for offset in (-2, -1, 1, 2)
}
"""For each kind, the kind that many ranks away; off the suit's end, a padding column."""


class DangerInputs(NamedTuple):
    planes: Array
    """(pairs, PLANES, 36)"""
    facts: Array
    """(pairs, FACTS)"""
    can_wait: Array
    """(pairs, 36): the unseen tiles could make a wait on the kind."""
    can_ron: Array
    """(pairs, 36): `can_wait`, with a shape that the opponent's safe tiles do not rule out."""
    riichi: Array
    """(pairs,)"""


def danger_inputs(positions: Positions, row: Array, side: Array) -> DangerInputs:
    """For each pair of a decision `row` and an opponent `side`: 0 right, 1 across, 2 left."""
    planes, facts = _named(positions, row, side)
    waits = _possible_waits(planes["unseen"], planes["safe"], positions.public.melds[row, side + 1])
    stacked = as_planes(planes.values()), as_columns(facts.values())
    return DangerInputs(*stacked, *waits, facts["riichi"])


def _named(positions: Positions, row: Array, side: Array) -> tuple[Columns, Columns]:
    public, them = positions.public, (row, side + 1)
    unseen, safe = positions.unseen[row], mask_bits(positions.safe[row, side])
    opponent = (positions.seat[row] + side + 1) % 4
    seat_wind = (opponent - positions.dealer[row]) % 4
    honours = value_honours(seat_wind, positions.round[row])
    dora, melded, melds = public.dora[row], public.melded[them], public.melds[them]
    red_unseen = _IS_FIVE - np.maximum(public.red_visible, positions.reds)[row]

    turns, riichi_turn, call_turn = (
        public.turns[them],
        public.riichi_turn[them],
        public.call_turn[them],
    )
    riichi = riichi_turn > 0
    first_turn, tedashi_turn = public.first_turn[them], public.tedashi_turn[them]
    last_change = tedashi_turn.max(1, keepdims=True)
    from_hand = tedashi_turn > 0
    is_last = (tedashi_turn == last_change) & from_hand
    earlier = tedashi_turn * ~is_last
    # Tiles thrown in riichi were never chosen, so only being safe is known of them.
    chosen = (first_turn > 0) & (first_turn <= np.where(riichi, riichi_turn, 99)[:, None])
    last_seen, changed = public.last_step.max(1)[row], public.changed_step[them][:, None]
    last_thrown = public.last_step[them]
    # A player holds few tiles near its early discards, which leaves more for this opponent.
    early = (public.first_turn > 0) * np.exp(public.first_turn / np.float32(-6))
    planes = {
        "unseen": unseen / 4,
        "safe": safe,
        "held": positions.counts[row] / np.float32(4),
        "river": chosen,
        "early_river": chosen * np.exp(first_turn / np.float32(-4)),
        "late_tedashi": from_hand * np.exp((tedashi_turn - last_change) / np.float32(4)),
        "last_tedashi": is_last,
        "second_last_tedashi": (earlier == earlier.max(1, keepdims=True)) & (earlier > 0),
        "riichi_or_called_tile": EYE[public.riichi_kind[them]] + EYE[public.call_kind[them]],
        "discard_after_call": (tedashi_turn == call_turn[:, None]) & from_hand,
        # Gone by since the hand last changed: not won on. Just before that: not called.
        "passed": last_seen > changed,
        "lately_seen": (last_seen > 0) * _fading(last_seen - changed, 8),
        "melded": melded / 3,
        "dora": dora,
        "red_or_value_honour": red_unseen - public.red_discarded[them] + honours,
        "tedashi": from_hand,
        "early_tedashi": from_hand * np.exp(tedashi_turn / np.float32(-4)),
        "late_river": chosen * _fading(first_turn - last_change, 4),
        "tedashi_again": from_hand & (first_turn < tedashi_turn),
        "others_early_river": early[:, 1:].sum(1)[row] - early[them],
        "lately_thrown": (last_thrown > 0) * _fading(last_thrown - changed, 8),
    }
    sets = public.sets[them] > 0
    last_turn, riichi_step = last_change[:, 0], public.riichi_step[row]
    rounds_left = 4 * positions.winds[row] - positions.round[row]
    score = positions.scores[row, opponent]
    gaps = positions.scores[row] - score[:, None]
    facts = {
        "riichi": riichi,
        "open": public.open[them],
        **{f"melds_{count}": melds == count for count in (1, 2, 3, 4)},
        "dealer": seat_wind == 0,
        "turn": turns / 12,
        "no_discard": turns == 0,
        "tiles_left": positions.tiles_left[row] / 70,
        "last_tile": positions.tiles_left[row] == 0,
        "last_tedashi_turn": last_turn / 12,
        "turns_since_tedashi": (turns - last_turn) / 6,
        "tedashi_count": public.tedashi[them] / 8,
        "ippatsu_turn": riichi & (riichi_turn == turns),
        "tsumogiri_riichi": riichi & (riichi_turn > last_turn),
        "turns_since_call": (melds > 0) * (turns + 1 - call_turn) / 8,
        "value_sets": (sets * honours).sum(1),
        "sets": sets.sum(1) / 2,
        "orphan_melded": (melded * IS_ORPHAN).any(1),
        "melded_dora": ((melded * dora).sum(1) + public.red_melded[them].sum(1)) / 3,
        "unseen_dora": (unseen * dora).sum(1) / 4,
        "unseen_reds": red_unseen.sum(1) / 3,
        "others_riichi": ((public.riichi_turn > 0).sum(1)[row] - riichi) / 2,
        "last_round": rounds_left <= 1,
        "score": np.tanh((score - 25000) / 15000),
        "east_game": positions.winds[row] == 1,
        "rounds_left": rounds_left / 8,
        "place": (gaps > 0).sum(1) / 3,
        "ahead_of_last": np.tanh(-gaps.min(1) / 15000),
        "changed_against_riichi": ((riichi_step > 0) & (riichi_step < changed)).any(1),
    }
    return planes, facts


def _fading(since: Array, scale: int) -> Array:
    """1 from a moment on, and less the longer before it."""
    faded: Array = np.exp(np.minimum(since, 0) / np.float32(scale))
    return faded


def _possible_waits(unseen: Array, safe: Array, melds: Array) -> tuple[Array, Array]:
    live = unseen > 0
    two_below, below, above, two_above = (live[:, kinds] for kinds in _NEIGHBOURS.values())
    has_room = (melds < 4)[:, None]
    gap, upper, lower = (
        has_room & a & b for a, b in ((below, above), (above, two_above), (below, two_below))
    )
    # Thirteen orphans alone can wait on a tile of which it holds no copy and no neighbour.
    orphans = IS_ORPHAN & ((melds == 0) & ((IS_ORPHAN & ~live).sum(1) == 1))[:, None]
    single = live | gap | (orphans & ~live)
    upper_open = upper & ~safe[:, _NEIGHBOURS[1][_NEIGHBOURS[2]]]
    lower_open = lower & ~safe[:, _NEIGHBOURS[-1][_NEIGHBOURS[-2]]]
    return single | upper | lower, (single | upper_open | lower_open) & ~safe


_EMPTY = _named(NO_POSITIONS, NO_POSITIONS.step, NO_POSITIONS.step)
NAMES = dict(zip(("planes", "facts"), map(tuple, _EMPTY), strict=True))
PLANES, FACTS = map(len, NAMES.values())
UNSEEN, SAFE = map(NAMES["planes"].index, ("unseen", "safe"))
RIICHI = NAMES["facts"].index("riichi")
"""The places of two planes and a fact that the networks also read by name."""
