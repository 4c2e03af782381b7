"""A voice's scores on its held-out clips, beside the controls that give them meaning."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor

from helpers.batch import Sample
from helpers.corpus.checking.terminal import printable
from helpers.errors import InputError
from helpers.models.acoustic import AcousticModel
from helpers.models.speakers import tells_speakers_apart
from helpers.models.tasks.speech_metrics import mismatched_distance
from helpers.models.tasks.speech_task import SpeechTask
from helpers.training.strategy.devices import to_device
from helpers.training.strategy.guards import evaluating
from helpers.voice.data import held_out_batches
from helpers.voice.evaluation.judges import judge_voice
from helpers.voice.held_out import HeldOut
from helpers.voice.recipe import untrained_twin

JUDGED = {"naturalness": 2, "enjoyment": 2, "production": 2, "similarity": 3}  # the decimals that count


def evaluate_model(model: AcousticModel, samples: Sequence[Sample]) -> dict[str, Any]:
    """Two controls go with the distance ratio: an untrained model's, and this one's given the wrong texts."""
    device, task = next(model.parameters()).device, SpeechTask()
    batches = to_device(held_out_batches(samples), device)
    with evaluating(model):
        torch.manual_seed(0)
        untrained = math.nan
        with suppress(TypeError):  # a class that needs more than `hparams` cannot be built here
            untrained = task.validate(untrained_twin(model).to(device).eval(), batches, None)[
                "distance_ratio"
            ]
        scores = task.validate(model, batches, None)

    outputs, recordings = [each.judged for each in task.attempts], [each.recording for each in task.attempts]
    shuffled = mismatched_distance(outputs, recordings) / (
        mismatched_distance(recordings, recordings) or math.nan
    )
    return {
        "sentences": len(samples),
        **scores,
        "untrained_ratio": untrained,
        "shuffled_text_ratio": shuffled,
    }


def judges_scores(
    say: Callable[..., Tensor], model: AcousticModel, held_out: HeldOut, rate: int, aesthetics: bool = False
) -> dict[str, Any]:
    sounds = [sound for _, sound in held_out.recordings]
    return judge_voice(partial(say_sample, say, model), held_out.samples, sounds, rate, aesthetics)


def say_sample(
    say: Callable[..., Tensor], model: AcousticModel, sample: Sample, **options: Any
) -> Tensor | None:
    """A sample's text, as its own speaker. None if it cannot be said, as when it has no transcript."""
    with warnings.catch_warnings(action="ignore"), suppress(InputError):
        return say(
            sample.transcript, speaker=sample.speaker if tells_speakers_apart(model) else None, **options
        )
    return None


def describe_report(report: Mapping[str, Any]) -> str:
    """A report from `Voice.evaluate` as lines of text."""
    lines = [
        f"{name:22}{value:.3f}" if isinstance(value, float) else f"{name:22}{value}"
        for name, value in report.items()
        if isinstance(value, int | float | str) and not name.startswith(("cer", "asr", "capped", *JUDGED))
    ]
    for name, digits in JUDGED.items():
        if report.get(name) is not None:
            recorded = report["recordings"][name]
            beside = "" if recorded is None else f"  (the recordings: {recorded:.{digits}f})"
            lines.append(f"{name:22}{report[name]:.{digits}f}{beside}")
    lines += ["", *report["diagnosis"]]
    if report["cer"] is not None:
        low, high = report["cer_interval"]
        lines += [
            "",
            f"Character error rate, as {report['asr']} hears it:",
            f"{report['cer']:7.1%}  this voice, on {report['cer_sentences']} sentences "
            f"(95% interval {low:.1%} to {high:.1%}; {report['capped']} capped at their length)",
        ]
        floors = {"cer_recordings": "the held-out recordings", "cer_vocoder": "those through the vocoder"}
        lines += [f"{report[key]:7.1%}  {name}" for key, name in floors.items() if report[key] is not None]
        lines += ["", "The worst sentences:"] if report["worst"] else []
        lines += [f"{each['cer']:7.0%}  {each['text']}  ->  {each['heard']}" for each in report["worst"]]
    return "\n".join(map(printable, lines))
