"""Prosody: the tune and the loudness of a sentence, predicted from its text as smooth curves."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.duration.aligner import STATES
from helpers.models.duration.monotonic import state_of_frames
from helpers.models.duration.parts import ConvBlock
from helpers.models.duration.phonemes import Phonemes, PhonemeTable, Place
from helpers.models.duration.sizes import DurationSizes
from helpers.models.pitch import smooth

SIZE = (
    32  # small, and trained under heavy noise: ten minutes hold few tunes, and soon they are known by heart
)
PITCH_SECONDS, ENERGY_SECONDS = 0.05, 0.012  # how widely each prediction is smoothed
QUESTION_RISE = 0.7  # octaves. A corpus with questions corrects this, and one with none still has it
LIVELINESS = 1.1  # the tracker bridges a voice's highest and lowest notes, so its spread comes out low


class Curves(NamedTuple):
    pitch: Tensor  # (batch, frames) octaves
    energy: Tensor  # (batch, frames): 0 is the floor, and 1 the reference level
    spread: Tensor  # (batch,) octaves: the standard deviation that the pitch should have


class Prosody(nn.Module):
    """Predicts a pitch and an energy for each state, and tells the decoder of them (as in FastPitch)."""

    def __init__(self, hparams: Hparams, sizes: DurationSizes, table: PhonemeTable) -> None:
        super().__init__()
        self.rate, self.names = hparams.frames_per_second, len(table.names)
        self.features = nn.Linear(table.rows.size(1) - self.names, SIZE)
        self.places = nn.Linear(len(Place._fields) + 7, SIZE)
        nn.init.zeros_(self.places.weight)  # a place that the corpus never shows must change nothing
        self.blocks = nn.ModuleList(
            ConvBlock(SIZE, 0.3, reach=2 ** (layer % 3)) for layer in range(sizes.prosody_layers)
        )
        self.output = nn.Sequential(nn.LayerNorm(SIZE), nn.Dropout(0.3), nn.Linear(SIZE, 3 * STATES))
        self.to_decoder = nn.Linear(4, sizes.decoder)

    def forward(self, phonemes: Phonemes, durations: Tensor, frames: int, speaker: Tensor | float) -> Curves:
        places = phrase_places(phonemes)
        traits = functional.dropout(phonemes.features[:, :, self.names :], 0.3, self.training)
        values = 3 * (self.features(traits) + self.places(torch.cat([phonemes.places, places], dim=2)))
        values = values + speaker + (0.5 * torch.randn_like(values) if self.training else 0)
        for block in self.blocks:
            values = block(values, length_mask(phonemes.lengths, values.size(1)))
        pitch, energy, spread = self.output(values).float().chunk(3, dim=2)  # each (batch, phonemes, STATES)
        pitch = 1.5 + 0.5 * pitch + QUESTION_RISE * places[:, :, -1:]

        state, real = state_of_frames(durations, frames), length_mask(durations.sum(dim=1), frames)
        pitch, energy, spread = (each.flatten(1).gather(1, state) for each in (pitch, energy, spread))
        return Curves(
            smooth(pitch, real, PITCH_SECONDS * self.rate),
            smooth(0.8 + 0.25 * energy, real, ENERGY_SECONDS * self.rate),
            0.2 * mean(spread, real).exp(),
        )

    def heard(self, pitch: Tensor, energy: Tensor, real: Tensor) -> Tensor:
        """(batch, frames, decoder). Smoothed, or a recording's curves would tell more than a text can."""
        pitch, energy = smooth(pitch, real, 0.017 * self.rate), smooth(energy, real, 0.035 * self.rate)
        glide = functional.pad((pitch[:, 2:] - pitch[:, :-2]) * real[:, 2:], (1, 1))[:, : pitch.size(1)]
        glide = (glide * self.rate / 8).clamp(-1.5, 1.5)
        return self.to_decoder(torch.stack([3 * (pitch - 1.7), glide, glide.abs(), 6 * (energy - 0.8)], 2))


def phrase_places(phonemes: Phonemes) -> Tensor:
    """(batch, phonemes, 7): how near each is to its phrase's two ends, and to a comma or a question mark."""
    place = dict(zip(Place._fields, phonemes.places.unbind(2), strict=True))
    ends = place["before_mark"] * place["ends_word"] > 0
    index, last = torch.arange(ends.size(1), device=ends.device), phonemes.lengths[:, None] - 2
    # The closing silence keeps to the phrase before it.
    end = torch.where(ends, index, last).flip(1).cummin(dim=1).values.flip(1).minimum(last)
    start = torch.where(functional.pad(ends, (1, 0))[:, :-1] & (index <= last), index, 0).cummax(dim=1).values
    left, done = (end - index).clamp(min=0), index - start
    comma, question = place["before_comma"].gather(1, end), place["before_question"].gather(1, end)
    nearness = [torch.exp(-distance / reach) for distance in (left, done) for reach in (5, 15)]
    return torch.stack([*nearness, question, comma * nearness[0], question * torch.exp(-left / 3)], dim=2)


def energy_of(mels: Tensor, hparams: Hparams) -> Tensor:
    """Each frame's power, on the scale of `Curves.energy`: (batch, frames, n_mels) -> (batch, frames)."""
    nepers = (hparams.ref_level_db - hparams.min_level_db) / 4.343
    return torch.logsumexp(mels.float() / hparams.max_abs_value * nepers, dim=2) / nepers


def enliven(curves: Curves, real: Tensor) -> Tensor:
    """The pitch, widened to the speaker's own spread. An average of tunes is flatter than any of them."""
    loud = real * torch.sigmoid(20 * (curves.energy - mean(curves.energy, real)[:, None]))
    middle = mean(curves.pitch, loud)[:, None]
    gain = (LIVELINESS * curves.spread / deviation(curves.pitch, loud)).clamp(1, 2)
    return middle + gain[:, None] * (curves.pitch - middle)


def prosody_error(curves: Curves, pitch: Tensor, voiced: Tensor, energy: Tensor) -> Tensor:
    """(batch, frames): in the energy, the spread, and the pitch even between voiced frames."""
    spread = voiced * (curves.spread - deviation(pitch, voiced)).abs()[:, None]
    return 0.2 * (curves.energy - energy).abs() + 0.05 * spread + 0.01 * (curves.pitch - pitch).abs()


def mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum(dim=1) / (weights.sum(dim=1) + 1e-6)


def deviation(values: Tensor, weights: Tensor) -> Tensor:
    return (mean((values - mean(values, weights)[:, None]) ** 2, weights) + 1e-8).sqrt()
