"""What reading a corpus gives: utterances, and the lines that could not be used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload


@dataclass(frozen=True, slots=True)
class Utterance:
    """One clip, and what is said in it."""

    id: str  # unique in its corpus: the clip's path as the corpus names it, without the suffix
    text: str  # composed (NFC); spelled out, where the transcript has such a column
    audio: Path  # absolute
    english: str = ""
    where: str = ""  # the file and line that it came from
    speaker: str = ""  # empty if the corpus names none

    def skipped_for(self, error: Exception) -> "Skipped":
        """This utterance as left out. Beside its line, the clip's name says enough."""
        reason = str(error).replace(f"{self.audio} ", f"{self.audio.name} ", 1)
        return Skipped(f"{self.where} ({self.id})" if self.where else self.id, reason)


@dataclass(frozen=True, slots=True)
class Skipped:
    """A line or a clip that was left out, and why."""

    where: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


@dataclass(frozen=True, repr=False)
class Corpus:
    """A sequence of utterances, in the transcript's order."""

    path: Path
    layout: str
    utterances: tuple[Utterance, ...]
    skipped: tuple[Skipped, ...] = ()
    language: str = "ko"  # going by its script
    unused: tuple[Path, ...] = ()  # the clips in its folder that no line names

    @property
    def speakers(self) -> dict[str, int]:
        """How many clips each named speaker has, in the order in which they first speak."""
        return dict(Counter(each.speaker for each in self.utterances if each.speaker))

    def __len__(self) -> int:
        return len(self.utterances)

    def __iter__(self) -> Iterator[Utterance]:
        return iter(self.utterances)

    @overload
    def __getitem__(self, index: int) -> Utterance: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Utterance, ...]: ...

    def __getitem__(self, index: int | slice) -> Utterance | tuple[Utterance, ...]:
        return self.utterances[index]

    def __repr__(self) -> str:
        return (
            f"Corpus({self.path.name!r}, layout={self.layout!r}, "
            f"utterances={len(self)}, skipped={len(self.skipped)})"
        )


def first_reasons(skipped: Sequence[Skipped], count: int = 3) -> str:
    """The first few of `skipped`, on one line."""
    rest = [f"and {len(skipped) - count:,} more"] if len(skipped) > count else []
    return "; ".join([*map(str, skipped[:count]), *rest])


@dataclass(frozen=True, slots=True)
class Entry:
    """What one line of a transcript says, before its clip has been looked for."""

    name: str  # the clip, as written
    text: str
    english: str
    where: str
    folder: tuple[str, ...]  # of the transcript, from the top of the corpus
    speaker: str = ""
