import re
from copy import deepcopy

import pyarrow.parquet as pq
import pytest
from golden.probes import BUNDLES, FILES
from markupsafe import escape

from machiyomi.agent.bundle import load_bundle
from machiyomi.models.evaluation.scoring import evaluate
from machiyomi.models.evaluation.summary import TASKS, shown, summary_table, verdict
from machiyomi.pipeline.report import BASELINES, Subjects, report_page


@pytest.fixture(scope="module")
def one_game():
    bucket = min(pq.read_table(FILES / "tables/games")["bucket"].to_pylist())
    return evaluate(BUNDLES[2], FILES / "tables", range(bucket + 1), BUNDLES[1])


@pytest.fixture(scope="module")
def html(one_game):
    return report_page(one_game, Subjects("<b>my games", BUNDLES[2], BUNDLES[1]))


@pytest.fixture(scope="module")
def text(html):
    return re.sub(r"<img[^>]*>", "", html)


def test_one_game_has_figures_and_no_interval(one_game, text):
    tenpai = one_game["tasks"]["tenpai_closed"]
    for estimate in (tenpai["models"]["bundle"]["auc"], tenpai["calibration"][-1]["observed"]):
        assert (estimate["value"] is not None, estimate["low"], estimate["high"]) == (
            True,
            None,
            None,
        )
    for words in (text, summary_table(one_game)):
        assert "On 1 game, which is too few for intervals" in words
        assert not re.search(r"\(\S+ to \S+\)", words)


def test_it_says_what_was_scored_and_not_what_the_bundle_says_of_itself(text):
    assert load_bundle(BUNDLES[2]).manifest["data"]["origin"] not in text
    assert "&lt;b&gt;my games" in text
    for label, version in (("bundle", 2), ("other bundle", 1)):
        assert f"<dt>{label}</dt><dd>{escape(str(BUNDLES[version]))}: feature version" in text


def test_every_baseline_is_explained_and_every_metric_has_a_direction_and_a_difference(
    one_game, text
):
    models = {model for task in one_game["tasks"].values() for model in task["models"]}
    assert all(
        str(escape(BASELINES[model])) in text for model in models - {"bundle", "other bundle"}
    )
    table = text.split("Tenpai of quiet closed hands</h3>")[1].split("</table>")[0]
    assert re.findall(r"(\w+) is better", table) == ["higher", "lower"]
    assert table.count("Δ") == 4


@pytest.mark.parametrize(
    ("metric", "low", "high", "word"),
    [("auc", 1, 2, "better"), ("log_loss", 1, 2, "worse"), ("log_loss", -2, -1, "better")],
)
def test_a_difference_is_judged_by_the_metrics_direction(metric, low, high, word):
    assert verdict({"value": low, "low": low, "high": high}, metric) == word
    assert not verdict({"value": low, "low": -3, "high": 3}, metric)


def test_a_narrow_interval_is_not_rounded_to_none():
    assert shown({"value": 0.73, "low": 0.7298, "high": 0.7302}, "accuracy").endswith("73.02%)")


def test_nothing_needs_sideways_scrolling_and_an_empty_chart_says_why(one_game, page):
    """With the widest table that there can be: of chi, beside predictions, with intervals."""
    metrics, wide = deepcopy(one_game), {"value": -0.1234, "low": -0.2345, "high": -0.0123}
    chi = metrics["tasks"]["chi"]
    for figures in (chi["models"], chi["differences"]):
        for model in (*figures, "predictions"):
            figures[model] = dict.fromkeys(TASKS["chi"].metrics, wide)
    page.set_content(report_page(metrics, Subjects("long" * 50, BUNDLES[2], BUNDLES[1])))
    for width in (320, 390, 810, 1024, 1920):
        page.set_viewport_size({"width": width, "height": 800})
        edge = page.evaluate(
            "Math.max(...[...document.querySelectorAll('body *')]"
            ".map(each => each.getBoundingClientRect().right))"
        )
        assert edge <= width
        assert page.locator(".worse").first.is_visible()
    suji = page.locator("figure", has=page.get_by_text("half-suji", exact=True))
    assert "too few games" in suji.inner_text()
    assert not suji.locator("img").count()
    assert page.locator("figure img").count() > 5
