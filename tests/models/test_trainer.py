from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch

from machiyomi.common.errors import MachiyomiError
from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.models.recipe import Context
from machiyomi.models.recipes.danger import RECIPE
from machiyomi.models.settings import EnsembleFit, Split
from machiyomi.models.training.bootstrap import bootstrap_counts
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.trainer import fit, spread
from machiyomi.pipeline.extract.shards import encode
from support.games import simulated_games

SETTINGS = EnsembleFit(epochs=4, members=2)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, builder = tmp_path_factory.mktemp("tables"), TableBuilder()
    for game in simulated_games(8):
        builder.add(game, "")
    for name, table in builder.tables().items():
        (folder / name).mkdir()
        (folder / name / "shard.parquet").write_bytes(encode(table))
    return Corpus(folder, Split(test=1, validation=48, blend=1, decisions=1))


def train(corpus, checkpoint, settings=SETTINGS, killed_at=None):
    torch.manual_seed(0)
    task, visits = RECIPE.task(Context(settings, 0, {})), []

    def batches(shard, random):
        visits.append(shard)
        if len(visits) == killed_at:
            raise KeyboardInterrupt
        return task.batches(shard, random)

    curve = fit(replace(task, batches=batches), corpus, settings, 0, checkpoint)
    return task.network, curve, len(visits)


def test_a_killed_run_resumes_to_the_same_weights(corpus, tmp_path):
    whole, curve, visits = train(corpus, tmp_path / "whole.pt")
    with pytest.raises(KeyboardInterrupt):
        train(corpus, tmp_path / "killed.pt", killed_at=4)
    resumed, resumed_curve, fewer_visits = train(corpus, tmp_path / "killed.pt")
    assert (resumed_curve, fewer_visits) == (curve, visits - 2)
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))


@pytest.mark.parametrize("offset", [0, 0.37, 0.99])
def test_any_few_shards_in_a_row_are_of_every_kind_of_game(offset):
    names = [f"{kind}-{n}" for kind, count in (("east", 79), ("south", 44)) for n in range(count)]
    order = spread(names, offset)
    assert sorted(order) == sorted(names)
    for start in range(len(order) - 4):
        assert {name[:4] for name in order[start : start + 5]} == {"east", "sout"}


def test_a_damaged_checkpoint_is_named(corpus, tmp_path):
    (tmp_path / "checkpoint.pt").write_bytes(b"PK\3\4")
    with pytest.raises(MachiyomiError, match=r"checkpoint\.pt: damaged.*delete it"):
        train(corpus, tmp_path / "checkpoint.pt")


def test_it_stops_once_validation_stops_improving(corpus, tmp_path):
    overfitting = replace(SETTINGS, epochs=12, patience=1, share=1, batch=32, learning_rate=0.02)
    _, curve, _ = train(corpus, tmp_path / "checkpoint.pt", overfitting)
    assert len(curve) < 12
    assert curve[-1]["validation"] >= curve[-2]["validation"]


def test_fine_tuning_that_only_harms_keeps_the_weights_that_it_was_given(corpus, tmp_path, caplog):
    trained, _, _ = train(corpus, tmp_path / "first.pt")
    given = deepcopy(trained)
    harmful = replace(SETTINGS, epochs=2, share=1, batch=16, learning_rate=0.2)
    task = RECIPE.task(Context(harmful, 0, {}), trained)
    fit(task, corpus, harmful, 0, tmp_path / "second.pt", is_trained=True)
    assert all(map(torch.equal, given.parameters(), trained.parameters()))
    assert "the earlier weights are kept" in caplog.text


def test_no_validation_game_is_named_as_the_cause(corpus, tmp_path):
    with pytest.raises(MachiyomiError, match="too few games to train"):
        train(replace(corpus, split=Split(validation=0)), tmp_path / "checkpoint.pt")


def test_members_resample_whole_games_the_same_way_every_time():
    games = np.repeat(np.arange(2000), 2)
    counts = bootstrap_counts(games, 3, seed=0)
    assert (counts[:, ::2] == counts[:, 1::2]).all()
    assert (counts[:, :100] == bootstrap_counts(games[:100], 3, seed=0)).all()
    assert counts.mean() == pytest.approx(1, abs=0.05)
    assert (counts == 0).mean() == pytest.approx(np.exp(-1), abs=0.03)
    assert abs(np.corrcoef(counts)[0, 1]) < 0.1


@pytest.mark.posix
def test_a_full_disk_is_named_and_leaves_no_half_of_a_checkpoint(corpus, tmp_path):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"File too large: .*checkpoint\.pt"):
            train(corpus, tmp_path / "checkpoint.pt")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
