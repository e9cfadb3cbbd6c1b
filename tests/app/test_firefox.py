"""The main path in Firefox: add a game, say who you are, review it, and drill a mistake."""

from machiyomi.game.mjai import write_mjai
from support.app import short_game


def test_the_main_path(app, firefox, tmp_path):
    (log := tmp_path / "game.mjson").write_text(write_mjai(short_game(hands=1)), "utf-8")
    size = {"width": 1280, "height": 900}
    firefox.send("browsingContext.setViewport", context=firefox.context, viewport=size)
    firefox.open(app.address)
    chooser = {"type": "css", "value": "#files"}
    (node,) = firefox.send("browsingContext.locateNodes", context=firefox.context, locator=chooser)[
        "nodes"
    ]
    firefox.send("input.setFiles", context=firefox.context, element=node, files=[str(log)])

    firefox.wait_for("[data-state=ready]")
    firefox.click("#who [value=Me]")
    firefox.wait_for("td.cost")
    (entry,) = app.library.games.all()
    assert firefox.text("td.cost") == f"{entry.cost:.2f}"

    firefox.open(firefox.evaluate("document.querySelector('td.date a').href"))
    firefox.wait_for("#reason")
    mistakes = app.library.analyses.review(entry.id)["summary"]["mistakes"]
    worst = next(each for each in mistakes if each["seat"] == 0)
    assert worst["reason"] in firefox.text("#reason")

    firefox.open(f"{app.address}progress")
    assert f"{entry.cost:.2f}" in firefox.text(".cards .games")

    firefox.open(f"{app.address}drills/mistakes")
    firefox.wait_for("#hand .column")
    firefox.click("#hand .column:enabled, .answers button")
    firefox.wait_for("#verdict")
    assert "comes back" in firefox.text("#card")
