import pytest

from machiyomi.game.calculator import score_hand
from machiyomi.game.errors import MachiyomiError
from machiyomi.game.events import Win
from machiyomi.game.mjai import write_event
from machiyomi.game.replay import replays
from machiyomi.game.tiles import NAMES
from support.games import simulated_games

BLESSED = {"tsumo": True, "first_draw": True}
PINFU = "123m 567p 34599s 67s"
PON = {"type": "pon", "actor": 1, "target": 0, "pai": "C", "consumed": ["C", "C"]}


@pytest.mark.parametrize(
    ("hand", "tile", "options", "han", "fu", "payments"),
    [
        (PINFU, "8s", {}, 1, 30, (1000,)),
        (PINFU + "8s", "8s", {"seat_wind": "E", "honba": 2}, 1, 30, (2100,)),
        (PINFU, "8s", {"tsumo": True, "honba": 1}, 2, 20, (800, 500, 500)),
        (PINFU, 25, {"tsumo": True, "seat_wind": 0, "indicators": ["8s"]}, 4, 20, (2600,) * 3),
        (PINFU, "8s", {"double_riichi": True, "ura_indicators": "1m"}, 4, 30, (7700,)),
        (PINFU, "8s", {"ura_indicators": "1m"}, 1, 30, (1000,)),
        (PINFU, "5sr", {"last_tile": True}, 3, 30, (3900,)),
        ("123m 567p 99s 67s", "8s", {"melds": [PON]}, 1, 30, (1000,)),
        ("123m 99s 67s", "8s", {"melds": "567p 7777z"}, 1, 40, (1300,)),
        ("123m 567p 99s 67s", "8s", {"ankans": [["C"] * 4]}, 1, 70, (2300,)),
        ("234m 567p 22s 67s", "8s", {"melds": ["345s"]}, 1, 30, (1000,)),
        ("1199m 2288p 33s EE N", "N", {}, 2, 25, (1600,)),
        ("19m19p19s ESWNPFC", "C", {}, 13, 0, (32000,)),
        ("19m19p19s ESWNPFC", "C", {"rules": "majsoul"}, 26, 0, (64000,)),
        ("19m19p19s ESWNPFC", "C", BLESSED, 26, 0, (32000, 16000, 16000)),
        ("19m19p19s ESWNPFC", "C", BLESSED | {"rules": "mortal"}, 13, 0, (16000, 8000, 8000)),
    ],
)
def test_known_scores(hand, tile, options, han, fu, payments):
    score = score_hand(hand, tile, **options)
    assert (score.han, score.fu, score.payments, score.points) == (han, fu, payments, sum(payments))


def test_a_hand_without_a_yaku_has_no_score():
    assert score_hand("123m 567p 99s 67s", "8s", melds="345s", indicators="8s") is None
    assert score_hand("234m 567p 22s 67s", "8s", melds="345s", rules="no-open-tanyao") is None


@pytest.mark.parametrize(
    ("hand", "tile", "options", "reason"),
    [
        (PINFU, "1p", {}, "not completed by 1p"),
        (PINFU + "1p", "8s", {}, "lacks the winning tile"),
        ("123m", "8s", {}, "3 concealed tiles and 0 melds"),
        (PINFU, "58s", {}, "one tile, not 2"),
        (PINFU, 37, {}, "not a tile"),
        (None, "8s", {}, "expected tiles"),
        (PINFU, "8s", {"indicators": "999s"}, "only four 9s"),
        (PINFU, "0s", {"rules": "no-red-fives"}, "no red fives"),
        (PINFU, "8s", {"seat_wind": 4}, "not a wind"),
        (PINFU, "8s", {"honba": -1}, "honba"),
        (PINFU, "8s", {"ippatsu": True}, "needs riichi"),
        (PINFU, "8s", {"tsumo": True, "after_kan": True}, "needs a kan"),
        (PINFU, "8s", {"first_draw": True}, "is a tsumo"),
        ("123m 567p 99s 67s", "8s", {"melds": [PON], "riichi": True}, "open hand"),
        ("123m 567p 99s 67s", "8s", {"melds": "135p"}, "not a meld"),
        ("123m 567p 99s 67s", "8s", {"melds": [{"type": "reach", "actor": 0}]}, "expected tiles"),
        ("123m 567p 99s 67s", "8s", {"ankans": "CCC"}, "four of a kind"),
    ],
)
def test_what_is_no_win_is_refused(hand, tile, options, reason):
    with pytest.raises(MachiyomiError, match=reason):
        score_hand(hand, tile, **options)


def test_it_pays_what_whole_games_paid():
    wins = 0
    for game in simulated_games(3):
        for replay, events in replays(game):
            for event in events:
                if type(event) is Win:
                    seat, table = replay.seats[event.seat], replay.table
                    occasion = table.occasion(event.seat, event.seat == event.source)._asdict()
                    score = score_hand(
                        [NAMES[tile] for tile in seat.tiles],
                        seat.drawn if occasion["tsumo"] else table.offered,
                        melds=[write_event(call) for call in seat.melds],
                        indicators=table.indicators,
                        ura_indicators=event.ura_indicators or (),
                        **dict(list(occasion.items())[:9]),
                    )
                    assert score.points == event.points
                    wins += 1
                replay.apply(event)
    assert wins > 10
