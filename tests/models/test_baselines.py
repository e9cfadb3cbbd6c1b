import json

import numpy as np
import pytest
from golden.probes import run

from machiyomi.features.inputs.positions import Positions
from machiyomi.game.events import Deal, Discard, Draw, Riichi
from machiyomi.game.tiles import HIDDEN, parse_tiles
from machiyomi.game.view import View
from machiyomi.models.evaluation.baselines import RIICHI, TILE_CLASSES, Pairs, shape_count


@pytest.fixture(scope="module")
def pairs():
    """Seat 1 faces the dealer's riichi on 5m, holding three of the east wind."""
    view, hand = View(1), tuple(parse_tiles("258m 258p 2468s 111z"))
    deal = Deal(0, 0, 0, 0, 33, (25000,) * 4, ((), hand, (), ()))
    for event in (deal, Draw(0, HIDDEN), Riichi(0), Discard(0, 4, False), Draw(1, 27)):
        view.apply(event)
    return Pairs.of(Positions.of(view.seat))


@pytest.mark.parametrize(
    ("tile", "name"),
    [
        ("2m", "suji 2, 8"),
        ("8m", "suji 2, 8"),
        ("2p", "non-suji 2, 8"),
        ("5p", "non-suji 5"),
        ("4s", "non-suji 4, 6"),
        ("1z", "honour, 0 unseen"),
    ],
)
def test_tile_classes(pairs, tile, name):
    assert pairs.kind_of_threat[2] == RIICHI
    assert TILE_CLASSES[pairs.tile_class[2, parse_tiles(tile)[0]]] == name


def test_the_shape_count_orders_tiles_as_players_do(pairs):
    safe, dead, suji, outer, middle = shape_count(pairs, np.array([2]))[0, parse_tiles("5m1z2m25p")]
    assert safe == dead == 0
    assert 0 < suji < outer < middle


def test_the_packaged_bundle_beats_its_baselines_on_real_games(real_data):
    logs = sorted((real_data / "logs/odd").glob("[a-n]*.xml"))
    tasks = json.loads(run("evaluate", *logs, "--json", "--jobs", 1))["tasks"]
    assert tasks["danger_riichi"]["differences"]["constant"]["auc"]["low"] > 0.05
    assert tasks["tenpai_open"]["differences"]["turn and meld table"]["log_loss"]["high"] < 0
    assert tasks["discard"]["differences"]["widest acceptance"]["accuracy"]["low"] > 0.1
