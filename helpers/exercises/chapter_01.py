"""Checks for chapter 01, Audio."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.exercises.hints import as_number, as_tensor, close, require, require_equal
from helpers.hparams import Hparams


def exercise_1(padded_frames: Callable[[int], Any], hparams: Hparams) -> None:
    """Frames in a clip, after padding to the reduction factor."""
    ap = AudioPreprocessing(hparams)
    hop, r = hparams.hop_length, hparams.reduction_factor
    for samples in ((2 * r + 1) * hop + 9, 3 * hparams.sample_rate, r * hop - 1, r * hop, 2 * r * hop, 10):
        spec = ap.spectrogram(torch.zeros(samples))
        wanted, got = len(ap.pre_padding(spec)), as_number(padded_frames(samples))
        seen = f"For {samples:,} samples you count {got:g} frames."
        require(got.is_integer(), f"{seen} Frames come in whole numbers.")
        require(got % r == 0, f"{seen} That is not a multiple of the reduction factor, {r}.")
        causes = {}
        if len(spec) == wanted:
            causes[wanted + r] = f"They are already a multiple of {r}, and need no padding."
        if samples % hop == 0:
            causes[wanted - r] = f"Frames are centred on samples 0, {hop} and so on, and on the very end too."
        require_equal(got, wanted, f"{seen} The helper makes {len(spec)}, and ends with {wanted}.", causes)


def exercise_2(to_magnitude: Callable[[Tensor], Any], hparams: Hparams) -> None:
    """From normalised features back to magnitudes."""
    ap = AudioPreprocessing(hparams)
    shares = torch.tensor([1.0, 0.75, 0.5, 0.0]), torch.rand(7, hparams.n_mels), 1 + torch.rand(3, 9) / 2
    for features in (share * hparams.max_abs_value for share in shares):
        db = ap.denormalize(features)
        got = as_tensor(to_magnitude(features.clone()), features.shape)
        if close(20 * got.log10(), db, 0.01):
            continue
        base = "An exponential with base e undoes the natural logarithm. Which one do decibels use?"
        mistakes = [
            (db, "Those are decibels. One more step leads to magnitudes."),
            (10 ** (db / 10), "Those are squared magnitudes. How many dB is ten times the magnitude?"),
            *((math.e ** (db / divisor), base) for divisor in (1, 10, 20)),
            (10 ** (features / 20), "The features are not decibels yet. Undo the normalising first."),
            (ap.denormalize(10 ** (features / 20)), "The steps are right. Undo the last one first."),
            (10 ** (db.clamp(max=hparams.ref_level_db) / 20), "The reference level is not a ceiling."),
        ]
        for result, hint in mistakes:
            require(not torch.allclose(got.double(), result.double(), rtol=1e-3), hint)
        require((got > 0).all(), "Some of your magnitudes are not above zero. Even the floor is.")
        worst = int((20 * got.log10() - db).abs().argmax())
        feature, wanted, level = (each.flatten()[worst] for each in (features, db, 20 * got.log10()))
        seen = f"A feature of {feature:.2f} stands for {wanted:.1f} dB"
        require(False, f"{seen}, but your magnitude lies at {level:.1f} dB.")


def exercise_3(slow_down: Callable[[Tensor, int], Any], hparams: Hparams) -> None:
    """Slower speech at the same pitch."""
    for frames, factor in ((12, 2), (7, 3), (9, 1)):
        # Each frame is 3 dB above the one before, and each bin has a level of its own.
        profile = 10 * torch.rand(hparams.n_bins)
        spec = 3 * torch.arange(frames)[:, None] + profile - 60
        slow = as_tensor(slow_down(spec.clone(), factor))
        require(
            slow.ndim == 2 and slow.shape[1] == hparams.n_bins,
            f"{tuple(spec.shape)} became {tuple(slow.shape)}. Stretch time, and leave the bins alone.",
        )
        require(
            len(slow) == factor * frames,
            f"With a factor of {factor}, {frames} frames became {len(slow)}, and not {factor * frames}.",
        )
        source = (slow - profile + 60) / 3  # which frame each value came from
        require(source.std(dim=1).max() < 0.01, "The bins within a frame changed, and with them the sound.")
        steps = source[:, 0].diff()
        require(steps.min() > -0.01, "That says the sentence over again at full speed. Keep frames in order.")
        require(
            close(source[:, 0], torch.linspace(0, frames - 1, len(slow)), 0.7),
            "The length is right, but every part of the clip should be stretched alike.",
        )


def exercise_4(make_features: Callable[[Tensor], Any], hparams: Hparams) -> None:
    """The bug: linear features saved as mels."""
    ap = AudioPreprocessing(hparams)
    for samples in (5000, 9000):
        audio = torch.sin(torch.arange(samples) ** 1.2 / 30) / 2 + 0.01 * torch.randn(samples)
        wanted, saved = ap.features(audio), make_features(audio.clone())
        require(isinstance(saved, dict) and {"mel", "spec"} <= set(saved), 'Keep the keys "mel" and "spec".')
        mel = as_tensor(saved["mel"], what='"mel"')
        require(
            mel.shape != wanted.spec.shape,
            f'What is saved as "mel" has the shape {tuple(mel.shape)}. How many bands should it have?',
        )
        mel = as_tensor(mel, wanted.mel.shape, '"mel"')
        require(
            not close(mel, wanted.spec[:, : hparams.n_mels], 0.01),
            f"The shape fits, but those are the lowest {hparams.n_mels} bins. Mel bands cover them all.",
        )
        require(mel.min() > -0.01, '"mel" goes below zero, so it has not been normalised.')
        require(close(mel, wanted.mel, 0.01), '"mel" has the right shape, but is not the mel spectrogram.')
        spec = as_tensor(saved["spec"], wanted.spec.shape, '"spec"')
        require(close(spec, wanted.spec, 0.01), '"spec" should stay the normalised linear spectrogram.')
