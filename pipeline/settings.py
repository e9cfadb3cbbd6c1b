"""Reads params.yaml: a preset, and any settings that differ from it."""

import reprlib
from dataclasses import fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import yaml

from machiyomi.common.errors import MachiyomiError
from machiyomi.models.registry import preset_settings
from machiyomi.models.settings import PARTS, Preset, Settings

_MAY_BE_ZERO = ("seed", "weight_decay")
_SHARES = ("share", "max_features")


def read_settings(
    preset: Preset | None = None,
    params: Path | None = None,
    seed: int | None = None,
    defaults: Settings | None = None,
) -> Settings:
    """The settings that the command line chose. A flag outranks the file.

    `defaults` take the place of any preset.
    """
    try:
        given = yaml.safe_load(params.read_bytes()) or {} if params else {}
        settings = _settings(given, preset, defaults)
    except (yaml.YAMLError, ValueError) as error:
        raise MachiyomiError(f"{params}: {' '.join(str(error).split())}") from error
    return settings if seed is None else replace(settings, seed=seed)


def _settings(given: Any, preset: Preset | None, defaults: Settings | None) -> Settings:
    if not isinstance(given, dict):
        raise ValueError("must be a mapping of settings")
    named = given.get("preset", Preset.QUICK)
    if named not in list(Preset):
        raise ValueError(f"preset must be quick or full, not {named!r}")
    defaults = defaults or preset_settings(preset or named)
    sections = {"split": defaults.split, **defaults.models}
    # Only dvc.yaml reads `logs` and `improve`.
    _check_known(given, ["logs", "improve", "preset", "seed", *sections], "")
    sections = {name: _changed(each, given.get(name), name) for name, each in sections.items()}
    split = sections.pop("split")
    if sections["forests"].leaves < 2:
        raise ValueError("forests.leaves must be at least 2")
    if not all(split.buckets(part) for part in PARTS):
        raise ValueError("the parts of split must add up to less than 100")
    return Settings(_number("", "seed", given.get("seed", defaults.seed), int), split, sections)


def _changed(defaults: Any, changes: Any, section: str) -> Any:
    if not isinstance(changes, dict | None):
        raise ValueError(f"{section} must be a mapping of settings")
    kinds: dict[str, Any] = {field.name: field.type for field in fields(defaults)}
    given, prefix = changes or {}, f"{section}."
    _check_known(given, list(kinds), prefix)
    return replace(defaults, **{key: _value(prefix, key, given[key], kinds[key]) for key in given})


def _check_known(given: dict[Any, Any], known: list[str], prefix: str) -> None:
    for key in given:
        if key not in known:
            raise ValueError(f"unknown setting {prefix}{key}; choose from {', '.join(known)}")


def _value(section: str, key: str, value: Any, kind: type) -> Any:
    if not issubclass(kind, StrEnum):
        return _number(section, key, value, kind)
    if value not in list(kind):
        raise ValueError(f"{section}{key} must be {' or '.join(kind)}, not {reprlib.repr(value)}")
    return kind(value)


def _number(section: str, key: str, value: Any, kind: type) -> Any:
    try:
        # YAML 1.1 reads 1e-3 as text.
        number = float(str(value))
    except ValueError:
        raise ValueError(f"{section}{key} must be a number, not {value!r}") from None
    highest = 1 if key in _SHARES else 2**32 - 1
    if not 0 <= number <= highest or (number == 0 and key not in _MAY_BE_ZERO):
        lowest = "at least 0" if key in _MAY_BE_ZERO else "above 0"
        raise ValueError(f"{section}{key} must be {lowest} and at most {highest}, not {value!r}")
    if kind is int and not number.is_integer():
        raise ValueError(f"{section}{key} must be a whole number, not {value!r}")
    return kind(number)
