"""Checks for chapter 05, DataLoader."""

from collections.abc import Callable
from statistics import mean
from typing import Any

import torch
from torch import Tensor

from helpers.exercises.hints import as_number, as_tensor, close, require
from helpers.masks import length_mask, masked_l1


def exercise_1(wasted_share: Callable[[list[list[int]]], Any]) -> None:
    """The share of an epoch's frames that are padding."""
    for batches in ([[100, 300]], [[100, 110], [300, 320]], [[10, 40, 20], [500], [90, 30]], [[7, 7]]):
        sizes = [len(batch) * max(batch) for batch in batches]
        real = [sum(batch) for batch in batches]
        wanted = 1 - sum(real) / sum(sizes)
        got = as_number(wasted_share([list(batch) for batch in batches]))
        mistakes = (
            (100 * wanted, "That is a percentage. Give a share, from 0 to 1."),
            (1 - wanted, "That is the share of real frames."),
            (sum(sizes) / sum(real) - 1, "Divide by all the frames, the padding among them."),
            (
                mean(1 - frames / size for frames, size in zip(real, sizes, strict=True)),
                "That gives each batch one vote, but a batch with more frames costs more.",
            ),
        )
        hint = next((hint for value, hint in mistakes if close(got, value)), "Each batch has its own width.")
        require(close(got, wanted), f"For {batches} you get {got:.3f}, and not {wanted:.3f}. {hint}")


def exercise_2(mean_frame: Callable[[Tensor, Tensor], Any]) -> None:
    """Each clip's average over its real frames."""
    cases = (
        ([6, 6, 6], 0.0, False, "There is no padding here yet. Average over time, for each clip and band."),
        ([6, 2, 4], 0.0, False, "The padding was counted, so a clip's result depends on its neighbours."),
        ([6, 3, 5], 0.0, True, "A silent pause inside a clip is real, although it looks like padding."),
        ([1, 5, 3], 9.0, False, "Here the padding is not zero, as in a layer's output. It must not count."),
    )
    for counts, filler, has_pause, hint in cases:
        lengths, mels = torch.tensor(counts), 0.1 + torch.rand(3, 6, 80)
        mels[~length_mask(lengths, 6)] = filler
        if has_pause:
            mels[:, 1] = 0
        wanted = torch.stack([mel[:count].mean(dim=0) for mel, count in zip(mels, counts, strict=True)])
        require(close(as_tensor(mean_frame(mels, lengths), (3, 80)), wanted), hint)


def exercise_3(loss: Callable[[Tensor, Tensor, Tensor], Any]) -> None:
    """The bug: a masked sum divided by all positions."""
    for counts, frames, bands in (([4], 8, 80), ([9, 2, 5], 10, 80), ([5, 5], 5, 513)):
        lengths = torch.tensor(counts)
        predicted, target = torch.rand(2, len(counts), frames, bands)
        wanted = float(masked_l1(predicted, target, lengths))
        got = as_number(loss(predicted, target, lengths))
        real_share = sum(counts) / (len(counts) * frames)
        require(
            real_share == 1 or not close(got, wanted * real_share),
            f"A clip scores {wanted:.3f} alone, and {got:.3f} with padding. The padding adds nothing to the "
            "sum. Where else does it count?",
        )
        require(
            not close(got / bands, wanted),
            f"The padding no longer matters, but the loss is {bands} times too large. What else is {bands}?",
        )
        require(
            close(got, wanted),
            f"With lengths {counts} you get {got:.3f}. The mean error of all real values is {wanted:.3f}.",
        )
