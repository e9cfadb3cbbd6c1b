"""A small corpus and a way to train on it, which worker processes can import too."""

import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import torch

from machiyomi.features.tables.extraction import TableBuilder
from machiyomi.models.recipe import Context
from machiyomi.models.recipes.reader import RECIPE
from machiyomi.models.settings import Fit, Split
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.loader import compute_alike
from machiyomi.models.training.trainer import Hardware, Trainer
from machiyomi.pipeline.extract.shards import encode
from support.games import simulated_games

SETTINGS = Fit(epochs=2, batch=16, learning_rate=0.01, patience=12)
SPLIT = Split(test=1, validation=30, blend=1, decisions=1)
ONE_PROCESS = Hardware()


def two_processes(*arguments, cwd=None):
    """Runs a module as torchrun would, on loopback. Gives each process's stderr and exit code."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    shared = os.environ | {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "WORLD_SIZE": "2",
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), os.environ["PYTHONPATH"]]),
    }
    command = [sys.executable, "-m", *map(str, arguments)]
    options = {"cwd": cwd, "stderr": subprocess.PIPE, "text": True}
    ranks = [subprocess.Popen(command, env=shared | {"RANK": rank}, **options) for rank in "01"]
    try:
        return [(each.communicate(timeout=1200)[1], each.returncode) for each in ranks]
    finally:
        for each in ranks:
            each.kill()


def small_corpus(folder: Path) -> Corpus:
    """Eight games in three shards of unequal size."""
    games = simulated_games(8)
    for number, some in enumerate((games[:1], games[1:4], games[4:])):
        builder = TableBuilder()
        for game in some:
            builder.add(game, "")
        for name, table in builder.tables().items():
            (folder / name).mkdir(exist_ok=True)
            (folder / name / f"shard-{number}.parquet").write_bytes(encode(table))
    return Corpus(folder, SPLIT)


def train(corpus, checkpoint, settings=SETTINGS, hardware=ONE_PROCESS, before_step=None, **changes):
    """An LSTM and its curve. `before_step` is given each batch that is learnt from."""
    compute_alike()
    torch.manual_seed(0)
    task = RECIPE.task(Context(settings, 0, {}), changes.pop("network", None))

    def loss(batch):
        if before_step and torch.is_grad_enabled():
            before_step(batch)
        return task.loss(batch)

    try:
        trainer = Trainer(
            replace(task, loss=loss, **changes), corpus, settings, 0, checkpoint, hardware
        )
        return task.network, trainer.fit()
    finally:
        torch.set_flush_denormal(False)


def same_weights(first, second):
    return all(map(torch.equal, first.parameters(), second.parameters()))
