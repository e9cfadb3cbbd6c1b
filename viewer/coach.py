"""`index.html` of `machiyomi coach`, and the same in a few lines of text."""

from pathlib import PurePath

from machiyomi.analysis.coach.figures import KINDS, SMALL, TOTAL, difference
from machiyomi.analysis.decisions import Json
from machiyomi.viewer.cards import KIND_NAMES, Markup, card, counted, grid, static_page, tag

_NAMES = {TOTAL: "In all", **KIND_NAMES}
_RATE_NAMES = {"win_rate": "Win", "deal_in_rate": "Deal-in", "riichi_rate": "Riichi"}
_RATE_NAMES["call_rate"] = "Call"
_LENGTHS = {1: "East", 2: "South"}
_MOST_UNLIKE = 0.1
"""With a larger share of games that are cut short or of another length, costs get no verdict."""


def index_page(report: Json) -> str:
    phoenix, player = report["phoenix"], tag("bdi", report["player"])
    heading = ["", player, "Phoenix", "Against them", ""]
    return static_page(
        report["player"],
        tag(
            "section",
            tag("h1", player),
            tag("p.muted", _extent(report)),
            tag("p.lead", verdict(report)),
            (tag("p.warning", each) for each in warnings(report)),
        ),
        tag(
            "section",
            tag("h2", "Cost a game, by kind"),
            tag(
                "p.muted",
                "Cost is expected placement lost against the bot's best move: 0.10 is a tenth of "
                f"a place. Mistakes count from {report['smallest_cost']:g}. "
                "Strong players make some too, and the bot is not always right, so go by "
                f"the comparison with {phoenix['games']:,} games of Phoenix players. Ranges are "
                "95% intervals, and a difference is named only where they do not overlap.",
            ),
            grid(heading, (_row(report, name) for name in _NAMES), "table.figures"),
            tag("p.muted", _small(report)),
        ),
        _trend(report),
        tag(
            "section",
            tag("h2", "Rates a hand"),
            grid(heading, (_row(report, name) for name in _RATE_NAMES), "table.figures"),
        ),
        tag(
            "section",
            tag("h2", "The worst positions"),
            [_card(each) for each in report["worst"]] or tag("p", "No move was a mistake."),
        ),
        _games(report),
    )


def text_summary(report: Json) -> str:
    lines = [f"{report['player']}: {_extent(report)}", verdict(report), *warnings(report), ""]
    lines.append(f"{'':<26}{'(95% interval)':>24}{'Phoenix':>9}")
    for name, title in (_NAMES | _RATE_NAMES).items():
        title = f"{title} rate" if name in _RATE_NAMES else f"Cost: {title.lower()}"
        value, ends = _written(report, name)
        theirs, _ = _written(report["phoenix"], name)
        lines.append(f"{title:<26}{value:>7}{f'({ends})':>17}{theirs:>9}  {_judged(report, name)}")
    lines += ["", f"Mistakes count from a cost of {report['smallest_cost']:g}. {_small(report)}"]
    return "\n".join(line.rstrip() for line in lines)


def verdict(report: Json) -> str:
    cost, ends = _written(report, TOTAL)
    text = f"Costly mistakes lose {cost} places a game ({ends})"
    if not _comparable(report):
        return f"{text}."
    text += f", against {_written(report['phoenix'], TOTAL)[0]} for Phoenix players. "
    excess = {kind: _value(report, kind) - _value(report["phoenix"], kind) for kind in KINDS}
    weak = sorted((k for k in KINDS if _difference(report, k) > 0), key=lambda k: -excess[k])
    if weak:
        kinds = ", then ".join(KIND_NAMES[kind].lower() for kind in weak[:2])
        return f"{text}Most to gain: {kinds}."
    if direction := _difference(report, TOTAL):
        return text + ("That is more, but no one kind stands out.", "That is less.")[direction < 0]
    return f"{text}These games are not enough to show a difference."


def warnings(report: Json) -> list[str]:
    phoenix, games, notes = report["phoenix"], report["by_game"], []
    if not phoenix["same_bundle"]:
        notes.append(
            "The Phoenix players' costs were measured with another bundle, whose scale may "
            "differ, so costs are not judged against them. The rates do not depend on the bundle."
        )
    if other := sum(game["winds"] != phoenix["winds"] for game in games):
        notes.append(
            f"Games of another length than the Phoenix players' {_LENGTHS[phoenix['winds']]} "
            f"games: {other:,}. A game's cost depends on its length."
        )
    if cut := sum(game["place"] is None for game in games):
        notes.append(f"Logs that stop before the game's end, and so cost less: {cut:,}.")
    return notes


def _small(report: Json) -> str:
    (ours, ends), (theirs, _) = _written(report, SMALL), _written(report["phoenix"], SMALL)
    return (
        f"Smaller differences from the bot come to {ours} more ({ends}; Phoenix players {theirs}). "
        "They are left out, since they tell more of style than of skill. The reviews have them."
    )


def _comparable(report: Json) -> bool:
    phoenix, games = report["phoenix"], report["by_game"]
    unlike = sum(game["winds"] != phoenix["winds"] or game["place"] is None for game in games)
    return bool(phoenix["same_bundle"] and unlike <= _MOST_UNLIKE * len(games))


def _extent(report: Json) -> str:
    dates = sorted(game["date"][:10] for game in report["by_game"] if game["date"])
    span = f", {_span(dates[0], dates[-1])}" if dates else ""
    skipped = f"; {counted(report['skipped'], 'log')} left out" if report["skipped"] else ""
    if absent := report["without_player"]:
        skipped += f"; {counted(absent, 'game')} without this player"
    return f"{counted(report['games'], 'game')}, {counted(report['hands'], 'hand')}{span}{skipped}"


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _value(figures: Json, name: str) -> float:
    value: float = (figures | figures["kinds"] | figures["rates"])[name]
    return value


def _written(figures: Json, name: str) -> tuple[str, str]:
    """The figure, and its interval."""
    form = ".1%" if name in _RATE_NAMES else ".2f" if name in (TOTAL, SMALL) else ".3f"
    low, high = figures["intervals"][name]
    return f"{_value(figures, name):{form}}", f"{low:{form}} to {high:{form}}".replace("% ", " ")


def _difference(report: Json, name: str) -> int:
    return difference(report["intervals"][name], report["phoenix"]["intervals"][name])


def _judged(report: Json, name: str) -> str:
    if name in _RATE_NAMES:
        return ("unclear", "higher", "lower")[_difference(report, name)]
    if not _comparable(report):
        return "not comparable"
    return ("unclear", "worse", "better")[_difference(report, name)]


def _cell(figures: Json, name: str) -> list[object]:
    value, ends = _written(figures, name)
    return [tag("b", value), " ", tag("small", ends)]


def _row(report: Json, name: str) -> list[object]:
    phoenix, word = report["phoenix"], _judged(report, name)
    parts = list(KINDS) if name == TOTAL else [name]
    group = next(names for names in (KINDS, _RATE_NAMES, [TOTAL]) if name in names)
    scale = max(each["intervals"][other][1] for each in (report, phoenix) for other in group)
    title = (
        tag(f"span.kind.{name}", _NAMES[name]) if name in KINDS else (_NAMES | _RATE_NAMES)[name]
    )
    return [
        title,
        _cell(report, name),
        _cell(phoenix, name),
        tag(
            f"span.{word}" if word in ("worse", "better", "higher", "lower") else "span.muted", word
        ),
        [_bar(report, name, parts, scale), _bar(phoenix, name, [name], scale, ".phoenix")],
    ]


def _bar(figures: Json, name: str, parts: list[str], scale: float, classes: str = "") -> Markup:
    low, high = (end / scale for end in figures["intervals"][name])
    return tag(
        f"div.bar{classes}",
        (
            tag(
                f"i.{part}",
                style=f"width:{_value(figures, part) / scale:.1%}",
                title=f"{(_NAMES | _RATE_NAMES)[part]}: {_written(figures, part)[0]}",
            )
            for part in parts
        ),
        tag("u", style=f"left:{low:.1%};width:{high - low:.1%}"),
    )


def _trend(report: Json) -> Markup:
    if not (trend := report["trend"]):
        note = "A trend needs games with different dates. Tenhou's are in the logs' names."
        return tag("section", tag("h2", "Trend"), tag("p.muted", note))
    earlier, later = trend["halves"]
    changes = {
        name: difference(later["intervals"][name], earlier["intervals"][name]) for name in _NAMES
    }
    text = (
        f"The later half of the {trend['games']:,} games with a date cost "
        f"{_written(later, TOTAL)[0]} a game, and the earlier half {_written(earlier, TOTAL)[0]}. "
    )
    moved = [
        f"{_NAMES[name]}: {'worse' if change > 0 else 'better'}."
        for name, change in changes.items()
        if change
    ]
    periods: list[tuple[object, Json]] = [(_dates(each), each) for each in trend["periods"]]
    periods.append(("Phoenix players", report["phoenix"]))
    scale = max(each["intervals"][TOTAL][1] for _, each in periods)
    rows = (
        [title, f"{each['games']:,}", _cell(each, TOTAL), _bar(each, TOTAL, list(KINDS), scale)]
        for title, each in periods
    )
    return tag(
        "section",
        tag("h2", "Trend"),
        tag("p", text, " ".join(moved) or "No change is larger than chance would give."),
        tag("p.legend", (tag(f"span.kind.{kind}", KIND_NAMES[kind]) for kind in KINDS)),
        grid(["", "Games", "Cost a game", ""], rows, "table.trend"),
    )


def _dates(period: Json) -> list[object]:
    words = _span(period["from"], period["to"]).split()
    return [(tag("time", word) if word != "to" else " to ") for word in words]


def _card(found: Json) -> Markup:
    link = f"{found['page']}#hand={found['hand']}&step={found['step']}&seat={found['seat']}"
    source = tag("a", f"Replay {found['date'] or PurePath(found['source']).name}", href=link)
    return card(found, {"Played": found["played"], "Best": found["best"]}, source)


def _games(report: Json) -> Markup:
    games = sorted(report["by_game"], key=lambda game: game["date"] or "", reverse=True)
    rows = (
        [
            tag(
                "a",
                game["date"] or PurePath(game["source"]).name,
                href=game["page"],
                title=game["source"],
            ),
            game["place"],
            f"{game['cost']:.2f}",
            game["mistakes"],
            KIND_NAMES[max(KINDS, key=game["kinds"].__getitem__)] if game["cost"] else None,
        ]
        for game in games
    )
    return tag(
        "section",
        tag("h2", "Games"),
        grid(["Review", "Place", "Cost", "Costly mistakes", "Worst kind"], rows, "table.games"),
        left_out(report),
    )


def left_out(report: Json) -> list[Markup]:
    lines = [f"Left out: {each['source']}: {each['reason']}." for each in report["first_skipped"]]
    if more := report["skipped"] - len(lines):
        lines.append(f"And {more:,} more.")
    return [tag("p.muted", line) for line in lines]
