"""Checks for chapter 14, Natural speech."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from helpers.exercises.hints import as_number, as_tensor, close, require


def exercise_1(widen: Callable[[Tensor, float], Any]) -> None:
    """Stretch an F0 contour about its mean."""
    for middle, spread in ((1.5, 0.3), (0.8, 0.45)):
        pitch = middle + 0.15 * torch.randn(200)
        got = as_tensor(widen(pitch.clone(), spread), pitch.shape).float()
        seen = f"The mean was {pitch.mean():.2f} octaves, and is now {got.mean():.2f}."
        require(close(got.mean(), pitch.mean(), 1e-3), f"{seen} Stretch the contour about its middle.")
        require(
            close(got.std(), spread, 5e-3), f"The standard deviation is {got.std():.2f}, and not {spread}."
        )
        require(torch.corrcoef(torch.stack([got, pitch]))[0, 1] > 0.999, "The contour must keep its shape.")


def exercise_2(velocity_towards: Callable[[Tensor, Tensor, float], Any]) -> None:
    """On a straight line from noise to a reading, the velocity is their difference."""
    noise, reading = torch.randn(2, 5, 3)
    for time in (0.0, 0.5, 0.9):
        got = as_tensor(velocity_towards(reading.clone(), noise.lerp(reading, time), time), noise.shape)
        advice = "How much time is left?" if time else "Which way is the reading, and how far?"
        require(close(got, reading - noise, 1e-3), f"Setting out at time {time}, you would miss it. {advice}")


def exercise_3(sample_flow: Callable[[Callable[[Tensor, Any], Tensor], Tensor, int], Any]) -> None:
    """The bug: times that run ahead of the steps."""
    for steps in (4, 7):
        asked: list[tuple[float, float]] = []

        def velocity(point: Tensor, time: Any, asked: list[tuple[float, float]] = asked) -> Tensor:
            asked.append((as_number(point), as_number(time)))
            return torch.ones_like(point)

        end = as_number(sample_flow(velocity, torch.zeros(1), steps))
        require(
            close(end, 1), f"At a velocity of 1, you travel {end:.2f}. The steps must add up to a time of 1."
        )
        for travelled, time in asked:
            seen = f"After travelling for a time of {travelled:.2f}, you ask for the velocity at {time:.2f}."
            require(close(travelled, time), f"{seen} When does each step begin?")
