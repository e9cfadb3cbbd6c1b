"""Move values by counting, for tests of what is built on them that no retraining may disturb."""

from functools import cache

import numpy as np
from golden.probes import BUNDLES

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.legacy.imitation import ImitationAgent
from machiyomi.agent.objective import PLACEMENT
from machiyomi.agent.values import MoveValue
from machiyomi.analysis.outlook import outlook
from machiyomi.game.events import Call, CallType, Discard, NoWin, Riichi, Win
from machiyomi.game.hand import acceptance_without
from machiyomi.game.tiles import KIND_OF


@cache
def old_bundle():
    """Small, and of feature version 2, which has no values."""
    return load_bundle(BUNDLES[2])


class CountingValuer(ImitationAgent):
    objective = PLACEMENT

    def __init__(self):
        super().__init__(old_bundle())

    def values_batch(self, decisions):
        threats = self.threats_batch([seat for seat, _ in decisions])
        return [_values(*decision, each) for decision, each in zip(decisions, threats, strict=True)]


def _values(seat, moves, threats):
    rows = []
    for move, discard in _with_discards(seat, moves):
        win, risk, worth = float(type(move) is Win), 0.0, 6000 if type(move) is Riichi else 4000
        if not isinstance(move, Win | NoWin):
            hand = outlook(seat, move, discard)
            win = 0.6 ** (hand.shanten + 1) * hand.acceptance / (hand.acceptance + 4)
            worth -= 2000 * (not hand.closed)
        if discard is not None:
            risk = float(threats.ron[:, KIND_OF[discard]].sum())
        rows.append((win * worth - risk * 6000, move, discard, win, risk, worth))
    rows.sort(key=lambda row: -row[0])
    shares = np.exp([(row[0] - rows[0][0]) / 200 for row in rows])
    lead = (seat.table.scores[seat.index] - 25000) / 40000
    return [
        MoveValue(
            *(move, discard, float(share / shares.sum())),
            *(2.6 - lead - points / 10000, (rows[0][0] - points) / 10000, points),
            *(win, risk + 0.1, risk, worth, points),
        )
        for (points, move, discard, win, risk, worth), share in zip(rows, shares, strict=True)
    ]


def _with_discards(seat, moves):
    tiles = {move.tile: move for move in moves if type(move) is Discard}
    yield from ((move, tile) for tile, move in tiles.items())
    for move in moves:
        if type(move) is Riichi:
            ready = [t for t in tiles if acceptance_without(seat.counts, KIND_OF[t])[0] == 0]
            yield from ((move, tile) for tile in ready)
        elif type(move) is Call and move.type <= CallType.PON:
            rest = list(seat.tiles)
            for tile in move.consumed:
                rest.remove(tile)
            yield move, min(rest, key=lambda tile: outlook(seat, move, tile).shanten)
        elif type(move) is not Discard:
            yield move, None
