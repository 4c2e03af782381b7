"""From a voice's scores and settings to the likely cause, by rules of thumb."""

import math
from collections.abc import Mapping
from typing import Any

from helpers.hparams import Hparams

MIN_FOCUS = 0.25  # even weights over a sentence of 30 symbols would give 0.03
MAX_FAULTS = 0.1  # of the symbols, skipped or repeated: about one word in a sentence
MIN_STOPPED = 0.9  # a rare sentence reaches the cap even in a sound voice
MAX_RATIO = 0.7  # a Tacotron that babbles in its speaker's average sound scores above this
LENGTH_RATIOS = (0.7, 1.4)  # outside these, a pace is no longer the speaker's own
FEW_STEPS = 1000  # for Tacotron to align on real speech
FEW_DURATION_STEPS = 100  # for a duration model's aligner to find the phonemes
LITTLE_SPEECH_MINUTES = 20  # for Tacotron


def diagnose(scores: Mapping[str, Any], hparams: Hparams, speech_minutes: float | None = None) -> list[str]:
    """What is wrong, then its likely causes, the likeliest first. `scores` is a row of a voice's history."""
    if "focus" not in scores:  # a model with no attention to go wrong
        return diagnose_durations(scores)
    faults = scores["skipped"] + scores["repeated"]
    if not (scores["focus"] >= MIN_FOCUS and faults <= MAX_FAULTS):
        finding = (
            f"Attention has not aligned: its peak averages {scores['focus']:.2f}, and it skips "
            f"{scores['skipped']:.0%} and repeats {scores['repeated']:.0%} of the symbols."
        )
        return [finding, *setting_causes(hparams), *data_causes(scores["step"], speech_minutes)]
    if not scores["distance_ratio"] <= MAX_RATIO:
        finding = (
            "Attention follows the text, but the sound is far from the recordings "
            f"(distance ratio {scores['distance_ratio']:.2f}). Expect babble."
        )
        return [finding, *data_causes(scores["step"], speech_minutes)]
    if scores["stopped"] < MIN_STOPPED:
        finding = f"Attention is aligned, but only {scores['stopped']:.0%} of sentences stop by themselves."
        return [finding, *silence_causes(hparams), "The stop token is learned last: train for longer."]
    return ["No fault found: attention is aligned, sentences stop, and the sound follows the text."]


def diagnose_durations(scores: Mapping[str, Any]) -> list[str]:
    """The distance ratio has no say here: it favours a blur, and can rank babble above a clear voice."""
    if not math.isfinite(scores["loss"]):
        return ["The loss on the held-out clips is not finite.", "Lower learning_rate, and train a new run."]
    if 0 < scores["step"] < FEW_DURATION_STEPS:  # 0: the model was trained elsewhere
        return [f"{scores['step']:.0f} steps are few. Train for longer."]
    if not LENGTH_RATIOS[0] <= scores["length_ratio"] <= LENGTH_RATIOS[1]:
        finding = f"Its sentences last {scores['length_ratio']:.1f} times as long as the recordings."
        return [finding, "The durations are not learned yet: train for longer."]
    return ["No fault found: it keeps its speaker's pace. Only listening, or Whisper, tells how clear it is."]


def setting_causes(hparams: Hparams) -> list[str]:
    causes = []
    if hparams.guided_attention == 0:
        causes.append("Guided attention is off, so nothing points to the diagonal. Set guided_attention=1.")
    if hparams.reduction_factor < 3:
        causes.append(
            f"With reduction_factor={hparams.reduction_factor}, copying the last frame predicts the next so "
            "well that the decoder has little need of the text. Set reduction_factor=5."
        )
    return causes + silence_causes(hparams)


def silence_causes(hparams: Hparams) -> list[str]:
    if hparams.trim_db is not None:
        return []
    return ["Silence is not trimmed, and no symbol says how long it lasts. Set trim_db=30."]


def data_causes(step: float, speech_minutes: float | None) -> list[str]:
    causes = []
    if speech_minutes is not None and speech_minutes < LITTLE_SPEECH_MINUTES:
        causes.append(
            f"{speech_minutes:.0f} minutes of speech is little for Tacotron. "
            "Add more, or fine-tune from a voice trained on the practice corpus."
        )
    if 0 < step < FEW_STEPS:  # 0: the model was trained elsewhere
        causes.append(f"{step:.0f} steps are few. Train for longer.")
    return causes or ["Texts may not match their clips: run `malsori check`. If they do, train for longer."]
