"""The coach's report: as a page, as a part of the app's page, and in a few lines of text."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from machiyomi.analysis.coach.report import value_of, verdicts
from machiyomi.analysis.coach.schema import RATING, SMALL, TOTAL, Figures, Reference, Report
from machiyomi.analysis.schema import CostKind
from machiyomi.analysis.wording import kind_names, log_title
from machiyomi.common.console import one_line
from machiyomi.common.translation import N_, Language, Translator, translator
from machiyomi.viewer.cards import DOMAIN, render_cards

_TOTALS = {
    None: N_("Mistakes lose {cost} places a game."),
    "worse": N_(
        "Mistakes lose {cost} places a game, clearly more than the {theirs} of Phoenix players."
    ),
    "better": N_(
        "Mistakes lose {cost} places a game, clearly less than the {theirs} of Phoenix players."
    ),
    "unclear": N_(
        "Mistakes lose {cost} places a game, against {theirs} for Phoenix players. These games are "
        "not enough to show a difference."
    ),
}
"""By the verdict on the total."""


class Written(NamedTuple):
    value: str
    interval: str
    """Empty where there are too few games for one."""


def index_page(report: Report, language: Language = Language.ENGLISH) -> str:
    return _rendered("coach_page.html", report, language)


def report_html(report: Report, language: Language) -> Markup:
    """For a page that has `cards.css` and `tiles.svg`."""
    return Markup(_rendered("coach_report.html", report, language))


def text_summary(report: Report) -> str:
    _ = translator(Language.ENGLISH, DOMAIN)
    player = one_line(report["player"])
    lines = [f"{player}: {_extent(report, _)}", *verdict(report, _), *warnings(report, _)]
    lines += ["", f"{'':<26}{'(95% interval)':>25}{'Phoenix':>9}"]
    titles, rates = _titles(_), report["rates"]
    for name in (RATING, TOTAL, *report["kinds"], *rates):
        title = titles[name] if name == RATING or name in rates else f"Cost: {titles[name].lower()}"
        ours, theirs = written(report, name, _), written(report["phoenix"], name, _)
        ends = f"({ours.interval})" if ours.interval else ""
        judged = report["verdicts"].get(name, "not comparable")
        lines.append(f"{title:<26}{ours.value:>7}{ends:>18}{theirs.value:>9}  {judged}")
    return "\n".join([*lines, "", _small_costs(report, _)])


def reference_table(reference: Reference) -> str:
    """In Markdown."""
    _ = translator(Language.ENGLISH, DOMAIN)
    columns = {"Phoenix, East": reference["east"], "Phoenix, South": reference["south"]}
    columns |= reference["bots"]
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows.append(["Games", *(str(each["games"]) for each in columns.values())])
    for name in (RATING, TOTAL, *CostKind, SMALL):
        cells = ("{} ({})".format(*written(each, name, _)) for each in columns.values())
        rows.append([_titles(_)[name], *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def verdict(report: Report, _: Translator) -> Iterator[str]:
    """The total beside Phoenix players', the costliest kind, and where they are furthest ahead."""
    names, phoenix, judged = kind_names(_.language), report["phoenix"], report["verdicts"]
    cost, theirs = written(report, TOTAL, _).value, written(phoenix, TOTAL, _).value
    yield _(_TOTALS[judged.get(TOTAL)], cost=cost, theirs=theirs)
    if not (costliest := report["costliest_kind"]):
        return
    kind, following = (names[each].lower() for each in (costliest["kind"], costliest["next"]))
    if costliest["clearly"]:
        sentence = N_("The costliest kind is {kind}, clearly ahead of {next}.")
    elif report["kinds"][costliest["next"]]:
        sentence = N_("The costliest kind is {kind}, but not clearly ahead of {next}.")
    else:
        sentence = N_("The costliest kind is {kind}, but these games are too few to be sure of it.")
    yield _(sentence, kind=kind, next=following)
    if weak := [each for each in report["kinds"] if judged.get(each) == "worse"]:
        most = max(weak, key=lambda each: report["kinds"][each] - phoenix["kinds"][each])
        if most != costliest["kind"]:
            yield _(
                "The widest clear gap to Phoenix players is in {kind}.", kind=names[most].lower()
            )


def warnings(report: Report, _: Translator) -> Iterator[str]:
    if not report["phoenix"]["same_bundle"]:
        yield _(
            "Phoenix players were measured with another bundle, whose scale may differ, so costs "
            "and ratings are not judged against theirs."
        )
    elif TOTAL not in report["verdicts"]:
        yield _(
            "Costs here are in the objective {objective}, and those of Phoenix players in "
            "placement, so costs and ratings are not judged against theirs.",
            objective=report["objective"],
        )
    if cut := sum(game["place"] is None for game in report["by_game"]):
        yield _(
            "Logs that stop before the game's end: {count}. The costs of Phoenix players are "
            "scaled to match.",
            count=cut,
        )


def written(figures: Figures, name: str, _: Translator) -> Written:
    forms = {RATING: ".1f", TOTAL: ".2f", SMALL: ".2f"} | dict.fromkeys(figures["rates"], ".1%")
    form = forms.get(name, ".3f")
    value, ends = value_of(figures, name), figures["intervals"][name]
    low, high = (format(end, form) for end in ends or (0, 0))
    interval = _("{low} to {high}", low=low, high=high) if ends else ""
    return Written("-" if value is None else f"{value:{form}}", interval)


def _rendered(template: str, report: Report, language: Language) -> str:
    _, trend = translator(language, DOMAIN), report["trend"]
    return render_cards(
        template,
        language,
        report=report,
        titles=_titles(_),
        extent=_extent(report, _),
        verdict=list(verdict(report, _)),
        warnings=list(warnings(report, _)),
        small_costs=_small_costs(report, _),
        changes=verdicts(trend["halves"][1], trend["halves"][0]) if trend else {},
        labels=_labels(report),
        value_of=value_of,
        written=lambda figures, name: written(figures, name, _),
    )


def _titles(_: Translator) -> dict[str, str]:
    return {
        RATING: _("Rating"),
        TOTAL: _("In all"),
        SMALL: _("Near-ties"),
        **{kind.value: name for kind, name in kind_names(_.language).items()},
        "win_rate": _("Win rate"),
        "deal_in_rate": _("Deal-in rate"),
        "riichi_rate": _("Riichi rate"),
        "call_rate": _("Call rate"),
    }


def _labels(report: Report) -> dict[str, str]:
    """By page, the text of a link to it. Games of the same hour or file name are numbered."""
    names = {game["page"]: game["date"] or log_title(game["source"]) for game in report["by_game"]}
    copies, seen = Counter(names.values()), Counter[str]()
    for page, name in names.items():
        seen[name] += 1
        if copies[name] > 1:
            names[page] = f"{name} #{seen[name]}"
    return names


def _small_costs(report: Report, _: Translator) -> str:
    return _(
        "Mistakes count from a cost of {smallest}. Near-ties come to {ours} more a game, and to "
        "{theirs} for Phoenix players.",
        smallest=report["smallest_cost"],
        ours=written(report, SMALL, _).value,
        theirs=written(report["phoenix"], SMALL, _).value,
    )


def _extent(report: Report, _: Translator) -> str:
    parts = [
        _.ngettext("{count} game", "{count} games", report["games"]),
        _.ngettext("{count} hand", "{count} hands", report["hands"]),
    ]
    if days := sorted({game["date"][:10] for game in report["by_game"] if game["date"]}):
        parts.append(_("{low} to {high}", low=days[0], high=days[-1]) if days[1:] else days[0])
    if report["skipped"]:
        parts.append(_.ngettext("{count} log left out", "{count} logs left out", report["skipped"]))
    if absent := report["without_player"]:
        parts.append(
            _.ngettext(
                "{count} game without this player", "{count} games without this player", absent
            )
        )
    return _(", ").join(parts)
