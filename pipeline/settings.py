"""Reads a settings file: a preset, any settings that differ from it, and the stages to run."""

import reprlib
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import yaml

from machiyomi.common.errors import MachiyomiError
from machiyomi.models.registry import preset_settings
from machiyomi.models.settings import MODELS, PARTS, Preset, Settings

T = TypeVar("T")
_LEAST = {
    **dict.fromkeys(("seed", "weight_decay", "self_play", "td_lambda", "rounds", "proof_games"), 0),
    "leaves": 2,
    "width": 2,
    "match_games": 2,
    "bot_games": 5,
}
"""Every other number must be above 0."""
_MOST = {
    "share": 1,
    "td_lambda": 1,
    "self_play_visits": 1,
    "max_features": 1,
    "streams": 1024,
}
_DEEPEST = 8


@dataclass(frozen=True)
class SelfPlay:
    """The options of `improve`."""

    rounds: int = 8
    games: int = 1000
    match_games: int = 1000
    proof_games: int = 400
    from_scratch: bool = False


@dataclass(frozen=True)
class CoachReference:
    """The options of `coach-reference`."""

    games: int = 100
    """Of each length, East and South."""
    bot_games: int = 24


@dataclass(frozen=True)
class Params:
    training: Settings
    origin: str = ""
    base: Path | None = None
    keep: tuple[str, ...] = ()
    """The models to take from `base`, and not to train."""
    improve: SelfPlay | None = None
    coach_reference: CoachReference | None = None
    """These two stages run only if the file has their sections."""


def read_params(
    preset: Preset | None = None,
    path: Path | None = None,
    seed: int | None = None,
    defaults: Settings | None = None,
) -> Params:
    """What the command line chose. A flag outranks the file, and `defaults` any preset."""
    try:
        given = yaml.load(path.read_bytes(), _Loader) or {} if path else {}
        params = _params(given, preset, defaults)
    except (yaml.YAMLError, ValueError) as error:
        raise MachiyomiError(f"{path}: {' '.join(str(error).split())}") from error
    if path and params.base:
        params = replace(params, base=path.parent / params.base)
    return params if seed is None else replace(params, training=replace(params.training, seed=seed))


class _Loader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys, and overflow its stack on deep nesting."""

    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self._keys: list[str | None] = []

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        key = index.value if isinstance(index, yaml.ScalarNode) else None
        self._keys.append(key)
        name = ".".join(filter(None, self._keys)) or "the file"
        if len(self._keys) > _DEEPEST:
            raise ValueError(f"{name} is nested too deeply")
        if key is not None and any(earlier.value == key for earlier, _ in parent.value):
            raise ValueError(f"{name} is given twice, again on line {index.start_mark.line + 1}")
        node = super().compose_node(parent, index)
        self._keys.pop()
        return node


def _params(given: Any, preset: Preset | None, defaults: Settings | None) -> Params:
    if not isinstance(given, dict):
        raise ValueError("must be a mapping of settings")
    named = _value("preset", given.get("preset", Preset.QUICK), Preset)
    defaults = defaults or preset_settings(preset or named)
    # Only dvc.yaml reads `logs`.
    others = "logs", "preset", "seed", "origin", "base", "keep", "improve", "coach_reference"
    _check_known(given, [*others, "split", *defaults.models], "")
    split = _changed(defaults.split, given, "split")
    if not all(split.buckets(part) for part in PARTS):
        raise ValueError("the parts of split must add up to less than 100")
    models = {name: _changed(each, given, name) for name, each in defaults.models.items()}
    keep, base = given.get("keep") or [], _value("base", given.get("base", ""), str)
    if not isinstance(keep, list) or any(name not in MODELS for name in keep):
        raise ValueError(f"keep must be a list of models, out of {', '.join(MODELS)}")
    if keep and not base:
        raise ValueError("keep needs base, the bundle to keep those models from")
    return Params(
        Settings(_value("seed", given.get("seed", defaults.seed), int), split, models),
        origin=_value("origin", given.get("origin", ""), str),
        base=Path(base) if base else None,
        keep=tuple(keep),
        improve=_stage(SelfPlay(), given, "improve"),
        coach_reference=_stage(CoachReference(), given, "coach_reference"),
    )


def _stage(defaults: T, given: dict[str, Any], section: str) -> T | None:
    return _changed(defaults, given, section) if section in given else None


def _changed(defaults: Any, given: dict[str, Any], section: str) -> Any:
    if not isinstance(given.get(section), dict | None):
        raise ValueError(f"{section} must be a mapping of settings")
    changes = given.get(section) or {}
    kinds = {field.name: field.type for field in fields(defaults)}
    _check_known(changes, kinds, f"{section}.")
    values = {key: _value(f"{section}.{key}", changes[key], kinds[key]) for key in changes}
    return replace(defaults, **values)


def _check_known(given: dict[Any, Any], known: Collection[str], prefix: str) -> None:
    for key in given:
        if key not in known:
            raise ValueError(f"unknown setting {prefix}{key}; choose from {', '.join(known)}")


def _value(name: str, value: Any, kind: Any) -> Any:
    try:
        if issubclass(kind, StrEnum):
            return _choice(value, kind)
        if kind in (int, float):
            return _number(name.rpartition(".")[2], value, kind)
        if not isinstance(value, kind):
            raise ValueError("text" if kind is str else "true or false")
        return value
    except ValueError as wanted:
        raise ValueError(f"{name} must be {wanted}, not {reprlib.repr(value)}") from None


def _choice(value: Any, kind: type[StrEnum]) -> StrEnum:
    if value not in list(kind):
        raise ValueError(" or ".join(kind))
    return kind(value)


def _number(key: str, value: Any, kind: type) -> Any:
    """An error says what was wanted."""
    try:
        # YAML 1.1 reads 1e-3 as text.
        number = float(str(value) if isinstance(value, int | float | str) else "")
    except ValueError:
        raise ValueError("a number") from None
    most = _MOST.get(key, 2**32 - 1)
    if not (number >= _LEAST[key] if key in _LEAST else number > 0) or number > most:
        least = f"at least {_LEAST[key]}" if key in _LEAST else "above 0"
        raise ValueError(f"{least} and at most {most}")
    if kind is int and not number.is_integer():
        raise ValueError("a whole number")
    return kind(number)
