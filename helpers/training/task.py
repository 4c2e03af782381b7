"""The seam between the Operator and the meaning of a batch."""

from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any, NamedTuple

from torch import Tensor, nn

from helpers.training.progress import Metrics


class Example(NamedTuple):
    """Something that a model made during validation, for the logs."""

    sound: Tensor  # (samples,)
    sample_rate: int
    pictures: dict[str, Tensor]  # each (time, rows)


class Task:
    """Says how a batch becomes a loss, and how to validate. A subclass needs only `loss`."""

    def loss(self, model: Any, batch: Any, criterion: Callable[..., Any]) -> Tensor:
        """One number to minimise, for a batch that is already on the model's device."""
        raise NotImplementedError(f"{type(self).__name__} must define loss(model, batch, criterion)")

    def counts(self, model: Any, batch: Any) -> dict[str, int]:
        """How many frames or tokens the loss averages over, under the names that it gives `share`."""
        return {}

    def validate(self, model: nn.Module, batches: Iterable[Any], criterion: Callable[..., Any]) -> Metrics:
        """Named numbers for held-out batches. Runs in eval mode, without gradients."""
        return {"loss": fmean(self.loss(model, batch, criterion).item() for batch in batches)}

    def examples(self, model: Any, count: int) -> Iterable[Example]:
        """Up to `count` results of the latest validation, to listen to and look at."""
        return ()
