"""The source-filter model: an excitation, shaped by the vocal tract's envelope. It has nothing to learn."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchaudio.functional import create_dct

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.hparams import Hparams
from helpers.models.bands import POWER_DB_PER_LOG, band_centres, band_sums, interpolation
from helpers.models.excitation import harmonic_comb, pulse_spectrogram
from helpers.models.f0 import OCTAVES, STEPS_PER_OCTAVE, to_hertz

VOICING_BANDS = 8  # enough for a z, which is periodic below and aperiodic above
NOISE_FLOOR = 0.001  # 60 dB down, so that the dips between harmonics have a logarithm

FORMANT_MFCCS = slice(4, 20)  # these hold an envelope's peaks: lower ones are its tilt
# What sharpening adds to each. More raises the naturalness score, and costs similarity and clarity.
PEAK_GAIN, DIP_GAIN = 0.15, 0.6
PERIODIC_BIAS = 4.5  # in sharpening the voicing, a doubtful band leans towards periodic
LARGEST_NOISE_CUT = 10  # 20 dB: a voice with no noise at all sounds like a machine


class Frames(NamedTuple):
    envelope: Tensor  # (batch, frames, n_mels): a mel spectrogram without its harmonics
    voicing: Tensor  # (batch, frames, VOICING_BANDS): from 0, aperiodic, to 1, periodic
    log_f0: Tensor  # (batch, frames)


class SourceFilter(nn.Module):
    """Lays the harmonics over an envelope. Left to predict them itself, a model blurs them away.

    With `glides` they are those of a pulse train that follows the contour. Without, each frame's are steady.
    """

    voicing_to_mels: Tensor
    mels_to_bins: Tensor
    band_gains: Tensor
    bins_to_mels: Tensor
    dct: Tensor

    def __init__(self, hparams: Hparams, glides: bool) -> None:
        super().__init__()
        self.hparams, self.glides = hparams, glides
        filters, n_mels = AudioPreprocessing(hparams).mel_filters, hparams.n_mels
        tables = {
            "voicing_to_mels": interpolation(torch.linspace(0, n_mels - 1, VOICING_BANDS), n_mels),
            "mels_to_bins": interpolation(band_centres(filters), hparams.n_bins),
            "band_gains": 20 * band_sums(filters).log10() / hparams.db_per_unit,
            "bins_to_mels": filters / band_sums(filters),
            "dct": create_dct(min(FORMANT_MFCCS.stop, n_mels), n_mels, "ortho"),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def forward(self, frames: Frames, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The mel and the linear spectrogram, normalised."""
        if self.glides:
            excitation = pulse_spectrogram(frames.log_f0, lengths, self.hparams)
            mel_excitation = excitation @ self.bins_to_mels
        else:
            excitation = harmonic_comb(to_hertz(frames.log_f0), self.hparams)
            mel_excitation = self.mel_excitation(frames.log_f0, lengths)
        envelope = (frames.envelope - self.band_gains) @ self.mels_to_bins
        voicing = frames.voicing @ self.voicing_to_mels @ self.mels_to_bins
        return self.mels(frames, mel_excitation), envelope + self.source(voicing, excitation)

    def mel_excitation(self, log_f0: Tensor, lengths: Tensor) -> Tensor:
        """The periodic excitation's magnitudes: (batch, frames) -> (batch, frames, n_mels)."""
        bins_to_mels = self.bins_to_mels.to(log_f0.device)
        if self.glides:
            return pulse_spectrogram(log_f0, lengths, self.hparams) @ bins_to_mels
        steps = (log_f0 * STEPS_PER_OCTAVE).round().clamp(0, OCTAVES * STEPS_PER_OCTAVE - 1)
        return harmonic_comb(to_hertz(steps / STEPS_PER_OCTAVE), self.hparams) @ bins_to_mels

    def mels(self, frames: Frames, mel_excitation: Tensor) -> Tensor:
        """(batch, frames, n_mels), normalised. In decibels, filtering is just adding the envelope."""
        return frames.envelope + self.source(frames.voicing @ self.voicing_to_mels, mel_excitation)

    def source(self, voicing: Tensor, periodic: Tensor) -> Tensor:
        """Mixed excitation, normalised: the `periodic` magnitudes, and noise, whose magnitudes are all 1."""
        voicing = voicing.float()
        mixed = voicing * periodic + (1 - voicing) + NOISE_FLOOR
        return 20 * mixed.log10() / self.hparams.db_per_unit

    def sharpen(self, frames: Frames, mask: Tensor) -> Frames:
        """A post-filter against over-smoothing, which wears formants down and mixes noise into vowels."""
        envelope = self.sharpen_formants(frames.envelope, mask)
        return frames._replace(envelope=envelope, voicing=sharpen_voicing(frames.voicing))

    def sharpen_formants(self, envelope: Tensor, mask: Tensor) -> Tensor:
        weights = (mask / mask.sum(dim=1, keepdim=True))[:, :, None]
        mean, basis = (envelope * weights).sum(dim=1, keepdim=True), self.dct[:, FORMANT_MFCCS]
        formants = (envelope - mean) @ basis @ basis.T
        sharper = envelope + formants * torch.where(formants > 0, PEAK_GAIN, DIP_GAIN)
        # Each band keeps its power over the sentence, since that is much of what makes a voice someone's.
        to_log_power = self.hparams.db_per_unit / POWER_DB_PER_LOG
        before, after = (
            torch.logsumexp(each * to_log_power + weights.log(), 1, True) for each in (envelope, sharper)
        )
        return sharper + (before - after) / to_log_power @ self.dct @ self.dct.T


def sharpen_voicing(voicing: Tensor) -> Tensor:
    """What is mostly periodic, or mostly aperiodic, becomes more so."""
    noise = 1 - voicing
    sharper = noise**2 / (PERIODIC_BIAS * voicing**2 + noise**2)
    return 1 - sharper.maximum(noise / LARGEST_NOISE_CUT)
