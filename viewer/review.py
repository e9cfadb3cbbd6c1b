"""Reviews a recorded game. docs/viewer.md describes the document that comes out."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from machiyomi.common.progress import progress
from machiyomi.game.events import Call, Connection, Discard, Draw, Riichi, Scores
from machiyomi.game.record import Game, deal_of
from machiyomi.game.replay import replayed, verify
from machiyomi.viewer.analyst import Analyst, Json
from machiyomi.viewer.summary import summarise
from machiyomi.viewer.transcript import Transcript

FORMAT_VERSION = 1


def review_game(
    game: Game,
    new_analyst: Callable[[], Analyst],
    seats: Sequence[int],
    title: str,
    bot: str,
    map_hands: Callable[[Callable[[int], Json], range], Iterable[Json]] = map,
) -> Json:
    """Each hand gets analysts of its own, so `map_hands` may spread the hands over processes."""
    verify(game)
    reviewed = map_hands(partial(_review_hand, game, new_analyst, seats), range(len(game.hands)))
    hands = list(progress(reviewed, "hands reviewed", len(game.hands)))
    return document(hands, game.names, seats, title, bot, game.final_scores)


def _review_hand(
    game: Game, new_analyst: Callable[[], Analyst], seats: Sequence[int], number: int
) -> Json:
    hand = game.hands[number]
    transcript = Transcript(deal_of(hand), game.rules, {seat: new_analyst() for seat in seats})
    connections = [e for earlier in game.hands[:number] for e in earlier if type(e) is Connection]
    results = replayed(hand, game.rules).results
    for event in (*connections, *hand[1 : -len(results)], *results):
        transcript.apply(event)
        if isinstance(event, Draw | Discard | Call | Riichi):
            transcript.ask_everyone()
    return transcript.hand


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
        "final_scores": final_scores and list(final_scores),
        "summary": summarise(hands),
        "hands": list(hands),
    }
