"""Replays a game hand by hand, checks what carries over, and finds the line of a fault."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Deal, NoWin, Reason
from machiyomi.game.progression import dealer_stays
from machiyomi.game.record import Game, Hand, deal_of, hand_name
from machiyomi.game.replay.hand import Replay
from machiyomi.game.scoring import settlement


def replays(game: Game, lazy: bool = False) -> Iterator[tuple[Replay, Hand]]:
    """A fresh `Replay` for each hand, with the events after its deal for the caller to apply.

    Between hands it checks that scores, sticks and the dealer carry over.
    """
    last = None
    for number, hand in enumerate(game.hands):
        replay = Replay(deal_of(hand), game.rules, partial(_place_of_fault, game, number), lazy)
        if last and (fault := _carry_fault(last, replay.deal)):
            raise IllegalEventError(f"{hand_name(replay.deal)}: {fault}{_place(game, number, 0)}")
        yield replay, hand[1:]
        last = replay
    if last and last.is_paid and game.final_scores is not None:
        final = settlement.final_scores(*last.closing(), game.rules)
        if final != game.final_scores:
            fault = f"final scores: the log has {game.final_scores}, the replay {final}"
            place = _place(game, len(game.hands) - 1, len(game.hands[-1]))
            raise IllegalEventError(f"{hand_name(last.deal)}: {fault}{place}")


def _place_of_fault(game: Game, number: int) -> str:
    """Replays the hand once more, so that a sound log never pays for counting its events."""
    if game.lines is None:
        return ""
    hand, index = game.hands[number], 0
    with suppress(IllegalEventError):
        replay = Replay(deal_of(hand), game.rules)
        for index in range(1, len(hand)):
            replay.apply(hand[index])
    return _place(game, number, index)


def _place(game: Game, number: int, index: int) -> str:
    hands = game.lines() if game.lines else ()
    return f" (line {hands[number][: index + 1][-1]})" if number < len(hands) else ""


def _carry_fault(last: Replay, deal: Deal) -> str | None:
    if not last.results:
        return None
    dealer, result = last.deal.dealer, last.results[0]
    stays = dealer_stays(dealer, last.results, last.table.rules)
    honba = last.deal.honba + 1 if stays or isinstance(result, NoWin) else 0
    if isinstance(result, NoWin):
        if result.tenpai is None and result.reason in (Reason.EXHAUSTED, Reason.NAGASHI_MANGAN):
            stays = deal.dealer == dealer  # The dealer's hand is hidden.
        elif result.reason is Reason.CHOMBO and deal.honba == last.deal.honba:
            honba = deal.honba  # RiichiLab adds one, and tournaments do not.
    opening = deal.scores, deal.sticks
    expected = {
        "scores and sticks": (opening, last.closing() if last.is_paid else opening),
        "round": (deal.round, last.deal.round + (not stays)),
        "dealer": (deal.dealer, (dealer + (not stays)) % 4),
        "honba": (deal.honba, honba),
    }
    for what, (logged, computed) in expected.items():
        if logged != computed:
            return f"{what}: the log has {logged}, the hand before gives {computed}"
    return None
