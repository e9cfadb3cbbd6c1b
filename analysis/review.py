"""Reviews a recorded game. docs/viewer.md describes the document that comes out."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from machiyomi.analysis.analyst import Analyst
from machiyomi.analysis.kept_up import charge_once
from machiyomi.analysis.schema import NEAR_TIE, Review, ReviewedHand
from machiyomi.analysis.summary import summarise
from machiyomi.analysis.transcript import Transcript, answer, is_step
from machiyomi.common.progress import progress
from machiyomi.common.workers import ordered_map
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Connection, Draw, Event, NoWin, Scores, Win
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.replay import Replay, replayed, verify

log = logging.getLogger(__name__)
FORMAT_VERSION = 1
_STRETCHES = (range(54, 71), range(36, 54), range(18, 36), range(18))
"""Of tiles left. Each is analysed beside the others, since a batch costs more than its rows."""


def review_game(
    game: Game,
    new_analyst: Callable[[], Analyst],
    seats: Sequence[int],
    title: str,
    bot: str,
    jobs: int = 1,
    parts: int = 1,
) -> Review:
    """The hands of a part advance together, so that the models work in batches. Each part gets an
    analyst of its own, so that `jobs` processes can share them."""
    verify(game)
    game = replace(game, hands=(*game.hands, *_sound_part(game)))
    count = len(game.hands)
    parts = min(parts, count)
    numbers = [range(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
    reviewed = ordered_map(partial(_review_hands, game, new_analyst, seats), numbers, jobs)
    hands = [hand for part in progress(reviewed, "parts reviewed", parts) for hand in part]
    review = document(hands, game.names, seats, title, bot, game.final_scores)
    if game.header.seat is not None and game.header.seat in seats:
        review["seat"] = game.header.seat
    return review


def _sound_part(game: Game) -> list[Hand]:
    """The unfinished hand, if there is one, as far as it is legal."""
    if not game.unfinished:
        return []
    scores, sticks = replayed(game.hands[-1], game.rules).closing()
    deal = replace(deal_of(game.unfinished), scores=scores, sticks=sticks)
    sound: list[Event] = []
    try:
        if not all(deal.hands):
            raise IllegalEventError("tiles are hidden")
        replay = Replay(deal, game.rules)
        sound.append(deal)
        for event in game.unfinished[1:]:
            replay.apply(event)
            sound.append(event)
    except IllegalEventError as error:
        log.warning("the rest of the unfinished hand is left out: %s", error)
    return [tuple(sound)] if sound else []


def _review_hands(
    game: Game, new_analyst: Callable[[], Analyst], seats: Sequence[int], numbers: range
) -> list[ReviewedHand]:
    analyst, going = new_analyst(), []
    by_hand: list[list[Transcript]] = []
    for number in numbers:
        events = _events(game, number)
        left = 70 - sum(type(event) is Draw for event in events)
        stretches = [stretch for stretch in _STRETCHES if left < stretch.stop]
        deal = deal_of(game.hands[number])
        by_hand.append([Transcript(deal, game.rules, seats, stretch) for stretch in stretches])
        going += [_play(events, transcript) for transcript in by_hand[-1]]
        if not isinstance(game.hands[number][-1], Win | NoWin):
            by_hand[-1][-1].hand["unfinished"] = True
    while going := [each for each in going if next(each, False)]:
        answer(analyst, chain.from_iterable(by_hand))
    return list(map(_joined, by_hand))


def _events(game: Game, number: int) -> list[Event]:
    """After the deal, with the comings and goings of earlier hands and with full results."""
    *earlier, hand = game.hands[: number + 1]
    connections = [event for each in earlier for event in each if type(event) is Connection]
    play = [event for event in hand[1:] if not isinstance(event, Win | NoWin)]
    return [*connections, *play, *replayed(hand, game.rules).results]


def _play(events: Iterable[Event], transcript: Transcript) -> Iterator[bool]:
    """Stops wherever the transcript has questions."""
    yield True
    for event in events:
        transcript.apply(event)
        if transcript.is_past_its_stretch:
            return
        if is_step(event):
            transcript.ask_everyone()
        if transcript.questions:
            yield True


def _joined(transcripts: Sequence[Transcript]) -> ReviewedHand:
    """The last has every step, and the others have the readings of the earlier stretches."""
    *earlier, last = transcripts
    for transcript in earlier:
        for step, whole in zip(transcript.steps, last.steps, strict=False):
            if any(step["readings"]):
                whole["readings"] = step["readings"]
    return last.hand


def document(
    hands: Sequence[ReviewedHand],
    names: Sequence[str],
    seats: Sequence[int],
    title: str,
    bot: str,
    final_scores: Scores | None = None,
) -> Review:
    for hand in hands:
        charge_once(hand)
    return {
        "format": "machiyomi-review",
        "version": FORMAT_VERSION,
        "title": title,
        "bot": bot,
        "names": list(names),
        "analysed": list(seats),
        "seat": seats[0],
        "final_scores": list(final_scores) if final_scores else None,
        "near_tie": NEAR_TIE,
        "summary": summarise(hands, final_scores),
        "hands": list(hands),
    }
