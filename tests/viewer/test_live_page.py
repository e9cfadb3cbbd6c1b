"""The page of --watch, in headless Chromium."""

import threading
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest

from machiyomi.agent.legacy.imitation import ImitationAgent
from machiyomi.agent.simple import GreedyAgent
from machiyomi.game.events import Win
from machiyomi.game.tiles import NAMES
from machiyomi.protocols.client import Client
from machiyomi.protocols.connect import Server, play_games
from machiyomi.viewer.live import Watcher
from machiyomi.viewer.watch import watching
from support.browser import expect, place, tiles
from support.servers import practice_server
from support.values import CountingValuer, old_bundle


class Live:
    """A watched bot in seat 1. Leaving `watching` waits for the page, and so needs a thread."""

    def __init__(self, game, model, bot, port=0):
        self.game, self.player, stack = game, Client(GreedyAgent()), ExitStack()
        self.address = stack.enter_context(watching(self.player, Watcher(model, bot), port))
        self.ending = threading.Thread(target=stack.close)
        self.start()

    def start(self):
        self.player.start_game(1, self.game.rules, tuple("ABCD"))

    def play(self, events):
        for event in events:
            self.player.observe(event)
            if moves := self.player.legal_moves():
                self.player.decide(moves)

    def stop(self):
        with suppress(RuntimeError):  # The test has started it.
            self.ending.start()
        self.ending.join()


@pytest.fixture
def new_bot(game, page):
    bots = []

    def new_bot(bot="standard", port=0):
        model = CountingValuer() if bot == "greedy" else ImitationAgent(old_bundle())
        bots.append(Live(game, model, bot, port))
        return bots[-1]

    yield new_bot
    page.goto("about:blank")
    for bot in bots:
        bot.stop()


@pytest.fixture
def live(new_bot):
    return new_bot()


def rivers(page):
    return page.locator(".river [data-tile]")


def test_a_result_and_the_standings_are_shown_before_play_goes_on(page, game, live):
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(live.address)
    expect(page.locator("#notice")).to_contain_text("Waiting")
    live.play(game.hands[0][:3])
    expect(rivers(page)).to_have_count(1)
    live.play((*game.hands[0][3:], *game.hands[1]))
    live.player.end_game((36800, 23200, 20000, 20000))
    live.start()
    live.play(game.hands[2][:3])
    expect(page.locator("#game-choice option")).to_have_count(2)
    expect(page.locator("#result")).to_be_visible()
    assert place(page)[0] == 0

    page.clock.run_for(3100)
    expect(page.locator("#result")).to_contain_text("End of the game")
    expect(page.locator("#standings")).to_contain_text("Final standings")
    expect(page.locator("#standings")).to_contain_text("A36,800")
    expect(page.locator("#panels")).not_to_contain_text("beside the")
    expect(page.locator("#panels")).not_to_contain_text("Agreed")

    page.clock.run_for(8100)
    expect(rivers(page)).to_have_count(1)
    page.select_option("#game-choice", label="Game 1")
    page.keyboard.press("PageUp")
    assert tiles(page, "#hand .column") == [NAMES[tile] for tile in game.hands[0][0].hands[1]]


@pytest.mark.parametrize("how", ["stopped", "No answer"])
def test_games_outlast_their_bot_and_a_new_bot_is_followed(page, game, live, new_bot, how):
    live.play(game.hands[0][:3])
    page.goto(live.address)
    expect(rivers(page)).to_have_count(1)
    page.evaluate("navigator.serviceWorker.ready")
    if how == "No answer":  # To the page, the bot is killed.
        page.route("**/news*", lambda route: route.abort())
        expect(page.locator("#notice")).to_contain_text(how)
        page.evaluate("dispatchEvent(new Event('pagehide'))")
    live.ending.start()
    expect(page.locator("#notice")).to_contain_text(how)
    live.ending.join()
    page.unroute("**/news*")

    second = new_bot(port=urlsplit(live.address).port)
    second.play(game.hands[1][:2])
    expect(page.locator("#game-choice option")).to_have_text(["Game 1", "Game 2"])
    expect(rivers(page)).to_have_count(0)
    second.ending.start()
    expect(page.locator("#notice")).to_contain_text("Its games stay until you close this tab.")
    second.ending.join()

    page.reload()
    expect(page.locator("#game-choice option")).to_have_text(["Game 1", "Game 2"])
    page.select_option("#game-choice", label="Game 1")
    expect(rivers(page)).to_have_count(1)


def test_it_says_so_if_a_reload_would_lose_the_games(page, game, live):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    live.play(game.hands[0][:3])
    page.goto(live.address)
    expect(rivers(page)).to_have_count(1)
    live.ending.start()
    expect(page.locator("#notice")).to_contain_text("Reloading this page would lose its games.")


def test_another_bot_is_compared_with_the_standard_one(page, game, new_bot):
    live = new_bot("greedy")
    live.play(game.hands[0])
    page.goto(live.address)
    expect(page.locator("#summary")).to_contain_text("beside the standard bot")
    expect(page.locator("#summary")).not_to_contain_text("100%same move")


def test_a_slow_second_tab_gets_the_end(page, new_page, game, live):
    live.play(game.hands[0][:3])
    slow, held = new_page(), []
    for tab in (page, slow):
        tab.goto(live.address)
        expect(rivers(tab)).to_have_count(1)
    with slow.expect_request("**/news*"):
        slow.route("**/news*", lambda route: held.append(route))
    while not held:
        slow.wait_for_timeout(50)
    live.play(game.hands[0][3:])
    live.ending.start()
    expect(page.locator("#notice")).to_contain_text("stopped")
    live.ending.join(0.5)
    assert live.ending.is_alive()
    held[0].continue_()
    expect(slow.locator("#result")).to_be_visible()
    slow.unroute("**/news*")
    expect(slow.locator("#notice")).to_contain_text("stopped")
    slow.close()


def test_a_failed_poll_is_tried_again(page, game, live):
    page.route("**/news*", lambda route: route.fulfill(body="cut sho"), times=1)
    live.play(game.hands[0][:3])
    page.goto(live.address)
    expect(rivers(page)).to_have_count(1)
    expect(page.locator("#notice")).to_be_hidden()


def test_news_swallows_neither_a_click_nor_the_focus(page, game, live):
    live.play(game.hands[0][:4])
    page.goto(live.address)
    expect(page.locator("#hand .drawn")).to_be_visible()
    first = page.locator("#hand .column").first
    first.hover()
    page.mouse.down()
    page.wait_for_event("response")  # A poll with no news must not stop the polling.
    with page.expect_response(lambda reply: "review" in reply.text()):
        live.play(game.hands[0][4:5])
    first.evaluate("tile => tile.addEventListener('click', () => window.clicked = true)")
    page.mouse.up()
    expect(rivers(page)).to_have_count(2)
    assert page.evaluate("window.clicked")
    expect(first).to_be_focused()


def test_a_reload_keeps_the_position_or_goes_on_following(page, game, live):
    live.play(game.hands[0][:12])
    page.goto(live.address)
    page.wait_for_url("**/*&follow")
    page.reload()
    expect(page.locator("#scrubber")).to_have_value("11")
    page.keyboard.press("ArrowLeft")
    page.wait_for_url(lambda url: "step=10" in url)
    live.start()
    live.play(game.hands[1][:3])
    page.reload()
    expect(page.locator("#game-choice option")).to_have_count(2)
    assert (place(page), page.is_checked("#follow")) == ((0, 10), False)
    page.click("#follow")
    assert place(page) == (0, 2)


@pytest.mark.parametrize("dialect", ["mjsonp", "tenhou"])
def test_a_served_game_has_its_riichi_winning_hands_and_final_scores(page, live, dialect, tmp_path):
    results = []
    with practice_server(dialect, tmp_path, seed=8) as (url, _):
        play_games(live.player, Server(url), 1, tmp_path, results.append)
    [result], events = results, live.player.events
    page.goto(live.address)
    scores = page.locator("#standings tr + tr td:nth-child(2)")
    expect(scores).to_have_text([f"{score:,}" for score in sorted(result.scores, reverse=True)])
    assert sum(result.scores) == 100_000

    review = page.evaluate("fetch('news').then(r => r.json()).then(n => JSON.parse(n.review))")
    steps = [
        (h, s, step) for h, x in enumerate(review["hands"]) for s, step in enumerate(x["steps"])
    ]

    def go(hand, step):
        page.evaluate("link => location.hash = link", f"hand={hand}&step={step}")
        expect(page.locator("#scrubber")).to_have_value(str(step))

    riichi = {"type": "reach", "actor": result.seat}
    go(*next((hand, at - 1) for hand, at, step in steps if step["event"] == riichi))
    assert len(tiles(page, "#candidates tr:has(.bot):has-text('Riichi') .tile")) == 1
    winner = next(e.seat for e in events if type(e) is Win and e.seat != result.seat)
    go(*next((h, at) for h, at, s in steps if s.get("score") and s["event"]["actor"] == winner))
    shown = tiles(page, f"#table [data-seat='{winner}'] .held [data-tile]")
    assert shown
    assert "?" not in shown
    expect(page.locator("#result .yaku").first).to_contain_text("han")
