"""The task that trains a Tacotron on a criterion of your choice."""

from typing import Any

from torch import Tensor

from helpers.batch import Batch
from helpers.models.tacotron.loss import forced_counts, forced_errors, forced_loss
from helpers.models.tasks.speech_task import SpeechTask


class TextToSpeech(SpeechTask):
    """Trains a Tacotron on the criterion by teacher forcing, and validates free-running.

    With `postnet_frames`, the post-net trains on a crop of that many frames from each clip,
    which costs a fraction of the whole.
    """

    def __init__(self, *, postnet_frames: int | None = None) -> None:
        super().__init__()
        self.postnet_frames = postnet_frames

    def loss(self, model: Any, batch: Batch, criterion: Any) -> Tensor:
        return forced_loss(model, batch, criterion, self.postnet_frames)

    def counts(self, model: Any, batch: Batch) -> dict[str, int]:
        return forced_counts(batch, model.hparams.reduction_factor, self.postnet_frames)

    def errors(self, model: Any, batch: Batch, criterion: Any) -> dict[str, Tensor]:
        return forced_errors(model, batch, criterion)
