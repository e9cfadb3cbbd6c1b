"""Remakes viewer.png from a simulated game: python docs/images/screenshot.py

It needs the dev extra, and chromium on PATH.
"""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from machiyomi.agent.levels import make_agent
from machiyomi.agent.simple import GreedyAgent
from machiyomi.analysis.analyst import make_analyst
from machiyomi.analysis.review import review_game
from machiyomi.analysis.schema import Mistake, Review
from machiyomi.arena.play import play_game
from machiyomi.common.translation import Language
from machiyomi.viewer.page import render_page

SEED = 2
NAMES = ("Greedy", "Standard 1", "Standard 2", "Standard 3")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def interest(review: Review, mistake: Mistake) -> float:
    """The cost, if the table is busy and the hand is still long."""
    step = review["hands"][mistake["hand"]]["steps"][mistake["step"]]
    is_busy = step["tiles_left"] < 45 and len(step["readings"][0]["tiles"]) > 7
    return float(mistake["cost"]) * is_busy


def main() -> None:
    game = play_game([GreedyAgent(), *(make_agent() for _ in range(3))], SEED, names=NAMES)
    review = review_game(game, make_analyst, [0], "simulated game", "standard")
    place = max(review["summary"]["mistakes"], key=lambda each: interest(review, each))
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 860}, device_scale_factor=1.25)
        page.set_default_timeout(120_000)
        page.goto(f"about:blank#hand={place['hand']}&step={place['step']}&least=0.02")
        page.set_content(render_page(review, language=Language.ENGLISH))
        page.wait_for_selector("#hand .column")
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    palette = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    dithered = picture.quantize(palette=palette)
    dithered.save(Path(__file__).with_name("viewer.png"), optimize=True)


if __name__ == "__main__":
    main()
