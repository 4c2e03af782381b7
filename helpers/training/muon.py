"""Muon (Jordan et al., 2024): an optimizer that gets small models further in few steps."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from helpers.errors import InputError


def orthogonalize(matrix: Tensor, steps: int = 5) -> Tensor:
    """Keep a matrix's directions, but bring all its singular values near 1 (Newton-Schulz iteration)."""
    if matrix.size(0) > matrix.size(1):
        return orthogonalize(matrix.T, steps).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(steps):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised, for a model's weight matrices; AdamW for all its other parameters.

    A gradient is usually dominated by a few directions. Orthogonalising gives the others as long a step.
    PyTorch's own Muon computes in bfloat16, which many CPUs only emulate, and takes matrices alone.
    """

    def __init__(self, model: nn.Module, lr: float = 5e-3, weight_decay: float = 0.01) -> None:
        if not isinstance(model, nn.Module):
            raise InputError(
                "this Muon takes the model itself, to tell tables from layers: write Muon(model)"
            )
        tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for each in model.parameters():
            is_matrix = each.ndim == 2 and min(each.shape) > 8 and id(each) not in tables
            (matrices if is_matrix else others).append(each)
        groups = [{"params": matrices, "orthogonal": True}, {"params": others, "orthogonal": False}]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        with torch.enable_grad():
            loss = None if closure is None else closure()
        for group in self.param_groups:
            direction = muon_direction if group["orthogonal"] else adam_direction
            for parameter in group["params"]:
                if parameter.grad is not None:
                    parameter.mul_(1 - group["lr"] * group["weight_decay"])
                    parameter.sub_(direction(parameter.grad, self.state[parameter]), alpha=group["lr"])
        return loss


def muon_direction(gradient: Tensor, state: dict[str, Any], momentum: float = 0.95) -> Tensor:
    if not state:
        state["mean"] = torch.zeros_like(gradient)
    mean = state["mean"].lerp_(gradient, 1 - momentum)
    # Scaled to the size of a typical Adam step, so that one learning rate suits both.
    return orthogonalize(gradient.lerp(mean, momentum)) * (0.2 * max(gradient.shape) ** 0.5)


def adam_direction(
    gradient: Tensor, state: dict[str, Any], betas: tuple[float, float] = (0.9, 0.98)
) -> Tensor:
    if not state:
        state.update(count=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
    state["count"] += 1
    mean = state["mean"].lerp_(gradient, 1 - betas[0]) / (1 - betas[0] ** state["count"])
    square = state["square"].lerp_(gradient.square(), 1 - betas[1]) / (1 - betas[1] ** state["count"])
    return mean / (square.sqrt() + 1e-8)
