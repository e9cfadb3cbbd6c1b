"""The rules of a game's start and end, as far as its log proves them. No format states them all."""

from dataclasses import replace
from itertools import pairwise

from machiyomi.game.events import Deal, NoWin, Reason, Win
from machiyomi.game.record import Game, Hand, deal_of
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.settlement import ranks


def with_rules_shown(game: Game, words: str | None = None) -> Game:
    """A rule is changed only where the game could not have gone as it did under it. The `words`
    of `--rules` then apply, but cannot undo what the scores themselves show."""
    rules = _with_ending_shown(game).changed(words)
    deals = list(map(deal_of, game.hands))
    start, rest = divmod(sum(deals[0].scores) + 1000 * deals[0].sticks, 4000)
    if start > 0 and not rest and 1000 * start != rules.start:
        rules = replace(rules, start=1000 * start)
    if rules.bankruptcy and any(min(deal.scores) < 0 for deal in deals):
        rules = replace(rules, bankruptcy=False)
    return game if rules is game.rules else replace(game, rules=rules)


def _with_ending_shown(game: Game) -> Rules:
    rules, last = game.rules, deal_of(game.hands[-1])
    all_last = 4 * rules.winds - 1
    if last.round >= all_last + 4:
        return rules  # A game that plays out a whole further wind may be longer than it says.
    for hand, following in pairwise(game.hands):
        if deal_of(hand).round >= all_last:
            rules = _going_on(hand, deal_of(following), rules)
    if game.final_scores and last.round == all_last and max(game.final_scores) < rules.target:
        could_be_bankruptcy = min(game.final_scores) < 0 <= min(last.scores)
        return rules if could_be_bankruptcy else replace(rules, target=0)
    return rules


def _going_on(hand: Hand, following: Deal, rules: Rules) -> Rules:
    """Rules under which the game goes on after `hand`, which could have been its last."""
    deal, result, top = deal_of(hand), hand[-1], max(following.scores)
    if top < rules.target:
        return rules
    if following.round != deal.round:
        # The target is some higher score. Lobbies set it in steps of 5,000.
        return replace(rules, target=top // 5000 * 5000 + 5000)
    if ranks(following.scores)[deal.dealer] == 0:
        if type(result) is Win:
            return replace(rules, agari_yame=False, tenpai_yame=False)
        if result == NoWin(Reason.EXHAUSTED):
            return replace(rules, tenpai_yame=False)
    return rules
