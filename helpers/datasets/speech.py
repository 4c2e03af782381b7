"""Datasets that read text and features from a feature cache, one sample at a time."""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch.utils.data import Dataset, IterableDataset, get_worker_info

from helpers.batch import Sample
from helpers.datasets.cache.manifest import FeatureCache
from helpers.files import PathLike

Transform = Callable[[Sample], Sample]


class SpeechDataset(Dataset[Sample]):
    """The utterances of a feature cache, by index. Features stay on disk until they are asked for.

    `specs=False` leaves out the linear spectrograms, which are most of the bytes.
    """

    def __init__(
        self, cache: FeatureCache | PathLike, transform: Transform | None = None, specs: bool = True
    ) -> None:
        self.cache = cache if isinstance(cache, FeatureCache) else FeatureCache.open(cache)
        self.hparams = self.cache.hparams
        self.entries = self.cache.entries
        self.transform = transform
        self.specs = specs

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: int | slice) -> Any:
        """One Sample, or for a slice a smaller dataset."""
        if isinstance(index, slice):
            return self.subset(range(len(self))[index])
        entry = self.entries[index]
        sample = Sample(
            id=entry.id,
            text=torch.tensor(entry.ids),
            mel=self.cache.load(entry.mel),
            spec=self.cache.load(entry.spec) if self.specs else None,
            transcript=entry.text,
            reduction_factor=self.hparams.reduction_factor,
            speaker=entry.speaker,
        )
        return sample if self.transform is None else self.transform(sample)

    def __iter__(self) -> Iterator[Sample]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"SpeechDataset({len(self)} samples)"

    @property
    def texts(self) -> list[str]:
        """Each sample's transcript. Reads no features."""
        return [entry.text for entry in self.entries]

    @property
    def frame_counts(self) -> list[int]:
        """Each sample's length in frames, before any transform. Reads no features."""
        return [entry.frames for entry in self.entries]

    def subset(self, indices: Iterable[int]) -> "SpeechDataset":
        """A new dataset of just these samples, in this order."""
        dataset = copy.copy(self)
        dataset.entries = tuple(self.entries[index] for index in indices)
        return dataset

    def with_transform(self, transform: Transform | None) -> "SpeechDataset":
        """A new dataset of the same samples, with `transform` in place of the present one."""
        dataset = copy.copy(self)
        dataset.transform = transform
        return dataset


class SpeechStream(IterableDataset[Sample]):
    """The samples of a dataset (or of a cache) as a stream. Each worker yields its own shard."""

    def __init__(self, source: SpeechDataset | FeatureCache | PathLike, shuffle: bool = False) -> None:
        self.dataset = source if isinstance(source, SpeechDataset) else SpeechDataset(source)
        self.shuffle = shuffle

    def __iter__(self) -> Iterator[Sample]:
        worker = get_worker_info()  # None in the main process
        first, step = (0, 1) if worker is None else (worker.id, worker.num_workers)
        shard = torch.arange(len(self.dataset))[first::step]
        if self.shuffle:
            # Shuffled after sharding: workers draw different numbers, and would otherwise overlap.
            shard = shard[torch.randperm(len(shard))]
        for index in shard.tolist():
            yield self.dataset[index]
