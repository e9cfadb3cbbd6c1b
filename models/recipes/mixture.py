"""Fits, on the validation games, how far to trust each forest, and how sharply players choose."""

from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from machiyomi.agent import mixture
from machiyomi.agent.bundle import Models
from machiyomi.agent.forecast import Forecaster, disagreement
from machiyomi.agent.mixture import Mixture
from machiyomi.agent.objective import PLACEMENT
from machiyomi.agent.opponents import decision_risks, river_risks
from machiyomi.agent.placement import PlacementModel
from machiyomi.agent.reading import Reading
from machiyomi.agent.stakes import PLACE, Stakes
from machiyomi.agent.valuation import estimate
from machiyomi.features.arrays import KIND, Array, group_starts
from machiyomi.features.inputs.candidates import Action
from machiyomi.features.inputs.forests import questions
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.decisions import decisions, rules_of
from machiyomi.models.examples import CHUNK, last_discards, pieces, readings
from machiyomi.models.recipe import Recipe, Run
from machiyomi.models.recipes.forests import asks
from machiyomi.models.settings import FORESTS

_SHARES, _TEMPERATURES = np.linspace(0, 1, 51), np.geomspace(0.005, 0.5, 101)
_POLICY_ALONE = Mixture(dict.fromkeys(FORESTS, 0.0), temperature=1.0, win_log_odds=0.0)


@dataclass(frozen=True)
class MixtureFit:
    max_rows: int = 6000
    """Decisions for each forest. It reads no further shard once it has this many."""


class _Choices(NamedTuple):
    """Yes-or-no choices, whose log odds are `base` plus a multiple of `evidence`."""

    base: Array
    evidence: Array
    taken: Array

    def log_loss(self, multiple: float) -> float:
        logits = self.base + multiple * self.evidence
        return float(np.logaddexp(0, np.where(self.taken, -logits, logits)).mean())


class _Mixture(Recipe[MixtureFit]):
    def train(self, run: Run[MixtureFit]) -> tuple[Any, dict[str, Any]]:
        parts: dict[str, list[_Choices]] = {name: [] for name in (*FORESTS, "gain")}
        rons = np.ones(2)
        for name in np.random.default_rng(0).permutation(shard_names(run.corpus.folder)):
            rows = {forest: sum(len(x.taken) for x in parts[forest]) for forest in FORESTS}
            wanted = [forest for forest in FORESTS if rows[forest] < run.settings.max_rows]
            if wanted and len((shard := run.corpus.shard(str(name), "validation")).games):
                _gather(run.models, shard, wanted, parts)
                rons += _rons(shard)
        joined = {
            name: _Choices(*map(np.concatenate, zip(*each, strict=True)))
            for name, each in parts.items()
            if each
        }
        gain, shares, fits = joined.pop("gain"), dict.fromkeys(FORESTS, 0.0), {}
        for forest, choices in joined.items():
            shares[forest] = share = round(float(min(_SHARES, key=choices.log_loss)), 2)
            fits[forest] = {
                "rows": len(choices.taken),
                "log_loss": choices.log_loss(share),
                "policy_log_loss": choices.log_loss(0),
            }
        temperature = round(float(min(_TEMPERATURES, key=lambda each: gain.log_loss(1 / each))), 4)
        fitted = Mixture(shares, temperature, round(float(np.log(rons[0] / rons[1])), 2))
        return None, asdict(fitted) | {"fits": fits}

    def other_files(self, record: dict[str, Any]) -> dict[str, bytes]:
        fitted = Mixture(*(record[field.name] for field in fields(Mixture)))
        return {mixture.FILE: fitted.dumps()}


def _rons(shard: Shard) -> tuple[int, int]:
    """How many were taken, and how many were passed up."""
    discards, wins = shard.discards, shard.wins
    chances = int((discards.sides("ron") >> KIND[discards["tile"]][:, None] & 1).sum())
    taken = int((wins["seat"] != wins["source"]).sum())
    return taken, max(chances - taken, 0)


def _gather(
    models: Models, shard: Shard, forests: list[str], parts: dict[str, list[_Choices]]
) -> None:
    """Adds each forest's choices, and as `gain` whether a tile was called and what that gained."""
    every, stakes = decisions(shard), Stakes(PlacementModel(models), PLACEMENT)
    read, latest = readings(models, shard), last_discards(shard, every.positions)
    wanted = np.any([asks(every.legal)[name] for name in forests], 0) & ~every.repeats
    for rows in pieces(np.flatnonzero(wanted), CHUNK):
        positions, legal, own = every.positions[rows], every.legal[rows], read[latest[rows]]
        verdict = decision_risks(models, positions, own)
        reading = Reading(verdict, river_risks(positions, own), np.ones(len(rows), bool))
        forecast = Forecaster(models, _POLICY_ALONE).forecast(
            positions, legal, reading, positions.unseen
        )
        found = forecast.candidates
        policy = np.bincount(found.moves(), forecast.chance).clip(1e-6, 1 - 1e-6)
        taken = np.bincount(found.moves(), every.chose(rows, found)) > 0
        for forest, moves, inputs in questions(positions, legal, found, forecast.solo, verdict):
            if forest not in forests:
                continue
            ours, theirs = policy[moves], models[forest](inputs)[0][:, 0]
            log_odds = np.log(ours / (1 - ours))
            parts[forest].append(_Choices(log_odds, disagreement(ours, theirs), taken[moves]))

        if not {"chi", "pon"} <= set(forests):  # Only then are the calls a fair sample.
            continue
        estimates = estimate(stakes, positions, legal, rules_of(positions), reading, forecast)
        place, passes = (estimates.hand + estimates.danger)[:, PLACE], found.action == Action.PASS
        best_call = np.minimum.reduceat(np.where(passes, 9, place), group_starts(found.decision))
        gain = (place[passes] - best_call[found.decision[passes]]) / estimates.stake[passes, PLACE]
        called = every.action[rows][found.decision[passes]] != Action.PASS
        parts["gain"].append(_Choices(np.zeros(len(gain)), gain, called))


RECIPE = _Mixture(
    name="mixture",
    full=MixtureFit(),
    quick=MixtureFit(max_rows=1000),
    needs=("forests", "moves", "outcomes", "placement"),
)
