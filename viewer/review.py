"""Reviews a recorded game. docs/viewer.md describes the document that comes out."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from machiyomi.common.progress import progress
from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Call, Connection, Discard, Draw, Event, NoWin, Riichi, Scores, Win
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.replay import Replay, replayed, verify
from machiyomi.viewer.advice import NEAR_TIE
from machiyomi.viewer.analyst import Analyst
from machiyomi.viewer.decisions import Json
from machiyomi.viewer.summary import summarise
from machiyomi.viewer.transcript import Transcript, answer

log = logging.getLogger(__name__)
FORMAT_VERSION = 1


def review_game(
    game: Game,
    new_analyst: Callable[[], Analyst],
    seats: Sequence[int],
    title: str,
    bot: str,
    map_parts: Callable[[Callable[[range], list[Json]], list[range]], Iterable[list[Json]]] = map,
    parts: int = 1,
) -> Json:
    """The hands of a part advance together, so that the models work in batches. Each part gets an
    analyst of its own, so `map_parts` may spread them over processes."""
    verify(game)
    game = replace(game, hands=(*game.hands, *_sound_part(game)))
    count = len(game.hands)
    parts = min(parts, count)
    numbers = [range(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
    reviewed = map_parts(partial(_review_hands, game, new_analyst, seats), numbers)
    hands = [hand for part in progress(reviewed, "parts reviewed", parts) for hand in part]
    review = document(hands, game.names, seats, title, bot, game.final_scores)
    return review | {"seat": game.header.seat if game.header.seat in seats else seats[0]}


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
) -> list[Json]:
    analyst = new_analyst()
    transcripts = [Transcript(deal_of(game.hands[number]), game.rules, seats) for number in numbers]
    going = [_play(game, *each) for each in zip(numbers, transcripts, strict=True)]
    while going := [hand for hand in going if next(hand, False)]:
        answer(analyst, transcripts)
    return [transcript.hand for transcript in transcripts]


def _play(game: Game, number: int, transcript: Transcript) -> Iterator[bool]:
    """Stops wherever the transcript has questions."""
    *earlier, hand = game.hands[: number + 1]
    connections = [event for each in earlier for event in each if type(event) is Connection]
    play = [event for event in hand[1:] if not isinstance(event, Win | NoWin)]
    if not (results := replayed(hand, game.rules).results):
        transcript.hand["unfinished"] = True
    yield True
    for event in (*connections, *play, *results):
        transcript.apply(event)
        if isinstance(event, Draw | Discard | Call | Riichi):
            transcript.ask_everyone()
        if transcript.questions:
            yield True


def document(
    hands: Sequence[Json],
    names: Sequence[str],
    seats: Sequence[int],
    title: str,
    bot: str,
    final_scores: Scores | None = None,
) -> Json:
    return {
        "format": "machiyomi-review",
        "version": FORMAT_VERSION,
        "title": title,
        "bot": bot,
        "names": list(names),
        "analysed": list(seats),
        "seat": seats[0],
        "final_scores": final_scores and list(final_scores),
        "near_tie": NEAR_TIE,
        "summary": summarise(hands, final_scores),
        "hands": list(hands),
    }
