"""MLflow runs: in a SQLite file by default, or wherever MLFLOW_TRACKING_URI points."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from machiyomi.game.errors import MachiyomiError

EXPERIMENT = "machiyomi"


@contextmanager
def tracked_run(name: str, store_dir: Path) -> Iterator[ModuleType]:
    """Yields the mlflow module with a run active. The local store is `store_dir/mlflow.db`."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("alembic").setLevel(logging.ERROR)
    server = os.environ.get("MLFLOW_TRACKING_URI")
    store_dir = store_dir.resolve()
    store_dir.mkdir(parents=True, exist_ok=True)
    uri = server or f"sqlite:///{store_dir / 'mlflow.db'}"
    mlflow.set_tracking_uri(uri)
    try:
        if mlflow.get_experiment_by_name(EXPERIMENT) is None:
            artefacts = None if server else (store_dir / "mlartifacts").as_uri()
            mlflow.create_experiment(EXPERIMENT, artefacts)
        experiment = mlflow.set_experiment(EXPERIMENT)
        with mlflow.start_run(experiment_id=experiment.experiment_id, run_name=name):
            yield mlflow
    except mlflow.MlflowException as error:
        raise MachiyomiError(f"MLflow: {str(error).splitlines()[0]}") from error
    finally:
        # MLflow exports the address it was given, which the next run would take for the user's.
        mlflow.set_tracking_uri(server)  # type: ignore[arg-type]
