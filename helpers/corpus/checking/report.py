"""What checking a corpus found, and the verdict that follows from it."""

import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tabulate import tabulate  # type: ignore[import-untyped]

from helpers.corpus.checking import terminal
from helpers.corpus.checking.mismatch import find_shifts
from helpers.corpus.reading import markup
from helpers.corpus.records import Skipped, Utterance
from helpers.text.symbols import LEADS, SYMBOL_IDS, TAILS, VOWELS
from helpers.text_files import quoted

OUTLIER_FACTOR = 1.6  # how many times longer or shorter than expected a clip may be
HUMAN_PACE = (2.0, 10.0)  # syllables a second
LEAST_MINUTES = 5
MOST_ERRORS = 0.4  # of a text's characters, in what a recogniser heard
_LEAST_TO_COMPARE = 20  # with fewer clips, chance decides whether their lengths follow their texts


class Measured(NamedTuple):
    """One usable utterance."""

    utterance: Utterance
    seconds: float  # of the file
    speech_seconds: float  # without the silence at its ends
    sample_rate: int
    clipped: bool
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
class CorpusReport:
    """`print` it, give it to `show.corpus_report`, or take `to_dict()`."""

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
        return [clip for clip in self.clips if clip.clipped]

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

    def _expected_seconds(self, clip: Measured) -> float:
        return clip.syllables / self._paces[clip.utterance.speaker]

    @cached_property
    def outliers(self) -> list[Measured]:
        """The clips that are far longer or shorter than their text would take to say, the worst first."""

        def factor(clip: Measured) -> float:
            # A little is added to both, since a word on its own is said slowly.
            ratio = (clip.speech_seconds + 0.3) / (self._expected_seconds(clip) + 0.3)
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
        if len(syllables) < _LEAST_TO_COMPARE or syllables.std() < 0.08 * syllables.mean():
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

    @cached_property
    def examples(self) -> list[Measured]:
        """The first and the last text, and two that change in speaking: a misread shows most in those."""
        changed = [clip for clip in self.clips if _letters(clip.spoken) != _letters(clip.utterance.text)]
        between = changed or self.clips
        picks = [*self.clips[:1], *between[len(between) // 3 :: len(between) // 3 + 1][:2], *self.clips[-1:]]
        return list(dict.fromkeys(picks))

    @cached_property
    def obstacles(self) -> list[str]:
        """What would keep a voice from learning. Empty if nothing would."""
        if not self.clips:
            return ["no utterance is usable"]
        found = []
        # The fewer the clips, the further the correlation may fall by chance.
        unrelated = self.correlation is not None and self.correlation < 0.5 - len(self.clips) ** -0.5
        if unrelated or len(self.outliers) > max(2, len(self.clips) / 5):
            found.append("the clips' lengths do not follow their texts, so check that the pairs are right")
        for shift in self.shifts[:3]:
            found.append(
                f"from about {shift.first.place} to {shift.last.place}, {shift.clips:,} clips fit the text "
                f"{abs(shift.offset)} line{'s' * (abs(shift.offset) > 1)} "
                f"{'below' if shift.offset > 0 else 'above'} their own, so the texts are shifted"
            )
        for clips, least, fault in (
            (self.noise_only, len(self.clips) / 200, "hiss or hum alone, so remove them"),
            (self.marked, max(3, len(self.clips) / 10), "tags or labels in the text, so take those out"),
            (self.differing, max(2, len(self.listened) / 10), "other words than the text, so mend them"),
        ):
            if len(clips) >= least:
                found.append(
                    f"{terminal.counted([clip.utterance.id for clip in clips])} of the clips have {fault}"
                )
        if self.language == "en" and (doubt := markup.english_doubt([c.utterance.text for c in self.clips])):
            found.append(doubt)
        if not HUMAN_PACE[0] <= self.pace <= HUMAN_PACE[1]:
            found.append(f"{self.pace:.1f} syllables a second is no human pace, so check the texts and rates")
        if self.seconds < 60 * LEAST_MINUTES:
            length = terminal.duration(self.seconds)
            found.append(f"{length} is too little, so get {LEAST_MINUTES} minutes or more")
        return found

    @property
    def will_train(self) -> bool:
        return not self.obstacles

    @property
    def verdict(self) -> str:
        if self.obstacles:
            return f"This corpus will not train a voice yet: {'; '.join(self.obstacles)}."
        return "This corpus will train. The more speech it has, the clearer the voice can get."

    def facts(self) -> dict[str, str]:
        """The summary, as labelled lines of text."""
        lengths = [clip.seconds for clip in self.clips] or [0]
        span = f"{min(lengths):.1f} to {max(lengths):.1f} s"
        follows = "" if self.correlation is None else f"; correlation of lengths {self.correlation:.2f}"
        dropped = [f"{character!r} x{count:,}" for character, count in self.dropped.items()]
        speakers = terminal.some([f"{name} x{count:,}" for name, count in self.speakers.items()], 12)
        folders = [] if self.speakers else [*{clip.utterance.audio.parent: 0 for clip in self.clips}]
        rare = {
            "folders, as one speaker": [folder.name for folder in folders] * (len(folders) > 1),
            "clips that no line names": [path.name for path in self.unused],
            "hiss or hum alone": [clip.utterance.id for clip in self.noise_only],
            "tags left in the text": [clip.utterance.id for clip in self.marked],
        }
        differ = terminal.counted([clip.utterance.id for clip in self.differing])
        return {
            "corpus": f"{self.name} (layout: {self.layout}, language: {self.language})",
            **({"speakers": f"{len(self.speakers):,}: {speakers}"} if self.speakers else {}),
            "utterances": f"{len(self.clips):,} usable, {len(self.skipped):,} skipped",
            "audio": f"{terminal.duration(self.seconds)}, in clips of {span}",
            "sample rates": terminal.some([f"{rate:,} Hz x{n:,}" for rate, n in self.sample_rates.items()]),
            "pace": f"{self.pace:.1f} syllables a second{follows}",
            "length outliers": terminal.counted([clip.utterance.id for clip in self.outliers]),
            "clipping": terminal.counted([clip.utterance.id for clip in self.clipped]),
            **({"jamo never seen": terminal.jamo_names(self.unseen_jamo)} if self.language == "ko" else {}),
            "characters dropped": terminal.some(dropped, 12),
            **{label: terminal.counted(names) for label, names in rare.items() if names},
            **({"heard otherwise": f"{differ} of {len(self.listened):,}"} if self.listened else {}),
        }

    def describe_examples(self) -> list[tuple[str, str]]:
        """A few texts, as written and as they will be spoken."""
        return [(clip.utterance.text, clip.spoken) for clip in self.examples]

    def describe_mismatches(self) -> list[tuple[str, str]]:
        """Where each clip is that does not say its text, and what it holds instead."""
        return [(clip.place, "hiss or hum, and no speech") for clip in self.noise_only] + [
            (clip.place, f"heard {quoted(clip.heard or '')}, but the text is {quoted(clip.utterance.text)}")
            for clip in self.differing
        ]

    def describe_outliers(self) -> list[tuple[str, str]]:
        """Where each outlier is, and what is odd about it."""
        return [
            (
                clip.utterance.where or clip.utterance.id,
                f"{clip.speech_seconds:.1f} s of speech, but {quoted(clip.utterance.text, 30)} "
                f"should take about {self._expected_seconds(clip):.1f} s",
            )
            for clip in self.outliers
        ]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, fit for JSON."""
        return {
            "utterances": [
                {
                    "id": one.id,
                    "text": one.text,
                    "audio": str(one.audio),
                    "seconds": seconds,
                    "speaker": one.speaker,
                }
                for one, seconds, *_ in self.clips
            ],
            "skipped": [{"where": skip.where, "reason": skip.reason} for skip in self.skipped],
            "summary": {
                "layout": self.layout,
                "language": self.language,
                "speakers": self.speakers,
                "hours": self.seconds / 3600,
                "sample_rates": {str(rate): count for rate, count in self.sample_rates.items()},
                "syllables_per_second": self.pace,
                "agreement": self.correlation,
                "misfits": [clip.utterance.id for clip in self.outliers],
                "clipped": [clip.utterance.id for clip in self.clipped],
                "unseen_jamo": list(self.unseen_jamo),
                "dropped": self.dropped,
                "unused_clips": [str(path) for path in self.unused],
                "noise_only": [clip.utterance.id for clip in self.noise_only],
                "marked": [clip.utterance.id for clip in self.marked],
                "shifts": [
                    {"first": first.utterance.id, "last": last.utterance.id, "offset": offset}
                    for first, last, _, offset in self.shifts
                ],
                "examples": [{"text": text, "spoken": spoken} for text, spoken in self.describe_examples()],
                "listened": len(self.listened),
                "differing": [
                    {"id": c.utterance.id, "text": c.utterance.text, "heard": c.heard, "cer": c.error_rate}
                    for c in self.differing
                ],
                "will_train": self.will_train,
                "verdict": self.verdict,
            },
        }

    def __str__(self) -> str:
        """The lists come first, so that the summary stays on the screen however long they are."""
        lines = []
        for title, items in (
            ("Length does not fit the text (kept; listen to these)", self.describe_outliers()),
            ("Does not say its text (kept; mend or remove these)", self.describe_mismatches()),
            ("Skipped", [(skip.where, skip.reason) for skip in self.skipped]),
        ):
            if items:
                lines += [f"{title}: {len(items):,}", *(f"  {where}: {what}" for where, what in items), ""]
        if self.clips:
            seconds, syllables = zip(*((clip.seconds, clip.syllables) for clip in self.clips), strict=True)
            lines += ["Clips by length in seconds", *terminal.histogram(seconds), ""]
            lines += ["Texts by length in syllables", *terminal.histogram(syllables), ""]
            lines += ["Some texts, and how they will be spoken"]
            lines += [line for a, b in self.describe_examples() for line in (f"  {a}", f"    -> {b}")] + [""]
        facts = [(label, terminal.printable(value)) for label, value in self.facts().items()]
        return "\n".join(
            [*map(terminal.printable, lines), tabulate(facts, tablefmt="plain"), "", self.verdict]
        )

    def __repr__(self) -> str:
        return f"CorpusReport({self.name!r}, usable={len(self.clips)}, skipped={len(self.skipped)})"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _natural_order(name: str) -> str:
    """So that 2.wav comes before 10.wav."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
