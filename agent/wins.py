"""Values the moves that end the hand. They need no estimate of how it goes on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from machiyomi.agent.appraisal import Appraisal, Appraiser
from machiyomi.agent.costs import Situation
from machiyomi.agent.interface import Decision
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.candidates import Action
from machiyomi.game.events import NoWin, Scores, Win
from machiyomi.game.scoring import settlement
from machiyomi.game.seat import Seat

WIN, ABORT = len(Action), len(Action) + 1
"""Two more actions."""
_TAKEN = {WIN: 0.99, ABORT: 0.83}
"""How often Phoenix players take a ron, and a nine-terminals abort, that is open to them: of
25,536 and 624 chances in the training games."""
_LEAST_STAKE = 0.2
_ABORT_STAKE = 0.2
"""Of the hand's stake. An abort needs no more backing from imitation than a call does."""


def with_wins_and_aborts(
    appraisal: Appraisal, decisions: Sequence[Decision], appraiser: Appraiser
) -> Appraisal:
    """Their rows come after all the others."""
    parts = [appraisal]
    for row, (seat, moves) in enumerate(decisions):
        for move in [move for move in moves if type(move) is Win or type(move) is NoWin]:
            if isinstance(move, Win):
                action, (places, points, worth) = WIN, _win(seat, appraiser)
            else:
                action, points, worth = ABORT, 0.0, 0.0
                places = appraiser.placement.after(seat.table, [move])[seat.index]
            taken, loss = _TAKEN[action], places @ appraiser.losses
            stake = appraisal.stake[appraisal.decision == row][0]
            if action == WIN:
                # A win that leaves the seat last secures nothing, so little holds the bot to it.
                stake = np.minimum(stake, 4 - loss + _LEAST_STAKE)
            else:
                stake = _ABORT_STAKE * stake
            for part in parts:
                own = part.decision == row
                part.chance[own] *= 1 - taken
                part.share[own] *= 1 - taken
                part.traits[own, 0] -= np.log(1 - taken)
                part.situation[own], part.stake[own] = Situation.WIN_OR_ABORT, stake
            traits = np.zeros(appraisal.traits.shape[1])
            traits[0] = -np.log(taken)
            values = (
                *(row, action, -1, -1, taken, taken, loss, np.zeros(2), stake, traits),
                *(Situation.WIN_OR_ABORT, points, float(action == WIN), 0.0, 0.0, worth),
            )
            parts.append(Appraisal(*(np.array([value]) for value in values)))
    return Appraisal(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else appraisal


def _win(seat: Seat, appraiser: Appraiser) -> tuple[Array, float, float]:
    """The chances of each place, the gain and the hand's value, over what one ura dora may be."""
    table, me = seat.table, seat.index
    unseen = enumerate(seat.unseen())
    uras = (
        [([kind], copies) for kind, copies in unseen if copies] if table.riichi[me] else [([], 1)]
    )
    counts: Counter[tuple[Scores, int]] = Counter()
    for ura, copies in uras:
        value = seat.win_value(ura)
        assert value
        counts[settlement.win_deltas(table, me, value), value.points] += copies
    places, gain, worth = np.zeros(4), 0.0, 0.0
    for (deltas, points), copies in counts.items():
        chance, win = copies / counts.total(), Win(me, table.turn, deltas=deltas)
        places += chance * appraiser.placement.after(table, [win])[me]
        gain, worth = gain + chance * deltas[me], worth + chance * points
    return places, gain, worth
