import random

import pytest

from machiyomi.game.events import Call, CallType
from machiyomi.game.rules import Rules
from machiyomi.game.scoring.value import YAKU_NAMES, Occasion, hand_value, with_more_dora
from machiyomi.game.tiles import RED_OF, in_order, parse_tiles
from support.oracles import complete_hand, score


def random_win(chance):
    pair, *sets = groups = complete_hand(chance)
    kinds = [kind for group in groups for kind in group]
    for five, red in RED_OF.items():
        holder = next((group for group in groups if five in group), None)
        if holder and (kinds.count(five) == 4 or chance.random() < 0.5):
            holder[holder.index(five)] = red
    concealed, melds, share = pair, [], chance.choice([0, 0, 0.3, 0.8])
    for group in sets:
        if chance.random() >= share:
            concealed += group
        elif len({*group} - {*RED_OF.values()}) > 1:
            melds.append(Call(0, CallType.CHI, group[0], in_order(group[1:]), 3))
        elif group[0] in RED_OF.values() or kinds.count(group[1]) > 3 or chance.random() < 0.6:
            melds.append(Call(0, CallType.PON, group[0], in_order(group[1:]), 3))
        elif chance.random() < 0.5 and group[0] not in RED_OF:
            melds.append(Call(0, CallType.ANKAN, group[0], (group[0],) * 4, 0))
        elif group[0] not in RED_OF:
            melds.append(Call(0, CallType.DAIMINKAN, group[0], (group[0],) * 3, 3))
        else:
            concealed += group
    return concealed, melds, concealed.pop(chance.randrange(len(concealed)))


def test_values_agree_with_the_mahjong_library():
    chance, yaku, unpaid = random.Random(0), set(), 0
    for _ in range(2500):
        concealed, melds, tile = random_win(chance)
        closed = all(meld.type is CallType.ANKAN for meld in melds)
        winds, tsumo = (chance.randrange(4), chance.randrange(3)), chance.random() < 0.4
        riichi, last = closed and chance.random() < 0.4, chance.random() < 0.05
        ippatsu, open_tanyao = riichi and chance.random() < 0.3, chance.random() < 0.7
        indicators = chance.sample(range(34), chance.randint(1, 3))
        occasion = Occasion(
            *winds, tsumo, riichi, False, ippatsu, last, rules=Rules(open_tanyao=open_tanyao)
        )
        ours = hand_value(concealed, melds, tile, occasion, indicators)
        theirs = score(
            *(concealed, melds, tile, indicators, *winds, open_tanyao),
            is_tsumo=tsumo,
            is_riichi=riichi,
            is_ippatsu=ippatsu,
            is_haitei=last and tsumo,
            is_houtei=last and not tsumo,
        )
        assert (ours and ours.points) == (theirs and theirs[0]), (concealed, melds, tile, occasion)
        if ours and ours.han < 5:
            assert (ours.han, ours.fu) == theirs[1:]
        yaku.update(ours.yaku if ours else ())
        unpaid += ours is None
    assert len(yaku & YAKU_NAMES.keys()) > 30
    assert unpaid > 100


def value(hand, melds=(), dora="9s", seat_wind=1, **occasion):
    *concealed, tile = parse_tiles(hand)
    return hand_value(concealed, melds, tile, Occasion(seat_wind, 0, **occasion), parse_tiles(dora))


@pytest.mark.parametrize(
    ("hand", "occasion", "points"),
    [
        ("123456m99p23478s 6s", {}, 1000),
        ("123456m99p23478s 6s", {"tsumo": True}, 1500),
        ("123456m99p23478s 6s", {"seat_wind": 0}, 1500),
        ("123406m99p23478s 6s", {"riichi": True, "ippatsu": True}, 7700),
        ("123456m99p23478s 6s", {"riichi": True, "double_riichi": True}, 3900),
        ("123456m99p23479s 8s", {}, None),
        ("123456m99p23479s 8s", {"dora": "8p"}, None),
        ("123456m99p23479s 8s", {"last_tile": True}, 1300),
        ("123456m99p23479s 8s", {"after_kan": True}, 1300),
        ("123456m99p23479s 8s", {"tsumo": True, "first_draw": True}, 32000),
        ("123456m99p23479s 7s", {"riichi": True}, None),
        ("1133m5577p22s115z 5z", {}, 1600),
        ("78p123456789s44z 9p", {"dora": "1m"}, 3900),
        ("789p123456s22z34m 2m", {}, None),
        ("22233344558m88m 4m", {"tsumo": True, "riichi": True, "dora": "12m"}, 32000),
        ("19m19p19s1234567z 1m", {"rules": Rules(double_yakuman=True)}, 64000),
        ("11m9p19s1234567z9m 1p", {"rules": Rules(double_yakuman=True)}, 32000),
        ("111333m555p777s1z 1z", {"rules": Rules(double_yakuman=True)}, 64000),
        ("19m19p19s1234567z 1m", {}, 32000),
        ("1112345678999m 5m", {}, 32000),
        ("111333m555p777s1z 1z", {}, 32000),
        ("1112555666777z 2z", {}, 96000),
        ("1112223334445z 5z", {"tsumo": True}, 96000),
        ("2233445566778m 8m", {"riichi": True, "dora": "12m"}, 32000),
    ],
)
def test_what_a_hand_pays(hand, occasion, points):
    found = value(hand, **occasion)
    assert (found and found.points) == points


def test_open_all_simples_needs_its_rule():
    chi = [Call(0, CallType.CHI, 1, (2, 3), 3)]
    assert value("067p23455s66m 6m", chi).han == 2
    assert value("067p23455s66m 6m", chi, rules=Rules(open_tanyao=False)) is None
    assert value("234p23455s66m 6m", chi, rules=Rules(open_tanyao=False)).han == 1


@pytest.mark.parametrize("tsumo", [False, True])
def test_further_dora_are_worth_what_real_ones_are(tsumo):
    hand, occasion = "123456m99p23478s 6s", Occasion(1, 0, tsumo)
    assumed = list(with_more_dora(value(hand, tsumo=tsumo), occasion))
    for extra, dora in enumerate(["9s", "1m", "8p", "8p1m", "88p", "88p1m"]):
        assert assumed[extra]._replace(yaku=()) == value(hand, (), dora, tsumo=tsumo)._replace(
            yaku=()
        )
