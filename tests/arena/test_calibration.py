"""The fit and the proof, on made-up roll-outs whose true costs are known."""

import numpy as np
import pytest

from machiyomi.agent.costs import TERMS, Situation, Weights
from machiyomi.arena.selfplay.calibration import fitted_weights, rescaled
from machiyomi.arena.selfplay.proof import proof
from machiyomi.arena.selfplay.trials import Trials, joined

TRUE = Weights(np.tile([0.8, 1.0, 0.004, 0, 0], (4, 1)), np.full(4, 0.1))
TRUE.terms[Situation.CALL, TERMS.index("call")] = -0.02
DOUBLED = Weights(2 * TRUE.terms, TRUE.noise)


def trials(seed, positions, true=TRUE):
    random, rows = np.random.default_rng(seed), 3 * positions
    terms = random.laplace(0, [0.06, 0.03, 1.5, 0.4, 0.4], (rows, len(TERMS)))
    stake = random.uniform(0.3, 1, positions).repeat(3)
    position = np.arange(positions).repeat(3)
    situation = random.integers(0, 4, positions)[position]
    costs = true.costs(terms, stake, situation, np.arange(0, rows, 3))
    placement = costs + random.normal(2.5, 0.6, positions)[position] + random.normal(0, 0.1, rows)
    zeros, never = np.zeros(rows), np.zeros(rows, bool)
    facts = stake, zeros, zeros, zeros, never, never, never
    return Trials(position // 20, position, situation, terms, *facts, placement, placement)


def test_the_fit_finds_the_true_weights_through_the_luck_of_each_position():
    weights = fitted_weights(joined([trials(n, 30_000) for n in (0, 1)]), Weights.unfitted())
    assert weights.terms[:, :2] == pytest.approx(TRUE.terms[:, :2], abs=0.1)
    assert weights.terms[:, 2:] == pytest.approx(TRUE.terms[:, 2:], abs=0.004)
    assert weights.noise == pytest.approx(TRUE.noise)


def test_a_part_that_is_left_out_gets_no_weight():
    weights = fitted_weights(trials(0, 2000), TRUE, without=["surprise", "noise"])
    assert not weights.noise.any()
    assert (weights.terms != 0).tolist() == [[term != "surprise" for term in TERMS]] * 4


def test_few_roll_outs_leave_the_weights_nearly_as_they_were():
    assert fitted_weights(trials(0, 8), TRUE).terms == pytest.approx(TRUE.terms, abs=0.25)


def test_rescaling_finds_the_scale_and_keeps_the_proportions():
    weights = rescaled(trials(0, 40_000), DOUBLED)
    assert weights.terms == pytest.approx(TRUE.terms, rel=0.1)
    assert weights.terms[:, 0] / weights.terms[:, 1] == pytest.approx(0.8)


def test_the_proof_tells_true_costs_from_inflated_ones():
    fresh = trials(2, 20_000)
    groups = proof(fresh, TRUE)["all"]["groups"]
    assert len(groups) == 5
    assert [g["measured"][0] for g in groups] == pytest.approx(
        [g["predicted"] for g in groups], abs=0.007
    )
    for kind in ("all", "discard", "push_or_fold", "riichi", "call"):
        assert 0.25 < proof(fresh, DOUBLED)[kind]["slope"][0] < 0.55


def test_the_proof_finds_a_kind_of_move_that_costs_more_than_is_said():
    fresh = trials(3, 20_000)
    furiten = np.arange(len(fresh.position)) % 300 == 0
    fresh.terms[furiten, 0] += 0.2
    found = proof(fresh._replace(furiten=furiten, placement=fresh.placement + furiten), TRUE)
    assert found["furiten"]["slope"][1] > 2
    assert "thin_riichi" not in found


def test_the_proofs_intervals_cover():
    slopes = [proof(trials(seed, 1000), TRUE)["all"]["slope"] for seed in range(100)]
    assert 0.88 <= np.mean([low <= 1 <= high for _, low, high in slopes]) <= 0.99


def test_weights_are_stored_by_name():
    loaded = Weights.loads(TRUE.dumps())
    assert (loaded.terms.tolist(), loaded.noise.tolist()) == (
        TRUE.terms.tolist(),
        TRUE.noise.tolist(),
    )
    assert b'"call": -0.02' in TRUE.dumps()
