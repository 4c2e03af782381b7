"""The training loop, written once, and the Callback through which anything else watches it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn

from helpers.training.default_task import Task, default_task
from helpers.training.progress import Budget, Metrics, Progress
from helpers.training.schedules import scaled_rates
from helpers.training.strategy.strategy import Strategy


class Callback:
    """Override the moments that you care about. To end `fit`, set `operator.stop_reason`."""

    leader_only = False  # True for one that prints or writes, which of several processes only rank 0 should

    def on_fit_begin(self, operator: "Operator") -> None:
        """Before the first batch."""

    def on_step(self, operator: "Operator") -> None:
        """After each batch."""

    def on_validation(self, operator: "Operator") -> None:
        """After a row is added to `operator.progress.history`."""

    def on_fit_end(self, operator: "Operator") -> None:
        """When the budget is spent, a callback has stopped training, or the reader has interrupted it."""

    def close(self) -> None:
        """After `fit`, even one that failed: the place to let go of files."""


class Operator:
    """Trains and validates any model. The task says what a batch means; callbacks show, save and stop."""

    def __init__(
        self,
        model: nn.Module,
        optimizer: torch.optim.Optimizer,
        criterion: Callable[..., Any] | None = None,
        task: Task | None = None,
        callbacks: Sequence[Callback] = (),
        *,
        schedule: Callable[[float], float] | None = None,
        clip_norm: float | None = 1.0,
        device: str | torch.device | None = None,
        precision: str = "float32",
        micro_batches: int = 1,
    ) -> None:
        self.strategy = Strategy(device, precision, micro_batches)
        self.device = self.strategy.device
        self.model, self.optimizer = model.to(self.device), optimizer
        self.criterion: Any = criterion.to(self.device) if isinstance(criterion, nn.Module) else criterion
        self.task = default_task(model) if task is None else task
        self.callbacks = list(callbacks)
        self.schedule, self.clip_norm = schedule, clip_norm
        self.progress, self.budget = Progress(), Budget()
        self.stop_reason: str | None = None  # a callback sets this to end `fit`

    def train_step(self, batch: Any) -> None:
        """One update: forward, backward, clip, step."""
        self.model.train()
        self.optimizer.zero_grad()
        for micro_batch in self.strategy.accumulate(self, batch):  # by default, just the batch
            with self.strategy.autocast(self.model):  # by default, does nothing
                loss = self.task.loss(self.model, micro_batch, self.criterion)
            loss = self.strategy.scale(loss)  # by default, the same number
            loss.backward()
        norm = nn.utils.clip_grad_norm_(self.model.parameters(), self.clip_norm or torch.finfo().max)
        if self.strategy.allows_step(self, batch, norm):  # not after a NaN
            with scaled_rates(self.optimizer, self._rate_factor()) as self.progress.learning_rate:
                self.optimizer.step()
            self.progress.losses.append(self.strategy.loss)

    def run_epoch(self, train_loader: Iterable[Any], eval_loader: Iterable[Any] | None = None) -> Metrics:
        """Train to the end of the epoch, then validate. Returns the latest row of the history."""
        progress, lap = self.progress, self.strategy.stopwatch()
        for batch in progress.rest_of_epoch(self.strategy.shard(train_loader)):
            with self.strategy.uninterrupted():
                self.train_step(batch)
                progress.batch += 1
                progress.seconds += lap()
            self._notify("on_step")
            if self.budget.validation_due(progress):
                self._validate(eval_loader)
            # On an epoch's last batch the loop runs out by itself, so that the epoch is counted.
            if self._done() and progress.batch != self.budget.batches_per_epoch:
                break
        else:
            progress.end_epoch()
        progress.seconds += lap()
        if self.budget.validations is None or self.budget.validation_due(progress) or self._done():
            self._validate(eval_loader)
        progress.seconds += lap()
        return progress.history[-1] if progress.history else {}

    def fit(
        self,
        train_loader: Iterable[Any],
        eval_loader: Iterable[Any] | None = None,
        *,
        epochs: int | None = None,
        steps: int | None = None,
        minutes: float | None = None,
        validations: int | None = None,
    ) -> list[Metrics]:
        """Train until a budget is spent, counting earlier calls, and return the history.

        Validates after every epoch, or `validations` times spread over the budget.
        """
        self.budget = Budget.for_fit(self.progress, train_loader, epochs, steps, minutes, validations)
        self.stop_reason = None
        with closing_all(self.callbacks):
            try:
                with self.strategy.until_interrupted(self):
                    self._notify("on_fit_begin")
                    while not self._done():
                        self.run_epoch(train_loader, eval_loader)
            finally:
                self.budget = Budget()
            self.model.eval()
            with self.strategy.uninterrupted():
                self._notify("on_fit_end")
        return self.progress.history

    def evaluate(self, loader: Iterable[Any]) -> Metrics:
        """The task's metrics on `loader`. Changes no weight, no history and no random state."""
        with self.strategy.evaluating(self.model):  # model.eval() and torch.no_grad()
            return self.task.validate(self.model, self.strategy.on_device(loader), self.criterion)

    def _validate(self, loader: Iterable[Any] | None) -> None:
        if self.progress.has_news:
            self.strategy.broadcast(self.model.buffers())  # batch norm's statistics, as they will be saved
            self.progress.record({} if loader is None else self.strategy.mean(self.evaluate(loader)))
            self._notify("on_validation")

    def _rate_factor(self) -> float:
        if self.schedule is None or not self.budget.is_set:
            return 1.0
        return self.schedule(self.budget.spent(self.progress))

    def _done(self) -> bool:
        asked_to_stop = self.budget.is_set and self.stop_reason is not None
        return asked_to_stop or self.budget.spent(self.progress) >= 1

    def _notify(self, event: str) -> None:
        for callback in self.callbacks:
            if self.strategy.is_rank_zero or not callback.leader_only:
                getattr(callback, event)(self)
        self.stop_reason = self.strategy.synchronize(self.progress.step, self.stop_reason)


@contextmanager
def closing_all(callbacks: Iterable[Callback]) -> Iterator[None]:
    with ExitStack() as stack:
        for callback in callbacks:
            stack.callback(callback.close)
        yield
