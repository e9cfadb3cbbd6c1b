"""The position editor, and the position of a review's step."""

import json
import re

import pytest
from typer.testing import CliRunner

from machiyomi.app.position.fields import fields_of, problem_of
from machiyomi.arena.positions import positions
from machiyomi.cli.main import app as command
from machiyomi.game.events import Discard
from machiyomi.game.mjai import write_mjai
from machiyomi.game.table import OTHERS
from support.app import short_game, whole_game
from support.browser import expect, tiles
from support.scripts import scripted

HAND = "234m 567p 22p 345s 78s C"


def facts(seat):
    table = seat.table
    moves = {(m.tile,) if type(m) is Discard else m for m in seat.legal_moves()}
    public = table.rivers, table.tsumogiri, table.riichi_turn, table.scores, table.sticks
    discarded = [table.discarded[other] for other in OTHERS[seat.index]]
    return moves, public, discarded, seat.unseen(), table.tiles_left


def test_every_decision_of_a_game_survives_being_typed():
    game, called = whole_game(), 0
    for hand in game.hands[:2]:
        for engine, _ in positions(hand, game.rules):
            for seat in (engine.seats[s] for s in engine.moves if engine.table.declaring is None):
                fields = fields_of(seat)
                called += "called" in fields
                assert facts(problem_of(fields).seat) == facts(seat), fields
    assert called


def test_a_tile_that_was_called_away_or_passed_is_still_safe_against_the_riichi():
    hands = ["123m456p789s1122z", "", "33z147m258p369s56z"]
    hand = scripted(hands, "3z>*3z 2pon:33z >5z 7z 4z 8m>")
    seat = problem_of(fields_of(hand.seen_by(1))).seat
    assert seat.table.safe(0) == hand.table.safe(0)
    assert seat.unseen() == hand.seen_by(1).unseen()


def test_the_answer_is_that_of_the_command(app):
    query = {"hand": HAND, "indicator": "1p", "right-river": "N 9m 5s", "right-riichi": "3"}
    options = ["--indicator", "1p", "--river", "right:N 9m 5s", "--riichi", "right:3", "--json"]
    printed = json.loads(CliRunner().invoke(command, ["advise", HAND, *options]).stdout)
    verdict = app.get("/position/answer", params=query).json()
    assert [(m["cost"], m["reason"]) for m in verdict["moves"]] == [
        (m["cost"], m["reason"]) for m in printed["moves"]
    ]
    rivers = [[each["name"] for each in p["river"]] for p in verdict["picture"]["players"]]
    assert rivers == [[], [], ["N", "9m", "5s"], []]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"hand": HAND[:-1]}, "needs 14 to discard from$"),
        ({"turn": "six"}, "not a whole number"),
        ({"sticks": "1000"}, "too many"),
        ({"left-score": "25001"}, "not four scores"),
        ({"rules": "poker"}, "poker"),
        ({"left-river": "1m^"}, "no meld can have taken it"),
        ({"called": "yes"}, "must end its river"),
        ({"hand": "{0} <b>"}, "is not a tile"),
    ],
)
def test_an_impossible_position_says_why(app, fields, cause):
    verdict = app.get("/position/answer", params={"hand": HAND} | fields).json()
    assert re.search(cause, verdict["impossible"])


def test_a_position_is_built_by_clicks_and_keys_and_its_address_holds_it(app, page, new_page):
    page.goto(app.address + "position/")
    expect(page.locator("#answer .ranking")).to_be_visible()
    page.click("#clear")
    for name in ("C", "2m", "3m", "4m", "5pr", "6p", "7p", "2p", "2p", "3s", "4s", "5s", "7s"):
        page.click(f"#palette button[data-tile='{name}']")
    expect(page.locator("#why")).to_contain_text("13 tiles")
    page.click("#palette button[data-tile='8s']")
    expect(page.locator("#answer h2 [data-tile=C]")).to_be_visible()
    expect(page.locator("[name=hand]")).to_have_value("234m 22067p 34578s C")

    page.click("[data-field=right-river]")
    page.keyboard.type("N 9m 1p 5s")
    page.select_option("[name=right-riichi]", "last")
    page.fill("[name=left-score]", "40000")
    page.click("[data-field=hand] button:has([data-tile=C])")
    page.click("[data-field=offered]")
    page.click("#palette button[data-tile='6s']")
    expect(page.locator("#answer .ranking")).to_contain_text("Ron")
    assert tiles(page, "#table [data-side=right] .turned") == ["5s"]
    expect(page.locator("#table [data-side=left]")).to_contain_text("40,000")

    phone = new_page(locale="ja", viewport={"width": 390, "height": 844}, has_touch=True)
    phone.goto(page.url)
    expect(phone.locator("#answer .ranking")).to_contain_text("ロン")
    assert tiles(phone, "#picture [data-tile]") == tiles(page, "#picture [data-tile]")
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    phone.locator("[data-field=self-river]").tap()
    for _ in range(3):
        phone.tap("#palette button[data-tile='2p']")
    expect(phone.locator("#why")).to_contain_text("手牌に2枚, 河に3枚")


def test_a_step_of_a_review_opens_as_a_position(app, page):
    number = app.add(write_mjai(short_game()))
    page.goto(f"{app.address}games/{number}#hand=0&step=1&seat=0")
    page.wait_for_selector("#hand .column")
    held = tiles(page, "#hand .column")
    page.click("a[href*='/position/?']")
    expect(page.locator("#answer .ranking")).to_be_visible()
    assert tiles(page, "#hand .column") == held
    page.click("#back")
    page.wait_for_url(re.compile(rf"/games/{number}#.*step=1"))
