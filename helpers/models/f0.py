"""Tracking F0, the fundamental frequency: harmonic templates (as in SWIPE), then Viterbi smoothing.

Throughout the models, `log_f0` is in octaves above LOWEST_HZ.
"""

import numpy as np
import torch
from torch import Tensor

from helpers.hparams import Hparams

LOWEST_HZ, OCTAVES = 60.0, 3.25  # up to 570 Hz: a deep man's voice to a child's
STEPS_PER_OCTAVE = 48  # the candidates lie a quarter of a semitone apart

TEMPLATE_HZ, HARMONICS = 2500.0, 10  # higher harmonics smear when F0 glides
QUIET = 1 / 20  # of the loudest frame; quieter ones count for less, since they are mostly noise
TRANSITION_COST = 0.012  # for each step that F0 moves from one frame to the next
# A template an octave out fits half the harmonics, so candidates far from the clip's usual F0 pay a price.
FREE_OCTAVES, OCTAVE_COST = 0.6, 0.3
REFINE_STEPS, REFINE_SHARPNESS = 3, 60  # a softmax over the winner's neighbours is finer than the steps
NOISE_SCORE, VOICED_SCORE = 0.12, 0.32  # about the best that noise gets, and what a clear vowel gets
LEAST_VOICING = 0.1  # below this a frame's own F0 is a guess, and is interpolated instead


def to_hertz(log_f0: Tensor) -> Tensor:
    return LOWEST_HZ * 2 ** log_f0.clamp(-1, 5)  # an untrained model may predict anything


@torch.no_grad()
def track_f0(specs: Tensor, hparams: Hparams) -> tuple[Tensor, Tensor]:
    """(batch, frames, n_bins), normalised -> `log_f0`, and `voicing` from 0 to 1: both (batch, frames).

    The contour is continuous: it runs straight through unvoiced frames.
    """
    scores = candidate_scores(specs.float().cpu(), hparams)
    path = viterbi(scores - octave_costs(scores))

    near = path.clamp(REFINE_STEPS, scores.size(2) - REFINE_STEPS - 1)[:, :, None]
    near = near + torch.arange(-REFINE_STEPS, REFINE_STEPS + 1)
    near_scores = scores.gather(2, near)
    log_f0 = (torch.softmax(REFINE_SHARPNESS * near_scores, dim=2) * near).sum(dim=2) / STEPS_PER_OCTAVE
    voicing = ((near_scores.amax(dim=2) - NOISE_SCORE) / (VOICED_SCORE - NOISE_SCORE)).clamp(0, 1)
    return interpolate_gaps(log_f0, voicing > LEAST_VOICING).to(specs.device), voicing.to(specs.device)


def candidate_scores(specs: Tensor, hparams: Hparams) -> Tensor:
    """(batch, frames, candidates): how far the peaks at each one's multiples stand above the dips between."""
    hertz = torch.linspace(0, hparams.sample_rate / 2, hparams.n_bins)
    hertz = hertz[hertz < TEMPLATE_HZ, None]
    tilt = hertz.clamp(min=200) ** -0.25  # low harmonics are the surest, but hum lies lower still
    decibels = (specs[:, :, : len(hertz)] * hparams.db_per_unit).clamp(0, 300)  # 300 dB fits in float32
    magnitudes = torch.expm1(decibels * (np.log(10) / 20))
    scores = magnitudes.sqrt() @ harmonic_templates(hertz, tilt) / ((magnitudes @ tilt**2).sqrt() + 1e-9)
    loudness = magnitudes.sum(dim=2, keepdim=True)
    return scores * (loudness / (QUIET * (loudness.amax(dim=1, keepdim=True) + 1e-9))).clamp(max=1)


def harmonic_templates(hertz: Tensor, tilt: Tensor) -> Tensor:
    """(bins, 1) frequencies -> (bins, candidates): a cosine that peaks at each harmonic."""
    harmonic = hertz / to_hertz(torch.arange(int(OCTAVES * STEPS_PER_OCTAVE)) / STEPS_PER_OCTAVE)
    templates = torch.cos(2 * torch.pi * harmonic) / hertz.clamp(min=100).sqrt()
    # Nothing for the peak at 0 Hz, half for the dip before the first harmonic, and nothing after the last.
    templates *= 0.5 * (harmonic > 0.25) + 0.5 * (harmonic > 0.75) - 1.0 * (harmonic > HARMONICS + 0.25)
    bias = templates.sum(dim=0) / (templates.abs().sum(dim=0) + 1e-9)
    templates -= templates.abs() * bias  # so that white noise scores 0
    return templates / ((templates.clamp(min=0) / tilt).norm(dim=0) + 1e-9)


def octave_costs(scores: Tensor) -> Tensor:
    """(batch, 1, candidates): the price of lying far from the F0 of the clip's clearest frames."""
    best_scores, best = scores.max(dim=2)
    weight = best_scores.clamp(min=0) ** 4  # so that only the clearest count
    usual = (best * weight).sum(dim=1) / (weight.sum(dim=1) + 1e-9)
    octaves = (torch.arange(scores.size(2)) - usual[:, None]).abs() / STEPS_PER_OCTAVE
    return OCTAVE_COST * (octaves - FREE_OCTAVES).clamp(min=0)[:, None]


def viterbi(scores: Tensor) -> Tensor:
    """(batch, frames, candidates) -> (batch, frames): the path with the best total, less TRANSITION_COST."""
    grid = scores.transpose(0, 1).numpy()
    best = np.stack([grid, grid[::-1]], axis=1)  # the best totals from the start, and from the end
    ramp = TRANSITION_COST * np.arange(grid.shape[2], dtype=grid.dtype)
    for before, now in zip(best, best[1:], strict=False):
        from_below = np.maximum.accumulate(before + ramp, axis=2) - ramp
        from_above = np.maximum.accumulate((before - ramp)[..., ::-1], axis=2)[..., ::-1] + ramp
        now += np.maximum(from_below, from_above)
    return torch.from_numpy((best[:, 0] + best[::-1, 1] - grid).argmax(axis=2)).T


def interpolate_gaps(log_f0: Tensor, voiced: Tensor) -> Tensor:
    """(batch, frames), with straight lines where it is not `voiced`. A row with no voice is middling."""
    frames = np.arange(log_f0.size(1))
    rows = [
        np.interp(frames, frames[keep], row[keep]) if keep.any() else np.full(len(row), OCTAVES / 2)
        for row, keep in zip(log_f0.numpy(), voiced.numpy(), strict=True)
    ]
    return torch.from_numpy(np.stack(rows)).float()
