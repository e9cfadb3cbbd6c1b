from types import SimpleNamespace

import pytest

from machiyomi.agent.bundle import BundleError
from machiyomi.cli import stages as commands
from machiyomi.pipeline import stages


@pytest.fixture
def manifests(monkeypatch):
    known = {}
    monkeypatch.setattr(stages, "load_bundle", lambda path: SimpleNamespace(manifest=known[path]))
    return known


def test_bundles_are_compared_on_games_that_neither_learned_from(tmp_path, monkeypatch, manifests):
    monkeypatch.setattr(stages, "evaluate", lambda _bundle, _tables, buckets, *_: buckets)
    for name, test in (("quick", 10), ("full", 2)):
        manifests[name] = {"training": {"danger": {"split": {"test": test}}}}
    games = stages.Games((), tmp_path)
    assert stages.score_bundle("quick", games, 1) == range(10)
    assert stages.score_bundle("quick", games, 1, against="full") == range(2)


def test_a_bundle_with_no_account_of_its_training_is_not_scored(tmp_path, manifests):
    manifests["bare.zip"] = {}
    with pytest.raises(BundleError, match=r"bare\.zip: its manifest"):
        stages.score_bundle("bare.zip", stages.Games((), tmp_path), 1)


def test_each_seed_is_simulated_once_and_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "SIMULATED_GAMES", 1)
    (first,), (second,) = (commands._simulated(tmp_path, n, 1).glob("*.xml") for n in (0, 1))
    assert first.read_text() != second.read_text()
    first.write_text("kept")
    commands._simulated(tmp_path, 0, 1)
    assert first.read_text() == "kept"
