import json
from collections import Counter
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from machiyomi.analysis.analyst import Analyst
from machiyomi.analysis.review import review_game
from machiyomi.cli.main import app
from machiyomi.game.mjai import write_mjai
from machiyomi.viewer.page import render_page
from support.browser import visit
from support.games import simulated_games
from support.values import CountingValuer

NAMES = ("</script><script>window.hit=1</script>", "<img src=x onerror=hit=1>", "千早 $style", "")


@pytest.fixture(scope="session")
def game():
    """Four hands, between players whose names look like markup."""
    whole = simulated_games(1)[0]
    return replace(whole, hands=whole.hands[:4], final_scores=None, names=NAMES)


@pytest.fixture(scope="session")
def reviewed(game, tmp_path_factory):
    """The page of `game`, and its JSON."""
    log = tmp_path_factory.mktemp("review") / "game.mjson"
    log.write_text(write_mjai(game), encoding="utf-8")
    page = log.with_suffix(".html")
    options = "--out", str(page), "--json", "--jobs", "2"
    result = CliRunner().invoke(app, ["review", str(log), *options])
    assert result.exit_code == 0, result.exception
    return page, json.loads(result.stdout)


@pytest.fixture(scope="session")
def valued(game, tmp_path_factory):
    """As `reviewed`, with costs whatever the packaged bundle is."""
    review = review_game(game, lambda: Analyst(CountingValuer()), range(4), "valued", "standard")
    page = tmp_path_factory.mktemp("valued") / "game.html"
    page.write_text(render_page(review), encoding="utf-8")
    return page, review


@pytest.fixture
def mistakes(valued):
    """Those of the seat that made the most, largest first."""
    every = valued[1]["summary"]["mistakes"]
    [(seat, count)] = Counter(each["seat"] for each in every).most_common(1)
    assert count > 5
    return [each for each in every if each["seat"] == seat]


@pytest.fixture
def copy_of_review(valued):
    return json.loads(json.dumps(valued[1]))


@pytest.fixture
def open_review(tmp_path):
    def open_review(page, review, link="", **options):
        (path := tmp_path / "game.html").write_text(render_page(review, **options), "utf-8")
        visit(page, path, link)

    return open_review
