import json
from functools import partial

import numpy as np
import pytest
from golden.probes import BUNDLES
from typer.testing import CliRunner

from machiyomi.agent.bundle import PACKAGED, load_bundle
from machiyomi.agent.costs import Weights
from machiyomi.agent.levels import make_agent
from machiyomi.agent.lockstep import Seating, play_together
from machiyomi.agent.simple import RandomAgent
from machiyomi.arena.selfplay import hand_match as selfplay
from machiyomi.arena.selfplay import trials as selfplay_trials
from machiyomi.cli.main import app
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.workers import ordered_map
from machiyomi.game.engine import Engine
from machiyomi.game.rules import Rules
from machiyomi.models.tracking import tracked_run
from machiyomi.pipeline.improve import tasks


@pytest.fixture(autouse=True)
def one_hand_games(monkeypatch):
    class OneHand(Engine):
        def __init__(self, seed):
            super().__init__(seed, Rules())
            self.hand.following = lambda: None

    for module in (selfplay, selfplay_trials):
        monkeypatch.setattr(module, "Engine", OneHand)


def improve(work, *options):
    sizes = "--games", 2, "--match-games", 2, "--proof-games", 2, "--jobs", 1
    arguments = map(str, ("improve", "--work", work, *sizes, *options))
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    return result.stdout, json.loads((work / "improved/improve.json").read_text())


def test_a_hand_match_is_even_between_equals_and_not_otherwise():
    agent = make_agent()
    assert selfplay.hand_match(agent, agent, [0, 1]).tolist() == [0, 0]
    assert selfplay.hand_match(RandomAgent(0), agent, range(4)).mean() < -0.02


def test_a_hand_match_equals_playing_each_hand_whole_from_each_seat():
    field, gains = make_agent(), np.zeros(5)
    reckless = field.with_weights(Weights(field.weights.terms * [1, 0, 0, 0, 0], np.zeros(4)))
    games = [
        Seating(selfplay.Engine(n), [field] * seat + [reckless] + [field] * (3 - seat), (n, seat))
        for n in range(5)
        for seat in range(4)
    ]
    for game in play_together(games):
        places = 1 + np.argsort(-np.array(game.hand.closing()[0]), stable=True).argsort()
        gains[game.tag[0]] += (2.5 - places[game.tag[1]]) / 4
    assert gains.any()
    assert selfplay.hand_match(reckless, field, range(5)) == pytest.approx(gains)


def test_the_early_value_foretells_the_end_with_less_noise():
    trials = selfplay_trials.try_moves(make_agent(), range(4))
    assert 0.2 < np.mean(trials.early != trials.placement) < 1
    assert trials.early.std() < trials.placement.std()
    guessed = trials.early != trials.placement
    assert np.corrcoef(trials.early[guessed], trials.placement[guessed])[0, 1] > 0.2


def test_a_dask_cluster_plays_what_one_process_does(tmp_path):
    from distributed import LocalCluster

    def gain(folder, scheduler=None):
        mapper, weights = partial(ordered_map, jobs=1, scheduler=scheduler), make_agent().weights
        worst = Weights(-weights.terms, weights.noise)
        return tasks.SelfPlay(PACKAGED, folder, 0, mapper).match("a", 2, worst, weights)

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **options) as cluster:
        assert gain(tmp_path / "a", cluster.scheduler_address) == gain(tmp_path / "b") != [0, 0, 0]


def test_it_keeps_only_what_a_match_shows_to_gain_and_resumes(tmp_path, monkeypatch):
    gains, candidates = iter([[-0.1, 0.3], [3.0, 3.01], [0.2, 0.21]]), []

    def match(source, challenger, field, seeds):
        candidates.append((challenger, field, seeds))
        return (np.array(next(gains)),)

    def direction(weights):
        return weights.terms / weights.terms[:, :1]

    monkeypatch.setattr(tasks, "_match", match)
    _, first = improve(tmp_path, "--rounds", 1)
    assert not first["rounds"][0]["kept"]
    stored = make_agent(bundle=tmp_path / "improved/bundle.zip").weights
    assert direction(stored) == pytest.approx(direction(make_agent().weights), abs=1e-5)

    # A kill after a round's games were played, but before it was recorded, loses none of them.
    (tmp_path / "improved/improve.json").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "try_moves", None)
        assert improve(tmp_path, "--rounds", 1)[1] == first

    text, second = improve(tmp_path, "--rounds", 2)
    assert second["rounds"][0] == first["rounds"][0]
    assert second["rounds"][1]["kept"]
    assert second["rounds"][1]["strength"][0] == 0.205
    seeds = [seed for _, _, some in candidates for seed in some]
    assert len(set(seeds)) == len(seeds) == 6
    improved = make_agent(bundle=tmp_path / "improved/bundle.zip")
    assert direction(improved.weights) == pytest.approx(direction(candidates[1][0]), abs=1e-5)
    assert "| All moves |" in text
    assert text.strip() in load_bundle(tmp_path / "improved/bundle.zip").card
    assert (tmp_path / "improved/report.html").read_text().count("<img") > 2
    with tracked_run("a look", tmp_path) as mlflow:
        assert mlflow.search_runs(filter_string="run_name = 'improve'")["metrics.kept"].max() == 1

    with pytest.raises(MachiyomiError, match="another seed"):
        improve(tmp_path, "--seed", 1)
    with pytest.raises(MachiyomiError, match="one of the inputs"):
        improve(tmp_path, "--bundle", tmp_path / "improved/bundle.zip")


def test_from_scratch_it_starts_with_no_weight_but_the_networks_own(tmp_path):
    improve(tmp_path, "--rounds", 0, "--proof-games", 0, "--from-scratch")
    weights = make_agent(bundle=tmp_path / "improved/bundle.zip").weights
    assert weights.terms.tolist() == [[1, 1, 0, 0, 0]] * 4
    text, record = improve(tmp_path, "--rounds", 1, "--proof-games", 0, "--from-scratch")
    assert len(record["rounds"]) == 1
    assert "raw estimates" in text
    with pytest.raises(MachiyomiError, match="another start"):
        improve(tmp_path, "--rounds", 1)


def test_a_stored_match_never_judges_another_candidate(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "_match", lambda _, one, __, seeds: (one.terms[:2, 0],))
    play, field = tasks.SelfPlay(PACKAGED, tmp_path, 0, map), Weights.unfitted()
    for gain in (1, 2, 1):
        assert play.match("a", 2, Weights(gain * field.terms, field.noise), field)[0] == gain


def test_a_folder_of_format_1_goes_on_from_its_weights(tmp_path):
    _, record = improve(tmp_path, "--rounds", 1, "--proof-games", 0)
    folder = tmp_path / "improved"
    weights = [[0.9, 0.8, 0.01, -0.004, *[0.0] * 65, 0.028]] * 5
    (folder / "improve.json").write_text(
        json.dumps(record | {"format_version": 1, "weights": weights})
    )
    (folder / ".checksums").unlink()
    (folder / "played-0").mkdir()
    _, resumed = improve(tmp_path, "--rounds", 1, "--proof-games", 0)
    assert resumed["rounds"] == record["rounds"]
    terms = make_agent(bundle=folder / "bundle.zip").weights.terms
    assert terms.tolist() == [[0.9, 0.8, 0.01, -0.004, 0.028]] * 4


def test_a_file_that_it_did_not_write_is_kept(tmp_path):
    (report := tmp_path / "improved/report.html").parent.mkdir()
    report.write_text("mine")
    with pytest.raises(MachiyomiError, match=r"report\.html was not written"):
        improve(tmp_path, "--rounds", 0)
    assert report.read_text() == "mine"


def test_an_old_bundle_is_refused(tmp_path):
    with pytest.raises(MachiyomiError, match="values no moves"):
        improve(tmp_path, "--bundle", BUNDLES[2])
