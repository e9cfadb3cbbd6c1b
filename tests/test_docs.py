"""The manual's links lead somewhere, and the commands that it shows exist."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from machiyomi.cli.main import app

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchors(target).count(anchor) == 1


def test_the_readme_leads_to_every_page():
    assert {page.resolve() for page in MANUAL} <= {target for target, _ in links(PAGES[0])}


@each_page
def test_commands_have_the_options_shown(page):
    commands, text = get_command(app).commands, page.read_text(encoding="utf-8")
    for name, rest in re.findall(r"(?m)(?:^ {4}|^\$ |^|`)machiyomi (\w[\w-]*)([^`#\n]*)", text):
        if options := set(re.findall(r"--[a-z-]+", rest)):
            known = {each for p in commands[name].params for each in (*p.opts, *p.secondary_opts)}
            assert options <= known, name


@each_page
def test_source_files_that_are_named_exist(page):
    for name in re.findall(
        r"[` ]([a-z]+/[a-z_/0-9]+\.(?:py|js))\b", page.read_text(encoding="utf-8")
    ):
        assert (ROOT / name).exists() or (page.parent / name).exists(), name
