import pickle

import pytest

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.folders import OutputFolder


def test_its_own_files_are_replaced_and_removed_by_a_later_run(tmp_path):
    for text in ("first", "second"):
        OutputFolder(tmp_path / "out").write_text("games/一.html", text)
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    assert (moved / "games/一.html").read_text() == "second"
    OutputFolder(moved).remove("games/一.html")
    assert not (moved / "games/一.html").exists()


@pytest.mark.parametrize(("ours", "cause"), [(True, "has been changed"), (False, "not written by")])
def test_the_users_file_is_kept(tmp_path, ours, cause):
    folder = OutputFolder(tmp_path)
    if ours:
        folder.write_text("index.html", "ours")
    (tmp_path / "index.html").write_text("mine")
    for attempt in (folder.check, folder.remove, lambda name: folder.write_text(name, "new")):
        with pytest.raises(MachiyomiError, match=f"index.html .*{cause}"):
            attempt("index.html")
    assert [path.read_text() for path in tmp_path.glob("*index*")] == ["mine"]


def test_what_a_worker_wrote_counts(tmp_path):
    folder = OutputFolder(tmp_path)
    folder.write_text("a", "1")
    folder.check("a")
    pickle.loads(pickle.dumps(folder)).write_text("a", "2")
    folder.write_text("a", "3")
    assert (tmp_path / "a").read_text() == "3"


def test_a_file_of_the_first_release_is_backed_up_and_then_follows_the_rule(tmp_path):
    (tmp_path / "a").write_text("old")
    folder = OutputFolder(tmp_path, from_first_release=lambda _: True)
    folder.write_text("a", "new")
    assert (tmp_path / ".replaced/a").read_text() == "old"
    (tmp_path / "a").write_text("edited")
    with pytest.raises(MachiyomiError, match="has been changed"):
        folder.check("a")


def test_a_write_that_fails_leaves_the_file_replaceable(tmp_path):
    folder = OutputFolder(tmp_path)
    folder.write_text("a", "1")
    with pytest.raises(ZeroDivisionError), folder.replacing("a") as scratch:
        scratch.write_text(str(1 / 0))
    folder.write_text("a", "2")
    assert (tmp_path / "a").read_text() == "2"
