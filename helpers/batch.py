"""What datasets hand to models: one utterance, a padded batch of them, and a batch of sentence pairs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from torch import Tensor

from helpers.errors import InputError

MAX_PAIR_TOKENS = 1024  # attention's memory grows with the square of this


class Sample(NamedTuple):
    """One utterance, unpadded. `sample._replace(mel=...)` makes a changed copy."""

    id: str
    text: Tensor  # (symbols,) ids, ending in EOS
    mel: Tensor  # (frames, n_mels), normalised
    spec: Tensor | None  # (frames, n_bins), normalised; None when the dataset leaves it out
    transcript: str = ""
    reduction_factor: int = 1  # collate_fn pads the frames to a multiple of this
    speaker: str = ""  # empty if the corpus names none
    precomputed: dict[str, Tensor] | None = None  # what a model has already worked out for this clip


class Batch(NamedTuple):
    """Several samples, padded at the end. The lengths are the true ones, before padding."""

    texts: Tensor  # (batch, symbols), padded with PAD_ID
    text_lengths: Tensor  # (batch,)
    mels: Tensor  # (batch, frames, n_mels), padded with 0; frames is a multiple of the reduction factor
    specs: Tensor | None  # (batch, frames, n_bins), or None when the samples have none
    mel_lengths: Tensor  # (batch,)
    ids: list[str]
    speakers: Sequence[str] = ()  # each row's, by name
    precomputed: dict[str, Tensor] | None = None  # the samples' own, each padded with 0


class Vocabulary(Protocol):
    """Text to ids and back, as `Subwords` does it."""

    def encode(self, text: str) -> list[int]: ...

    def decode(self, ids: Iterable[int]) -> str: ...


class PairBatch(NamedTuple):
    sources: Tensor  # (batch, source)
    source_lengths: Tensor  # (batch,)
    targets: Tensor  # (batch, target)
    target_lengths: Tensor  # (batch,)
    ids: list[int]
    references: list[str]
    vocabulary: Vocabulary  # so that whoever gets the batch can turn ids back into text


def check_pair_lengths(encoded: Iterable[Sequence[list[int]]]) -> None:
    for number, pair in enumerate(encoded, start=1):
        if (length := max(map(len, pair))) > MAX_PAIR_TOKENS:
            raise InputError(
                f"pair {number} has {length} pieces on one side, and the limit is {MAX_PAIR_TOKENS}; "
                "split it into sentences"
            )
