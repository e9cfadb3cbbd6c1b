"""What the page says of rare hands and endings, in headless Chromium."""

from dataclasses import replace

import pytest

from machiyomi.analysis.analyst import Analyst
from machiyomi.analysis.review import review_game
from machiyomi.game.events import NoWin, Reason
from machiyomi.game.formats import parse_game
from machiyomi.game.mjai import write_mjai
from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.game.record import hand_name
from support.browser import expect, tiles, visit
from support.scripts import scripted
from support.values import CountingValuer

READY = ["123456m99p23478s", "234567m234p2278s", "123789m567p3378s"]  # Each waits on 6s and 9s.
KANS = ["1111m2222p789s11z", "3333s4444s258m77z"]
FOUR_KANS = "2z> ankan:1111m 2z> ankan:2222p 3z 3z> ankan:3333s 4z> ankan:4444s 4z end"


@pytest.fixture
def show(page, open_review):
    def show(game, link="step=999"):
        game = replace(game, names=tuple("ABCD"))
        review = review_game(game, lambda: Analyst(CountingValuer()), [0], "", "standard")
        open_review(page, review, link)

    return show


def text(page, selector):
    return " ".join(" ".join(page.locator(selector).all_text_contents()).split())


def test_a_double_ron_with_honba_and_dora(page, show):
    hands = ["", READY[0], "234067m234p2278s"]
    show(scripted(hands, "6s 1ron 2ron", dora="8p", honba=1).game(), "step=3")
    assert text(page, "#result h2") == "Double ron"
    assert text(page, "#hand-choice") == "East 1-1 · Double ron, B, C"
    assert page.locator("#result .yaku").all_inner_texts() == [
        "3 han 30 fu: Pinfu, Dora 2",
        "3 han 30 fu: Tanyao, Pinfu, Red five 1",
    ]
    assert page.locator("#deal-ins b").all_inner_texts() == ["\u22124,200", "\u22123,900"]


@pytest.mark.parametrize(
    ("hands", "script", "cause", "shown"),
    [
        (["", "19m19p15s1234566z"], ". 2m> end", "B shows nine kinds of terminals and honours", []),
        ([], "3z 3z 3z 3z end", "All four discard on the first turn", ["W"]),
        ([*READY, "678m345678p44s55z"], ".>* " * 4 + "end", "All four are in riichi, last D", []),
        (KANS, FOUR_KANS, "Made by A (2), B (2)", []),
        (["", *READY], "6s", "B, C, D all claim from A", ["6s"]),
    ],
    ids=["nine terminals", "four winds", "four riichi", "four kans", "triple ron"],
)
def test_an_abort_says_who_and_what(page, show, hands, script, cause, shown):
    hand = scripted(hands, script)
    if not hand.replay.results:
        hand.apply(NoWin(Reason.TRIPLE_RON))
    show(hand.game())
    assert (text(page, ".cause"), tiles(page, ".cause .tile")) == (cause, shown)
    if "nine" in cause:
        assert len(set(tiles(page, "[data-side=right] .held [data-tile]"))) == 13


def test_a_pao_payment_says_who_fed_what(page, show):
    hands = ["556677z23m99p159s", "", "", ""]
    script = "9m 5z 0pon:55z >1s 6z 0pon:66z >5s . 7z 0pon:77z >9s . . 4m 0ron"
    show(scripted(hands, script).game())
    assert text(page, ".pao") == "Pao: C fed the yakuman's last set, and so must pay for it."
    assert page.locator("#result td.loss").all_inner_texts()[-2:] == ["\u221224,000"] * 2


def test_a_leftover_riichi_stick_is_in_the_one_final_score(page, show):
    game = scripted(
        ["", READY[0]], ". . .>* .*67 end", round=7, scores=(40000, *[20000] * 3)
    ).game()
    show(replace(game, final_scores=(40000, 22000, 19000, 19000)))
    scores = ["40,000", "22,000", "19,000", "19,000"]
    assert page.locator("#result td:last-child").all_inner_texts() == scores
    assert page.locator("#standings tr + tr td:nth-child(2)").all_inner_texts() == scores
    note = "The score of A includes 1,000 in riichi sticks left on the table."
    assert text(page, "#result .leftover") == text(page, "#standings .leftover") == note
    assert "40,000" in text(page, "#table [data-seat='0'] .score")


def test_a_faded_result_comes_back_in_the_next_hand(page, reviewed):
    visit(page, reviewed[0], "step=999")
    page.click("#result")
    expect(page.locator("#result")).to_have_css("opacity", "0.12")
    page.keyboard.press("PageDown")
    page.keyboard.press("End")
    expect(page.locator("#result")).to_have_css("opacity", "1")


def test_a_tenpai_without_a_yaku_is_marked(page, show):
    show(scripted(["123456m99p23479s", READY[1]], "1z . . . 6s 1ron").game(), "step=1")
    assert tiles(page, "#hand .column:has(.yakuless)") == ["E"]
    assert text(page, "#comparison .flaw") == "no yaku"
    page.keyboard.press("Home")
    assert text(page, "#decision .flaw") == "no yaku"


@pytest.mark.parametrize("form", ["mjai", "mjlog"])
def test_a_log_that_stops_in_mid_hand_shows_that_hand_and_says_so(page, show, game, form):
    two = replace(game, hands=game.hands[:2])
    if form == "mjai":
        cut = "".join(write_mjai(two).splitlines(keepends=True)[:-12])
    else:
        cut = write_mjlog(two).rpartition("<T")[0] + "</mjloggm>"
    show(parse_game(cut), "hand=1&step=999")
    name = hand_name(game.hands[1][0]).removesuffix("-0")
    assert text(page, "#notice") == f"The log stops in the middle of {name}."
    assert text(page, "#hand-choice :checked") == f"{name} · unfinished"
    assert len(tiles(page, ".river [data-tile]")) > 8
    expect(page.locator("#result")).to_be_hidden()
