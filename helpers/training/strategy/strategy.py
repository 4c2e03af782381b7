"""The one object through which the Operator's loop reaches devices, processes, precision and Ctrl-C."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from helpers.errors import InputError, check_whole
from helpers.training.progress import Progress, stopwatch
from helpers.training.strategy import guards, interrupts
from helpers.training.strategy.devices import check_precision, choose_device, computing_in, to_device
from helpers.training.strategy.micro_batches import as_one_of, split_batch
from helpers.training.strategy.processes import Processes
from helpers.training.task import Task


class Loop(Protocol):
    """What a Strategy needs of the Operator."""

    model: nn.Module
    optimizer: torch.optim.Optimizer
    criterion: Any
    task: Task
    progress: Progress
    stop_reason: str | None


class Strategy(Processes):
    """With one process, one micro-batch and float32, all that it does is to watch for NaN and Ctrl-C."""

    evaluating = staticmethod(guards.evaluating)
    uninterrupted = staticmethod(interrupts.finish_before_interrupt)

    def __init__(
        self, device: str | torch.device | None = None, precision: str = "float32", micro_batches: int = 1
    ) -> None:
        self.device, self.micro_batches = choose_device(device), check_whole("micro_batches", micro_batches)
        self.precision = check_precision(precision, self.device)
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=precision == "float16")
        super().__init__()
        self.loss = math.nan  # of the latest whole batch
        self._weight = 1.0  # of one micro-batch in it
        self._guard = guards.Guard()
        self._interrupts: list[float] = []  # when Ctrl-C was pressed during this `fit`

    def accumulate(self, operator: Loop, batch: Any) -> Iterator[Any]:
        """Yield the micro-batches. When the loop ends, the gradients are those of all processes' batches."""
        self._guard.before_step(operator.model)
        self.start_alike(operator.model, operator.criterion)
        micro_batches = split_batch(to_device(batch, self.device), self.micro_batches)
        is_whole = self.world_size == self.micro_batches == 1
        counts = [{} if is_whole else operator.task.counts(operator.model, each) for each in micro_batches]
        all_counts = [each for of_one_rank in self.gather(counts) for each in of_one_rank]
        while True:
            self.loss, self._weight = 0.0, 1 / len(all_counts)
            for micro_batch, own in zip(micro_batches, counts, strict=True):
                with nullcontext() if is_whole else as_one_of(own, all_counts):  # tells `share` its answers
                    yield micro_batch
            self.sum_gradients()
            self.loss = sum(self.gather(self.loss))
            if not self._overflowed(operator.optimizer):
                return
            operator.model.zero_grad()  # float16 takes the batch again, at half the scale
            operator.optimizer.zero_grad()

    def autocast(self, model: nn.Module) -> AbstractContextManager[None]:
        return nullcontext() if self.precision == "float32" else computing_in(self.precision, model)

    def scale(self, loss: Tensor) -> Tensor:
        """One micro-batch's part of the whole loss; for float16, enlarged to keep small gradients."""
        loss = loss * self._weight
        self.loss += loss.item()
        return self.scaler.scale(loss)

    def _overflowed(self, optimizer: torch.optim.Optimizer) -> bool:
        """Take the scale out of the gradients, and say whether it was too large for them."""
        if not (self.scaler.is_enabled() and math.isfinite(self.loss)):
            return False
        before = self.scaler.get_scale()
        self.scaler.unscale_(optimizer)
        self.scaler.update()
        return 1 <= self.scaler.get_scale() < before

    def allows_step(self, operator: Loop, batch: Any, gradient_norm: Tensor) -> bool:
        """False, after putting the model back and naming the batch, if the loss or gradient is not finite."""
        if not (finite := math.isfinite(self.loss + gradient_norm.item())):
            self._guard.skip_step(operator.model, batch, operator.progress)
        return finite

    def on_device(self, loader: Iterable[Any]) -> Iterator[Any]:
        """A validation loader's batches."""
        empty = True
        for batch in loader:
            empty = False
            yield to_device(batch, self.device)
        if empty:
            raise InputError("the validation loader gave no batches")

    def stopwatch(self) -> Callable[[], float]:
        """It times rank 0, so that all processes reach the end of a budget on the same step."""
        lap = stopwatch()
        return lambda: self.gather(lap())[0]

    @contextmanager
    def until_interrupted(self, operator: Loop) -> Iterator[None]:
        """Ctrl-C ends the block between two steps, and becomes the Operator's reason to stop."""
        try:
            with interrupts.watching_interrupts(self.world_size) as self._interrupts:
                yield
        except interrupts.SecondInterrupt:
            raise
        except KeyboardInterrupt:
            operator.stop_reason = "interrupted"
            if self.is_rank_zero:
                print(f"interrupted at step {operator.progress.step}", flush=True)
        finally:
            self._interrupts = []

    def synchronize(self, step: int, stop_reason: str | None) -> str | None:
        """Between steps: if one process would stop, all do. Returns the reason, or raises Ctrl-C."""
        states = self.gather((torch.initial_seed(), stop_reason, bool(self._interrupts)))
        seeds, reasons, interrupted = zip(*states, strict=True)
        if not self.is_rank_zero:
            # Each process needs dropout of its own, yet a checkpoint holds only rank 0's random state.
            torch.manual_seed(hash((seeds[0], self.rank, step)) % 2**63)
        if any(interrupted):
            raise KeyboardInterrupt
        return next((reason for reason in reasons if reason is not None), None)
