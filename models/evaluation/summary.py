"""Names and formats of the figures, and their short form for a terminal or a model card."""

from typing import Any

from machiyomi.models.evaluation.metrics import Estimate
from machiyomi.models.evaluation.scoring import BUNDLE, OTHER

TASKS = {
    "danger_riichi": ("Danger against riichi", ("auc", "log_loss", "safest")),
    "deal_in_open": ("Deal-in against open hands", ("auc", "log_loss", "safest")),
    "deal_in_closed": ("Deal-in against quiet closed hands", ("auc", "log_loss", "safest")),
    "tenpai_open": ("Tenpai of open hands", ("auc", "log_loss")),
    "tenpai_closed": ("Tenpai of quiet closed hands", ("auc", "log_loss")),
    "value": ("Value of a deal-in", ("squared_error",)),
    "discard": ("Discard", ("accuracy", "log_loss")),
    "chi": ("Chi", ("accuracy", "same_run", "pr_auc", "log_loss")),
    "pon": ("Pon", ("accuracy", "pr_auc", "log_loss")),
    "kan": ("Kan", ("accuracy", "pr_auc", "log_loss")),
    "riichi": ("Riichi", ("accuracy", "pr_auc", "log_loss")),
}
"""Each task's title, and the metrics worth showing for it."""
METRICS = {
    "auc": ("AUC", ".4f", max),
    "pr_auc": ("PR-AUC", ".3f", max),
    "log_loss": ("log loss", ".4f", min),
    "safest": ("safest deals in", ".2%", min),
    "squared_error": ("squared error of log points", ".4f", min),
    "accuracy": ("accuracy", ".1%", max),
    "same_run": ("accuracy, the run too", ".1%", max),
}
"""Each metric's title, its format, and which way is better."""


def shown(estimate: Estimate | None, metric: str, sign: str = "") -> str:
    if not estimate or estimate["value"] is None:
        return "-"
    value, low, high = (
        format(estimate[key], sign + METRICS[metric][1]) for key in ("value", "low", "high")
    )
    return f"{value} ({low} to {high})"


def summary_table(metrics: dict[str, Any]) -> str:
    """Markdown: the bundle beside the other bundle if there is one, else the best baseline."""
    lines = [
        f"On {metrics['games']:,} games, with 95% intervals that resample whole games.",
        "",
        "| Task | Metric | Bundle | Compared with | Its figure | Paired difference |",
        "|---|---|---|---|---|---|",
    ]
    for task, (title, names) in TASKS.items():
        figures = metrics["tasks"].get(task)
        for metric in names if figures else ():
            models = figures["models"]
            values = {
                model: each[metric]["value"]
                for model, each in models.items()
                if model != BUNDLE and not model.endswith(" alone")
                if metric in each and each[metric]["value"] is not None
            }
            cells = [
                title,
                METRICS[metric][0],
                shown(models[BUNDLE].get(metric), metric),
                "-",
                "-",
                "-",
            ]
            if values:
                rival = (
                    OTHER if OTHER in values else METRICS[metric][2](values, key=values.__getitem__)
                )
                difference = shown(figures["differences"][rival].get(metric), metric, "+")
                cells[3:] = rival, format(values[rival], METRICS[metric][1]), difference
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
