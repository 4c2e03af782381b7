"""A long recording, and its phrases: the stretches of sound between pauses. Every cut falls in a pause."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
from tqdm import tqdm

from helpers.audio.endpoints import FRAME_SECONDS, STEADY_DB, frame_levels
from helpers.audio.files import read_blocks
from helpers.corpus.recognizer import notice_stream
from helpers.errors import InputError
from helpers.files import PathLike

PAUSE_SECONDS = 0.12  # any shorter is the closure of a consonant
# A word can end in a closure that is as long as a pause, and then a short sound: the 다 of 있다.
TAIL_SECONDS, TAIL_PAUSE_SECONDS = 0.31, 0.23
QUIET_DB = 30  # below the speech, a frame is part of a pause
FAINT_DB = 15  # a phrase that stays this far below the speech may be a breath or a click
LONGEST_PHRASE_SECONDS = 20
MARGIN_SECONDS = 0.15  # kept on each side of a clip, for the weak sounds that begin and end words

_NOISE_PERCENTILE, _SPEECH_PERCENTILE = 3, 99
_SOFTEST_READING_DB = 10  # below the loud parts of the recording: a long wait has no speech to go by
_NEARBY_FRAMES = 1000  # a phone changes its gain and a reader moves, so levels are judged locally


class Phrase(NamedTuple):
    start: float  # seconds
    end: float
    faint: bool


class Piece(NamedTuple):
    """Neighbouring phrases, and their text. A sentence that was not found has no phrases, only a place."""

    span: range
    text: str
    problem: str = ""  # why it makes no clip


class LongRecording:
    """Keeps its samples in `scratch`, an open file: three hours of them would fill a laptop's memory."""

    def __init__(self, path: PathLike, scratch: BinaryIO, progress: bool) -> None:
        self._scratch, self.rate = scratch, 0
        levels, rest = [], np.zeros(0, np.float32)
        bar = {"unit": " blocks", "delay": 2, "disable": not progress, "file": notice_stream()}
        for block, rate in tqdm(read_blocks(path), "reading", **bar):
            scratch.write(block.tobytes())
            self.rate, rest = rate, np.concatenate([rest, block])
            levels.append(frame_levels(rest, rate))
            rest = rest[len(levels[-1]) * round(FRAME_SECONDS * rate) :]
        self.seconds = scratch.tell() / rest.itemsize / self.rate
        self.frame_seconds = round(FRAME_SECONDS * self.rate) / self.rate
        self.levels = np.concatenate(levels)
        self.phrases = find_phrases(self.levels, self.frame_seconds) if len(self.levels) else []
        if not self.phrases:
            raise InputError(f"{path} is silent, or only noise; check that it is the right file")

    def samples(self, start: float, end: float) -> np.ndarray:
        first, last = round(start * self.rate), round(end * self.rate)
        self._scratch.seek(4 * first)
        return np.frombuffer(self._scratch.read(4 * (last - first)), np.float32)

    def bounds(self, span: range) -> tuple[float, float]:
        """Where to cut around these phrases: a margin away, but no further than the middle of a pause."""
        if not span:
            place = self.phrases[span.start - 1].end if span.start else 0.0
            return place, place
        start, end = self.phrases[span[0]].start, self.phrases[span[-1]].end
        earliest = (self.phrases[span.start - 1].end + start) / 2 if span.start else 0
        latest = (end + self.phrases[span.stop].start) / 2 if span.stop < len(self.phrases) else self.seconds
        return max(start - MARGIN_SECONDS, earliest), min(end + MARGIN_SECONDS, latest)

    def pause_before(self, index: int) -> float:
        """In seconds; endless at either end of the recording."""
        is_inside = 0 < index < len(self.phrases)
        return self.phrases[index].start - self.phrases[index - 1].end if is_inside else np.inf

    def split(self, span: range, seconds: float) -> Iterator[range]:
        """Parts of at most `seconds`, each ending at the longest pause of its last third, if that has one."""
        start = span.start
        while start < span.stop:
            begin, stop = self.phrases[start].start, start + 1
            while stop < span.stop and self.phrases[stop].end - begin <= seconds:
                stop += 1
            if stop < span.stop:
                late = [
                    at for at in range(start + 1, stop) if self.phrases[at].start > begin + seconds * 2 / 3
                ]
                stop = max([*late, stop], key=self.pause_before)
            yield range(start, stop)
            start = stop

    def is_faint(self, span: range) -> bool:
        return all(self.phrases[index].faint for index in span)

    def sound_seconds(self, span: range) -> float:
        """How long these phrases last, without the pauses between them."""
        return sum(self.phrases[index].end - self.phrases[index].start for index in span)


def find_phrases(levels: np.ndarray, frame_seconds: float) -> list[Phrase]:
    """From the level of each frame, in dB."""
    parts = np.array_split(levels, max(1, len(levels) // _NEARBY_FRAMES))
    noise, speech = np.array(
        [np.percentile(part, [_NOISE_PERCENTILE, _SPEECH_PERCENTILE]) for part in parts]
    ).T
    speech = np.maximum(speech, np.percentile(speech, 90) - _SOFTEST_READING_DB)
    noise, speech = (np.repeat(each, [len(part) for part in parts]) for each in (noise, speech))

    loud = np.flatnonzero(levels > np.maximum(noise + STEADY_DB, speech - QUIET_DB))
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > round(PAUSE_SECONDS / frame_seconds)) + 1)
    sounds = [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]
    waiting, phrases = _with_tails(sounds, frame_seconds)[::-1], []
    longest = round(LONGEST_PHRASE_SECONDS / frame_seconds)
    while waiting:
        start, end = waiting.pop()
        if end - start > longest:  # as under music: the quietest moment must do for a pause
            cut = start + longest // 4 + int(levels[start + longest // 4 : start + 3 * longest // 4].argmin())
            waiting += [(cut, end), (start, cut)]
        else:
            faint = bool(levels[start:end].max() < speech[start] - FAINT_DB)
            phrases.append(Phrase(start * frame_seconds, end * frame_seconds, faint))
    return phrases


def _with_tails(sounds: list[tuple[int, int]], frame_seconds: float) -> list[tuple[int, int]]:
    """Join a short sound to the one just before it, unless the one after it is clearly nearer."""
    joined = sounds[:1]
    for index, (start, end) in enumerate(sounds[1:], 1):
        before = start - sounds[index - 1][1]
        after = sounds[index + 1][0] - end if index + 1 < len(sounds) else before
        is_tail = (end - start) * frame_seconds < TAIL_SECONDS and before * frame_seconds < TAIL_PAUSE_SECONDS
        joined.append((joined.pop()[0] if is_tail and before <= after + 3 else start, end))
    return joined
