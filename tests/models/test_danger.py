import numpy as np
import pytest
import torch

from machiyomi.agent.opponents import every_pair
from machiyomi.features.inputs.danger import UNSEEN
from machiyomi.features.inputs.positions import Positions
from machiyomi.models.networks.danger import DangerEnsemble
from machiyomi.models.networks.shapes import FLOOR
from machiyomi.models.recipe import Context
from machiyomi.models.recipes.danger import dataset
from machiyomi.models.settings import EnsembleFit
from support.games import simulated_games
from support.inputs import shard_of
from support.scripts import scripted


@pytest.fixture
def inputs():
    hands = ["777z147m258p369s1z", "", "123456m99p23478s"]
    return every_pair(Positions.of(scripted(hands, ". . 3p>* 7z 2m 4s 2z 5m .>").seen_by(0)))


def logits(planes, facts):
    torch.manual_seed(0)
    ensemble = DangerEnsemble(2)
    for name, weights in ensemble.named_parameters():
        if name != "out_bias":
            torch.nn.init.normal_(weights, std=0.1)
    with torch.no_grad():
        return ensemble(torch.from_numpy(planes), torch.from_numpy(facts)).numpy()


def test_swapping_suits_swaps_the_answers_while_the_last_bias_is_zero(inputs):
    swap = np.r_[9:18, 18:27, 0:9, 27:36]
    swapped = logits(inputs.planes[..., swap], inputs.facts)
    assert swapped == pytest.approx(logits(*inputs[:2])[..., swap], abs=1e-4)


def test_a_kind_has_odds_exactly_when_some_shape_could_ron_it(inputs):
    has_odds = logits(*inputs[:2]) > np.log(FLOOR) + 0.01
    no_orphans = np.arange(36) != 33
    assert (has_odds == inputs.can_ron[:, None])[..., no_orphans].all()


def test_the_concealed_tiles_taught_are_a_whole_hand_of_unseen_tiles(tmp_path):
    shard = shard_of(simulated_games(2), tmp_path)
    _, batches = dataset(Context(EnsembleFit(members=2), 0, {}), shard, np.random.default_rng(0))
    batches = list(batches)
    assert batches
    for batch in batches:
        assert (batch["held"].sum(-1) % 3 == 1).all()
        assert (batch["held"] <= 4 * batch["planes"][:, :, UNSEEN]).all()
