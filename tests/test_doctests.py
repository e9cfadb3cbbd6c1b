"""Every example that begins with `>>>` runs, in the source and in the manual."""

import doctest
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def with_examples(paths):
    return [path for path in sorted(paths) if ">>> " in path.read_text(encoding="utf-8")]


MODULES = [
    ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts])
    for package, folder in PROJECT["tool"]["setuptools"]["package-dir"].items()
    for path in with_examples((ROOT / folder).rglob("*.py"))
]
PAGES = with_examples([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_of_a_module(name):
    failed, attempted = doctest.testmod(import_module(name.removesuffix(".__init__")))
    assert attempted
    assert not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed
