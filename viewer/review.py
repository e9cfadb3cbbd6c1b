"""Reviews a recorded game. docs/viewer.md describes the document that comes out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from machiyomi.common.progress import progress
from machiyomi.game.events import Call, Connection, Discard, Draw, NoWin, Riichi, Scores, Win
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.replay import replayed, verify
from machiyomi.viewer.advice import NEAR_TIE
from machiyomi.viewer.analyst import Analyst
from machiyomi.viewer.decisions import Json
from machiyomi.viewer.summary import summarise
from machiyomi.viewer.transcript import Transcript, answer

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
    count = len(_hands(game))
    parts = min(parts, count)
    numbers = [range(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
    reviewed = map_parts(partial(_review_hands, game, new_analyst, seats), numbers)
    hands = [hand for part in progress(reviewed, "parts reviewed", parts) for hand in part]
    review = document(hands, game.names, seats, title, bot, game.final_scores)
    return review | {"seat": game.header.seat if game.header.seat in seats else seats[0]}


def _hands(game: Game) -> tuple[Hand, ...]:
    return game.hands


def _review_hands(
    game: Game, new_analyst: Callable[[], Analyst], seats: Sequence[int], numbers: range
) -> list[Json]:
    analyst, hands = new_analyst(), _hands(game)
    transcripts = [Transcript(deal_of(hands[number]), game.rules, seats) for number in numbers]
    going = [_play(game, *each) for each in zip(numbers, transcripts, strict=True)]
    while going := [hand for hand in going if next(hand, False)]:
        answer(analyst, transcripts)
    return [transcript.hand for transcript in transcripts]


def _play(game: Game, number: int, transcript: Transcript) -> Iterator[bool]:
    """Stops wherever the transcript has questions."""
    *earlier, hand = _hands(game)[: number + 1]
    connections = [event for each in earlier for event in each if type(event) is Connection]
    play = [event for event in hand[1:] if not isinstance(event, Win | NoWin)]
    yield True
    for event in (*connections, *play, *replayed(hand, game.rules).results):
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
