"""Checks for chapter 10, Training Tacotron."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from helpers.exercises.hints import as_number, as_tensor, close, require
from helpers.models.tacotron.model import Tacotron


def _peaking_at(peaks: list[int], symbols: int) -> Tensor:
    """A blurred (steps, symbols) attention with these peaks."""
    return (2 * one_hot(torch.tensor(peaks), symbols) + torch.rand(len(peaks), symbols)).softmax(dim=1)


def exercise_1(steps_back: Callable[[Tensor], Any]) -> None:
    """Steps at which attention is going over old ground."""
    cases = [
        ([0, 0, 1, 2, 2, 3, 5], 0, "To stay on a symbol, or to skip one, is not to go back."),
        ([0, 1, 2, 1, 2, 3], 1, "Find the peak of each step, which is a row."),
        ([0, 2, 4, 1, 2, 3, 4, 5], 3, "After a jump back, the peak climbs again but is still on old ground."),
        ([4, 0, 0, 5, 2], 3, "Compare each peak with the furthest so far."),
    ]
    for peaks, wanted, advice in cases:
        got = as_number(steps_back(_peaking_at(peaks, 6)))
        require(got == wanted, f"For peaks at the symbols {peaks}, you count {got:g}. {advice}")


def exercise_2(durations: Callable[[Tensor, int], Any]) -> None:
    """Frames for each symbol, read off the attention."""
    for peaks, symbols, r in (([0, 0, 1, 2, 2, 2], 3, 5), ([0, 2, 2, 3], 4, 2), ([0, 1, 1, 2], 5, 3)):
        wanted = r * one_hot(torch.tensor(peaks), symbols).sum(dim=0)
        got = as_tensor(durations(_peaking_at(peaks, symbols), r))
        seen = f"For {symbols} symbols, r = {r} and peaks at {peaks}, you give {got.tolist()}."
        require(got.shape == (symbols,), f"{seen} Every symbol needs a number, even one never looked at.")
        require(not close(r * got, wanted), f"{seen} Those are steps. How many frames does a step make?")
        require(close(got, wanted), f"{seen} A step's frames all go to the one symbol where it peaks.")


def exercise_3(speak: Callable[[Tacotron, list[int]], Any]) -> None:
    """The bug: speaking in training mode."""
    model, ids = Tacotron(), [13, 21, 45, 1]
    with torch.no_grad():
        wanted = deepcopy(model).eval().generate(torch.tensor([ids]), torch.tensor([len(ids)])).mels[0]
    first, second = (as_tensor(speak(deepcopy(model), list(ids))) for _ in range(2))
    require(
        close(first, second),
        "The same model, given the same text twice, made two different spectrograms. What in it is random?",
    )
    require(
        first.shape[1:] == wanted.shape[1:],
        f"Return the mel as (frames, n_mels), not as {tuple(first.shape)}.",
    )
    require(
        close(first, wanted),
        "It now repeats itself, but is still not the model's proper output. Which layers behave "
        "differently in training, and how are they told that it is over?",
    )
