"""One process of a data-parallel run: `rank.py FOLDER` under torchrun's variables.

At its first launch it trains once unbroken, and is killed in a second training. At the next
launch it resumes that one.
"""

import hashlib
import os
import sys
from dataclasses import replace
from pathlib import Path

import torch

from machiyomi.common.errors import MachiyomiError
from machiyomi.models.training import trainer
from machiyomi.models.training.corpus import Corpus
from machiyomi.models.training.ranks import joined
from support.training import SETTINGS, SPLIT, train

KILLED_AFTER, KILLED = 5, 9


def main(folder):
    with joined("cpu") as (ranks, _):
        seen = []

        def run(name, before_step):
            half, hardware = (
                replace(SETTINGS, batch=SETTINGS.batch // 2),
                trainer.Hardware(ranks=ranks),
            )
            corpus = Corpus(folder, SPLIT)
            network, curve = train(corpus, folder / f"{name}.pt", half, hardware, before_step)
            result = {"weights": network.state_dict(), "curve": curve, "seen": seen}
            torch.save(result, folder / f"{name}-{ranks.rank}.result")

        def note(batch):
            rivers = batch["planes"][:, :4].contiguous()
            seen.append([hashlib.sha256(each.numpy()).hexdigest() for each in rivers])

        def die(batch):
            seen.append(None)
            if len(seen) > KILLED_AFTER:
                os._exit(KILLED)

        if (folder / "broken.pt").exists():
            run("broken", note)
        else:
            run("unbroken", note)
            seen.clear()
            trainer._CHECKPOINT_SECONDS = 0
            run("broken", die if ranks.rank else None)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except MachiyomiError as error:
        sys.exit(str(error))
