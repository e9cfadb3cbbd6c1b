"""The rounds of `improve`, and the folder that they resume from."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from machiyomi.agent import costs
from machiyomi.agent.appraisal import term_names
from machiyomi.agent.bundle import CARD, Bundle, load_bundle, write_bundle
from machiyomi.arena.selfplay import calibration
from machiyomi.arena.selfplay.games import Trials
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import refuse_overwrite, write_text
from machiyomi.common.locks import owning
from machiyomi.features.arrays import Array
from machiyomi.models.tracking import check_tracking, tracked_run
from machiyomi.pipeline.improve.report import card_section, write_report
from machiyomi.pipeline.improve.tasks import Mapper, SelfPlay

log = logging.getLogger(__name__)
FOLDER, RECORD = "improved", "improve.json"
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Plan:
    rounds: int
    games: int
    match_games: int
    proof_games: int
    seed: int
    from_scratch: bool = False


def improve(bundle_path: Path, work: Path, plan: Plan, mapper: Mapper) -> dict[str, Any]:
    """Writes `WORK/improved/`, with the best bundle after each round. Returns the record."""
    bundle, folder = load_bundle(bundle_path), work / FOLDER
    if bundle.manifest["feature_version"] < 3:
        raise MachiyomiError(
            f"{bundle_path}: a bundle of feature version 1 or 2 values no moves; train a new one"
        )
    refuse_overwrite(folder / "bundle.zip", [bundle_path])
    with owning(work), owning(folder):
        check_tracking(work)
        record = _open_record(folder, bundle, plan)
        played = f"played-{record['bundle']}-{plan.seed}" + "-scratch" * plan.from_scratch
        play = SelfPlay(bundle_path, folder / played, plan.seed, mapper)
        stored = costs.UNFITTED if plan.from_scratch else bundle.files.get(costs.FILE)
        first = costs.weights_of(stored, term_names())
        rounds = record["rounds"]
        weights = np.array(record.get("weights", first))
        parts = [play.trials(f"round-{n}", each["games"], weights) for n, each in enumerate(rounds)]
        while len(rounds) < plan.rounds:
            parts.append(play.trials(f"round-{len(rounds)}", plan.games, weights))
            weights = _judge(play, plan, calibration.joined(parts), first, weights, rounds)
            record |= {"weights": weights.tolist(), "proof": None}
            _save(folder, bundle, record, weights)
        if plan.proof_games:
            trials = play.trials(f"proof-{len(rounds)}", plan.proof_games, weights)
            record["proof"] = {"games": plan.proof_games, **calibration.proof(trials, weights)}
        _save(folder, bundle, record, weights)
        _track(work, plan, record)
    return record


def _judge(
    play: SelfPlay, plan: Plan, trials: Trials, first: Array, weights: Array, rounds: list[Any]
) -> Array:
    """Adds a round to `rounds`, and returns the weights to go on with."""
    number, candidate = len(rounds), calibration.fitted_weights(trials, weights, term_names())
    gain = play.match(f"match-{number}", plan.match_games, candidate, weights)
    kept, strength = (gain[1] or 0) > 0, rounds[-1]["strength"] if rounds else [0.0, 0.0, 0.0]
    if kept:
        # The match that chose it flatters it, so its strength is measured on other deals.
        strength = play.match(f"strength-{number}", plan.match_games, candidate, first)
    rounds.append(
        {
            "games": plan.games,
            "match_games": plan.match_games,
            "rollouts": len(trials.position),
            "gain": gain,
            "kept": kept,
            "strength": strength,
        }
    )
    log.info(
        "round %d: the candidate gains %s (%s to %s) of a place a game, so it is %s",
        *(number + 1, *gain, "kept" if kept else "not kept"),
    )
    return calibration.rescaled(trials, candidate if kept else weights)


def _open_record(folder: Path, bundle: Bundle, plan: Plan) -> dict[str, Any]:
    checksums = bundle.manifest["checksums"]
    name = "".join(checksums[each][:2] for each in sorted(checksums) if each != CARD)
    start = "scratch" if plan.from_scratch else "bundle"
    fresh = {"format_version": _FORMAT_VERSION, "bundle": name, "seed": plan.seed, "start": start}
    if not (path := folder / RECORD).exists():
        return {**fresh, "rounds": [], "proof": None}
    try:
        record: dict[str, Any] = {"start": "bundle"} | json.loads(path.read_bytes())
        differing = [key for key, value in fresh.items() if record[key] != value]
    except (KeyError, TypeError, ValueError) as error:
        raise MachiyomiError(f"{path}: damaged; delete it and run again") from error
    if differing:
        raise MachiyomiError(
            f"{path}: its rounds are of another {differing[0].replace('_', ' ')}; "
            f"move {folder} away, or give another --work"
        )
    return record


def _save(folder: Path, bundle: Bundle, record: dict[str, Any], weights: Array) -> None:
    summary = {key: record[key] for key in ("seed", "start", "rounds", "proof")}
    card = bundle.card.partition("\n## Self-play\n")[0] + card_section(record)
    files = {costs.FILE: costs.stored_weights(weights, term_names()), CARD: card.encode()}
    about = {key: value for key, value in bundle.manifest.items() if key != "checksums"}
    write_bundle(folder / "bundle.zip", {**bundle.files, **files}, about | {"improve": summary})
    write_report(folder / "report.html", record)
    write_text(folder / RECORD, json.dumps(record))


def _track(work: Path, plan: Plan, record: dict[str, Any]) -> None:
    with tracked_run("improve", work) as mlflow:
        mlflow.log_params(asdict(plan))
        games = 0
        for each in record["rounds"]:
            games += each["games"]
            figures = {"gain": each["gain"][0], "strength": each["strength"][0]}
            mlflow.log_metrics({**figures, "kept": float(each["kept"])}, step=games)
        if record["proof"]:
            mlflow.log_metric("slope", record["proof"]["all"]["slope"][0])
        mlflow.log_artifact(str(work / FOLDER / "report.html"))
