"""What the learned vocoder trains on, and what it is asked to get right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.hparams import Hparams
from helpers.models.excitation import accumulate_phase, at_every_sample
from helpers.models.f0 import track_f0
from helpers.models.vocoder.learned import LearnedVocoder

CROPS, CROP_FRAMES = 14, 40  # half a second each: a vocoder needs no context beyond a few frames
LEARNING_RATE = 3e-3
LOG_WEIGHT = 0.5  # a log error is mostly that of quiet bins, which are the least heard
MEL_WEIGHT = 2  # summed into bands, noise has a steady level, which a single bin's does not
MEL_FLOOR = 2e-3  # so that silence need not be matched exactly


class Clip(NamedTuple):
    """A recording, or with a leading dimension a batch of crops."""

    mel: Tensor  # (frames, n_mels)
    log_f0: Tensor  # (frames,)
    audio: Tensor  # (samples,)
    phase: Tensor  # (samples,): where the speaker's own vocal folds are in their cycle


def analyse(audio: Tensor, preprocessing: AudioPreprocessing) -> Clip:
    hparams = preprocessing.hparams
    audio = functional.pad(audio, (0, max(0, CROP_FRAMES * hparams.hop_length - len(audio))))
    mel, spec = preprocessing.features(audio)
    audio = audio[: (len(mel) - 1) * hparams.hop_length]
    log_f0, _ = track_f0(spec[None], hparams)
    return Clip(mel, log_f0[0], audio, glottal_phase(audio, accumulate_phase(log_f0, hparams)[0], hparams))


def glottal_phase(audio: Tensor, phase: Tensor, hparams: Hparams) -> Tensor:
    """Shift a pulse train's `phase` so that its pulses fall on the recording's glottal closures.

    Under a short window a misplaced pulse costs more than none, so the vocoder would learn to whisper.
    """
    bursts = audio.diff(prepend=audio[:1]).abs() * torch.polar(torch.ones_like(phase), -2 * torch.pi * phase)
    window = torch.hann_window(2 * (hparams.win_length // 2))
    frames = functional.pad(bursts, (len(window) // 2,) * 2).unfold(0, len(window), hparams.hop_length)
    angles = np.unwrap((frames @ window.to(frames.dtype)).angle().numpy())
    shift = torch.from_numpy(angles).float() / (2 * torch.pi)
    return (phase + at_every_sample(shift[None], hparams.hop_length)[0]) % 1


def random_crops(clips: Sequence[Clip], hop_length: int, generator: torch.Generator) -> Clip:
    crops = []
    for clip in clips:
        start = int(torch.randint(len(clip.mel) - CROP_FRAMES + 1, (), generator=generator))
        frames = slice(start, start + CROP_FRAMES)
        samples = slice(start * hop_length, (frames.stop - 1) * hop_length)
        crops.append((clip.mel[frames], clip.log_f0[frames], clip.audio[samples], clip.phase[samples]))
    return Clip(*map(torch.stack, zip(*crops, strict=True)))


def vocoder_loss(vocoder: LearnedVocoder, crops: Clip, generator: torch.Generator) -> Tensor:
    """A multi-resolution STFT loss: a short window sees pulses, and a long one harmonics."""
    hop, crops = vocoder.hparams.hop_length, Clip(*(each.to(vocoder.blur.device) for each in crops))
    sounds = vocoder.draft(crops.mel, crops.log_f0, generator, crops.phase), crops.audio
    loss = torch.zeros((), device=crops.mel.device)
    for size, step in ((hop // 2, hop // 4), (2 * hop, hop), (4 * hop, hop)):
        predicted, target = (magnitudes(each[:, hop:-hop], size, step) for each in sounds)
        loss = loss + LOG_WEIGHT * (predicted / target).log().abs().mean()
        loss = loss + (predicted.sqrt() - target.sqrt()).abs().mean() / target.sqrt().mean()
    to_mels = functional.interpolate(vocoder.bins_to_mels.T[None], target.size(2), mode="linear")[0].T
    mel_ratio = (predicted @ to_mels + MEL_FLOOR) / (target @ to_mels + MEL_FLOOR)
    return loss + MEL_WEIGHT * mel_ratio.log().abs().mean()


def magnitudes(audio: Tensor, size: int, step: int) -> Tensor:
    window = torch.hann_window(max(2, size), device=audio.device)
    spectrum = torch.view_as_real(torch.fft.rfft(audio.unfold(1, len(window), max(1, step)) * window))
    real, imaginary = spectrum.unbind(3)
    return (real * real + imaginary * imaginary + 1e-6).sqrt()
