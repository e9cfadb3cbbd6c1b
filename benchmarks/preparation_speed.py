"""CPU time to prepare a decision for training, from the tables to a batch, without learning.

python benchmarks/preparation_speed.py TABLES BUNDLE

The bundle gives the opponent model. Its feature version picks the network whose batches are made:
the discard policy, or from version 3 the move networks. It also runs on release 0.1.0.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import torch

from machiyomi.agent.bundle import load_bundle
from machiyomi.models.settings import Fit, Settings


def batches(tables: Path, bundle: Any) -> Any:
    """The first shard's, as the `full` preset draws them."""
    random = np.random.default_rng(0)
    if not find_spec("machiyomi.models.recipes"):
        shards = import_module("machiyomi.features.shards")
        policy = import_module("machiyomi.models.policy").policy_lesson(
            vars(Settings())["policy"], bundle
        )
        return policy.batches(shards.Shard(tables, shards.shard_names(tables)[0]), random)[1]
    from machiyomi.features.tables.shards import Shard, shard_names
    from machiyomi.models.recipe import Context

    name = "policy" if bundle.manifest["feature_version"] < 3 else "moves"
    recipe = import_module(f"machiyomi.models.recipes.{name}").RECIPE
    context: Context[Fit] = Context(recipe.full, 0, bundle)
    return recipe.dataset(context, Shard(tables, shard_names(tables)[0]), random)[1]


def main() -> None:
    torch.set_num_threads(1)
    tables, bundle = Path(sys.argv[1]), load_bundle(sys.argv[2])
    next(batches(tables, bundle))  # Imports and first calls are not a cost a decision.
    start = process_time()
    decisions = sum(len(batch["facts"]) for batch in batches(tables, bundle))
    print(f"{(process_time() - start) / decisions * 1e6:.1f} CPU us a decision, of {decisions}")


if __name__ == "__main__":
    main()
