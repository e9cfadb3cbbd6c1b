"""What a bundle that values its moves says of a shard's decisions, by the code that plays."""

from collections.abc import Iterator

import numpy as np

from machiyomi.agent.bundle import Bundle
from machiyomi.agent.opponents import assess, is_calm, river_risks
from machiyomi.agent.reading import Reading
from machiyomi.agent.stakes import PLACE
from machiyomi.agent.valuation import Values, estimate, value
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.features.arrays import KIND, WIDTH, Array, mask_bits
from machiyomi.features.inputs.candidates import Action
from machiyomi.features.inputs.choices import FOREST_OF
from machiyomi.features.tables.shards import Rows, Shard
from machiyomi.models.decisions import Decisions, decisions, rules_of
from machiyomi.models.evaluation.opponents import Beliefs
from machiyomi.models.evaluation.preferences import Preferences
from machiyomi.models.evaluation.rows import OUTCOME_TASKS
from machiyomi.models.examples import CHUNK, last_discards, pieces


def valued_preferences(bundle: Bundle, shard: Shard, beliefs: Beliefs) -> Preferences:
    """A discard's chance, and riichi's, is given that the seat discards rather than makes a kan."""
    every = decisions(shard)
    size, offered = len(every.hand), every.legal.offered >= 0
    keys = _key(every.hand, every.positions.step, every.positions.seat, offered)
    order = keys.argsort()

    def decision_of(rows: Rows, is_offer: Array | bool = False) -> Array:
        """`size` for a row whose choice the log does not show."""
        wanted = _key(shard.hand_of(rows), rows["step"], rows["seat"], is_offer)
        found = np.append(order, size)[np.searchsorted(keys, wanted, sorter=order)]
        return np.where(np.append(keys, -1)[found] == wanted, found, size)

    of_discard, calls = decision_of(shard.discards), shard.calls
    known = np.full(size + 1, -1)
    known[of_discard] = np.where(shard.discards["forced"], -1, np.arange(len(of_discard)))
    tiles, kans = np.zeros((size + 1, 37), np.float32), np.zeros((size + 1, WIDTH), np.float32)
    actions, outcomes = np.zeros((size + 1, len(Action)), np.float32), np.zeros((size + 1, 3), "f4")
    for rows, found in _values(ValueAgent(bundle), shard, every, beliefs, known[:size]):
        row, chance = rows[found.decision], found.by_habit.astype(np.float32)
        throws = np.isin(found.action, (Action.DISCARD, Action.RIICHI))
        is_kan = np.isin(found.action, (Action.KAKAN, Action.ANKAN))
        np.add.at(actions, (row, found.action), chance)
        np.add.at(tiles, (row[throws], found.discard[throws]), chance[throws])
        kans[row[is_kan], found.called[is_kan]] = chance[is_kan]
        played = (
            throws & (found.action == every.action[row]) & (found.discard == every.discard[row])
        )
        placement = found.measures[:, PLACE].clip(1, 4)
        outcomes[row[played]] = np.column_stack([placement, found.win, found.deal_in])[played]

    discarding = np.maximum(tiles.sum(1), 1e-30)
    is_offer = calls["source"] != calls["seat"]
    of_call, options = (
        decision_of(calls, is_offer),
        mask_bits(calls["options"])[:, : len(FOREST_OF)],
    )
    own_kans = kans[of_call, KIND[calls["tile"]]][:, None]
    return Preferences(
        (tiles / discarding[:, None])[of_discard],
        np.where(is_offer[:, None], actions[of_call, : len(FOREST_OF)], own_kans) * options,
        options,
        (actions[:, Action.RIICHI] / discarding)[decision_of(shard.riichi)],
        dict(zip(OUTCOME_TASKS, outcomes[of_discard].T, strict=True)),
    )


def _values(
    agent: ValueAgent, shard: Shard, every: Decisions, beliefs: Beliefs, known: Array
) -> Iterator[tuple[Array, Values]]:
    """`known` is each decision's row in `beliefs`, or -1 where its risks are yet to be found."""
    latest = last_discards(shard, every.positions)
    # By hand, as the agent keeps what it works out for a hand's scores only for a while.
    by_hand = every.hand.argsort(kind="stable")
    for rows in pieces(by_hand[~every.forced[by_hand]], CHUNK):
        some, legal, read = every.positions[rows], every.legal[rows], beliefs.readings[latest[rows]]
        tense = np.flatnonzero(~is_calm(some))
        risks = beliefs.risks[known[rows[tense]]].placed(tense, len(rows))
        if len(new := tense[known[rows[tense]] < 0]):
            for name, values in vars(assess(agent.forecaster.models, some[new], read[new])).items():
                getattr(risks, name)[new] = values
        reading = Reading(risks, river_risks(some, read), np.ones(len(rows), bool))
        forecast = agent.forecaster.forecast(some, legal, reading, some.unseen)
        estimates = estimate(agent.stakes, some, legal, rules_of(some), reading, forecast)
        yield rows, value(estimates, agent.weights)


def _key(hand: Array, step: Array, seat: Array, is_offer: Array | bool) -> Array:
    """A seat may be offered a tile and then discard, with no action between."""
    keys: Array = hand << 13 | step.astype(np.int64) << 3 | seat << 1 | is_offer
    return keys
