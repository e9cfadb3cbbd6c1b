"""Playing in Chromium."""

import json
import re

from machiyomi.game.mjai import write_mjai
from support.app import short_game
from support.browser import expect, tiles
from support.play import rigged

READY = "123m 456p 789s 11z 45s"
IDLE = "268m 278p 268s 2345z"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def sit(page, app, saved=None, path="play/", **preferences):
    if saved:
        app.library.save("game", saved.to_json())
    chosen = json.dumps(json.dumps({"pace": "instant", **preferences}))
    page.add_init_script(f"localStorage['machiyomi-play'] ??= {chosen}")
    page.goto(app.address + path)


def settled(page):
    page.wait_for_selector("#game[aria-busy=false]")


def own_river(page):
    settled(page)
    return tiles(page, "#table [data-side=self] .river [data-tile]")


def button(page, name):
    return page.get_by_role("button", name=name)


def test_a_game_is_started_played_by_keys_and_survives_a_reload_and_a_kill(app, page):
    sit(page, app, noCalls=True)
    page.get_by_label("Novice").check()
    page.get_by_label("Rules").select_option("m-league")
    button(page, "Start the game").click()
    expect(page.locator("#prompt")).to_contain_text("Your turn")
    expect(page.locator("#about")).to_have_text("NoviceEast game · M-League")
    expect(page.locator("#hint")).to_be_hidden()
    assert set(tiles(page, "#table .held [data-tile]")) == {"?"}

    last_held = tiles(page, "#hand .column")[-2]
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    assert own_river(page) == [last_held]
    expect(page.locator("#prompt")).to_contain_text("Your turn")
    table = tiles(page, "#game .felt [data-tile]")

    app.restart()
    page.reload()
    settled(page)
    assert tiles(page, "#game .felt [data-tile]") == table
    button(page, "Leave the game").click()
    page.locator("#leaving").get_by_role("button", name="Leave the game").click()
    expect(page.locator("#setup")).to_be_visible()


def test_riichi_and_the_conveniences_win_the_last_hand_which_ends_in_a_review(app, page):
    # The player deals in East 4 and is far ahead, so that a win ends the game.
    scores = (15000, 15000, 15000, 55000)
    draws = "7z 9m 9m 9m 7z 1p 1p 1p 3s"
    saved = rigged([IDLE, IDLE, IDLE, READY], draws, 3, round=3, scores=scores, rules="tenhou,east")
    sit(page, app, saved, autoWin=True)
    settled(page)
    page.keyboard.press("r")
    assert tiles(page, "#hand .column:enabled") == ["C"]
    page.keyboard.press("Escape")
    expect(page.locator("#hand .column:enabled")).to_have_count(14)
    button(page, "Riichi").click()
    page.click("#hand .drawn")

    expect(page.locator("#result")).to_contain_text("End of the game")
    expect(page.locator("#result .winner")).to_contain_text("You")
    page.reload()
    page.get_by_role("link", name="See the review").click()
    page.wait_for_url(re.compile(r"/games/\d+"))
    expect(page.locator("#hand .column").first).to_be_visible()


def test_each_way_to_call_is_offered_and_a_finger_needs_two_taps(app, new_page):
    saved = rigged(["111p 999p 23s 11s 777z", "2344056m 67p 2234z"], "4m", seat=1)
    saved.hands = [[[{"type": "dahai", "actor": 0, "pai": "4m", "tsumogiri": True}]]]
    page = new_page(**PHONE)
    sit(page, app, saved)
    expect(page.locator("#actions .button")).to_have_count(7)
    assert [tiles(page, f"#actions .button:nth-child({n}) .tile") for n in range(1, 7)] == [
        ["4m", "4m"],
        *(["2m", "3m"], ["3m", "5m"], ["3m", "5mr"], ["5m", "6m"], ["5mr", "6m"]),
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.locator("#actions .chi").first.tap()
    expect(page.locator("#hand .melds")).to_be_visible()
    settled(page)
    assert tiles(page, "#hand .column:disabled") == ["4m", "4m"]
    page.tap("#hand [data-tile=N]")
    assert own_river(page) == []
    page.tap("#hand .selected")
    assert own_river(page) == ["N"]


def test_teaching_stops_a_costly_move_before_it_is_played_and_a_hint_waits_to_be_asked(app, page):
    sit(page, app, rigged([READY, IDLE, IDLE, IDLE], "7z 9m 9m 9m 1p"), teach=True, noCalls=True)
    settled(page)
    before = app.library.saved("game")
    page.click("#hand [data-tile='2m']")
    expect(page.locator("#objection .reason")).not_to_be_empty()
    assert app.library.saved("game") == before
    button(page, "Take it back").click()
    expect(page.locator("#objection")).to_be_hidden()

    expect(page.locator("#hint")).to_be_hidden()
    page.keyboard.press("h")
    expect(page.locator("#hint h2 [data-tile=C]")).to_be_visible()

    settled(page)
    page.click("#hand [data-tile='2m']")
    button(page, "Play it anyway").click()
    assert own_river(page) == ["2m"]
    expect(page.locator("#hint")).to_be_hidden()
    button(page, "Undo").click()
    assert own_river(page) == []


def test_a_tab_that_has_fallen_behind_catches_up_and_plays_nothing(app, page):
    sit(page, app, rigged([READY, IDLE, IDLE, IDLE], "7z 9m 9m 9m 1p"))
    settled(page)
    app.post("/play/game/move", params={"moment": "", "option": 0}).raise_for_status()
    page.click("#hand .drawn")
    expect(page.locator("#trouble")).to_contain_text("another tab")
    assert own_river(page) == ["1m"]


def test_play_goes_on_from_a_review_and_comes_back(app, new_page):
    number = app.add(write_mjai(short_game()))
    app.library.save("game", in_play := rigged([READY], "7z").to_json())
    page = new_page(locale="zh-CN")
    sit(page, app, path=f"games/{number}#hand=0&step=1&seat=0")
    page.wait_for_selector("#hand .column")
    held = tiles(page, "#hand .column")
    page.click("a[href*='/play/?']")
    settled(page)
    assert tiles(page, "#hand .column") == held

    page.click("#hand .drawn")
    assert own_river(page) == held[-1:]
    page.reload()
    assert own_river(page) == held[-1:]
    assert app.library.saved("game") == in_play
    page.get_by_role("link", name="返回复盘").click()
    page.wait_for_url(re.compile(rf"/games/{number}#.*step=1"))
