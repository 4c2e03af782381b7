"""From samples of unequal length to one padded batch."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from helpers.batch import Batch, Sample
from helpers.errors import InputError
from helpers.special_tokens import PAD_ID


def collate_fn(samples: Sequence[Sample]) -> Batch:
    """Pad `samples` to the longest among them and stack them, keeping their order."""
    samples = _checked(samples)
    text_lengths = [len(sample.text) for sample in samples]
    mel_lengths = [len(sample.mel) for sample in samples]
    reduction_factor = samples[0].reduction_factor
    frames = math.ceil(max(mel_lengths) / reduction_factor) * reduction_factor
    specs = [sample.spec for sample in samples if sample.spec is not None]
    return Batch(
        texts=pad_and_stack([sample.text for sample in samples], max(text_lengths), PAD_ID),
        text_lengths=torch.tensor(text_lengths),
        mels=pad_and_stack([sample.mel for sample in samples], frames),
        specs=pad_and_stack(specs, frames) if specs else None,
        mel_lengths=torch.tensor(mel_lengths),
        ids=[sample.id for sample in samples],
        speakers=[sample.speaker for sample in samples],
        precomputed=pad_each([sample.precomputed or {} for sample in samples]) or None,
    )


def pad_and_stack(sequences: Sequence[Tensor], size: int, value: int = 0) -> Tensor:
    """Tensors of (length, ...) -> (batch, size, ...), each followed by `value` up to `size`."""
    stacked = sequences[0].new_full((len(sequences), size, *sequences[0].shape[1:]), value)
    for row, sequence in enumerate(sequences):
        stacked[row, : len(sequence)] = sequence
    return stacked


def pad_each(rows: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
    """The tensors that every row has, by name, padded to their longest."""
    names = [name for name in rows[0] if all(name in row for row in rows)]
    return {name: pad_sequence([row[name] for row in rows], batch_first=True) for name in names}


def _checked(samples: Sequence[Sample]) -> list[Sample]:
    if isinstance(samples, Sample):
        raise InputError("collate_fn takes a list of samples: write collate_fn([sample])")
    if not (samples := list(samples)):  # a slice of a dataset is loaded here, once
        raise InputError("a batch needs at least one sample")
    for sample in samples:
        if not isinstance(sample, Sample):
            raise InputError(
                f"collate_fn takes Samples, not a {type(sample).__name__}; "
                "a transform should return sample._replace(mel=...)"
            )
        if sample.spec is not None and len(sample.spec) != len(sample.mel):
            raise InputError(
                f"{sample.id} has {len(sample.mel)} mel frames but {len(sample.spec)} spec frames; "
                "a transform that changes one's length must change the other's"
            )
        first, this = _form(samples[0]), _form(sample)
        for name in first:
            if this[name] != first[name]:
                raise InputError(
                    f"{samples[0].id} and {sample.id} cannot share a batch: their {name} is "
                    f"{first[name]} and {this[name]}; prepare both with the same settings"
                )
    return samples


def _form(sample: Sample) -> dict[str, object]:
    return {
        "number of mel bands": sample.mel.shape[-1],
        "number of spec bins": None if sample.spec is None else sample.spec.shape[-1],
        "reduction factor": sample.reduction_factor,
    }
