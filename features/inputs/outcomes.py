"""Inputs of the outcome network: the hand that a move leaves and the table, but not the move.

How wide a hand is reaches the network only as its solo chances, which it can only scale. So a dead
wait cannot win, more live tiles win more, and tiles that only undo a step back count for nothing.
"""

from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import Array, Columns, as_columns
from machiyomi.features.inputs.candidates import LegalMoves
from machiyomi.features.inputs.draws import DEEPEST
from machiyomi.features.inputs.moves import Expansion, any_decision
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.solo import Solo

_SHAPE = (
    *("shanten", "shanten_0", "shanten_1", "shanten_2", "shanten_3"),
    *("regular_shanten", "pairs_shanten", "orphans_shanten", "pairs", "triplets", "honours"),
    *("dora", "to_simples", "to_flush", "to_triplets", "to_three_colours", "to_straight"),
    *("to_outside", "to_open_yaku", "no_open_yaku", "value_sets", "value_pairs", "value_singles"),
    *("melds", "open", "in_riichi", "declares", "kan", "just_discarded"),
    *("safe_tiles", "fairly_safe_tiles", "held_loss", "safe_against_all"),
    *("safe_tiles_0", "safe_tiles_1", "safe_tiles_2"),
)
"""Those of the policy's `after` that count no useful tiles."""


class OutcomeInputs(NamedTuple):
    """A row a candidate."""

    hand: Array
    facts: Array
    solo: Array


def outcome_inputs(
    positions: Positions, legal: LegalMoves, expansion: Expansion, solo: Solo
) -> OutcomeInputs:
    hand = as_columns(_hand(positions, legal, expansion, solo).values())
    return OutcomeInputs(hand, expansion.inputs.facts[expansion.inputs.decision], as_columns(solo))


def _hand(positions: Positions, legal: LegalMoves, expansion: Expansion, solo: Solo) -> Columns:
    found, names = expansion.candidates, expansion.names["after"]
    shanten, width = found.column("shanten"), np.maximum(found.column("acceptance"), 1)
    tenpai, far = shanten == 0, shanten > DEEPEST
    shares = ("accepted_orphans", "suji_waits", "outer_waits", "live_ron")
    return {
        **{name: expansion.inputs.after[:, names.index(name)] for name in _SHAPE},
        **{f"{name}_share": tenpai * found.column(name) / width for name in shares},
        "furiten": tenpai * found.column("furiten"),
        "furiten_ahead": (shanten == 1) * found.column("furiten"),
        "log_solo_win": ~tenpai * np.log(solo.win + 0.003) / 3,
        "log_far_acceptance": far * np.log(width) / 3,
        "log_solo_points": np.log(solo.points / 960),
        "double_riichi": positions.is_double_riichi[found.decision] * found.column("in_riichi"),
        "unseen_reds": (positions.unseen_reds.sum(1) * legal.red_fives)[found.decision] / 3,
    }


def input_names() -> dict[str, list[str]]:
    positions, legal, expansion = any_decision()
    solo = Solo(*np.ones((len(Solo._fields), len(expansion.candidates.decision))))
    hand = _hand(positions, legal, expansion, solo)
    return {"hand": list(hand), "facts": expansion.names["facts"], "solo": list(Solo._fields)}
