"""A game that goes on from a decision of a logged one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from random import Random

from machiyomi.agent.opponents import Threats
from machiyomi.analysis.transcript import is_step
from machiyomi.app.play.hidden_hands import likely_hands
from machiyomi.app.play.saved import Opening, SavedGame
from machiyomi.app.position.logged import LoggedDecision
from machiyomi.arena.positions import positions
from machiyomi.common.translation import N_
from machiyomi.game.engine import IllegalMoveError
from machiyomi.game.events import Discard
from machiyomi.game.mjai import write_event
from machiyomi.game.problems.phrases import PositionError
from machiyomi.game.record import Hand, deal_of
from machiyomi.game.seat import Seat
from machiyomi.game.wall import wall, wall_of


def play_on(
    decision: LoggedDecision, level: str, new_wall: bool, threats: Callable[[Seat], Threats]
) -> SavedGame:
    """The tiles to come are the real ones as far as the log shows them, unless `new_wall`."""
    game, seat = decision.game, decision.seat
    saved = SavedGame(game.rules.words, level, seat.index, names=list(game.names))
    if not new_wall:
        saved.seed = game.id  # So that the tiles which the log never shows are the same each time.
    if all(deal_of(decision.hand).hands):
        return _opened(saved, decision, decision.past, decision.past if new_wall else decision.hand)
    for past in likely_hands(decision.past, seat, threats(seat), Random(saved.seed)):
        with suppress(IllegalMoveError):  # Such as an ankan in riichi that changes the wait dealt.
            return _opened(saved, decision, past, past)
    raise PositionError(N_("no hidden hands were found that fit this table"))


def _opened(saved: SavedGame, decision: LoggedDecision, past: Hand, known: Hand) -> SavedGame:
    """`known` is `past`, and any more of the hand that is to fix the wall."""
    rules, deal, last = decision.game.rules, deal_of(past), sum(map(is_step, past))
    # One more move, which is never played, lets `positions` get past the last tile's passes.
    unplayed = Discard(saved.seat, decision.seat.tiles[0], False)
    steps = []
    for engine, chosen in positions((*known, unplayed), rules):
        if sum(map(is_step, engine.events)) >= last:
            break
        steps.append([write_event(chosen[seat]) for seat in engine.moves])
    tiles = wall_of(known, rules, spare=wall(saved.seed, deal.round, deal.honba))
    opening = Opening(deal.round, deal.honba, deal.sticks, list(deal.scores), tiles, len(steps))
    return replace(saved, hands=[steps], opening=opening)
