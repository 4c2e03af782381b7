"""A small phoneme classifier. Trained on the recordings, it tells the voice where it mumbles."""

import torch
from torch import Tensor, nn

from helpers.masks import length_mask
from helpers.models.duration.aligner import STATES, cepstrum
from helpers.models.duration.monotonic import state_of_frames
from helpers.models.duration.parts import ConvBlock, with_neighbours
from helpers.models.duration.phonemes import Phonemes

CEPSTRA, SIZE = 24, 96
NOISE = 0.3  # added to all that it hears in training, so that a faint trick cannot satisfy it


class PhonemeClassifier(nn.Module):
    """Names each frame's phoneme, from 100 ms around it: (batch, frames, n_mels) -> logits over `names`."""

    def __init__(self, names: int) -> None:
        super().__init__()
        self.input = nn.Linear(3 * CEPSTRA, SIZE)
        self.block = ConvBlock(SIZE, reach=2)
        self.output = nn.Linear(SIZE, names)

    def forward(self, mels: Tensor, lengths: Tensor) -> Tensor:
        mask = length_mask(lengths, mels.size(1))
        # Finer ripples are fainter.
        emphasis = (1 + torch.arange(CEPSTRA, device=mels.device) / 3).clamp(max=5)
        shape = cepstrum(mels - 0.4, CEPSTRA) * emphasis
        if self.training:
            shape = shape + NOISE * torch.randn_like(shape)
        return self.output(self.block(self.input(with_neighbours(shape, mask, 2)).relu(), mask)).float()

    def judge(self, mels: Tensor, lengths: Tensor) -> Tensor:
        """The same, but the gradient reaches only `mels`. It must not learn to excuse the voice."""
        frozen = {name: weight.detach() for name, weight in self.named_parameters()}
        return torch.func.functional_call(self, frozen, (mels, lengths))


def frame_phonemes(phonemes: Phonemes, durations: Tensor, frames: int, names: int) -> Tensor:
    """(batch, frames): which of the `names` each frame should have. The last is silence."""
    state = state_of_frames(durations, frames)
    labels = phonemes.features[:, :, :names].argmax(dim=2).gather(1, state // STATES)
    return labels.masked_fill(state % STATES == STATES - 1, names - 1)
