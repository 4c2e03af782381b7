"""Exercise 13.3 has many right answers: any distance between magnitudes, on any scale and at any size."""

import pytest
import torch

from helpers.exercises.checking import judge

RIGHT = {
    "squared": lambda a, b: (a.abs() - b.abs()).square().mean(),
    "summed power": lambda a, b: (a.abs() ** 2 - b.abs() ** 2).abs().sum(),
    "log": lambda a, b: (a.abs().log() - b.abs().log()).abs().mean(),
    "log with a floor": lambda a, b: ((a.abs() + 1e-5).log() - (b.abs() + 1e-5).log()).abs().mean(),
    "log1p": lambda a, b: (a.abs().log1p() - b.abs().log1p()).abs().mean(),
    "log-spectral distance": lambda a, b: (20 * (a.abs() / b.abs()).log10()).square().mean().sqrt(),
    "compressed": lambda a, b: (a.abs() ** 0.3 - b.abs() ** 0.3).square().mean(),
    "spectral convergence": lambda a, b: (a.abs() - b.abs()).norm() / b.abs().norm(),
    "Poisson": lambda a, b: (a.abs() - b.abs() * a.abs().log()).mean(),
}
WRONG = {
    "complex, squared": (lambda a, b: (a - b).abs().square().mean(), "complex number"),
    "complex, in logs": (lambda a, b: (a - b).abs().log1p().mean(), "complex number"),
    "complex logarithms": (lambda a, b: (a.log() - b.log()).abs().mean(), "complex number"),
    "real parts": (lambda a, b: (a.real.abs() - b.real.abs()).abs().mean(), "complex number"),
    "signed logs": (lambda a, b: (a.abs().log() - b.abs().log()).mean(), "cancel"),
    "signed the other way": (lambda a, b: (b.abs() - a.abs()).mean(), "cancel"),
    "totals": (lambda a, b: (a.abs().mean() - b.abs().mean()).abs(), "cancel"),
    "not a number": (lambda a, b: (a.real.log() - b.real.log()).abs().mean(), "not a number"),
}


def verdict(distance, size):
    def spectrum(sound):
        return torch.stft(sound, size, window=torch.hann_window(size), return_complex=True)

    return judge("13.3", lambda made, target: distance(spectrum(made), spectrum(target)))


@pytest.mark.parametrize("name", RIGHT)
def test_any_distance_between_magnitudes_is_right(name):
    assert [verdict(RIGHT[name], size).status for size in (128, 512, 2048)] == ["correct"] * 3


@pytest.mark.parametrize("name", WRONG)
def test_a_loss_that_hears_phase_or_lets_errors_cancel_is_told_which(name):
    distance, cause = WRONG[name]
    status, message = verdict(distance, 512)
    assert status == "wrong" and cause in message
