"""The rounds of `improve`, and the folder that they resume from."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from machiyomi.agent import costs
from machiyomi.agent.bundle import CARD, Bundle, load_bundle, write_bundle
from machiyomi.agent.costs import Weights
from machiyomi.agent.value_agent import ValueAgent
from machiyomi.arena.selfplay import calibration
from machiyomi.arena.selfplay.proof import proof
from machiyomi.arena.selfplay.trials import Trials, joined
from machiyomi.common.files import refuse_overwrite
from machiyomi.common.folders import OutputFolder
from machiyomi.common.locks import owning
from machiyomi.common.workers import Mapper
from machiyomi.models.tracking import check_tracking, tracked_run
from machiyomi.pipeline.improve.record import Record, Round, open_record
from machiyomi.pipeline.improve.report import card_section, write_report
from machiyomi.pipeline.improve.tasks import SelfPlay

log = logging.getLogger(__name__)
FOLDER, RECORD = "improved", "improve.json"
_OUTPUTS = "bundle.zip", "report.html", RECORD


@dataclass(frozen=True)
class Plan:
    rounds: int
    games: int
    match_games: int
    proof_games: int
    seed: int
    from_scratch: bool = False


def improve(bundle_path: Path, work: Path, plan: Plan, mapper: Mapper) -> Record:
    """Writes `WORK/improved/`, with the best bundle after each round. Returns the record."""
    bundle, folder = load_bundle(bundle_path), work / FOLDER
    bundle.require_values("improve")
    refuse_overwrite(folder / "bundle.zip", [bundle_path])
    with owning(work), owning(folder):
        check_tracking(work)
        out = OutputFolder(folder, _is_from_first_release)
        out.check(*_OUTPUTS)
        record = open_record(folder / RECORD, bundle, plan.seed, plan.from_scratch)
        played = f"rollouts-{record['bundle']}-{plan.seed}" + "-scratch" * plan.from_scratch
        play = SelfPlay(bundle_path, folder / played, plan.seed, mapper)
        first = Weights.unfitted() if plan.from_scratch else ValueAgent(bundle).weights
        rounds = record["rounds"]
        weights = Weights.loads(json.dumps(record["weights"]).encode()) if rounds else first
        parts = [play.trials(f"round-{n}", each["games"], weights) for n, each in enumerate(rounds)]
        while len(rounds) < plan.rounds:
            parts.append(play.trials(f"round-{len(rounds)}", plan.games, weights))
            weights = _judge(play, plan, joined(parts), first, weights, rounds)
            record |= {"weights": json.loads(weights.dumps()), "proof": None}
            _save(out, bundle, record, weights)
        if plan.proof_games:
            trials = play.trials(f"proof-{len(rounds)}", plan.proof_games, weights)
            record |= {"proof": proof(trials, weights), "proof_games": plan.proof_games}
        _save(out, bundle, record, weights)
        _track(work, plan, record)
    return record


def _judge(
    play: SelfPlay,
    plan: Plan,
    trials: Trials,
    first: Weights,
    weights: Weights,
    rounds: list[Round],
) -> Weights:
    """Adds a round to `rounds`, and returns the weights to go on with."""
    number, candidate = len(rounds), calibration.fitted_weights(trials, weights)
    gain = play.match(f"match-{number}", plan.match_games, candidate, weights)
    # The raw estimates have earned no benefit of the doubt, so a first fit need only not lose.
    end = gain[1] if weights.is_fitted else gain[2]
    kept = end is not None and end > 0
    strength: list[float | None] = rounds[-1]["strength"] if rounds else [0.0, 0.0, 0.0]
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
    # As they are stored, so that a resumed run goes on as an unbroken one does.
    return Weights.loads(calibration.rescaled(trials, candidate if kept else weights).dumps())


def _is_from_first_release(path: Path) -> bool:
    """That release's folder has a record, and no checksums."""
    return (path.parent / RECORD).is_file() and any(path.parent.glob("played-*"))


def _save(out: OutputFolder, bundle: Bundle, record: Record, weights: Weights) -> None:
    summary = {key: record.get(key) for key in ("seed", "start", "rounds", "proof", "proof_games")}
    card = bundle.card.partition("\n## Self-play\n")[0] + card_section(record)
    files = {costs.FILE: weights.dumps(), CARD: card.encode()}
    about = {key: value for key, value in bundle.manifest.items() if key != "checksums"}
    with out.replacing("bundle.zip") as scratch:
        write_bundle(scratch, {**bundle.files, **files}, about | {"improve": summary})
    with out.replacing("report.html") as scratch:
        write_report(scratch, record)
    out.write_text(RECORD, json.dumps(record))


def _track(work: Path, plan: Plan, record: Record) -> None:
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
