import json
import random
import zipfile

import pytest

from machiyomi.agent import bundle as bundles
from machiyomi.agent.bundle import (
    CARD,
    MANIFEST,
    PLAYING_MODELS,
    BundleError,
    load_bundle,
    write_bundle,
)

FILES = {CARD: "# 千早".encode(), **{f"{name}.onnx": name.encode() * 20 for name in PLAYING_MODELS}}


@pytest.fixture
def path(tmp_path):
    write_bundle(tmp_path / "bundle.zip", FILES, {"metrics": {"auc": 0.5}})
    return tmp_path / "bundle.zip"


def rewrite(path, **changes):
    """With members replaced or, for None, left out. The manifest's checksums stay."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)


def refused(path, reason):
    with pytest.raises(BundleError, match=reason) as caught:
        load_bundle(path)
    (line,) = str(caught.value).splitlines()
    assert line.startswith(f"{path}: ")


def test_a_bundle_reads_back_and_is_always_the_same_bytes(path, tmp_path):
    bundle = load_bundle(str(path))
    assert (bundle.files, bundle.card) == (FILES, "# 千早")
    assert bundle.manifest["metrics"] == {"auc": 0.5}
    write_bundle(tmp_path / "again.zip", FILES, {"metrics": {"auc": 0.5}})
    assert (tmp_path / "again.zip").read_bytes() == path.read_bytes()


def test_it_is_loaded_once_until_the_file_changes(path):
    assert load_bundle(path) is load_bundle(path)
    write_bundle(path, FILES | {CARD: b"A newer and much longer card"}, {})
    assert load_bundle(path).card.startswith("A newer")


def test_the_packaged_bundle_starts_all_its_models():
    bundle = load_bundle()
    assert all(callable(bundle[name]) for name in PLAYING_MODELS)


def test_paths_that_hold_no_bundle(path):
    refused(path.with_name("absent.zip"), "No such file")
    refused(path.parent, "Is a directory")
    whole = path.read_bytes()
    for content in (b"", b"version https://git-lfs", whole[:-30], whole[: len(whole) // 2]):
        path.write_bytes(content)
        refused(path, "damaged, or not a bundle")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"policy.onnx": b"other weights"}, r"policy\.onnx fails its checksum"),
        ({"policy.onnx": None}, r"missing.*policy\.onnx"),
        ({MANIFEST: None}, r"missing.*manifest\.json"),
        ({MANIFEST: b"{"}, "damaged"),
        ({MANIFEST: b"[]"}, "damaged"),
        ({MANIFEST: b"\xff\xfe\xfd"}, "damaged"),
        ({MANIFEST: b"{}"}, "missing.*format_version"),
    ],
)
def test_a_changed_or_missing_member(path, changes, reason):
    rewrite(path, **changes)
    refused(path, reason)


def test_a_bundle_written_without_a_model(path):
    write_bundle(path, {name: FILES[name] for name in FILES if name != "kan.onnx"}, {})
    refused(path, r"missing.*kan\.onnx")


@pytest.mark.parametrize("what", ["format", "feature"])
@pytest.mark.parametrize("version", [0, 99, "1\n"])
def test_another_version(path, what, version):
    manifest = load_bundle(path).manifest | {f"{what}_version": version}
    rewrite(path, **{MANIFEST: json.dumps(manifest)})
    refused(path, f"has {what} version")


def test_a_zip_that_unpacks_to_too_much(path, monkeypatch):
    monkeypatch.setattr(bundles, "_LARGEST", 100)
    refused(path, "unpacks to over")


def test_a_model_that_does_not_start(path):
    with pytest.raises(BundleError, match=r"cannot load policy\.onnx: [^\n]+$"):
        load_bundle(path)["policy"]


def test_any_damaged_byte_is_harmless_or_gets_one_line(path):
    chance, whole, reasons = random.Random(0), path.read_bytes(), []
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= chance.randrange(1, 256)
        (copy := path.with_name(f"{place}.zip")).write_bytes(damaged)
        try:
            assert load_bundle(copy).files == FILES
        except BundleError as error:
            reasons.append(str(error))
    assert len(reasons) > len(whole) / 2
    assert [each for each in reasons if "\n" in each or each.endswith("None")] == []


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_damage_to_a_repacked_bundle_has_a_cause(path, method):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr(MANIFEST, bytes(range(256)))
    damaged = bytearray(path.read_bytes())
    damaged[52:60] = b"\xff" * 8
    path.write_bytes(damaged)
    refused(path, "Invalid data stream|Corrupt input data")
