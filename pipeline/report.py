"""report.html: every model beside its baselines, as one self-contained page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from machiyomi.agent.bundle import Bundle, load_bundle
from machiyomi.models.evaluation.results import Metrics, TaskFigures
from machiyomi.models.evaluation.scoring import BUNDLE, OTHER
from machiyomi.models.evaluation.summary import (
    METRICS,
    TASKS,
    Metric,
    Task,
    games_scored,
    model_title,
    shown,
    shown_metrics,
    verdict,
)
from machiyomi.models.records import records_of
from machiyomi.pipeline import charts
from machiyomi.pipeline.charts import Chart
from machiyomi.viewer.templating import render

BASELINES = {
    "bag of MLPs alone": "The bundle's own ensemble, without the LSTM or the blend.",
    "LSTM alone": "The bundle's own LSTM, without the ensemble or the blend.",
    "shape count": "An untrained count of the wait shapes that the unseen tiles allow.",
    "suji table": "The rate by rank, suji and turn, and for honours by copies unseen.",
    "bag of count MLPs": "The mean of several count MLPs, each from a bootstrap sample of games.",
    "count MLP": "An MLP on counts of tiles, which is blind to the order of discards.",
    "constant": "The rate in the training games.",
    "suji table x tenpai table": "The rate by rank, suji and turn, times that of tenpai.",
    "turn and meld table": "The rate of tenpai by turn and number of melds.",
    "mean by riichi, open and dealer": "The mean of log points for such an opponent.",
    "widest acceptance": "The least shanten, then the most useful tiles.",
    "always the tile drawn": "Tsumogiri every time.",
    "uniform": "The same chance for each kind that may go.",
    "majority": "The rate in the training games, and always the commoner choice.",
    "always riichi": "Declares every time.",
    "middle place": "2.5 for everyone.",
}


@dataclass(frozen=True)
class Subjects:
    """What was scored, on what."""

    games: str
    bundle: Path
    against: Path | None = None
    predictions: Sequence[Path] = ()

    @property
    def bundles(self) -> dict[str, Path]:
        return {BUNDLE: self.bundle, **({OTHER: self.against} if self.against else {})}


class _Cell(NamedTuple):
    figure: str
    difference: str
    verdict: str


class _Row(NamedTuple):
    title: str
    about: str
    is_bundle: bool
    cells: list[_Cell | None]


class _Table(NamedTuple):
    task: Task
    sizes: list[str]
    metrics: list[Metric]
    rows: list[_Row]


def report_page(metrics: Metrics, subjects: Subjects) -> str:
    bundles = {label: load_bundle(path) for label, path in subjects.bundles.items()}
    tables = [_table(task, metrics["tasks"][task]) for task in TASKS if task in metrics["tasks"]]
    return render(
        "report.html",
        package="machiyomi.pipeline",
        games_scored=games_scored(metrics),
        subjects=subjects,
        bundles=bundles,
        trained_on=metrics.get("trained_on", {}),
        tables=tables,
        metrics=[each for each in METRICS.values() if any(each in x.metrics for x in tables)],
        charts=_charts(metrics, bundles[BUNDLE]),
    )


def _table(task: str, figures: TaskFigures) -> _Table:
    names = shown_metrics(task, figures)
    counts = {"positions": figures.get("positions"), "rows": figures.get("rows")}
    sizes = [f"{count:,} {what}" for what, count in counts.items() if count]
    if "positive" in figures:
        sizes.append(f"{figures['positive']:.2%} positive")
    rows = [
        _Row(
            model_title(model),
            BASELINES.get(model, ""),
            model == BUNDLE,
            [_cell(figures, model, name) for name in names],
        )
        for model in figures["models"]
    ]
    return _Table(TASKS[task], sizes, [METRICS[name] for name in names], rows)


def _cell(figures: TaskFigures, model: str, metric: str) -> _Cell | None:
    if metric not in figures["models"][model]:
        return None
    figure = shown(figures["models"][model][metric], metric)
    difference = figures["differences"].get(model, {}).get(metric)
    if not difference or difference["value"] is None:
        return _Cell(figure, "", "")
    return _Cell(figure, shown(difference, metric, "+"), verdict(difference, metric))


def _charts(metrics: Metrics, bundle: Bundle) -> Iterator[Chart]:
    tasks, training = metrics["tasks"], records_of(bundle)
    if "win" in tasks:
        yield Chart(
            "Calibration of the values",
            "What the bundle expected of each discard that a player made, against what followed. "
            "A point on the line is right on average, and a bar is its 95% interval.",
            list(charts.outcomes(tasks)),
        )
    yield Chart(
        "Reliability",
        "A point for each decile of the bundle's predicted risk that holds ten positives, with its "
        "95% interval. The band is ±10%.",
        list(charts.reliability(tasks)),
    )
    yield Chart(
        "Danger by turn and tile class",
        "Against riichi, by the declarer's turn, where there are 200 rows. Lines are the bundle's "
        "predictions, and dots are observed.",
        list(charts.danger_by_class(metrics["danger_by_class"])),
    )
    yield Chart(
        "What the forests use",
        "From the bundle's training: the inputs with the largest share of the fall in impurity.",
        list(charts.importances(training["forests"]["forests"])),
    )
    yield Chart(
        "Learning curves",
        "From the bundle's training. The last panel is a member of the ensemble, by the number of "
        "games that it learnt from. It gains a point for each fourfold of the corpus, from 2,000 "
        "games up.",
        list(charts.learning(training)),
    )
