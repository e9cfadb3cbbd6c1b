"""Helpers for the tests that drive a page with Playwright."""

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)  # Only a failure waits this long.


def visit(page, path, link=""):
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
