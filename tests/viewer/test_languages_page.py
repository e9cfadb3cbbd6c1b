"""The review's one file, in Japanese and Chinese."""

import re

import pytest

from machiyomi.analysis.wording import word
from machiyomi.common.translation import Language, translator
from support.browser import expect, link_to, place, visit

KEPT = {"machiyomi", "valued", "standard", "English", "Page", "Down"}
WORDS = """() => {
    const page = document.body.cloneNode(true);
    for (const each of page.querySelectorAll("script, noscript, #tile-art, .name, #choices")) {
        each.remove();
    }
    const labels = [...page.querySelectorAll("[title], [aria-label]")];
    const texts = labels.flatMap(each => ["title", "aria-label"].map(n => each.getAttribute(n)));
    const walker = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) texts.push(walker.currentNode.data);
    return texts.join(" ");
}"""


@pytest.mark.parametrize(("locale", "language"), [("ja-JP", "ja"), ("zh-CN", "zh")])
def test_it_follows_the_browser_and_leaves_no_english(new_page, valued, mistakes, locale, language):
    page, language = new_page(locale=locale), Language(language)
    visit(page, valued[0], f"{link_to(mistakes[0])}&reveal")
    expect(page.locator("#reason")).to_contain_text(word(mistakes[0]["why"], language))
    notice = translator(language, "viewer")("Translations are model-translated.")
    expect(page.locator("#key")).to_contain_text(notice)
    for key in ("r", "q", "q", "End"):
        assert set(re.findall("[A-Za-z]{3,}", page.evaluate(WORDS))) <= KEPT
        page.keyboard.press(key)


def test_the_switch_keeps_the_position_and_is_remembered(new_page, valued, mistakes):
    page = new_page(locale="fr-FR")
    visit(page, valued[0], link_to(mistakes[1]))
    expect(page.locator("#next-listed")).to_have_text("Next")
    page.select_option("#language", "ja")
    expect(page.locator("#comparison")).to_contain_text("和了率")
    assert place(page) == (mistakes[1]["hand"], mistakes[1]["step"])
    other = page.context.new_page()
    visit(other, valued[0])
    expect(other.locator("#next-listed")).to_have_text("次へ")
