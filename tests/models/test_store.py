import pytest

from machiyomi.common.errors import MachiyomiError
from machiyomi.features.inputs.version import FEATURE_VERSION
from machiyomi.models.networks.reader import Reader
from machiyomi.models.training.store import ModelStore


@pytest.fixture
def store(tmp_path):
    store = ModelStore(tmp_path)
    for stage, model in (("reader", Reader()), ("forests", {"chi": "a forest"})):
        store.save(
            stage, model, {"fingerprint": "f", "settings": {}, "feature_version": FEATURE_VERSION}
        )
    return store


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
@pytest.mark.parametrize(
    "name", ["reader/model.pt", "reader/record.json", "forests/forests.pickle"]
)
def test_a_damaged_file_is_named_and_deleting_it_has_it_trained_again(store, name, kept):
    path = store.folder / name
    assert store.has(path.parent.name, "f")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(MachiyomiError, match=f"{name}: damaged.*delete it"):
        store["reader" if path.parent.name == "reader" else "chi"]
    path.unlink()
    assert not store.has(path.parent.name, "f")


def test_storing_clears_what_a_killed_run_left(store):
    folder = store.folder / "reader"
    for name in ("checkpoint-f.pt", ".checkpoint-f.pt.12.tmp"):
        (folder / name).touch()
    store.save("reader", Reader(), {})
    assert {path.name for path in folder.iterdir()} == {"model.pt", "record.json", "untracked"}
