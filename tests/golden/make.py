"""Writes `files/` from simulated games. It imports the internals of release 0.1.0 (e55cb04), so
run it with that release installed, and with that release's `tests/` on PYTHONPATH:

    python tests/golden/make.py

A later release never rewrites these files: they stand for what users have stored.
"""

import gzip
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import onnx
import probes
from onnx import numpy_helper
from probes import BUNDLES, FILES, MATCH, run
from sklearn.ensemble import ExtraTreesRegressor

from machiyomi.agent.bundle import PACKAGED, load_bundle, write_bundle
from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.arena import engine
from machiyomi.arena.play import play_game
from machiyomi.arena.servers import Dialect
from machiyomi.arena.simulate import VariedAgent
from machiyomi.crawler.store import open_store
from machiyomi.game.events import Rules
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.models.export import _forest_onnx
from support.games import clumped_wall
from support.servers import play_on, practice_server

NAMES = "Aki", "Beni", "千早", "Dai"
CARD = b"""# A bundle of feature version 2, for tests

The ensemble and the blend are those of release 0.1.0, rounded so that they pack small. The forests
are small imitations of its forests. The other models, the training record and the figures are those
of features-1.zip.
"""


def games():
    for seed in range(4):
        agents = [VariedAgent(f"{seed} {seat}") for seat in range(4)]
        yield play_game(agents, seed, Rules(winds=1 + (seed == 3)), NAMES)
    with patch.object(engine, "wall", clumped_wall):  # Kans, double rons, yakuman and aborts.
        for seed in range(6):
            agents = [RandomAgent(seed), VariedAgent(str(seed))] * 2
            yield play_game(agents, seed, Rules(winds=1), NAMES)


def write_store():
    with open_store(FILES / "logs.db", write=True) as store:
        for number, game in enumerate(games()):
            game_type = "00e1" if game.rules.winds == 1 else "00a9"
            log_id = f"20200101{number:02}gm-{game_type}-0000-{number:08}"
            store.add_ids([log_id])
            store.save_log(log_id, write_mjlog(game).encode())
        pending, failed = (f"2020010200gm-00a9-0000-0000000{letter}" for letter in "ab")
        store.add_ids([pending, failed])
        store.fail_log(failed, "HTTP 404")


def write_second_bundle():
    first, packaged = load_bundle(BUNDLES[1]), load_bundle()
    files = dict(sorted(first.files.items())) | {"README.md": CARD}
    for name, steps in (("danger", 1), ("blend", 4)):
        files[f"{name}.onnx"] = rounded(packaged.files[f"{name}.onnx"], steps)
    _, rows = probes.play_along(PACKAGED)
    for name in ("chi", "pon", "kan", "riichi"):
        inputs = rows["riichi" if name == "riichi" else "calls"]["inputs"]
        forest = ExtraTreesRegressor(12, max_features=3, max_leaf_nodes=24, random_state=0)
        forest.fit(inputs, packaged[name](inputs)[0][:, 0])
        files[f"{name}.onnx"] = _forest_onnx(forest)
    about = {
        key: first.manifest[key] for key in ("machiyomi_version", "data", "training", "metrics")
    }
    write_bundle(BUNDLES[2], files, about)


def rounded(content, steps):
    """Each large tensor keeps `steps` values to a standard deviation."""
    model = onnx.load_from_string(content)
    for tensor in model.graph.initializer:
        if (weights := numpy_helper.to_array(tensor)).size > 1000:
            step = 2 ** np.round(np.log2(weights.std() / steps))
            weights = (np.round(weights / step) * step + 0.0).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name))
    return model.SerializeToString()


def sample(arrays):
    """Rows from all through the games, and for each input a row in which it is at its largest."""
    size = len(next(iter(arrays.values())))
    chosen = set(np.linspace(0, size - 1, 24).astype(int))
    for name in {"planes", "facts", "candidates", "inputs"} & set(arrays):
        by_input = arrays[name]
        if by_input.ndim == 3:
            by_input = by_input.max(2 if name == "planes" else 1)
        for column in by_input.T:
            if column[sorted(chosen)].max() < column.max() / 2:
                chosen.add(column.argmax())
    return {name: array[sorted(chosen)] for name, array in arrays.items()}


def write_match(scratch):
    """One deal is stored. `resumed.json.gz` is the summary after a second."""
    shutil.copy(BUNDLES[2], scratch)
    run(*MATCH, "--games", 4, "--no-save-games", cwd=scratch)
    shutil.copytree(scratch / "match", FILES / "match", ignore=shutil.ignore_patterns("*.png"))
    save("resumed.json.gz", json.loads(run(*MATCH, "--games", 8, "--json", cwd=scratch)))


def write_record(scratch):
    with practice_server(Dialect.MJSONP, None) as (url, _):
        (result,) = play_on(url, GreedyAgent(), scratch)
    record = Path(result.record).read_bytes()
    (FILES / "record.jsonl").write_bytes(record)
    save("record-answers.json.gz", probes.bot_answers(record, "--bundle", BUNDLES[2]))


def save(name, content):
    text = json.dumps(content, indent=None if name.endswith(".gz") else 1).encode() + b"\n"
    (FILES / name).write_bytes(gzip.compress(text, mtime=0) if name.endswith(".gz") else text)


if __name__ == "__main__":
    shutil.rmtree(FILES, ignore_errors=True)
    FILES.mkdir()
    write_store()
    write_second_bundle()
    for version, bundle in BUNDLES.items():
        moves, rows = probes.play_along(bundle)
        save(f"moves-{version}.json.gz", moves)
        arrays = {
            f"{model}.{name}": array
            for model in rows
            for name, array in sample(rows[model]).items()
        }
        np.savez_compressed(FILES / f"models-{version}.npz", **arrays)
    run("extract", "logs.db", "--out", "tables", "--jobs", 1)
    with TemporaryDirectory() as folder:
        write_match(Path(folder))
        write_record(Path(folder))
    save("review.json.gz", probes.review())
    save("metrics.json.gz", probes.metrics())
    save("commands.json.gz", probes.commands())
    save("signatures.json.gz", probes.signatures())
    for lock in FILES.rglob("*lock"):
        lock.unlink()
