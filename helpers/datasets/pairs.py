"""Pairs of sentences as a Dataset, and their batches."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, Dataset

from helpers.batch import PairBatch, check_pair_lengths
from helpers.datasets.samplers import LengthBucketSampler
from helpers.special_tokens import PAD_ID
from helpers.text.subwords import Subwords


class PairSample(NamedTuple):
    id: int
    source: Tensor  # (source,) ids, ending in EOS
    target: Tensor  # (target,) ids, ending in EOS
    reference: str  # the target as it was written
    vocabulary: Subwords


class PairDataset(Dataset[PairSample]):
    """(source, target) texts as ids of one joint vocabulary."""

    def __init__(self, pairs: Iterable[tuple[str, str]], vocabulary: Subwords) -> None:
        self.pairs = list(pairs)
        self.vocabulary = vocabulary
        self.encoded = [
            (vocabulary.encode(source), vocabulary.encode(target)) for source, target in self.pairs
        ]
        check_pair_lengths(self.encoded)

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        source, target = map(torch.tensor, self.encoded[index])
        return PairSample(index, source, target, self.pairs[index][1], self.vocabulary)


def collate_pairs(samples: Sequence[PairSample]) -> PairBatch:
    """Pad sources and targets, each to its own longest."""
    sources, targets = [sample.source for sample in samples], [sample.target for sample in samples]
    return PairBatch(
        sources=pad_sequence(sources, batch_first=True, padding_value=PAD_ID),
        source_lengths=torch.tensor([len(source) for source in sources]),
        targets=pad_sequence(targets, batch_first=True, padding_value=PAD_ID),
        target_lengths=torch.tensor([len(target) for target in targets]),
        ids=[sample.id for sample in samples],
        references=[sample.reference for sample in samples],
        vocabulary=samples[0].vocabulary,
    )


def pair_loader(
    pairs: Iterable[tuple[str, str]],
    vocabulary: Subwords,
    batch_size: int = 64,
    *,
    shuffle: bool = False,
    seed: int = 0,
) -> DataLoader[PairSample]:
    """Batches of pairs: in their own order, or shuffled and grouped by length for training."""
    dataset = PairDataset(pairs, vocabulary)
    generator = torch.Generator().manual_seed(seed)
    if not shuffle:
        return DataLoader(dataset, batch_size, collate_fn=collate_pairs, generator=generator)
    sampler = LengthBucketSampler(pair_lengths(dataset.encoded), batch_size=batch_size, seed=seed)
    return DataLoader(dataset, batch_sampler=sampler, collate_fn=collate_pairs, generator=generator)


def pair_lengths(encoded: list[tuple[list[int], list[int]]]) -> list[int]:
    """The longer side of each pair, once targets are scaled to be as long as sources on average."""
    scale = sum(len(source) for source, _ in encoded) / max(1, sum(len(target) for _, target in encoded))
    return [max(len(source), round(scale * len(target))) for source, target in encoded]
