"""The forecast and the valuation, with stub networks and answers that are worked out by hand.

The seat deals the last hand, in second place. Any win by another seat ends the game.
"""

import numpy as np
import pytest

from machiyomi.agent.costs import Weights, shrunk
from machiyomi.agent.forecast import Forecaster
from machiyomi.agent.mixture import Mixture
from machiyomi.agent.objective import PLACEMENT, Objective
from machiyomi.agent.placement import PlacementModel
from machiyomi.agent.reading import Reading
from machiyomi.agent.stakes import LOSS, PLACE, Stakes
from machiyomi.agent.valuation import estimate, value
from machiyomi.features.endings import ENDINGS, SIZES, wins_of
from machiyomi.features.inputs.candidates import Action, legal_moves
from machiyomi.features.inputs.positions import Positions
from machiyomi.features.inputs.risks import Risks
from machiyomi.game.problems.problem import pose
from machiyomi.game.rules import TENHOU
from support.scripts import tile

ME, LEFT, RIGHT, ACROSS = range(4)
"""As the outcome network numbers them, when the left is the most threatening."""
SCORES = "24000,35000,23000,18000"
FAR = "1479m 258p 3699s 123z"


def estimated(ending, hand=FAR, ron=(), forest=0.5, objective=PLACEMENT, **options):
    """`ending` is the winner, the source and the basic points. `ron` are the left's waits."""
    problem = pose(hand, round="S4", seat="E", scores=SCORES, **options)
    winner, source, basic = ending
    endings = np.zeros(ENDINGS, np.float32)
    wins_of(endings)[winner, source, SIZES.tolist().index(basic)] = 1
    models = {
        "moves": lambda after, *_: [np.zeros(len(after), np.float32)] * 2,
        "outcomes": lambda hand, *_: [np.tile(endings, (len(hand), 1)), np.zeros(len(hand))],
        "placement": lambda standings: [np.full((len(standings), 4, 4), 0.25)],
        **dict.fromkeys(("pon", "riichi"), lambda rows: [np.full((len(rows), 1), forest)]),
    }
    risks = Risks(np.array([[0.2, 0.1, 0.4]]), np.zeros((1, 3, 36)), np.full((1, 3), 4000.0))
    risks.ron[0, 2, [tile(each) for each in ron]] = 0.1
    reading, positions = Reading(risks, risks, np.ones(1, bool)), Positions.of(problem.seat)
    legal = legal_moves([(problem.seat, problem.moves)])
    forecaster = Forecaster(models, Mixture({"pon": 0.5, "riichi": 0.25}, 0.07, 4.6))
    forecast = forecaster.forecast(positions, legal, reading, positions.unseen)
    stakes = Stakes(PlacementModel(models), objective)
    return estimate(stakes, positions, legal, [problem.seat.table.rules], reading, forecast)


def row_of(found, name):
    return found.discard.tolist().index(tile(name))


@pytest.mark.parametrize(
    ("winner", "source", "place", "points"),
    [
        (LEFT, LEFT, 4, -4000),  # 20,000 against 33,000, 21,000 and 26,000
        (RIGHT, RIGHT, 3, -4000),  # 20,000 against 43,000, 21,000 and 16,000
        (RIGHT, ACROSS, 2, 0),  # 24,000 against 43,000, 15,000 and 18,000
        (ACROSS, RIGHT, 3, 0),  # 24,000 against 27,000, 31,000 and 18,000
        (RIGHT, LEFT, 2, 0),  # 24,000 against 43,000, 23,000 and 10,000
        (ACROSS, LEFT, 3, 0),  # 24,000 against 35,000, 31,000 and 10,000
        (LEFT, ME, 4, -8000),
    ],
)
def test_each_opponents_mangan_moves_the_right_scores(winner, source, place, points):
    values = value(estimated((winner, source, 2000)), Weights.unfitted())
    assert values.measures[:, PLACE] == pytest.approx(place)
    assert values.points == pytest.approx(points)
    assert values.deal_in == pytest.approx(float(source == ME))


def test_a_dora_deals_in_for_one_more_han():
    """The left wins 3,900 from the right, unless the tile deals in: for 3,900, or for a mangan."""
    found = estimated((LEFT, RIGHT, 960), ron=["2p", "5p"], dora="5p")
    values = value(found, Weights.unfitted())
    rows = [row_of(values, name) for name in ("1z", "2p", "5p")]
    assert values.risk[rows] == pytest.approx([0, 0.1, 0.1])
    assert values.points[rows] == pytest.approx([0, -390, -800])
    assert values.measures[rows, PLACE] == pytest.approx([2, 2.2, 2.2])


@pytest.mark.parametrize(
    ("hand", "danger", "kept"),
    [(0.05, 0, 0.01), (-0.2, 0, -0.1), (0, 0.05, 0.05), (0.05, 0.15, 0.16), (-0.15, 0.2, 0.01)],
)
def test_a_small_advantage_shrinks_unless_it_is_the_tiles_own_risk(hand, danger, kept):
    terms = shrunk(np.array([[hand, danger, 1, 2, 3]]), np.array([0.2]))[0]
    assert [terms[:2].sum(), *terms[2:]] == pytest.approx([kept, 1, 2, 3])


def test_the_policy_decides_a_close_move_but_not_a_clear_one():
    weights = Weights(np.tile([1, 1, 0.003, 0, 0], (4, 1)), np.full(4, 0.1))
    terms = np.array([[0, 0, 0, 0, 0], [-0.01, 0, 1, 0, 0], [0, 0, 0, 0, 0], [-0.025, 0, 1, 0, 0]])
    costs = weights.costs(terms, np.ones(4), np.zeros(4, int), np.array([0, 2]))
    assert costs == pytest.approx([0, 0.003 - 0.01 / 11, 0.005 - 0.003, 0])


def test_costs_follow_the_advantage_over_the_policy_and_the_mean_stays():
    """Of thirteen moves that are liked equally, one hurts the hand by 0.13."""
    found = estimated((LEFT, RIGHT, 960))
    found.hand[row := row_of(found.forecast.candidates, "5p")] += 0.13
    noise = np.full(4, 0.04 / found.stake[0, PLACE])
    places = value(found, Weights(Weights.unfitted().terms, noise)).measures[:, PLACE]
    assert places[row] - places.min() == pytest.approx(0.12**2 / 0.16 + 0.01**2 / 0.05)
    assert places.mean() == pytest.approx(2.01)


@pytest.mark.parametrize(("forest", "odds"), [(0.5, 1), (0.9, 3), (0.1, 1 / 3)])
def test_a_forest_has_its_share_of_the_log_odds(forest, odds):
    """The stub policy gives the pon, with its one kind to discard, the same chance as the pass."""
    melds = {"melds": ["123m", "456m", "789p"], "offered": "7z"}
    found = estimated((LEFT, LEFT, 960), "55s 77z", forest=forest, **melds).forecast
    assert found.candidates.action.tolist() == [Action.PON, Action.PASS]
    assert found.chance[0] / found.chance[1] == pytest.approx(odds)


def test_how_the_game_ends_reaches_the_values():
    """Across deals into a yakuman and falls below zero. If play goes on, the stub says 2.5."""
    places = [
        estimated((RIGHT, ACROSS, 8000), rules=TENHOU.changed(words)).hand[0, PLACE]
        for words in ("tenhou", "target=70000", "target=70000,no-bankruptcy")
    ]
    assert places == pytest.approx([2, 2, 2.5])


def test_an_objective_can_pay_for_the_score():
    objective = Objective((30.0, 10.0, -10.0, -30.0), per_thousand=1)
    found = estimated((RIGHT, RIGHT, 2000), objective=objective)
    assert found.hand[0, LOSS] == pytest.approx(-(-10 + (20 - 25)) / 20)
