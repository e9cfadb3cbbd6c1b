import shutil

import pytest

from machiyomi.common.errors import MachiyomiError
from machiyomi.models.tracking import check_tracking, tracked_run


@pytest.fixture(autouse=True)
def _local_store(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


def test_a_folder_keeps_its_own_runs_whatever_its_name_and_once_copied(tmp_path):
    first, copy = tmp_path / "対局? %41#", tmp_path / "copy"
    with tracked_run("first", first) as mlflow:
        mlflow.log_text("", "first.txt")
    shutil.copytree(first, copy)
    with tracked_run("second", copy) as mlflow:
        mlflow.log_text("", "second.txt")
        assert len(mlflow.search_runs(output_format="list")) == 2
    assert set(tmp_path.iterdir()) == {first, copy}
    assert [path.name for path in first.rglob("*.txt")] == ["first.txt"]
    assert list(copy.rglob("second.txt"))


def test_a_damaged_store_is_named(tmp_path):
    (tmp_path / "mlflow.db").write_text("not a database" * 100)
    with pytest.raises(MachiyomiError, match=r"mlflow\.db: MLflow: .*not a database$"):
        check_tracking(tmp_path)


@pytest.mark.posix
def test_a_full_disk_is_named_and_the_next_command_goes_on(tmp_path):
    import resource

    first, copy = tmp_path / "first", tmp_path / "copy"
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for folder in (first, copy):
        if folder == copy:
            shutil.copytree(first, copy)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000 if folder == first else 1000, limits[1]))
        try:
            with pytest.raises(MachiyomiError, match=r"mlflow\.db: MLflow: .*(I/O error|full)"):
                check_tracking(folder)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        with tracked_run("run", folder) as mlflow:
            mlflow.log_text("", f"{folder.name}.txt")
        assert list(folder.rglob(f"{folder.name}.txt"))
