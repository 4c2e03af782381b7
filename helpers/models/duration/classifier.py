"""A small phoneme classifier. Trained on the recordings, it gives the voice a perceptual loss."""

import torch
from torch import Tensor, nn

from helpers.masks import length_mask
from helpers.models.bands import cepstrum
from helpers.models.duration.parts import ENVELOPE_CENTRE
from helpers.models.layers import ConvBlock, with_neighbours

MFCCS, SIZE = 24, 96  # the formants but not the harmonics; narrow, since it runs twice in every step
DILATION = 2  # two such layers see 100 ms, about one phoneme
LIFTER_STEP, LARGEST_LIFTER = 3, 5  # higher MFCCs are fainter, so a lifter evens them out
INPUT_NOISE = 0.3  # so that a faint trick cannot satisfy it


class PhonemeClassifier(nn.Module):
    """(batch, frames, n_mels) -> each frame's logits, (batch, frames, classes)."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.input = nn.Linear(3 * MFCCS, SIZE)
        self.block = ConvBlock(SIZE, dilation=DILATION)
        self.output = nn.Linear(SIZE, classes)

    def forward(self, mels: Tensor, lengths: Tensor) -> Tensor:
        mask = length_mask(lengths, mels.size(1))
        lifter = (1 + torch.arange(MFCCS, device=mels.device) / LIFTER_STEP).clamp(max=LARGEST_LIFTER)
        mfccs = cepstrum(mels - ENVELOPE_CENTRE, MFCCS) * lifter
        if self.training:
            mfccs = mfccs + INPUT_NOISE * torch.randn_like(mfccs)
        values = self.input(with_neighbours(mfccs, mask, DILATION)).relu()
        return self.output(self.block(values, mask)).float()

    def frozen(self, mels: Tensor, lengths: Tensor) -> Tensor:
        """The same, but the gradient reaches only `mels`. It must not learn to excuse the voice."""
        weights = {name: weight.detach() for name, weight in self.named_parameters()}
        return torch.func.functional_call(self, weights, (mels, lengths))
