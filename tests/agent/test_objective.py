import pytest

from machiyomi.agent.objective import PLACEMENT, Objective, parse_objective
from machiyomi.common.errors import MachiyomiError
from machiyomi.game.ladders import LADDERS


@pytest.mark.parametrize(
    ("text", "winds", "points", "per_thousand"),
    [
        ("placement", 1, PLACEMENT.points, 0),
        ("1, 0, 0, 0", 1, (1, 0, 0, 0), 0),
        ("phoenix:7", 2, (90, 45, 0, -135), 0),
        ("houou 7d", 1, (60, 30, 0, -90), 0),
        ("Tokujou:4dan", 2, (75, 30, 0, -90), 0),
        ("expert:4", 2, (75, 30, 0, -90), 0),
        ("special:4", 2, (75, 30, 0, -90), 0),
        ("upper:1kyu", 2, (60, 15, 0, -30), 0),
        ("general:2k", 1, (20, 10, 0, -10), 0),
        ("general:3kyu", 2, (30, 15, 0, 0), 0),
        ("jade:master1", 2, (125, 60, -5, -180), 1),
        ("Gold: Expert 2", 1, (55, 25, -5, -65), 1),
        ("bronze:novice-3", 2, (35, 15, -5, -15), 1),
        ("throne:celestial", 2, (50, 20, -20, -50), 0),
        ("throne:celestial4", 1, (30, 10, -10, -30), 0),
    ],
)
def test_what_an_objective_pays(text, winds, points, per_thousand):
    assert parse_objective(text).for_length(winds) == Objective(points, per_thousand)


def test_every_listed_room_and_rank_is_an_objective():
    for ladder in LADDERS.values():
        for room in ladder.rooms:
            for rank in room.open_to:
                points = parse_objective(f"{room.name}:{rank}").points
                assert list(points) == sorted(points, reverse=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("phoenix:11", "phoenix:7dan to phoenix:10dan"),
        ("gold:3", "gold:expert1 to gold:master3"),
        ("jade", "a rank of Mahjong Soul"),
        ("platinum:3", "ROOM:RANK"),
        ("", "ROOM:RANK"),
        ("1,2,3", "first to fourth"),
        ("nan,1,2,3", "first to fourth"),
        ("1,1,1,1", "the same"),
    ],
)
def test_bad_objectives_are_explained(text, cause):
    with pytest.raises(MachiyomiError, match=cause):
        parse_objective(text)
