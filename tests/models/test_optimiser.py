import pytest
import torch
from torch import nn

from machiyomi.models.training.optimiser import Optimiser, orthogonalised


@pytest.mark.parametrize("shape", [(24, 64), (64, 24), (3, 24, 64)])
def test_singular_values_are_evened_out_and_directions_kept(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, values, right = torch.linalg.svd(matrices, full_matrices=False)
    evened = left.mT @ orthogonalised(matrices) @ right.mT
    diagonal = evened.diagonal(dim1=-2, dim2=-1)
    assert values.max() / values.min() > 3
    assert 0.6 < diagonal.min() < diagonal.max() < 1.3
    assert torch.allclose(evened, diagonal.diag_embed(), atol=1e-4)


def test_a_member_s_step_ignores_the_size_of_another_s_gradient():
    first, second = torch.randn(2, 24, 32, generator=torch.Generator().manual_seed(0))
    together = orthogonalised(torch.stack([first, 1000 * second]))
    assert torch.allclose(together[0], orthogonalised(first), atol=1e-5)


def test_it_fits_a_linear_map_and_its_bias():
    torch.manual_seed(0)
    truth, network, rows = nn.Linear(32, 32), nn.Linear(32, 32), torch.randn(256, 32)
    optimiser = Optimiser(network, weight_decay=0)
    for step in range(200):
        network.zero_grad()
        (network(rows) - truth(rows).detach()).square().mean().backward()
        optimiser.step(0.02 * (1 - step / 200))
    for ours, theirs in zip(network.parameters(), truth.parameters(), strict=True):
        assert torch.allclose(ours, theirs, atol=0.01)
