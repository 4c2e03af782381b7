"""What checking a corpus measured, and which clips stand out."""

import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from helpers.corpus.checking.shifts import SLACK_SECONDS, find_shifts
from helpers.corpus.reading import markup
from helpers.corpus.records import Skipped, Utterance
from helpers.corpus.sound import Sound
from helpers.text.symbols import LEADS, SYMBOL_IDS, TAILS, VOWELS

OUTLIER_FACTOR = 1.6  # how many times longer or shorter than expected a clip may be
MOST_ERRORS = 0.4  # of a text's characters, in what a recogniser heard
_LEAST_TO_COMPARE = 20  # with fewer clips, chance decides whether their lengths follow their texts
_LEAST_SPREAD = 0.08  # of the texts' lengths; among texts more alike, the speaker's pace decides


class Measured(NamedTuple):
    """One usable utterance."""

    utterance: Utterance
    seconds: float  # of the file
    speech_seconds: float  # without the silence at its ends
    sample_rate: int
    sound: Sound
    syllables: int  # as spoken, with numbers spelled out
    symbols: tuple[int, ...]  # its symbol ids
    dropped: str
    spoken: str = ""  # the text with numbers spelled out, and without what was dropped
    steady: bool = False  # hiss or hum, and no speech
    heard: str | None = None  # by a recogniser, if one listened
    error_rate: float = 0.0  # of that, against the text

    @property
    def place(self) -> str:
        where, id = self.utterance.where, self.utterance.id
        return f"{where} ({id})" if where else id


class Shift(NamedTuple):
    """A stretch of clips, each as long as the text `offset` lines on from its own."""

    first: Measured
    last: Measured
    clips: int
    offset: int


@dataclass(frozen=True, repr=False)
class Findings:
    """A corpus's measured clips, and the figures that follow from them."""

    name: str
    layout: str
    clips: tuple[Measured, ...]
    skipped: tuple[Skipped, ...]
    language: str = "ko"
    unused: tuple[Path, ...] = ()  # clips that no line names

    @cached_property
    def speakers(self) -> dict[str, int]:
        """How many usable clips each named speaker has."""
        return dict(Counter(clip.utterance.speaker for clip in self.clips if clip.utterance.speaker))

    @cached_property
    def seconds(self) -> float:
        return sum(clip.seconds for clip in self.clips)

    @cached_property
    def sample_rates(self) -> dict[int, int]:
        """How many clips have each rate, the commonest first."""
        return dict(Counter(clip.sample_rate for clip in self.clips).most_common())

    @cached_property
    def clipped(self) -> list[Measured]:
        return [clip for clip in self.clips if clip.sound.is_clipped]

    @cached_property
    def noisy(self) -> list[Measured]:
        return [clip for clip in self.clips if clip.sound.is_noisy]

    @cached_property
    def unseen_jamo(self) -> str:
        """The leads, vowels and tails that no text holds. A model cannot learn how they sound."""
        seen = {index for clip in self.clips for index in clip.symbols}
        unseen = "".join(jamo for jamo in LEADS + VOWELS + TAILS if SYMBOL_IDS[jamo] not in seen)
        return unseen if self.language == "ko" else ""

    @cached_property
    def dropped(self) -> dict[str, int]:
        """How often each character without a reading occurs, the commonest first."""
        return dict(Counter("".join(clip.dropped for clip in self.clips)).most_common())

    @cached_property
    def pace(self) -> float:
        """Syllables a second in the typical clip. A median, so that wrong pairs do not move it."""
        return statistics.median([clip.syllables / clip.speech_seconds for clip in self.clips] or [0])

    @cached_property
    def _paces(self) -> dict[str, float]:
        """The same for each speaker, since a slow one is no outlier among quick ones."""
        paces = defaultdict(list)
        for clip in self.clips:
            paces[clip.utterance.speaker].append(clip.syllables / clip.speech_seconds)
        return {speaker: statistics.median(each) for speaker, each in paces.items()}

    def expected_seconds(self, clip: Measured) -> float:
        return clip.syllables / self._paces[clip.utterance.speaker]

    @cached_property
    def outliers(self) -> list[Measured]:
        """The clips that are far longer or shorter than their text would take to say, the worst first."""

        def factor(clip: Measured) -> float:
            ratio = (clip.speech_seconds + SLACK_SECONDS) / (self.expected_seconds(clip) + SLACK_SECONDS)
            return max(ratio, 1 / ratio)

        return sorted(
            (clip for clip in self.clips if factor(clip) > OUTLIER_FACTOR), key=factor, reverse=True
        )

    @cached_property
    def correlation(self) -> float | None:
        """The rank correlation of text length with speech length: near 1 if they belong together.

        None if there are too few clips, or if the texts are too alike in length, to tell.
        """
        syllables = np.array([clip.syllables for clip in self.clips])
        seconds = np.array([clip.speech_seconds * self._paces[clip.utterance.speaker] for clip in self.clips])
        if len(syllables) < _LEAST_TO_COMPARE or syllables.std() < _LEAST_SPREAD * syllables.mean():
            return None
        ranks = [np.searchsorted(np.sort(each), each) for each in (syllables, seconds)]  # ties share one
        return float(np.corrcoef(ranks[0], ranks[1])[0, 1]) if np.ptp(seconds) else 0.0

    @cached_property
    def shifts(self) -> list[Shift]:
        """Where texts have slipped against their clips: in the transcript's order, or else by clip name."""
        by_name = sorted(self.clips, key=lambda clip: _natural_order(str(clip.utterance.audio)))
        for clips in (self.clips, by_name):
            seconds = [
                clip.speech_seconds * self._paces[clip.utterance.speaker] / self.pace for clip in clips
            ]
            if found := find_shifts(seconds, [clip.syllables / self.pace for clip in clips]):
                return [Shift(clips[first], clips[last], last - first + 1, by) for first, last, by in found]
        return []

    @cached_property
    def noise_only(self) -> list[Measured]:
        return [clip for clip in self.clips if clip.steady]

    @cached_property
    def marked(self) -> list[Measured]:
        """The clips whose text still holds something like a tag, which would be read aloud."""
        return list(compress(self.clips, markup.still_marked([clip.utterance.text for clip in self.clips])))

    @cached_property
    def listened(self) -> list[Measured]:
        return [clip for clip in self.clips if clip.heard is not None]

    @cached_property
    def differing(self) -> list[Measured]:
        """The clips in which a recogniser heard something else than their text."""
        return [clip for clip in self.listened if clip.error_rate > MOST_ERRORS]


def _natural_order(name: str) -> str:
    """So that 2.wav comes before 10.wav."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
