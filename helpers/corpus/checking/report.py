"""A checked corpus as its user gets it: the verdict, and the findings as text and as JSON."""

from functools import cached_property
from typing import Any

from tabulate import tabulate

from helpers.corpus.checking import terminal
from helpers.corpus.checking.findings import Findings, Measured
from helpers.corpus.checking.verdict import other_obstacles, sound_spoils_the_voice, wrong_pairs
from helpers.corpus.sound import corpus_warnings
from helpers.errors import InputError
from helpers.text_files import quoted


class CorpusReport(Findings):
    """`print` it, give it to `show.corpus_report`, or take `to_dict()`."""

    @cached_property
    def wrong_pairs(self) -> list[str]:
        """Why the clips seem not to say their texts. Training refuses a corpus for these."""
        return wrong_pairs(self)

    @cached_property
    def cautions(self) -> list[str]:
        """The rest of the verdict: on the sound, the amount of speech and the texts. These refuse nothing."""
        return corpus_warnings([clip.sound for clip in self.clips]) + other_obstacles(self)

    @cached_property
    def will_train(self) -> bool:
        return not (self.wrong_pairs or other_obstacles(self) or sound_spoils_the_voice(self))

    @property
    def verdict(self) -> str:
        findings = self.wrong_pairs + self.cautions
        if not self.will_train:
            return " ".join(["This corpus will not train a good voice yet.", *findings])
        advice = findings or ["The more speech it has, the clearer the voice can get."]
        return " ".join(["This corpus will train.", *advice])

    def refuse_wrong_pairs(self, override: str) -> None:
        """`override` tells the user how to go on if the pairs are right after all."""
        if self.wrong_pairs:
            raise InputError(
                f"the texts of {terminal.printable(self.name)} do not fit its clips. "
                f"{' '.join(self.wrong_pairs)} malsori check lists the clips to listen to; "
                f"if they are right, {override}"
            )

    @cached_property
    def examples(self) -> list[Measured]:
        """The first and the last text, and two that change in speaking: a misread shows most in those."""
        changed = [clip for clip in self.clips if _letters(clip.spoken) != _letters(clip.utterance.text)]
        between = changed or self.clips
        picks = [*self.clips[:1], *between[len(between) // 3 :: len(between) // 3 + 1][:2], *self.clips[-1:]]
        return list(dict.fromkeys(picks))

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
            "noisy": [clip.utterance.id for clip in self.noisy],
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
                f"should take about {self.expected_seconds(clip):.1f} s",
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
                "noisy": [clip.utterance.id for clip in self.noisy],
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
                "wrong_pairs": self.wrong_pairs,
                "cautions": self.cautions,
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
