"""The layers of the duration model. Each sees only a few neighbours, so little data goes a long way."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.duration.aligner import STATES
from helpers.models.duration.monotonic import state_of_frames
from helpers.models.duration.phonemes import Phonemes, PhonemeTable, Place
from helpers.models.duration.sizes import DurationSizes
from helpers.models.duration.source_filter import VOICING_BANDS, Frames


class ConvBlock(nn.Module):
    """A residual convolution over each position and its two neighbours: (batch, length, size), both ways."""

    def __init__(self, size: int, dropout: float = 0.0, reach: int = 1) -> None:
        super().__init__()
        self.reach = reach
        self.norm, self.mix, self.dropout = nn.LayerNorm(size), nn.Linear(3 * size, size), nn.Dropout(dropout)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        return values + self.dropout(self.mix(with_neighbours(self.norm(values), mask, self.reach)).relu())


def with_neighbours(values: Tensor, mask: Tensor, reach: int) -> Tensor:
    """Each position beside those `reach` before and after it: (batch, length, size) -> (..., 3 * size)."""
    values = values * mask[:, :, None]
    padded = functional.pad(values, (0, 0, reach, reach))
    return torch.cat([padded[:, : -2 * reach], values, padded[:, 2 * reach :]], dim=2)


class PhonemeEncoder(nn.Module):
    """Phonemes -> a vector for each state (batch, states, decoder), and its log duration (batch, states)."""

    def __init__(self, sizes: DurationSizes, table: PhonemeTable) -> None:
        super().__init__()
        self.names, self.name_dropout = len(table.names), sizes.name_dropout
        self.embedding = nn.Linear(table.rows.size(1) + len(Place._fields), sizes.encoder)
        self.blocks = nn.ModuleList(
            ConvBlock(sizes.encoder, sizes.dropout) for _ in range(sizes.encoder_layers)
        )
        self.norm, self.dropout = nn.LayerNorm(sizes.encoder), nn.Dropout(sizes.dropout)
        self.to_states = nn.Linear(sizes.encoder, STATES * sizes.decoder)
        self.duration_predictor = nn.Linear(sizes.encoder, STATES)

    def forward(self, phonemes: Phonemes) -> tuple[Tensor, Tensor]:
        mask = length_mask(phonemes.lengths, phonemes.features.size(1))
        names, traits = phonemes.features[:, :, : self.names], phonemes.features[:, :, self.names :]
        if self.training:  # a phoneme that sometimes loses its name has to lean on what it shares with others
            names = names * (torch.rand_like(names[:, :, :1]) >= self.name_dropout)
        values = 3 * self.embedding(torch.cat([names, traits, phonemes.places], dim=2))
        for block in self.blocks:
            values = block(values, mask)
        values = self.dropout(self.norm(values))
        states = self.to_states(values).unflatten(2, (STATES, -1)).flatten(1, 2)
        return states, self.duration_predictor(values).flatten(1).float()


class FrameDecoder(nn.Module):
    """Repeats each state for its duration, then turns all the frames into a spectrogram at once."""

    def __init__(self, hparams: Hparams, sizes: DurationSizes) -> None:
        super().__init__()
        self.timing = nn.Linear(4, sizes.decoder)
        self.blocks = nn.ModuleList(
            ConvBlock(sizes.decoder, reach=1 + layer % 2) for layer in range(sizes.decoder_layers)
        )
        self.norm = nn.LayerNorm(sizes.decoder)
        self.parts = [hparams.n_mels, VOICING_BANDS, 1]
        self.output = nn.Linear(sizes.decoder, sum(self.parts))

    def forward(self, states: Tensor, durations: Tensor, frames: int, prosody: Tensor | float = 0) -> Frames:
        state = state_of_frames(durations, frames)
        repeated = states.gather(1, state[:, :, None].expand(-1, -1, states.size(2)))
        values = repeated + self.timing(timing(durations, state)) + prosody
        mask = length_mask(durations.sum(dim=1), frames)
        for block in self.blocks:
            values = block(values, mask)
        envelope, voicing, pitch = self.output(self.norm(values)).float().split(self.parts, dim=2)
        # Scaled so that an untrained model starts at a middling level and pitch.
        return Frames(0.4 + 0.25 * envelope, torch.sigmoid(2 * voicing), 1.5 + 0.5 * pitch[:, :, 0])


def timing(durations: Tensor, state: Tensor) -> Tensor:
    """(batch, frames, 4): how far each frame is through its state, and how long that and its phoneme last."""
    length = durations.gather(1, state).clamp(min=1)
    start = (durations.cumsum(dim=1) - durations).gather(1, state)
    through = 2 * ((torch.arange(state.size(1), device=state.device) - start + 0.5) / length).clamp(max=1) - 1
    phoneme_length = durations.unflatten(1, (-1, STATES)).sum(dim=2).gather(1, state // STATES).clamp(min=1)
    return torch.stack([through, through**2, length.log() - 1, phoneme_length.log() - 2], dim=2)
