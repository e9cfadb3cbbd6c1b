"""Inputs of the placement network: each seat's standing before a deal."""

import numpy as np

from machiyomi.features.arrays import Array, as_columns
from machiyomi.game.rules import TENHOU, Rules

_SEATS = np.arange(4)


def standings(
    scores: Array, round_: Array, sticks: Array, winds: Array, rules: Rules = TENHOU
) -> dict[str, Array]:
    """Named arrays of (deals, 4 seats). Seat 0 dealt first, and wins ties."""
    points = scores - _SEATS
    near_bust = np.exp(scores.clip(0) / -4000) * rules.bankruptcy
    left = (4 * winds - 1 - round_)[:, None] + 0 * _SEATS
    hands, seat_wind = np.maximum(left, 0) + 1, (_SEATS - round_[:, None]) % 4
    # The others, best first. A lead counts for more as the hands run out.
    others = np.sort(np.stack([np.roll(points, n, 1) for n in (1, 2, 3)], 2), 2)
    leads = (points[..., None] - others) / np.sqrt(hands)[..., None]
    dealers = points[np.arange(len(points)), round_ % 4][:, None]
    return {
        **{f"lead_{n}": np.clip(leads[..., n] / 8000, -6, 6) for n in range(3)},
        **{f"near_lead_{n}": np.tanh(leads[..., n] / 4000) for n in range(3)},
        **{f"last_lead_{n}": np.tanh(leads[..., n] / 1000) * (hands == 1) for n in range(3)},
        "over_dealer": np.tanh((points - dealers) / 6000) / hands,
        "score": (scores - rules.start) / 15000,
        "near_bust": near_bust,
        "any_near_bust": near_bust.max(1, keepdims=True) + 0 * left,
        "top_has_30000": (scores.max(1, keepdims=True) >= rules.target) / hands,
        "hands": hands / 8,
        "last_hand": hands == 1,
        "one_more_hand": hands == 2,
        "extra_round": left < 0,
        "deals_now": seat_wind == 0,
        "deals_last": (seat_wind == 0) & (hands == 1),
        "deals_to_come": (hands + 3 - seat_wind) // 4,
        "sticks": sticks[:, None] / (3 * hands),
    }


def standing_inputs(
    scores: Array, round_: Array, sticks: Array, winds: Array, rules: Rules = TENHOU
) -> Array:
    return as_columns(standings(scores, round_, sticks, winds, rules).values())


STANDINGS = tuple(standings(np.zeros((0, 4), int), *np.zeros((3, 0), int)))
"""The names of the inputs."""
