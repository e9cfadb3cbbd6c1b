"""What is worth a second look in a game: disagreements, deal-ins, and each seat's totals."""

from collections import Counter
from collections.abc import Iterator, Sequence

from machiyomi.game.events import SEATS
from machiyomi.game.tiles import KIND_OF, TILE_NAMED
from machiyomi.viewer.analyst import Json


def summarise(hands: Sequence[Json]) -> Json:
    differing = [
        _disagreement(reading) | {"hand": hand, "step": step, "seat": seat}
        for seat in SEATS
        for hand, step, reading in _played_decisions(hands, seat)
        if reading["decision"]["played"] != reading["decision"]["bot"]
    ]
    differing.sort(key=lambda each: (-(each["cost"] or 0), -each["gap"]))
    return {
        "seats": [_totals(hands, seat) for seat in SEATS],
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


def _disagreement(reading: Json) -> Json:
    played, bot = _choices(reading)
    searched = None not in (played["placement"], bot["placement"])
    return {
        "played": played["move"],
        "bot": bot["move"],
        "gap": round(bot["preference"] - played["preference"], 5),
        "cost": round(played["placement"] - bot["placement"], 3) if searched else None,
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
        count["agreed"] += played is bot
        if played["move"]["type"] == bot["move"]["type"] == "dahai":
            loss["played"] += reading["tiles"][played["move"]["pai"]]["loss"]
            loss["bot"] += reading["tiles"][bot["move"]["pai"]]["loss"]
    # A double ron is one deal-in.
    hands_lost = sum(any(_pays(step["event"]) == seat for step in h["steps"][-2:]) for h in hands)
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
        for win in (step["event"] for step in steps[-2:]):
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
                "tenpai": reading["tenpai"][win["actor"]],
                "chance": reading["ron"][win["actor"]][KIND_OF[TILE_NAMED[win["pai"]]]],
                "risk": tiles[win["pai"]]["risk"],
                "safest": {"tile": safest, "risk": tiles[safest]["risk"]},
                "bot": decision and decision["candidates"][decision["bot"]]["move"],
            }
