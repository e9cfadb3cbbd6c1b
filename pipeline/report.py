"""report.html: every model beside its baselines, as one self-contained page."""

import base64
import io
from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from machiyomi.models.evaluation.scoring import BUNDLE
from machiyomi.models.evaluation.summary import METRICS, TASKS, shown
from machiyomi.pipeline import charts


def report_page(metrics: dict[str, Any], manifest: dict[str, Any]) -> str:
    data = manifest["data"]
    introduction = (
        f"Scored on {metrics['games']:,} games. The bundle was made from {data['games']:,} games"
        f"{' (' + data['origin'] + ')' if data['origin'] else ''}. "
        "Brackets hold 95% intervals that resample whole games. "
        "Δ is the bundle minus that row, paired on the same games."
    )
    page = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    sections = "\n".join(_sections(metrics, manifest))
    return page.substitute(introduction=escape(introduction), sections=sections)


def _sections(metrics: dict[str, Any], manifest: dict[str, Any]) -> Iterator[str]:
    tasks, training = metrics["tasks"], manifest["training"]
    yield "<h2>Models and baselines</h2>"
    for task in (task for task in TASKS if task in tasks):
        yield _task_table(task, tasks[task])
    figures = {
        "Reliability": (
            "A point for each decile of predicted risk with ten positives. The band is ±10%.",
            charts.reliability(tasks),
        ),
        "Danger by turn and tile class": (
            "Against riichi, by the declarer's turn. Lines are predicted and dots observed.",
            charts.danger_by_class(metrics["danger_by_class"]),
        ),
        "What the forests use": (
            "The inputs with the largest share of the fall in impurity.",
            charts.importances(training["forests"]["forests"]),
        ),
        "Learning curves": (
            "The last panel is a member of the bag, by the number of games that it learned from. "
            "It gains a point for each fourfold of the corpus, from 2,000 games up.",
            charts.learning(training, manifest["data"]["split"]["opponents"]),
        ),
    }
    for title, (caption, figure) in figures.items():
        file = io.BytesIO()
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
        source = "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
        yield f'<h2>{title}</h2><p>{caption}</p><img alt="{title}" src="{source}">'


def _task_table(task: str, figures: dict[str, Any]) -> str:
    title, names = TASKS[task]
    sizes = [f"{figures[size]:,} {size}" for size in ("positions", "rows") if size in figures]
    if "positive" in figures:
        sizes.append(f"{figures['positive']:.2%} positive")
    paired = "log_loss" if "log_loss" in names and task != "discard" else names[0]
    heads = [
        "Model",
        *(METRICS[name][0] for name in names),
        f"Δ {METRICS[paired][0]}",
    ]
    rows = []
    for model, estimates in figures["models"].items():
        cells = [shown(estimates.get(name), name) for name in names]
        cells.append(shown(figures["differences"].get(model, {}).get(paired), paired, "+"))
        body = "".join(
            f"<td>{cell.replace('(', '<small>(').replace(')', ')</small>')}</td>" for cell in cells
        )
        style = ' class="ours"' if model == BUNDLE else ""
        rows.append(f"<tr{style}><th>{escape(model)}</th>{body}</tr>")
    return (
        f"<h3>{title}</h3><p>{', '.join(sizes)}</p><div class='scroll'><table>"
        f"<thead><tr>{''.join(f'<th>{head}</th>' for head in heads)}</tr></thead>"
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )
