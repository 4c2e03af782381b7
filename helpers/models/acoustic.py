"""What a voice asks of the model in its middle: symbol ids in, a mel spectrogram out."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from helpers.batch import Batch
from helpers.errors import InputError
from helpers.hparams import AUDIO_SETTINGS, Hparams
from helpers.models.tasks.speech_task import SpeechTask, checked_loss, wrong_result
from helpers.special_tokens import EOS_ID
from helpers.text.preprocessing import TextPreprocessing

Criterion = Callable[..., Tensor]
FEATURE_SETTINGS = tuple(name for name in AUDIO_SETTINGS if name not in ("peak", "trim_db"))


class Generated(NamedTuple):
    """Free-running output. What lies past a row's length is padding."""

    mels: Tensor  # (batch, frames, n_mels), normalised
    specs: Tensor | None  # (batch, frames, n_bins), normalised, if the model makes them
    lengths: Tensor  # (batch,) frames
    stopped: Tensor  # (batch,): False where the cap ended the sentence, not the model
    attention: Tensor | None  # (batch, steps, symbols), if the model knows where in the text it is
    log_f0: Tensor | None = None  # (batch, frames) octaves above 60 Hz, if the model predicts it


class AcousticModel(nn.Module):
    """Subclass this and write `loss` and `speak`. The other methods have defaults that build on those two."""

    default_hparams = Hparams()
    # Weights only mean something under the settings that shaped them.
    bound_settings: tuple[str, ...] = (*FEATURE_SETTINGS, "language")
    default_task = SpeechTask  # what the Operator uses when it is given none
    adjustable = False  # whether `generate` takes `speed` and `pitch`
    learns_attention = False  # whether its attention can go wrong, and so is worth scoring
    default_vocoder = "learned"  # or "griffin-lim"
    longest_sentence = 60  # characters; a voice splits longer ones, since attention loses its way in them

    def __init__(self, hparams: Hparams) -> None:
        super().__init__()
        self.hparams = hparams
        self.n_symbols = len(TextPreprocessing(hparams).symbols)  # the rows that an embedding needs
        if len(hparams.speakers) > 1:
            self.bound_settings = (*self.bound_settings, "speakers")

    def loss(self, batch: Batch) -> Tensor:
        """One number to minimise."""
        raise InputError(f"{type(self).__name__} must define loss(batch), which returns a scalar tensor")

    def speak(self, ids: Tensor) -> Tensor:
        """One sentence: (symbols,) ids -> (frames, n_mels), normalised."""
        if type(self).generate is AcousticModel.generate:
            raise InputError(f"{type(self).__name__} must define speak(ids), which returns (frames, n_mels)")
        return self.generate(ids[None], ids.new_tensor([len(ids)])).mels[0]

    @torch.no_grad()
    def generate(self, texts: Tensor, text_lengths: Tensor) -> Generated:
        """A batch of sentences. Override this to speak them all at once, or to give more than the mels."""
        mels = [checked_mel(self, ids[:length]) for ids, length in zip(texts, text_lengths, strict=True)]
        lengths = text_lengths.new_tensor([len(mel) for mel in mels])
        return Generated(pad_sequence(mels, batch_first=True), None, lengths, lengths > 0, None)

    def precompute(self, batch: Batch) -> dict[str, Tensor]:
        """What training needs of each row that no weight changes. `train_voice` asks once for each clip."""
        return {}

    def loss_counts(self, batch: Batch) -> dict[str, int]:
        """How many of each thing the loss averages over, under the names that it gives `share`."""
        return {"frames": int(batch.mel_lengths.sum())}

    def validation_errors(self, batch: Batch) -> dict[str, Tensor]:
        """The numbers to report for a held-out batch, beside those of speaking it."""
        return {"loss": checked_loss(self, self.loss(batch))}

    def configure_optimizer(self, fine_tuning: bool = False) -> torch.optim.Optimizer:
        """The optimizer that `train_voice` uses."""
        return torch.optim.Adam(self.parameters(), self.hparams.learning_rate or 3e-3)


def check_model(model: Any) -> None:
    """Find a missing method or a wrong shape now, and not at the first validation. Call it in eval mode."""
    if type(model).loss is AcousticModel.loss:
        model.loss(None)
    device = next(model.parameters(), torch.zeros(0)).device
    spoken = model.generate(
        torch.tensor([[EOS_ID + 1, EOS_ID]], device=device), torch.tensor([2], device=device)
    )
    mels, n_mels = getattr(spoken, "mels", None), model.hparams.n_mels
    if not isinstance(mels, Tensor) or mels.shape[::2] != (1, n_mels):
        wanted = f"a Generated whose mels have shape (batch, frames, {n_mels})"
        raise wrong_result(model, "generate", wanted, spoken if mels is None else mels)


def checked_mel(model: AcousticModel, ids: Tensor) -> Tensor:
    mel, n_mels = model.speak(ids), model.hparams.n_mels
    if not isinstance(mel, Tensor) or mel.shape[1:] != (n_mels,):
        raise wrong_result(model, "speak", f"a tensor of shape (frames, {n_mels})", mel)
    return mel.float() if len(mel) else ids.new_zeros(1, n_mels).float()  # early on, it may say nothing


def specs_of(batch: Batch) -> Tensor:
    if batch.specs is None:
        raise InputError("this model learns from linear spectrograms; use SpeechDataset(cache, specs=True)")
    return batch.specs
