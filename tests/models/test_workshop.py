import pytest

from machiyomi.game.errors import MachiyomiError
from machiyomi.models.policy import Policy
from machiyomi.models.workshop import Workshop


@pytest.fixture
def workshop(tmp_path):
    workshop = Workshop(tmp_path)
    for stage, model in (("policy", Policy()), ("forests", {"chi": "a forest"})):
        workshop.store(stage, model, {"fingerprint": "f", "settings": {}})
    return workshop


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
@pytest.mark.parametrize(
    "name", ["policy/model.pt", "policy/record.json", "forests/forests.pickle"]
)
def test_a_damaged_file_is_named_and_deleting_it_has_it_trained_again(workshop, name, kept):
    path = workshop.folder / name
    assert workshop.has(path.parent.name, "f")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(MachiyomiError, match=f"{name}: damaged.*delete it"):
        workshop["policy" if path.parent.name == "policy" else "chi"]
    path.unlink()
    assert not workshop.has(path.parent.name, "f")


def test_storing_clears_what_a_killed_run_left(workshop):
    folder = workshop.folder / "policy"
    for name in ("checkpoint-f.pt", ".checkpoint-f.pt.12.tmp"):
        (folder / name).touch()
    workshop.store("policy", Policy(), {})
    assert {path.name for path in folder.iterdir()} == {"model.pt", "record.json"}
