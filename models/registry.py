"""Every model's recipe, and what follows from them together."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from machiyomi.models.recipe import Recipe
from machiyomi.models.settings import MODELS, SPLITS, Preset, Settings

RECIPES: dict[str, Recipe[Any]] = {
    name: import_module(f"machiyomi.models.recipes.{name}").RECIPE for name in MODELS
}


def all_needs(recipe: Recipe[Any]) -> list[str]:
    """The models that it needs, and that those need."""
    needs = {each for need in recipe.needs for each in (need, *all_needs(RECIPES[need]))}
    return [name for name in RECIPES if name in needs]


def rounds(waiting: list[Recipe[Any]]) -> Iterator[list[Recipe[Any]]]:
    """Groups that can train side by side, in order."""
    while waiting:
        names = {recipe.name for recipe in waiting}
        yield [recipe for recipe in waiting if names.isdisjoint(all_needs(recipe))]
        waiting = [recipe for recipe in waiting if not names.isdisjoint(all_needs(recipe))]


def preset_settings(preset: Preset) -> Settings:
    sections = {
        recipe.section: recipe.full if preset == Preset.FULL else recipe.quick
        for recipe in RECIPES.values()
    }
    return Settings(0, SPLITS[preset], sections)
