"""Two training processes on loopback."""

from dataclasses import replace

import pytest
import torch

from machiyomi.common.errors import MachiyomiError
from support.rank import KILLED, KILLED_AFTER
from support.training import SETTINGS, small_corpus, train, two_processes

pytestmark = pytest.mark.posix


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return small_corpus(tmp_path_factory.mktemp("tables"))


@pytest.fixture(scope="module")
def launches(corpus):
    return [two_processes("support.rank", corpus.folder) for _ in range(2)]


@pytest.fixture
def results(corpus, launches):
    assert [code for _, code in launches[1]] == [0, 0], launches
    return {path.stem: torch.load(path) for path in corpus.folder.glob("*.result")}


def same(first, second):
    return all(map(torch.equal, first["weights"].values(), second["weights"].values()))


def test_they_see_different_examples_and_end_with_the_same_weights(results):
    first, second = results["unbroken-0"], results["unbroken-1"]
    examples = [{row for batch in each["seen"] for row in batch} for each in (first, second)]
    assert min(map(len, examples)) > 20
    assert examples[0].isdisjoint(examples[1])
    assert len(first["seen"]) != len(second["seen"]), "one runs out of batches before the other"
    assert same(first, second)


def test_they_reach_the_loss_of_one_process(corpus, results, tmp_path):
    """On so few games the loss goes by the steps taken. One process runs out of batches early and
    the other goes on with its half, so the two take about as many as one with that half."""
    half = replace(SETTINGS, batch=SETTINGS.batch // 2)
    _, alone = train(corpus, tmp_path / "checkpoint.pt", half)
    gain = alone[0]["validation"] - alone[-1]["validation"]
    gap = results["unbroken-0"]["curve"][-1]["validation"] - alone[-1]["validation"]
    assert abs(gap) < gain / 10


def test_they_resume_exactly_after_one_is_killed(launches, results):
    (message, code), (_, killed) = launches[0]
    assert (code, killed) == (1, KILLED)
    assert message.splitlines()[-1].startswith("cannot reach the other training processes")
    for rank in "01":
        resumed, unbroken = results[f"broken-{rank}"], results[f"unbroken-{rank}"]
        assert resumed["seen"] == unbroken["seen"][KILLED_AFTER:]
        assert resumed["curve"] == unbroken["curve"]
        assert same(resumed, unbroken)


def test_their_checkpoint_is_not_resumed_by_another_number_of_processes(corpus, launches):
    with pytest.raises(MachiyomiError, match="processes was 2, and is 1"):
        train(corpus, corpus.folder / "broken.pt")
