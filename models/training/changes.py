"""Which of a bundle's models the present code and settings would make otherwise."""

from dataclasses import asdict, replace

from machiyomi.agent.bundle import Bundle, BundleError
from machiyomi.features.inputs.names import INPUT_NAMES, InputNames
from machiyomi.models.registry import RECIPES, preset_settings
from machiyomi.models.settings import Preset, Settings, Split
from machiyomi.models.training.sources import code_digest


def settings_of(bundle: Bundle) -> Settings:
    """Those that it was trained with."""
    try:
        records, defaults = bundle.manifest["training"], preset_settings(Preset.QUICK).models
        models = {
            name: replace(default, **records[name]["settings"]) if name in records else default
            for name, default in defaults.items()
        }
        return Settings(records["danger"]["seed"], Split(**records["danger"]["split"]), models)
    except (KeyError, TypeError) as error:
        raise BundleError(f"{bundle.path}: its manifest does not say how it was trained") from error


def changes(bundle: Bundle, settings: Settings) -> dict[str, str]:
    """By model or forest, what is new.

    A file of inputs serves several models. So while any model has new inputs, a change of code is
    taken to be that one, and the models that only share the file are left.
    """
    found = {
        graph: f"inputs: {_difference(names, INPUT_NAMES[graph])}"
        for graph, names in bundle.inputs.items()
        if graph in INPUT_NAMES and _listed(names) != _listed(INPUT_NAMES[graph])
    }
    has_new_inputs = bool(found)
    for name, record in bundle.manifest["training"].items():
        if name not in RECIPES or not RECIPES[name].graphs:
            continue
        asked = asdict(settings.models[RECIPES[name].section])
        if asked | record["settings"] != asked:
            found.setdefault(name, "settings")
        elif not has_new_inputs and record.get("code") not in (None, code_digest(name)):
            found[name] = "code"
    return found


def _listed(inputs: InputNames) -> list[tuple[str, str]]:
    return [(array, name) for array, names in inputs.items() for name in names]


def _difference(old: InputNames, new: InputNames) -> str:
    before, after = _listed(old), _listed(new)
    added = [f"+{each[1]}" for each in after if each not in before]
    removed = [f"-{each[1]}" for each in before if each not in after]
    return " ".join(added + removed) or "in another order"
