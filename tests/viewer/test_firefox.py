"""The main paths in Firefox."""

from machiyomi.agent.simple import GreedyAgent
from machiyomi.protocols.client import Client
from machiyomi.viewer.live import Watcher
from machiyomi.viewer.watch import watching
from support.values import CountingValuer

PAGE_DOWN, DOWN = "\ue00f", "\ue015"


def place(firefox):
    ids = ["seat-choice", "hand-choice", "scrubber"]
    return firefox.evaluate(f"{ids}.map(id => +document.getElementById(id).value)")


def test_the_main_path(firefox, valued):
    path, review = valued
    seat = review["summary"]["mistakes"][0]["seat"]
    first, second, *_ = (each for each in review["summary"]["mistakes"] if each["seat"] == seat)
    size = {"width": 1280, "height": 720}
    firefox.send("browsingContext.setViewport", context=firefox.context, viewport=size)
    firefox.open(f"{path.as_uri()}#seat={seat}")
    firefox.wait_for("#hand .column")
    assert place(firefox) == [seat, first["hand"], first["step"]]
    assert first["reason"] in firefox.text("#reason")

    firefox.click("#next-listed")
    assert place(firefox) == [seat, second["hand"], second["step"]]
    firefox.click("#practice")
    assert firefox.text("#comparison") is None
    firefox.click(".answers button" if firefox.text(".answers") else "#hand .face")
    assert "Your pick" in firefox.text("#comparison")
    firefox.click("#practice")

    firefox.click(".plot")
    assert place(firefox)[1] in (1, 2)
    _, hand, _ = place(firefox)
    for name, key in (("seat", DOWN), ("hand", PAGE_DOWN)):
        firefox.evaluate(f"document.getElementById('{name}-choice').focus()")
        firefox.press(key)
    assert place(firefox)[0] == seat
    assert place(firefox)[1] > hand


def test_a_live_game_outlasts_its_bot_and_a_reload(firefox, game):
    player = Client(GreedyAgent())
    with watching(player, Watcher(CountingValuer(), "greedy")) as address:
        player.start_game(1, game.rules)
        for event in game.hands[0][:3]:
            player.observe(event)
        firefox.open(address)
        firefox.wait_for(".river [data-tile]")
        firefox.evaluate("navigator.serviceWorker.ready")
    firefox.wait_for("#notice:not(:empty)")
    assert "until you close this tab" in firefox.text("#notice")
    firefox.send("browsingContext.reload", context=firefox.context, wait="complete")
    firefox.wait_for(".river [data-tile]")
    assert firefox.text("#title") == "Live, game 1"
