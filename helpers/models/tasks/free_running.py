"""Having an acoustic model speak held-out sentences with no teacher, and scoring what it says."""

from statistics import fmean
from typing import Any, NamedTuple

from torch import Tensor

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.batch import Batch
from helpers.models.speakers import spoken_by
from helpers.models.tasks.speech_metrics import alignment_faults, distance_ratio
from helpers.training.progress import Metrics


class Attempt(NamedTuple):
    """One held-out sentence, spoken free-running. Spectrograms are in dB, unpadded and on the CPU."""

    id: str
    text: Tensor  # (symbols,) ids
    mel: Tensor  # (frames, n_mels)
    recording: Tensor  # (its own frames, n_mels)
    attention: Tensor | None  # (steps, symbols), if the model has any
    stopped: bool

    @property
    def judged(self) -> Tensor:
        """The mel to score. A drone up to the cap is cut to the recording's length: left whole, most of the
        DTW path would match it to one convenient frame, and it would score better than speech."""
        return self.mel if self.stopped else self.mel[: len(self.recording)]


def speak_batch(model: Any, batch: Batch) -> list[Attempt]:
    audio = AudioPreprocessing(model.hparams)
    spoken = model.generate(batch.texts, batch.text_lengths, **spoken_by(model, batch.speakers))
    attempts = []
    for row, (symbols, frames) in enumerate(zip(batch.text_lengths, spoken.lengths, strict=True)):
        attention = spoken.attention
        if attention is not None:
            attention = attention[row, : frames * attention.size(1) // spoken.mels.size(1), :symbols].cpu()
        attempt = Attempt(
            id=batch.ids[row],
            text=batch.texts[row, :symbols].cpu(),
            mel=audio.denormalize(spoken.mels[row, :frames].clamp(min=0)).cpu(),
            recording=audio.denormalize(batch.mels[row, : batch.mel_lengths[row]]).cpu(),
            attention=attention,
            stopped=bool(spoken.stopped[row]),
        )
        attempts.append(attempt)
    return attempts


def sound_scores(attempts: list[Attempt]) -> Metrics:
    return {
        "distance_ratio": distance_ratio([a.judged for a in attempts], [a.recording for a in attempts]),
        "stopped": fmean(attempt.stopped for attempt in attempts),
        "length_ratio": fmean(len(attempt.mel) / len(attempt.recording) for attempt in attempts),
    }


def attention_scores(attempts: list[Attempt]) -> Metrics:
    faults = [alignment_faults(attempt.attention) for attempt in attempts if attempt.attention is not None]
    symbols = sum(len(attempt.text) for attempt in attempts)
    return {
        "skipped": sum(fault.skipped for fault in faults) / symbols,
        "repeated": sum(fault.repeated for fault in faults) / symbols,
        "focus": fmean(fault.focus for fault in faults),
    }
