"""Nothing on the page covers anything else, in windows of many sizes and in each language."""

import pytest

from support.browser import decision_at, expect, jump, link_to, size, visit

# The figures over the hand that stick out of their cells.
COLLISIONS = """() => {
    const cells = document.querySelectorAll("#hand .column :is(.cell, .line)");
    const texts = [...cells].flatMap(cell => {
        const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), found = [];
        while (walker.nextNode()) {
            const range = new Range();
            range.selectNode(walker.currentNode);
            found.push([cell, range.getBoundingClientRect()]);
        }
        return found.filter(([, box]) => box.width);
    });
    return texts.filter(([cell, box]) => {
        const room = cell.getBoundingClientRect(), slack = 2;
        return box.left < room.left - slack || box.right > room.right + slack
            || box.top < room.top - slack || box.bottom > room.bottom + slack;
    }).map(([cell]) => cell.innerText);
}"""


# The parts of the felt that overlap another, or that have to scroll.
CROWDED = """() => {
    const parts = [...document.querySelectorAll("#round, .opponent, #board, #hand, #course")];
    const overlap = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const box = part => part.getBoundingClientRect();
    return parts.filter(part =>
        parts.some(other => other !== part && overlap(box(part), box(other)))
        || part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1
    ).map(part => part.id);
}"""
NARROWEST = [(390, 844), (910, 640), (1366, 650)]
WINDOWS = [*NARROWEST, (360, 640), (768, 1024), (1024, 700), (1366, 730), (1440, 850)]


@pytest.mark.parametrize("locale", ["en", "ja", "zh"])
def test_the_busiest_table_fits_every_window(new_page, copy_of_review, open_review, locale):
    deal_in = copy_of_review["summary"]["deal_ins"][0]
    step = copy_of_review["hands"][deal_in["hand"]]["steps"][deal_in["step"]]
    step["indicators"] = ["1m", "2p", "3s", "E", "C"]
    step["truth"] = [{"shanten": 0, "waits": ["1m", "4m", "7m"], "furiten": True}] * 4
    page = new_page(locale=locale)
    open_review(page, copy_of_review, f"{link_to(deal_in)}&reveal")
    faults = {}
    for width, height in WINDOWS if locale == "en" else NARROWEST:
        page.set_viewport_size(size(width, height))
        expect(page.locator("#hand .face").first).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#next-step")).to_be_in_viewport(ratio=0.99)
        overflow = page.evaluate("document.documentElement.scrollWidth") > width
        if found := page.evaluate(CROWDED) + page.evaluate(COLLISIONS) + ["page"] * overflow:
            faults[width, height] = found
    assert faults == {}


def assert_the_decision_needs_no_scroll(page):
    bar = page.locator("nav").bounding_box()
    for selector in ("#board", "#hand", "#reason", "#comparison"):
        box = page.locator(selector).bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= bar["y"], selector
        assert box["x"] + box["width"] <= bar["width"], selector


@pytest.mark.parametrize("window", [(360, 640), (390, 844)], ids=str)
def test_a_phone_shows_a_whole_decision_after_each_jump(new_page, valued, mistakes, window):
    page = new_page(viewport=size(*window))
    visit(page, valued[0], f"seat={mistakes[0]['seat']}&least=0.02")
    page.locator("#mistakes a").nth(1).click()
    for _ in range(4):
        assert_the_decision_needs_no_scroll(page)
        page.click("#next-listed")
    page.click("#to-list")
    expect(page.locator("#mistakes a").nth(5)).to_be_in_viewport(ratio=0.99)


def test_a_long_reason_stays_above_the_step_bar(new_page, copy_of_review, open_review, mistakes):
    for candidate in decision_at(copy_of_review, mistakes[0])["candidates"]:
        candidate["reason"] = "This reason takes a line or more of a phone. " * 7
    page = new_page(viewport=size(390, 720))
    open_review(page, copy_of_review, link_to(mistakes[1]))
    jump(page, *(mistakes[0][name] for name in ("hand", "step", "seat")))
    assert_the_decision_needs_no_scroll(page)
