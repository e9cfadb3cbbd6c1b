"""What can be told of a GPU's run without one. The `meta` device holds no values, so whatever
would wait for a GPU's, such as `item` or indexing by a mask, fails on it."""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from golden.probes import FILES
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from machiyomi.agent.bundle import load_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.features.tables.shards import Shard, shard_names
from machiyomi.models.recipe import Context, NetworkRecipe
from machiyomi.models.registry import RECIPES
from machiyomi.models.settings import Precision
from machiyomi.models.training.loader import Parcel
from machiyomi.models.training.ranks import joined
from machiyomi.models.training.trainer import Hardware, Trainer

NETWORKS = [recipe.name for recipe in RECIPES.values() if isinstance(recipe, NetworkRecipe)]


class OnlyOnTheDevice(TorchDispatchMode):
    """A copy from the CPU would wait for the device too."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        assert all(each.is_meta or not each.ndim for each in tensors), operator
        return operator(*args, **kwargs or {})


@cache
def first_batch(name):
    tables, recipe = FILES / "tables", RECIPES[name]
    buckets = Shard(tables, shard_names(tables)[0]).games["bucket"]
    shard = Shard(tables, shard_names(tables)[0], range(min(buckets) + 1))
    context = Context(replace(recipe.quick, batch=32), 0, load_bundle())
    return Parcel(next(iter(recipe.dataset(context, shard, np.random.default_rng(0))[1])))


def trainer(name, device, precision):
    settings = replace(RECIPES[name].quick, precision=precision)
    task = RECIPES[name].task(Context(settings, 0, {}))
    return task.network, Trainer(task, None, settings, 0, None, Hardware(device))


@pytest.mark.parametrize("name", NETWORKS)
def test_a_step_neither_waits_for_the_device_nor_makes_a_tensor_elsewhere(name, monkeypatch):
    monkeypatch.setattr(sys.modules["torch.optim.adam"], "_device_dtype_check_for_fused", id)
    network, learner = trainer(name, "meta", Precision.FLOAT32)
    batch = first_batch(name).opened(torch.device("meta"))
    with OnlyOnTheDevice():
        learner.step(batch, 1)
    assert all(each.grad.is_meta for each in network.parameters())


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_can_step_in_bfloat16(name):
    network, learner = trainer(name, "cpu", Precision.BFLOAT16)
    learner.step(first_batch(name).opened(torch.device("cpu")), 1)
    assert all(each.grad.isfinite().all() for each in network.parameters())


@pytest.mark.parametrize("device", ["cuda:99", "gpu", "meta"])
def test_a_device_that_cannot_train_is_named(device):
    with pytest.raises(MachiyomiError, match=f"cannot train on device '{device}'"), joined(device):
        pass
