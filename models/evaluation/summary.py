"""Names and formats of the figures, and their short form for a terminal or a model card."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from machiyomi.common.intervals import FEWEST
from machiyomi.models.evaluation.results import Estimate, Metrics, TaskFigures
from machiyomi.models.evaluation.scoring import BUNDLE, ENTRY, OTHER


class Task(NamedTuple):
    title: str
    metrics: tuple[str, ...]
    """Those worth showing."""
    question: str


class Metric(NamedTuple):
    title: str
    format: str
    best: Callable[..., Any]
    meaning: str

    @property
    def direction(self) -> str:
        return "higher" if self.best is max else "lower"


_DANGER, _CHANCE = ("auc", "log_loss", "safest"), ("auc", "log_loss")
_CHOICE = "accuracy", "pr_auc", "log_loss"
_CALL = "accuracy", "accuracy_at_half", "pr_auc", "log_loss"
_RON = "For each kind in the hand that is not known to be safe: could {} ron it?"
TASKS = {
    "danger_riichi": Task("Danger against riichi", _DANGER, _RON.format("an opponent in riichi")),
    "deal_in_open": Task("Deal-in against open hands", _DANGER, _RON.format("an open hand")),
    "deal_in_closed": Task(
        "Deal-in against quiet closed hands", _DANGER, _RON.format("a closed hand without riichi")
    ),
    "tenpai_open": Task("Tenpai of open hands", _CHANCE, "Is an opponent who has called tenpai?"),
    "tenpai_closed": Task(
        "Tenpai of quiet closed hands", _CHANCE, "Is a closed hand without riichi tenpai?"
    ),
    "value": Task(
        "Value of a deal-in", ("squared_error",), "What would a tile that deals in cost?"
    ),
    "discard": Task("Discard", ("accuracy", "log_loss"), "Which tile did the player discard?"),
    "chi": Task("Chi", (_CALL[0], "same_run", *_CALL[1:]), "Did a player who could chi do so?"),
    "pon": Task("Pon", _CALL, "Did a player who could pon do so?"),
    "kan": Task("Kan", _CALL, "Did a player who could kan do so?"),
    "riichi": Task("Riichi", _CHOICE, "Did a player who could declare riichi do so?"),
    "riichi_first": Task(
        "Riichi, first chance", _CHOICE, "The same, at each player's first chance in a hand only."
    ),
    "placement": Task(
        "Final placement", ("place_error",), "After each discard: where did the player finish?"
    ),
    "win": Task("Winning the hand", _CHANCE, "After each discard: did the player win the hand?"),
    "deal_in": Task(
        "Dealing in", _CHANCE, "After each discard: did the player deal in, by it or later?"
    ),
}
METRICS = {
    "auc": Metric("AUC", ".4f", max, "The chance that a positive row outscores a negative one."),
    "pr_auc": Metric("PR-AUC", ".3f", max, "The mean precision over the positive rows."),
    "log_loss": Metric("log loss", ".4f", min, "Minus the log of the chance given to the truth."),
    "safest": Metric(
        "safest deals in", ".2%", min, "How often a position's lowest-scored tile deals in."
    ),
    "squared_error": Metric(
        "squared error of log points", ".4f", min, "Points are without ura dora, honba and sticks."
    ),
    "place_error": Metric("squared error of the place", ".4f", min, "Places run from 1 to 4."),
    "accuracy": Metric(
        "accuracy", ".1%", max, "How often the model's likeliest choice is the player's."
    ),
    "accuracy_at_half": Metric(
        "accuracy at one half",
        ".1%",
        max,
        "Accuracy if it calls whenever this call's own chance is over a half.",
    ),
    "same_run": Metric("accuracy, the run too", ".1%", max, "A chi must also be of the same run."),
}


def shown(estimate: Estimate | None, metric: str, sign: str = "") -> str:
    if not estimate or estimate["value"] is None:
        return "-"
    form = sign + METRICS[metric].format
    if estimate["low"] == estimate["high"]:
        return format(estimate["value"], form)
    # A narrow interval gets more digits, or it would look like none.
    for _ in range(2):
        if format(estimate["low"], form) == format(estimate["high"], form):
            form = f"{form[:-2]}{int(form[-2]) + 1}{form[-1]}"
    return f"{estimate['value']:{form}} ({estimate['low']:{form}} to {estimate['high']:{form}})"


def verdict(difference: Estimate | None, metric: str) -> str:
    """Whether the bundle is "better" or "worse"; empty if the interval does not tell."""
    low, high = (difference["low"], difference["high"]) if difference else (None, None)
    if low is None or high is None or low <= 0 <= high:
        return ""
    return "better" if (low > 0) == (METRICS[metric].best is max) else "worse"


def games_scored(metrics: Metrics) -> str:
    games = metrics["games"]
    if games < FEWEST:
        return f"On {games} game{'s' * (games != 1)}, which is too few for intervals."
    return f"On {games:,} games, with 95% intervals that resample whole games."


def shown_metrics(task: str, figures: TaskFigures) -> list[str]:
    """Accuracy at one half is there for predictions, which have no other."""
    has_entry = ENTRY in figures["models"]
    return [name for name in TASKS[task].metrics if has_entry or name != "accuracy_at_half"]


def summary_table(metrics: Metrics) -> str:
    """Markdown: the bundle beside the predictions, the other bundle, or else the best baseline."""
    tasks = metrics["tasks"]
    entered = {task: figures for task, figures in tasks.items() if ENTRY in figures["models"]}
    lines = [
        f"{games_scored(metrics)} A difference is the bundle's figure minus the other.",
        "",
        "| Task | Metric | Bundle | Compared with | Its figure | Paired difference | Bundle is |",
        "|---|---|---|---|---|---|---|",
    ]
    for task in (task for task in TASKS if task in (entered or tasks)):
        lines += (f"| {' | '.join(cells)} |" for cells in _rows(task, tasks[task]))
    return "\n".join(lines)


def _rows(task: str, figures: TaskFigures) -> Iterator[list[str]]:
    models = figures["models"]
    for name in shown_metrics(task, figures):
        if ENTRY in models and name not in models[ENTRY]:
            continue
        values = {
            model: value
            for model, each in models.items()
            if model != BUNDLE and not model.endswith(" alone")
            if name in each and (value := each[name]["value"]) is not None
        }
        cells = [TASKS[task].title, METRICS[name].title, shown(models[BUNDLE].get(name), name)]
        if not values:
            yield [*cells, *"----"]
            continue
        best = METRICS[name].best(values, key=values.__getitem__)
        rival = next((model for model in (ENTRY, OTHER) if model in values), best)
        difference = figures["differences"][rival].get(name)
        yield [
            *cells,
            model_title(rival),
            format(values[rival], METRICS[name].format),
            shown(difference, name, "+"),
            verdict(difference, name) or "-",
        ]


def model_title(model: str) -> str:
    """metrics.json keeps the keys that it has always had."""
    return model.replace("bag of", "ensemble of")
