"""The bundle: one zip of ONNX models, a manifest and a model card. See docs/bundle.md."""

import hashlib
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import onnxruntime

from machiyomi.agent import costs, mixture
from machiyomi.agent.legacy.input_names import computed_names, released_names
from machiyomi.agent.legacy.joint_graph import policy_of
from machiyomi.common.errors import require_type
from machiyomi.common.files import replacing
from machiyomi.features.arrays import Array
from machiyomi.features.inputs.names import INPUT_NAMES, InputNames, named_axis, selection
from machiyomi.features.inputs.version import FEATURE_VERSION, KNOWN_FEATURE_VERSIONS
from machiyomi.game.errors import MachiyomiError

FORMAT_VERSION = 1
PACKAGED = Path(__file__).with_name("bundle.zip")
MANIFEST, CARD = "manifest.json", "README.md"
BASELINES = ("baselines.onnx", "baselines.json")
_LARGEST = 1 << 30
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(AttributeError, IndexError, RuntimeError, TypeError, ValueError),
)

Model: TypeAlias = Callable[..., list[Array]]


def playing_models(feature_version: int) -> tuple[str, ...]:
    earlier = {1: ("policy",), 2: ("policy",), 3: ("moves", "placement")}
    deciders = earlier.get(feature_version, ("moves", "outcomes", "placement"))
    return "danger", "reader", "blend", *deciders, "chi", "pon", "kan", "riichi"


class Models(Protocol):
    """Models by name: a bundle's, or the trainers' own."""

    def __getitem__(self, name: str) -> Model: ...


def in_batches(model: Model, *arrays: Array, most: int = 256) -> list[Array]:
    """`model(*arrays)`, with each row's outputs the same to the bit whatever rows it comes with.

    ONNX Runtime multiplies four rows at a time, and sums in another order for those left over.
    So the last row is repeated up to a multiple of four, which `most` must be too.
    """
    size = len(arrays[0])
    if size % 4:
        rows = np.arange(size + -size % 4)
        arrays = tuple(array.take(rows, 0, mode="clip") for array in arrays)
    if size <= most:
        return [output[:size] for output in model(*arrays)]
    parts = [model(*(array[at : at + most] for array in arrays)) for at in range(0, size, most)]
    return [np.concatenate(outputs)[:size] for outputs in zip(*parts, strict=True)]


class BundleError(MachiyomiError):
    """A bundle that is missing, damaged, or made for another version."""


class Bundle:
    """Its models take the arrays that the present code computes, whichever they were trained on."""

    def __init__(self, path: Path, manifest: dict[str, Any], files: Mapping[str, bytes]) -> None:
        self.path = path
        self.manifest = manifest
        self.files = files
        self._models: dict[str, Model] = {}

    @property
    def card(self) -> str:
        return self.files[CARD].decode()

    @property
    def has_values(self) -> bool:
        """Feature versions 1 and 2 only imitate."""
        return bool(self.manifest["feature_version"] >= 3)

    def require_values(self, purpose: str) -> None:
        if not self.has_values:
            raise BundleError(
                f"{self.path}: a bundle of feature version 1 or 2 values no moves, and {purpose} "
                "needs that; use the packaged bundle, or train a new one"
            )

    @cached_property
    def inputs(self) -> dict[str, InputNames]:
        """By model: the names of the inputs that it was trained on."""
        version = self.manifest["feature_version"]
        recorded = self.manifest.get("inputs", {}) if version > 1 else {}
        known = released_names(version) | recorded
        return {name: each for name, each in known.items() if f"{name}.onnx" in self.files}

    def __getitem__(self, name: str) -> Model:
        """The model as a function of arrays."""
        if name not in self._models:
            raise BundleError(f"{self.path}: the bundle has no model {name!r}")
        return self._models[name]

    def start(self) -> None:
        """Start every model, and check that each fits the manifest and the others."""
        names = sorted(name.removesuffix(".onnx") for name in self.files if name.endswith(".onnx"))
        sessions = {name: self._session(name) for name in names}
        try:
            self._models = {name: self._fitted(name, each) for name, each in sessions.items()}
            _check_blend(sessions)
            if "moves" in sessions and len(sessions["moves"].get_outputs()) > 2:
                joint = self._models["moves"]
                self._models |= {"moves": policy_of(joint), "moves_and_outcomes": joint}
        except MachiyomiError as error:
            raise BundleError(f"{self.path}: {error}") from error

    def _session(self, name: str) -> onnxruntime.InferenceSession:
        onnxruntime.disable_telemetry_events()  # It may have been imported before machiyomi.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(
                self.files[f"{name}.onnx"], options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            cause = str(error).splitlines()[0]
            raise BundleError(f"{self.path}: cannot load {name}.onnx: {cause}") from error

    def _fitted(self, name: str, session: onnxruntime.InferenceSession) -> Model:
        shapes = {each.name: each.shape for each in session.get_inputs()}
        outputs = [each.name for each in session.get_outputs()]

        def run(*arrays: Array) -> list[Array]:
            return list(session.run(outputs, dict(zip(shapes, arrays, strict=True))))

        if not (present := computed_names(name)):
            return run
        if name not in self.inputs:
            raise MachiyomiError(f"the manifest does not name the inputs of {name}.onnx")
        trained, misfit = self.inputs[name], f"{name}.onnx does not fit the manifest: it takes"
        if list(shapes) != list(trained):
            raise MachiyomiError(f"{misfit} {list(shapes)}, not {list(trained)}")
        for array, names in trained.items():
            if names and (width := shapes[array][named_axis(name, array)]) != len(names):
                version = self.manifest["feature_version"]
                raise MachiyomiError(
                    f"{misfit} {width} {array}, and this manifest of feature version {version} "
                    f"has {len(names)}"
                )
        select = selection(name, present, trained)
        return lambda *arrays: run(*select(*arrays))


def load_bundle(path: Path | str | None = None) -> Bundle:
    """Open and verify a bundle; without `path`, the packaged one."""
    require_type(path, str | PathLike | None, "the path of a bundle")
    path = Path(path or PACKAGED)
    try:
        status = path.stat()
        return _load(path, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise BundleError(f"{path}: cannot read the bundle: {error.strerror or error}") from error


def write_bundle(path: Path, files: Mapping[str, bytes], about: Mapping[str, Any]) -> None:
    """The same content always gives the same bytes.

    Unless `about` has `inputs`, the models are recorded as taking those of the present code.
    """
    manifest = {
        "format_version": FORMAT_VERSION,
        "feature_version": FEATURE_VERSION,
        "inputs": {name: each for name, each in INPUT_NAMES.items() if f"{name}.onnx" in files},
        **about,
        "checksums": {name: _checksum(content) for name, content in files.items()},
    }
    members = {MANIFEST: json.dumps(manifest, indent=1).encode(), **files}
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


@lru_cache(maxsize=4)
def _load(path: Path, *_identity: int) -> Bundle:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST:
                raise BundleError(f"{path}: not a bundle: it unpacks to over 1 GiB")
            manifest = json.loads(archive.read(MANIFEST))
            _check_versions(path, manifest)
            version = manifest["feature_version"]
            graphs = (f"{name}.onnx" for name in playing_models(version))
            fitted = [costs.FILE] * (version >= 3) + [mixture.FILE] * (version >= 4)
            required = (CARD, *BASELINES, *graphs, *fitted)
            checksums = manifest["checksums"]
            files = {name: archive.read(name) for name in {*checksums, *required}}
            for name, content in files.items():
                if _checksum(content) != checksums[name]:
                    raise BundleError(f"{path}: damaged bundle: {name} fails its checksum")
        bundle = Bundle(path, manifest, files)
        bundle.start()
    except KeyError as error:
        raise BundleError(
            f"{path}: damaged bundle, with a part missing: {error.args[0]}"
        ) from error
    except EOFError as error:
        raise BundleError(f"{path}: damaged, or not a bundle: a part is cut short") from error
    except _DAMAGE as error:
        raise BundleError(f"{path}: damaged, or not a bundle: {error}") from error
    return bundle


def _check_versions(path: Path, manifest: dict[str, Any]) -> None:
    for what, ours in (("format", [FORMAT_VERSION]), ("feature", KNOWN_FEATURE_VERSIONS)):
        theirs = manifest[f"{what}_version"]
        if type(theirs) is not int or theirs not in ours:
            raise BundleError(
                f"{path}: the bundle has {what} version {theirs!r}, and this machiyomi reads "
                f"up to {ours[-1]}; use the release that made it, or train a new one"
            )


def _check_blend(sessions: Mapping[str, onnxruntime.InferenceSession]) -> None:
    members = sessions["danger"].get_outputs()[0].shape[1]
    blended = sessions["blend"].get_inputs()[2].shape[1]
    if type(members) is int and members != blended:
        raise MachiyomiError(f"danger.onnx has {members} members, and blend.onnx takes {blended}")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
