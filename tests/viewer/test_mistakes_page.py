"""The list of mistakes, the comparison, the chart and practice, in headless Chromium."""

from collections import Counter

import pytest

from support.browser import expect, jump, place, tiles, visit


@pytest.fixture
def mistakes(valued):
    """Those of the seat that made the most, largest first."""
    every = valued[1]["summary"]["mistakes"]
    [(seat, count)] = Counter(each["seat"] for each in every).most_common(1)
    assert count > 5
    return [each for each in every if each["seat"] == seat]


def decision_of(review, mistake):
    step = review["hands"][mistake["hand"]]["steps"][mistake["step"]]
    return step["readings"][mistake["seat"]]["decision"]


def places(mistakes):
    return [(each["hand"], each["step"]) for each in mistakes]


def comparison(page):
    rows = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
    return {title: pair for title, *pair in page.eval_on_selector_all("#comparison tr", rows)}


def test_it_opens_on_the_largest_mistake_with_both_moves(page, valued, mistakes):
    path, review = valued
    visit(page, path, f"seat={mistakes[0]['seat']}")
    assert place(page) == places(mistakes)[0]
    decision = decision_of(review, mistakes[0])
    moves = decision["candidates"][decision["played"]], decision["candidates"][0]
    shown = comparison(page)
    assert shown["Cost"] == [f"{move['cost']:.2f}" for move in moves]
    assert shown["Chance to win"] == [f"{move['win']:.0%}" for move in moves]
    assert shown["Risk now"] == [f"{move['risk']:.1%}" for move in moves]
    assert {"Likely value", "Yaku", "Hand"} < set(shown)
    assert {"Waits", "Useful tiles"} & set(shown)
    expect(page.locator("#reason")).to_contain_text(mistakes[0]["reason"])


def test_the_filter_and_the_order(page, valued, mistakes):
    visit(page, valued[0], f"seat={mistakes[0]['seat']}")
    counts = []
    for least in ("0.10", "0.05", "0.02"):
        page.click(f"#filter >> text={least}")
        costs = [f"{each['cost']:.2f}" for each in mistakes if each["cost"] >= float(least)]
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
    visit(page, path, "hand={hand}&step={step}&seat={seat}".format(**tie))
    expect(page.locator("#reason")).to_contain_text("Near-tie")
    page.click("#filter >> text=0.02")
    expect(page.locator("#mistakes .current")).to_have_count(0)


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


def test_a_phone_shows_the_tiles_after_each_jump_and_finds_the_list_again(page, valued, mistakes):
    page.set_viewport_size({"width": 390, "height": 720})
    visit(page, valued[0], f"seat={mistakes[0]['seat']}")
    page.click("#filter >> text=0.02")
    page.locator("#mistakes a").nth(2).click()
    for expected in places(mistakes)[2:5]:
        assert place(page) == expected
        bar = page.locator("nav").bounding_box()["y"]
        for selector in ("#hand", "#reason"):
            box = page.locator(selector).bounding_box()
            assert 0 < box["y"] < box["y"] + box["height"] <= bar, selector
        page.click("#next-listed")
    page.click("#to-list")
    expect(page.locator("#mistakes a").nth(5)).to_be_in_viewport(ratio=0.99)


def test_the_chart_parts_cost_from_luck_and_can_be_clicked(page, valued, mistakes):
    path, review = valued
    seat = mistakes[0]["seat"]
    account = review["summary"]["seats"][seat]["placement"]
    visit(page, path, f"seat={seat}&step=0")
    assert page.locator(".account b").all_inner_texts() == [
        f"{account['cost']:.2f}",
        f"{'gave' if account['luck'] < 0 else 'took'} {abs(account['luck']):.2f}",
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
    page.locator(".dot").last.click()
    assert place(page) == places(mistakes)[0]


def test_practice_hides_the_answer_until_a_move_is_picked(page, valued, mistakes):
    path, review = valued
    mistake = next(each for each in mistakes if each["best"]["type"] == "dahai")
    visit(page, path, "hand={hand}&step={step}&seat={seat}&practice".format(**mistake))
    telling = ".mark, .cell, .line, .selected, .size, .belief, #comparison, #panels .tile"
    expect(page.locator(telling)).to_have_count(0)
    worst = decision_of(review, mistake)["candidates"][-1]
    page.locator(f"#hand .column[data-tile='{worst['move']['pai']}']").first.click()
    expect(page.locator("#reason")).to_contain_text(f"Costs {worst['cost']:.2f} {worst['reason']}")
    page.click("#again")
    expect(page.locator(telling)).to_have_count(0)
    page.locator(f"#hand .column[data-tile='{mistake['best']['pai']}']").first.click()
    expect(page.locator("#reason")).to_contain_text("Best move")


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
    page.click("#practice")
    page.locator(".answers button:has-text('Riichi')").first.click()
    expect(page.locator("#comparison td:has(.played)")).to_contain_text("Riichi")
