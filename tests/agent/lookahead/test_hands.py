"""The compiled arithmetic, against the exact code in game/."""

import random

import pytest

from machiyomi.agent.lookahead import hands
from machiyomi.agent.lookahead.records import WORLD, record
from machiyomi.agent.lookahead.values import basic_points, han_and_fu
from machiyomi.agent.lookahead.worlds import write_seen
from machiyomi.game.events import Call, CallType, Deal, Rules
from machiyomi.game.hand import acceptance
from machiyomi.game.scoring import YAKU_NAMES, hand_value
from machiyomi.game.seat import Seat
from machiyomi.game.table import Table
from machiyomi.game.tiles import KINDS, RED_OF, TERMINALS_AND_HONOURS, count_kinds, in_order

POOLS = (
    KINDS,
    range(27),
    range(9, 18),
    (*range(9), *range(27, 34)),
    (0, 9, 18, 6, 15, *KINDS[26:]),
)


def seen(tiles, melds=(), dealer=0, indicator=0):
    seat = Seat(Table(Deal(dealer, 0, 0, dealer, indicator, (0,) * 4, ()), Rules()), 0, range(13))
    seat.tiles = bytearray(tiles)
    seat.table.melds[0] += melds
    seat.table.closed[0] = all(meld.type is CallType.ANKAN for meld in melds)
    seat.table.uncalled = False
    world = record(WORLD)
    write_seen(world, seat)
    return seat, world, world.players[0]


def test_shanten_and_useful_tiles_are_exact():
    chance, lookup, distances = random.Random(0), hands.shanten_lookup(), set()
    for _ in range(3000):
        melds = chance.choice((0, 0, 0, 1, 2, 3, 4))
        tiles = chance.sample([*chance.choice(POOLS)] * 4, 14 - 3 * melds)
        if len(set(tiles) & set(TERMINALS_AND_HONOURS)) > 6:
            continue  # Thirteen orphans could be the nearest shape.
        _, _, player = seen(tiles)
        player["melds"] = melds
        hands.give_up(player, tiles.pop())
        distance = hands.shanten(lookup, player)
        assert (distance, hands.useful(lookup, player, distance)) == acceptance(count_kinds(tiles))
        distances.add(distance)
    assert distances == set(range(7))


def complete_hand(chance):
    pool, melds = chance.choice(POOLS), []
    if chance.random() < 0.05:
        return chance.sample(pool, 7) * 2, melds
    tiles = [chance.choice(pool)] * 2
    for _ in range(4):
        low = chance.choice(pool)
        is_run = low < 27 and low % 9 < 7 and chance.random() < 0.8
        group = (low, low + 1, low + 2) if is_run else (low,) * 3
        if chance.random() < 0.8:
            tiles += group
        elif is_run:
            melds.append(Call(0, CallType.CHI, low, group[1:], 3))
        else:
            call = chance.choice((CallType.PON, CallType.DAIMINKAN, CallType.ANKAN))
            copies = {CallType.PON: 2, CallType.DAIMINKAN: 3, CallType.ANKAN: 4}[call]
            melds.append(Call(0, call, low, (low,) * copies, 3))
    return tiles, melds


def test_a_win_pays_what_the_exact_scorer_says():
    chance, met, without_yaku = random.Random(0), set(), 0
    for _ in range(6000):
        tiles, melds = complete_hand(chance)
        if max(count_kinds([*tiles, *(tile for meld in melds for tile in meld.tiles)])) > 4:
            continue
        chance.shuffle(tiles)
        tiles[0] = RED_OF.get(tiles[0], tiles[0])
        chance.shuffle(tiles)
        tile, tsumo, ura = tiles.pop(), chance.random() < 0.4, chance.randrange(34)
        seat, world, player = seen(
            in_order(tiles), melds, chance.randrange(4), chance.randrange(34)
        )
        riichi = seat.table.closed[0] and chance.random() < 0.4
        player["riichi"] = seat.table.riichi[0] = riichi
        world.wall[0], world.wall_size = ura, 1
        occasion = seat.table.occasion(0, tsumo)
        value = hand_value(tiles, melds, tile, occasion, seat.table.indicators, [ura] * riichi)
        basic = basic_points(world, player, tile, tsumo)
        if value is None:
            assert basic == han_and_fu(world, player, tile, tsumo)[0] == 0
            without_yaku += 1
        elif value.han < 13 and sum(len(meld.tiles) == 4 for meld in melds) < 3:
            shares = (2, 2, 2) if occasion.seat_wind == 0 else (2, 1, 1)
            paid = [basic * share for share in (shares if tsumo else [sum(shares)])]
            assert sum(-(-each // 100) * 100 for each in paid) == value.points, (tiles, melds, tile)
            met.update(YAKU_NAMES[yaku] for yaku in value.yaku)
    assert without_yaku > 100
    assert len(met) >= 25, met


@pytest.mark.parametrize(("held", "given"), [((4, 34), (4, 34)), ((34, 4, 4), (4, 4, 34))])
def test_a_red_five_is_kept_to_the_last(held, given):
    _, _, player = seen(held)
    assert tuple(hands.give_up(player, 4) for _ in held) == given
    assert player["reds"] == player["held"] == 0
