"""Checks for chapter 13, A vocoder that learns."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from helpers.exercises.hints import as_number, as_tensor, close, require

SAMPLES = 64000  # so that the frames at the two ends, which a delay does change, count for little
NEXT_TO_NOTHING = 0.25  # as a share of what a much too quiet sound costs


def exercise_1(glide: Callable[[Tensor, int], Any]) -> None:
    """A sine whose cycles are the running sum of the pitch."""
    cases = [
        (100, 100, 8000, "One cycle is 2π, and each sample is 1 / rate of a second."),
        (100, 200, 8000, "A new pitch must not change the cycles that have already passed."),
        (400, 240, 16000, "Use the rate that you are given."),
    ]
    for start, end, rate, advice in cases:
        tone = as_tensor(glide(torch.linspace(start, end, rate), rate), (rate,))
        found, wanted = int(((tone[:-1] < 0) & (tone[1:] >= 0)).sum()), (start + end) // 2
        seen = f"A second from {start} to {end} Hz should hold {wanted} cycles, and yours has {found}."
        require(abs(found - wanted) <= 1, f"{seen} {advice}")
        require(
            close(tone.square().mean(), 0.5, 0.02), "The cycles are right. Make them a sine from -1 to 1."
        )


def exercise_2(mix: Callable[[Tensor, Tensor, float], Any]) -> None:
    """Amplitudes are the square roots of shares of power."""
    periodic, noise = torch.tensor([1.0, -1, 1, -1]), torch.tensor([1.0, 1, -1, -1])
    for share in (1.0, 0.0, 0.5, 0.2):
        mixed = as_tensor(mix(periodic.clone(), noise.clone(), share), (4,))
        powers = [float((mixed * each).mean() ** 2) for each in (periodic, noise)]
        advice = "A power is an amplitude squared." if 0 < share < 1 else "The share is the periodic part's."
        seen = f"the periodic part has a power of {powers[0]:.2f} and the noise {powers[1]:.2f}."
        require(close(powers, [share, 1 - share]), f"With a share of {share}, {seen} {advice}")


def exercise_3(spectral_loss: Callable[[Tensor, Tensor], Any]) -> None:
    """The bug: subtracting complex spectra. Any distance between magnitudes passes, on any scale."""
    # Noise, louder in the low bins. A pure tone would leave bins empty, where a logarithm magnifies rounding.
    white = 0.1 * torch.randn(SAMPLES)
    target = white + 0.8 * white.roll(1)
    attempts = {
        "same": target,
        "late": target.roll(1),  # which turns the phases of most bins, and leaves their magnitudes
        "quiet": target / 4,
        "loud": target * 4,
        "mirrored": target * (-1) ** torch.arange(SAMPLES),  # low bins for high, at the same total
    }
    costs = {name: as_number(spectral_loss(each.clone(), target.clone())) for name, each in attempts.items()}
    require(all(map(math.isfinite, costs.values())), "The loss is infinite, or not a number.")
    late, quiet, loud, mirrored = (costs[name] - costs["same"] for name in list(attempts)[1:])
    require(
        quiet > 0 and loud > 0 and mirrored > NEXT_TO_NOTHING * quiet,
        "A sound that is too quiet, too loud, or has its power in the wrong bins must cost something. "
        "Errors in opposite directions must not cancel, or count as a gain.",
    )
    require(
        abs(late) < NEXT_TO_NOTHING * quiet,
        f"The same sound one sample late costs {late:.3g}, and at a quarter of its amplitude it "
        f"costs {quiet:.3g}. What does a complex number hold besides how loud a bin is?",
    )
