"""Weighting the micro-batches of all processes, so that their mean loss is the loss of the whole batch.

The plain mean would give a frame among short clips more say than a frame among long ones.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from helpers.errors import InputError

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
