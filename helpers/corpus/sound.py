"""What is wrong with a clip's sound, in the words that the recorder, `check`, `cut` and `train` share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from helpers.audio.endpoints import FRAME_SECONDS, SILENCE_DB, frame_levels, speech_frames, split_frames
from helpers.audio.files import MAX_CLIP_SECONDS, MAX_SAMPLE_RATE, MIN_SAMPLE_RATE
from helpers.errors import InputError

SHORTEST_SECONDS = 0.3
SILENT_DB = -55  # of the loudest frame, where 0 dB is full scale
QUIET_DB = -35
NOISY_DB = 30  # from the pauses up to the loudest frame; trimming needs about this much
PAUSE_PERCENTILE = 2  # low, since a tightly cut clip has few frames of pause
FLOOR_PERCENTILE, FLOOR_SPREAD_DB = 10, 2  # steady noise keeps this many frames this close to the quietest
FULL_SCALE = 0.999
CLIPPED_SAMPLES = 3  # a clip that was only scaled to full range touches it once or twice
ABOVE_TELEPHONE_HZ = (6000, 7500)  # a telephone, and an older Bluetooth microphone, stop at 4 kHz
ABOVE_WIDEBAND_HZ = (8500, 10500)  # a newer one, and a file at 16 kHz, stop at 8 kHz
EMPTY_BAND_DB = -55  # a band's share of the power; speech has about -30
LEAST_CHANGE_DB = 2.5  # of `spectral_change`: noise stays under 2, and speech above 3.5
BALANCE_EDGES_HZ = (100, 600, 1200, 2200, 3800)  # wide, so that chance moves the level of a noise little
LEAST_SHARE = 0.2  # of a corpus's clips: a fault in fewer hardly colours the voice


class Sound(NamedTuple):
    """What was measured in one clip."""

    clipped_samples: int
    peak_db: float  # of the loudest frame
    snr_db: float  # from the pauses up to that frame
    above_telephone_db: float  # the share of the power in that band
    above_wideband_db: float

    @property
    def is_clipped(self) -> bool:
        return self.clipped_samples >= CLIPPED_SAMPLES

    @property
    def is_noisy(self) -> bool:
        return self.snr_db < NOISY_DB

    @property
    def spoils_a_voice(self) -> bool:
        """A voice learns the noise and the telephone with the speaker. The other faults it survives."""
        return self.is_noisy or self.above_telephone_db < EMPTY_BAND_DB

    def warnings(self) -> dict[str, str]:
        """Each fault's name, and what to say about it."""
        found = {}
        if self.is_clipped:
            found["Clipping"] = (
                f"{self.clipped_samples:,} samples hit the limit. Move back, or turn the input level down."
            )
        if self.peak_db < QUIET_DB:
            found["Very quiet"] = f"{self.peak_db:.0f} dB at most. Move closer, or turn the input level up."
        if self.is_noisy:
            found["Noisy"] = (
                f"the pauses are only {self.snr_db:.0f} dB below the voice. Move closer, or quiet the room."
            )
        if self.above_wideband_db < EMPTY_BAND_DB:
            found["Narrow band"] = (
                "the highest sounds are missing, as from a Bluetooth headset or a low sample rate. "
                "Use a wired microphone, or the computer's own, at 22 kHz or more."
            )
        return found


def measure_sound(samples: np.ndarray, rate: int) -> Sound:
    samples = np.pad(samples, (0, max(0, round(FRAME_SECONDS * rate) - len(samples))))
    levels, frames = frame_levels(samples, rate), split_frames(samples, rate)
    speech = levels[speech_frames(levels) or slice(None)]  # a click may be louder than the voice
    power = (np.abs(np.fft.rfft(frames * np.hanning(frames.shape[1]))) ** 2).sum(axis=0)
    hertz = np.fft.rfftfreq(frames.shape[1], 1 / rate)

    def share_db(low: float, high: float) -> float:
        share = power[(low < hertz) & (hertz < high)].sum() / (power[hertz > 100].sum() + 1e-12)
        return float(10 * np.log10(share + 1e-12))

    return Sound(
        clipped_samples=int(np.sum(np.abs(samples) > FULL_SCALE)),
        peak_db=float(speech.max()),
        snr_db=float(speech.max() - _noise_floor(levels)),
        above_telephone_db=share_db(*ABOVE_TELEPHONE_HZ),
        above_wideband_db=share_db(*ABOVE_WIDEBAND_HZ),
    )


def _noise_floor(levels: np.ndarray) -> float:
    """The level of the pauses. Zeros that an editor or a codec added do not hide a steady noise."""
    sounding = levels[levels > SILENCE_DB][1:-1]  # the outermost frames may be faded
    if len(sounding):
        lowest, low = np.percentile(sounding, [PAUSE_PERCENTILE, FLOOR_PERCENTILE])
        if low - lowest < FLOOR_SPREAD_DB:
            return float(lowest)
    return float(np.percentile(levels, PAUSE_PERCENTILE))


def take_warnings(samples: np.ndarray, rate: int) -> list[str]:
    """What makes a take worth recording again: clipping, a low level, noise, a narrow band."""
    return [f"{name}: {words}" for name, words in measure_sound(samples, rate).warnings().items()]


def corpus_warnings(sounds: Sequence[Sound]) -> list[str]:
    """The warnings that many of a corpus's clips get, each with the figure of a typical such clip."""
    by_name: dict[str, list[str]] = {}
    for sound in sorted(sounds, key=lambda sound: sound.snr_db):
        for name, words in sound.warnings().items():
            by_name.setdefault(name, []).append(words)
    return [
        f"{name}: {found[len(found) // 2]} ({len(found):,} of {len(sounds):,} clips)"
        for name, found in by_name.items()
        if len(found) >= LEAST_SHARE * len(sounds)
    ]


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
    speech = speech_frames(levels)
    if speech is None or levels[speech].max() < SILENT_DB:
        raise InputError("the take is silent, or only noise; check that the right microphone is on")


def spectral_change(samples: np.ndarray, rate: int) -> float:
    """How far the balance of four bands moves over time, in dB. In hiss or hum of any colour, it stays."""
    size = rate // 16
    if len(samples) < 8 * size:
        return np.inf  # half a second may be one vowel
    frames = samples[: len(samples) // size * size].reshape(-1, size) * np.hanning(size)
    power = np.abs(np.fft.rfft(frames)) ** 2
    edges = np.minimum(np.array(BALANCE_EDGES_HZ) * size // rate, power.shape[1] - 1)
    db = 10 * np.log10(np.add.reduceat(power, edges, axis=1)[:, :-1] + 1e-12)
    balance = db - db.mean(axis=1, keepdims=True)
    return float(np.quantile(np.abs(balance - np.median(balance, axis=0)).mean(axis=1), 0.9))
