"""What follows a hand: the next deal, or the end of the game."""

from collections.abc import Sequence

from machiyomi.game.events import NoWin, Win
from machiyomi.game.rules import TENHOU, Rules
from machiyomi.game.scoring.settlement import ranks


def dealer_stays(dealer: int, results: Sequence[Win | NoWin], rules: Rules) -> bool:
    """A `NoWin` without `tenpai` is an abort."""
    result = results[0]
    if type(result) is NoWin:
        return result.tenpai is None or (rules.tenpai_renchan and result.tenpai[dealer])
    return any(type(win) is Win and win.seat == dealer for win in results)


def next_hand(
    round_: int,
    honba: int,
    results: Sequence[Win | NoWin],
    scores: Sequence[int],
    rules: Rules = TENHOU,
) -> tuple[int, int] | None:
    """The next hand's round and honba, or None if the game is over.

    `scores` are those after the hand is paid. The dealer is always seat `round % 4`.
    """
    dealer, result, all_last = round_ % 4, results[0], 4 * rules.winds - 1
    if rules.bankruptcy and min(scores) < 0:
        return None
    if type(result) is NoWin and result.tenpai is None:
        return round_, honba + 1
    if dealer_stays(dealer, results, rules):
        may_stop = rules.tenpai_yame if type(result) is NoWin else rules.agari_yame
        leads = scores[dealer] >= rules.target and ranks(scores)[dealer] == 0
        return None if may_stop and round_ >= all_last and leads else (round_, honba + 1)
    if round_ == all_last + 4 or (round_ >= all_last and max(scores) >= rules.target):
        return None
    return round_ + 1, honba + 1 if type(result) is NoWin else 0
