"""Changes made to a sample as it is loaded. Each returns a new sample and leaves its input alone.

Masks, noise and standardising change the mel only, so the linear spectrogram stays a clean target.
Draws come from torch's generator, which a DataLoader seeds apart in every worker.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from helpers.batch import Sample
from helpers.datasets.speech import Transform
from helpers.errors import InputError
from helpers.hparams import Hparams


class Compose:
    """Several transforms, one after another: `Compose(a, b)` or `Compose([a, b])`."""

    def __init__(self, *transforms: Transform | Sequence[Transform]) -> None:
        lists = [each if isinstance(each, Sequence) else [each] for each in transforms]
        self.transforms = tuple(chain(*lists))

    def __call__(self, sample: Sample) -> Sample:
        for transform in self.transforms:
            sample = _apply(transform, sample)
        return sample

    def __repr__(self) -> str:
        return f"Compose({', '.join(type(transform).__name__ for transform in self.transforms)})"


def _apply(transform: Any, sample: Any) -> Any:
    """A transform from torchaudio knows no Sample. It is given the mel, as (1, n_mels, frames)."""
    parts = transform if isinstance(transform, nn.Sequential) else [transform]
    if isinstance(sample, Sample) and any("torchaudio" in type(part).__module__ for part in parts):
        return sample._replace(mel=transform(sample.mel.T[None].clone())[0].T)
    return transform(sample)


@dataclass(frozen=True)
class TimeMask:
    """Silence a random run of up to `max_frames` frames, and never more than a fifth of the clip."""

    max_frames: int = 20

    def __post_init__(self) -> None:
        _check_not_negative("max_frames", self.max_frames)

    def __call__(self, sample: Sample) -> Sample:
        mel = sample.mel.clone()
        mel[random_span(len(mel), min(self.max_frames, len(mel) // 5))] = 0
        return sample._replace(mel=mel)


@dataclass(frozen=True)
class FrequencyMask:
    """Silence a random run of up to `max_bands` mel bands."""

    max_bands: int = 12

    def __post_init__(self) -> None:
        _check_not_negative("max_bands", self.max_bands)

    def __call__(self, sample: Sample) -> Sample:
        mel = sample.mel.clone()
        mel[:, random_span(mel.shape[1], self.max_bands)] = 0
        return sample._replace(mel=mel)


def random_span(size: int, widest: int) -> slice:
    """A run of 0 to `widest` positions, somewhere among `size`."""
    width = int(torch.randint(min(widest, size) + 1, ()))
    start = int(torch.randint(size - width + 1, ()))
    return slice(start, start + width)


@dataclass(frozen=True)
class RandomGain:
    """Make the mel and the linear spectrogram louder or quieter together, by up to `max_db`."""

    hparams: Hparams
    max_db: float = 6.0

    def __post_init__(self) -> None:
        _check_not_negative("max_db", self.max_db)

    def __call__(self, sample: Sample) -> Sample:
        shift = float(2 * torch.rand(()) - 1) * self.max_db / self.hparams.db_per_unit

        def shifted(features: Tensor) -> Tensor:
            # What lies at the floor may be any distance below it, so it stays silent.
            return torch.where(features > 0, features + shift, features).clamp(min=0)

        spec = None if sample.spec is None else shifted(sample.spec)
        return sample._replace(mel=shifted(sample.mel), spec=spec)


@dataclass(frozen=True)
class AddNoise:
    """Add white noise to the mel, whose mean power in each band lies `above_floor_db` above the floor."""

    hparams: Hparams
    above_floor_db: float = 20.0

    def __call__(self, sample: Sample) -> Sample:
        # Sounds add as powers, not as decibels: noise fills the pauses and leaves loud parts alone.
        power = 10 ** (sample.mel * self.hparams.db_per_unit / 10)
        noise = 10 ** (self.above_floor_db / 10) * 2 * torch.rand_like(power)
        return sample._replace(mel=10 * torch.log10(power + noise) / self.hparams.db_per_unit)


@dataclass(frozen=True, eq=False)
class Standardize:
    """Give each mel band mean 0 and deviation 1. Afterwards 0 is the average, and no longer silence."""

    mean: Tensor  # (n_mels,)
    deviation: Tensor  # (n_mels,)

    @classmethod
    def fit(cls, samples: Iterable[Sample]) -> "Standardize":
        """Measure each band over all frames of `samples`, holding one sample in memory at a time."""
        frames, total, squares = 0, torch.zeros(()), torch.zeros(())
        for sample in samples:
            mel = sample.mel.double()
            frames, total, squares = frames + len(mel), total + mel.sum(0), squares + mel.square().sum(0)
        if frames == 0:
            raise InputError("Standardize.fit needs at least one sample")
        mean = total / frames
        # A band that is always silent has no deviation to divide by.
        deviation = (squares / frames - mean.square()).clamp(min=1e-6).sqrt()
        return cls(mean.float(), deviation.float())

    def __call__(self, sample: Sample) -> Sample:
        return sample._replace(mel=(sample.mel - self.mean) / self.deviation)

    def undo(self, mel: Tensor) -> Tensor:
        """Back to normalised values: (..., n_mels) -> (..., n_mels)."""
        return mel * self.deviation + self.mean


def phase_transforms(hparams: Hparams, standardize: Standardize | None = None) -> dict[str, Compose]:
    """A pipeline for each phase: "train" is random, and "val" gives the same sample every time."""
    random: list[Transform] = [RandomGain(hparams), AddNoise(hparams), TimeMask(), FrequencyMask()]
    fixed = [] if standardize is None else [standardize]
    return {"train": Compose(*random, *fixed), "val": Compose(*fixed)}


def _check_not_negative(name: str, value: float) -> None:
    if not value >= 0:
        raise InputError(f"{name} must be 0 or more, not {value!r}")
