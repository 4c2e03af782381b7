"""Tacotron's building blocks: the prenet, and the CBHG that both its encoder and its post-net use."""

import torch
from torch import Tensor, nn

from helpers.masks import length_mask
from helpers.models.cpu_kernels import BidirectionalGRU, Conv1d, time_first, time_last


class Prenet(nn.Module):
    """A narrowing pair of layers with heavy dropout: (..., input_size) -> (..., size)."""

    def __init__(self, input_size: int, size: int, dropout: float = 0.5) -> None:
        super().__init__()
        self.first = nn.Linear(input_size, 2 * size)
        self.second = nn.Linear(2 * size, size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.dropout(self.first(inputs).relu())
        return self.dropout(self.second(hidden).relu())


class NormedConv(nn.Module):
    """Convolution, ReLU if asked, batch norm: (batch, input_size, time) -> (batch, size, time)."""

    def __init__(self, input_size: int, size: int, width: int, relu: bool = True) -> None:
        super().__init__()
        self.conv = Conv1d(input_size, size, width)
        self.norm = nn.BatchNorm1d(size)
        self.relu = relu

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        # Zeroed padding looks to the filter just like the end of a sentence that stands alone.
        outputs = time_first(self.conv(inputs * mask))  # (time, batch, size)
        positions = (outputs.relu() if self.relu else outputs).flatten(0, 1)
        return time_last(self.norm(positions).view_as(outputs))


class ConvBank(nn.Module):
    """Filters of each width from 1 to `widths`: (batch, input_size, time) -> (batch, widths * size, time)."""

    def __init__(self, input_size: int, size: int, widths: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(NormedConv(input_size, size, width) for width in range(1, widths + 1))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        inputs = time_last(time_first(inputs).contiguous())  # reordered in memory once, for all the filters
        pooled = [pool_with_previous(time_first(conv(inputs, mask))) for conv in self.convs]
        return time_last(torch.cat(pooled, dim=2))


def pool_with_previous(values: Tensor) -> Tensor:
    """The larger of each (time, ...) value and the one before it; the one after may be padding."""
    previous = torch.cat([torch.zeros_like(values[:1]), values[:-1]])
    return previous + (values - previous).relu_()  # torch.maximum has a far slower gradient


class Highway(nn.Module):
    """A layer whose gate chooses, for each element, between a new value and the old one."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.transform = nn.Linear(size, size)
        self.gate = nn.Linear(size, size)
        nn.init.constant_(self.gate.bias, -1.0)  # start by letting most of the input through

    def forward(self, inputs: Tensor) -> Tensor:
        gate = self.gate(inputs).sigmoid()
        return inputs + gate * (self.transform(inputs).relu() - inputs)


class CBHG(nn.Module):
    """Convolution Bank, Highways, bidirectional GRU: (batch, time, input_size) -> (batch, time, 2 * size)."""

    def __init__(self, input_size: int, size: int, widths: int, projection_size: int, highways: int) -> None:
        super().__init__()
        self.bank = ConvBank(input_size, size, widths)
        self.project = NormedConv(widths * size, projection_size, 3)
        self.project_back = NormedConv(projection_size, input_size, 3, relu=False)
        self.resize = nn.Identity() if input_size == size else nn.Linear(input_size, size, bias=False)
        self.highways = nn.Sequential(*(Highway(size) for _ in range(highways)))
        self.gru = BidirectionalGRU(size)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        mask = length_mask(lengths, inputs.size(1))[:, None]  # (batch, 1, time)
        local = self.bank(inputs.transpose(1, 2), mask)
        local = self.project_back(self.project(local, mask), mask).transpose(1, 2)
        return self.gru(self.highways(self.resize(inputs + local)), lengths)
