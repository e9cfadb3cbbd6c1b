"""My games, progress, drills and settings, end to end in Chromium."""

import gzip
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from machiyomi.app.drills import option_of, options_of, reading_at, steps_until
from machiyomi.app.library.cards import Drill
from machiyomi.app.library.settings import Settings
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from support.app import NAMES, short_game, whole_game
from support.browser import expect, tiles
from support.majsoul import majsoul_text

LOG_ID = "2024040121gm-00e1-0000-0123abcd"
READY = "[data-state=ready]"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


@pytest.fixture
def mine(app):
    app.library.change_settings(Settings(names=("Me",)))
    return app


@pytest.fixture
def three_games(mine):
    """East games: on Tenhou in 2024 and in 2020, and one elsewhere that has no date."""
    mine.add(write_mjlog(short_game(0, hands=1)), f"{LOG_ID}.xml")
    mine.add(write_mjlog(short_game(1, hands=1)), "2020010100gm-00e1-0000-0123abcd.xml")
    mine.add(write_mjai(short_game(2, hands=1)), "elsewhere.mjson")
    return mine


def test_a_newcomer_drops_a_game_says_their_name_and_opens_its_review(app, page):
    page.goto(app.address)
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.locator("#help")).to_contain_text("Mahjong Soul")
    dropped = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, text] of files) transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [["<b>.json", majsoul_text(short_game(hands=1))], ["<i>.txt", "Fold more."]],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})

    expect(page.locator("#left-out li")).to_contain_text(["<i>.txt This is not a game log."])
    expect(page.locator("#who bdi")).to_have_text(list(NAMES))
    expect(page.locator("#welcome")).to_be_hidden()
    page.click("#who [value=Me]")
    expect(page.locator(f"{READY} td.cost")).to_have_text(re.compile(r"\d\.\d\d"))
    expect(page.locator("#who")).to_have_count(0)
    assert page.locator("#list :is(img, i, b)").count() == 0
    page.click("#left-out button")
    expect(page.locator("#left-out")).to_have_count(0)

    page.click("td.players")
    expect(page.locator("#reason")).to_be_visible()
    assert page.input_value("#seat-choice") == "0"
    page.click("#home")
    expect(page.locator(READY)).to_have_count(1)


def test_a_simulated_game_opens_as_a_review(app, page):
    page.goto(app.address)
    page.click("#simulate")

    expect(page.locator("#title")).to_contain_text("Simulated")
    assert [(entry.site, entry.seat) for entry in app.library.games.all()] == [("simulated", 0)]


def test_a_folder_and_pasted_links(mine, page, tmp_path):
    class Tenhou(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(gzip.compress(write_mjlog(whole_game(0)).encode()))

        def log_message(self, *_):
            pass

    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "a.mjson").write_text(write_mjai(short_game(1, hands=1)), "utf-8")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    page.goto(mine.address)
    page.set_input_files("#folder", tmp_path)
    expect(page.locator(READY)).to_have_count(1)

    with HTTPServer(("127.0.0.1", 0), Tenhou) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        tenhou = f"http://127.0.0.1:{server.server_port}/0/?log={LOG_ID}&tw=0"
        page.fill("#paste textarea", f"{tenhou}\nhttps://example.com/?paipu=240401-abc")
        page.keyboard.press("Enter")
        expect(page.locator(READY).last).to_contain_text("2024-04-01 21:00")
    expect(page.locator("#left-out li")).to_contain_text(["needs a login"])
    expect(page.locator("#paste textarea")).to_have_value("")


def test_the_list_is_sorted_searched_and_pruned(three_games, page):
    page.goto(three_games.address)
    dates, costs = page.locator("td.date a"), page.locator("td.cost")
    expect(dates).to_contain_text(["Added", "2024", "2020"])
    page.click("th.date a")
    expect(dates).to_contain_text(["2020", "2024", "Added"])
    by_cost = sorted(costs.all_inner_texts(), key=float, reverse=True)
    page.click("th.cost a")
    expect(costs).to_have_text(by_cost)

    page.fill("#search", "TENHOU 千早")
    expect(dates).to_have_count(2)
    page.check("#tick-all")
    page.fill("#search", "2020")
    expect(page.locator("#remove")).to_have_text("Remove 1 game")
    page.click("#remove")
    page.keyboard.press("Escape")
    assert len(three_games.library.games.all()) == 3
    page.click("#remove")
    page.click("#remove-dialog [value=remove]")
    expect(page.locator("#games")).to_contain_text("No game matches.")
    page.fill("#search", "")
    expect(dates).to_have_count(2)

    page.click("tr:has-text('elsewhere') .more button")
    with page.expect_download() as download:
        page.click("#game-log")
    assert download.value.path().read_text("utf-8") == write_mjai(short_game(2, hands=1))
    page.click("#game-seats [value=none]")
    expect(page.locator("tr:has-text('elsewhere')")).to_contain_text("Not your game")


def test_progress_is_filtered_and_every_page_fits_a_phone(three_games, new_page):
    page = new_page(**PHONE)
    page.goto(f"{three_games.address}progress")

    def games(**filters):
        for name in ("since", "until"):
            page.fill(f"[name={name}]", filters.get(name, ""))
        for name in ("site", "winds"):
            page.select_option(f"[name={name}]", filters.get(name, ""))
        with page.expect_navigation():
            page.click("#filters button")
        links = page.eval_on_selector_all(".cards a", "all => all.map(each => each.pathname)")
        return sorted({ids.index(link) for link in links})

    ids = [f"/games/{entry.id}" for entry in three_games.library.games.all()]
    assert games() == [0, 1, 2]
    assert games(site="tenhou") == [0, 1]
    assert games(since="2024-04-01", until="2024-04-01") == [0]
    assert games(site="tenhou", winds="2") == []

    last_drawn = {"": READY, "progress": ".cards", "drills": ".deck", "settings": "#save"}
    for path, selector in (last_drawn | {"drills/mistakes": "#hand .column"}).items():
        page.goto(three_games.address + path)
        page.wait_for_selector(selector)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path


def open_card(app, page, path):
    """Gives the card that is asked, its review, and what the page was sent."""
    with page.expect_response(re.compile("/next")) as sent:
        page.goto(app.address + path)
    page.wait_for_selector("#hand .column")
    card = app.library.cards.get(sent.value.json()["card"]["id"])
    return card, app.library.analyses.review(card.game), sent.value


def play(page, reading, at):
    """Answers with that candidate, by keyboard."""
    option = option_of(reading["decision"]["candidates"][at])
    cuts = [{"type": "dahai", "pai": name} for name in tiles(page, "#hand .column:enabled")]
    others = [each for each in options_of(reading) if each["move"]["type"] != "dahai"]
    offered = [{"move": move, "discard": None} for move in cuts] + others
    for _ in range(offered.index(option) + 1):
        page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")


def test_a_mistake_is_drilled_by_keyboard_and_gives_nothing_away(mine, page):
    game = mine.add(write_mjai(short_game(hands=1)))
    card, review, sent = open_card(mine, page, "drills/mistakes")
    assert not re.search("cost|kind|why|candidates|shanten|preference", sent.text())
    deal, *events = (step["event"] for step in sent.json()["card"]["steps"])
    assert {tile for hand in deal["tehais"][1:] for tile in hand} == {"?"}
    assert {e["pai"] for e in events if e["type"] == "tsumo" and e["actor"]} <= {"?"}
    assert len(events) == card.step

    decision = reading_at(review, card)["decision"]
    played = decision["candidates"][decision["played"]]
    play(page, reading_at(review, card), decision["played"])
    expect(page.locator("#verdict.wrong")).to_be_visible()
    expect(page.locator("#reason")).to_contain_text(played["reason"])
    expect(page.locator("#card")).to_contain_text("comes back in 10 minutes")
    link = f"/games/{game}#hand=0&step={card.step}&seat=0"
    expect(page.locator("#in-review")).to_have_attribute("href", link)

    page.keyboard.press("Enter")
    expect(page.locator("#card")).not_to_have_attribute("data-card", str(card.id))
    second = mine.library.cards.get(int(page.get_attribute("#card", "data-card")))
    play(page, reading_at(review, second), 0)
    expect(page.locator("#verdict.right")).to_be_visible()
    page.click("#retire")
    expect(page.locator("#verdict")).to_have_count(0)

    page.goto(f"{mine.address}drills")
    expect(page.locator("#mistakes-drill .right b")).to_have_text("50%")
    expect(page.locator("#mistakes-drill .later b")).to_have_text("1")
    page.click("#retired summary")
    page.click("#retired button")
    expect(page.locator("#mistakes-drill .later b")).to_have_text("2")


def test_an_opponent_is_read_and_then_shown(mine, new_page):
    page = new_page(**PHONE)
    game = mine.add(write_mjai(whole_game()))
    assert Drill.READING in {card.drill for card in mine.library.cards.of_game(game)}

    card, review, _ = open_card(mine, page, "drills/reading?kind=safest")
    opponent = f"#table [data-seat='{card.opponent}'] .held [data-tile]"
    assert set(tiles(page, opponent)) == {"?"}
    held = reading_at(review, card)["tiles"]
    page.tap(f"#hand .column[data-tile='{min(held, key=lambda name: held[name]['risk'])}']")
    expect(page.locator("#truth")).to_be_visible()
    assert "?" not in tiles(page, opponent)

    card, review, _ = open_card(mine, page, "drills/reading?kind=waits")
    waits = steps_until(review, card)[-1]["truth"][card.opponent]["waits"]
    page.tap(f".palette button:has([data-tile='{waits[0]}'])")
    page.tap("#check")
    expect(page.locator("#verdict.right")).to_be_visible()
    assert tiles(page, "#truth .tile") == waits


def test_settings_choose_a_ladder_and_watch_a_folder(app, page, tmp_path):
    (tmp_path / "a.mjson").write_text(write_mjai(short_game(hands=1)), "utf-8")
    page.goto(f"{app.address}settings")
    page.fill("#names", "Me\n </textarea><b> \n")
    page.select_option("#ladder", "majsoul")
    page.select_option("#room", "throne")
    expect(page.locator("#rank option")).to_have_text(
        ["Saint 1", "Saint 2", "Saint 3", "Celestial"]
    )
    page.fill("#watched", str(tmp_path / "missing"))
    page.click("#save")
    expect(page.get_by_role("alert")).to_contain_text("There is no folder")
    assert app.library.settings == Settings()

    page.fill("#watched", f'"{tmp_path}"')
    page.click("#save")
    expect(page.get_by_role("status")).to_contain_text("saved")
    names = ("Me", "</textarea><b>")
    assert app.library.settings == Settings(names, "majsoul", "throne", "saint1", str(tmp_path))
    page.click("#sections a:text('Games')")
    expect(page.locator(READY)).to_have_count(1)
    assert (
        app.library.analyses.review(app.library.games.all()[0].id)["objective"] == "throne:saint1"
    )


def test_the_library_is_exported_and_imported(mine, page):
    before = mine.library.games.get(mine.add(write_mjai(short_game(hands=1))))
    page.goto(f"{mine.address}settings")
    with page.expect_download() as download:
        page.click("#export")
    exported = download.value.path()
    mine.empty()

    page.set_input_files("#import", exported)
    expect(page.locator(f"{READY} td.cost")).to_have_text(f"{before.cost:.2f}")
    (after,) = mine.library.games.all()
    assert replace(after, id=before.id) == before


def test_the_language_follows_the_browser_until_it_is_switched(mine, new_page):
    game = mine.add(write_mjai(short_game(hands=1)))
    page = new_page(locale="ja-JP")
    page.goto(mine.address)
    expect(page.locator("#sections a").first).to_have_text("牌譜")
    expect(page.locator("#credit")).to_be_visible()

    page.select_option("#language", "zh")
    expect(page.locator("#sections a").first).to_have_text("牌谱")
    page.goto(f"{mine.address}games/{game}")
    expect(page.locator("#reason")).to_contain_text("。")
    card, review, _ = open_card(mine, page, "drills/mistakes")
    play(page, reading_at(review, card), 0)
    expect(page.locator("#reason")).to_contain_text("。")
