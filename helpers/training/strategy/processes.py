"""The processes that train one model together. Without torchrun there is one, and nothing to tell it."""

import atexit
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from statistics import fmean
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn

from helpers.errors import InputError

Value = TypeVar("Value")

STORE_VARIABLE = "MALSORI_STORE"  # names a file through which processes meet, where torchrun cannot run
PATIENCE = timedelta(hours=12)  # the others wait while rank 0 prepares a corpus; a death is seen at once


class Processes:
    """Joins the processes that were started with this one. Rank 0 keeps the time and writes the files.

    Each method waits for the others, so all processes must call the same ones in the same order.
    """

    def __init__(self) -> None:
        if not in_group() and "RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1:
            start_process_group()
        self.rank, self.world_size = (dist.get_rank(), dist.get_world_size()) if in_group() else (0, 1)
        self.is_rank_zero = self.rank == 0
        self._group = cpu_group(dist.group.WORLD) if self.world_size > 1 else None
        self._parameters: list[nn.Parameter] = []

    def gather(self, value: Value) -> list[Value]:
        """Every process's `value`, by rank."""
        values = [value] * self.world_size
        if self.world_size > 1:
            with explaining_disconnects():
                dist.all_gather_object(values, value, group=self._group)
        return values

    def on_rank_zero(self, function: Callable[[], Value]) -> Value:
        """Call `function` on rank 0 alone. All get its result, or raise its complaint."""
        result: Any = None
        try:
            result = function() if self.is_rank_zero else None
        except (InputError, OSError) as error:
            result = error
        if isinstance(result := self.gather(result)[0], Exception):
            raise result
        return result

    def mean(self, metrics: dict[str, float]) -> dict[str, float]:
        """Each metric's mean over the processes."""
        by_rank = self.gather({name: float(value) for name, value in metrics.items()})
        return {name: fmean(each[name] for each in by_rank) for name in metrics}

    def broadcast(self, tensors: Iterable[Tensor]) -> None:
        """Overwrite each tensor with rank 0's."""
        for tensor in tensors if self.world_size > 1 else ():
            with explaining_disconnects():
                dist.broadcast(tensor.detach(), src=0)

    def shard(self, loader: Iterable[Any]) -> Iterable[Any]:
        """`loader`, with its sampler told to yield only this process's shard of each batch, if it can."""
        set_part = getattr(getattr(loader, "batch_sampler", None), "set_part", None)
        if set_part and self.world_size > 1:
            set_part(self.rank, self.world_size)
        return loader

    def start_alike(self, *parts: Any) -> None:
        """Give all processes rank 0's weights: before the first step, and if a layer is swapped."""
        if self.world_size > 1:
            modules = nn.ModuleList(part for part in parts if isinstance(part, nn.Module))
            if list(map(id, modules.parameters())) != list(map(id, self._parameters)):
                self._parameters = list(modules.parameters())
                self.broadcast([*self._parameters, *modules.buffers()])

    def sum_gradients(self) -> None:
        """Replace each gradient with its sum over the processes, in one message."""
        if self.world_size == 1:
            return
        has_gradient = zip(*self.gather([each.grad is not None for each in self._parameters]), strict=True)
        used = [each for each, by_rank in zip(self._parameters, has_gradient, strict=True) if any(by_rank)]
        flat = torch.cat(
            [(torch.zeros_like(each) if each.grad is None else each.grad).flatten() for each in used]
        )
        with explaining_disconnects():
            dist.all_reduce(flat)
        for each, total in zip(used, flat.split([each.numel() for each in used]), strict=True):
            each.grad = total.view_as(each).to(each.dtype)


def in_group() -> bool:
    return dist.is_available() and dist.is_initialized()


def is_rank_zero() -> bool:
    """Whether this process is the one that writes. It never waits for the others."""
    return not in_group() or dist.get_rank() == 0


def start_process_group() -> None:
    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    file = os.environ.get(STORE_VARIABLE)
    if file is None and not {"MASTER_ADDR", "MASTER_PORT"} <= os.environ.keys():
        raise InputError(
            f"RANK and WORLD_SIZE are set, but the processes cannot find each other: "
            f"start them with torchrun, or set {STORE_VARIABLE} to a new file's path"
        )
    has_nccl = torch.cuda.is_available() and dist.is_nccl_available()
    store = None if file is None else dist.FileStore(file, size)
    dist.init_process_group(
        "cpu:gloo,cuda:nccl" if has_nccl else "gloo", store=store, rank=rank, world_size=size
    )
    atexit.register(leave)


def leave() -> None:
    cpu_group.cache_clear()
    if dist.is_initialized():
        dist.destroy_process_group()


@cache
def cpu_group(_world: Any) -> Any:
    """Tensors go by the default group. Python objects have this one, which works on any hardware."""
    return dist.new_group(backend="gloo", timeout=PATIENCE)


@contextmanager
def explaining_disconnects() -> Iterator[None]:
    """Put a broken connection, which gloo reports as a RuntimeError, into plain words."""
    try:
        yield
    except RuntimeError as error:
        if "gloo" not in str(error).lower():
            raise
        raise ConnectionError(
            "another process of this run has stopped; start them all again to resume"
        ) from error
