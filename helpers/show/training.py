"""Learning curves, drawn afterwards or while training goes on."""

import time
from collections.abc import Sequence
from typing import cast

import numpy as np
from IPython.display import DisplayHandle, Image, display
from matplotlib.axes import Axes

from helpers.models.acoustic import AcousticModel
from helpers.show.plots import attention, spectrogram
from helpers.show.style import BLUE, ORANGE, WIDTH, panels
from helpers.training.operator import Callback, Operator
from helpers.training.progress import Metrics

_LABELS = {"bleu": "BLEU", "chrf": "chrF", "loss": "held-out loss", "train_loss": "training loss"}


def curves(histories: Sequence[Metrics] | dict[str, Sequence[Metrics]], *metrics: str) -> None:
    """Plot metrics against steps, for one history or for a dict of named ones."""
    named = histories if isinstance(histories, dict) else {"": histories}
    metrics = metrics or ("loss",)
    with panels(len(metrics), (min(WIDTH, 4.5 * len(metrics)), 2.8)) as axes:
        for ax, metric in zip(axes, metrics, strict=True):
            for name, history in named.items():
                _plot_metric(ax, history, metric, name)
        if any(named):
            ax.figure.legend(axes[0].lines, named, loc="outside upper center", ncols=min(len(named), 4))


class LiveCurves(Callback):
    """One figure, redrawn as training goes: the loss, the named metrics and, for a voice, an attempt."""

    leader_only = True

    def __init__(self, *metrics: str, every_seconds: float = 15.0) -> None:
        self.metrics, self.every_seconds = metrics, every_seconds
        self._handle: DisplayHandle | None = None
        self._drawn_at = time.monotonic()

    def on_fit_begin(self, operator: Operator) -> None:
        self._handle, self._drawn_at = None, time.monotonic()

    def on_step(self, operator: Operator) -> None:
        if time.monotonic() - self._drawn_at >= self.every_seconds:
            self._draw(operator)

    def on_validation(self, operator: Operator) -> None:
        if time.monotonic() - self._drawn_at >= 2:  # drawing must not take longer than a tiny epoch
            self._draw(operator)

    def on_fit_end(self, operator: Operator) -> None:
        self._draw(operator)

    def _draw(self, operator: Operator) -> None:
        attempts, progress = getattr(operator.task, "attempts", None), operator.progress
        count = 1 + len(self.metrics) + bool(attempts)
        with panels(count, (min(WIDTH, 4.5 * count), 2.8), self._show) as (loss_ax, *axes):
            _plot_losses(loss_ax, progress.losses, progress.history)
            loss_ax.set_title(f"step {progress.step}, {progress.seconds:.0f} s")
            for ax, metric in zip(axes, self.metrics, strict=False):
                _plot_metric(ax, progress.history, metric)
            if attempts and (attempt := attempts[len(attempts) // 2]).attention is not None:
                attention(attempt.attention, title="free-running alignment", ax=axes[-1])
            elif attempts:
                hparams = cast(AcousticModel, operator.model).hparams
                spectrogram(attempt.mel, hparams, "free-running speech", axes[-1])

    def _show(self, png: bytes) -> None:
        if self._handle is None:
            self._handle = display(Image(png), display_id=True)
        else:
            self._handle.update(Image(png))
        self._drawn_at = time.monotonic()


def _plot_losses(ax: Axes, losses: Sequence[float], history: Sequence[Metrics]) -> None:
    ends = np.unique(np.linspace(0, len(losses), 100).astype(int))  # at most 100 points, each a mean
    means = [np.mean(losses[start:end]) for start, end in zip(ends, ends[1:], strict=False)]
    ax.plot(ends[1:], means, color=BLUE, label="training")
    if held_out := {row["step"]: row["loss"] for row in history if "loss" in row}:
        ax.plot(list(held_out), list(held_out.values()), "o", color=ORANGE, label="held out")
    ax.set(xlabel="step", ylabel="loss", yscale="log" if means and min(means) > 0 else "linear")
    ax.legend()


def _plot_metric(ax: Axes, history: Sequence[Metrics], metric: str, label: str = "") -> None:
    rows = [row for row in history if metric in row]
    ax.plot([row["step"] for row in rows], [row[metric] for row in rows], "o-", markersize=4, label=label)
    ax.set(xlabel="step", ylabel=_LABELS.get(metric, metric.replace("_", " ")))
    ax.grid(True)
