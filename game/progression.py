"""What follows a hand: the next deal, or the end of the game."""

from collections.abc import Sequence

from machiyomi.game.events import NoWin, Win
from machiyomi.game.scoring.settlement import ranks

GOAL = 30_000
"""Play goes on into one more wind until somebody has this much."""


def next_hand(
    round_: int, honba: int, results: Sequence[Win | NoWin], scores: Sequence[int], winds: int = 2
) -> tuple[int, int] | None:
    """The next hand's round and honba under Tenhou's rules, or None if the game is over.

    `scores` are those after the hand is paid. The dealer is always seat `round % 4`. A `NoWin`
    without `tenpai` is an abort.
    """
    dealer, result, all_last = round_ % 4, results[0], 4 * winds - 1
    if min(scores) < 0:
        return None
    if type(result) is NoWin:
        if result.tenpai is None:
            return round_, honba + 1
        stays = result.tenpai[dealer]
    else:
        stays = any(type(win) is Win and win.seat == dealer for win in results)
    if stays:
        leads = scores[dealer] >= GOAL and ranks(scores)[dealer] == 0
        return None if round_ >= all_last and leads else (round_, honba + 1)
    if round_ == all_last + 4 or (round_ >= all_last and max(scores) >= GOAL):
        return None
    return round_ + 1, honba + 1 if type(result) is NoWin else 0
