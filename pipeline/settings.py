"""Reads params.yaml: a preset, and any settings that differ from it."""

from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import yaml

from machiyomi.game.errors import MachiyomiError
from machiyomi.models.settings import USES, Preset, Settings, preset_settings

T = TypeVar("T")
_MAY_BE_ZERO = ("seed", "weight_decay")
_SHARES = ("share", "max_features")


@dataclass(frozen=True)
class Recipe:
    """The settings that the command line chose. A flag outranks the file."""

    preset: Preset | None = None
    params: Path | None = None
    seed: int | None = None

    def settings(self) -> Settings:
        try:
            given = yaml.safe_load(self.params.read_bytes()) or {} if self.params else {}
            settings = _settings(given, self.preset)
        except (yaml.YAMLError, ValueError) as error:
            raise MachiyomiError(f"{self.params}: {' '.join(str(error).split())}") from error
        return settings if self.seed is None else replace(settings, seed=self.seed)


def _settings(given: Any, preset: Preset | None) -> Settings:
    if not isinstance(given, dict):
        raise ValueError("must be a mapping of settings")
    named = given.get("preset", Preset.QUICK)
    if named not in list(Preset):
        raise ValueError(f"preset must be quick or full, not {named!r}")
    # Only dvc.yaml reads `logs`.
    changes = {key: value for key, value in given.items() if key not in ("preset", "logs")}
    settings = _changed(preset_settings(preset or named), changes, "")
    if settings.forests.leaves < 2:
        raise ValueError("forests.leaves must be at least 2")
    if not all(settings.split.buckets(use) for use in USES):
        raise ValueError("the parts of split must add up to less than 100")
    return settings


def _changed(defaults: T, changes: Any, section: str) -> T:
    if not isinstance(changes, dict | None):
        raise ValueError(f"{section.rstrip('.')} must be a mapping of settings")
    assert is_dataclass(defaults)
    known, values = {field.name: field.type for field in fields(defaults)}, {}
    for key, value in (changes or {}).items():
        if key not in known:
            raise ValueError(f"unknown setting {section}{key}; choose from {', '.join(known)}")
        default = getattr(defaults, key)
        if is_dataclass(default):
            values[key] = _changed(default, value, f"{section}{key}.")
        else:
            values[key] = _number(section, key, value, int if known[key] is int else float)
    return replace(defaults, **values)  # type: ignore[type-var]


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
