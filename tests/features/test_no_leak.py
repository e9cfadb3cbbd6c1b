"""Nothing that a seat cannot see, and nothing that has yet to happen, reaches its inputs."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from machiyomi.game.errors import IllegalEventError
from machiyomi.game.events import Call, CallType, Discard, Draw, NewDora, NoWin
from machiyomi.game.replay import replayed
from machiyomi.game.table import OTHERS, Phase
from machiyomi.game.tiles import in_order, tile_of_id
from support.inputs import assert_same, from_masked_mjai, from_tables, tables_of
from support.samples import telling_hands
from support.scripts import scripted


def other_world(game, me, cut, chance):
    """A legal hand that looks the same to `me` for `cut` events. The other seats conceal other
    tiles, a riichi has another wait, and then the hand is played out on a new wall."""
    deal, *events = game.hands[0][:cut]
    then = replayed((deal, *events), game.rules)
    # Each tile that a seat takes in gets a cell, and the cells still concealed are refilled.
    dealt = [[[tile] for tile in hand] for hand in deal.hands]
    held, draws = [list(cells) for cells in dealt], {}
    for index, event in enumerate(events):
        if type(event) is Draw:
            held[event.seat].append(draws.setdefault(index, [event.tile]))
        elif type(event) is Discard and event.tsumogiri:
            held[event.seat].pop()
        elif type(event) in (Discard, Call):
            takes_many = type(event) is Call and event.type is not CallType.KAKAN
            for tile in event.consumed if takes_many else [event.tile]:
                held[event.seat].remove([tile])

    wall = Counter(tile_of_id(each, game.rules.red_fives) for each in range(136))
    wall.subtract(cell[0] for cells in (*dealt, draws.values()) for cell in cells)
    wall.subtract([deal.indicator, *(e.indicator for e in events if type(e) is NewDora)])
    # A kan in riichi is legal only with the very tiles that were held.
    free = [s for s in OTHERS[me] if not (then.table.riichi[s] and then.table.kans[s])]
    wall.update(cell[0] for seat in free for cell in held[seat])
    for seat in sorted(free, key=lambda seat: not then.table.riichi[seat]):
        ready = then.table.riichi[seat]
        tiles = six_pairs(wall, chance) if ready else take(wall, len(held[seat]), chance)
        for cell, tile in zip(held[seat], tiles, strict=True):
            cell[0] = tile

    hands = tuple(in_order(cell[0] for cell in cells) for cells in dealt)
    events = [Draw(e.seat, draws[i][0]) if i in draws else e for i, e in enumerate(events)]
    hand = played_out([replace(deal, hands=hands), *events], game.rules, wall, chance)
    return replace(game, hands=(hand,))


def take(wall, count, chance):
    tiles = chance.sample(sorted(wall.elements()), count)
    wall.subtract(tiles)
    return tiles


def six_pairs(wall, chance):
    *pairs, single = chance.sample([tile for tile in range(34) if wall[tile] > 1], 7)
    wall.subtract(tiles := [*pairs, *pairs, single])
    return tiles


def played_out(events, rules, wall, chance):
    replay = replayed(events, rules)
    table = replay.table

    def play(event):
        replay.apply(event)
        events.append(event)

    if table.after_open_kan():
        play(NewDora(*take(wall, 1, chance)))
    while not replay.results:
        if table.phase is Phase.ACT:
            play(chance.choice(replay.seats[table.turn].discards()))
            continue
        try:
            play(Draw((table.turn + 1) % 4, *take(wall, 1, chance)))
        except IllegalEventError:
            play(NoWin(None))
    return tuple(events)


@pytest.fixture(scope="module")
def worlds(games):
    """Hands, their doubles, and for each pair the seat and the last step that they share."""
    chance, hands, doubles, limits = random.Random(0), [], [], []
    for game in telling_hands(games):
        hand = game.hands[0]
        draws = [index + 1 for index, event in enumerate(hand) if type(event) is Draw]
        after_kan = [cut for cut in draws if type(hand[cut]) is NewDora]
        cut = after_kan[-1] if after_kan else chance.choice(draws[-8:])
        me = hand[cut - 1].seat
        hands.append(game)
        doubles.append(other_world(game, me, cut, chance))
        limits.append((me, len(replayed(hand[:cut], game.rules).table.history)))
    return hands, doubles, limits


def known(limits, steps=1000):
    """Selects what the seat worked out in the last `steps` before the two worlds part."""

    def wanted(key):
        me, step = limits[key.game]
        if key.table == "turns":
            return key.seat != me and step - steps < key.step < step
        return key.seat == me and step - steps < key.step <= step

    return wanted


def test_the_doubles_hide_other_tiles_and_have_other_labels(worlds):
    hands, doubles, limits = worlds
    riichis = 0
    for game, double, (me, step) in zip(hands, doubles, limits, strict=True):
        ours, theirs = game.hands[0][0].hands, double.hands[0][0].hands
        assert ours[me] == theirs[me]
        assert ours != theirs
        row, other = (
            next(r for r in tables_of([g])["discards"].to_pylist()[::-1] if r["step"] < step)
            for g in (game, double)
        )
        for side in ("right", "across", "left"):
            riichis += row[f"{side}_riichi"] and row[f"{side}_waits"] != other[f"{side}_waits"]
    assert riichis >= 2


def test_no_input_from_the_tables_changes(worlds, tmp_path):
    hands, doubles, limits = worlds
    ours = from_tables(hands, tmp_path / "ours", known(limits))
    theirs = from_tables(doubles, tmp_path / "theirs", known(limits))
    # A hand that ends on the last shared draw has no discard to compare there.
    last = {k for k in theirs if k.table == "discards" and k.step == limits[k.game][1]}
    assert theirs.keys() - ours.keys() <= last
    assert {key.table for key in ours} == {"discards", "calls", "riichi", "turns"}
    assert_same(ours, {key: theirs[key] for key in ours})


def test_no_input_of_the_bot_changes(worlds):
    hands, doubles, limits = worlds
    ours, theirs = (
        from_masked_mjai(games, lambda game: [limits[game][0]], known(limits, 12))
        for games in (hands, doubles)
    )
    assert len(ours) > 100
    assert_same(ours, {key: theirs[key] for key in ours})


@pytest.mark.parametrize(
    ("script", "hidden"),
    [
        ("9m 7m 5m 1kan:055m 2p> dora:{} >2p", True),
        ("9m 7m 5m 1pon:55m >9p 8m 8m 8m 1z> kakan:0m 2p> dora:{} >2p", True),
        ("9m 5m> ankan:0555m dora:{} 2p", False),
    ],
    ids=["daiminkan", "kakan", "ankan"],
)
@pytest.mark.parametrize("route", ["tables", "bot"])
def test_an_open_kan_s_dora_is_hidden_from_its_own_discard_only(script, hidden, route, tmp_path):
    hand = "055m9p234567s177z" if "kakan" in script else "055m234567s1177z"
    hands = ["123456789p1234s", hand, "13479m468p6s2456z", "24689m57p188s356z"]

    def last_two_discards(indicator):
        games = [scripted(hands, f"{script.format(indicator)} 7z 1ron").game()]
        found = from_masked_mjai(games) if route == "bot" else from_tables(games, tmp_path)
        keys = sorted((key for key in found if key.table == "discards"), key=lambda key: key.step)
        return [found[key] for key in keys[-2:]]

    same = [
        [np.array_equal(one[name], other[name]) for name in ("danger planes", "candidates")]
        for one, other in zip(last_two_discards("2s"), last_two_discards("7p"), strict=True)
    ]
    assert same == [[hidden, hidden], [False, False]]
