"""SRT and WebVTT: reading their cues, and moving the cues' times to the recording's pauses."""

import html
import io
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from helpers.corpus.cutting.matching import NOT_HEARD
from helpers.corpus.cutting.pauses import LongRecording, Piece
from helpers.corpus.cutting.report import clock
from helpers.errors import InputError
from helpers.text_files import tidy

REACH_SECONDS = 0.6  # the furthest that a time is moved
LARGEST_DELAY_SECONDS = 1.0  # of the subtitles as a whole
FEWEST_CUES = 8  # to tell a fit from chance

_TIMES = re.compile(r"\d:\d\d[.,]\d+\s*-+>|-->\s*\d+:|\d:\d\d:\d\d,\d{3}")
# Tags, styles, [music], a line that is all (applause), and the dash that marks a turn to speak.
_NOT_SPEECH = re.compile(
    r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|^\([^()]*\)$|^- |^>> |♪", re.MULTILINE
)


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def are_subtitles(path: Path, lines: list[str]) -> bool:
    return path.suffix.lower() in (".srt", ".vtt") or any(map(_TIMES.search, lines[:100]))


def read_cues(path: Path, lines: list[str]) -> list[Cue]:
    import av  # slow to import

    text, cues, shown = "\n".join(lines).strip() + "\n", [], ""
    kind = "webvtt" if text.startswith("WEBVTT") else "srt"
    try:
        with av.open(io.BytesIO(text.encode()), "r", format=kind) as file:
            packets: list[Any] = [packet for packet in file.demux() if packet.pts is not None]
    except av.FFmpegError:
        packets = []
    for packet in packets:
        rows = _spoken_rows(bytes(packet).decode())
        start, seconds = (float((each or 0) * packet.time_base) for each in (packet.pts, packet.duration))
        # Automatic captions scroll: each shows the line before it again.
        is_repeat = rows[0] == shown and (len(rows) > 1 or seconds < 0.1)
        cues.append(Cue(start, start + seconds, " ".join(rows[is_repeat:])))
        shown = rows[-1]
    if not cues:
        raise InputError(f"{path} has no subtitles with times such as 00:01:02,500 --> 00:01:04,000")
    # At a mistyped time, FFmpeg stops reading WebVTT, and takes it for text in SRT.
    is_short = kind == "webvtt" and len(cues) < len(set(filter(_TIMES.search, lines)))
    if before := [cue for cue in cues if _TIMES.search(cue.text)] + cues[-1:] * is_short:
        raise InputError(f"{path} cannot be read after the cue at {clock(before[0].start)}; mend the next")
    return cues


def _spoken_rows(text: str) -> list[str]:
    rows = html.unescape(_NOT_SPEECH.sub("", text)).strip().split("\n")
    return [" ".join(tidy(row).split()) for row in rows]


def match_cues(recording: LongRecording, cues: list[Cue]) -> list[Piece] | None:
    """Each cue with its phrases or its problem. None if the times do not fit this recording."""
    # Pause number i lies before phrase number i.
    starts = np.array([-REACH_SECONDS, *(phrase.end for phrase in recording.phrases)])
    ends = np.array([*(phrase.start for phrase in recording.phrases), recording.seconds + REACH_SECONDS])

    def distances(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pauses around each time, and how far each is."""
        near = (np.searchsorted(starts, times)[..., None] + np.arange(-2, 2)).clip(0, len(starts) - 1)
        return near, np.maximum(starts[near] - times[..., None], times[..., None] - ends[near]).clip(0)

    times = np.array([(cue.start, cue.end) for cue in cues], float)
    if len(cues) >= FEWEST_CUES:
        openings = np.maximum(ends - 0.1, starts)

        def misfit(delay: float) -> float:
            moved = (times - delay) % recording.seconds
            near, far = distances(moved)
            # A cue should start where a pause ends, and end anywhere in one: subtitles linger.
            far[:, 0] = np.abs(openings[near[:, 0]] - moved[:, :1])
            return float(far.min(axis=-1).clip(max=1).mean())

        delay = min(
            np.linspace(-1, 1, 21) * LARGEST_DELAY_SECONDS, key=lambda each: misfit(each) + abs(each) / 20
        )
        by_chance = np.median([misfit(each) for each in np.linspace(2, recording.seconds - 2, 41)])
        if misfit(delay) > 0.6 * by_chance:
            return None
        times -= delay

    near, far = distances(times)
    # A longer pause wins over a slightly nearer one, which may lie inside a sentence's last word.
    best = (far - (ends - starts)[near].clip(max=0.6)).argmin(axis=-1)[..., None]
    pauses = np.take_along_axis(near, best, -1)[..., 0].tolist()
    reached = (far.min(axis=-1) <= REACH_SECONDS).tolist()

    groups: list[list[int]] = []  # cues with no pause between them share a clip
    for index in range(len(cues)):
        touches = index and times[index, 0] - times[index - 1, 1] < REACH_SECONDS
        is_apart = reached[index - 1][1] and reached[index][0] and pauses[index - 1][1] <= pauses[index][0]
        if is_apart or not touches:
            groups.append([])
        groups[-1].append(index)

    pieces = []
    for group in groups:
        first, last = group[0], group[-1]
        span, problem = range(pauses[first][0], max(pauses[index][1] for index in group)), ""
        if not span:
            span, problem = range(span.start, span.start), NOT_HEARD
        elif not (reached[first][0] and reached[last][1]):
            problem = "no pause is near its times"
        pieces.append(Piece(span, " ".join(cues[index].text for index in group), problem))
    return pieces
