"""From magnitudes back to sound."""

import torch
from torch import Tensor

from helpers.audio.backends import Backend, absolute

MOMENTUM = 0.92  # for matching a mel: below Griffin-Lim's, since it starts near its goal


def griffin_lim(
    magnitude: Tensor, backend: Backend, iterations: int, seed: int = 0, momentum: float = 0.99
) -> Tensor:
    """Find a sound whose spectrogram is close to `magnitude`: (frames, bins) -> (samples,)."""
    generator = torch.Generator().manual_seed(seed)
    phase = 2 * torch.pi * torch.rand(magnitude.shape, generator=generator)
    spectrum = previous = torch.polar(magnitude, phase)
    for _ in range(iterations):
        rebuilt = backend.stft(backend.inverse_stft(spectrum))
        # Going on in the direction of the last change takes far fewer rounds to arrive.
        # Only the phase of rebuilt + momentum * (rebuilt - previous) is wanted, and this has the same.
        ahead = rebuilt.sub(previous, alpha=momentum / (1 + momentum))
        spectrum, previous = ahead.mul_(magnitude / absolute(ahead).clamp_(min=1e-20)), rebuilt
    return backend.inverse_stft(spectrum)


def sharpen(magnitude: Tensor, power: float) -> Tensor:
    """Raise the peaks above the valleys between them, and keep the total energy."""
    sharpened = (magnitude / magnitude.max()) ** power
    return sharpened * (magnitude.norm() / sharpened.norm())


def match_mel(
    audio: Tensor, mel: Tensor, backend: Backend, rounds: int, momentum: float = MOMENTUM
) -> Tensor:
    """Turn each band of `audio` up or down until its magnitudes are `mel`, (frames, n_mels).

    Griffin-Lim with a head start: the harmonics within a band, and the phases, begin as those of `audio`.
    """
    filters = backend.mel_filters
    to_bins = (filters / filters.sum(dim=1, keepdim=True).clamp(min=1e-9)).T
    previous = backend.stft(audio)
    for _ in range(rounds):
        spectrum = backend.stft(audio)
        ahead, previous = spectrum.sub(previous, alpha=momentum / (1 + momentum)), spectrum
        audio = backend.inverse_stft(ahead.mul_(mel / (absolute(ahead) @ filters + 1e-9) @ to_bins))
    return audio
