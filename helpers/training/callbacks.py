"""Two callbacks that need no files: one stops training early, and one prints its progress."""

import math

from helpers.errors import InputError
from helpers.training.operator import Callback, Operator
from helpers.training.progress import COUNTERS, Metrics


class EarlyStopping(Callback):
    """Stops when `monitor` has not improved for `patience` validations."""

    leader_only = True

    def __init__(self, monitor: str = "loss", *, mode: str | None = None, patience: int = 3) -> None:
        if patience < 1:
            raise InputError(f"patience must be at least 1, not {patience}")
        self.monitor, self.patience = Monitor(monitor, mode), patience

    def on_validation(self, operator: Operator) -> None:
        if self.monitor.rows_since_best(operator.progress.history) >= self.patience:
            operator.stop_reason = f"{self.monitor.name} has not improved for {self.patience} validations"
            print(f"stopped at step {operator.progress.step}: {operator.stop_reason}", flush=True)


class PrintProgress(Callback):
    """Prints a line for each validation: of the named metrics, or else of all."""

    leader_only = True

    def __init__(self, *metrics: str) -> None:
        self.metrics = metrics

    def on_validation(self, operator: Operator) -> None:
        print(describe_row(operator.progress.history[-1], self.metrics), flush=True)


def describe_row(row: Metrics, metrics: tuple[str, ...] = ()) -> str:
    names = metrics or [name for name in row if name not in COUNTERS]
    values = "  ".join(f"{name} {row[name]:.3f}" for name in names if name in row)
    return f"step {row['step']:5.0f}  {row['seconds']:4.0f} s  {values}"


class Monitor:
    """One metric, and which way is better. It reads the history, so a resumed run remembers its best."""

    MODES = {
        "max": ("bleu", "chrf", "exact_match", "stopped", "accuracy"),
        "min": ("loss", "error", "distance_ratio"),
    }

    def __init__(self, name: str, mode: str | None) -> None:
        mode = mode or next((mode for mode, endings in self.MODES.items() if name.endswith(endings)), None)
        if mode not in self.MODES:
            raise InputError(f"to monitor {name!r}, say which way is better: mode='min' or mode='max'")
        self.name, self.sign = name, 1 if mode == "min" else -1

    def is_best(self, history: list[Metrics]) -> bool:
        """Whether the latest row is at least as good as any other."""
        best = history[-1 - min(self.rows_since_best(history), len(history) - 1)]
        return history[-1][self.name] == best.get(self.name)

    def rows_since_best(self, history: list[Metrics]) -> int:
        if self.name not in history[-1]:
            raise InputError(
                f"cannot monitor {self.name!r}: the history has {', '.join(history[-1])} "
                "(was there a validation loader?)"
            )
        costs = [self.sign * row.get(self.name, math.nan) for row in history]
        known = [(cost, index) for index, cost in enumerate(costs) if not math.isnan(cost)]
        return len(history) - 1 - min(known)[1] if known else len(history)
