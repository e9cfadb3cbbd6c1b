"""Headless Chromium, for the tests that drive a page. tests/conftest.py loads the fixtures."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000  # Only a failure waits this long.
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# This replaces Playwright's own list, so it starts with what of that uses the network or delays a
# page. The rest start processes that cost as much as the page does.
UNUSED = (
    "AimEnabled,DialMediaRouteProvider,HttpsUpgrades,LensOverlay,MediaRouter,Translate,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,DestroyProfileOnBrowserClose,"
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,"
    "WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton"
)
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    """Not for the session, as Playwright's event loop would stay in the way of other tests'."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as driver:
        options = [*QUIET, f"--disable-features={UNUSED}"]
        yield driver.chromium.launch(executable_path=chromium, args=options)


@pytest.fixture
def new_page(browser):
    """Opens a page with no cookies or storage, given the options of Playwright's `new_context`.

    The test fails on a script's error or an outside request, but not on a refused request.
    """
    contexts, faults = [], []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")

    def note_message(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def new_page(**options):
        usual = {"viewport": {"width": 1366, "height": 768}, "locale": "en-GB"}
        contexts.append(context := browser.new_context(**usual | options))
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda event: faults.append(event.error.message))
        context.on("console", note_message)
        context.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


def visit(page, path, link=""):
    """Opens a review's file."""
    page.goto(f"{path.as_uri()}#{link}")
    page.wait_for_selector("#hand .column")


def jump(page, hand, step, seat):
    page.evaluate(
        """link => new Promise(done => {
            addEventListener("hashchange", done, {once: true});
            location.hash = link;
        })""",
        f"seat={seat}&hand={hand}&step={step}",
    )


def place(page):
    """The hand and the step in view."""
    return int(page.input_value("#hand-choice")), int(page.input_value("#scrubber"))


def tiles(page, selector):
    return page.eval_on_selector_all(selector, "found => found.map(each => each.dataset.tile)")


def link_to(place):
    return "hand={hand}&step={step}&seat={seat}".format(**place)


def decision_at(review, place):
    step = review["hands"][place["hand"]]["steps"][place["step"]]
    return step["readings"][place["seat"]]["decision"]


def size(width, height):
    return {"width": width, "height": height}
