"""The datasets, `predict` and `evaluate --predictions`, which must agree on every row."""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from golden.probes import BUNDLES, FILES, run
from torch.utils.data import DataLoader

from machiyomi.agent.bundle import load_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.models import datasets
from machiyomi.models.datasets import Split
from machiyomi.models.evaluation.entry import opened_entry
from machiyomi.models.evaluation.metrics import Tally
from machiyomi.models.evaluation.predictions import prediction_folder, write_predictions
from machiyomi.models.evaluation.scoring import evaluate
from machiyomi.models.recipe import Context
from machiyomi.models.recipes import moves
from machiyomi.models.training import corpus

DOCS = Path(__file__).parents[2] / "docs"
TABLES, KEYS = FILES / "tables", ["task", "game", "hand", "step", "seat", "opponent", "tile"]
THREE_GAMES = range(pd.read_parquet(TABLES / "games").bucket.sort_values().iloc[2] + 1)
OPTIONS = {"split": Split(test=THREE_GAMES.stop, blend=0, decisions=0), "bundle": BUNDLES[2]}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    out = tmp_path_factory.mktemp("rows")
    prediction_folder(out).write_text("placement.parquet", "of another bundle")
    write_predictions(BUNDLES[2], TABLES, THREE_GAMES, out)
    return pd.read_parquet(out)


def as_rows(batch):
    """As docs/research.md says that examples become rows."""
    label = batch["label"]
    columns = {name: np.asarray(batch[name]) for name in KEYS if name in batch}
    if "mask" not in batch:
        return pd.DataFrame(columns | {"label": label})
    row, slot = batch["mask"].nonzero().T.numpy()
    tile = columns.pop("tile")[row, slot] if "tile" in batch else slot
    label = label[row, slot] if label.ndim == 2 else (label[row].numpy() == slot) * 1.0
    return pd.DataFrame({k: v[row] for k, v in columns.items()} | {"tile": tile, "label": label})


@pytest.mark.parametrize(
    ("name", "tasks"),
    [
        ("Danger", ["danger_riichi", "deal_in_open", "deal_in_closed"]),
        ("Tenpai", ["tenpai_open", "tenpai_closed"]),
        ("Discard", ["discard"]),
        ("Call", ["chi", "pon", "kan"]),
        ("Riichi", ["riichi"]),
    ],
)
def test_a_dataset_holds_the_rows_that_are_scored(rows, name, tasks):
    data = getattr(datasets, f"{name}Dataset")(TABLES, "test", batch_size=500, **OPTIONS)
    batches = list(data)
    assert {len(batch["label"]) for batch in batches[:-1]} <= {500}
    for array, names in data.input_names.items():
        assert batches[0][array].shape[-2 if array == "planes" else -1] == len(set(names))
        assert batches[0][array].dtype == torch.float32
    found = pd.concat(map(as_rows, batches))
    keys = [key for key in KEYS if key in found]
    ours, scored = (x.groupby(keys).label.sum() for x in (found, rows[rows.task.isin(tasks)]))
    assert ours.sum() > 0
    assert ours.to_dict() == scored.to_dict()


def test_the_move_dataset_holds_what_the_policy_learns_from(monkeypatch):
    monkeypatch.setattr("machiyomi.models.decisions._BLIND_SHARE", -1)
    monkeypatch.setattr(moves, "drawn", lambda rows, *_: rows)
    batch = next(iter(datasets.MoveDataset(TABLES, "test", batch_size=100, **OPTIONS)))
    shard = corpus.pieces_of(TABLES, THREE_GAMES)[0].read()
    context = Context(moves.RECIPE.quick, 0, load_bundle(BUNDLES[2]))
    learnt = next(iter(moves.dataset(context, shard, np.random.default_rng(0))[1]))
    for name, theirs in {"after": "after", "move": "move", "label": "chosen"}.items():
        ours = batch[name][batch["mask"]].numpy()
        assert ours == pytest.approx(learnt[theirs][: len(ours)].astype(float), abs=1e-6)
    assert batch["facts"].numpy() == pytest.approx(learnt["facts"][:100], abs=1e-6)
    assert batch["label"].any(1).all()
    for array, names in datasets.MoveDataset.input_names.items():
        assert batch[array].shape[-1] == len(names)


def test_an_input_is_where_its_name_says():
    data = datasets.DangerDataset(TABLES, "all", against="riichi", batch_size=200)
    batch, names = next(iter(data)), data.input_names
    assert batch["facts"][:, names["facts"].index("riichi")].all()
    held, safe = (batch["planes"][:, names["planes"].index(name)] > 0 for name in ("held", "safe"))
    assert torch.equal(batch["mask"], held & ~safe)


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_workers_share_out_the_examples_in_a_new_order_each_epoch(monkeypatch):
    def examples(loader):
        keys = ([batch[key].tolist() for key in KEYS[1:5]] for batch in loader)
        return [row for batch in keys for row in zip(*batch, strict=True)]

    monkeypatch.setattr(corpus, "_GAMES_A_PIECE", 3)
    data = datasets.RiichiDataset(TABLES, "all", shuffle=True, bundle=BUNDLES[2])
    alone = examples(DataLoader(data, 16))
    loader = DataLoader(data, 16, num_workers=2, persistent_workers=True)
    first = examples(loader)
    data.set_epoch(1)
    second = examples(loader)
    assert first != second
    assert sorted(first) == sorted(second) == sorted(set(alone))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"part": "train"}, "unknown part 'train'; choose from training"),
        ({"against": "dama"}, "against must be riichi, open or closed"),
        ({"batch_size": 0}, "at least 1"),
        ({"batch_size": 2.5}, "a whole number as the batch size"),
        ({"seed": None}, "a whole number as the seed"),
        ({"split": "test"}, "expected a Split"),
        ({"bundle": 3}, "the path of a bundle"),
        ({"split": Split(test=99)}, "does not fit"),
        ({"part": "test", "split": Split(test=0)}, "no game is in the test part"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(MachiyomiError, match=cause):
        datasets.DangerDataset(TABLES, **arguments)


def test_the_bundles_own_predictions_differ_by_nothing_in_any_order_and_any_pieces(
    rows, tmp_path, monkeypatch
):
    monkeypatch.setattr(corpus, "_GAMES_A_PIECE", 1)
    worse = rows.assign(prediction=rows.prediction.where(rows.task != "tenpai_open", 0.5))
    worse.sample(frac=1, random_state=0).to_parquet(tmp_path / "entry.parquet")
    tasks = evaluate(BUNDLES[2], TABLES, THREE_GAMES, predictions=[tmp_path / "entry.parquet"])
    differences = {task: x["differences"]["predictions"] for task, x in tasks["tasks"].items()}
    ours = tasks["tasks"]["tenpai_open"]["models"]["bundle"]["log_loss"]["value"]
    gap = differences.pop("tenpai_open")["log_loss"]
    assert gap["value"] == pytest.approx(ours - np.log(2), abs=1e-5)
    assert set(differences) == set(rows.task) - {"tenpai_open"}
    for metrics in differences.values():
        assert max(abs(each["value"] or 0) for each in metrics.values()) < 1e-4


def test_a_first_chance_is_a_seats_first_in_its_hand(rows):
    chances = pd.read_parquet(TABLES / "riichi").sort_values("step")
    first = chances.drop_duplicates(["game", "hand", "seat"]).query("online and not preempted")
    first = first[first.game.isin(rows.game)]
    scored = rows[rows.task == "riichi_first"]
    assert sorted(scored[KEYS[1:5]].values.tolist()) == sorted(first[KEYS[1:5]].values.tolist())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x: x[3:], "chi: 3 missing and 0 repeated, of"),
        (lambda x: pd.concat([x[1:], x[-2:]]), "chi: 1 missing and 2 repeated"),
        (lambda x: x.assign(step=-x.step), r"missing.*of its rows are not among those scored"),
        (lambda x: x[:0], "no rows"),
        (lambda x: x.assign(prediction=np.nan), "must be chances, from 0 to 1, not nan"),
        (lambda x: x.assign(prediction=-2.5), "must be chances, from 0 to 1, not -2.5"),
        (lambda x: x.assign(prediction="high"), "`prediction` must hold numbers"),
        (lambda x: x.assign(game=x.game * 1.0), "`game` is stored as floats"),
        (lambda x: x.assign(task="chii"), "unknown task 'chii'"),
        (lambda x: x.drop(columns="tile"), "chi needs the column tile"),
        (lambda x: x.drop(columns="task"), "needs a column `task`"),
    ],
)
def test_bad_predictions_are_refused_with_the_file_and_the_cause(rows, tmp_path, change, cause):
    change(rows[rows.task == "chi"]).to_parquet(path := tmp_path / "entry.parquet")
    entry = opened_entry([path], corpus.pieces_of(TABLES, THREE_GAMES))
    with pytest.raises(MachiyomiError, match=f"entry.parquet: .*{cause}"), entry:
        pass


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_the_example_enters_the_benchmark(tmp_path, monkeypatch):
    example = DOCS / "examples/danger_entry.py"
    run("simulate", "--games", 2, "--out", "logs", "--jobs", 1, cwd=tmp_path)
    run("extract", "logs", "--out", "tables", "--jobs", 1, cwd=tmp_path)
    entry = tmp_path / "entry.parquet"
    monkeypatch.setattr(sys, "argv", ["", str(TABLES), str(tmp_path / "tables"), str(entry)])
    runpy.run_path(str(example), run_name="__main__")
    printed = run("evaluate", "logs", "--predictions", entry, "--json", "--jobs", 1, cwd=tmp_path)
    danger = json.loads(printed)["tasks"]["danger_riichi"]
    assert danger["rows"] == len(pd.read_parquet(entry))
    assert danger["differences"]["predictions"]["log_loss"]["value"] is not None


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_the_guides_first_lines_run(capsys):
    guide = (DOCS / "research.md").read_text(encoding="utf-8")
    code = guide.split("```python\n")[1].split("```")[0]
    exec(code.replace('"data/work/tables"', repr(str(TABLES))), {})
    assert capsys.readouterr().out.startswith("torch.Size([256, 36]) tensor(0.0")


def test_memory_is_flat_as_pieces_are_small_and_sums_have_one_size(monkeypatch):
    monkeypatch.setattr(corpus, "_GAMES_A_PIECE", 2)
    pieces, games = corpus.pieces_of(TABLES, range(100)), pd.read_parquet(TABLES / "games").game
    assert sorted(np.concatenate([piece.games for piece in pieces])) == sorted(games)
    for buckets in (piece.read().games["bucket"] for piece in pieces):
        assert (buckets > buckets.min()).sum() < 2
    tally, sizes = Tally(), set()
    for rows in (10, 10_000):
        tally.chances(
            "task", "model", np.arange(rows) % 200, np.linspace(0, 1, rows), np.ones(rows, bool)
        )
        sizes.add(sum(sums.nbytes for sums in tally.sums.values()))
    assert len(sizes) == 1
