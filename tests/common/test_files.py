import pytest

from machiyomi.common.files import replacing, write_text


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
