"""Layers and masked statistics that the duration model, the flow and the vocoder share."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class ConvBlock(nn.Module):
    """A residual convolution of width 3: (batch, length, size), both ways."""

    def __init__(self, size: int, dropout: float = 0.0, dilation: int = 1) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(size)
        self.mix = nn.Linear(3 * size, size)  # as one matrix, the kernel is something that Muon can train
        self.dropout = nn.Dropout(dropout)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        windows = with_neighbours(self.norm(values), mask, self.dilation)
        return values + self.dropout(self.mix(windows).relu())


def with_neighbours(values: Tensor, mask: Tensor, dilation: int) -> Tensor:
    """Each position beside those `dilation` before and after it: (batch, length, size) -> (..., 3 * size)."""
    values = values * mask[:, :, None]
    padded = functional.pad(values, (0, 0, dilation, dilation))
    return torch.cat([padded[:, : -2 * dilation], values, padded[:, 2 * dilation :]], dim=2)


def smooth(values: Tensor, mask: Tensor, sigma: float) -> Tensor:
    """Filter (batch, frames) with a Gaussian of `sigma` frames. Padding takes no part."""
    radius = int(3 * sigma) + 1
    kernel = torch.exp(-0.5 * (torch.arange(-radius, radius + 1, device=values.device) / sigma) ** 2)
    total, weight = (
        functional.conv1d(each[:, None], kernel[None, None], padding=radius)[:, 0].float()
        for each in (values * mask, mask.float())
    )
    return total / weight.clamp(min=1e-6)


def delta(values: Tensor) -> Tensor:
    """The next frame less the one before, and 0 at both ends: (batch, frames, size), both ways."""
    return functional.pad(values[:, 2:] - values[:, :-2], (0, 0, 1, 1))[:, : values.size(1)]


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """(batch, frames) -> (batch, 1)."""
    return (values * weights).sum(dim=1, keepdim=True) / (weights.sum(dim=1, keepdim=True) + 1e-6)


def weighted_std(values: Tensor, weights: Tensor) -> Tensor:
    """(batch, frames) -> (batch, 1)."""
    return (weighted_mean((values - weighted_mean(values, weights)) ** 2, weights) + 1e-8).sqrt()
