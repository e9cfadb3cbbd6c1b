"""What is recorded of a model's training: in its record.json, and in a bundle's manifest."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

from machiyomi.agent.bundle import Bundle, BundleError
from machiyomi.features.inputs.names import InputNames


class Data(TypedDict):
    """The games in the tables."""

    games: int
    split: dict[str, int]
    """How many of them each part has."""
    digest: str
    origin: NotRequired[str]


class Point(TypedDict):
    """Of a learning curve."""

    step: int
    training: float
    validation: float


class Size(TypedDict):
    games: int
    validation: float


class ForestNotes(TypedDict):
    rows: int
    rate: float
    importances: dict[str, float]


class Record(TypedDict, total=False):
    """A recipe may add results of its own."""

    settings: dict[str, Any]
    seed: int
    split: dict[str, int]
    data: Data
    code: str
    fine_tuned: bool
    earlier: "Record"
    """Of the network that it was fine-tuned from, or of the forests that were not grown again."""
    precision: str
    processes: int
    curve: list[Point]
    sizes: list[Size]
    forests: dict[str, ForestNotes]

    # These stay in the work folder.
    needs: dict[str, str]
    """The fingerprints of the models whose outputs it learnt from."""
    graphs: list[str]
    inputs: Mapping[str, InputNames]
    fingerprint: str
    feature_version: int
    cpu_seconds: float


_UNPUBLISHED = "tables needs graphs inputs fingerprint feature_version cpu_seconds".split()  # noqa: SIM905


def published(record: Record) -> Record:
    return cast(Record, {key: value for key, value in record.items() if key not in _UNPUBLISHED})


def records_of(bundle: Bundle) -> dict[str, Record]:
    """By model. Release 0.1.0 gave the data only of the whole bundle and of its base."""
    manifest, records = bundle.manifest, {}
    try:
        base = manifest.get("base", {"models": ()})
        for name, record in manifest["training"].items():
            is_kept = {"forests": "chi", "scaling": "danger"}.get(name, name) in base["models"]
            data = base["data"] if is_kept else manifest["data"]
            if data["split"] == manifest["data"]["split"]:  # The same games, described once.
                data = data | {"origin": manifest["data"]["origin"]}
            records[name] = {"data": data} | record
    except (AttributeError, KeyError, TypeError) as error:
        raise BundleError(f"{bundle.path}: its manifest does not say how it was trained") from error
    return records
