"""A source-filter vocoder: a small network shapes a buzz and a hiss, and the mel corrects the result."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.audio.backends import TorchaudioBackend
from helpers.audio.inversion import match_mel
from helpers.audio.preprocessing import AudioPreprocessing, checked_decibels
from helpers.hparams import Hparams, differences
from helpers.models.acoustic import FEATURE_SETTINGS
from helpers.models.bands import band_centres, interpolation
from helpers.models.duration.parts import ConvBlock, with_neighbours
from helpers.models.pitch import buzz, buzz_spectrogram, track_pitch
from helpers.models.vocoder.base import Vocoder
from helpers.models.vocoder.filters import FilterBank

BASE_WEIGHTS = Path(__file__).with_name("base_weights.pt")  # made by scripts/base_vocoder.py
SIZE, REACHES, VOICING_BANDS = 160, (1, 1, 2), 24
ROUNDS = 16  # of matching the mel. Twice as many take half as long again, for under 0.1 in naturalness


class LearnedVocoder(Vocoder):
    """It learns only corrections to a rule of thumb, so even an untrained one speaks."""

    bins_to_mels: Tensor
    blur: Tensor
    voicing_to_mels: Tensor
    band_gains: Tensor

    def __init__(self, hparams: Hparams) -> None:
        super().__init__(hparams)
        self.audio, n_mels = AudioPreprocessing(hparams), hparams.n_mels
        filters = self.audio.mel_filters
        gains = filters.sum(dim=0).clamp(min=1e-4)
        hertz = band_centres(filters) * hparams.sample_rate / hparams.n_fft
        tables = {
            "bins_to_mels": filters / gains,
            "blur": torch.softmax(-0.5 * ((hertz[:, None] - hertz) / 100) ** 2, dim=0),
            "voicing_to_mels": interpolation(torch.linspace(0, n_mels - 1, VOICING_BANDS), n_mels),
            "band_gains": gains * (3 / 8 * hparams.win_length) ** 0.5,  # what white noise gives in each band
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)
        self.filter = FilterBank(hparams, hertz)
        self.input = nn.Linear(4 * n_mels + 1, SIZE)
        self.blocks = nn.ModuleList(ConvBlock(SIZE, reach=reach) for reach in REACHES)
        self.norm, self.parts = nn.LayerNorm(SIZE), [n_mels, VOICING_BANDS, 1]
        self.output = nn.Linear(SIZE, 2 * sum(self.parts))  # two filters to a frame, for sharp onsets
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, mel: Tensor) -> Tensor:
        return self.synthesize(mel)

    @torch.no_grad()
    def synthesize(self, mel: Tensor, spec: Tensor | None = None, seed: int = 0) -> Tensor:
        """A linear spectrogram, if there is one, only serves to find the pitch."""
        db = checked_decibels(self.audio.denormalize(mel), self.hparams.n_mels, self.hparams, min_frames=2)
        if spec is None or len(spec) != len(db):
            spec = self.audio.normalize(self.audio.mel_to_spec(db))
        device, generator = self.blur.device, torch.Generator().manual_seed(seed)
        pitch = track_pitch(spec[None], self.hparams)[0].to(device)
        draft = self.draft(self.audio.normalize(db)[None].to(device), pitch, generator)[0].cpu()
        audio = match_mel(draft, self.magnitudes(db), TorchaudioBackend(self.hparams), ROUNDS)
        return self.audio.peak_normalize(audio) if audio.abs().max() > self.hparams.peak else audio

    def magnitudes(self, db: Tensor) -> Tensor:
        """What the bands should hold. One at the floor is meant to be silent."""
        return 10 ** (db / 20) - 0.9 * 10 ** (self.hparams.min_level_db / 20)

    def draft(
        self, mels: Tensor, pitch: Tensor, generator: torch.Generator, phase: Tensor | None = None
    ) -> Tensor:
        """(batch, frames, n_mels) and (batch, frames) -> (batch, samples). This is the part that learns."""
        clicks = buzz(pitch, self.hparams, phase)
        hiss = torch.randn(clicks.shape, generator=generator).to(clicks.device)
        envelope, voicing = self.filters(mels, pitch, speaking=phase is None)
        buzz_gains = envelope + functional.logsigmoid(voicing) / 2
        hiss_gains = envelope + functional.logsigmoid(-voicing) / 2
        return self.filter(clicks, buzz_gains, envelope, hiss, hiss_gains)

    def filters(
        self, mels: Tensor, pitch: Tensor, combs: Tensor | None = None, speaking: bool = True
    ) -> tuple[Tensor, Tensor]:
        """The log gain of each band, and the log odds of buzz to hiss: (batch, 2 * frames - 1, n_mels)."""
        real = torch.ones_like(pitch, dtype=torch.bool)
        combs = buzz_spectrogram(pitch, real.sum(dim=1), self.hparams) if combs is None else combs
        harmonics = combs @ self.bins_to_mels
        levels = with_neighbours(5 * (mels / self.hparams.max_abs_value - 0.45), real, 1)
        values = self.input(
            torch.cat([levels, (harmonics + 0.05).log() / 2, 2 * pitch[..., None] - 3], dim=2)
        )
        for block in self.blocks:
            values = block(values, real)
        halves = self.output(self.norm(values)).unflatten(2, (2, -1)).flatten(1, 2)[:, :-1]
        shape, voicing, gain = halves.split(self.parts, dim=2)

        # The rule of thumb: the mel with its harmonics blurred away, and buzz where the low bands are loud.
        power = (10 ** (self.audio.denormalize(mels) / 20) / self.band_gains) ** 2 @ self.blur
        rough = functional.interpolate(
            (power + 1e-20).log().mT / 2, halves.size(1), mode="linear", align_corners=True
        ).mT
        middle = (self.hparams.n_mels + 1) // 2
        tilt = (
            (rough[:, :, :middle].sum(2, True) - rough[:, :, middle:].sum(2, True)) * 2 / self.hparams.n_mels
        )
        odds = (2 * tilt - 1).clamp(-4, 4) + 3 * voicing @ self.voicing_to_mels
        # One hiss never matches another, so the loss favours buzz even in an s. Ears do not.
        return rough + shape + gain, odds.minimum(6 * tilt) if speaking else odds


def fits_base_weights(hparams: Hparams) -> bool:
    return not differences(Hparams(), hparams, FEATURE_SETTINGS)
