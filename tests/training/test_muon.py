import pytest
import torch
from torch import nn

from helpers.training import Muon
from helpers.training.muon import orthogonalize


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_orthogonalizing_evens_out_the_singular_values_and_keeps_the_directions(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=torch.Generator().manual_seed(0)), False)
    result = left.T @ orthogonalize(left * torch.logspace(0, 2, 12) @ right) @ right.T
    assert 0.6 < result.diag().min() < result.diag().max() < 1.3
    torch.testing.assert_close(result, result.diag().diag(), atol=1e-3, rtol=0)


def test_tables_and_vectors_follow_adamw_while_matrices_do_not():
    def make():
        torch.manual_seed(0)
        return nn.Sequential(nn.Embedding(20, 16), nn.Linear(16, 16))

    ours, theirs = make(), make()
    optimizers = Muon(ours, 0.01), torch.optim.AdamW(theirs.parameters(), 0.01, betas=(0.9, 0.98))
    for _ in range(3):
        for first, second in zip(ours.parameters(), theirs.parameters(), strict=True):
            first.grad = torch.randn_like(first)
            second.grad = first.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close((ours[0].weight, ours[1].bias), (theirs[0].weight, theirs[1].bias))
    assert not torch.allclose(ours[1].weight, theirs[1].weight, atol=1e-3)
