"""Writes every task's rows, with their labels and a bundle's predictions: a Parquet file a task."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from machiyomi.agent.bundle import load_bundle
from machiyomi.common.folders import OutputFolder
from machiyomi.common.progress import progress
from machiyomi.common.workers import Mapper
from machiyomi.models.evaluation.overlap import games_learnt_from
from machiyomi.models.evaluation.rows import TASK_NAMES
from machiyomi.models.evaluation.scoring import BUNDLE, predicted, scored_pieces
from machiyomi.models.training.corpus import Piece

SCHEMA = pa.schema(
    {
        "task": pa.string(),
        "game": pa.int64(),
        **dict.fromkeys(("hand", "step"), pa.int16()),
        **dict.fromkeys(("seat", "opponent", "tile"), pa.int8()),
        **dict.fromkeys(("label", "prediction"), pa.float32()),
    }
)
_FILES = {task: f"{task}.parquet" for task in TASK_NAMES}


def prediction_folder(out: Path) -> OutputFolder:
    """Fails at once if it holds predictions that are the user's."""
    folder = OutputFolder(out, from_first_release=_as_first_written)
    folder.check(*_FILES.values())
    return folder


def _as_first_written(path: Path) -> bool:
    """Saving a file again changes its compression or adds pandas' notes, unless care is taken."""
    try:
        with pq.ParquetFile(path) as file:
            schema, column = file.schema_arrow, file.metadata.row_group(0).column(0)
            return bool(schema == SCHEMA and not schema.metadata and column.compression == "ZSTD")
    except (pa.ArrowException, OSError, IndexError):
        return False


def write_predictions(
    bundle: Path, tables: Path, buckets: range, out: Path, mapper: Mapper = map
) -> dict[Path, int]:
    """The files written, and the rows in each."""
    pieces, folder = scored_pieces(tables, buckets), prediction_folder(out)
    games_learnt_from(load_bundle(bundle), pieces)
    writers: dict[str, pq.ParquetWriter] = {}
    sizes: dict[Path, int] = {}
    with ExitStack() as stack:
        results = mapper(partial(_columns, bundle), pieces)
        for tasks in progress(results, "predict: batches of games", len(pieces)):
            for task, table in tasks.items():
                if task not in writers:
                    scratch = stack.enter_context(folder.replacing(_FILES[task]))
                    file = stack.enter_context(scratch.open("wb"))
                    writer = pq.ParquetWriter(file, SCHEMA, compression="zstd")
                    writers[task] = stack.enter_context(writer)
                names = pa.repeat(task, len(table))
                writers[task].write_table(table.add_column(0, "task", names).cast(SCHEMA))
                path = out / _FILES[task]
                sizes[path] = sizes.get(path, 0) + len(table)
    # The folder reads as one table, so another bundle's rows must not stay in it.
    for task in _FILES.keys() - writers.keys():
        folder.remove(_FILES[task])
    return sizes


def _columns(bundle: Path, piece: Piece) -> dict[str, pa.Table]:
    rows, predictions, _ = predicted({BUNDLE: bundle}, piece.read())
    return {
        task: pa.table(
            rows[task].keys()
            | {"label": rows[task].label.astype(np.float32), "prediction": models[BUNDLE]}
        )
        for task, models in predictions.items()
    }
