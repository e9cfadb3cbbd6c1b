import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from machiyomi.common.errors import MachiyomiError
from machiyomi.common.files import refuse_overwrite, replacing, write_text
from machiyomi.common.locks import owning


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "new folder" / "names.txt"
    write_text(path, "千早")

    def fail_halfway():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        fail_halfway()
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == "千早".encode()


def test_a_full_disk_is_reported_under_the_name_of_the_output(tmp_path):
    with pytest.raises(OSError, match="No space") as caught, replacing(tmp_path / "model.pt"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(tmp_path / "model.pt")


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(IsADirectoryError):
        write_text(tmp_path, "text")


@pytest.mark.posix
def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(pipe.read_bytes)
        write_text(pipe, "page")
        assert reader.result(10) == b"page"
    assert pipe.is_fifo()


@pytest.mark.posix
def test_redirected_standard_output_is_added_to(tmp_path):
    path = tmp_path / "out"
    path.write_text("before ")
    program = "from machiyomi.common.files import *; write_text(Path('/dev/stdout'), 'after')"
    with path.open("ab") as out:
        subprocess.run([sys.executable, "-c", program], stdout=out, check=True)
    assert path.read_text() == "before after"


@pytest.mark.posix
def test_a_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_text(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "text"


@pytest.mark.posix
def test_no_name_of_an_input_may_be_an_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = Path("logs/2024/a.xml")
    write_text(log, "log")
    Path("soft").symlink_to(log)
    Path("hard").hardlink_to(log)
    for folder, link, target in [("near", "a.xml", log), ("far", "year", log.parent)]:
        Path(folder).mkdir()
        Path(folder, "loop").symlink_to(".")
        Path(folder, link).symlink_to(target.absolute())
    refuse_overwrite(Path(__file__), ["near", "far"])
    for output, source in [
        (log, "near"),
        (log, "far"),
        ("far/year/a.xml", "far"),
        (log, log.absolute()),
        (log, "logs"),
        ("soft", log),
        ("soft", "logs"),
        ("hard", log),
    ]:
        with pytest.raises(MachiyomiError, match="is one of the inputs"):
            refuse_overwrite(Path(output), [None, "standard", "link" * 2000, source])


def test_a_new_file_or_an_earlier_output_may_lie_among_the_inputs(tmp_path):
    page = tmp_path / "review.html"
    refuse_overwrite(page, [tmp_path])
    write_text(page, "page")
    refuse_overwrite(page, [tmp_path], ours=lambda path: path.suffix == ".html")
    with pytest.raises(MachiyomiError):
        refuse_overwrite(page, [page], ours=lambda path: True)


def test_a_folder_has_one_owner_at_a_time(tmp_path):
    folder = tmp_path / "match"
    with owning(folder), pytest.raises(MachiyomiError, match="another command"), owning(folder):
        pass
    with owning(folder):
        assert folder.is_dir()
