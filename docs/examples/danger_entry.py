"""Trains a small danger model, and writes its predictions for `machiyomi evaluate`.

python danger_entry.py TRAINING_TABLES TEST_TABLES entry.parquet
"""

import sys

import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader

from machiyomi.models.datasets import DangerDataset

NAMES = DangerDataset.input_names


class Model(nn.Module):
    """Reads each tile with the three ranks either side."""

    def __init__(self):
        super().__init__()
        self.tiles = nn.Conv1d(len(NAMES["planes"]), 32, 7, padding=3)
        self.facts = nn.Linear(len(NAMES["facts"]), 32)
        self.kinds = nn.Parameter(torch.zeros(32, 36))
        self.out = nn.Conv1d(32, 1, 1)

    def forward(self, batch):
        hidden = self.tiles(batch["planes"]) + self.facts(batch["facts"])[..., None] + self.kinds
        return self.out(hidden.relu())[:, 0] - 2


def train(tables):
    model = Model()
    optimiser = torch.optim.AdamW(model.parameters(), 0.003)
    data = DangerDataset(tables, "training", against="riichi", batch_size=128, shuffle=True)
    for epoch in range(2):
        data.set_epoch(epoch)
        for batch in DataLoader(data, batch_size=None, num_workers=2):
            mask = batch["mask"]
            loss = nn.BCEWithLogitsLoss()(model(batch)[mask], batch["label"][mask])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return model


def predictions(model, tables):
    for batch in DangerDataset(tables, "all", against="riichi", batch_size=4096):
        row, tile = batch["mask"].nonzero().T
        keys = {key: batch[key][row] for key in ("game", "hand", "step", "seat", "opponent")}
        chance = model(batch).detach().sigmoid()[row, tile]
        yield pd.DataFrame({"task": "danger_riichi", **keys, "tile": tile, "prediction": chance})


if __name__ == "__main__":
    torch.manual_seed(0)
    training_tables, test_tables, out = sys.argv[1:]
    pd.concat(predictions(train(training_tables), test_tables)).to_parquet(out)
