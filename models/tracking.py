"""MLflow runs: in a SQLite file by default, or wherever MLFLOW_TRACKING_URI points."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import ModuleType

from machiyomi.common.errors import MachiyomiError

EXPERIMENT = "machiyomi"


@contextmanager
def tracked_run(name: str, store_dir: Path) -> Iterator[ModuleType]:
    """Yields the mlflow module with a run active. The local store is `store_dir/mlflow.db`."""
    with _connected(store_dir) as mlflow, mlflow.start_run(run_name=name):
        yield mlflow


def check_tracking(store_dir: Path) -> None:
    """Fail before a long training rather than after it."""
    with _connected(store_dir):
        pass


@contextmanager
def _connected(store_dir: Path) -> Iterator[ModuleType]:
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    import mlflow
    from sqlalchemy import URL
    from sqlalchemy.exc import DBAPIError

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("alembic").setLevel(logging.ERROR)
    server = os.environ.get("MLFLOW_TRACKING_URI")
    store_dir.mkdir(parents=True, exist_ok=True)
    store = store_dir.resolve() / "mlflow.db"
    artefacts = None if server else store.with_name("mlartifacts").as_uri()
    mlflow.set_tracking_uri(server or str(URL.create("sqlite", database=str(store))))
    # MLflow makes its tables in many steps, and cannot go on from a store that was left half made.
    unfinished = store.with_name("mlflow.db.unfinished")
    if not server and (unfinished.exists() or not store.exists()):
        unfinished.touch()
        store.write_bytes(b"")
    try:
        experiment = mlflow.get_experiment_by_name(EXPERIMENT)
        if experiment is None:
            mlflow.create_experiment(EXPERIMENT, artefacts)
        elif artefacts and experiment.artifact_location != artefacts:
            _relocate(store, artefacts)
        mlflow.set_experiment(EXPERIMENT)
        if not server:
            unfinished.unlink(missing_ok=True)
        yield mlflow
    except (mlflow.MlflowException, DBAPIError, sqlite3.Error) as error:
        place = "MLFLOW_TRACKING_URI" if server else store
        raise MachiyomiError(f"{place}: MLflow: {str(error).splitlines()[0].strip()}") from error
    finally:
        # MLflow exports the address it was given, which the next run would take for the user's.
        mlflow.set_tracking_uri(server)  # type: ignore[arg-type]


def _relocate(store: Path, artefacts: str) -> None:
    """A moved or copied folder would write to its old place, and MLflow has no call for this."""
    with closing(sqlite3.connect(store)) as database, database:
        update = "UPDATE experiments SET artifact_location = ? WHERE name = ?"
        database.execute(update, (artefacts, EXPERIMENT))
