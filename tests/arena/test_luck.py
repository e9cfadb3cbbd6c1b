from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from machiyomi.agent.placement import PlacementModel
from machiyomi.arena.luck import race
from machiyomi.arena.luck.control import hand_luck, luck
from machiyomi.arena.positions import positions
from machiyomi.features.inputs.standings import STANDINGS
from machiyomi.game.events import Draw, Win
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.settlement import ranks
from machiyomi.game.tiles import TILES
from support.games import simulated_games, wild_games

RULES = Rules()


def by_score(inputs):
    """A crude placement network, since no estimate can add bias."""
    first = 0.5 + 0.4 * np.tanh(inputs[..., STANDINGS.index("score")])
    return [np.stack([first, 0 * first, 0 * first, 1 - first], -1)]


PLACEMENT = PlacementModel({"placement": by_score})


def hands():
    return [hand for game in (*simulated_games(1), *wild_games(12)[:4]) for hand in game.hands]


def test_the_chances_of_a_draw_are_those_of_the_wall():
    for hand in hands():
        draws = race.follow(hand, RULES)[1]
        for position, _ in positions(hand, RULES):
            if type(last := position.events[-1]) is Draw:
                seen = [*position.table.indicators, *sum(hand[0].hands, ())]
                earlier = [event.tile for event in position.events[:-1] if type(event) is Draw]
                unseen = Counter(position.wall) - Counter(
                    seen + earlier + position.table._face_down
                )
                chances = [unseen[tile] / unseen.total() for tile in TILES]
                assert draws.chance[len(earlier)].tolist() == chances
                assert draws.drawn[len(earlier)] == last.tile


def test_the_luck_of_a_draw_averages_zero_and_owes_nothing_to_what_follows():
    for hand in hands()[::4]:
        places = [place for place, event in enumerate(hand) if type(event) is Draw]
        whole = race.follow(hand, RULES)[1]
        row = len(places) - 1 - len(places) % 3
        if row < 1:
            continue
        past, draw = hand[: places[row]], hand[places[row]]
        cut = race.follow((*past, draw), RULES)[1]
        for ours, theirs in zip((*cut[:-1], *cut.after), (*whole[:-1], *whole.after), strict=True):
            assert (ours == theirs[: row + 1]).all()
        possible = np.flatnonzero(chances := whole.chance[row])
        after = [
            hand_luck((*past, Draw(draw.seat, t)), RULES, PLACEMENT)[1] for t in possible.tolist()
        ]
        assert np.ptp(after, 0).any()
        assert chances[possible] @ after == pytest.approx(hand_luck(past, RULES, PLACEMENT)[1])


def test_the_luck_of_a_deal_averages_zero_over_the_seats_that_might_have_had_it():
    for deal, *_ in hands():
        draw = Draw(deal.dealer, next(t for t in range(34) if t not in sum(deal.hands, ())))
        turned = [replace(deal, hands=deal.hands[n:] + deal.hands[:n]) for n in range(4)]
        lucks = np.array([hand_luck((each, draw), RULES, PLACEMENT)[0] for each in turned])
        assert lucks.any()
        assert lucks.sum(0) == pytest.approx(0, abs=1e-9)


def test_the_luck_of_an_ura_dora_averages_zero():
    hand = next(
        h for h in hands() if type(h[-2]) is not Win and getattr(h[-1], "ura_indicators", 0)
    )
    unseen = race.follow(hand, RULES)[3]
    wins = [replace(hand[-1], ura_indicators=(tile,)) for tile in TILES]
    lucks = np.array([hand_luck((*hand[:-1], win), RULES, PLACEMENT)[2] for win in wins])
    assert lucks[:, hand[-1].seat].min() < 0
    assert unseen @ lucks == pytest.approx(0, abs=1e-9)


def test_taking_luck_out_lowers_the_variance_of_rank():
    games = simulated_games(8)
    places = np.array([ranks(game.final_scores) for game in games])
    lucks = np.array([luck(game, PLACEMENT) for game in games])
    assert lucks.sum(1) == pytest.approx(0, abs=1e-3)
    assert (places + lucks).var() < 0.8 * places.var()
