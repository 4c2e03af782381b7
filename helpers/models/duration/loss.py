"""What the duration model is asked to get right."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from helpers.batch import Batch
from helpers.masks import length_mask
from helpers.models.duration.aligner import cepstrum
from helpers.training.weighting import share

WEIGHTS = {
    "mel": 1.0,
    "detail": 1.0,
    "pitch": 0.15,
    "alignment": 0.1,
    "ear": 0.05,
    "clarity": 0.03,
    "duration": 0.02,
}


class DurationOutput(NamedTuple):
    """What the model predicts, beside the targets that it finds in the recordings for itself."""

    mels: Tensor  # (batch, frames, n_mels), normalised
    alignment_cost: Tensor  # (batch, frames): how badly each frame fits the state that the aligner gave it
    log_durations: Tensor  # (batch, states), predicted
    durations: Tensor  # (batch, states) frames, from the aligner
    is_state: Tensor  # (batch, states): False at padding, and where no pause can be
    pitch: Tensor  # (batch, frames) octaves, predicted
    true_pitch: Tensor  # (batch, frames) octaves, from the tracker
    voiced: Tensor  # (batch, frames): from 0 to 1, how clearly the recording has a pitch
    phonemes: Tensor  # (batch, frames): what each frame should be called, from the aligner
    heard_in_recording: Tensor  # (batch, frames, phonemes): the classifier's logits
    heard_in_voice: Tensor  # the same, for `mels`


class DurationLoss(nn.Module):
    """What the voice, its aligner and its classifier are each asked to get right. Padding counts in none."""

    def __init__(self, clarity: float = 1.0) -> None:
        super().__init__()
        self.weights = WEIGHTS | {"clarity": clarity * WEIGHTS["clarity"]}

    def forward(self, output: DurationOutput, batch: Batch) -> Tensor:
        return torch.stack(list(self.parts(output, batch).values())).sum()

    def parts(self, output: DurationOutput, batch: Batch) -> dict[str, Tensor]:
        """The terms of the sum, by name."""
        real = length_mask(batch.mel_lengths, batch.mels.size(1))
        error = (output.mels - batch.mels) * real[:, :, None]
        for_each_frame = {
            "mel": error.abs().mean(dim=2),
            "detail": detail_error(error),
            "pitch": output.voiced * (output.pitch - output.true_pitch).abs(),
            "alignment": output.alignment_cost,
            "ear": cross_entropy(output.heard_in_recording.mT, output.phonemes, reduction="none"),
            "clarity": cross_entropy(output.heard_in_voice.mT, output.phonemes, reduction="none"),
        }
        parts = {name: share("frames") * values[real].mean() for name, values in for_each_frame.items()}
        miscounts = count_error(output.log_durations, output.durations)
        parts["duration"] = share("states") * miscounts[output.is_state].mean()
        return {name: self.weights[name] * value for name, value in parts.items()}


def detail_error(error: Tensor) -> Tensor:
    """The part of a (batch, frames, n_mels) error that blurs: in changes over time, and in the formants."""
    padded = pad(error, (0, 0, 1, 1))
    over_time = (padded[:, 2:] - padded[:, :-2]).abs().mean(dim=2)
    return over_time + 0.3 * cepstrum(error, 20)[:, :, 1:].abs().mean(dim=2)


def count_error(log_predicted: Tensor, counts: Tensor) -> Tensor:
    """The Poisson loss, which is 0 at a perfect guess. It aims at the mean, so the tempo comes out right."""
    return log_predicted.exp() - counts * (1 + log_predicted) + torch.xlogy(counts, counts)
