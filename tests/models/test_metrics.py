import numpy as np
import pytest
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

from machiyomi.models.evaluation.metrics import GROUPS, Tally


@pytest.fixture(scope="module")
def sample():
    random = np.random.default_rng(0)
    chance = random.beta(1, 8, 40_000)
    return random.integers(GROUPS, size=len(chance)), chance, random.random(len(chance)) < chance


def summary(group, label, **chances):
    tally = Tally()
    for half in np.array_split(np.arange(len(label)), 2):
        part = Tally()
        for model, chance in chances.items():
            part.chances("task", model, group[half], chance[half], label[half])
        tally.merge(part)
    return tally.summary("ours")["task"]


def test_figures_equal_scikit_learns(sample):
    group, chance, label = sample
    figures = summary(group, label, ours=chance)["models"]["ours"]
    assert figures["auc"]["value"] == pytest.approx(roc_auc_score(label, chance), abs=1e-4)
    assert figures["log_loss"]["value"] == pytest.approx(log_loss(label, chance), abs=1e-6)
    assert figures["pr_auc"]["value"] == pytest.approx(
        average_precision_score(label, chance), abs=2e-3
    )


def test_intervals_resample_games_and_not_rows(sample):
    def width(copies):
        group, chance, label = (np.repeat(each, copies) for each in sample)
        auc = summary(group, label, ours=chance)["models"]["ours"]["auc"]
        return auc["high"] - auc["low"]

    assert width(4) == pytest.approx(width(1), rel=0.01)
    assert width(1) > 0.005


def test_differences_are_paired(sample):
    group, chance, label = sample
    figures = summary(group, label, ours=chance, worse=chance * 0.8)
    alone, paired = (
        figures["models"]["ours"]["log_loss"],
        figures["differences"]["worse"]["log_loss"],
    )
    assert paired["high"] < 0
    assert paired["high"] - paired["low"] < (alone["high"] - alone["low"]) / 3


def test_calibration_shows_a_model_that_is_too_sure(sample):
    group, chance, label = sample
    top = summary(group, label, ours=chance / 2)["calibration"][-1]
    assert top["rows"] == pytest.approx(4000, rel=0.1)
    assert top["observed"]["value"] / top["predicted"] == pytest.approx(2, rel=0.1)


def test_an_undefined_figure_is_null(sample):
    group, chance, label = sample
    assert summary(group, label & False, ours=chance)["models"]["ours"]["auc"]["value"] is None
