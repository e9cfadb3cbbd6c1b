"""The list of mistakes, the comparison and the chart, in headless Chromium."""

import math
from itertools import combinations, pairwise, permutations

import pytest

from machiyomi.analysis.coach.report import read_reference
from machiyomi.analysis.schema import NEAR_TIE
from machiyomi.viewer.page import Link
from support.browser import decision_at, expect, jump, link_to, place, size, tiles, visit


def places(mistakes):
    return [(each["hand"], each["step"]) for each in mistakes]


def comparison(page):
    rows = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
    return {title: pair for title, *pair in page.eval_on_selector_all("#comparison tr", rows)}


def test_it_opens_on_the_largest_mistake_with_both_moves(page, valued, mistakes):
    path, review = valued
    visit(page, path, f"seat={mistakes[0]['seat']}")
    assert place(page) == places(mistakes)[0]
    decision = decision_at(review, mistakes[0])
    moves = decision["candidates"][decision["played"]], decision["candidates"][0]
    shown = comparison(page)
    assert shown["Cost"] == [f"{move['cost']:.2f}" for move in moves]
    assert shown["Chance to win"] == [f"{move['win']:.0%}" for move in moves]
    assert shown["Risk now"] == [f"{move['risk']:.1%}" for move in moves]
    assert {"Likely value", "Yaku", "Shanten"} < set(shown)
    assert {"Waits", "Useful tiles"} & set(shown)
    expect(page.locator("#reason")).to_contain_text(mistakes[0]["reason"])


def test_the_filter_and_the_order(page, valued, mistakes):
    visit(page, valued[0], f"seat={mistakes[0]['seat']}")
    counts = []
    for least in ("0.10", "0.05", "0.02"):
        page.click(f"#filter >> text={least}")
        costs = [f"{each['cost']:.2f}" for each in mistakes]
        costs = [cost for cost in costs if cost >= least]
        assert page.locator("#mistakes .size").all_inner_texts() == costs
        counts.append(len(costs))
    assert counts[0] < counts[2] == len(mistakes)
    page.click("text=In game order")
    page.locator("#mistakes a").first.click()
    for expected in sorted(places(mistakes))[:3]:
        assert place(page) == expected
        page.keyboard.press("n")


def test_a_near_tie_is_not_called_a_mistake(page, valued):
    path, review = valued
    tie = next(d for d in review["summary"]["disagreements"] if 0 < d["cost"] < review["near_tie"])
    visit(page, path, link_to(tie))
    expect(page.locator("#reason")).to_contain_text("Near-tie")
    page.click("#filter >> text=0.02")
    expect(page.locator("#mistakes .current")).to_have_count(0)


def test_a_near_tie_is_not_rounded_up_to_a_mistake(page, mistakes, copy_of_review, open_review):
    decision = decision_at(copy_of_review, mistakes[0])
    decision["candidates"][decision["played"]]["cost"] = NEAR_TIE - 1e-4
    open_review(page, copy_of_review, link_to(mistakes[0]))
    expect(page.locator("#reason")).to_contain_text("Near-tie")
    assert comparison(page)["Cost"] == ["0.01", "0.00"]
    expect(page.locator("#candidates tr:has(.played) .cost")).to_have_text("0.01")


def test_a_jump_keeps_the_place_in_the_list(page, valued, mistakes):
    page.set_viewport_size({"width": 1024, "height": 700})
    visit(page, valued[0], f"seat={mistakes[0]['seat']}")
    page.click("#filter >> text=0.02")
    entry = page.locator("#mistakes a").nth(4)
    entry.evaluate("entry => entry.scrollIntoView({block: 'center'})")
    before = entry.bounding_box()
    entry.click()
    assert (place(page), entry.bounding_box()) == (places(mistakes)[4], before)
    expect(page.locator("#reason")).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("ArrowLeft")
    expect(entry).to_have_attribute("aria-current", "true")
    page.click("#next-listed")
    assert place(page) == places(mistakes)[5]


def test_the_chart_parts_cost_from_luck_and_can_be_clicked(page, valued, mistakes):
    path, review = valued
    seat = mistakes[0]["seat"]
    account = review["summary"]["seats"][seat]["placement"]
    visit(page, path, f"seat={seat}&step=0")
    assert page.locator(".account p").all_inner_texts() == [
        f"Decisions cost {account['cost']:.2f}",
        f"Luck alone {'gave' if account['luck'] < 0 else 'took'} {abs(account['luck']):.2f}",
    ]
    ends = [
        1 + 0.03 * float(page.get_attribute(line, "points").rpartition(",")[2])
        for line in (".actual", ".flawless")
    ]
    luck_alone = max(account["start"] + account["luck"], 1)
    assert ends == pytest.approx([account["end"], luck_alone], abs=0.002)
    width = page.locator(".plot").bounding_box()["width"]
    page.click(".plot", position={"x": width * 2.5 / 4, "y": 1})
    assert place(page)[0] == 2
    page.locator(".dot").first.click()
    assert place(page) == places(mistakes)[0]


def test_the_filter_goes_by_the_costs_that_the_list_shows(page, copy_of_review, open_review):
    summary = copy_of_review["summary"]
    seat = summary["mistakes"][0]["seat"]
    own = [each for each in summary["mistakes"] if each["seat"] == seat]
    summary["mistakes"] = [
        each | {"cost": c} for each, c in zip(own, (0.096, 0.046, 0.044), strict=False)
    ]
    open_review(page, copy_of_review, f"seat={seat}&least=0.05")
    assert page.locator("#filter .chip .label").all_inner_texts() == ["3", "2", "1"]
    assert page.locator("#mistakes .size").all_inner_texts() == ["0.10", "0.05"]
    assert page.locator("#mistakes .severe").all_inner_texts() == ["0.10"]


def test_back_undoes_each_kind_of_jump(page, valued, mistakes):
    visit(page, valued[0], f"seat={mistakes[0]['seat']}&least=0.02")
    page.keyboard.press("ArrowLeft")
    trail = [place(page)]
    for selector in ("#next-listed", ".dot >> nth=3", "#mistakes a >> nth=4", "#previous-hand"):
        page.click(selector)
        trail.append(place(page))
    for hand, step in reversed(trail[:-1]):
        page.go_back()
        expect(page.locator("#scrubber")).to_have_value(str(step))
        assert place(page) == (hand, step)


def test_a_link_keeps_the_filter_and_the_order(page, new_page, valued, mistakes):
    visit(page, valued[0], f"seat={mistakes[0]['seat']}")
    page.click("#filter >> text=0.02")
    page.click("text=In game order")
    page.wait_for_url("**/*order=game*")
    other = new_page()
    for link in (page.url, page.locator("#mistakes a").last.evaluate("entry => entry.href")):
        other.goto(link)
        expect(other.locator("#mistakes .list")).to_have_text(page.text_content("#mistakes .list"))


@pytest.mark.parametrize("width", [390, 1366])
def test_near_dots_each_open_their_own_mistake(page, valued, mistakes, width):
    page.set_viewport_size(size(width, 768))
    visit(page, valued[0], f"seat={mistakes[0]['seat']}&least=0.02")
    in_order = sorted(places(mistakes))
    pairs = pairwise(in_order)
    near = min(pairs, key=lambda pair: (pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]))
    for expected in near:
        page.locator(".dot").nth(places(mistakes).index(expected)).click()
        assert place(page) == expected
    boxes = page.eval_on_selector_all(".dot", "all => all.map(e => [e.offsetLeft, e.offsetTop])")
    assert min(math.dist(*pair) for pair in combinations(boxes, 2)) > 15


def test_the_rating_and_each_hand_s_figures(page, valued, mistakes):
    path, review = valued
    totals = review["summary"]["seats"][mistakes[0]["seat"]]
    visit(page, path, f"seat={mistakes[0]['seat']}&step=0")
    assert float(page.inner_text("#summary .figures b")) == pytest.approx(totals["rating"], abs=0.5)
    phoenix = read_reference()["south"]["rating"]
    expect(page.locator(".usual")).to_contain_text(f"Phoenix players {math.floor(phoenix + 0.5)}")
    costs = page.locator("#hands tr + tr td:nth-child(4)").all_inner_texts()
    assert costs == [f"{hand['cost']:.2f}" for hand in totals["hands"]]
    page.locator("#hands a").nth(mistakes[0]["hand"]).click()
    assert place(page) == places(mistakes)[0]


def test_a_fact_is_marked_and_a_choice_kept_up_is_not_charged_again(
    page, copy_of_review, open_review, mistakes
):
    first, again = next(
        pair
        for pair in permutations(mistakes, 2)
        if pair[0]["hand"] == pair[1]["hand"] and pair[0]["step"] < pair[1]["step"]
    )
    decision = decision_at(copy_of_review, again)
    decision.update(kept_up=first["step"], cost=0)
    decision["candidates"][decision["played"]]["facts"] = ["lost_shanten"]
    copy_of_review["summary"]["facts"] = [again | {"facts": ["lost_shanten"]}]
    open_review(page, copy_of_review, link_to(first))
    page.click("#facts a:has-text('Loses a shanten')")
    expect(page.locator("#reason .size")).to_have_text(f"Counted once, on turn {first['turn']}")
    expect(page.locator("#reason .flaw")).to_have_text("Loses a shanten")


def test_the_app_s_links_follow_the_step(page, valued, open_review, mistakes):
    links = [Link("<b>Open</b>", "open?game=7"), Link("Play", "play", decisions_only=True)]
    open_review(page, valued[1], link_to(mistakes[0]), links=links, home="games")
    expect(page.locator("#links a")).to_have_text(["<b>Open</b>", "Play"])
    assert page.get_attribute("#links a", "href").endswith(f"open?game=7&{link_to(mistakes[0])}")
    page.keyboard.press("End")
    expect(page.locator("#links a")).to_have_text(["<b>Open</b>"])
    expect(page.locator("#home")).to_have_attribute("href", "games")


def test_riichi_names_its_tile_and_a_discard_has_one_preference(page, valued):
    path, review = valued
    hand, step, seat, decision = next(
        (hand, step, seat, reading["decision"])
        for hand, each in enumerate(review["hands"])
        for step, position in enumerate(each["steps"])
        for seat, reading in enumerate(position["readings"])
        if reading and reading.get("decision", {}).get("riichi_tile")
    )
    visit(page, path)
    jump(page, hand, step, seat)
    riichi = [each for each in decision["candidates"] if each["move"]["type"] == "reach"]
    assert tiles(page, "#candidates tr:has-text('Riichi') .tile") == [r["discard"] for r in riichi]
    assert tiles(page, "#hand .column:has(.played)") == [decision["riichi_tile"]]
    cut = next(each for each in decision["candidates"] if each["move"]["type"] == "dahai")
    own = f"[data-tile='{cut['move']['pai']}']"
    shown = page.locator(f"#candidates tr:has-text('Cut'):has({own}) .share, {own} .preference")
    assert set(shown.all_inner_texts()) == {f"{cut['preference']:.0%}"}
    reason = page.inner_text("#reason")
    page.keyboard.press("ArrowRight")  # The declaration, before its tile is out.
    expect(page.locator("#reason")).to_have_text(reason)
    page.keyboard.press("ArrowLeft")
    page.click("#practice")
    page.locator(".answers button:has-text('Riichi')").first.click()
    expect(page.locator("#comparison td:has(.played)")).to_contain_text("Riichi")
