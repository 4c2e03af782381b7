"""How far training has come, and how far it may go."""

import inspect
import math
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from helpers.errors import InputError

LONG_LAP_SECONDS = 60.0


def stopwatch() -> Callable[[], float]:
    """A function that gives the seconds since it was last called."""
    last = time.monotonic(), time.process_time()

    def lap() -> float:
        nonlocal last
        before, last = last, (time.monotonic(), time.process_time())
        wall, busy = last[0] - before[0], last[1] - before[1]
        # The clock runs on while a process is suspended, and on some systems while the lid is closed.
        slept = wall > LONG_LAP_SECONDS and busy < wall / 100
        return busy if slept else wall

    return lap


Metrics = dict[str, float]

COUNTERS = ("step", "epoch", "seconds", "learning_rate")
TRAINING_COLUMNS = (*COUNTERS, "train_loss")  # what a row of the history holds even with no validation


@dataclass
class Progress:
    """Counters and history, in plain values that a checkpoint can hold."""

    epoch: int = 0  # whole epochs done
    batch: int = 0  # batches done in the current epoch
    seconds: float = 0.0  # wall time in training, with the validations along the way
    learning_rate: float = 0.0  # of the latest step
    losses: list[float] = field(default_factory=list)  # one for each step
    history: list[Metrics] = field(default_factory=list)  # one row for each validation

    def __post_init__(self) -> None:
        # A checkpoint may hold anything.
        self.epoch, self.batch, self.seconds = int(self.epoch), int(self.batch), float(self.seconds)
        self.losses, self.history = (
            list(map(float, self.losses)),
            [{"step": row["step"]} | row for row in self.history],
        )

    @property
    def step(self) -> int:
        """Updates made to the weights."""
        return len(self.losses)

    @property
    def has_news(self) -> bool:
        return self.step > self._recorded_step

    @property
    def _recorded_step(self) -> int:
        return int(self.history[-1]["step"]) if self.history else 0

    def rest_of_epoch(self, loader: Iterable[Any]) -> Iterable[Any]:
        """`loader`, moved to where training left off if its sampler can, else to the epoch's start."""
        start, self.batch = self.batch, 0
        for part in (getattr(loader, name, None) for name in ("dataset", "sampler", "batch_sampler")):
            set_epoch = getattr(part, "set_epoch", None)
            if set_epoch and "start" in inspect.signature(set_epoch).parameters:
                set_epoch(self.epoch, start=start)
                self.batch = start
            elif set_epoch:
                set_epoch(self.epoch)
        return loader

    def end_epoch(self) -> None:
        if self.batch == 0:
            raise InputError(
                "the training loader gave no batches; is it empty, or is drop_last dropping all?"
            )
        self.epoch, self.batch = self.epoch + 1, 0

    def record(self, metrics: Metrics) -> None:
        """Add a row to the history, with the mean training loss since the row before."""
        row = {"step": self.step, "epoch": self.epoch, "seconds": self.seconds}
        row |= {
            "learning_rate": self.learning_rate,
            "train_loss": fmean(self.losses[self._recorded_step :]),
        }
        self.history.append(row | {name: float(value) for name, value in metrics.items()})


@dataclass
class Budget:
    """The totals at which `fit` ends: whichever is reached first."""

    epochs: int | None = None
    steps: int | None = None
    minutes: float | None = None
    validations: int | None = None
    batches_per_epoch: float = math.inf
    _parts_seen: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "steps", "minutes", "validations"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be a number above 0, not {value}")

    @classmethod
    def for_fit(
        cls,
        progress: Progress,
        loader: Any,
        epochs: int | None,
        steps: int | None,
        minutes: float | None,
        validations: int | None,
    ) -> "Budget":
        budget = cls(epochs, steps, minutes, validations, _length(loader) or math.inf)
        if not budget.is_set:
            raise InputError("fit needs a budget: give epochs, steps or minutes")
        if budget.spent(progress) >= 1:
            warnings.warn(
                f"nothing to train: budgets are totals, and {progress.step} steps ({progress.epoch} epochs, "
                f"{progress.seconds / 60:.1f} minutes) are done already",
                stacklevel=3,
            )
        budget.validation_due(progress)  # parts spent by earlier calls have had theirs
        return budget

    @property
    def is_set(self) -> bool:
        return bool(self.epochs or self.steps or self.minutes)

    def spent(self, progress: Progress) -> float:
        """The share used so far: 0 at the start, 1 at the end."""
        # An epoch counts as whole only once its loader has run out.
        epochs = progress.epoch + min(progress.batch / self.batches_per_epoch, 1 - 1e-9)
        used = [(epochs, self.epochs), (progress.step, self.steps), (progress.seconds / 60, self.minutes)]
        return max((done / total for done, total in used if total), default=0.0)

    def validation_due(self, progress: Progress) -> bool:
        """True once for each of `validations` equal parts of the budget, when it has been spent."""
        parts = int(min(self.spent(progress), 1.0) * (self.validations or 0) + 1e-12)
        due, self._parts_seen = parts > self._parts_seen, parts
        return due


def _length(loader: Any) -> int | None:
    try:
        return len(loader)
    except TypeError:  # a stream, or a DataLoader over one
        return None
