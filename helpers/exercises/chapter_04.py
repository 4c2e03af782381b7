"""Checks for chapter 04, Dataset."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch

from helpers.batch import Sample
from helpers.datasets.cache.manifest import FeatureCache
from helpers.datasets.speech import SpeechDataset
from helpers.exercises.hints import as_tensor, close, require
from helpers.hparams import Hparams


def _toy_dataset(frame_counts: list[int]) -> tuple[SpeechDataset, mock.Mock]:
    """A dataset with no files behind it, and the function that stands in for reading one."""
    entries = tuple(
        SimpleNamespace(
            id=str(index),
            text=f"문장 {index}",
            ids=[2, 1],
            frames=frames,
            mel=frames,
            spec=frames,
            speaker="",
        )
        for index, frames in enumerate(frame_counts)
    )
    load = mock.Mock(side_effect=lambda frames: torch.ones(frames, 80))
    return SpeechDataset(mock.Mock(FeatureCache, entries=entries, hparams=Hparams(), load=load)), load


def exercise_1(short_clips: Callable[[SpeechDataset, int], Any]) -> None:
    """A lazy dataset of the short clips."""
    for frame_counts, most in (([300, 90, 250, 120, 80], 200), ([50, 101, 100], 100), ([70, 60], 10)):
        dataset, load = _toy_dataset(frame_counts)
        wanted = [str(index) for index, frames in enumerate(frame_counts) if frames <= most]
        short = short_clips(dataset, most)
        count = len(short)
        require(
            not load.called,
            f"{load.call_count} files were read before anyone asked for a sample. The lengths are in memory.",
        )
        require(
            count == len(wanted),
            f"Of {frame_counts}, {len(wanted)} have at most {most} frames, but your length is {count}.",
        )
        samples = [short[index] for index in range(count)]
        require(all(isinstance(each, Sample) for each in samples), "An index should give a `Sample`.")
        require(
            [each.id for each in samples] == wanted,
            f"From {frame_counts} you serve {[len(each.mel) for each in samples]}. "
            "Your index counts only the short clips, and the inner dataset's counts all of them.",
        )


def exercise_2(faster: Callable[[Sample], Any]) -> None:
    """A transform that speeds speech up by a quarter."""
    for frames in (100, 43):
        time = torch.arange(frames).float()[:, None]  # each frame holds its own number
        sample = Sample("a", torch.tensor([2, 21, 1]), time.repeat(1, 80), time.repeat(1, 513), "가", 5)
        changed = faster(sample)
        require(isinstance(changed, Sample), "Return a `Sample`: `_replace` makes a changed copy of one.")
        require(close(sample.mel[:, :1], time), "The sample that you were given has changed. Leave it alone.")
        mel, spec = as_tensor(changed.mel, what="The mel"), as_tensor(changed.spec, what="The spec")
        require(
            mel.shape[1:] == (80,) and abs(len(mel) - frames * 0.8) <= 1,
            f"A mel of ({frames}, 80) became {tuple(mel.shape)}. It should keep four frames in five.",
        )
        require(
            close(mel, torch.linspace(0, frames - 1, len(mel))[:, None].expand_as(mel), 2.5),
            "The clip is shorter, but part of the sentence is gone or out of order. Thin it out evenly.",
        )
        require(
            spec.shape == (len(mel), 513) and close(spec[:, 0], mel[:, 0], 0.01),
            "The mel is right, but the linear spectrogram no longer lines up with it, frame for frame.",
        )
        require(
            close(changed.text, sample.text) and changed[4:] == sample[4:] and changed.id == sample.id,
            "Only the two spectrograms should change.",
        )


def exercise_3(make_phases: Callable[[SpeechDataset, Any], Any]) -> None:
    """The bug: two subsets that share one dataset, and so one transform."""

    def augment(sample: Sample) -> Sample:
        return sample._replace(mel=sample.mel + torch.rand(()))

    for size in (30, 70):
        phases = make_phases(_toy_dataset([10] * size)[0], augment)
        require(isinstance(phases, tuple | list) and len(phases) == 2, "Return training, then validation.")
        train, validation = ([each[index] for index in range(len(each))] for each in phases)
        require(
            len(train) > len(validation) > 0
            and sorted(int(s.id) for s in train + validation) == [*range(size)],
            "Every sample should be on exactly one side, and most of them in training.",
        )
        require(
            all(sample.mel.max() > 1 for sample in train),
            "Training samples come out unchanged. How many objects here have a `transform`?",
        )
        require(
            not close(phases[0][0].mel, phases[0][0].mel),
            "A training sample is the same on every read. The transform should run anew each time.",
        )
        require(
            all(sample.mel.max() == 1 for sample in validation),
            "Now validation is augmented too, so its score would move while the model stands still.",
        )
