"""What the duration model is asked to get right."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from helpers.batch import Batch
from helpers.masks import length_mask
from helpers.models.bands import cepstrum
from helpers.models.duration.prosody import Prosody
from helpers.models.duration.source_filter import FORMANT_MFCCS
from helpers.models.layers import weighted_std
from helpers.training.strategy.micro_batches import share

# The spectrogram leads. The others are scaled down from units that are larger: octaves, nats and frames.
WEIGHTS = {
    "mel": 1.0,  # L1
    "detail": 1.0,  # L1 on what L1 alone blurs
    "pitch": 0.15,  # log F0, where the recording is voiced
    "alignment": 0.1,  # the aligner's negative log-likelihood
    "classifier": 0.05,  # the phoneme classifier on the recordings, which trains the classifier
    "clarity": 0.03,  # the same on the prediction, which trains the voice
    "duration": 0.02,
    "energy": 0.2,
    "f0_std": 0.05,
    "contour": 0.01,  # log F0 in every frame, so that the contour stays sensible between voiced stretches
}
FORMANT_WEIGHT = 0.3  # within "detail": an MFCC gathers the errors of all bands, so it is the larger number


class DurationOutput(NamedTuple):
    """What the model predicts, beside the targets that it finds in the recordings for itself."""

    mels: Tensor  # (batch, frames, n_mels), normalised
    alignment_cost: Tensor  # (batch, frames): how badly each frame fits the state that the aligner gave it
    log_durations: Tensor  # (batch, states), predicted
    durations: Tensor  # (batch, states) frames, from the aligner
    state_mask: Tensor  # (batch, states): False at padding, and where no pause can be
    log_f0: Tensor  # (batch, frames), predicted
    prosody: Prosody | None  # if the model has a prosody predictor
    true_log_f0: Tensor  # (batch, frames), from the tracker
    true_voicing: Tensor  # (batch, frames): from 0 to 1, how clearly the recording has an F0
    true_energy: Tensor  # (batch, frames)
    labels: Tensor  # (batch, frames): each frame's phoneme, from the aligner
    logits_of_recording: Tensor  # (batch, frames, classes), from the phoneme classifier
    logits_of_prediction: Tensor  # the same, for `mels`


class DurationLoss(nn.Module):
    """What the voice, its aligner and its classifier are each asked to get right. Padding counts in none."""

    def __init__(self, clarity: float = 1.0) -> None:
        super().__init__()
        self.weights = WEIGHTS | {"clarity": clarity * WEIGHTS["clarity"]}

    def forward(self, output: DurationOutput, batch: Batch) -> Tensor:
        return torch.stack(list(self.parts(output, batch).values())).sum()

    def parts(self, output: DurationOutput, batch: Batch) -> dict[str, Tensor]:
        """The terms of the sum, by name."""
        mask = length_mask(batch.mel_lengths, batch.mels.size(1))
        error = (output.mels - batch.mels) * mask[:, :, None]
        f0_error = (output.log_f0 - output.true_log_f0).abs()
        for_each_frame = {
            "mel": error.abs().mean(dim=2),
            "detail": detail_error(error),
            "pitch": output.true_voicing * f0_error,
            "alignment": output.alignment_cost,
            "classifier": cross_entropy(output.logits_of_recording.mT, output.labels, reduction="none"),
            "clarity": cross_entropy(output.logits_of_prediction.mT, output.labels, reduction="none"),
        }
        if output.prosody is not None:
            true_std = weighted_std(output.true_log_f0, output.true_voicing)
            for_each_frame["energy"] = (output.prosody.energy - output.true_energy).abs()
            for_each_frame["f0_std"] = output.true_voicing * (output.prosody.f0_std - true_std).abs()
            for_each_frame["contour"] = f0_error
        parts = {name: share("frames") * values[mask].mean() for name, values in for_each_frame.items()}
        duration_errors = poisson_loss(output.log_durations, output.durations)
        parts["duration"] = share("states") * duration_errors[output.state_mask].mean()
        return {name: self.weights[name] * value for name, value in parts.items()}


def detail_error(error: Tensor) -> Tensor:
    """The part of a (batch, frames, n_mels) error that blurs: in the deltas, and in the formants."""
    padded = pad(error, (0, 0, 1, 1))
    in_deltas = (padded[:, 2:] - padded[:, :-2]).abs().mean(dim=2)
    in_formants = cepstrum(error, FORMANT_MFCCS.stop)[:, :, 1:].abs().mean(dim=2)  # the first is the level
    return in_deltas + FORMANT_WEIGHT * in_formants


def poisson_loss(log_predicted: Tensor, counts: Tensor) -> Tensor:
    """0 at a perfect guess. It aims at the mean, where a loss on logarithms would make speech too quick."""
    return log_predicted.exp() - counts * (1 + log_predicted) + torch.xlogy(counts, counts)
