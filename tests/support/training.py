"""A small corpus and a way to train on it, which worker processes can import too."""

import socket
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
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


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
