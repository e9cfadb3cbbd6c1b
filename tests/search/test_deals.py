from collections import Counter
from itertools import product
from math import comb
from random import Random

import numpy as np
import pytest

from machiyomi.search.deals import Deals, Hand


def enumerate_deals(unseen, hands):
    """Give each physical tile to each hand in turn, and tally the results that are allowed."""
    tiles = [kind for kind, copies in enumerate(unseen) for _ in range(copies)]
    tally = Counter()
    for owners in product(range(len(hands)), repeat=len(tiles)):
        deal = tuple(
            tuple(kind for kind, owner in zip(tiles, owners, strict=True) if owner == index)
            for index in range(len(hands))
        )
        if all(map(allowed, hands, deal)):
            tally[deal] += 1
    return tally


def allowed(hand, kinds):
    return (
        len(kinds) in (hand.size if isinstance(hand.size, range) else [hand.size])
        and not set(kinds) & set(hand.cannot_hold)
        and all(kinds.count(kind) <= most for kind, most in hand.limits.items())
    )


def test_three_cards_among_four_players():
    deals = Deals([1, 1, 1], [Hand(range(4))] * 4)
    shapes = Counter((tuple(sorted(sizes)), ways) for sizes, ways in deals.by_sizes().items())
    assert shapes == {((0, 0, 0, 3), 1): 4, ((0, 0, 1, 2), 3): 12, ((0, 1, 1, 1), 6): 4}
    assert deals.count == 64


def test_counts_match_enumeration():
    rng, possible = Random(0), 0
    for _ in range(300):
        unseen = [rng.randrange(3) for _ in range(3)]
        hands = [
            Hand(
                rng.choice([rng.randrange(4), range(rng.randrange(2), rng.randrange(2, 9))]),
                cannot_hold=rng.sample(range(3), rng.randrange(2)),
                limits={rng.randrange(3): rng.randrange(1, 3)},
            )
            for _ in range(rng.randrange(1, 5))
        ]
        tally, by_sizes = enumerate_deals(unseen, hands), Counter()
        for deal, ways in tally.items():
            by_sizes[tuple(map(len, deal))] += ways
        deals = Deals(unseen, hands)
        assert deals.by_sizes() == by_sizes
        assert deals.count == tally.total()
        if deals.count:
            possible += 1
            assert tuple(tuple(sorted(kinds)) for kinds in deals.sample(rng)) in tally
    assert 100 < possible < 250


@pytest.mark.parametrize(
    "hands",
    [
        [Hand(2), Hand(4), Hand(1)],
        [Hand(3, limits={0: 1}), Hand(2, cannot_hold={1}), Hand(2, cannot_hold={2})],
        [Hand(range(1, 6), limits={0: 2}), Hand(range(3), cannot_hold={0}), Hand(range(2, 4))],
    ],
)
def test_samples_are_uniform_over_physical_deals(hands):
    unseen, rng, samples = [3, 2, 1, 1], Random(0), 10_000
    tally, deals = enumerate_deals(unseen, hands), Deals(unseen, hands)
    seen = Counter(
        tuple(tuple(sorted(kinds)) for kinds in deals.sample(rng)) for _ in range(samples)
    )
    assert seen.keys() == tally.keys()
    expected = {deal: samples * ways / tally.total() for deal, ways in tally.items()}
    chi_squared = sum((seen[deal] - mean) ** 2 / mean for deal, mean in expected.items())
    assert chi_squared < len(tally) + 4 * (2 * len(tally)) ** 0.5


def test_a_wall_comes_in_random_order():
    deals, rng = Deals([1, 1, 1, 1], [Hand(1, cannot_hold={0}), Hand(3)]), Random(0)
    places = Counter(deals.sample(rng)[1].index(0) for _ in range(3000))
    assert [places[place] for place in range(3)] == pytest.approx([1000] * 3, abs=100)


def test_mahjong_sizes_are_counted_exactly():
    unseen = np.array([4] * 20 + [3] * 14, np.uint8)
    hands = [Hand(13, cannot_hold=range(10)), Hand(13, cannot_hold=range(5)), Hand(10), Hand(86)]
    deals = Deals(unseen, hands)
    # The prohibitions are nested, so dealing the strictest hand first gives a closed form.
    assert deals.count == comb(82, 13) * comb(102 - 13, 13) * comb(122 - 26, 10)
    rng = Random(0)
    for _ in range(50):
        deal = deals.sample(rng)
        assert all(map(allowed, hands, deal))
        assert np.bincount(np.concatenate(deal)).tolist() == unseen.tolist()


@pytest.mark.parametrize(
    ("unseen", "hands", "message"),
    [
        ([2], [Hand(1, cannot_hold={0}), Hand(1)], "no deal meets"),
        ([2], [Hand(1)], "no deal meets"),
        ([2], [], "at least one hand"),
        ([2], [Hand(range(0))], "every hand a size"),
        ([-1], [Hand(0)], "negative"),
        ([1], [Hand(-1), Hand(2)], "negative"),
        ([1], [Hand(1, cannot_hold={34})], "no kind 34"),
    ],
)
def test_bad_requests_are_refused(unseen, hands, message):
    with pytest.raises(ValueError, match=message):
        Deals(unseen, hands).sample(Random(0))
