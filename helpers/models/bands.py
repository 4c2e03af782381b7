"""Between mel bands, frequency bins and cepstra."""

import numpy as np
import torch
from torch import Tensor
from torchaudio.functional import create_dct

POWER_DB_PER_LOG = 4.343  # 10 / ln 10: the decibels in one step of a power's natural logarithm


def cepstrum(mels: Tensor, size: int) -> Tensor:
    """The first `size` MFCCs, from flat to finely rippled: (..., n_mels) -> (..., size)."""
    return mels @ create_dct(size, mels.size(-1), "ortho").to(mels.device)


def band_sums(filters: Tensor) -> Tensor:
    """What a flat spectrum of ones gives in each band: (n_bins, n_mels) filters -> (n_mels,)."""
    return filters.sum(dim=0).clamp(min=1e-4)  # a band may be too narrow to hold any bin


def band_centres(filters: Tensor) -> Tensor:
    """The bin in the middle of each band: (n_bins, n_mels) filters -> (n_mels,)."""
    bins = torch.arange(len(filters), dtype=filters.dtype)
    return (bins @ filters / band_sums(filters)).cummax(dim=0).values


def interpolation(positions: Tensor, size: int) -> Tensor:
    """The (positions, size) matrix that joins values at `positions` by straight lines."""
    rows = [np.interp(np.arange(size), positions.numpy(), row) for row in np.eye(len(positions))]
    return torch.tensor(np.stack(rows), dtype=torch.float32)
