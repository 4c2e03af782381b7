"""The STFT and its inverse as matrix products: ONNX has no inverse STFT, and its DFT is slow."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Fourier(nn.Module):
    """A transform of `size` = rows * columns samples, as two small ones: a tenth of the work of one matrix.

    Time is the last axis throughout, so nothing is transposed. A sound is *folded*, as (hop, hops), and a
    spectrum is (groups, 2, columns, frames), with the real and the imaginary part on its second axis.
    """

    window: Tensor
    first: Tensor
    second: Tensor
    first_back: Tensor
    second_back: Tensor

    def __init__(self, window: Tensor, hop: int) -> None:
        super().__init__()
        size = self.size = len(window)
        rows = min((n for n in range(2, size + 1, 2) if size % n == 0), key=lambda n: n + size // n)
        self.hop, self.hops, self.rows, self.columns = hop, math.ceil(size / hop), rows, size // rows
        self.groups = rows // 2 + 1
        group, column = torch.arange(self.groups).double()[:, None], torch.arange(self.columns).double()

        # Place (group, column) holds this frequency. Above size / 2, it is the mirror image of a bin.
        frequency = group + rows * column
        self.bins = torch.minimum(frequency, size - frequency).long().flatten()
        self.is_mirrored = (frequency > size / 2).flatten()
        is_own_mirror = (group == 0) | (group == rows / 2)
        twice = torch.where(is_own_mirror, 1.0, 2.0)  # the others stand for their mirrors too

        angle = -2 * torch.pi * group * torch.arange(rows) / rows
        first = torch.stack([angle.cos(), angle.sin()], dim=1)
        angle = -2 * torch.pi * frequency[:, :, None] * column / size
        cos, sin = angle.cos(), angle.sin()
        second = torch.cat([torch.cat([cos, -sin], dim=2), torch.cat([sin, cos], dim=2)], dim=1)
        tables = {
            "window": window[:, None],
            "first": first.flatten(0, 1),
            "second": second,
            "first_back": (first * twice[:, :, None] / size).flatten(0, 1).T,
            "second_back": second.mT,
        }
        for name, table in tables.items():
            self.register_buffer(name, table.float().contiguous())

    def bin_rows(self) -> Tensor:
        """(bins,): where in a flattened spectrum each bin is, in the usual order."""
        return (self.bins == torch.arange(self.size // 2 + 1)[:, None]).float().argmax(dim=1)

    def fold(self, sound: Tensor, before: int) -> Tensor:
        """(samples,) -> (hop, hops), where the first frame begins `before` samples ahead of the sound."""
        padded = functional.pad(sound, (before, self.hops * self.hop - before))
        return padded[: padded.size(0) // self.hop * self.hop].reshape(-1, self.hop).T

    def unfold(self, folded: Tensor, before: int, samples: int) -> Tensor:
        return folded.T.flatten()[before : before + samples]

    def analyse(self, folded: Tensor) -> Tensor:
        pieces = [folded[:, start : start + 1 - self.hops or None] for start in range(self.hops)]
        frames = torch.cat(pieces)
        frames = (frames if self.size % self.hop == 0 else frames[: self.size]) * self.window
        halfway = (self.first @ frames.reshape(self.rows, -1)).reshape(self.groups, 2 * self.columns, -1)
        return (self.second @ halfway).reshape(self.groups, 2, self.columns, -1)

    def frames(self, spectrum: Tensor) -> Tensor:
        """The inverse transform of each frame: (size, frames)."""
        halfway = self.second_back @ spectrum.reshape(self.groups, 2 * self.columns, -1)
        return (self.first_back @ halfway.reshape(2 * self.groups, -1)).reshape(self.size, -1)

    def overlap_add(self, frames: Tensor) -> Tensor:
        """(size, frames) -> a folded sound."""
        total = None
        for shift in range(self.hops):
            missing = max(0, (shift + 1) * self.hop - self.size)
            piece = frames[shift * self.hop : (shift + 1) * self.hop]
            piece = functional.pad(piece, (shift, self.hops - 1 - shift, 0, missing))
            total = piece if total is None else total + piece
        return total  # type: ignore[return-value]

    def magnitudes(self, spectrum: Tensor) -> Tensor:
        """(groups * columns, frames)."""
        squares = spectrum * spectrum
        return (squares[:, :1] + squares[:, 1:]).sqrt().reshape(self.groups * self.columns, -1)

    def gains(self, values: Tensor) -> Tensor:
        """(groups * columns, frames), shaped to multiply a spectrum."""
        return values.reshape(self.groups, 1, self.columns, -1)
