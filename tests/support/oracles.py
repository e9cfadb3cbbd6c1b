"""Answers that owe nothing to the code under test: brute force, and the mahjong library."""

from functools import cache

from mahjong.hand_calculating.hand import HandCalculator
from mahjong.hand_calculating.hand_config import HandConfig, OptionalRules
from mahjong.meld import Meld

from machiyomi.game.events import CallType

KIND = (*range(34), 4, 13, 22)
ORPHANS = {0, 8, 9, 17, 18, 26, *range(27, 34)}


def waits_of(tiles):
    """The kinds that complete these concealed tiles."""
    return _waits(tuple(sorted(KIND[tile] for tile in tiles)))


@cache
def _waits(kinds):
    return [k for k in range(34) if kinds.count(k) < 4 and _complete(sorted((*kinds, k)))]


def _complete(kinds):
    distinct = set(kinds)
    if len(kinds) == 14 and (distinct == ORPHANS or all(kinds.count(k) == 2 for k in distinct)):
        return True
    return any(_all_sets(_without(kinds, k, k)) for k in distinct if kinds.count(k) > 1)


def _all_sets(kinds):
    if not kinds:
        return True
    low = kinds[0]
    if kinds[:3] == [low] * 3:
        return _all_sets(kinds[3:])
    is_run = low < 27 and low % 9 < 7 and low + 1 in kinds and low + 2 in kinds
    return is_run and _all_sets(_without(kinds, low, low + 1, low + 2))


def _without(kinds, *taken):
    rest = list(kinds)
    for kind in taken:
        rest.remove(kind)
    return rest


def score(concealed, melds, tile, indicators, seat_wind, round_wind, open_tanyao=True, **occasion):
    """(points, han, fu) under Tenhou's rules, or None. `occasion` is as `HandConfig` takes it."""
    groups = [[*concealed, tile], *(meld.tiles for meld in melds)]
    used = [0] * 34

    def id_of(tile):
        if tile >= 34:
            return 4 * KIND[tile]
        used[tile] += 1
        return 4 * tile + (1 + used[tile] % 3 if tile in (4, 13, 22) else used[tile] % 4)

    ids = [[id_of(each) for each in group] for group in groups]
    types = {CallType.CHI: Meld.CHI, CallType.PON: Meld.PON}
    result = HandCalculator.estimate_hand_value(
        [each for group in ids for each in group],
        ids[0][-1],
        [
            Meld(types.get(meld.type, Meld.KAN), sorted(group), meld.type is not CallType.ANKAN)
            for meld, group in zip(melds, ids[1:], strict=True)
        ],
        [4 * KIND[indicator] + 1 for indicator in indicators],
        HandConfig(
            player_wind=27 + seat_wind,
            round_wind=27 + round_wind,
            options=OptionalRules(open_tanyao, has_aka_dora=True, has_double_yakuman=False),
            **occasion,
        ),
    )
    if result.error:
        assert result.error in ("no_yaku", "hand_not_winning"), result.error
        return None
    return result.cost["total"], result.han, result.fu


def complete_hand(chance, sets=4):
    """The kinds of a random pair and sets, often crowded into one or two suits."""
    pool = chance.choice([range(34), range(9), range(9, 34), [*range(9), *range(27, 34)]])
    pool = sorted(ORPHANS) if chance.random() < 0.1 else pool
    while True:
        groups = [[chance.choice(pool)] * 2]
        for low in chance.choices(pool, k=sets):
            is_run = low < 27 and low % 9 < 7 and chance.random() < 0.7
            groups.append([low, low + 1, low + 2] if is_run else [low] * 3)
        kinds = [kind for group in groups for kind in group]
        if max(map(kinds.count, kinds)) <= 4:
            return groups
