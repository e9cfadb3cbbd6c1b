"""The table and its controls, in headless Chromium."""

import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from machiyomi.agent.legacy.imitation import ImitationAgent
from machiyomi.agent.opponents import Threats
from machiyomi.analysis.analyst import Analyst, make_analyst
from machiyomi.analysis.review import review_game
from machiyomi.cli.main import app
from machiyomi.crawler.collections import read_logs
from machiyomi.game.events import (
    Call,
    CallType,
    Discard,
    NewDora,
    NoWin,
    Reason,
    RiichiAccepted,
    Win,
)
from machiyomi.game.mjai import write_event
from machiyomi.game.replay import replayed
from machiyomi.game.tiles import KIND_OF, NAMES, TILE_NAMED
from machiyomi.game.view import masked
from machiyomi.viewer.page import render_page
from support.browser import expect, jump, place, tiles, visit
from support.games import wild_games
from support.values import old_bundle


def names(tile_numbers):
    return [NAMES[tile] for tile in tile_numbers]


def test_stepping_seats_and_reveal(page, game, reviewed):
    deal, draw, discard = game.hands[0][:3]
    visit(page, reviewed[0], "step=0")
    assert tiles(page, "#hand .column") == names(deal.hands[0])
    page.keyboard.press("ArrowRight")
    assert tiles(page, "#hand .column") == names((*deal.hands[0], draw.tile))
    assert tiles(page, "#hand .column:has(.played)") == names([discard.tile])
    page.click("#next-step")
    assert tiles(page, ".river [data-tile]") == names([discard.tile])
    expect(page.locator("#table .left")).to_have_text("69 left")

    assert tiles(page, "[data-side=across] .held [data-tile]") == ["?"] * 13
    expect(page.locator(".truth")).to_have_count(0)
    page.click("#reveal")
    assert tiles(page, "[data-side=across] .held [data-tile]") == names(deal.hands[2])
    expect(page.locator(".truth")).to_have_count(3)

    page.select_option("#seat-choice", "3")
    assert tiles(page, "#hand .column") == names(deal.hands[3])
    assert tiles(page, "[data-side=right] .river [data-tile]") == names([discard.tile])
    page.wait_for_url("**/*#hand=0&step=2&seat=3&reveal")
    page.reload()
    page.wait_for_selector(".truth")
    assert tiles(page, "#hand .column") == names(deal.hands[3])

    page.keyboard.press("PageDown")
    assert tiles(page, "#hand .column") == names(game.hands[1][0].hands[3])
    expect(page.locator("#result")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#result")).to_be_visible()


def test_a_deal_in_leads_to_its_position(page, reviewed):
    path, review = reviewed
    deal_in = review["summary"]["deal_ins"][0]
    visit(page, path, f"seat={deal_in['seat']}")
    page.locator("#deal-ins a").first.click()
    assert place(page) == (deal_in["hand"], deal_in["step"])
    assert deal_in["tile"] in tiles(page, "#hand .column")
    jump(page, "nonsense", 10**9, -4)
    expect(page.locator("#result")).to_be_visible()


def test_a_bundle_without_values_lists_disagreements(page, game, tmp_path):
    analyst = Analyst(ImitationAgent(old_bundle()))
    review = review_game(replace(game, hands=game.hands[:1]), lambda: analyst, [2], "", "standard")
    (tmp_path / "game.html").write_text(render_page(review), encoding="utf-8")
    visit(page, tmp_path / "game.html")
    largest = review["summary"]["disagreements"][0]
    assert place(page) == (0, largest["step"])
    expect(page.locator("#mistakes")).to_contain_text("gives no costs")
    expect(page.locator("#candidates tr:has(.played):not(:has(.bot))")).to_have_count(1)
    expect(page.locator("#course, #filter, .cost").locator("visible=true")).to_have_count(0)
    page.click("#practice")
    page.locator("#hand .column").first.click()
    expect(page.locator("#comparison")).to_contain_text("Your pick")


@pytest.mark.parametrize("chosen", [True, False], ids=["changed", "only focused"])
def test_keys_move_through_the_game_after_a_drop_down(page, reviewed, chosen):
    visit(page, reviewed[0], "step=0")
    for key, moved in (("ArrowDown", (0, 1)), ("PageDown", (1, 0))):
        for name in ("#seat-choice", "#hand-choice"):
            page.focus(name)
            if chosen:
                page.select_option(name, "0")
            page.keyboard.press(key)
            assert (page.input_value("#seat-choice"), place(page)) == ("0", moved)
            page.keyboard.press("PageUp")


def test_a_link_wins_over_the_address_of_the_last_step(page, reviewed):
    visit(page, reviewed[0], "step=3")
    page.evaluate("location.hash = 'step=9'; history.replaceState(null, '', '#step=3')")
    expect(page.locator("#scrubber")).to_have_value("9")


def test_the_numbers_are_those_of_bot_explain(page, game, reviewed):
    seat, (path, review) = 2, reviewed
    visit(page, path)
    shown = []
    for number, hand in enumerate(game.hands[:2]):
        lines = "".join(json.dumps([write_event(masked(event, seat))]) + "\n" for event in hand)
        output = CliRunner().invoke(app, ["bot", str(seat), "--explain"], input=lines).stdout
        answers = [
            json.loads(line)
            for event, line in zip(hand, output.splitlines(), strict=True)
            if not isinstance(event, NewDora | RiichiAccepted)
        ]
        steps = review["hands"][number]["steps"]
        for index, (step, answer) in enumerate(zip(steps, answers, strict=True)):
            if not (reading := step["readings"][seat]):
                continue
            meta = answer["meta"]
            assert reading["tenpai"] == pytest.approx(meta["tenpai"], abs=2e-5)
            assert reading["value"] == pytest.approx(meta["value"], abs=0.1)
            assert reading["ron"] == [pytest.approx(row, abs=2e-5) for row in meta["ron"]]
            assert reading.get("discard", {}) == pytest.approx(meta.get("discard", {}), abs=2e-5)
            if decision := reading.get("decision"):
                assert decision["candidates"][decision["bot"]]["move"].items() <= answer.items()
                costs = [each["cost"] for each in decision["candidates"] if "cost" in each]
                explained = [each["cost"] for each in meta.get("moves", ())]
                assert costs == pytest.approx(explained, abs=2e-4)
            if "discard" in meta:
                shown.append((number, index, meta))

    assert len(shown) > 12
    for number, index, meta in shown[::4]:
        jump(page, number, index, seat)
        cells = page.eval_on_selector_all(
            "#hand .column .cell",
            "all => all.map(c => [c.parentNode.dataset.tile, +c.dataset.seat, c.innerText])",
        )
        assert len(cells) == 3 * len(tiles(page, "#hand .column"))
        for name, opponent, text in cells:
            chance = meta["ron"][opponent][KIND_OF[TILE_NAMED[name]]]
            percent, loss = (0, 0) if text == "safe" else map(float, text.split()[:2])
            assert percent == pytest.approx(100 * chance, abs=0.052)
            assert loss == pytest.approx(chance * meta["value"][opponent], abs=0.7)
        for side, opponent in (("right", 3), ("across", 0), ("left", 1)):
            tenpai = float(page.inner_text(f"#{side} .tenpai").rstrip("%"))
            value = float(page.inner_text(f"#{side} .value").replace(",", ""))
            assert tenpai == pytest.approx(100 * meta["tenpai"][opponent], abs=0.51)
            assert value == pytest.approx(meta["value"][opponent], abs=0.6)


def test_names_are_text(page, game, reviewed):
    visit(page, reviewed[0], "hand=0&step=999")
    assert page.locator("#result .name").all_text_contents()[-4:] == [*game.names[:3], "Seat 3"]
    assert page.evaluate("[window.hit, document.images.length]") == [None, 0]


# All hands in one call, since painting between them costs more than everything else.
ENDINGS = """length => JSON.stringify(Array.from({length}, (_, hand) => {
    const newURL = new URL(`#seat=0&hand=${hand}&step=999&reveal`, location).href;
    dispatchEvent(new HashChangeEvent("hashchange", {newURL}));
    const tiles = selector => [...document.querySelectorAll(selector)].map(e => e.dataset.tile);
    const seats = [0, 1, 2, 3].map(seat => {
        const root = `#table [data-seat='${seat}']`;
        return {
            held: tiles(seat ? `${root} .held [data-tile]` : "#hand .column").sort(),
            river: tiles(`${root} .river [data-tile]`),
            turned: tiles(`${root} .river .turned`),
            tsumogiri: tiles(`${root} .tsumogiri`),
            melded: tiles(`${seat ? root : "#hand"} .meld [data-tile]`).length,
        };
    });
    return [seats, document.querySelectorAll("#result .winner").length || 1];
}))"""


def assert_hands_end_as_replayed(page, game):
    endings = json.loads(page.evaluate(ENDINGS, len(game.hands)))
    for hand, (shown, results) in zip(game.hands, endings, strict=True):
        replay = replayed(hand, game.rules)
        assert results == len(replay.results)
        for index, seat in enumerate(replay.seats):
            river, turn = names(replay.table.rivers[index]), replay.table.riichi_turn[index]
            drawn = [e.tile for e in hand if type(e) is Discard and e.seat == index and e.tsumogiri]
            assert shown[index] == {
                "held": sorted(names(seat.tiles)),
                "river": river,
                "turned": [] if turn is None else [river[turn]],
                "tsumogiri": names(drawn),
                "melded": sum(len(meld.tiles) for meld in seat.melds),
            }


@pytest.mark.parametrize("kan", [CallType.DAIMINKAN, CallType.KAKAN, CallType.ANKAN])
def test_the_table_matches_the_replay(page, tmp_path, kan):
    game = next(
        replace(game, hands=(hand,), final_scores=None)
        for game in wild_games(4)
        for hand in game.hands
        if any(type(event) is Call and event.type is kan for event in hand)
    )
    review = review_game(game, make_analyst, [1], "", "standard")
    (tmp_path / "game.html").write_text(render_page(review), encoding="utf-8")
    visit(page, tmp_path / "game.html")
    assert_hands_end_as_replayed(page, game)


def test_riichi_and_results_match_the_replay(page, game, reviewed):
    visit(page, reviewed[0])
    assert any(type(event) is RiichiAccepted for hand in game.hands for event in hand)
    assert_hands_end_as_replayed(page, game)


class Indifferent:
    """Stands in for the models, which would double the test's time."""

    def threats_batch(self, seats):
        shapes = (), [34], (), [34], [34], [5]
        return [Threats(*(np.zeros((4, *shape)) for shape in shapes))] * len(seats)

    def weigh_batch(self, decisions):
        return [dict.fromkeys(moves, 1 / len(moves)) for _, moves in decisions]

    def discard_preferences(self, seat):
        tiles = {move.tile for move in seat.discards()}
        return dict.fromkeys(tiles, 1 / len(tiles))

    def discard_preferences_batch(self, seats):
        return list(map(self.discard_preferences, seats))


def rarity(hand):
    """An abort, a second winner, kans, and else the size of the win."""
    kans = sum(type(event) is Call and event.type > CallType.PON for event in hand)
    aborted = type(hand[-1]) is NoWin and hand[-1].reason is not Reason.EXHAUSTED
    return (
        2 * (aborted or type(hand[-2]) is Win) + kans + (getattr(hand[-1], "points", 0) or 0) / 1e4
    )


def test_the_rarest_hand_of_every_odd_real_game_renders(page, real_data, tmp_path):
    logs = [raw for raw in read_logs([real_data / "logs/odd"]) if "three-player" not in raw.source]
    assert len(logs) > 20
    page.set_viewport_size({"width": 360, "height": 640})  # Less to paint.
    for number, raw in enumerate(logs):
        game, path = raw.game(), tmp_path / f"{number}.html"
        game = replace(game, hands=(max(game.hands, key=rarity),), final_scores=None, unfinished=())
        review = review_game(game, lambda: Analyst(Indifferent()), range(4), "", "standard")
        path.write_text(render_page(review), encoding="utf-8")
        visit(page, path)
        assert_hands_end_as_replayed(page, game)
