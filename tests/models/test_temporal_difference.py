from itertools import permutations

import numpy as np
import pytest
import torch

from machiyomi.models.networks.outcomes import DRAW_TENPAI, Heads
from machiyomi.models.temporal_difference import Events, in_sequence

ENDINGS, EVENTS = 19, Events()


def result(ending, size=-1, tenpai=(0, 0, 0), stick=0):
    whole = (torch.tensor([each]) for each in (ending, size))
    return EVENTS.happened(*whole, torch.tensor([tenpai]).float(), torch.tensor([float(stick)]))


def sure(ending, size=0, tenpai=(0, 0, 0), stick=0):
    """Heads that are certain, with opponents in the inputs' order."""
    sizes = torch.zeros(1, 5, 10)
    sizes[0, (ending > 0) + ending // 4 if ending < DRAW_TENPAI else 0, size] = 50
    flags = (100 * torch.tensor([each]) - 50.0 for each in (tenpai, stick))
    return Heads(50 * torch.eye(ENDINGS)[[ending]], sizes, *flags)


def expected_by(heads, order):
    """The target of a row that learns only from a next one with these heads."""
    logs = EVENTS.log_chances(heads, torch.tensor([order])).repeat(2, 1)
    return EVENTS.targets(logs, result(0, 0).repeat(2, 1), torch.tensor([0.0, -1]))[:1]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_opponents_are_put_back_in_their_seats(order):
    first, second, _ = (1 + side for side in order)
    ron = expected_by(sure(4 * 1 + 2, size=5, stick=1), order)
    torch.testing.assert_close(ron, result(4 * first + second, size=5, stick=1))
    draw = expected_by(sure(DRAW_TENPAI, tenpai=(0, 1, 0)), order)
    torch.testing.assert_close(draw, result(DRAW_TENPAI, tenpai=np.eye(3)[order[1]].tolist()))


@pytest.mark.parametrize(
    ("events", "count"),
    [
        (result(0, 3), 2),
        (result(2, 3), 2),
        (result(4, 3), 3),
        (result(DRAW_TENPAI), 5),
        (result(18), 2),
    ],
    ids=["tsumo", "ron", "deal-in", "draw", "abort"],
)
def test_a_result_has_only_the_events_that_its_ending_allows(events, count):
    assert events.sum() == count


def test_a_target_mixes_the_later_rows_of_its_own_hand_with_the_result():
    order = torch.tensor([[0, 1, 2]])
    logs = torch.cat([EVENTS.log_chances(sure(ending), order) for ending in (1, 2, 3, 5, 6)])
    results = torch.cat([result(0, 0)] * 3 + [result(4, 0)] * 2)
    found = EVENTS.targets(logs, results, torch.tensor([0.5, 0.5, -1, 0.5, -1]))[:, :7]
    expected = [
        [0.25, 0, 0.5, 0.25, 0, 0, 0],
        [0.5, 0, 0, 0.5, 0, 0, 0],
        [1, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0.5, 0, 0.5],
        [0, 0, 0, 0, 1, 0, 0],
    ]
    torch.testing.assert_close(found, torch.tensor(expected))


def test_at_a_lambda_of_one_even_a_long_hand_learns_from_its_result():
    logs = EVENTS.log_chances(sure(1), torch.tensor([[0, 1, 2]])).repeat(60, 1)
    results = result(4, 2).repeat(60, 1)
    torch.testing.assert_close(
        EVENTS.targets(logs, results, torch.tensor([1.0] * 59 + [-1])), results
    )


def test_each_owners_rows_come_together_and_in_order():
    owner, step = np.array([7, 2, 7, 2, 7, 2]), np.array([5, 9, 1, 3, 2, 4])
    rows = in_sequence(owner, step, np.arange(5), np.random.default_rng(0)).tolist()
    assert rows in ([2, 4, 0, 3, 1], [3, 1, 2, 4, 0])
