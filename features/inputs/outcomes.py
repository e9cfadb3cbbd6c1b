"""Inputs of the outcome network: the hand that a move leaves, and the table.

A tenpai's live tiles reach the network only through its solo chances, which the network can only
scale. So a riichi on a dead wait cannot win, and one on more live tiles wins more.
"""

from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import (
    FROM_EDGE,
    IS_HONOUR,
    KIND,
    RANK,
    WIDTH,
    Array,
    Columns,
    as_columns,
    group_starts,
    mask_bits,
)
from machiyomi.features.inputs.candidates import HIGH_THREE, LOW_THREE, OUTER, LegalMoves
from machiyomi.features.inputs.draws import DEEPEST
from machiyomi.features.inputs.moves import Expansion, any_decision
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.solo import TYPICAL_WIDTHS, Solo
from machiyomi.features.inputs.spare import spare_kinds
from machiyomi.game.shanten import HONOURS, ORPHANS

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
_BITS = 1 << np.arange(WIDTH)
_SIDES = ((RANK > 0) & (RANK < 7))[:-1]
"""The lower tiles of two-sided shapes."""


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
    shanten, melds = found.column("shanten"), found.melds()
    tenpai, far = shanten == 0, shanten > DEEPEST
    # A step back looks wide, as every tile that undoes it is useful.
    is_back = shanten > np.minimum.reduceat(shanten, group_starts(melds))[melds]
    most = np.where(is_back, TYPICAL_WIDTHS[0, shanten.astype(int)], np.inf)
    width = found.column("acceptance").clip(1, most)
    river = ((positions.public.discards[:, 0] > 0) @ _BITS)[found.decision]
    river |= (found.discard >= 0) << KIND[found.discard]
    suji = (river << 3 | LOW_THREE) & (river >> 3 | HIGH_THREE) & ~HONOURS
    classes = {
        "honour_waits": HONOURS,
        "accepted_orphans": ORPHANS,
        "outer_waits": OUTER,
        "suji_waits": suji,
        "outer_suji_waits": suji & (ORPHANS | OUTER),
        "dora_waits": ((positions.public.dora > 0) @ _BITS)[found.decision],
    }
    waits = np.maximum(np.bitwise_count(found.useful), 1)
    useful = np.maximum(found.column("acceptance"), 1)
    return {
        **{name: expansion.inputs.after[:, names.index(name)] for name in _SHAPE},
        **{
            f"{name}_share": tenpai * np.bitwise_count(found.useful & kinds) / waits
            for name, kinds in classes.items()
        },
        "one_wait": tenpai & (waits == 1),
        "three_waits": tenpai & (waits > 2),
        "two_sided": tenpai & (found.useful & found.useful >> 3 & ~(HONOURS | HIGH_THREE) != 0),
        "live_ron_share": found.column("live_ron") / np.maximum(found.column("live_tsumo"), 1),
        "furiten": tenpai * found.column("furiten"),
        "furiten_ahead": (shanten == 1) * found.column("furiten"),
        "log_solo_win": ~tenpai * np.log(solo.win + 0.003) / 3,
        "log_far_acceptance": far * np.log(width) / 3,
        "log_solo_points": np.log(solo.points / 960),
        "double_riichi": positions.is_double_riichi[found.decision] * found.column("in_riichi"),
        "unseen_reds": (positions.unseen_reds.sum(1) * legal.red_fives)[found.decision] / 3,
        "log_near_acceptance": (~tenpai & ~far) * np.log(width) / 3,
        **{
            f"useful_{name}_share": ~tenpai * found.column(f"accepted_{name}") / useful
            for name in ("orphans", "dora")
        },
        "sides": ((found.counts[:, :-1] * found.counts[:, 1:] > 0) & _SIDES).sum(1) / 3,
        **_ahead(positions, expansion),
    }


def _ahead(positions: Positions, expansion: Expansion) -> Columns:
    """What the hand has yet to discard, and how safe its waits are for the others to discard."""
    found, opponents = expansion.candidates, expansion.opponents
    loss = np.sqrt(opponents["loss"].sum(1))[found.decision]
    if_tenpai = opponents["if_tenpai"].mean(1)[found.decision]
    safe, dora = opponents["safe"][found.decision, 0], positions.public.dora[found.decision] > 0
    tenpai = found.column("shanten")[:, None] == 0
    spare, waits = spare_kinds(found.counts) & ~tenpai, mask_bits(found.useful) & tenpai

    def mean(values: Array, kinds: Array) -> Array:
        means: Array = (values * kinds).sum(1) / np.maximum(kinds.sum(1), 1)
        return means

    return {
        "spare_kinds": np.sqrt(spare.sum(1)) / 2,
        "spare_middles": np.sqrt((spare & (FROM_EDGE >= 2)).sum(1)) / 2,
        "spare_honours": np.sqrt((spare & IS_HONOUR).sum(1)) / 2,
        "spare_dora": mean(dora, spare),
        "spare_loss": mean(loss, spare),
        "least_spare_loss": np.where(spare, loss, 9).min(1) * spare.any(1),
        "spare_if_tenpai": mean(if_tenpai, spare),
        "waits_loss": mean(loss, waits),
        "safe_waits_share": mean(safe, waits),
    }


def input_names() -> dict[str, list[str]]:
    positions, legal, expansion = any_decision()
    solo = Solo(*np.ones((len(Solo._fields), len(expansion.candidates.decision))))
    hand = _hand(positions, legal, expansion, solo)
    return {"hand": list(hand), "facts": expansion.names["facts"], "solo": list(Solo._fields)}
