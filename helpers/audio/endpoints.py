"""Endpointing: where the speech of a clip starts and ends, between room noise and the clicks of a key."""

import numpy as np

FRAME_SECONDS = 0.02
MARGIN_SECONDS = 0.25  # kept on each side of the speech, for soft first and last sounds
SILENCE_DB = -100  # the level given to a frame of zeros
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


def speech_frames(levels: np.ndarray, range_db: float = SPEECH_RANGE_DB) -> slice | None:
    """From the first frame of speech to the last. None if there is only a steady sound, or clicks."""
    if not len(levels):
        return None
    background = np.percentile(levels, 5)
    loud = np.flatnonzero(levels > max(background + STEADY_DB, levels.max() - range_db))
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > PAUSE_SECONDS / FRAME_SECONDS) + 1)
    bursts = [slice(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]
    speech = [burst for burst in bursts if not _is_click(levels[burst])]
    return slice(speech[0].start, speech[-1].stop) if speech else None


def _is_click(levels: np.ndarray) -> bool:
    seconds = len(levels) * FRAME_SECONDS
    peak_seconds = np.sum(levels > levels.max() - CLICK_PEAK_DB) * FRAME_SECONDS
    is_impulse = seconds < LONGEST_CLICK_SECONDS and peak_seconds <= CLICK_PEAK_SECONDS
    return bool(seconds < SHORTEST_WORD_SECONDS or is_impulse)


def speech_span(samples: np.ndarray, rate: int, range_db: float = SPEECH_RANGE_DB) -> slice:
    """The samples that hold the speech and a margin; all of them if no speech is found."""
    frames = speech_frames(frame_levels(samples, rate), range_db)
    if frames is None:
        return slice(0, len(samples))
    size, margin = round(FRAME_SECONDS * rate), round(MARGIN_SECONDS * rate)
    return slice(max(0, frames.start * size - margin), min(len(samples), frames.stop * size + margin))


def crop_to_speech(samples: np.ndarray, rate: int) -> np.ndarray:
    """A take without the long waits at its ends, nor the clicks of the key that started and stopped it."""
    return samples[speech_span(samples, rate)]
