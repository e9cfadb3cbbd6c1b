"""Decisions a second and peak memory of `machiyomi train --only moves`.

python benchmarks/training.py TABLES [--beside INSTALL] [--sizes 64x2 128x3] [--shards 4]

TABLES needs 20,000 games. INSTALL is a folder that holds another release's `machiyomi` package.
Run it on an idle machine with two cores or more: speeds are by the wall clock.

A speed is of a whole pass over a tenth of the games of some shards, from opening the first, with
validation cut to the least. Memory is the sum over the processes, with shared pages counted once.
It is read while a run with every usual setting takes its first steps, by when it holds its
validation sample, a shard for each stream and a full queue of batches.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

GAMES_A_SHARD, MEMORY_STEPS = 500, 20
A_TENTH = {"test": 89, "validation": 1, "blend": 3, "decisions": 3}


class EnoughStepsError(Exception):
    pass


class Result(NamedTuple):
    weights: int
    decisions: int
    seconds: float
    cpu_seconds: float
    """Of the main process alone."""
    megabytes: float


def observed_training(work: str, jobs: str, steps: str) -> None:
    """In a process of its own, with either release. It stops after `steps`, unless that is 0."""
    import torch

    from machiyomi.agent.bundle import PACKAGED
    from machiyomi.models.registry import RECIPES

    recipe: Any = RECIPES["moves"]
    train, sizes, weights = type(recipe).train, [], []
    torch.optim.AdamW([torch.zeros(1)])  # Its first use imports for some seconds.

    def loss(network: torch.nn.Module, batch: dict[str, torch.Tensor]) -> Any:
        if torch.is_grad_enabled():
            weights[:] = [each.numel() for each in network.parameters()]
            sizes.append(len(batch["weight"]))
            if len(sizes) == int(steps):
                raise EnoughStepsError
        return recipe.loss(network, batch)

    def timed(self: Any, run: Any) -> None:
        start, cpu = time.monotonic(), time.process_time()
        with suppress(EnoughStepsError):
            train(self, run)
        times = time.monotonic() - start, time.process_time() - cpu
        print(json.dumps([sum(weights), sum(sizes), *times]))
        raise SystemExit

    if not int(steps):
        least = {"_VALIDATIONS": 1, "_VALIDATION_BYTES": 0, "_MOST_BYTES": 0}
        for name in {f"machiyomi.models.training.{x}" for x in ("trainer", "validation")}:
            if name in sys.modules:
                vars(sys.modules[name]).update(least)
    RECIPES["moves"], type(recipe).train = replace(recipe, loss=loss), timed
    options = ["--work", work, "--params", f"{work}/params.yaml", "--base", str(PACKAGED)]
    sys.argv = ["machiyomi", "train", "--only", "moves", "--jobs", jobs, *options]
    runpy.run_module("machiyomi", run_name="__main__")


def measure(
    work: Path, params: dict[str, Any], jobs: int, steps: int = 0, install: Path | None = None
) -> Result:
    (work / "params.yaml").write_text(json.dumps({"preset": "full", **params}))
    for checkpoint in work.glob("models/moves/checkpoint-*"):
        checkpoint.unlink()
    paths = {"PYTHONPATH": str(install)} if install else {}
    command = [sys.executable, __file__, "--observe", str(work), str(jobs), str(steps)]
    main = psutil.Popen(command, env=os.environ | paths, stdout=subprocess.PIPE)
    peak = 0
    while steps and main.poll() is None:
        with suppress(psutil.Error):
            memory = [each.memory_full_info() for each in (main, *main.children(recursive=True))]
            peak = max(peak, sum(getattr(each, "pss", each.uss) for each in memory))
        time.sleep(0.3)
    printed = main.communicate()[0]
    if main.returncode:
        raise SystemExit(main.returncode)
    weights, decisions, seconds, cpu_seconds = json.loads(printed)
    return Result(weights, decisions, seconds, cpu_seconds, peak / 1e6)


def link_shards(tables: Path, work: Path, count: int) -> None:
    """Evenly spaced, since neighbouring shards hold alike games."""
    names = sorted(path.name for path in tables.glob("games/*.parquet"))
    if len(names) < count:
        raise SystemExit(f"{tables} has {len(names)} shards, and this needs {count}")
    for link in work.glob("tables/*/*"):
        link.unlink()
    for name in (names[(2 * n + 1) * len(names) // (2 * count)] for n in range(count)):
        for path in tables.glob(f"*/{name}"):
            (folder := work / "tables" / path.parent.name).mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(path.resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--beside", type=Path, metavar="INSTALL")
    parser.add_argument("--sizes", nargs="*", default=["64x2", "128x3"], metavar="WIDTHxDEPTH")
    parser.add_argument("--shards", type=int, default=4, help="For the speeds.")
    parser.add_argument("--games", type=int, nargs="*", default=[2000, 20000], help="For memory.")
    options = parser.parse_args()

    def show(label: str, jobs: int, result: Result) -> None:
        rate = result.decisions / result.seconds
        cells = label, f"{result.weights:,}", jobs, f"{result.decisions:,}", f"{rate:,.0f}"
        cpu = f"{1e6 * result.cpu_seconds / result.decisions:.0f}"
        print("|", " | ".join(map(str, (*cells, cpu))), "|", flush=True)

    with TemporaryDirectory() as scratch:
        link_shards(options.tables, work := Path(scratch), options.shards)
        print("| Policy | Weights | Jobs | Decisions | A second | Main process, CPU µs each |")
        print("|---|---|---|---|---|---|")
        if options.beside:
            show(options.beside.name, 1, measure(work, {"split": A_TENTH}, 1, 0, options.beside))
        for size in options.sizes:
            moves = dict(zip(("width", "depth"), map(int, size.split("x")), strict=True))
            for jobs in (1, 2):
                show(size, jobs, measure(work, {"split": A_TENTH, "moves": moves}, jobs))
        print("\n| Games | Peak MB, with two jobs |\n|---|---|")
        for games in options.games:
            link_shards(options.tables, work, games // GAMES_A_SHARD)
            print(
                f"| {games:,} | {measure(work, {}, 2, MEMORY_STEPS).megabytes:,.0f} |", flush=True
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--observe"]:
        observed_training(*sys.argv[2:])
    else:
        main()
