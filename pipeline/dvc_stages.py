"""The training stages of dvc.yaml, which follow from the recipes. Run it to write them anew.

DVC sees only whole files change. So the outputs persist, and `train` leaves a model as it is
unless the change reaches it.
"""

from pathlib import Path
from typing import Any

from machiyomi.common.files import write_text
from machiyomi.models.recipe import Recipe
from machiyomi.models.registry import RECIPES, all_needs
from machiyomi.models.training.sources import source_modules

_START = "  # `python -m machiyomi.pipeline.dvc_stages` writes the stages from here...\n"
_END = "  # ...to here.\n"
_STAGE = """\
  {name}:
    cmd: machiyomi train --work data/work --params params.yaml --only {name}
    params: [preset, seed, split, {section}]
    deps:
{deps}
    outs:
      - data/work/models/{name}/{file}: {{persist: true}}
      - data/work/models/{name}/record.json: {{persist: true}}
"""


def with_training_stages(text: str) -> str:
    stages = "\n".join(_stage(recipe) for recipe in RECIPES.values())
    return text.partition(_START)[0] + _START + stages + _END + text.partition(_END)[2]


def _stage(recipe: Recipe[Any]) -> str:
    paths = (
        "data/work/tables",
        *(f"data/work/models/{need}/{RECIPES[need].file}" for need in all_needs(recipe)),
        "models/settings.py",
        *sorted(set(map(_source_path, source_modules(recipe.name)))),
    )
    deps = "\n".join(f"      - {path}" for path in paths)
    return _STAGE.format(name=recipe.name, section=recipe.section, file=recipe.file, deps=deps)


def _source_path(module: str) -> str:
    """A model reads most of the inputs and the rules, so these are listed as folders."""
    folder = module.partition(".")[0]
    return folder if folder in ("features", "game") else module.replace(".", "/") + ".py"


if __name__ == "__main__":
    file = Path("dvc.yaml")
    write_text(file, with_training_stages(file.read_text(encoding="utf-8")))
