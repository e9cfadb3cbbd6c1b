"""The forests' inputs for every call and riichi among some candidates.

They get what the policy lacks: the whole opponent model's verdict, and the solo chances.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from machiyomi.features.arrays import Array, Columns, group_starts
from machiyomi.features.inputs.candidates import Action, Candidates, LegalMoves
from machiyomi.features.inputs.choices import (
    CALL_NAMES,
    FOREST_OF,
    RIICHI_NAMES,
    as_matrix,
    call_inputs,
    riichi_inputs,
)
from machiyomi.features.inputs.draws import ANY_WIN
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.features.inputs.solo import Solo


class Questions(NamedTuple):
    """For one forest."""

    forest: str
    moves: Array
    """Each row's number in `Candidates.moves`."""
    inputs: Array


def questions(
    positions: Positions, legal: LegalMoves, found: Candidates, solo: Solo, verdict: Risks
) -> Iterator[Questions]:
    worth = solo.win * (solo.points + ANY_WIN)
    moves, is_quiet = found.moves(), np.isin(found.action, (Action.DISCARD, Action.PASS))
    # A move is described by its best discard, beside the best that the seat has without it.
    best = np.lexsort((-worth, moves))[group_starts(moves)]
    quiet = np.lexsort((-worth, ~is_quiet, found.decision))[group_starts(found.decision)]
    calls = best[found.action[best] <= Action.ANKAN]
    riichi = best[found.action[best] == Action.RIICHI]
    if len(calls):
        asked, row = np.unique(found.decision[calls], return_inverse=True)
        offered, option = legal.offered[asked][row], found.action[calls]
        tile = np.where(offered < 0, found.called[calls], offered)
        columns = call_inputs(positions.only(asked), verdict[asked], row, tile, option)
        matrix = as_matrix(columns | _solo_columns(solo, calls, quiet[asked][row]))
        for forest in np.unique(FOREST_OF[option]).tolist():
            own = FOREST_OF[option] == forest
            yield Questions(forest, moves[calls[own]], matrix[own])
    if len(riichi):
        asked = found.decision[riichi]
        columns = riichi_inputs(positions.only(asked), verdict[asked])
        matrix = as_matrix(columns | _solo_columns(solo, riichi, quiet[asked]))
        yield Questions("riichi", moves[riichi], matrix)


def _solo_columns(solo: Solo, bold: Array, quiet: Array) -> Columns:
    """`bold` are the rows of calls or riichi, and `quiet` those of doing without."""
    win, expected = solo.win + 0.005, solo.win * solo.points + 5
    return {
        "solo_win": win[bold],
        "solo_points": solo.points[bold],
        "quiet_solo_win": win[quiet],
        "quiet_solo_points": solo.points[quiet],
        "solo_win_ratio": win[bold] / win[quiet],
        "solo_points_ratio": solo.points[bold] / solo.points[quiet],
        "solo_expected_ratio": expected[bold] / expected[quiet],
    }


_NONE = np.zeros(0, int)
_SOLO_NAMES = tuple(_solo_columns(Solo(*np.zeros((len(Solo._fields), 0))), _NONE, _NONE))
FOREST_NAMES = dict.fromkeys(("chi", "pon", "kan"), CALL_NAMES + _SOLO_NAMES)
FOREST_NAMES["riichi"] = RIICHI_NAMES + _SOLO_NAMES
