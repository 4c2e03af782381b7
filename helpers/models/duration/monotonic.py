"""Monotonic alignment search (Kim et al., 2020): the best way to share frames among states, in order."""

import numpy as np
import torch
from torch import Tensor


@torch.no_grad()
def monotonic_alignment(
    scores: Tensor, frames: Tensor, states: Tensor, optional: Tensor | None = None
) -> Tensor:
    """How many frames each state gets on the best path: (batch, frames, states) scores -> (batch, states).

    The path runs from the first state to the last, and from one frame to the next it stays or moves on by
    one. It may also jump a state that is `optional` (batch, states). `frames` and `states` are true lengths.
    """
    grid = scores.float().cpu().numpy()
    batch, most_frames, most_states = grid.shape
    jump_cost = np.full((batch, most_states), -np.inf, dtype=grid.dtype)  # of arriving from two states back
    if optional is not None:
        jump_cost[:, 1:][optional[:, :-1].cpu().numpy()] = 0

    # best[frame, :, 2 + state] is the score of the best path that ends there; the margin is never reached.
    best = np.full((most_frames, batch, 2 + most_states), -np.inf, dtype=grid.dtype)
    best[0, :, 2] = grid[:, 0, 0]
    for frame in range(1, most_frames):
        stay, step, jump = best[frame - 1, :, 2:], best[frame - 1, :, 1:-1], best[frame - 1, :, :-2]
        best[frame, :, 2:] = grid[:, frame] + np.maximum(np.maximum(stay, step), jump + jump_cost)

    rows = zip(frames.tolist(), states.tolist(), strict=True)
    durations = [walk_back(best[:t, row], jump_cost[row], n) for row, (t, n) in enumerate(rows)]
    return torch.from_numpy(np.stack(durations)).to(scores.device)


def walk_back(best: np.ndarray, jump_cost: np.ndarray, states: int) -> np.ndarray:
    """From the last cell of a (frames, 2 + states) table to the first, counting each state's frames."""
    if not np.isfinite(best[-1, 1 + states]):  # too few frames for any path: spread them evenly
        return np.bincount(np.arange(len(best)) * states // len(best), minlength=len(jump_cost))
    path, can_jump = [states - 1], (jump_cost == 0).tolist()
    for before in best[-2::-1]:
        state = path[-1]
        jump, step, stay = before[state : state + 3].tolist()
        if can_jump[state] and jump > max(step, stay):
            path.append(state - 2)
        else:
            path.append(state - 1 if step > stay else state)
    return np.bincount(path, minlength=len(jump_cost))
