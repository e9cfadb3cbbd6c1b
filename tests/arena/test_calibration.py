"""The fit and the proof, on made-up roll-outs whose true costs are known."""

import numpy as np
import pytest

from machiyomi.agent.costs import TERMS, Situation, Weights
from machiyomi.arena.selfplay.calibration import fitted_weights, rescaled
from machiyomi.arena.selfplay.proof import proof
from machiyomi.arena.selfplay.trials import Trials, joined

TRUE = Weights(np.tile([0.8, 1.0, 0.004, 0, 0], (4, 1)), np.array([0.08, 0.02, 0.02, 0]))
TRUE.terms[Situation.CALL, TERMS.index("call")] = -0.02
DOUBLED = Weights(2 * TRUE.terms, TRUE.noise)


def trials(seed, positions, true=TRUE):
    random, rows = np.random.default_rng(seed), 3 * positions
    terms = random.exponential([0.05, 0.03, 2, 0.5, 0.5], (rows, len(TERMS)))
    position = np.arange(positions).repeat(3)
    situation = random.integers(0, 4, positions)[position]
    costs = true.costs(terms, situation, np.arange(0, rows, 3))
    placement = costs + random.normal(2.5, 0.6, positions)[position] + random.normal(0, 0.1, rows)
    zeros, never = np.zeros(rows), np.zeros(rows, bool)
    facts = zeros, zeros, zeros, never, never, never
    return Trials(position // 20, position, situation, terms, *facts, placement, placement)


def test_the_fit_finds_the_true_weights_through_the_luck_of_each_position():
    played = joined([trials(n, 50_000, Weights(TRUE.terms, np.zeros(4))) for n in (0, 1)])
    weights = fitted_weights(played, fitted_weights(played, Weights.unfitted()))
    found, true = (each.terms / each.terms[:, :1] for each in (weights, TRUE))
    assert found[:, 1] == pytest.approx(true[:, 1], abs=0.15)
    assert found[:, 2:] == pytest.approx(true[:, 2:], abs=0.008)


def test_few_roll_outs_leave_the_weights_nearly_as_they_were():
    assert fitted_weights(trials(0, 8), TRUE).terms == pytest.approx(TRUE.terms, abs=0.25)


def test_rescaling_finds_the_scale_and_the_noise_and_keeps_the_proportions():
    weights = rescaled(trials(0, 40_000), Weights(DOUBLED.terms, np.zeros(4)))
    assert weights.terms == pytest.approx(TRUE.terms, rel=0.15)
    assert weights.terms[:, 0] / weights.terms[:, 1] == pytest.approx(0.8)
    assert weights.noise[0] >= 0.04 > 0.01 >= weights.noise[3]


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
