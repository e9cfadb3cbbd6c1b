"""What is worth a second look in a game: mistakes, deal-ins, and each seat's totals."""

from collections import Counter
from collections.abc import Iterator, Sequence

from machiyomi.analysis.advice import NEAR_TIE, CostKind
from machiyomi.analysis.decisions import Json
from machiyomi.game.events import SEATS, Scores
from machiyomi.game.scoring.settlement import ranks
from machiyomi.game.tiles import KIND_OF, TILE_NAMED


def summarise(hands: Sequence[Json], final_scores: Scores | None = None) -> Json:
    made = [
        (reading, {"hand": hand, "step": step, "seat": seat})
        for seat in SEATS
        for hand, step, reading in _played_decisions(hands, seat)
    ]
    differing = [_disagreement(reading) | place for reading, place in made if not _agrees(reading)]
    differing.sort(key=lambda each: (-(each["cost"] or 0), -each["gap"]))
    mistakes = [
        place | _mistake(reading["decision"])
        for reading, place in made
        if (reading["decision"]["cost"] or 0) >= NEAR_TIE
    ]
    return {
        "seats": [_totals(hands, seat) | _account(hands, seat, final_scores) for seat in SEATS],
        "mistakes": sorted(mistakes, key=lambda each: -each["cost"]),
        "disagreements": differing,
        "deal_ins": list(_deal_ins(hands)),
    }


def _played_decisions(hands: Sequence[Json], seat: int) -> Iterator[tuple[int, int, Json]]:
    for number, hand in enumerate(hands):
        for index, step in enumerate(hand["steps"]):
            reading = step["readings"][seat]
            if reading and "decision" in reading and reading["decision"]["played"] is not None:
                yield number, index, reading


def _choices(reading: Json) -> tuple[Json, Json]:
    """The candidate that was played, and the bot's."""
    decision = reading["decision"]
    return decision["candidates"][decision["played"]], decision["candidates"][decision["bot"]]


def _agrees(reading: Json) -> bool:
    """A riichi's tile is the next decision's to agree on."""
    played, bot = _choices(reading)
    return bool(played["move"] == bot["move"])


def _disagreement(reading: Json) -> Json:
    played, bot = _choices(reading)
    searched = None not in (played["placement"], bot["placement"])
    return {
        "played": played["move"],
        "bot": bot["move"],
        "gap": round(bot["preference"] - played["preference"], 5),
        "cost": round(played["placement"] - bot["placement"], 3) if searched else None,
    }


def _mistake(decision: Json) -> Json:
    played, best = decision["candidates"][decision["played"]], decision["candidates"][0]
    return {
        "turn": decision["turn"],
        "played": _with_tile(played),
        "best": _with_tile(best),
        "cost": played["cost"],
        "cost_kind": played["cost_kind"],
        "reason": played["reason"],
    }


def _with_tile(candidate: Json) -> Json:
    move: Json = candidate["move"]
    return move | {"pai": candidate["discard"]} if move["type"] == "reach" else move


def _account(hands: Sequence[Json], seat: int, final_scores: Scores | None) -> Json:
    """How the seat's expected placement went from `start` to `end`: by its moves, and by luck."""
    decisions = [reading["decision"] for _, _, reading in _played_decisions(hands, seat)]
    decisions = [decision for decision in decisions if decision["cost"] is not None]
    if not decisions:
        return {"placement": None}
    kinds = dict.fromkeys((kind.value for kind in CostKind), 0.0)
    for decision in decisions:
        kinds[decision["cost_kind"]] += decision["cost"]
    cost, last = sum(kinds.values()), decisions[-1]
    start = decisions[0]["candidates"][0]["placement"]
    end = last["candidates"][last["played"]]["placement"]
    if final_scores:
        end = ranks(final_scores)[seat] + 1
    figures = {"start": start, "cost": cost, "luck": end - start - cost, "end": end}
    rounded = {name: round(figure, 4) for name, figure in figures.items()}
    return {
        "placement": rounded | {"kinds": {kind: round(each, 4) for kind, each in kinds.items()}}
    }


def _totals(hands: Sequence[Json], seat: int) -> Json:
    events = [step["event"] for hand in hands for step in hand["steps"]]
    own = Counter(event["type"] for event in events if event.get("actor") == seat)
    agreement: dict[str, dict[str, int]] = {}
    loss = {"played": 0.0, "bot": 0.0}
    for _, _, reading in _played_decisions(hands, seat):
        played, bot = _choices(reading)
        count = agreement.setdefault(reading["decision"]["kind"], {"agreed": 0, "decisions": 0})
        count["decisions"] += 1
        count["agreed"] += _agrees(reading)
        if played["move"]["type"] == bot["move"]["type"] == "dahai":
            loss["played"] += reading["tiles"][played["move"]["pai"]]["loss"]
            loss["bot"] += reading["tiles"][bot["move"]["pai"]]["loss"]
    # A double ron is one deal-in.
    hands_lost = sum(any(_pays(step["event"]) == seat for step in h["steps"][-3:]) for h in hands)
    return {
        "wins": own["hora"],
        "deal_ins": hands_lost,
        "riichi": own["reach"],
        "calls": own["chi"] + own["pon"] + own["daiminkan"],
        "agreement": agreement,
        "expected_loss": {whose: round(points) for whose, points in loss.items()},
    }


def _pays(event: Json) -> int | None:
    """The seat that dealt in, if the event is a ron."""
    is_ron = event["type"] == "hora" and event["actor"] != event["target"]
    return event["target"] if is_ron else None


def _deal_ins(hands: Sequence[Json]) -> Iterator[Json]:
    for number, hand in enumerate(hands):
        steps = hand["steps"]
        for win in (step["event"] for step in steps[-3:]):
            if (seat := _pays(win)) is None:
                continue
            # The tile was let go at the last step before the results, and chosen at the one before.
            index = sum(step["event"]["type"] != "hora" for step in steps) - 2
            reading = steps[index]["readings"][seat]
            if reading is None or win.get("pai") not in reading["tiles"]:
                continue
            tiles, decision = reading["tiles"], reading.get("decision")
            safest = min(reading["discard"] or [win["pai"]], key=lambda name: tiles[name]["risk"])
            yield {
                "hand": number,
                "step": index,
                "seat": seat,
                "winner": win["actor"],
                "tile": win["pai"],
                "points": win.get("hora_points"),
                "paid": -win["deltas"][seat] if "deltas" in win else None,
                "tenpai": reading["tenpai"][win["actor"]],
                "chance": reading["ron"][win["actor"]][KIND_OF[TILE_NAMED[win["pai"]]]],
                "risk": tiles[win["pai"]]["risk"],
                "safest": {"tile": safest, "risk": tiles[safest]["risk"]},
                "bot": decision and decision["candidates"][decision["bot"]]["move"],
            }
