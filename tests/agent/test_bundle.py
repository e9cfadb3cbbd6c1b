import hashlib
import json
import random
import zipfile

import numpy as np
import onnx
import pytest
from golden.probes import BUNDLES
from golden.probes import FILES as GOLDEN

from machiyomi.agent import bundle as bundles
from machiyomi.agent.bundle import (
    BASELINES,
    CARD,
    MANIFEST,
    BundleError,
    load_bundle,
    playing_models,
    write_bundle,
)
from machiyomi.agent.legacy import discards
from machiyomi.agent.legacy.input_names import computed_names
from machiyomi.features.inputs.names import INPUT_NAMES, named_axis

FILES = {
    CARD: "# 千早".encode(),
    **{
        name: name.encode() * 20 for name in (*BASELINES, *(f"{x}.onnx" for x in playing_models(2)))
    },
}
ABOUT = {"feature_version": 2, "inputs": {}}


@pytest.fixture
def path(tmp_path, monkeypatch):
    """An archive whose models are only bytes, and so are never started."""
    monkeypatch.setattr(bundles.Bundle, "start", lambda _: None)
    write_bundle(tmp_path / "bundle.zip", FILES, ABOUT | {"metrics": {"auc": 0.5}})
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
    write_bundle(tmp_path / "again.zip", FILES, ABOUT | {"metrics": {"auc": 0.5}})
    assert (tmp_path / "again.zip").read_bytes() == path.read_bytes()


def test_it_is_loaded_once_until_the_file_changes(path):
    assert load_bundle(path) is load_bundle(path)
    write_bundle(path, FILES | {CARD: b"A newer and much longer card"}, ABOUT)
    assert load_bundle(path).card.startswith("A newer")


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


@pytest.mark.parametrize("left_out", ["kan.onnx", *BASELINES, CARD])
def test_a_bundle_written_without_a_part(path, left_out):
    write_bundle(path, {name: FILES[name] for name in FILES if name != left_out}, ABOUT)
    refused(path, f"missing.*{left_out}")


@pytest.mark.parametrize("what", ["format", "feature"])
@pytest.mark.parametrize("version", [0, 99, "1\n", True])
def test_another_version(path, what, version):
    manifest = load_bundle(path).manifest | {f"{what}_version": version}
    rewrite(path, **{MANIFEST: json.dumps(manifest)})
    refused(path, f"has {what} version")


def test_a_zip_that_unpacks_to_too_much(path, monkeypatch):
    monkeypatch.setattr(bundles, "_LARGEST", 100)
    refused(path, "unpacks to over")


def remade(folder, version=2, files=None, **about):
    """A copy of a real bundle, with sound checksums. Deflating it would take seconds."""
    bundle = load_bundle(BUNDLES[version])
    members = {**bundle.files, **(files or {})}
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
    manifest = bundle.manifest | {"inputs": bundle.inputs, "checksums": checksums} | about
    with zipfile.ZipFile(folder / "remade.zip", "w") as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return folder / "remade.zip"


def test_a_model_that_does_not_start(tmp_path):
    refused(remade(tmp_path, files={"policy.onnx": b"policy"}), r"cannot load policy\.onnx")


@pytest.mark.parametrize(
    ("version", "about", "reason"),
    [
        (
            2,
            {"feature_version": 1},
            "takes 21 planes, .* version 1 has 15",
        ),
        (1, {"feature_version": 2, "inputs": {}}, "takes 15 planes, .* version 2 has 21"),
        (2, {"inputs": {"riichi": {"inputs": ["han"]}}}, "riichi.onnx does not fit.* 47 inputs"),
        (2, {"inputs": {"riichi": {"inputs": ["luck"] * 47}}}, "trained on the input 'luck'"),
        (2, {"inputs": {"riichi": 5}}, "damaged"),
        (2, {"inputs": []}, "damaged"),
    ],
)
def test_models_that_do_not_fit_the_manifest(tmp_path, version, about, reason):
    refused(remade(tmp_path, version, **about), reason)


@pytest.mark.parametrize(
    ("name", "other"),
    [("chi", "riichi"), ("danger", "blend"), ("reader", "danger"), ("baselines", "policy")],
)
def test_one_model_in_the_place_of_another(tmp_path, name, other):
    files = {f"{name}.onnx": load_bundle(BUNDLES[2]).files[f"{other}.onnx"]}
    refused(remade(tmp_path, files=files), f"{name}.onnx does not fit the manifest")


def test_a_blend_of_another_ensemble(tmp_path):
    blend = onnx.load_model_from_string(load_bundle(BUNDLES[2]).files["blend.onnx"])
    blend.graph.input[2].type.tensor_type.shape.dim[1].dim_value = 3
    path = remade(tmp_path, files={"blend.onnx": blend.SerializeToString()})
    refused(path, r"5 members, and blend\.onnx takes 3")


@pytest.mark.parametrize(("model", "array"), [("danger", "planes"), ("policy", "candidates")])
def test_a_new_input_leaves_earlier_bundles_answering_alike(tmp_path, monkeypatch, model, array):
    with np.load(GOLDEN / "models-2.npz") as file:
        given = {name: file[f"{model}.{name}"] for name in computed_names(model)}
    given |= {"kinds": given["kinds"].astype(np.int64)} if model == "policy" else {}
    before = load_bundle(BUNDLES[2])[model](*given.values())[0]
    unnamed = remade(tmp_path, inputs={})
    names = discards.NAMES if model == "policy" else INPUT_NAMES[model]
    monkeypatch.setitem(names, array, (*names[array][:3], "new", *names[array][3:]))
    given[array] = np.insert(given[array], 3, 7, named_axis(model, array))
    assert np.array_equal(load_bundle(unnamed)[model](*given.values())[0], before)


def test_the_manifest_names_the_inputs(tmp_path):
    write_bundle(tmp_path / "new.zip", FILES, {})
    with zipfile.ZipFile(tmp_path / "new.zip") as archive:
        inputs = json.loads(archive.read(MANIFEST))["inputs"]
    assert inputs["danger"]["planes"][:2] == ["unseen", "safe"]
    for arrays in inputs.values():
        assert all(len(set(names)) == len(names) for names in arrays.values())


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
