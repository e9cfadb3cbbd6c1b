"""What a player drew and lately threw. It tells what they will discard, but not what they should.

A player who kept a tile a turn ago is likely to keep it again. So these inputs reach a move's
preference, and never its value.
"""

import numpy as np

from machiyomi.features.arrays import EYE, IS_HONOUR, KIND, Array, Columns
from machiyomi.features.inputs.candidates import Candidates, LegalMoves
from machiyomi.features.inputs.positions import Positions

_KIND = np.append(KIND, 35)


def only_discards(legal: LegalMoves) -> Array:
    """Where habits count. Beside a riichi or a kan, they would tell that it was passed up."""
    plain: Array = (legal.offered < 0) & (legal.riichi == 0) & (legal.kans == 0)
    return plain


def habits(positions: Positions, found: Candidates, safe: Array, sees: Array) -> Columns:
    """`safe` is (decisions, 36), against the most threatening opponent. `drawn` must stay first."""
    public, row = positions.public, found.decision
    kind, drawn = _KIND[found.discard], _KIND[positions.drawn][row]
    turns, tedashi = public.turns[:, 0], public.tedashi_turn[:, 0]
    last_turn = tedashi.max(1)
    last = np.where(last_turn > 0, tedashi.argmax(1), 35)
    lately = np.exp((last_turn - turns) / np.float32(3))
    before_last = np.where(tedashi * (1 - EYE[last]) > 0, tedashi - turns[:, None], -99)
    seen = public.last_step[:, 1:].max(1)
    since_seen = (seen - positions.step[:, None])[row, kind]
    return {
        "drawn": (found.discard == positions.drawn[row]) & (found.discard >= 0),
        **{f"{name}_drawn": each for name, each in _nearness(kind, drawn).items()},
        "no_draw": drawn == 35,
        **{f"{name}_last": x * lately[row] for name, x in _nearness(kind, last[row]).items()},
        "last_tedashi": lately[row],
        "last_was_safe": (safe[np.arange(len(last)), last] * lately)[row],
        "last_was_simple": ((last < 27) & (abs(last % 9 - 4) < 3))[row] * lately[row],
        "thrown_before_last": np.exp(before_last[row, kind] / np.float32(3)),
        "just_thrown_by_another": np.exp(since_seen / 4) * ((seen > 0) & sees[:, None])[row, kind],
        "first_turn": turns[row] == 0,
    }


def _nearness(kind: Array, other: Array) -> Columns:
    same_suit = (kind // 9 == other // 9) & (kind < 27)
    return {
        "kind_of": kind == other,
        **{f"{ranks}_from": same_suit & (abs(kind - other) == ranks) for ranks in range(1, 5)},
        "suit_of": same_suit,
        "honour_like": IS_HONOUR[kind] & IS_HONOUR[other],
    }
