"""What became of a long recording: its clips, and what was left out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from helpers.corpus.checking.terminal import duration, printable, some
from helpers.settings import short_path

LOG = "cuts.log"
MOST_SHOWN = 30


class Cut(NamedTuple):
    start: float  # seconds into the recording
    end: float
    text: str
    reason: str = ""  # why it was left out

    def __str__(self) -> str:
        when = clock(self.start) + (f" to {clock(self.end)}" if self.end > self.start else "")
        return printable(f"{when:22}  {': '.join(filter(None, [self.reason, self.text]))}")


@dataclass(frozen=True, repr=False)
class Cuts:
    """`print` gives the report, and `show.cuts` the plot. `clips` are in the order of the corpus."""

    path: Path  # of the corpus
    language: str
    clips: list[Cut]
    left_out: list[Cut]
    needs_reading: bool  # whether Whisper wrote the texts
    seconds: float  # of the recording
    levels: np.ndarray = field(compare=False)  # of each 20 ms, in dB
    speakers: tuple[str, ...] = ()  # that the script names
    turns: int = 0  # changes of speaker that it marks with >>
    kept_changes: bool = False  # whether the corpus was there already, with corrections, and still has them
    verdict: str = ""  # that of `check_corpus`

    def __repr__(self) -> str:
        return self.report(MOST_SHOWN)

    def report(self, most: int | None = None) -> str:
        kept = duration(sum(clip.end - clip.start for clip in self.clips))
        count = f"{len(self.clips):,} clip{'s' * (len(self.clips) != 1)}"
        lines = [f"{short_path(self.path)}: {count}, {kept} of the recording's {duration(self.seconds)}"]
        lines += ["Left out:" if self.left_out else "Nothing was left out."]
        lines += [f"  {cut}" for cut in self.left_out[:most]]
        if most is not None and len(self.left_out) > most:
            lines += [f"  and {len(self.left_out) - most:,} more, in {LOG}"]
        if self.needs_reading:
            lines += ["Whisper wrote the texts, so they need reading over: correct them in metadata.csv."]
        if self.kept_changes:
            lines += ["These clips were cut before, and your changes to them and to metadata.csv are kept."]
        return "\n".join(filter(None, [*lines, self._speakers_line(), self.verdict]))

    def _speakers_line(self) -> str:
        advice = (
            "The corpus mixes their voices: for a voice of one, keep only that one's lines and cut again."
        )
        if len(self.speakers) > 1:
            return printable(
                f"The script names {len(self.speakers):,} speakers: {some(self.speakers)}. {advice}"
            )
        return (
            f"The script marks several speakers with >>. {advice}" if self.turns and not self.speakers else ""
        )


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
