import shutil
from pathlib import Path

import pytest
import yaml

from machiyomi.models.registry import RECIPES, all_needs, recipes, rounds
from machiyomi.models.settings import MODELS
from machiyomi.models.training import sources
from machiyomi.pipeline.dvc_stages import with_training_stages

ROOT = Path(__file__).parents[2]


def test_each_recipe_is_named_as_its_module_and_follows_what_it_needs():
    assert tuple(recipe.name for recipe in RECIPES.values()) == MODELS
    done = set()
    for group in rounds(list(RECIPES.values())):
        assert all(done.issuperset(all_needs(recipe)) for recipe in group)
        done |= {recipe.name for recipe in group}
    assert done == set(MODELS)


def test_dvc_yaml_is_as_the_recipes_give_it():
    text = (ROOT / "dvc.yaml").read_text(encoding="utf-8")
    assert text == with_training_stages(text), "run python -m machiyomi.pipeline.dvc_stages"
    stages = yaml.safe_load(text)["stages"]
    assert {recipe.name for recipe in recipes()} <= set(stages)
    reached = {"game/shanten.py", "features/inputs/risks.py", "data/work/models/reader/model.pt"}
    assert reached <= set(stages["forests"]["deps"])


@pytest.mark.parametrize(
    ("module", "addition", "stale"),
    [
        ("features.inputs.danger", "NEW = 1", {"danger", "scaling", "blend"}),
        ("features.inputs.choices", "NEW = 1", {"forests"}),
        ("models.networks.reader", "NEW = 1", {"reader"}),
        ("models.networks.reader", '"""A docstring."""  # and a comment', set()),
    ],
)
def test_a_change_of_code_makes_stale_the_models_that_it_reaches(
    tmp_path, monkeypatch, module, addition, stale
):
    names = "danger", "reader", "baselines", "scaling", "blend", "forests"
    before, path = {name: sources.code_digest(name) for name in names}, sources._path
    edited = shutil.copy(path(module), tmp_path / "edited.py")
    edited.write_text(edited.read_text(encoding="utf-8") + addition, encoding="utf-8")
    tree = sources._tree
    monkeypatch.setattr(sources, "_path", lambda name: edited if name == module else path(name))
    monkeypatch.setattr(sources, "_tree", lambda n: (tree.__wrapped__ if n == module else tree)(n))
    assert {name for name in names if sources.code_digest(name) != before[name]} == stale
