"""Practice: nothing gives an answer away, and an answer stands."""

import re

import pytest

from support.browser import decision_at, expect, link_to, place, size, tiles, visit

TELLING = ".mark, .cell, .line, .selected, .size, .belief, #comparison, #panels .tile, polyline"


@pytest.fixture
def question(valued, mistakes):
    """A mistaken discard, and the candidates that were neither it nor the best."""
    mistake = next(m for m in mistakes if m["best"]["type"] == m["played"]["type"] == "dahai")
    others = [
        each
        for each in decision_at(valued[1], mistake)["candidates"][1:]
        if each["move"]["type"] == "dahai" and each["move"] != mistake["played"]
    ]
    return mistake, others


def tile_in_hand(page, move):
    return page.locator(f"#hand .column[data-tile='{move['pai']}'] .face").first


def test_nothing_tells_the_answer_or_its_cost_until_a_move_is_picked(page, valued, question):
    mistake, (*_, worst) = question
    visit(page, valued[0], f"{link_to(mistake)}&practice")
    expect(page.locator(TELLING)).to_have_count(0)
    assert not re.search(r"\d\.\d\d", page.text_content("#course"))
    dots = (
        "all => all.map(dot => [dot.title, dot.className + dot.style.getPropertyValue('--size')])"
    )
    titles, looks = zip(*page.eval_on_selector_all(".dot", dots), strict=True)
    assert all(re.fullmatch(r"\w+ [\d-]+, turn \d+", title) for title in titles)
    assert len(set(looks)) == 1

    tile_in_hand(page, worst["move"]).click()
    expect(page.locator("#reason")).to_contain_text(f"Costs {worst['cost']:.2f}")
    expect(page.locator("#reason")).to_contain_text(worst["reason"])
    page.click("#again")
    expect(page.locator(TELLING)).to_have_count(0)
    tile_in_hand(page, mistake["best"]).click()
    expect(page.locator("#reason")).to_contain_text("Best move")


def test_an_answer_stands_through_other_clicks_and_a_reload(page, valued, question):
    mistake, (answer, *_) = question
    visit(page, valued[0], f"{link_to(mistake)}&practice&least=0.02")
    tile_in_hand(page, answer["move"]).click()
    page.locator("#candidates th button").first.click()
    tile_in_hand(page, mistake["played"]).click()
    expect(page.locator("#comparison")).to_contain_text("Selected")
    for _ in range(2):
        assert tiles(page, "#mistakes .current .tile") == [answer["move"]["pai"]]
        assert tiles(page, "#hand .column:has(.played)") == [answer["move"]["pai"]]
        page.reload()
        expect(page.locator("#comparison")).to_contain_text("Your pick")


def test_a_double_tap_is_one_answer(new_page, valued, question):
    mistake, (answer, *_) = question
    page = new_page(viewport=size(390, 720), has_touch=True, is_mobile=True)
    visit(page, valued[0], f"{link_to(mistake)}&practice&least=0.02")
    box = tile_in_hand(page, answer["move"]).bounding_box()
    # The taps bring their own times, so that a slow machine does not part them.
    device = page.context.new_cdp_session(page)
    start = page.evaluate("Date.now() / 1000")
    for tap, slip in enumerate((0, box["width"])):
        point = {"x": box["x"] + box["width"] / 2 + slip, "y": box["y"] + box["height"] / 2}
        for kind, points, delay in (("touchStart", [point], 0), ("touchEnd", [], 0.03)):
            touch = {"type": kind, "touchPoints": points, "timestamp": start + tap / 8 + delay}
            device.send("Input.dispatchTouchEvent", touch)
    expect(page.locator("#comparison")).to_contain_text("Your pick")
    assert tiles(page, "#hand .selected") == [answer["move"]["pai"]]
    assert tiles(page, "#mistakes .current .tile") == [answer["move"]["pai"]]


@pytest.mark.parametrize("way", ["link", "option"])
def test_a_review_can_open_in_practice(page, valued, open_review, way):
    review = valued[1] | {"seat": (largest := valued[1]["summary"]["mistakes"][0])["seat"]}
    page.add_init_script(
        f"""new MutationObserver(() => window.told ||= !!document.querySelector({TELLING!r}))
            .observe(document, {{childList: true, subtree: true}})"""
    )
    open_review(page, review, "practice" * (way == "link"), practice=way == "option")
    assert place(page) == (largest["hand"], largest["step"])
    assert page.evaluate("window.told") is False
    page.click("#practice")
    page.wait_for_url(lambda url: "step=" in url and "practice" not in url.partition("#")[2])
    page.reload()
    expect(page.locator("#comparison")).to_contain_text("Played")
