"""Filters that change many times a second, applied to short overlapping slices of sound."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.hparams import Hparams
from helpers.models.bands import interpolation

HOPS = 6  # in each transform: one before the slice, its own two, and three for the filter to ring in


class FilterBank(nn.Module):
    """Filters a pulse train and noise, and adds them. Filters are log gains at the frequencies `hertz`."""

    to_bins: Tensor
    to_phase: Tensor
    window: Tensor

    def __init__(self, hparams: Hparams, hertz: Tensor) -> None:
        super().__init__()
        self.hop = max(1, hparams.hop_length // 2)
        size = HOPS * self.hop
        to_bins = interpolation(hertz * size / hparams.sample_rate, size // 2 + 1)
        # The vocal tract rings after a pulse and never before it. Of all filters with these gains,
        # that is the one with minimum phase, which dropping the second half of the cepstrum gives.
        to_phase = 2 * torch.fft.rfft(torch.fft.irfft(to_bins)[:, : size // 2], size).imag
        tables = {"to_bins": to_bins, "to_phase": to_phase, "window": torch.hann_window(2 * self.hop)}
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def forward(
        self, pulses: Tensor, pulse_gains: Tensor, envelope: Tensor, noise: Tensor, noise_gains: Tensor
    ) -> Tensor:
        """Sounds are (batch, samples), and gains (batch, times, bands). `envelope` sets the pulses' phase."""
        pulse_spectra, noise_spectra = self.spectra(pulses), self.spectra(noise)
        # With an odd hop there are a few more slices than filters.
        times = torch.linspace(0, envelope.size(1) - 1, pulse_spectra.size(1), device=pulses.device)
        times = times.round().long()
        gain, phase = (pulse_gains[:, times] @ self.to_bins).exp(), envelope[:, times] @ self.to_phase
        voiced = pulse_spectra * torch.complex(gain * phase.cos(), gain * phase.sin())
        slices = torch.fft.irfft(voiced + noise_spectra * (noise_gains[:, times] @ self.to_bins).exp())
        pieces = enumerate(slices.chunk(HOPS, dim=2))
        sound = torch.stack([functional.pad(each, (0, 0, n, HOPS - 1 - n)) for n, each in pieces]).sum(dim=0)
        return sound.flatten(1)[:, 2 * self.hop : 2 * self.hop + pulses.size(1)]

    def spectra(self, sound: Tensor) -> Tensor:
        slices = functional.pad(sound, (self.hop, self.hop)).unfold(1, 2 * self.hop, self.hop) * self.window
        return torch.fft.rfft(functional.pad(slices, (self.hop, 3 * self.hop)))
