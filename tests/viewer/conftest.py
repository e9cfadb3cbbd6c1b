import json
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from machiyomi.analysis.analyst import Analyst
from machiyomi.analysis.review import review_game
from machiyomi.cli.main import app
from machiyomi.game.mjai import write_mjai
from machiyomi.viewer.page import render_page
from support.games import simulated_games
from support.values import CountingValuer

NAMES = ("</script><script>window.hit=1</script>", "<img src=x onerror=hit=1>", "千早 $style", "")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    """Shared, as a new one costs more than most tests."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    local = ("file:", "data:", "http://127.0.0.1:")
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    return page, faults


@pytest.fixture
def page(tab):
    """A test also fails on a console error or an outside request."""
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1366, "height": 768})
    yield page
    page.goto("about:blank")
    assert faults == []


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
