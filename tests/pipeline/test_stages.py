import pytest
from golden.probes import BUNDLES

from machiyomi.agent.bundle import BundleError, load_bundle, write_bundle
from machiyomi.pipeline import stages
from machiyomi.pipeline.commands import stages as commands

FILES = load_bundle(BUNDLES[2]).files
ABOUT = {"feature_version": 2, "inputs": {}}


def test_bundles_are_compared_on_games_that_neither_learned_from(tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "evaluate", lambda _bundle, _tables, buckets, *_: buckets)
    quick, full = tmp_path / "quick.zip", tmp_path / "full.zip"
    for path, test in ((quick, 10), (full, 2)):
        write_bundle(path, FILES, ABOUT | {"training": {"danger": {"split": {"test": test}}}})
    assert stages.score_bundle(quick, stages.Games((), tmp_path), 1) == range(10)
    assert stages.score_bundle(quick, stages.Games((), tmp_path), 1, against=full) == range(2)


def test_a_bundle_with_no_account_of_its_training_is_not_scored(tmp_path):
    write_bundle(tmp_path / "bare.zip", FILES, ABOUT)
    with pytest.raises(BundleError, match=r"bare\.zip: its manifest"):
        stages.score_bundle(tmp_path / "bare.zip", stages.Games((), tmp_path), 1)


def test_each_seed_is_simulated_once_and_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "SIMULATED_GAMES", 1)
    (first,), (second,) = (commands._simulated(tmp_path, seed, 1).iterdir() for seed in (0, 1))
    assert first.read_text() != second.read_text()
    first.write_text("kept")
    commands._simulated(tmp_path, 0, 1)
    assert first.read_text() == "kept"
