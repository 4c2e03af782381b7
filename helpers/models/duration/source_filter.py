"""Speech as a source (buzz and hiss) shaped by a filter (the mouth). It has nothing to learn."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchaudio.functional import create_dct

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.hparams import Hparams
from helpers.models.bands import band_centres, interpolation
from helpers.models.duration.harmonics import comb
from helpers.models.pitch import STEPS_PER_OCTAVE, to_hertz

VOICING_BANDS = 8
FORMANTS = slice(4, 20)  # the cepstra that hold an envelope's peaks: slower ones are its tilt
PEAKS, DIPS = 0.15, 0.6  # how much sharpening adds to each


class Frames(NamedTuple):
    envelope: Tensor  # (batch, frames, n_mels): a mel spectrogram without its harmonics
    voicing: Tensor  # (batch, frames, VOICING_BANDS): from 0, all hiss, to 1, all buzz
    pitch: Tensor  # (batch, frames): octaves above LOWEST_HZ


class SourceFilter(nn.Module):
    """Lays a comb of harmonics over an envelope. Left to draw them itself, a model blurs them away."""

    mel_combs: Tensor
    voicing_to_mels: Tensor
    mels_to_bins: Tensor
    band_gains: Tensor
    bins_to_mels: Tensor
    cosines: Tensor

    def __init__(self, hparams: Hparams, pitches: Tensor) -> None:
        super().__init__()
        self.hparams = hparams
        self.units_per_db = hparams.max_abs_value / (hparams.ref_level_db - hparams.min_level_db)
        filters = AudioPreprocessing(hparams).mel_filters
        gains = filters.sum(dim=0).clamp(min=1e-4)
        tables = {
            "mel_combs": comb(pitches, hparams) @ filters / gains,
            "voicing_to_mels": interpolation(
                torch.linspace(0, hparams.n_mels - 1, VOICING_BANDS), hparams.n_mels
            ),
            "mels_to_bins": interpolation(band_centres(filters), hparams.n_bins),
            "band_gains": 20 * gains.log10() * self.units_per_db,
            "bins_to_mels": filters / gains,
            "cosines": create_dct(min(FORMANTS.stop, hparams.n_mels), hparams.n_mels, "ortho"),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def mels(self, frames: Frames, combs: Tensor | None = None) -> Tensor:
        """(batch, frames, n_mels), normalised. Without `combs`, each frame has that of a steady pitch."""
        index = (frames.pitch * STEPS_PER_OCTAVE).round().long().clamp(0, len(self.mel_combs) - 1)
        mel_combs = self.mel_combs[index] if combs is None else combs @ self.bins_to_mels
        return frames.envelope + self.source(frames.voicing @ self.voicing_to_mels, mel_combs)

    def forward(self, frames: Frames, combs: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The mel and the linear spectrogram, normalised."""
        envelope = (frames.envelope - self.band_gains) @ self.mels_to_bins
        voicing = frames.voicing @ self.voicing_to_mels @ self.mels_to_bins
        source = self.source(voicing, comb(to_hertz(frames.pitch), self.hparams) if combs is None else combs)
        return self.mels(frames, combs), envelope + source

    def sharpen(self, frames: Frames, real: Tensor) -> Frames:
        """Undo what averaging does: it wears down the envelope's peaks and dips, and mixes hiss into buzz."""
        envelope, formants = frames.envelope, self.cosines[:, FORMANTS]
        share = (real / real.sum(dim=1, keepdim=True))[:, :, None]
        ripple = (envelope - (envelope * share).sum(dim=1, keepdim=True)) @ formants @ formants.T
        sharper = envelope + ripple * torch.where(ripple > 0, PEAKS, DIPS)
        # Each band keeps its power over the sentence, since that is much of what makes a voice someone's.
        nepers = 1 / (4.343 * self.units_per_db)
        before, after = (
            torch.logsumexp(each * nepers + share.log(), 1, True) for each in (envelope, sharper)
        )
        sharper = sharper + (before - after) / nepers @ self.cosines @ self.cosines.T
        buzz, hiss = frames.voicing, 1 - frames.voicing  # what is mostly one becomes more so, by up to 20 dB
        firmer = (hiss**2 / (4.5 * buzz**2 + hiss**2)).maximum(hiss / 10)
        return frames._replace(envelope=sharper, voicing=1 - firmer)

    def source(self, voicing: Tensor, combs: Tensor) -> Tensor:
        """Flat hiss and buzz, mixed. In decibels, filtering it is just adding the envelope."""
        return 20 * self.units_per_db * (1.001 - voicing.float() * (1 - combs)).log10()
