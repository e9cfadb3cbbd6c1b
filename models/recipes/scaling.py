"""A danger member's validation loss when it learns from a 64th, a 16th and a quarter of the shards.

It gives the report a chart, and the bundle no model.
"""

from dataclasses import replace
from typing import Any

from machiyomi.features.tables.shards import shard_names
from machiyomi.models.recipe import Recipe, Run
from machiyomi.models.recipes.danger import RECIPE as DANGER
from machiyomi.models.settings import EnsembleFit
from machiyomi.models.training.trainer import Trainer


class _Scaling(Recipe[EnsembleFit]):
    def train(self, run: Run[EnsembleFit]) -> tuple[Any, dict[str, Any]]:
        run = replace(run, settings=replace(run.settings, members=1))
        names, sizes = shard_names(run.corpus.folder), []
        for every in (every for every in (64, 16, 4) if len(names) >= every):
            shards = names[every // 2 :: every]
            path = run.checkpoint.with_stem(f"{run.checkpoint.stem}-{every}")
            task = replace(DANGER.task(run), name=f"danger on 1/{every}", shards=shards)
            curve = Trainer(task, run.corpus, run.settings, run.seed, path, run.hardware).fit()
            games = sum(len(run.corpus.shard(name, task.part).games) for name in shards)
            sizes.append({"games": games, "validation": min(p["validation"] for p in curve)})
        return None, {"sizes": sizes}


RECIPE = _Scaling(name="scaling", full=DANGER.full, quick=DANGER.quick, settings_of="danger")
