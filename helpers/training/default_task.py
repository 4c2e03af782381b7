"""What the Operator does with a batch when it is given no task."""

from collections.abc import Iterable
from itertools import chain
from statistics import fmean
from typing import Any

from torch import Tensor, nn

from helpers.batch import Batch
from helpers.errors import InputError
from helpers.training.progress import Metrics
from helpers.training.strategy.micro_batches import share
from helpers.training.task import Task
from helpers.training.text_to_text import TextToText


def default_task(model: nn.Module) -> Task:
    """A model may name its own, as an AcousticModel does."""
    return getattr(model, "default_task", DefaultTask)()


class DefaultTask(TextToText):
    """`criterion(model(inputs), targets)` for PyTorch's usual batches, and TextToText for pairs of texts."""

    def loss(self, model: Any, batch: Any, criterion: Any) -> Tensor:
        if criterion is None:
            raise InputError("give the Operator a criterion, such as nn.MSELoss(), or a task")
        if holds_texts(batch):
            return super().loss(model, batch, criterion)
        *inputs, targets = checked(batch)
        return share("rows") * criterion(model(*inputs), targets)

    def counts(self, model: Any, batch: Any) -> dict[str, int]:
        return super().counts(model, batch) if holds_texts(batch) else {"rows": len(checked(batch)[-1])}

    def validate(self, model: Any, batches: Iterable[Any], criterion: Any) -> Metrics:
        first = next(rest := iter(batches))
        if holds_texts(first):
            return super().validate(model, chain([first], rest), criterion)
        scored = [(self.loss(model, each, criterion).item(), len(each[-1])) for each in chain([first], rest)]
        return {"loss": fmean(*zip(*scored, strict=True))}


def holds_texts(batch: Any) -> bool:
    return hasattr(batch, "source_lengths")


def checked(batch: Any) -> Any:
    if not isinstance(batch, list | tuple) or len(batch) < 2 or isinstance(batch, Batch):
        raise InputError(
            f"with no task, a batch must be (inputs, targets), not this {type(batch).__name__}; "
            "subclass Task to say what it means"
        )
    return batch
