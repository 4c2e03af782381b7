"""From symbol ids to the phonemes that a duration model reads, each with its features and its context."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from helpers.text.language import Language, Syllable
from helpers.text.symbols import EOS, PAD, PUNCTUATION

SILENCE = "|"


class Context(NamedTuple):
    """Where a phoneme stands. The same phoneme is longer at the end of a phrase, and rises before a `?`."""

    starts_word: bool = False
    ends_word: bool = False
    starts_syllable: bool = False
    in_first_syllable: bool = False  # of its word
    in_last_syllable: bool = False
    before_mark: bool = False  # in the syllable before any of . , ! ?
    before_comma: bool = False
    before_question: bool = False
    in_last_word: bool = False  # of its phrase


class Phonemes(NamedTuple):
    """A batch of sentences. Each begins and ends with a silence, and is padded with zeros."""

    features: Tensor  # (batch, phonemes, columns): a row of the PhonemeTable
    context: Tensor  # (batch, phonemes, fields of Context)
    symbols: Tensor  # (batch, phonemes): the position in the text of the letter that each came from

    @classmethod
    def among(cls, tensors: Mapping[str, Tensor]) -> "Phonemes":
        return cls(*(tensors[name] for name in cls._fields))

    @property
    def lengths(self) -> Tensor:
        return (self.features.sum(dim=2) > 0).sum(dim=1)

    @property
    def starts_word(self) -> Tensor:
        return self.context[..., Context._fields.index("starts_word")] > 0

    @property
    def ends_word(self) -> Tensor:
        return self.context[..., Context._fields.index("ends_word")] > 0


class PhonemeTable:
    """A row of ones and zeros for each phoneme of a language: its one-hot id, then its features."""

    def __init__(self, language: Language) -> None:
        features = {
            name: words.split() for name, words in {**language.features(), SILENCE: "silence"}.items()
        }
        self.language, self.names = language, list(features)
        columns = sorted({word for words in features.values() for word in words})
        marked = torch.tensor([[float(column in words) for column in columns] for words in features.values()])
        self.rows = torch.cat([torch.eye(len(marked)), marked], dim=1)

    def __call__(self, texts: Tensor, text_lengths: Tensor) -> Phonemes:
        """(batch, symbols) ids -> their phonemes, on the same device."""
        rows = zip(texts.tolist(), text_lengths.tolist(), strict=True)
        sentences = [read_phonemes(ids[:length], self.language) for ids, length in rows]
        features = [self.rows[[self.names.index(name) for name, _, _ in each]] for each in sentences]
        context = [torch.tensor([flags for _, flags, _ in each], dtype=torch.float32) for each in sentences]
        symbols = [torch.tensor([position for _, _, position in each]) for each in sentences]
        padded = (
            pad_sequence(each, batch_first=True).to(texts.device) for each in (features, context, symbols)
        )
        return Phonemes(*padded)


def read_phonemes(ids: list[int], language: Language) -> list[tuple[str, Context, int]]:
    """One sentence as (phoneme, its context, the position of its letter)."""
    found = [(SILENCE, Context(), 0)]
    for start, syllables, marks in _words("".join(language.symbols[index] for index in ids), language):
        for number, syllable in enumerate(syllables, start=1):
            first, last = number == 1, number == len(syllables)
            for count, (phoneme, position) in enumerate(syllable, start=1):
                context = Context(
                    starts_word=first and count == 1,
                    ends_word=last and count == len(syllable),
                    starts_syllable=count == 1,
                    in_first_syllable=first,
                    in_last_syllable=last,
                    before_mark=last and bool(marks),
                    before_comma=last and "," in marks,
                    before_question=last and "?" in marks,
                    in_last_word=bool(marks),
                )
                found.append((phoneme, context, start + position))
    return [*found, (SILENCE, Context(), len(ids) - 1)]


def _words(text: str, language: Language) -> Iterator[tuple[int, list[Syllable], str]]:
    """Where each word starts, its syllables, and the marks after it. EOS counts as one."""
    gaps = re.escape(PAD + EOS + PUNCTUATION)
    for word in re.finditer(f"([^{gaps}]+)([{gaps}]*)", text):
        yield word.start(), language.syllables(word[1]), word[2].replace(" ", "")
