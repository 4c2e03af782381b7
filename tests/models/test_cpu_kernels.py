"""The layers that are tuned for training on a CPU give PyTorch's own results and gradients."""

import pytest
import torch
from torch import nn

from helpers.models import cpu_kernels
from helpers.models.cpu_kernels import GRU
from helpers.models.tacotron.cbhg import CBHG, pool_with_previous


def assert_same(ours, theirs, *sources):
    torch.testing.assert_close(ours, theirs, atol=3e-5, rtol=1e-5)
    weights = torch.randn(ours.shape)
    gradients = [torch.autograd.grad(each, sources, weights) for each in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("time", [1, 2, 6, 7, 17])
@pytest.mark.parametrize("width", [1, 2, 3, 16])
def test_the_convolution_is_pytorchs(width, time):
    conv, inputs = cpu_kernels.Conv1d(5, 4, width), torch.randn(3, 5, time, requires_grad=True)
    assert_same(conv(inputs), nn.Conv1d.forward(conv, inputs)[:, :, :time], inputs, conv.weight)


@pytest.mark.parametrize(("batch", "time"), [(1, 1), (1, 4), (3, 1), (3, 9)])
def test_the_gru_is_pytorchs(batch, time):
    gru, inputs = GRU(5, 4), torch.randn(batch, time, 5, requires_grad=True)
    assert_same(gru(inputs)[0], nn.GRU.forward(gru, inputs)[0], inputs, *gru.parameters())
    hidden = torch.randn(1, batch, 4, requires_grad=True)
    ours, theirs = gru(inputs, hidden), nn.GRU.forward(gru, inputs, hidden)
    assert_same(ours[1], theirs[1], inputs, hidden, *gru.parameters())


def test_pooling_is_max_pooling_that_looks_back():
    values = torch.randn(7, 2, 3, requires_grad=True)
    pooled = nn.functional.max_pool1d(nn.functional.pad(values.permute(1, 2, 0), (1, 0)), 2, stride=1)
    assert_same(pool_with_previous(values), pooled.permute(2, 0, 1), values)


def test_a_cbhg_trains_as_it_does_on_pytorchs_layers():
    cbhg, inputs, lengths = CBHG(5, 4, 4, 6, 2), torch.randn(2, 13, 5), torch.tensor([13, 8])
    quick = cbhg(inputs, lengths)
    for module in cbhg.modules():
        if isinstance(module, cpu_kernels.Conv1d | GRU):
            module.eval()
    assert_same(quick, cbhg(inputs, lengths), *cbhg.parameters())
