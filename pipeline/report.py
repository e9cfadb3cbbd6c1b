"""report.html: every model beside its baselines, as one self-contained page."""

import base64
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from matplotlib.figure import Figure

from machiyomi.agent.bundle import Bundle, load_bundle
from machiyomi.models.evaluation.scoring import BUNDLE, ENTRY, OTHER
from machiyomi.models.evaluation.summary import (
    METRICS,
    TASKS,
    games_scored,
    model_title,
    shown,
    shown_metrics,
    verdict,
)
from machiyomi.pipeline import charts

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


def report_page(metrics: dict[str, Any], subjects: Subjects) -> str:
    sections = _sections(metrics, load_bundle(subjects.bundle).manifest)
    introduction = f"{games_scored(metrics)} Source: {subjects.games}."
    return page("machiyomi evaluation", introduction, [*_subjects(metrics, subjects), *sections])


def page(title: str, introduction: str, sections: Iterable[str]) -> str:
    """`sections` are HTML, and the rest is text."""
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    return template.substitute(
        title=escape(title), introduction=escape(introduction), sections="\n".join(sections)
    )


def _subjects(metrics: dict[str, Any], subjects: Subjects) -> Iterator[str]:
    trained_on = metrics.get("trained_on", {})
    named = {
        label: _described(load_bundle(path), trained_on.get(label))
        for label, path in subjects.bundles.items()
    }
    if subjects.predictions:
        named[ENTRY] = ", ".join(map(str, subjects.predictions))
    yield _definitions(named)
    for label, count in trained_on.items():
        if count:
            yield (
                f'<p class="warning">The {label} was trained on {count:,} of these games, '
                "so it does better on them than it would on new ones.</p>"
            )


def _described(bundle: Bundle, trained_on: int | None) -> str:
    games, version = bundle.manifest["data"]["games"], bundle.manifest["feature_version"]
    overlap = {
        None: " It does not list those, so some of these may be among them.",
        0: " It learnt from none of the games scored here.",
    }.get(trained_on, "")
    return f"{bundle.path}: feature version {version}, made from {games:,} games.{overlap}"


def _sections(metrics: dict[str, Any], manifest: dict[str, Any]) -> Iterator[str]:
    tasks, training = metrics["tasks"], manifest["training"]
    yield (
        "<h2>Models and baselines</h2><p>Δ is the bundle's figure minus that row's, paired on the "
        'same games. It is marked "bundle better" or "bundle worse" where its interval leaves out '
        "zero. Baselines were fitted on the bundle's own training games.</p>"
    )
    for task in (task for task in TASKS if task in tasks):
        yield _task_table(task, tasks[task])
    yield "<h2>Metrics</h2>"
    used = {name for task, figures in tasks.items() for name in shown_metrics(task, figures)}
    yield _definitions(
        {
            metric.title: f"{metric.meaning} {metric.direction.capitalize()} is better."
            for name, metric in METRICS.items()
            if name in used
        }
    )
    if "win" in tasks:
        yield chart(
            "Calibration of the values",
            "What the bundle expected of each discard that a player made, against what followed. "
            "A point on the line is right on average, and a bar is its 95% interval.",
            charts.outcomes(tasks),
        )
    yield chart(
        "Reliability",
        "A point for each decile of the bundle's predicted risk that holds ten positives, with its "
        "95% interval. The band is ±10%.",
        charts.reliability(tasks),
    )
    yield chart(
        "Danger by turn and tile class",
        "Against riichi, by the declarer's turn, where there are 200 rows. Lines are the bundle's "
        "predictions, and dots are observed.",
        charts.danger_by_class(metrics["danger_by_class"]),
    )
    yield chart(
        "What the forests use",
        "From the bundle's training: the inputs with the largest share of the fall in impurity.",
        charts.importances(training["forests"]["forests"]),
    )
    yield chart(
        "Learning curves",
        "From the bundle's training. The last panel is a member of the ensemble, by the number of "
        "games that it learnt from. It gains a point for each fourfold of the corpus, from 2,000 "
        "games up.",
        charts.learning(training, manifest["data"]["split"]["opponents"]),
    )


def chart(title: str, caption: str, figure: Figure) -> str:
    """A section. `title` and `caption` are HTML."""
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
    image = f'<div class="scroll"><img alt="{title}" src="{source}"></div>'
    return f"<h2>{title}</h2><p>{caption}</p>{image}"


def _task_table(task: str, figures: dict[str, Any]) -> str:
    names = shown_metrics(task, figures)
    sizes = [f"{figures[size]:,} {size}" for size in ("positions", "rows") if size in figures]
    if "positive" in figures:
        sizes.append(f"{figures['positive']:.2%} positive")
    heads = "".join(
        f"<th>{METRICS[name].title}<small>{METRICS[name].direction} is better</small></th>"
        for name in names
    )
    rows = "".join(_row(model, figures, names) for model in figures["models"])
    return (
        f"<h3>{TASKS[task].title}</h3><p>{TASKS[task].question} {', '.join(sizes)}.</p>"
        f'<div class="scroll"><table><thead><tr><th>Model</th>{heads}</tr></thead>'
        f"<tbody>{rows}</tbody></table></div>"
    )


def _row(model: str, figures: dict[str, Any], names: Iterable[str]) -> str:
    cells = []
    for name in names:
        cell = shown(figures["models"][model].get(name), name).replace("(", "<span>(")
        cell = cell.replace(")", ")</span>")
        difference = figures["differences"].get(model, {}).get(name)
        if difference and difference["value"] is not None:
            word = verdict(difference, name)
            text = f"Δ {shown(difference, name, '+')}{word and f': bundle {word}'}"
            cell += f'<small class="{word}">{text}</small>'
        cells.append(f"<td>{cell}</td>")
    about = f"<small>{escape(BASELINES[model])}</small>" if model in BASELINES else ""
    style = ' class="ours"' if model == BUNDLE else ""
    return f"<tr{style}><th>{escape(model_title(model))}{about}</th>{''.join(cells)}</tr>"


def _definitions(terms: Mapping[str, str]) -> str:
    items = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in terms.items())
    return f"<dl>{''.join(items)}</dl>"
