"""The fit and the proof, on made-up roll-outs whose true costs are known."""

import json

import numpy as np
import pytest

from machiyomi.agent.costs import Situation, cost_of, stored_weights, weights_of
from machiyomi.arena.selfplay.calibration import fitted_weights, joined, proof, rescaled
from machiyomi.arena.selfplay.games import Trials

TERMS = ["hand", "danger", "surprise", "call"]
TRUE = np.tile([0.8, 1.0, 0.004, 0.0], (len(Situation), 1))
TRUE[Situation.CALL, 3] = -0.02
START = weights_of(None, TERMS)


def linear(gaps, _):
    return gaps


def trials(seed, positions, noise=0.1, link=cost_of):
    random = np.random.default_rng(seed)
    terms = random.exponential([0.05, 0.03, 2, 0.5], (positions, 3, len(TERMS)))
    situation = random.integers(0, 4, positions)
    costs = np.einsum("pmt,pt->pm", terms, TRUE[situation])
    costs = link(costs - costs.min(1, keepdims=True), situation[:, None])
    order = np.arange(positions)[:, None], costs.argsort(1)
    luck = random.normal(2.5, 0.6, (positions, 1)) + random.normal(0, noise, (positions, 3))
    position = np.arange(positions).repeat(3)
    placement = (costs[order] + luck).ravel()
    columns = position // 20, position, situation[position], terms[order].reshape(-1, 4)
    return Trials(*columns, placement, early=placement)


def test_the_fit_finds_the_true_weights_through_the_luck_of_each_position():
    played = joined([trials(n, 50_000, link=linear) for n in (0, 1)])
    weights = fitted_weights(played, fitted_weights(played, START, TERMS), TERMS)
    found, true = (each[:4] / each[:4, :1] for each in (weights, TRUE))
    assert found[:, 1] == pytest.approx(true[:, 1], abs=0.15)
    assert found[:, 2:] == pytest.approx(true[:, 2:], abs=0.005)
    assert weights[4] == pytest.approx(START[4])


def test_few_roll_outs_leave_the_prior_nearly_as_it_was():
    assert fitted_weights(trials(0, 8), START, TERMS) == pytest.approx(START, abs=0.25)


def test_rescaling_keeps_the_proportions_that_rank_the_moves():
    weights = rescaled(trials(0, 20_000), 2 * TRUE)
    assert weights[:4] == pytest.approx(TRUE[:4], rel=0.06)
    assert weights[:, 0] / weights[:, 1] == pytest.approx(0.8)


def test_the_proof_tells_true_costs_from_inflated_ones():
    fresh = trials(2, 20_000)
    groups = proof(fresh, TRUE)["all"]["groups"]
    assert len(groups) == 5
    assert [g["measured"][0] for g in groups] == pytest.approx(
        [g["predicted"] for g in groups], abs=0.007
    )
    for kind in ("all", "discard", "push_or_fold", "riichi", "call"):
        assert 0.25 < proof(fresh, 2 * TRUE)[kind]["slope"][0] < 0.55


def test_the_proofs_intervals_cover():
    slopes = [proof(trials(seed, 1000), TRUE)["all"]["slope"] for seed in range(200)]
    assert 0.9 <= np.mean([low <= 1 <= high for _, low, high in slopes]) <= 0.99


def test_weights_are_stored_by_name():
    stored = stored_weights(TRUE, TERMS)
    assert json.loads(stored)["call"]["call"] == -0.02
    assert weights_of(stored, ["new", "call", "hand"])[Situation.CALL].tolist() == [0, -0.02, 0.8]
