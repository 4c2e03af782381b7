"""Checks for chapter 11, Your own voice."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from helpers.exercises.hints import as_number, as_tensor, close, require
from helpers.models.duration.monotonic import monotonic_alignment


def exercise_1(best_total: Callable[[Tensor], Any]) -> None:
    """The score of the best monotonic path."""
    cases = [
        ([[1, 0], [2, 0], [0, 3]], "Add up one score for each frame."),
        ([[-5, 0], [-1, -2], [-9, 0]], "The path must start in the first sound, however badly that fits."),
        ([[0, -1], [0, -1], [0, -7]], "The path must end in the last sound, however badly that fits."),
        ([[0, -9, -9], [0, -4, 0], [-9, -5, 0], [-9, -9, 0]], "The path may not jump over a sound."),
        ([[0, -9], [-1, 0], [0, -9], [-9, 0]], "The move that looks best now may cost more later."),
        (torch.randn(60, 12).tolist(), "Each cell takes the better of the two cells that lead to it."),
    ]
    for table, advice in cases:
        scores = torch.tensor(table, dtype=torch.float32)
        frames, sounds = scores.shape
        durations = monotonic_alignment(scores[None], torch.tensor([frames]), torch.tensor([sounds]))[0]
        wanted = scores[torch.arange(frames), torch.arange(sounds).repeat_interleave(durations)].sum()
        got = as_number(best_total(scores))
        seen = table if frames < 9 else f"{frames} frames and {sounds} sounds"
        require(close(got, wanted, 1e-3), f"For {seen}, you give {got:g}. {advice}")


def exercise_2(overall_cer: Callable[[list[int], list[int]], Any]) -> None:
    """All capped errors over all characters."""
    cases = [
        ([1, 3], [10, 10], "Give a share from 0 to 1: errors over characters."),
        ([1, 0], [2, 18], "A short sentence should count for less than a long one."),
        ([50, 1], [5, 15], "No sentence may have more errors than it has characters."),
        ([0, 9, 2], [7, 4, 12], "Cap each sentence by itself, before you add them up."),
    ]
    for edits, lengths, advice in cases:
        wanted = sum(map(min, edits, lengths)) / sum(lengths)
        got = as_number(overall_cer(list(edits), list(lengths)))
        require(close(got, wanted), f"For edits {edits} and lengths {lengths}, you give {got:g}. {advice}")


def exercise_3(whole_frames: Callable[[Tensor, float], Any]) -> None:
    """The bug: rounding each duration by itself."""
    for durations, speed in ((torch.full((22,), 3.0), 1.1), (1 + 3 * torch.rand(40), 0.8)):
        got = as_tensor(whole_frames(durations.clone(), speed), durations.shape)
        require(close(got, got.float().round()), "Every state needs a whole number of frames.")
        ends = (durations / speed).cumsum(dim=0)
        require(
            abs(got.sum() - ends[-1]) <= 1,
            f"{durations.sum():.0f} frames at speed {speed} should last {ends[-1]:.0f}, and yours last "
            f"{int(got.sum())}. Each small error is harmless. What happens to them along the sentence?",
        )
        require(
            close(got.cumsum(dim=0), ends, 1.0),
            "The total is right, but in the middle of the sentence the states end more than a frame "
            "from where they should. Keep every boundary close, not just the last.",
        )
