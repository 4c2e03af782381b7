"""Saving a training run, and taking it up again."""

import dataclasses
import itertools
import time
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from helpers.errors import InputError
from helpers.files import PathLike, remove_abandoned
from helpers.settings import short_path
from helpers.training.callbacks import Monitor
from helpers.training.migrations import migrate
from helpers.training.operator import Callback, Operator
from helpers.training.progress import TRAINING_COLUMNS, Progress
from helpers.training.storage import DamagedError, claim, read_versioned, unpacking, write_versioned

FORMAT = "malsori-checkpoint"
VERSION = 1
LAST, PREVIOUS = "last.pt", "previous.pt"
SCALER_KEYS = {"value": "scale", "steady_steps": "_growth_tracker"}  # as stored, and as GradScaler has them


class Checkpoints(Callback):
    """Keeps last.pt in `folder`, the one before as previous.pt, and best.pt by `monitor` unless that is None.

    `extra` is stored beside the weights, and may hold tensors and plain Python values.
    """

    leader_only = True

    def __init__(
        self,
        folder: PathLike,
        monitor: str | None = "loss",
        *,
        mode: str | None = None,
        every_seconds: float = 30.0,
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        folder = Path(folder).expanduser()
        self.last, self.previous, self.best = folder / LAST, folder / PREVIOUS, folder / "best.pt"
        self.monitor = None if monitor is None else Monitor(monitor, mode)
        self.every_seconds, self.extra = every_seconds, plain(extra or {})
        self._saved_at, self._last_is_whole = time.monotonic(), False
        self._lock = ExitStack()

    def on_fit_begin(self, operator: Operator) -> None:
        self._lock.enter_context(claim(self.last.parent, ".checkpoints.lock"))
        self._saved_at, self._last_is_whole = time.monotonic(), False
        remove_abandoned(self.last.parent)
        files = (self.last, self.previous, self.best)
        if operator.progress.step == 0 and any(file.exists() for file in files):
            set_aside(*files)

    def on_step(self, operator: Operator) -> None:
        if operator.progress.step and time.monotonic() - self._saved_at >= self.every_seconds:
            self._save_last(operator)

    def on_validation(self, operator: Operator) -> None:
        self._save_last(operator)
        history = operator.progress.history
        validated = set(history[-1]) - set(TRAINING_COLUMNS)
        if self.monitor is None or (self.monitor.name not in history[-1] and not validated):
            return
        if self.monitor.is_best(history):
            save_checkpoint(self.best, operator, self.extra)

    def on_fit_end(self, operator: Operator) -> None:
        if operator.progress.step:
            self._save_last(operator)

    def close(self) -> None:
        self._lock.close()

    def _save_last(self, operator: Operator) -> None:
        # A damaged last.pt must not take the place of the previous one, which may be the only good copy.
        keep_as = self.previous if self._last_is_whole or is_whole(self.last) else None
        write_versioned(self.last, FORMAT, VERSION, snapshot(operator, self.extra), keep_as)
        self._saved_at, self._last_is_whole = time.monotonic(), True


def is_whole(path: Path) -> bool:
    try:
        read_versioned(path, FORMAT, VERSION)
    except InputError:
        return False
    return True


def set_aside(*paths: Path) -> None:
    """Move an earlier run's checkpoints to a subfolder, so that a new run neither erases nor uses them."""
    folders = (paths[0].parent / f"earlier-{number}" for number in itertools.count(1))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir()
    for path in paths:
        if path.exists():
            path.rename(folder / path.name)
    print(f"a new run begins; the checkpoints that were here are now in {short_path(folder)}", flush=True)


def plain(value: Any) -> Any:
    """`value` without NumPy's scalars. Whatever else a safe load would refuse is an error now."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if value is None or type(value) in (bool, int, float, str, bytes) or isinstance(value, torch.Tensor):
        return value
    raise InputError(f"a checkpoint holds only tensors and plain values, not a {type(value).__name__}")


def save_checkpoint(path: PathLike, operator: Operator, extra: Mapping[str, Any] | None = None) -> None:
    """Write all that resuming needs. The file at `path` is replaced only once the new one is whole."""
    if operator.strategy.is_rank_zero:
        write_versioned(Path(path).expanduser(), FORMAT, VERSION, snapshot(operator, extra))


def snapshot(operator: Operator, extra: Mapping[str, Any] | None) -> dict[str, Any]:
    on_gpu, scaler = operator.device.type == "cuda", operator.strategy.scaler.state_dict()
    return {
        "model": operator.model.state_dict(),
        "optimizer": plain(operator.optimizer.state_dict()),
        "optimizer_name": type(operator.optimizer).__name__,
        "progress": dataclasses.asdict(operator.progress),
        "random": torch.get_rng_state(),
        "cuda_random": torch.cuda.get_rng_state(operator.device) if on_gpu else None,
        "loss_scale": {name: scaler[key] for name, key in SCALER_KEYS.items() if scaler},
        "extra": plain(extra or {}),
    }


def read_checkpoint(path: PathLike) -> dict[str, Any]:
    """A checkpoint's contents, on the CPU. No code in the file is run.

    For a last.pt that is damaged or missing, those of the previous.pt beside it, with a warning.
    """
    path = Path(path).expanduser()
    try:
        return migrate(read_versioned(path, FORMAT, VERSION))
    except DamagedError:
        previous = path.parent / PREVIOUS
        if path.name != LAST or not is_whole(previous):
            raise
    contents = migrate(read_versioned(previous, FORMAT, VERSION))
    with unpacking(previous):
        step, fault = len(contents["progress"]["losses"]), "damaged" if path.exists() else "missing"
    warnings.warn(f"{short_path(path)} is {fault}; using {PREVIOUS}, from step {step}", stacklevel=2)
    return contents


def restore_checkpoint(path: PathLike, operator: Operator) -> dict[str, Any]:
    """Put `operator` back where the checkpoint was made, and return the checkpoint's `extra`."""
    contents = operator.strategy.on_rank_zero(lambda: read_checkpoint(path))
    with unpacking(path):
        return restore(contents, operator, path)


def restore(contents: Mapping[str, Any], operator: Operator, path: PathLike) -> dict[str, Any]:
    check_weights_fit(operator.model, contents["model"], path)
    if contents["optimizer_name"] != (name := type(operator.optimizer).__name__):
        raise InputError(f"{path} was trained with {contents['optimizer_name']}, not {name}")
    operator.optimizer.load_state_dict(contents["optimizer"])
    operator.model.load_state_dict(contents["model"])
    operator.progress = Progress(**contents["progress"])
    scaler, stored = operator.strategy.scaler, contents.get("loss_scale", {})
    scaler.load_state_dict(scaler.state_dict() | {SCALER_KEYS[name]: stored[name] for name in stored})
    torch.set_rng_state(contents["random"])
    if operator.device.type == "cuda" and contents["cuda_random"] is not None:
        torch.cuda.set_rng_state(contents["cuda_random"], operator.device)
    return contents["extra"]


def check_weights_fit(model: nn.Module, weights: Mapping[str, torch.Tensor], path: PathLike) -> None:
    """Name the first difference. PyTorch would load half the weights first, or lose a table silently."""
    own = model.state_dict(keep_vars=True)
    first_name: dict[int, str] = {}
    for name in [*own, *weights]:
        here, there = (tuple(side[name].shape) if name in side else "missing" for side in (own, weights))
        if here != there:
            raise InputError(f"{path} is of another model: {name} is {there} there, and {here} here")
        twin = first_name.setdefault(id(own[name]), name)
        if twin != name and not torch.equal(weights[twin], weights[name]):
            raise InputError(
                f"{path} is of another model: {twin} and {name} differ there, and are shared here"
            )
