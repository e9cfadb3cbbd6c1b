"""The server and the table that the app, the review and the live view share."""

import pytest
import requests
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from machiyomi.common.errors import MachiyomiError
from machiyomi.viewer.server import language_of, listen, serving, static_files
from machiyomi.viewer.templating import render
from support.browser import expect, tiles


@pytest.fixture(scope="module")
def address():
    def home(request):
        return HTMLResponse("<!doctype html>" + render("messages.html", language_of(request)))

    routes = [Route("/", home, methods=["GET", "POST"]), static_files()]
    with serving(Starlette(routes=routes), listen()) as address:
        yield address


def ask(method, address, headers):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, address, headers=headers, timeout=60)


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {}, 200),
        ("GET", {"Host": "localhost:8000"}, 200),
        ("GET", {"Host": "elsewhere.test"}, 403),
        ("GET", {"Host": "127.0.0.1.elsewhere.test"}, 403),
        ("GET", {"Host": "localhost:80@elsewhere.test"}, 403),
        ("GET", {"Origin": "http://elsewhere.test"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ("POST", {"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ("POST", {"Host": "localhost:8000", "Origin": "http://localhost:8001"}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
    ],
    ids=str,
)
def test_only_its_own_pages_may_use_it(address, method, headers, status):
    assert ask(method, address, headers).status_code == status


def test_it_is_on_loopback_and_cannot_be_framed(address):
    assert address.startswith("http://127.0.0.1:")
    assert ask("GET", address, {}).headers["X-Frame-Options"] == "DENY"


def test_a_port_in_use_is_named():
    with listen() as first:
        port = first.getsockname()[1]
        with pytest.raises(MachiyomiError, match=f"cannot serve on port {port}: "):
            listen(port)


DRAW = """async () => {
    const { fill, html, svg } = await import("/viewer/dom.js");
    const { positionAt } = await import("/viewer/position.js");
    const { resultCard } = await import("/viewer/result.js");
    const { drawTable, ownHand, roundInfo } = await import("/viewer/table.js");
    const { languageSwitch } = await import("/viewer/words.js");
    const tehais = [["E", "5mr", "1p"], ["?"], ["?"], ["?"]];
    const event = { type: "start_kyoku", bakaze: "S", kyoku: 2, honba: 0, oya: 1, tehais };
    const steps = [{ event, scores: [1, 2, 3, 4], sticks: 0, tiles_left: 70, indicators: ["N"] }];
    const position = positionAt(steps, 0, { seat: 0, names: [..."ABCD"] });
    const table = svg("svg", {});
    drawTable(table, position);
    const hand = html("div", {}, ownHand(position, { pick: (name) => (document.title = name) }));
    fill(document.body, table, hand, roundInfo(position), resultCard(position), languageSwitch());
}"""


def test_another_page_draws_the_table_in_the_language_of_the_browser_or_the_switch(
    new_page, address
):
    page = new_page(locale="ja-JP")
    page.goto(address)
    page.evaluate(DRAW)
    expect(page.locator(".round")).to_have_text("南2局")
    assert tiles(page, ".column") == ["5mr", "1p", "E"]
    page.locator(".column").first.dispatch_event("click")
    assert page.title() == "5mr"
    with page.expect_navigation():
        page.select_option("#language", "en")
    page.evaluate(DRAW)
    expect(page.locator(".round")).to_have_text("South 2")
