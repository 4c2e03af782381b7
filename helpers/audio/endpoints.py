"""Endpointing: where the speech of a clip starts and ends, between room noise and the clicks of a key."""

import numpy as np

FRAME_SECONDS = 0.02
MARGIN_SECONDS = 0.25  # kept on each side of the speech, for soft first and last sounds
SILENCE_DB = -100  # the level given to a frame of zeros
BACKGROUND_PERCENTILE = 5  # a take has at least this much pause
STEADY_DB = 6  # a sound that rises less than this is a hum or a hiss
SPEECH_RANGE_DB = 40  # from the loudest vowel down to the softest consonant
PAUSE_SECONDS = 0.3  # longer than the closure of a stop, so that a final "t" stays with its word
SHORTEST_WORD_SECONDS = 0.16
# A click may ring on, or come twice as a button goes down and up, but it is loud only for an instant.
LONGEST_CLICK_SECONDS = 0.4
CLICK_PEAK_DB, CLICK_PEAK_SECONDS = 15, 0.08


def frame_levels(samples: np.ndarray, rate: int) -> np.ndarray:
    """The level of each 20 ms, in dB below full scale: (samples,) -> (frames,)."""
    return 20 * np.log10(split_frames(samples, rate).std(axis=1).clip(10 ** (SILENCE_DB / 20)))


def split_frames(samples: np.ndarray, rate: int) -> np.ndarray:
    """(samples,) -> (frames, samples of 20 ms), with no overlap."""
    size = round(FRAME_SECONDS * rate)
    return samples[: len(samples) // size * size].reshape(-1, size)


def speech_frames(levels: np.ndarray) -> slice | None:
    """From the first frame of speech to the last. None if there is only a steady sound, or clicks."""
    speech = [burst for burst in _bursts(levels) if not _is_click(levels[burst])]
    return slice(speech[0].start, speech[-1].stop) if speech else None


def crop_to_speech(samples: np.ndarray, rate: int) -> np.ndarray:
    """A take without the long waits at its ends, nor the clicks of the key that started and stopped it."""
    if (speech := speech_frames(frame_levels(samples, rate))) is None:
        return samples
    size, margin = round(FRAME_SECONDS * rate), round(MARGIN_SECONDS * rate)
    return samples[max(0, speech.start * size - margin) : speech.stop * size + margin]


def between_clicks(samples: np.ndarray, rate: int) -> slice:
    """The samples from the last click before the speech to the first one after it."""
    levels, size = frame_levels(samples, rate), round(FRAME_SECONDS * rate)
    if (speech := speech_frames(levels)) is None:
        return slice(0, len(samples))
    # One more frame goes, since a click may begin or end softly in it.
    before = [(burst.stop + 1) * size for burst in _bursts(levels) if burst.start < speech.start]
    after = [(burst.start - 1) * size for burst in _bursts(levels) if burst.stop > speech.stop]
    return slice(max(before, default=0), min(after, default=len(samples)))


def _bursts(levels: np.ndarray) -> list[slice]:
    """The frames of each stretch of sound between pauses."""
    if not len(levels):
        return []
    background = np.percentile(levels, BACKGROUND_PERCENTILE)
    loud = np.flatnonzero(levels > max(background + STEADY_DB, levels.max() - SPEECH_RANGE_DB))
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > PAUSE_SECONDS / FRAME_SECONDS) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]


def _is_click(levels: np.ndarray) -> bool:
    seconds = len(levels) * FRAME_SECONDS
    peak_seconds = np.sum(levels > levels.max() - CLICK_PEAK_DB) * FRAME_SECONDS
    is_impulse = seconds < LONGEST_CLICK_SECONDS and peak_seconds <= CLICK_PEAK_SECONDS
    return bool(seconds < SHORTEST_WORD_SECONDS or is_impulse)
