"""Where a model runs, and in how many bits.

In mixed precision the model multiplies in 16 bits, while weights, features and losses stay float32.
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn

from helpers.errors import InputError
from helpers.tensors import map_tensors

PRECISIONS = ("float32", "bfloat16", "float16")


@contextmanager
def computing_in(precision: str, model: nn.Module) -> Iterator[None]:
    """Autocast, with the model's outputs made float32 again before any loss sees them."""
    device = next(model.parameters()).device.type
    with torch.autocast(device, getattr(torch, precision)), ExitStack() as hooks, ExitStack() as pause:

        def in_float32(_layer: nn.Module, *inputs: Any) -> Any:
            pause.enter_context(torch.autocast(device, enabled=False))
            return widen(inputs)

        hooks.enter_context(model.register_forward_hook(lambda _model, _inputs, outputs: widen(outputs)))
        # Asked for bfloat16, cuDNN's recurrent layers take float16, whose small gradients need a loss scale.
        for layer in model.modules():
            if precision == "bfloat16" and isinstance(layer, nn.RNNBase):
                hooks.enter_context(layer.register_forward_pre_hook(in_float32, with_kwargs=True))
                hooks.enter_context(layer.register_forward_hook(lambda *_: pause.close()))
        yield


def widen(values: Any) -> Any:
    return map_tensors(lambda tensor: tensor.float() if tensor.is_floating_point() else tensor, values)


def check_precision(precision: str, device: torch.device) -> str:
    if precision not in PRECISIONS:
        raise InputError(f"precision must be {' or '.join(map(repr, PRECISIONS))}, not {precision!r}")
    needs_bfloat16 = precision == "bfloat16" and device.type == "cuda"
    if needs_bfloat16 and not torch.cuda.is_bf16_supported(including_emulation=False):
        raise InputError("this GPU can only imitate bfloat16, slowly; use float16")
    return precision


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """CUDA if there is one, else the CPU. Apple's "mps" is opt-in: recurrent models can be slower there."""
    if name is not None and name != "auto":
        return working_device(name)
    try:
        return working_device("cuda" if torch.cuda.is_available() else "cpu")
    except InputError:
        warnings.warn(
            "using the CPU: this PyTorch cannot compute on the GPU, which may be too old for it", stacklevel=2
        )
        return torch.device("cpu")


def working_device(name: str | torch.device) -> torch.device:
    # Under torchrun, each process has a GPU of its own.
    if str(name) == "cuda" and "LOCAL_RANK" in os.environ:
        name = f"cuda:{os.environ['LOCAL_RANK']}"
    try:
        device = torch.device(name)
        torch.ones(1, device=device).sin().item()  # memory alone can be had on a GPU that runs no kernel
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"PyTorch cannot use device {str(name)!r} here; try 'cpu', 'cuda' or 'mps'"
        ) from error
    if device.type == "cuda" and "LOCAL_RANK" in os.environ:
        torch.cuda.set_device(device)
    return device


def to_device(batch: Any, device: torch.device) -> Any:
    """`batch` with every tensor in it on `device`."""
    return map_tensors(lambda tensor: tensor.to(device, non_blocking=device.type == "cuda"), batch)
