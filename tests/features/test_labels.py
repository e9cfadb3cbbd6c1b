"""The hidden truth in the tables, against a second reckoning and against what really followed."""

from collections import Counter
from unittest.mock import ANY

import pytest

from machiyomi.game.events import Call, CallType, Discard, Draw, NewDora, Riichi
from machiyomi.game.tiles import kinds_in
from support.inputs import tables_of
from support.oracles import KIND, score, waits_of
from support.samples import telling_hands
from support.scripts import mask, scripted

SIDES = ("right", "across", "left")


@pytest.fixture(scope="module")
def tables(games):
    return tables_of(games)


def truths(hand, rules):
    """After each discard: the discarder, and for each seat its waits, furiten and points."""
    deal, *events = hand
    tiles, melds = [list(each) for each in deal.hands], [[], [], [], []]
    thrown, missed = [set() for _ in range(4)], [set() for _ in range(4)]
    riichi, double, ippatsu = set(), set(), set()
    indicators, draws, declaring, known = [deal.indicator], 0, None, {}

    def points(seat, wait):
        occasion = {
            "is_riichi": seat in riichi - double,
            "is_daburu_riichi": seat in double,
            "is_ippatsu": seat in ippatsu,
            "is_houtei": draws == 70,
        }
        held = [*tiles[seat], *(tile for meld in melds[seat] for tile in meld.tiles)]
        if [KIND[tile] for tile in held].count(wait) == 4:
            return ANY  # It counts for tenpai, but no fifth copy can be thrown or scored.
        key = (seat, wait, len(indicators), *occasion.values(), *melds[seat], *sorted(tiles[seat]))
        if key not in known:
            winds = (seat - deal.dealer) % 4, deal.round // 4
            known[key] = score(
                tiles[seat], melds[seat], wait, indicators, *winds, rules.open_tanyao, **occasion
            )
        return known[key][0] if known[key] else 0

    def goes_by(event):
        for other in {0, 1, 2, 3} - {event.seat}:
            missed[other].add(KIND[event.tile])

    for event in events:
        if type(event) is Draw:
            tiles[event.seat].append(event.tile)
            draws += 1
        elif type(event) is Riichi:
            declaring = event.seat
        elif type(event) is NewDora:
            indicators.append(event.indicator)
        elif type(event) is Call:
            ippatsu.clear()
            added = event.type is CallType.KAKAN
            for tile in [event.tile] if added else event.consumed:
                tiles[event.seat].remove(tile)
            kept = [m for m in melds[event.seat] if not (added and m.tiles == event.consumed)]
            melds[event.seat] = [*kept, event]
            if added:
                goes_by(event)
        elif type(event) is Discard:
            me = event.seat
            tiles[me].remove(event.tile)
            ippatsu.discard(me)
            if me not in riichi:
                missed[me].clear()
            if declaring == me and me not in riichi:
                riichi.add(me)
                ippatsu.add(me)
                double.update([] if thrown[me] or any(melds) else [me])
            thrown[me].add(KIND[event.tile])
            waits = list(map(waits_of, tiles))
            furiten = [bool({*waits[s]} & (thrown[s] | missed[s])) for s in range(4)]
            yield me, [(waits[s], furiten[s], [points(s, w) for w in waits[s]]) for s in range(4)]
            goes_by(event)


def test_every_label_agrees_with_a_second_reckoning(games):
    games = telling_hands(games, 12)
    expected = (each for game in games for hand in game.hands for each in truths(hand, game.rules))
    seen = Counter()
    for row, (me, seats) in zip(tables_of(games)["discards"].to_pylist(), expected, strict=True):
        assert (kinds_in(row["waits"]), row["points"]) == (seats[me][0], seats[me][2])
        assert (row["shanten"] == 0) == bool(seats[me][0])
        shapes = row["ryanmen"] | row["kanchan"] | row["penchan"] | row["shanpon"] | row["tanki"]
        assert shapes == row["waits"]
        for offset, side in enumerate(SIDES, 1):
            waits, furiten, points = seats[(me + offset) % 4]
            paying = zip(waits, row[f"{side}_points"], strict=True)
            ron = [wait for wait, paid in paying if paid and not furiten]
            assert (
                row[f"{side}_tenpai"],
                kinds_in(row[f"{side}_waits"]),
                row[f"{side}_furiten"],
                kinds_in(row[f"{side}_ron"]),
                row[f"{side}_points"],
            ) == (bool(waits), waits, furiten, ron, points)
            assert not row[f"{side}_ron"] & row[f"{side}_safe"]
            seen.update(ron=bool(ron), furiten=furiten, no_yaku=0 in row[f"{side}_points"])
    assert min(seen.values()) > 20


def test_each_ron_was_foretold_with_its_value(tables):
    last = {(row["game"], row["hand"]): row for row in tables["discards"].to_pylist()}
    robbed = {(a["game"], a["hand"]): a["type"] == 4 for a in tables["actions"].to_pylist()}
    exact = 0
    for win in tables["wins"].to_pylist():
        key = win["game"], win["hand"]
        if win["seat"] == win["source"] or robbed[key]:
            continue
        row, side = last[key], SIDES[(win["seat"] - win["source"]) % 4 - 1]
        if row["seat"] != win["source"]:  # A robbed kan, with an earlier kan's indicator after it.
            continue
        assert row["tile"] == win["tile"]
        assert KIND[win["tile"]] in kinds_in(row[f"{side}_ron"])
        points = row[f"{side}_points"][kinds_in(row[f"{side}_waits"]).index(KIND[win["tile"]])]
        if row[f"{side}_riichi"] or win["tile"] >= 34:
            assert points <= win["points"]
        else:
            assert points == win["points"]
            exact += 1
    assert exact > 10


def test_rivers_and_flags_are_as_they_stood_before_the_discard(tables):
    rivers, riichi, hand = [], set(), None
    for row in tables["discards"][:3000].to_pylist():
        if hand != (hand := (row["game"], row["hand"])):
            rivers, riichi = [[], [], [], []], set()
        me = row["seat"]
        assert (row["river"], row["turn"]) == (rivers[me], len(rivers[me]))
        assert row["forced"] == (me in riichi)
        assert row["tile"] in row["tiles"]
        for offset, side in enumerate(SIDES, 1):
            assert row[f"{side}_river"] == rivers[(me + offset) % 4]
            assert row[f"{side}_riichi"] == ((me + offset) % 4 in riichi)
        rivers[me].append(row["tile"])
        riichi.update([me] * row["riichi"])


def test_a_wait_without_a_yaku_is_tenpai_but_no_ron():
    # 1s makes the three colours; 4s makes nothing.
    hand = scripted(["", "12399m123p23s444z"], ". . . 1s 1ron")
    row = tables_of([hand.game()])["discards"].to_pylist()[0]
    assert (row["right_waits"], row["right_ron"]) == (mask("14s"), mask("1s"))
    assert row["right_points"] == [8000, 0]  # Three colours, outside hand and a dora.
