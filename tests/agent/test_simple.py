import pytest

from machiyomi.agent.simple import GreedyAgent, RandomAgent
from machiyomi.game.events import Call, Discard, Pass, Riichi, Win
from support.scripts import scripted, tile

PINFU = "123456m99p23478s"


def choice(agent, hand, script, **deal):
    seat = scripted(["", hand], script, **deal).seen_by(1)
    return agent.choose(seat, seat.legal_moves())


@pytest.mark.parametrize("agent", [GreedyAgent(), *map(RandomAgent, range(5))])
def test_a_win_is_always_taken(agent):
    assert choice(agent, PINFU, "6s") == Win(1, 0)
    assert choice(agent, PINFU, ". 6s>") == Win(1, 1)


def test_random_play_covers_the_legal_moves_and_follows_its_seed():
    seat = scripted([PINFU], "1z>").seen_by(0)
    moves = seat.legal_moves()

    def played(agent):
        return [agent.choose(seat, moves) for _ in range(200)]

    assert set(played(RandomAgent(1))) == set(moves)
    assert played(RandomAgent(1)) == played(RandomAgent(1)) != played(RandomAgent(2))


@pytest.mark.parametrize(
    ("hand", "dora", "thrown"),
    [
        ("123456m99p2378s1z", "9s", "1z"),
        ("123456m99p237s12z", "4z", "2z"),  # The other wind is dora.
    ],
)
def test_greedy_keeps_the_widest_hand_and_then_its_dora(hand, dora, thrown):
    draw = "4p" if thrown == "1z" else "8s"
    move = choice(GreedyAgent(), hand, f"9m {draw}>", dora=dora)
    assert move == Discard(1, tile(thrown), False)


def test_greedy_throws_a_plain_five_before_a_red_one():
    seat = scripted(["123789m12399p40s"], "5s>", scores=(0, 25000, 25000, 50000)).seen_by(0)
    assert GreedyAgent().choose(seat, seat.legal_moves()).tile == tile("5s")


@pytest.mark.parametrize(
    ("hand", "script", "expected"),
    [
        (PINFU, ". 1z>", Riichi),
        ("12m789p24s99s1377z", "7z", Call),
        ("12m789p24s99s1337z", "3z", Pass),
        ("12m789p24s99s1377z", "3m", Pass),
        ("12m789p24s99s1377z", "7z 1pon:77z >1z . . 3m", Call),
    ],
)
def test_greedy_always_declares_and_calls_only_with_value_honours(hand, script, expected):
    assert type(choice(GreedyAgent(), hand, script)) is expected
