import multiprocessing
import os
import signal
from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

from machiyomi.common.errors import MachiyomiError
from machiyomi.models.settings import Precision, Split
from machiyomi.models.training import loader, trainer, validation
from machiyomi.models.training.bootstrap import bootstrap_counts
from machiyomi.models.training.corpus import spread
from machiyomi.models.training.ranks import ALONE
from machiyomi.models.training.trainer import Hardware
from support.training import SETTINGS, same_weights, small_corpus, train

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return small_corpus(tmp_path_factory.mktemp("tables"))


@pytest.fixture(scope="module")
def unbroken(corpus, tmp_path_factory):
    return train(corpus, tmp_path_factory.mktemp("unbroken") / "checkpoint.pt")


@pytest.fixture
def checkpoint(tmp_path):
    return tmp_path / "checkpoint.pt"


@pytest.mark.parametrize(("workers", "start"), [(3, None), (4, None), (1, "spawn")])
def test_workers_change_no_weight(corpus, unbroken, checkpoint, monkeypatch, workers, start):
    monkeypatch.setattr(loader, "DataLoader", partial(DataLoader, multiprocessing_context=start))
    network, curve = train(corpus, checkpoint, hardware=Hardware(workers=workers))
    assert curve == unbroken[1]
    assert same_weights(network, unbroken[0])


@pytest.mark.parametrize(("steps", "workers"), [(3, 2), (-2, 0)])
def test_a_stopped_run_resumes_to_the_same_weights(
    corpus, unbroken, checkpoint, monkeypatch, steps, workers
):
    """Near the end, some streams have run out."""
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    total, seen, others = unbroken[1][-1]["step"], [], multiprocessing.active_children()

    def interrupt(batch):
        if len(seen) == steps % total:
            raise KeyboardInterrupt
        seen.append(batch)

    with pytest.raises(KeyboardInterrupt):
        train(corpus, checkpoint, hardware=Hardware(workers=workers), before_step=interrupt)
    assert multiprocessing.active_children() == others
    hardware = Hardware(workers=2 - workers)
    network, curve = train(corpus, checkpoint, hardware=hardware, before_step=seen.append)
    assert (curve, len(seen)) == (unbroken[1], total)
    assert same_weights(network, unbroken[0])


def test_a_short_run_saves_no_checkpoint(corpus, checkpoint, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 10**6)
    train(corpus, checkpoint, replace(SETTINGS, epochs=1))
    assert not checkpoint.exists()


def test_an_error_in_a_worker_is_one_line(tmp_path, checkpoint):
    corpus = small_corpus(tmp_path)
    learnt = [s._name for s in corpus.shards("opponents")]
    validated = [s._name for s in corpus.shards("validation")]
    (tmp_path / "discards" / (set(learnt) - set(validated)).pop()).write_bytes(b"cut short")
    with pytest.raises(MachiyomiError, match=r"^\S+parquet: cannot be read .*extract` again$"):
        train(corpus, checkpoint, hardware=Hardware(workers=1))


@pytest.mark.posix
def test_a_worker_that_is_killed_is_named(corpus, checkpoint):
    others, endless = set(multiprocessing.active_children()), replace(SETTINGS, epochs=1000)

    def kill(_):
        for worker in set(multiprocessing.active_children()) - others:
            os.kill(worker.pid, signal.SIGKILL)

    with pytest.raises(MachiyomiError, match="a worker process died"):
        train(corpus, checkpoint, endless, Hardware(workers=1), kill)


def test_a_batch_arrives_whole_without_shared_memory(monkeypatch):
    def refuse(_):
        raise RuntimeError("unable to allocate shared memory")

    monkeypatch.setattr(torch.Tensor, "share_memory_", refuse)
    batch = {
        "flags": np.array([True, False, True]),
        "turned": np.arange(6.0).reshape(2, 3).T,
        "none": np.zeros((0, 4), np.float32),
        "scalar": np.array(7),
    }
    parcel = loader.Parcel(batch)
    parcel.share()
    for name, tensor in parcel.opened(torch.device("cpu")).items():
        np.testing.assert_array_equal(tensor.numpy(), batch[name], strict=True)


def test_the_validation_sample_does_not_grow_with_the_corpus(corpus):
    def endless(_shard, _random):
        return 10**9, iter(lambda: {"rows": np.zeros(1 << 20, np.uint8)}, None)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(validation, "_MOST_BYTES", 5 << 20)
        assert validation.Validation(endless, corpus, 0, ALONE).size == 6 << 20


def test_bfloat16_learns_as_much_and_keeps_float32_weights(corpus, unbroken, checkpoint):
    network, curve = train(corpus, checkpoint, replace(SETTINGS, precision=Precision.BFLOAT16))
    assert not same_weights(network, unbroken[0])
    assert {each.dtype for each in network.parameters()} == {torch.float32}
    assert curve[-1]["validation"] == pytest.approx(unbroken[1][-1]["validation"], rel=0.05)


@pytest.mark.parametrize(("has_it", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_auto_is_bfloat16_only_where_the_device_has_it(monkeypatch, has_it, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_it})
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_it)
    assert {Hardware(each).precision(Precision.AUTO) for each in ("cpu", "cuda:1")} == {precision}
    assert Hardware().precision(Precision.FLOAT32) == "float32"


@pytest.mark.parametrize("offset", [0, 0.37, 0.99])
def test_any_few_shards_in_a_row_are_of_every_kind_of_game(offset):
    names = [f"{kind}-{n}" for kind, count in (("east", 79), ("south", 44)) for n in range(count)]
    order = spread(names, offset)
    assert sorted(order) == sorted(names)
    for start in range(len(order) - 4):
        assert {name[:4] for name in order[start : start + 5]} == {"east", "sout"}


def test_a_damaged_checkpoint_is_named(corpus, checkpoint):
    checkpoint.write_bytes(b"PK\3\4")
    with pytest.raises(MachiyomiError, match=r"checkpoint\.pt: damaged.*delete it"):
        train(corpus, checkpoint)


def test_it_stops_once_validation_stops_improving(corpus, checkpoint):
    overfitting = replace(SETTINGS, epochs=8, patience=1, learning_rate=0.1)
    _, curve = train(corpus, checkpoint, overfitting)
    assert len(curve) < 12
    assert curve[-1]["validation"] >= curve[-2]["validation"]


def test_fine_tuning_that_only_harms_keeps_the_weights_that_it_was_given(
    corpus, unbroken, checkpoint, caplog
):
    harmful, given = replace(SETTINGS, epochs=1, learning_rate=30.0), deepcopy(unbroken[0])
    network, _ = train(corpus, checkpoint, harmful, network=given, is_trained=True)
    assert same_weights(network, unbroken[0])
    assert "the earlier weights are kept" in caplog.text


def test_no_validation_game_is_named_as_the_cause(corpus, checkpoint):
    with pytest.raises(MachiyomiError, match="too few games to train"):
        train(replace(corpus, split=Split(validation=0)), checkpoint)


def test_members_resample_whole_games_the_same_way_every_time():
    games = np.repeat(np.arange(2000), 2)
    counts = bootstrap_counts(games, 3, seed=0)
    assert (counts[:, ::2] == counts[:, 1::2]).all()
    assert (counts[:, :100] == bootstrap_counts(games[:100], 3, seed=0)).all()
    assert counts.mean() == pytest.approx(1, abs=0.05)
    assert (counts == 0).mean() == pytest.approx(np.exp(-1), abs=0.03)
    assert abs(np.corrcoef(counts)[0, 1]) < 0.1


@pytest.mark.posix
def test_a_full_disk_is_named_and_leaves_no_half_of_a_checkpoint(corpus, checkpoint, monkeypatch):
    import resource

    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"File too large: .*checkpoint\.pt"):
            train(corpus, checkpoint)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(checkpoint.parent.iterdir())
