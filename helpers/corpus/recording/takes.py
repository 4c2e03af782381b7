"""Listening to one take: where its speech lies, and what is wrong with it."""

import numpy as np

from helpers.audio.files import MAX_CLIP_SECONDS, MAX_SAMPLE_RATE, MIN_SAMPLE_RATE
from helpers.errors import InputError

FRAME_SECONDS = 0.02
MARGIN_SECONDS = 0.25  # kept on each side of the speech

SHORTEST_SECONDS = 0.3
SILENT_DB = -55  # of the loudest frame, where 0 dB is full scale
QUIET_DB = -35
NOISY_DB = 30  # from the pauses up to the loudest frame; trimming needs about this much
STEADY_DB = 6  # a sound that rises less than this is a hum or a hiss
CLIPPED_SAMPLES = 3
HIGH_BAND_HZ = (8500, 10500)  # a Bluetooth microphone sends nothing above 4 or 8 kHz
NARROW_DB = -55  # that band's share of the power; speech has about -30

_CLICK_SECONDS, _CLICK_REACH_SECONDS, _PAUSE_SECONDS = 0.16, 0.4, 0.2


def check_take(samples: np.ndarray, rate: int) -> None:
    """Refuse a take that holds no speech, so that it never replaces one that does."""
    if not isinstance(rate, int | np.integer) or not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE:
        raise InputError(
            f"the sample rate must be a whole number from {MIN_SAMPLE_RATE:,} to {MAX_SAMPLE_RATE:,}, "
            f"not {rate!r}"
        )
    seconds = len(samples) / rate
    if not SHORTEST_SECONDS <= seconds <= MAX_CLIP_SECONDS:
        limit = (
            f"at least {SHORTEST_SECONDS}" if seconds < SHORTEST_SECONDS else f"at most {MAX_CLIP_SECONDS}"
        )
        raise InputError(f"the take lasts {seconds:,.2f} s, and must last {limit} s")
    levels = frame_levels(samples, rate)
    bursts = _bursts(levels)
    if not bursts or max(levels[start:end].max() for start, end in bursts) < SILENT_DB:
        raise InputError("the take is silent, or only noise; check that the right microphone is on")


def take_warnings(samples: np.ndarray, rate: int) -> list[str]:
    """What makes a take worth recording again: clipping, a low level, noise, a narrow band."""
    levels = frame_levels(samples, rate)
    warnings = []
    if (clipped := int((np.abs(samples) > 0.999).sum())) >= CLIPPED_SAMPLES:
        warnings.append(
            f"Clipping: {clipped:,} samples hit the limit. Move back, or turn the input level down."
        )
    if levels.max() < QUIET_DB:
        warnings.append(
            f"Very quiet: {levels.max():.0f} dB at most. Move closer, or turn the input level up."
        )
    if (margin := levels.max() - _noise_level(levels)) < NOISY_DB:
        warnings.append(
            f"Noisy: the pauses are only {margin:.0f} dB below your voice. Move closer, or quiet the room."
        )
    if _high_share(samples, rate) < 10 ** (NARROW_DB / 10):
        warnings.append(
            "Narrow band: the highest sounds are missing, as from a Bluetooth headset. "
            "Use a wired microphone, or the computer's own."
        )
    return warnings


def crop_to_speech(samples: np.ndarray, rate: int) -> np.ndarray:
    """A take without the long waits at its ends, nor the clicks of the key that started and stopped it."""
    bursts = _bursts(frame_levels(samples, rate))
    if not bursts:
        return samples
    frame, margin = round(FRAME_SECONDS * rate), round(MARGIN_SECONDS * rate)
    return samples[max(0, bursts[0][0] * frame - margin) : bursts[-1][1] * frame + margin]


def frame_levels(samples: np.ndarray, rate: int) -> np.ndarray:
    """The level of each 20 ms, in dB below full scale: (samples,) -> (frames,)."""
    size = round(FRAME_SECONDS * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return 20 * np.log10(frames.std(axis=1).clip(1e-5))


def _high_share(samples: np.ndarray, rate: int) -> float:
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    hertz, (low, high) = np.fft.rfftfreq(len(samples), 1 / rate), HIGH_BAND_HZ
    return float(power[(low < hertz) & (hertz < high)].sum() / power[hertz > 100].sum().clip(1e-12))


def _noise_level(levels: np.ndarray) -> float:
    return float(np.percentile(levels, 5))


def _bursts(levels: np.ndarray) -> list[tuple[int, int]]:
    """The first frame and the end of each stretch of sound, but for a short one at either end of the take."""
    loud = np.flatnonzero(levels > max(_noise_level(levels) + STEADY_DB, levels.max() - 40))
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_SECONDS / FRAME_SECONDS) + 1)
    bursts = [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]

    def is_click(start: int, end: int) -> bool:
        reach = min(end, len(levels) - start) * FRAME_SECONDS
        return (end - start) * FRAME_SECONDS < _CLICK_SECONDS and reach < _CLICK_REACH_SECONDS

    return [burst for burst in bursts if not is_click(*burst)]
