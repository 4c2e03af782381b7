"""What loops would do to a text, as operations on a (places,) tensor of integers, which can be traced."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence


def shifted(values: Tensor, steps: int) -> Tensor:
    """Moved later by `steps`, or earlier if negative, with zeros coming in."""
    padded = functional.pad(values, (max(steps, 0), max(-steps, 0)))
    return padded[:-steps] if steps > 0 else padded[-steps:]


def windows(values: Tensor, width: int) -> Tensor:
    """(places, width): the value at each place, and those that follow it."""
    places = torch.arange(values.size(0))[:, None] + torch.arange(width)
    return functional.pad(values, (0, width))[places]


def runs(values: Tensor) -> Tensor:
    """A number for each run of equal values: 0 0 1 1 0 -> 0 0 1 1 2."""
    return (values != shifted(values, 1)).long().cumsum(dim=0)


def totals(values: Tensor, run: Tensor) -> Tensor:
    """For each place, the sum over its run."""
    return values.new_zeros(run.max() + 1).scatter_add(0, run, values)[run]  # type: ignore[call-overload]


def running(values: Tensor, run: Tensor) -> Tensor:
    """For each place, the sum over its run so far."""
    so_far = values.cumsum(dim=0)
    return so_far - totals((so_far - values) * (run != shifted(run, 1)), run)


def between(values: Tensor, first: str, last: str) -> Tensor:
    """1 at the code points from `first` to `last`, and 0 elsewhere."""
    return ((values >= ord(first)) & (values <= ord(last))).long()


def among(values: Tensor, characters: str) -> Tensor:
    """1 at the code points of `characters`, and 0 elsewhere."""
    return (values[:, None] == torch.tensor(list(map(ord, characters)))).long().sum(dim=1)


def code_points(words: Iterable[str]) -> Tensor:
    """(words, the longest's length), padded with zeros."""
    rows = [torch.tensor(list(map(ord, word)), dtype=torch.int32) for word in words]
    return pad_sequence(rows, batch_first=True)


def joined(words: Tensor) -> Tensor:
    """Rows that are padded with zeros, as one text."""
    text = words.flatten()
    return text[text > 0]
