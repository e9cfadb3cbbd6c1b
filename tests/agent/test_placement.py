from random import Random

import numpy as np
import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.placement import PLACES, PlacementModel
from machiyomi.features.endings import ABORT, DRAWS, ENDINGS, TENPAI_IN_DRAW, renumbered, wins_of
from machiyomi.game.events import Deal, NoWin, Reason, Win
from machiyomi.game.rules import Rules
from machiyomi.game.table import Table

MODEL = PlacementModel(load_bundle())
WINS = wins_of(np.arange(ENDINGS))
MANGAN = 6


def test_each_seat_gets_one_place_and_each_place_one_seat():
    chances = MODEL.ranks([41000, 25000, 24000, 9000], 5, 1)
    assert chances.sum(0) == pytest.approx([1] * 4, abs=1e-5)
    assert chances.sum(1) == pytest.approx([1] * 4, abs=1e-5)
    assert np.all(np.diff(chances @ PLACES) > 0)


def test_a_lead_counts_for_more_as_the_hands_run_out():
    firsts = [MODEL.ranks([37000, 21000, 21000, 21000], round_)[0, 0] for round_ in (1, 4, 7)]
    assert 0.4 < firsts[0] < firsts[1] < firsts[2] < 0.95
    assert MODEL.ranks([25000] * 4, 0) @ PLACES == pytest.approx([2.5] * 4, abs=0.06)


@pytest.mark.parametrize(
    ("ending", "deltas"),
    [
        (WINS[1, 2, 0], (0, 2300, -1300, 0)),
        (WINS[0, 3, MANGAN], (13300, 0, 0, -12300)),
        (WINS[0, 0, 2], (4300, -1100, -1100, -1100)),
        (WINS[2, 2, MANGAN], (-4100, -2100, 9300, -2100)),
        (DRAWS.start + 0b0101, (1500, -1500, 1500, -1500)),
        (ABORT, (0, 0, 0, 0)),
    ],
)
def test_endings_pay_with_honba_and_sticks(ending, deltas):
    _, scores = MODEL.endings((25000, 25000, 25000, 24000), 0, 1, 1)
    assert tuple(scores[ending] - (25000, 25000, 25000, 24000)) == deltas


@pytest.mark.parametrize("seed", range(16))
def test_the_table_of_endings_ends_games_as_the_engine_does(seed):
    random = Random(seed)
    winds = 1 + seed % 2
    round_ = random.choice([1, 4 * winds - 1, 4 * winds - 1, 4 * winds, 4 * winds + 3])
    cuts = sorted(random.randrange(0, 100) * 1000 for _ in range(3))
    scores = (
        tuple(np.diff([0, *cuts, 99000]).tolist()) if seed < 6 else (27000, 26000, 24000, 22000)
    )
    # Seats are renumbered, as in a log in which seat 1 dealt first.
    deal = Deal(round_, 1, 1, (round_ + 1) % 4, 0, tuple(np.roll(scores, 1)), ((),) * 4)
    words = ["tenhou", "m-league", "no-agari-yame", "no-tenpai-renchan,no-bankruptcy"][
        seed // 2 % 4
    ]
    table = Table(deal, Rules(winds=winds).changed(words))
    chances, after = MODEL.endings(scores, round_, 1, 1, table.rules)
    for ending in [*random.sample(range(ABORT), 25), ABORT]:
        deltas = tuple(np.roll(after[ending] - scores, 1))
        if ending < DRAWS.start:
            result = Win((ending // WINS[0].size + 1) % 4, 0, deltas=deltas)
        else:
            tenpai = (
                None if ending == ABORT else tuple(np.roll(TENPAI_IN_DRAW[ending - DRAWS.start], 1))
            )
            result = NoWin(Reason.EXHAUSTED, deltas, tenpai)
        assert MODEL.after(table, [result]) == pytest.approx(np.roll(chances[ending], 1, 0))


def test_endings_are_renumbered_by_seat():
    true = renumbered(np.array([2, 0, 3, 1]))
    assert true[WINS[0, 1, 4]] == WINS[2, 0, 4]
    assert true[DRAWS.start + 0b0101] == DRAWS.start + 0b1100
    assert sorted(true) == list(range(ENDINGS))
