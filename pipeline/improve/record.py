"""The content of improve.json, from which a killed run resumes."""

import json
from pathlib import Path
from typing import NotRequired, TypedDict

from machiyomi.agent.bundle import CARD, Bundle
from machiyomi.agent.legacy.version3 import improved_weights
from machiyomi.arena.selfplay.proof import Figures
from machiyomi.common.errors import MachiyomiError

_FORMAT_VERSION = 2


class Round(TypedDict):
    """Lists hold a value and its 95% interval, in places a game."""

    games: int
    match_games: int
    rollouts: int
    """Of all the rounds so far."""
    gain: list[float | None]
    kept: bool
    strength: list[float | None]


class Record(TypedDict):
    format_version: int
    bundle: str
    seed: int
    start: str
    rounds: list[Round]
    weights: NotRequired[dict[str, dict[str, float]]]
    """As in costs.json, after the last round."""
    proof: dict[str, Figures] | None
    proof_games: NotRequired[int]


def open_record(path: Path, bundle: Bundle, seed: int, from_scratch: bool) -> Record:
    """The one at `path`, if it is of this bundle, seed and start, or else a new one."""
    checksums = bundle.manifest["checksums"]
    fresh = Record(
        format_version=_FORMAT_VERSION,
        bundle="".join(checksums[each][:2] for each in sorted(checksums) if each != CARD),
        seed=seed,
        start="scratch" if from_scratch else "bundle",
        rounds=[],
        proof=None,
    )
    if not path.exists():
        return fresh
    try:
        stored = {"start": "bundle"} | json.loads(path.read_bytes())
        if stored["format_version"] == 1:
            stored["format_version"] = _FORMAT_VERSION
            if "weights" in stored:
                stored["weights"] = json.loads(improved_weights(stored["weights"]).dumps())
        keys = "format_version", "bundle", "seed", "start"
        differing = [key for key in keys if stored[key] != fresh.get(key)]
    except (KeyError, TypeError, ValueError) as error:
        raise MachiyomiError(f"{path}: damaged; delete it and run again") from error
    if differing:
        raise MachiyomiError(
            f"{path}: its rounds are of another {differing[0].replace('_', ' ')}; "
            f"move {path.parent} away, or give another --work"
        )
    record: Record = stored
    return record
