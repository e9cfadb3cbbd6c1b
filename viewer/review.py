"""Reviews a recorded game. docs/viewer.md describes the document that comes out."""

from collections.abc import Mapping, Sequence

from machiyomi.game.events import Call, Connection, Discard, Draw, Riichi, Scores
from machiyomi.game.progress import progress
from machiyomi.game.record import Game, deal_of
from machiyomi.game.replay import replayed, verify
from machiyomi.viewer.analyst import Analyst, Json
from machiyomi.viewer.summary import summarise
from machiyomi.viewer.transcript import Transcript

FORMAT_VERSION = 1


def review_game(game: Game, analysts: Mapping[int, Analyst], title: str, bot: str) -> Json:
    """`analysts` has one for each seat to analyse. An illegal game is refused before any work."""
    verify(game)
    hands = []
    absent: set[int] = set()
    for hand in progress(game.hands, "hands reviewed", len(game.hands)):
        transcript = Transcript(deal_of(hand), game.rules, analysts)
        results = replayed(hand, game.rules).results
        still_away = [Connection(seat, online=False) for seat in absent]
        for event in (*still_away, *hand[1 : -len(results)], *results):
            transcript.apply(event)
            if isinstance(event, Draw | Discard | Call | Riichi):
                transcript.ask_everyone()
        absent = transcript.absent
        hands.append(transcript.hand)
    return document(hands, game.names, sorted(analysts), title, bot, game.final_scores)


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
