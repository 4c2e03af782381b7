"""Logs for TensorBoard: curves, and for a voice its sound and its alignments."""

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from torch import Tensor

from helpers.files import PathLike
from helpers.training.operator import Callback, Operator
from helpers.training.progress import TRAINING_COLUMNS


class TensorBoard(Callback):
    """Logs each step's loss, each validation's metrics, and `examples` held-out sentences of a voice."""

    leader_only = True

    def __init__(self, folder: PathLike, *, examples: int = 3) -> None:
        self.folder, self.examples = Path(folder).expanduser(), examples
        self._writer: Any = None
        self._closing = ExitStack()

    def on_step(self, operator: Operator) -> None:
        progress = operator.progress
        if progress.losses:
            writer = self._open(progress.step)
            writer.add_scalar("training/loss", progress.losses[-1], progress.step)
            writer.add_scalar("training/learning_rate", progress.learning_rate, progress.step)

    def on_validation(self, operator: Operator) -> None:
        step = operator.progress.step
        writer = self._open(step + 1)
        for name, value in operator.progress.history[-1].items():
            if name not in TRAINING_COLUMNS:
                writer.add_scalar(f"held_out/{name}", value, step)
        for number, example in enumerate(operator.task.examples(operator.model, self.examples)):
            writer.add_audio(
                f"sentence_{number}/audio", example.sound.clamp(-1, 1), step, example.sample_rate
            )
            for name, values in example.pictures.items():
                writer.add_image(f"sentence_{number}/{name}", picture(values), step, dataformats="HW")
        writer.flush()

    def close(self) -> None:
        self._writer = None
        self._closing.close()

    def _open(self, first_step: int) -> Any:
        if self._writer is None:
            from torch.utils.tensorboard import SummaryWriter  # slow to import, and most runs keep no logs

            # A failed write is raised again by the next call here, so its thread need not print it too.
            report = threading.excepthook
            threading.excepthook = lambda error: is_tensorboards(error.thread) or report(error)
            self._closing.callback(setattr, threading, "excepthook", report)
            # A killed run has logged steps past its checkpoint. `purge_step` hides them.
            self._writer = self._closing.enter_context(SummaryWriter(str(self.folder), purge_step=first_step))
        return self._writer


def is_tensorboards(thread: object) -> bool:
    return type(thread).__module__.startswith("tensorboard.")


def picture(values: Tensor) -> Tensor:
    """(time, rows) -> (rows, time) from 0 to 1, with the first row at the bottom."""
    values = values.float().nan_to_num().T.flip(0)
    return (values - values.min()) / (values.max() - values.min()).clamp(min=1e-6)
