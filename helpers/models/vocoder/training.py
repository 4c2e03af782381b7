"""What the learned vocoder trains on, and what it is asked to get right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.hparams import Hparams
from helpers.models.pitch import at_every_sample, cycles, track_pitch
from helpers.models.vocoder.learned import LearnedVocoder

CROPS, CROP_FRAMES = 14, 40
LEARNING_RATE = 3e-3


class Clip(NamedTuple):
    """A recording, or with a leading dimension a batch of crops."""

    mel: Tensor  # (frames, n_mels)
    pitch: Tensor  # (frames,)
    audio: Tensor  # (samples,)
    phase: Tensor  # (samples,): where the speaker's own vocal folds are in their cycle


def analyse(audio: Tensor, preprocessing: AudioPreprocessing) -> Clip:
    hparams = preprocessing.hparams
    audio = functional.pad(audio, (0, max(0, CROP_FRAMES * hparams.hop_length - len(audio))))
    mel, spec = preprocessing.features(audio)
    audio, pitch = audio[: (len(mel) - 1) * hparams.hop_length], track_pitch(spec[None], hparams)[0]
    return Clip(mel, pitch[0], audio, true_phase(audio, cycles(pitch, hparams)[0], hparams))


def true_phase(audio: Tensor, phase: Tensor, hparams: Hparams) -> Tensor:
    """Shift a buzz's `phase` so that its clicks fall on the recording's.

    Under a short window, a click in the wrong place costs more than none, so the vocoder would learn to hiss.
    """
    bursts = audio.diff(prepend=audio[:1]).abs() * torch.polar(torch.ones_like(phase), -2 * torch.pi * phase)
    window = torch.hann_window(2 * (hparams.win_length // 2))
    frames = functional.pad(bursts, (len(window) // 2,) * 2).unfold(0, len(window), hparams.hop_length)
    lead = torch.from_numpy(np.unwrap((frames @ window.to(frames.dtype)).angle().numpy())).float() / (
        2 * torch.pi
    )
    return (phase + at_every_sample(lead[None], hparams.hop_length)[0]) % 1


def random_crops(clips: Sequence[Clip], hop_length: int, generator: torch.Generator) -> Clip:
    crops = []
    for clip in clips:
        start = int(torch.randint(len(clip.mel) - CROP_FRAMES + 1, (), generator=generator))
        frames = slice(start, start + CROP_FRAMES)
        samples = slice(start * hop_length, (frames.stop - 1) * hop_length)
        crops.append((clip.mel[frames], clip.pitch[frames], clip.audio[samples], clip.phase[samples]))
    return Clip(*map(torch.stack, zip(*crops, strict=True)))


def vocoder_loss(vocoder: LearnedVocoder, crops: Clip, generator: torch.Generator) -> Tensor:
    """Compare spectrograms under three windows: a short one sees clicks, and a long one harmonics."""
    hop, crops = vocoder.hparams.hop_length, Clip(*(each.to(vocoder.blur.device) for each in crops))
    sounds = vocoder.draft(crops.mel, crops.pitch, generator, crops.phase), crops.audio
    loss = torch.zeros((), device=crops.mel.device)
    for size, step in ((hop // 2, hop // 4), (2 * hop, hop), (4 * hop, hop)):
        made, real = (magnitudes(each[:, hop:-hop], size, step) for each in sounds)
        loss = loss + (made / real).log().abs().mean() / 2
        loss = loss + (made.sqrt() - real.sqrt()).abs().mean() / real.sqrt().mean()
    # Summed into bands, hiss has a steady level, which a single bin's does not.
    to_bands = functional.interpolate(vocoder.bins_to_mels.T[None], made.size(2), mode="linear")[0].T
    return loss + 2 * ((made @ to_bands + 2e-3) / (real @ to_bands + 2e-3)).log().abs().mean()


def magnitudes(audio: Tensor, size: int, step: int) -> Tensor:
    window = torch.hann_window(max(2, size), device=audio.device)
    spectrum = torch.view_as_real(torch.fft.rfft(audio.unfold(1, len(window), max(1, step)) * window))
    real, imaginary = spectrum.unbind(3)
    return (real * real + imaginary * imaginary + 1e-6).sqrt()
