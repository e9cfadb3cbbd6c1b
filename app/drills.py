"""Which steps of a review become cards, what a card asks, and which answers are right."""

import json
from collections.abc import Iterator, Sequence
from enum import StrEnum
from random import random
from typing import NamedTuple, TypedDict

from machiyomi.analysis.schema import COSTLY, NEAR_TIE, Candidate, MoveName, Reading, Review, Step
from machiyomi.app.library.cards import Card, Drill, Prompt
from machiyomi.common.errors import MachiyomiError
from machiyomi.game.tiles import KIND_OF, NAMES, TILE_NAMED

WORST_OF_A_GAME = 3
"""So many of a game's mistakes become cards even if they are not costly."""
THREATENING = 0.6
"""An opponent's chance of being tenpai."""
AS_SAFE = 0.01
"""A tile that deals in no more often than the safest, plus this, is right too."""
WAITS_TO_NAME = 3
AS_LIKELY = 2 / 3
"""Waits that miss are still right with this share of the chance of the model's best guess."""
_LEAST_DANGER = 0.03
"""Without a tile that deals in this much more often than the safest, there is nothing to ask."""


class ReadingKind(StrEnum):
    SAFEST = "safest"
    WAITS = "waits"


class Option(TypedDict):
    move: MoveName
    discard: str | None
    """The tile of a riichi."""


class Verdict(NamedTuple):
    correct: bool
    picked: int | None = None
    """For a mistake's card, the index of the candidate."""


def prompts_of(review: Review, seat: int, cards: Sequence[Card]) -> list[Prompt]:
    """`cards` are the game's so far. Other models would pick other steps to read, so those stay."""
    own = (each for each in review["summary"]["mistakes"] if each["seat"] == seat)
    mistakes = [
        Prompt(seat, each["hand"], each["step"], Drill.MISTAKES, each["cost_kind"], each["cost"])
        for rank, each in enumerate(own)
        if rank < WORST_OF_A_GAME or round(each["cost"], 2) >= COSTLY
    ]
    kept = [card for card in cards if card.drill == Drill.READING and card.seat == seat]
    fresh = (
        prompt
        for number, hand in enumerate(review["hands"])
        if all(card.hand != number for card in kept)
        for prompt in _reading_prompts(hand["steps"], number, seat)
    )
    return [*mistakes, *kept, *fresh]


class _Threat(NamedTuple):
    step: int
    opponent: int
    reading: Reading


def _reading_prompts(steps: Sequence[Step], hand: int, seat: int) -> Iterator[Prompt]:
    """The turn with the fewest safe tiles, and the last other turn, when the most is known."""
    threats = list(_threats(steps, seat))

    def prompt(kind: ReadingKind, threat: _Threat) -> Prompt:
        # In no order, since one card of a hand would give away the other.
        return Prompt(seat, hand, threat.step, Drill.READING, kind, random(), threat.opponent)

    def safe_tiles(threat: _Threat) -> int:
        held = threat.reading["tiles"].values()
        return sum(tile["safety"][threat.opponent] == "safe" for tile in held)

    def has_danger(threat: _Threat) -> bool:
        risks = _risks(threat.reading, threat.opponent).values()
        return max(risks) - min(risks) >= _LEAST_DANGER

    if hardest := min(filter(has_danger, threats), key=safe_tiles, default=None):
        yield prompt(ReadingKind.SAFEST, hardest)
        threats = [threat for threat in threats if threat.step != hardest.step]
    for threat in reversed(threats):
        if (truth := steps[threat.step]["truth"][threat.opponent]) and truth["waits"]:
            yield prompt(ReadingKind.WAITS, threat)
            return


def _threats(steps: Sequence[Step], seat: int) -> Iterator[_Threat]:
    """At each draw after which the seat may cut any tile, its likeliest opponent to be tenpai."""
    for number, step in enumerate(steps):
        event, reading = step["event"], step["readings"][seat]
        if event.get("actor") != seat:
            continue
        if event["type"] == "reach":
            return
        if event["type"] == "tsumo" and reading:
            opponents = (other for other in range(4) if other != seat)
            opponent = max(opponents, key=reading["tenpai"].__getitem__)
            if reading["tenpai"][opponent] >= THREATENING and step["truth"][opponent]:
                yield _Threat(number, opponent, reading)


def _risks(reading: Reading, opponent: int) -> dict[str, float]:
    return {name: reading["ron"][opponent][_kind(name)] for name in reading["tiles"]}


def _kind(name: str) -> int:
    return KIND_OF[TILE_NAMED[name]]


def steps_until(review: Review, card: Card) -> list[Step]:
    return review["hands"][card.hand]["steps"][: card.step + 1]


def reading_at(review: Review, card: Card) -> Reading:
    reading = steps_until(review, card)[-1]["readings"][card.seat]
    if reading is None:
        raise MachiyomiError("this card's game is being analysed again")
    return reading


def as_seen(steps: Sequence[Step], seat: int) -> list[Step]:
    """With nothing that the seat could not see, and no opinion."""
    seen: list[Step] = []
    for step in steps:
        event = step["event"]
        if event["type"] == "start_kyoku":
            dealt = enumerate(event["tehais"])
            event = event | {"tehais": [tiles if at == seat else ["?"] * 13 for at, tiles in dealt]}
        elif event["type"] == "tsumo" and event["actor"] != seat:
            event = event | {"pai": "?"}
        seen.append({**step, "event": event, "truth": [], "readings": []})
    return seen


def option_of(candidate: Candidate) -> Option:
    """Without the discard after a call, which is the bot's and would give its plan away."""
    is_riichi = candidate["move"]["type"] == "reach"
    return {"move": candidate["move"], "discard": candidate["discard"] if is_riichi else None}


def options_of(reading: Reading) -> list[Option]:
    """In an order that tells nothing."""
    return sorted(map(option_of, reading["decision"]["candidates"]), key=json.dumps)


def judge_move(review: Review, card: Card, option: int) -> Verdict:
    reading = reading_at(review, card)
    options, candidates = options_of(reading), reading["decision"]["candidates"]
    if option >= len(options):
        raise MachiyomiError("that is not one of the moves")
    picked = list(map(option_of, candidates)).index(options[option])
    return Verdict(candidates[picked]["cost"] < NEAR_TIE, picked)


def judge_tiles(review: Review, card: Card, tiles: Sequence[str]) -> Verdict:
    assert card.opponent is not None
    reading = reading_at(review, card)
    if card.kind == ReadingKind.SAFEST:
        risks = _risks(reading, card.opponent)
        if len(tiles) != 1 or tiles[0] not in risks:
            raise MachiyomiError("name one tile of the hand")
        return Verdict(risks[tiles[0]] <= min(risks.values()) + AS_SAFE)
    if not (1 <= len(tiles) <= WAITS_TO_NAME and set(tiles) <= set(NAMES[:34])):
        raise MachiyomiError(f"name from 1 to {WAITS_TO_NAME} tiles")
    truth = steps_until(review, card)[-1]["truth"][card.opponent]
    chances = reading["ron"][card.opponent]
    named = sum(chances[_kind(name)] for name in set(tiles))
    best = sum(sorted(chances)[-WAITS_TO_NAME:])
    return Verdict(bool(truth and set(tiles) & set(truth["waits"])) or named > AS_LIKELY * best)
