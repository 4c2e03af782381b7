"""What Tacotron is asked to get right."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.batch import Batch
from helpers.masks import length_mask, masked_l1
from helpers.models.acoustic import Criterion, specs_of
from helpers.models.speakers import spoken_by
from helpers.models.tacotron.parts import TacotronOutput
from helpers.training.strategy.micro_batches import share

STOP_WEIGHT = 0.1
GUIDE_WEIGHT = 0.2  # stronger, and attention keeps to the diagonal even where the speech does not
LAST_STEP_WEIGHT = 5.0  # one step in dozens is the last; unweighted, "never stop" is nearly right


class TacotronLoss(nn.Module):
    """L1 on the mel and linear spectrograms, a stop loss, and guided attention. Padding counts in none."""

    def __init__(self, guided_attention: float = 1.0) -> None:
        super().__init__()
        self.guided_attention = guided_attention

    def forward(self, output: TacotronOutput, batch: Batch) -> Tensor:
        return torch.stack(list(self.parts(output, batch).values())).sum()

    def parts(self, output: TacotronOutput, batch: Batch) -> dict[str, Tensor]:
        """The terms of the sum, by name."""
        steps = decoder_steps(batch, r=output.mels.size(1) // output.stop_logits.size(1))
        off_diagonal = guided_attention_loss(output.attention, batch.text_lengths, steps)
        parts = {
            "mel": share("frames") * masked_l1(output.mels, batch.mels, batch.mel_lengths),
            "stop": share("steps") * STOP_WEIGHT * stop_loss(output.stop_logits, steps),
            "guide": share("steps") * self.guided_attention * GUIDE_WEIGHT * off_diagonal,
        }
        if output.specs is not None:
            parts["linear"] = share("frames") * masked_l1(output.specs, specs_of(batch), batch.mel_lengths)
        return parts


def decoder_steps(batch: Batch, r: int) -> Tensor:
    """(batch,): the steps that each clip takes, at r frames a step."""
    return (batch.mel_lengths + r - 1) // r


def stop_loss(stop_logits: Tensor, steps: Tensor) -> Tensor:
    """Cross-entropy for "is this the last step?": (batch, steps) logits, (batch,) true step counts."""
    is_last = functional.one_hot(steps - 1, stop_logits.size(1)).to(stop_logits.dtype)
    weight = stop_logits.new_tensor(LAST_STEP_WEIGHT)
    losses = functional.binary_cross_entropy_with_logits(
        stop_logits, is_last, pos_weight=weight, reduction="none"
    )
    return losses[length_mask(steps, stop_logits.size(1))].mean()


def guided_attention_loss(
    attention: Tensor, text_lengths: Tensor, steps: Tensor, width: float = 0.2
) -> Tensor:
    """How far from the diagonal (batch, steps, symbols) weights lie: 0 on it, near 1 in the corners.

    After Tachibana et al. (2017).
    """
    _, most_steps, most_symbols = attention.shape
    through_speech = torch.arange(most_steps, device=steps.device) / steps[:, None]
    through_text = torch.arange(most_symbols, device=steps.device) / text_lengths[:, None]
    distance = through_speech[:, :, None] - through_text[:, None, :]
    penalty = 1 - torch.exp(-(distance**2) / (2 * width**2))
    return (attention * penalty).sum(dim=2)[length_mask(steps, most_steps)].mean()


def forced_loss(model: Any, batch: Batch, criterion: Criterion, postnet_frames: int | None) -> Tensor:
    """The teacher-forced loss. With `postnet_frames`, the post-net sees only a crop of each clip."""
    inputs = (batch.texts, batch.text_lengths, batch.mels, batch.mel_lengths)
    speakers = spoken_by(model, batch.speakers)
    if postnet_frames is None:
        return criterion(model(*inputs, **speakers), batch)
    output = model(*inputs, postnet=False, **speakers)
    linear = crop_loss(model.postnet, output.mels, batch, postnet_frames)
    return criterion(output, batch) + share("cropped frames") * linear


def forced_counts(batch: Batch, r: int, postnet_frames: int | None) -> dict[str, int]:
    """What the terms of that loss are means over."""
    return {
        "frames": int(batch.mel_lengths.sum()),
        "steps": int(decoder_steps(batch, r).sum()),
        "cropped frames": int(batch.mel_lengths.clamp(max=postnet_frames or 0).sum()),
    }


def crop_loss(postnet: nn.Module, predicted: Tensor, batch: Batch, frames: int) -> Tensor:
    """The post-net's L1 on a random stretch of each clip.

    Every other clip gives its recorded mel, since early predictions hold no detail to learn from.
    """
    rows = torch.arange(len(predicted), device=predicted.device)[:, None]
    lengths = batch.mel_lengths.clamp(max=frames)
    starts = torch.rand(len(rows), device=rows.device) * (batch.mel_lengths - lengths + 1)
    crop = starts.long()[:, None] + torch.arange(int(lengths.max()), device=rows.device)
    mels = torch.where(rows[:, :, None] % 2 == 0, predicted[rows, crop], batch.mels[rows, crop])
    return masked_l1(postnet(mels, lengths).float(), specs_of(batch)[rows, crop], lengths)


def forced_errors(model: Any, batch: Batch, criterion: Criterion) -> dict[str, Tensor]:
    """The loss, and the error in dB of the post-net and of the pseudo-inverse, given the same mels."""
    audio = AudioPreprocessing(model.hparams)
    output = model(
        batch.texts, batch.text_lengths, batch.mels, batch.mel_lengths, **spoken_by(model, batch.speakers)
    )
    true_db = audio.denormalize(specs_of(batch))
    inverted = audio.mel_to_spec(audio.denormalize(output.mels.nan_to_num().flatten(0, 1))).to(true_db)
    return {
        "loss": criterion(output, batch),
        "linear_error": masked_l1(audio.denormalize(output.specs.clamp(min=0)), true_db, batch.mel_lengths),
        "pseudo_inverse_error": masked_l1(inverted.view_as(true_db), true_db, batch.mel_lengths),
    }
