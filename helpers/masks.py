"""Masks that tell real positions from padding, and the losses that need them."""

import torch
from torch import Tensor


def length_mask(lengths: Tensor, size: int) -> Tensor:
    """True at real positions, False at padding: (batch,) -> (batch, size)."""
    return torch.arange(size, device=lengths.device) < lengths[:, None]


def masked_l1(prediction: Tensor, target: Tensor, lengths: Tensor) -> Tensor:
    """Mean absolute error over the real frames of two (batch, frames, bins) tensors."""
    mask = length_mask(lengths, target.size(1))
    error_per_frame = (prediction - target).abs().mean(dim=2)
    return error_per_frame[mask].mean()
