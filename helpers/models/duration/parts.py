"""The duration model's encoder and decoder. Their receptive fields are small, so little data goes far."""

import torch
from torch import Tensor, nn

from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.duration.phonemes import Context, Phonemes, PhonemeTable
from helpers.models.duration.sizes import DurationSizes
from helpers.models.duration.source_filter import VOICING_BANDS, Frames
from helpers.models.duration.states import STATES, state_of_frames
from helpers.models.layers import ConvBlock

EMBEDDING_SCALE = 3  # few of the inputs are 1, so a linear layer's outputs start out too small

# An untrained layer gives about 0, give or take 1. These turn that into a middling voice.
ENVELOPE_CENTRE, ENVELOPE_SCALE = 0.4, 0.25
LOG_F0_CENTRE, LOG_F0_SCALE = 1.5, 0.5  # 170 Hz
VOICING_SCALE = 2

TIMING_FEATURES = 4
USUAL_LOG_STATE, USUAL_LOG_PHONEME = 1, 2  # about 3 frames and 7, taken off to centre the inputs


class PhonemeEncoder(nn.Module):
    """Phonemes -> a vector for each state (batch, states, decoder), and its log duration (batch, states)."""

    def __init__(self, sizes: DurationSizes, table: PhonemeTable) -> None:
        super().__init__()
        self.classes, self.name_dropout = len(table.names), sizes.name_dropout
        self.embedding = nn.Linear(table.rows.size(1) + len(Context._fields), sizes.encoder)
        self.blocks = nn.ModuleList(
            ConvBlock(sizes.encoder, sizes.dropout) for _ in range(sizes.encoder_layers)
        )
        self.norm, self.dropout = nn.LayerNorm(sizes.encoder), nn.Dropout(sizes.dropout)
        self.to_states = nn.Linear(sizes.encoder, STATES * sizes.decoder)
        self.duration_predictor = nn.Linear(sizes.encoder, STATES)

    def forward(self, phonemes: Phonemes) -> tuple[Tensor, Tensor]:
        mask = length_mask(phonemes.lengths, phonemes.features.size(1))
        one_hot, features = phonemes.features[:, :, : self.classes], phonemes.features[:, :, self.classes :]
        if self.training:  # a phoneme that sometimes loses its identity has to lean on its phonetic features
            one_hot = one_hot * (torch.rand_like(one_hot[:, :, :1]) >= self.name_dropout)
        values = EMBEDDING_SCALE * self.embedding(torch.cat([one_hot, features, phonemes.context], dim=2))
        for block in self.blocks:
            values = block(values, mask)
        values = self.dropout(self.norm(values))
        states = self.to_states(values).unflatten(2, (STATES, -1)).flatten(1, 2)
        return states, self.duration_predictor(values).flatten(1).float()


class FrameDecoder(nn.Module):
    """Repeats each state for its duration (the length regulator), then decodes all the frames at once."""

    def __init__(self, hparams: Hparams, sizes: DurationSizes) -> None:
        super().__init__()
        self.timing = nn.Linear(TIMING_FEATURES, sizes.decoder)
        self.blocks = nn.ModuleList(
            ConvBlock(sizes.decoder, dilation=1 + layer % 2) for layer in range(sizes.decoder_layers)
        )
        self.norm = nn.LayerNorm(sizes.decoder)
        self.widths = [hparams.n_mels, VOICING_BANDS, 1]
        self.output = nn.Linear(sizes.decoder, sum(self.widths))

    def forward(self, states: Tensor, durations: Tensor, frames: int, prosody: Tensor | float = 0) -> Frames:
        state = state_of_frames(durations, frames)
        repeated = states.gather(1, state[:, :, None].expand(-1, -1, states.size(2)))
        values = repeated + self.timing(timing_features(durations, state)) + prosody
        mask = length_mask(durations.sum(dim=1), frames)
        for block in self.blocks:
            values = block(values, mask)
        envelope, voicing, log_f0 = self.output(self.norm(values)).float().split(self.widths, dim=2)
        return Frames(
            envelope=ENVELOPE_CENTRE + ENVELOPE_SCALE * envelope,
            voicing=torch.sigmoid(VOICING_SCALE * voicing),
            log_f0=LOG_F0_CENTRE + LOG_F0_SCALE * log_f0[:, :, 0],
        )


def timing_features(durations: Tensor, state: Tensor) -> Tensor:
    """(batch, frames, 4): where each frame is in its state, and how long that and its phoneme last."""
    length = durations.gather(1, state).clamp(min=1)
    start = (durations.cumsum(dim=1) - durations).gather(1, state)
    frame = torch.arange(state.size(1), device=state.device)
    position = 2 * ((frame - start + 0.5) / length).clamp(max=1) - 1  # from -1 to 1
    phoneme_length = durations.unflatten(1, (-1, STATES)).sum(dim=2).gather(1, state // STATES).clamp(min=1)
    lengths = [length.log() - USUAL_LOG_STATE, phoneme_length.log() - USUAL_LOG_PHONEME]
    return torch.stack([position, position**2, *lengths], dim=2)
