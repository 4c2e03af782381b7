"""The comb that a steady pitch lays over a spectrum: drawing it, and finding it one frame at a time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.pitch import LOWEST_HZ, OCTAVES, STEPS_PER_OCTAVE

CLEAREST_HZ = 1500.0  # harmonics are strongest below this


def comb(pitch: Tensor, hparams: Hparams) -> Tensor:
    """The magnitudes of a buzz at `pitch` Hz, with a mean of about 1: (...) -> (..., n_bins)."""
    hertz = torch.linspace(0, hparams.sample_rate / 2, hparams.n_bins, device=pitch.device)
    pitch, width = pitch[..., None], hparams.sample_rate / hparams.win_length
    below = (hertz / pitch).floor().clamp(min=1) * pitch  # the harmonic under each bin
    peaks = (((hertz - harmonic) / width).abs().clamp(max=2) for harmonic in (below, below + pitch))
    # Each harmonic takes the shape of the Hann window's main lobe, which is close to this cosine.
    return sum(torch.cos(torch.pi / 4 * distance) ** 2 for distance in peaks) * pitch / (2 * width)


class PitchTracker(nn.Module):
    """Tries every comb against each frame of a linear spectrogram. It has nothing to learn."""

    pitches: Tensor
    templates: Tensor
    smoother: Tensor

    def __init__(self, hparams: Hparams) -> None:
        super().__init__()
        pitches = LOWEST_HZ * 2 ** (torch.arange(int(OCTAVES * STEPS_PER_OCTAVE)) / STEPS_PER_OCTAVE)
        combs = comb(pitches, hparams)
        hertz = torch.linspace(0, hparams.sample_rate / 2, hparams.n_bins)
        hertz = hertz[hertz <= CLEAREST_HZ]
        smoother = torch.softmax(-0.5 * ((hertz[:, None] - hertz) / 150) ** 2, dim=0)
        self.register_buffer("smoother", smoother, persistent=False)
        self.register_buffer("pitches", pitches, persistent=False)
        self.register_buffer("templates", self.ripple(combs[:, : len(hertz)] + 0.05), persistent=False)
        self.db_per_unit = (hparams.ref_level_db - hparams.min_level_db) / hparams.max_abs_value

    def ripple(self, magnitudes: Tensor) -> Tensor:
        """What is left of (..., bins) when its broad shape is taken out, scaled to length 1."""
        compressed = magnitudes.sqrt()
        return functional.normalize(compressed - compressed @ self.smoother, dim=-1)

    @torch.no_grad()
    def forward(self, specs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, frames, n_bins), normalised -> the pitch in octaves above LOWEST_HZ, and a weight from 0
        to 1 for how clearly the frame has it: both (batch, frames)."""
        magnitudes = 10 ** (specs[:, :, : len(self.smoother)] * self.db_per_unit / 20) - 1
        match = self.ripple(magnitudes.clamp(min=0)) @ self.templates.T
        match *= length_mask(lengths, specs.size(1))[:, :, None]
        steady = match + 0.5 * functional.pad(match, (0, 0, 1, 0))[:, :-1]
        steady += 0.5 * functional.pad(match, (0, 0, 0, 1))[:, 1:]
        # A comb an octave out fits half its teeth, so keep near the pitch that the clip mostly has.
        strength, index = match.max(dim=2)
        weight = strength.clamp(min=0) ** 4
        usual = (index * weight).sum(dim=1) / (weight.sum(dim=1) + 1e-9)
        octaves = (torch.arange(len(self.pitches), device=specs.device) - usual[:, None]) / STEPS_PER_OCTAVE
        index = (steady - 2 * (octaves.abs() - 0.5).clamp(min=0)[:, None]).argmax(dim=2)
        clarity = match.gather(2, index[:, :, None])[:, :, 0]
        return index / STEPS_PER_OCTAVE, ((clarity - 0.5) / 0.3).clamp(0, 1)
