"""The task that trains any acoustic model through the Operator."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from torch import Tensor, nn

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.batch import Batch
from helpers.errors import InputError
from helpers.models.tasks.free_running import Attempt, attention_scores, sound_scores, speak_batch
from helpers.training.progress import Metrics
from helpers.training.task import Example, Task


class SpeechTask(Task):
    """Trains any AcousticModel on its own loss, and validates free-running against held-out recordings."""

    def __init__(self) -> None:
        self.attempts: list[Attempt] = []  # from the latest validation

    def loss(self, model: Any, batch: Batch, criterion: Any) -> Tensor:
        return checked_loss(model, model.loss(batch) if criterion is None else model.loss(batch, criterion))

    def counts(self, model: Any, batch: Batch) -> dict[str, int]:
        return model.loss_counts(batch)

    def errors(self, model: Any, batch: Batch, criterion: Any) -> dict[str, Tensor]:
        if criterion is None:
            return model.validation_errors(batch)
        return {"loss": self.loss(model, batch, criterion)}

    def validate(self, model: Any, batches: Iterable[Batch], criterion: Any) -> Metrics:
        errors, frames, attempts = defaultdict(list), [], []
        for batch in batches:
            for name, value in self.errors(model, batch, criterion).items():
                errors[name].append(value.item())
            frames.append(int(batch.mel_lengths.sum()))
            attempts += speak_batch(model, batch)
        self.attempts = attempts
        scores = {name: fmean(values, frames) for name, values in errors.items()} | sound_scores(attempts)
        return scores | attention_scores(attempts) if getattr(model, "learns_attention", True) else scores

    def examples(self, model: Any, count: int) -> Iterator[Example]:
        audio, count = AudioPreprocessing(model.hparams), min(count, len(self.attempts))
        for number in range(count):
            # They come in order of length, so this takes short ones and long ones.
            attempt = self.attempts[number * len(self.attempts) // count]
            sound = audio.mel_to_audio(attempt.judged.nan_to_num())
            alignment = {} if attempt.attention is None else {"alignment": attempt.attention}
            yield Example(sound, model.hparams.sample_rate, alignment | {"mel": attempt.mel})


class DurationTask(SpeechTask):
    """Trains on the recordings' durations and pitch, and validates with the model's own."""


def checked_loss(model: nn.Module, loss: Any) -> Tensor:
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        raise wrong_result(model, "loss", "a scalar tensor, of shape ()", loss)
    return loss.squeeze()


def wrong_result(owner: object, method: str, wanted: str, found: Any) -> InputError:
    given = f"shape {tuple(found.shape)}" if isinstance(found, Tensor) else f"a {type(found).__name__}"
    return InputError(f"{type(owner).__name__}.{method} must return {wanted}, not {given}")
