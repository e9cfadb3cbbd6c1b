"""What is worth a second look in a game: mistakes, deal-ins, and each seat's totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from machiyomi.analysis.candidates import with_tile
from machiyomi.analysis.schema import (
    NEAR_TIE,
    Account,
    Agreement,
    Candidate,
    CostKind,
    DealIn,
    Decision,
    Disagreement,
    HandTotals,
    Mistake,
    Moment,
    MoveName,
    Reading,
    ReviewedHand,
    SeatTotals,
    Step,
    Summary,
)
from machiyomi.game.events import SEATS, Scores
from machiyomi.game.scoring.settlement import ranks
from machiyomi.game.tiles import KIND_OF, TILE_NAMED

_HALF_RATING = 0.05
"""A hand's rating is 100, halved for each time that its moves cost this much."""


class _Choice(NamedTuple):
    """A decision in which the seat's move is known."""

    moment: Moment
    reading: Reading
    decision: Decision
    played: Candidate
    bot: Candidate

    @property
    def cost(self) -> float:
        """As it is charged."""
        return self.decision["cost"] or 0.0


def summarise(hands: Sequence[ReviewedHand], final_scores: Scores | None = None) -> Summary:
    by_seat = [list(_choices(hands, seat)) for seat in SEATS]
    made = [choice for choices in by_seat for choice in choices]
    differing = [_disagreement(each) for each in made if each.played is not each.bot]
    differing.sort(key=lambda each: (-(each["cost"] or 0), -each["gap"]))
    charged = [each for each in made if "kept_up" not in each.decision]
    charged.sort(key=lambda each: -each.cost)
    return {
        "seats": [_totals(hands, seat, by_seat[seat], final_scores) for seat in SEATS],
        "mistakes": [_mistake(each) for each in charged if each.cost >= NEAR_TIE],
        "facts": [_mistake(e) for e in charged if e.cost < NEAR_TIE and e.played.get("facts")],
        "disagreements": differing,
        "deal_ins": list(_deal_ins(hands)),
    }


def _choices(hands: Sequence[ReviewedHand], seat: int) -> Iterator[_Choice]:
    for number, hand in enumerate(hands):
        for index, step in enumerate(hand["steps"]):
            reading = step["readings"][seat]
            decision = reading.get("decision") if reading else None
            if reading and decision and decision["played"] is not None:
                moment, listed = Moment(hand=number, step=index, seat=seat), decision["candidates"]
                played, bot = listed[decision["played"]], listed[decision["bot"]]
                yield _Choice(moment, reading, decision, played, bot)


def _named(candidate: Candidate) -> MoveName:
    """Without values, a riichi's tile is the next decision's."""
    return with_tile(candidate) if "cost" in candidate else candidate["move"]


def _disagreement(choice: _Choice) -> Disagreement:
    played, bot = choice.played["placement"], choice.bot["placement"]
    return {
        **choice.moment,
        "played": _named(choice.played),
        "bot": _named(choice.bot),
        "gap": round(choice.bot["preference"] - choice.played["preference"], 5),
        "cost": None if played is None or bot is None else round(played - bot, 3),
    }


def _mistake(choice: _Choice) -> Mistake:
    played = choice.played
    return {
        **choice.moment,
        "turn": choice.decision["turn"],
        "played": with_tile(played),
        "best": with_tile(choice.decision["candidates"][0]),
        "cost": choice.cost,
        "cost_kind": played["cost_kind"],
        "facts": played["facts"],
        "why": played["why"],
        "reason": played["reason"],
    }


def _totals(
    hands: Sequence[ReviewedHand], seat: int, choices: list[_Choice], final_scores: Scores | None
) -> SeatTotals:
    events = [step["event"] for hand in hands for step in hand["steps"]]
    own = Counter(event["type"] for event in events if event.get("actor") == seat)
    agreement: dict[str, Agreement] = {}
    played_loss = bot_loss = 0.0
    for _, reading, decision, played, bot in choices:
        count = agreement.setdefault(decision["kind"], {"agreed": 0, "decisions": 0})
        count["decisions"] += 1
        count["agreed"] += played is bot
        if played["move"]["type"] == bot["move"]["type"] == "dahai":
            played_loss += reading["tiles"][played["move"]["pai"]]["loss"]
            bot_loss += reading["tiles"][bot["move"]["pai"]]["loss"]
    costed = [choice for choice in choices if choice.decision["cost"] is not None]
    by_hand = [
        _hand_totals(hand, seat, [each for each in costed if each.moment["hand"] == number])
        for number, hand in enumerate(hands)
    ]
    ratings = [each["rating"] for each in by_hand if each["rating"] is not None]
    return {
        "wins": own["hora"],
        # A double ron is one deal-in.
        "deal_ins": sum(seat in map(_dealt_in, hand["steps"][-3:]) for hand in hands),
        "riichi": own["reach"],
        "calls": own["chi"] + own["pon"] + own["daiminkan"],
        "agreement": agreement,
        "expected_loss": {"played": round(played_loss), "bot": round(bot_loss)},
        "placement": _account(costed, ranks(final_scores)[seat] + 1 if final_scores else None),
        "rating": round(fmean(ratings), 1) if ratings else None,
        "hands": by_hand,
    }


def _hand_totals(hand: ReviewedHand, seat: int, choices: list[_Choice]) -> HandTotals:
    cost = sum(choice.cost for choice in choices)
    return {
        "cost": round(cost, 4),
        "rating": round(100 * 0.5 ** (cost / _HALF_RATING), 1) if choices else None,
        "mistakes": sum(choice.cost >= NEAR_TIE for choice in choices),
        "points": hand["steps"][-1]["scores"][seat] - hand["steps"][0]["scores"][seat],
    }


def _account(choices: list[_Choice], final_place: int | None) -> Account | None:
    if not choices:
        return None
    kinds = dict.fromkeys(CostKind, 0.0)
    for choice in choices:
        kinds[choice.played["cost_kind"]] += choice.cost
    cost = sum(kinds.values())
    start = choices[0].decision["candidates"][0]["placement"]
    end = final_place or choices[-1].played["placement"]
    assert start is not None and end is not None  # noqa: PT018
    return {
        "start": start,
        "cost": round(cost, 4),
        "luck": round(end - start - cost, 4),
        "end": end,
        "kinds": {kind: round(each, 4) for kind, each in kinds.items()},
    }


def _dealt_in(step: Step) -> int | None:
    """The seat that pays, if the step is a ron."""
    event = step["event"]
    is_ron = event["type"] == "hora" and event["actor"] != event["target"]
    return event["target"] if is_ron else None


def _deal_ins(hands: Sequence[ReviewedHand]) -> Iterator[DealIn]:
    for number, hand in enumerate(hands):
        steps = hand["steps"]
        for result in steps[-3:]:
            if (seat := _dealt_in(result)) is None:
                continue
            # The tile was let go at the last step before the results, and chosen at the one before.
            index = sum(step["event"]["type"] != "hora" for step in steps) - 2
            with_riichi = steps[index]["event"]["type"] == "reach"
            index -= with_riichi
            win, reading = result["event"], steps[index]["readings"][seat]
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
                "riichi": with_riichi,
                "points": win.get("hora_points"),
                "paid": -win["deltas"][seat] if "deltas" in win else None,
                "tenpai": reading["tenpai"][win["actor"]],
                "chance": reading["ron"][win["actor"]][KIND_OF[TILE_NAMED[win["pai"]]]],
                "risk": tiles[win["pai"]]["risk"],
                "safest": {"tile": safest, "risk": tiles[safest]["risk"]},
                "bot": with_tile(decision["candidates"][decision["bot"]]) if decision else None,
            }
