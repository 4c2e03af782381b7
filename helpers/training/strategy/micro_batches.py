"""Cutting a batch into micro-batches, and weighting those of all processes to give the whole batch's loss.

The plain mean would give a frame among short clips more say than a frame among long ones.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import Any

from torch import Tensor

from helpers.errors import InputError
from helpers.tensors import map_where, tensors_in

Counts = Mapping[str, float]

_SHARES: ContextVar[Counts | None] = ContextVar("shares", default=None)


def share(unit: str) -> float:
    """The factor for a loss term that is a mean over `unit`, one of the names in the task's `counts`.

    It is this micro-batch's count over the average one's, and so 1 when the batch is whole.
    """
    shares = _SHARES.get()
    if shares is not None and unit not in shares:
        raise InputError(f"the loss asks for share({unit!r}), but the task's counts() has no {unit!r}")
    return 1.0 if shares is None else shares[unit]


@contextmanager
def as_one_of(own: Counts, all_counts: Sequence[Counts]) -> Iterator[None]:
    """Within the block, `share` answers for the micro-batch with the counts `own`."""
    totals = {unit: sum(counts[unit] for counts in all_counts) for unit in own}
    token = _SHARES.set({unit: own[unit] * len(all_counts) / (totals[unit] or 1) for unit in own})
    try:
        yield
    finally:
        _SHARES.reset(token)


def split_batch(batch: Any, count: int) -> list[Any]:
    """`count` micro-batches with nearly equal numbers of rows; fewer, if the batch has too few rows."""
    if count == 1:
        return [batch]
    rows = count_rows(batch)
    count = min(count, rows)
    cuts = [rows * number // count for number in range(count + 1)]
    return [take_rows(batch, slice(first, last), rows) for first, last in pairwise(cuts)]


def take_rows(batch: Any, wanted: slice, rows: int) -> Any:
    """Slice each tensor, and each list that has a text or a number for every row, such as `ids`."""

    def has_rows(part: Any) -> bool:
        if isinstance(part, tuple | list):
            return len(part) == rows and all(isinstance(item, str | int | float) for item in part)
        return isinstance(part, Tensor) and part.ndim > 0

    return map_where(has_rows, lambda part: part[wanted], batch)


def count_rows(batch: Any) -> int:
    sizes = {len(tensor) for tensor in tensors_in(batch) if tensor.ndim}
    if len(sizes) != 1 or sizes == {0}:
        raise InputError(
            "micro-batches need tensors with one row for each sample, "
            f"but this batch's first dimensions are {sorted(sizes)}"
        )
    return sizes.pop()
