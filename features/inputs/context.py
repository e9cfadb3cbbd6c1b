"""The state of the game around a decision: time, scores and threats."""

import numpy as np

from machiyomi.features.arrays import Columns
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks


def context(positions: Positions, risks: Risks) -> Columns:
    """Named numbers, each scaled to about 1. Nothing here reads an opponent's actions."""
    public, each = positions.public, np.arange(len(positions))
    own = positions.scores[each, positions.seat][:, None]
    # Ties favour the earlier seat; the seat itself comes out as exactly zero.
    leads = positions.scores - own + (positions.seat[:, None] - np.arange(4))
    rounds_left = np.maximum(4 * positions.winds - 1 - positions.round, 0)
    order = risks.by_threat
    tenpai, value = risks.tenpai[order], risks.value[order]
    return {
        "turn": public.turns[:, 0] / 12,
        "tiles_left": positions.tiles_left / 70,
        "last_draws": np.exp(positions.tiles_left / -6),
        "dealer": positions.seat == positions.dealer,
        "melds": public.melds[:, 0] / 2,
        "open": public.open[:, 0],
        "place": (leads > 0).sum(1) / 3,
        "score": np.tanh((own[:, 0] - 25000) / 20000),
        "behind_next": np.tanh(np.where(leads > 0, leads, 1e6).min(1) / 10000),
        "ahead_of_next": np.tanh(np.where(leads < 0, -leads, 1e6).min(1) / 10000),
        "behind_first": np.tanh(leads.max(1) / 20000),
        "ahead_of_last": np.tanh(-leads.min(1) / 20000),
        "rounds_left": rounds_left / 7,
        "last_round": rounds_left == 0,
        "on_the_table": np.tanh((3 * positions.honba + 10 * positions.sticks) / 30),
        "dora_kinds": public.dora.sum(1) / 2,
        **{f"tenpai_{place}": tenpai[:, place] for place in range(3)},
        **{f"stake_{place}": tenpai[:, place] * value[:, place] / 6000 for place in range(3)},
    }
