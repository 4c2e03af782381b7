"""The cues of SRT and WebVTT subtitles, and of Audacity's labels."""

import io
import math
import re
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from helpers.corpus.cutting.captions import caption_rows, spoken_captions
from helpers.corpus.cutting.report import clock
from helpers.errors import InputError
from helpers.text_files import quoted

FLASH_SECONDS = 0.1  # a cue this brief is only there to scroll the screen

_TIMES = re.compile(r"\d:\d\d[.,]\d+\s*-+>|-->\s*\d+:|\d:\d\d:\d\d,\d{3}")
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b.*+(?:\n.++)*+")  # of WebVTT
_SECONDS = r' *"?(\d{1,9}(?:[.,]\d{1,20})?(?:[eE][-+]?0?\d)?)"? *'
# Audacity writes tabs. A spreadsheet may have saved it again, with quotes and another separator.
_LABEL = re.compile(rf"{_SECONDS}([\t;]|,(?=\"?\d+\.\d)){_SECONDS}(?:\2(.*))?")


class Cue(NamedTuple):
    start: float  # seconds
    end: float
    text: str
    speakers: tuple[str, ...] = ()
    is_turn: bool = False  # whether it marks a change of speaker with >>


def are_subtitles(path: Path, lines: list[str]) -> bool:
    return path.suffix.lower() in (".srt", ".vtt") or any(map(_TIMES.search, lines[:100]))


def are_labels(lines: list[str]) -> bool:
    rows = _label_rows(lines).values()
    return sum(bool(_LABEL.fullmatch(row)) for row in rows) > len(rows) / 2


def read_subtitles(path: Path, lines: list[str]) -> list[Cue]:
    cues, shown = [], list[str]()
    for cue in _demux(path, "\n".join(lines).strip() + "\n"):
        rows = caption_rows(cue.text)
        # Automatic captions scroll: each shows the last rows of the one before it again.
        most = min(len(shown), len(rows) if cue.end - cue.start < FLASH_SECONDS else len(rows) - 1)
        repeated = next((count for count in range(min(most, 3), 0, -1) if rows[:count] == shown[-count:]), 0)
        cues.append(cue._replace(text="\n".join(rows[repeated:])))
        shown = rows
    return _spoken(cues)


def read_labels(path: Path, lines: list[str]) -> list[Cue]:
    """Start, tab, end, tab, text. A label that is only a point lasts until the next."""
    cues = []
    for number, row in _label_rows(lines).items():
        if not (found := _LABEL.fullmatch(row)):
            raise InputError(
                f"{path}, line {number}: expected a label's start, end and text, not {quoted(row)}"
            )
        start, end = (float(each.replace(",", ".")) for each in found.group(1, 3))
        text = found[4] or ""
        if re.fullmatch(r'"(?:[^"]|"")*+"', text):
            text = text[1:-1].replace('""', '"')
        cues.append(Cue(start, end, "\n".join(caption_rows(text))))
    cues.sort(key=lambda cue: cue.start)
    starts = [*(cue.start for cue in cues[1:]), math.inf]
    return _spoken(
        [cue._replace(end=at) if cue.end == cue.start else cue for cue, at in zip(cues, starts, strict=True)]
    )


def _label_rows(lines: list[str]) -> dict[int, str]:
    """By line. One that begins with a backslash holds the frequencies of the label above it."""
    return {number: line for number, line in enumerate(lines, 1) if line.strip() and line[0] != "\\"}


def _demux(path: Path, text: str) -> list[Cue]:
    import av  # slow to import

    kind = "webvtt" if text.startswith("WEBVTT") else "srt"
    text = _COMMENT.sub("", text) if kind == "webvtt" else text
    try:
        with av.open(io.BytesIO(text.encode()), "r", format=kind) as file:
            packets: list[Any] = [packet for packet in file.demux() if packet.pts is not None]
    except av.FFmpegError:
        packets = []
    cues = []
    for packet in packets:
        start, seconds = (float((each or 0) * packet.time_base) for each in (packet.pts, packet.duration))
        cues.append(Cue(start, start + seconds, bytes(packet).decode()))
    if not cues:
        raise InputError(f"{path} has no subtitles with times such as 00:01:02,500 --> 00:01:04,000")

    # At a mistyped time, FFmpeg takes it for text in SRT, and stops reading WebVTT.
    last_read = next((cue for cue in cues if _TIMES.search(cue.text)), None)
    if not last_read and kind == "webvtt" and len(cues) < len(set(filter(_TIMES.search, text.split("\n")))):
        last_read = cues[-1]
    if last_read:
        raise InputError(f"{path} cannot be read after the cue at {clock(last_read.start)}; mend the next")
    return cues


def _spoken(cues: list[Cue]) -> list[Cue]:
    """With only what is said. YouTube leaves a cue on the screen while the next is spoken."""
    ends = [
        following.start if cue.start < following.start < cue.end <= following.end else cue.end
        for cue, following in pairwise([*cues, cues[-1]])
    ]
    captions = spoken_captions([cue.text for cue in cues])
    return [Cue(cue.start, end, *caption) for cue, end, caption in zip(cues, ends, captions, strict=True)]
