import ast
from pathlib import Path

import pytest
import yaml

from machiyomi.models.registry import RECIPES, all_needs, rounds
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
    assert set(RECIPES) <= set(stages)
    reached = {"game", "features", "models/decisions.py", "data/work/models/reader/model.pt"}
    assert reached <= set(stages["forests"]["deps"])


@pytest.mark.parametrize(
    ("module", "name", "stale"),
    [
        ("models.networks.reader", "Reader", {"reader"}),
        ("models.networks.danger", "DangerEnsemble", {"danger", "scaling"}),
        ("features.inputs.forests", "questions", {"forests", "mixture"}),
        ("agent.opponents", "river_risks", {"moves", "outcomes", "mixture"}),
        ("models.training.optimiser", "orthogonalised", set(MODELS) - {"forests", "mixture"}),
        ("agent.value_agent", "ValueAgent", set()),
        ("agent.valuation", "value", set()),
    ],
)
def test_a_change_of_code_makes_stale_the_models_that_run_it(monkeypatch, module, name, stale):
    def edited(tree):
        definition = next(each for each in tree.body if getattr(each, "name", "") == name)
        definition.body.append(ast.parse("changed = 1").body[0])
        return ast.unparse(tree)

    assert made_stale(monkeypatch, module, edited) == stale


def test_comments_formatting_and_unused_code_make_nothing_stale(monkeypatch):
    def edited(tree):
        return f'"""A docstring."""\nUNUSED = 1  # and a comment\n{ast.unparse(tree)}'

    assert not made_stale(monkeypatch, "models.networks.reader", edited)


def made_stale(monkeypatch, module, edited):
    before, read = {name: sources.code_digest(name) for name in MODELS}, sources._source
    changed = sources._Source(module, edited(ast.parse(sources._path(module).read_bytes())))
    monkeypatch.setattr(sources, "_source", lambda name: changed if name == module else read(name))
    return {name for name in MODELS if sources.code_digest(name) != before[name]}
