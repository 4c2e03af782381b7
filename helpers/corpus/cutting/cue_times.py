"""Moving the times of subtitles or labels to the recording's pauses."""

from itertools import pairwise

import numpy as np

from helpers.corpus.cutting.matching import NOT_HEARD
from helpers.corpus.cutting.pauses import LongRecording, Piece
from helpers.corpus.cutting.subtitles import Cue

REACH_SECONDS = 0.6  # the furthest that a time is moved
DELAYS = np.linspace(-1, 1, 21)  # seconds, by which the subtitles as a whole may be late
DELAY_COST = 0.05  # for each second: of two delays that fit alike, the smaller wins
LEAD_SECONDS = 0.1  # a subtitle shows this long before its speech
FEWEST_CUES = 8  # to tell a fit from chance
CHANCE_SHIFTS = 41
MOST_MISFIT = 0.6  # of the median misfit of those shifts


class Pauses:
    """Those of a recording, in seconds. Pause number i lies before phrase number i."""

    def __init__(self, recording: LongRecording) -> None:
        phrases, self.seconds = recording.phrases, recording.seconds
        self.starts = np.array([-REACH_SECONDS, *(phrase.end for phrase in phrases)])
        self.ends = np.array([*(phrase.start for phrase in phrases), self.seconds + REACH_SECONDS])

    def around(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The four pauses around each time, and how far each is: (cues, 2) -> two of (cues, 2, 4)."""
        following = np.searchsorted(self.starts, times)[..., None]
        near = (following + np.arange(-2, 2)).clip(0, len(self.starts) - 1)
        distances = np.maximum(self.starts[near] - times[..., None], times[..., None] - self.ends[near])
        return near, distances.clip(0)

    def misfit(self, times: np.ndarray, are_labels: bool) -> float:
        """The mean distance to a pause. A subtitle starts where a pause ends, but a label anywhere in one."""
        times = times % self.seconds
        near, distances = self.around(times)
        if not are_labels:
            onsets = np.maximum(self.ends - LEAD_SECONDS, self.starts)
            distances[:, 0] = np.abs(onsets[near[:, 0]] - times[:, :1])
        return float(distances.min(axis=-1).clip(max=1).mean())

    def nearest(self, times: np.ndarray) -> tuple[list[list[int]], list[list[bool]]]:
        """The pause for each time, and whether it is within reach."""
        near, distances = self.around(times)
        # A longer pause wins over a slightly nearer one, which may lie inside a sentence's last word.
        lengths = (self.ends - self.starts)[near].clip(max=REACH_SECONDS)
        best = (distances - lengths).argmin(axis=-1)[..., None]
        return np.take_along_axis(near, best, -1)[..., 0].tolist(), (
            distances.min(-1) <= REACH_SECONDS
        ).tolist()


def match_cues(recording: LongRecording, cues: list[Cue], are_labels: bool) -> list[Piece]:
    """Each cue with its phrases or its problem. None at all if the times do not fit this recording."""
    pauses, times = Pauses(recording), np.array([(cue.start, cue.end) for cue in cues], float)
    times[:, 1] = times[:, 1].clip(max=recording.seconds - LEAD_SECONDS)  # the last cue may outlast the sound
    if len(cues) >= FEWEST_CUES:
        delay = _delay_of(times, pauses, are_labels)
        if delay is None:
            return []
        times -= delay
    places, reached = pauses.nearest(times)

    groups = [[0]]  # cues with no pause between them share a clip
    for before, index in pairwise(range(len(cues))):
        touches = times[index, 0] - times[before, 1] < REACH_SECONDS
        is_apart = reached[before][1] and reached[index][0] and places[before][1] <= places[index][0]
        if is_apart or not touches:
            groups.append([])
        groups[-1].append(index)

    pieces = []
    for group in groups:
        first, last = group[0], group[-1]
        span, problem = range(places[first][0], max(places[index][1] for index in group)), ""
        if not span:
            span, problem = range(span.start, span.start), NOT_HEARD
        elif not (reached[first][0] and reached[last][1]):
            problem = "no pause is near its times"
        elif len({name for index in group for name in cues[index].speakers}) > 1:
            problem = "several speakers share it"
        pieces.append(Piece(span, " ".join(cues[index].text for index in group), problem))
    return pieces


def _delay_of(times: np.ndarray, pauses: Pauses, are_labels: bool) -> float | None:
    """None if the times never fit clearly better than by chance. Labels are set by eye, and have none."""
    delays = [0.0] if are_labels else DELAYS
    delay = min(delays, key=lambda each: pauses.misfit(times - each, are_labels) + DELAY_COST * abs(each))
    shifts = np.linspace(2, pauses.seconds - 2, CHANCE_SHIFTS)
    by_chance = np.median([pauses.misfit(times - each, are_labels) for each in shifts])
    return delay if pauses.misfit(times - delay, are_labels) <= MOST_MISFIT * by_chance else None
