"""AudioPreprocessing: every step between a sound file and a model's features, in both directions."""

import warnings
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from helpers.audio.backends import BACKENDS, absolute
from helpers.audio.endpoints import between_clicks
from helpers.audio.files import as_samples, read_audio, resample
from helpers.audio.inversion import griffin_lim, sharpen
from helpers.audio.writing import write_audio
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import Hparams

_STEADY_SECONDS = 0.2  # longer than a soft consonant holds one level
_STEADY_DB = 4  # about how far a room's level wanders from frame to frame
_MOST_RAISE_DB, _SPEECH_DB = 10, 20  # limits on raising the threshold, so that it never cuts into vowels
_CLEARANCE_DB = 0.5  # above the noise's highest frame, with its spread
_SOFTEST_PEAK_DB, _LOUDEST_PEAK_DB = -60, 80  # the loudest bin of any speech lies between these
_LOUDEST_DB = 150.0  # no recording comes near; it keeps an untrained model's output from overflowing


class Features(NamedTuple):
    """One clip as a model sees it: normalised, and not padded."""

    mel: Tensor  # (frames, n_mels)
    spec: Tensor  # (frames, n_bins)


class AudioPreprocessing:
    """Turns sound into spectrograms and back. Results are float32 tensors on the CPU, time first."""

    def __init__(self, hparams: Hparams | None = None, backend: str = "torchaudio") -> None:
        if backend not in BACKENDS:
            raise InputError(f"backend must be {' or '.join(map(repr, BACKENDS))}, not {backend!r}")
        self.hparams = hparams or Hparams()
        self.backend = backend
        self._library = BACKENDS[backend](self.hparams)

    def __repr__(self) -> str:
        return f"AudioPreprocessing({self.hparams.sample_rate} Hz, backend={self.backend!r})"

    @property
    def mel_filters(self) -> Tensor:
        """How much of each frequency bin goes into each mel band: (n_bins, n_mels)."""
        return self._library.mel_filters

    def load(self, path: PathLike) -> Tensor:
        """A file as mono samples at `hparams.sample_rate`: (samples,). Level and length are kept."""
        samples, file_rate = read_audio(path)
        return torch.from_numpy(resample(samples, file_rate, self.hparams.sample_rate))

    def save(self, path: PathLike, audio: Tensor) -> None:
        """Write .wav, .flac, .ogg or .mp3. Audio beyond ±1 is turned down to fit, not clipped."""
        write_audio(path, audio, self.hparams.sample_rate)

    def peak_normalize(self, audio: Tensor) -> Tensor:
        """Scale a clip so that its largest sample is `hparams.peak`. Silence stays silence."""
        samples = _waveform(audio).numpy()
        largest = np.abs(samples).max(initial=0)
        return torch.from_numpy(samples / largest * self.hparams.peak if largest else samples)

    def trim(self, audio: Tensor) -> Tensor:
        """Cut off both ends, as far as they lie `hparams.trim_db` below the loudest frame, or are clicks."""
        audio = _waveform(audio)
        if self.hparams.trim_db is None:
            return audio
        window, hop = self.hparams.win_length, self.hparams.hop_length
        span = between_clicks(audio.numpy(), self.hparams.sample_rate)
        audio = audio[span.start + -span.start % hop : span.stop]  # whole hops, so the frames stay in place
        frames = functional.pad(audio, (window // 2, window - window // 2)).unfold(0, window, hop).numpy()
        level = np.sqrt(np.einsum("fs,fs->f", frames, frames))  # each frame's norm, with no copy made
        threshold = level.max() * 10 ** (-self.hparams.trim_db / 20)
        loud = np.flatnonzero(level >= _above_room_noise(threshold, level, self.hparams))
        return audio[loud[0] * hop : (loud[-1] + 1) * hop]

    def spectrogram(self, audio: Tensor) -> Tensor:
        """(samples,) -> (frames, n_bins), in dB."""
        return self._to_db(self._magnitude(audio))

    def melspectrogram(self, audio: Tensor) -> Tensor:
        """(samples,) -> (frames, n_mels), in dB."""
        return self._to_db(self._magnitude(audio) @ self.mel_filters)

    def features(self, audio: Tensor) -> Features:
        """Both spectrograms, normalised, from one STFT in single precision, which takes half the time."""
        magnitude = self._magnitude(audio, torch.float32)
        mel = magnitude @ self.mel_filters
        return Features(mel=self.normalize(self._to_db(mel)), spec=self.normalize(self._to_db(magnitude)))

    def normalize(self, db: Tensor) -> Tensor:
        """Map the floor to 0 and the reference level to `max_abs_value`. Louder bins go above it."""
        return (db - self.hparams.min_level_db) * (1 / self.hparams.db_per_unit)

    def denormalize(self, normalized: Tensor) -> Tensor:
        """Back to dB: the inverse of `normalize`."""
        return normalized * self.hparams.db_per_unit + self.hparams.min_level_db

    def pre_padding(self, normalized: Tensor) -> Tensor:
        """Add silent frames to (frames, bins), up to a multiple of the reduction factor."""
        missing = -normalized.shape[-2] % self.hparams.reduction_factor
        return functional.pad(torch.as_tensor(normalized), (0, 0, 0, missing))

    def mel_to_spec(self, db: Tensor) -> Tensor:
        """Spread mel bands back over the bins: (frames, n_mels) -> (frames, n_bins), both in dB."""
        mel = db_to_magnitude(checked_decibels(db, self.hparams.n_mels, self.hparams))
        return self._to_db(mel @ self._inverse_mel_filters)

    def spec_to_audio(self, db: Tensor, seed: int = 0) -> Tensor:
        """Sound from a linear spectrogram in dB, by Griffin-Lim: (frames, n_bins) -> (samples,)."""
        _warn_if_normalized(db, self.hparams)
        magnitude = db_to_magnitude(checked_decibels(db, self.hparams.n_bins, self.hparams, min_frames=2))
        magnitude = sharpen(magnitude, self.hparams.griffin_lim_power)
        audio = griffin_lim(magnitude, self._library, self.hparams.griffin_lim_iterations, seed)
        return self.peak_normalize(audio) if audio.abs().max() > self.hparams.peak else audio

    def mel_to_audio(self, db: Tensor, seed: int = 0) -> Tensor:
        """Sound from a mel spectrogram in dB: (frames, n_mels) -> (samples,)."""
        _warn_if_normalized(db, self.hparams)
        return self.spec_to_audio(self.mel_to_spec(db), seed)

    @cached_property
    def _inverse_mel_filters(self) -> Tensor:
        return torch.linalg.pinv(self.mel_filters)

    def _magnitude(self, audio: Tensor, precision: torch.dtype = torch.float64) -> Tensor:
        audio = _waveform(audio)
        audio = audio if len(audio) else torch.zeros(1)  # torch refuses an empty clip
        # In single precision, rounding errors from the loud bins move those near -80 dB by tenths of a dB.
        return absolute(self._library.stft(audio.to(precision)).to(torch.complex64)).contiguous()

    def _to_db(self, magnitude: Tensor) -> Tensor:
        """20·log10, down to the floor. Overwrites `magnitude`."""
        return magnitude.clamp_(min=1e-30).log10_().mul_(20).clamp_(min=self.hparams.min_level_db)


def db_to_magnitude(db: Tensor | float) -> Tensor:
    """Undo 20·log10."""
    return 10 ** (torch.as_tensor(db) / 20)


def _above_room_noise(threshold: float, level: np.ndarray, hparams: Hparams) -> float:
    """`threshold`, raised by up to 10 dB if the clip starts or ends with a steady noise that reaches it.

    That happens with a quiet speaker, whose room would otherwise count as speech.
    """
    edge = hparams.win_length // hparams.hop_length  # the outermost frames are partly padding
    count = max(2, round(_STEADY_SECONDS * hparams.frames_per_second))
    if len(level) < 2 * (edge + count):
        return threshold
    limit = min(threshold * 10 ** (_MOST_RAISE_DB / 20), float(level.max()) * 10 ** (-_SPEECH_DB / 20))
    for end in (level[edge : edge + count], level[-edge - count : -edge]):
        lowest, highest = float(end.min()), float(end.max())
        is_steady = highest < lowest * 10 ** (_STEADY_DB / 20)
        if is_steady:
            ceiling = highest * (highest / lowest) * 10 ** (_CLEARANCE_DB / 20)
            if threshold < ceiling <= limit:
                threshold = ceiling
    return threshold


def _waveform(audio: Tensor) -> Tensor:
    """Mono audio from a tensor or an array, checked."""
    samples = as_samples(audio)
    return torch.from_numpy(samples if samples.flags.carray else samples.copy())


def checked_decibels(db: Tensor, bins: int, hparams: Hparams, min_frames: int = 0) -> Tensor:
    """A spectrogram from a recording or from a model, checked and brought into a safe range."""
    db = torch.as_tensor(db).detach().cpu().float()
    if db.ndim != 2 or db.shape[1] != bins:
        raise InputError(f"expected a spectrogram of shape (frames, {bins}), not {tuple(db.shape)}")
    if db.isnan().any():
        raise InputError("the spectrogram holds NaN, so it cannot be turned into sound")
    db = functional.pad(db, (0, 0, 0, max(0, min_frames - len(db))), value=hparams.min_level_db)
    return db.clamp(hparams.min_level_db, _LOUDEST_DB)


def _warn_if_normalized(db: Tensor, hparams: Hparams) -> None:
    """Speech in dB has quiet bins far below 0. Normalised, it lies from about 0 to a little above the top."""
    lowest, highest = map(float, torch.as_tensor(db).detach().aminmax()) if len(db) else (0, 0)
    never_quiet = lowest > max(-hparams.max_abs_value / 4, hparams.min_level_db / 8)
    spread = (highest - lowest) * hparams.db_per_unit
    peak = highest * hparams.db_per_unit + hparams.min_level_db
    if never_quiet and spread > _SPEECH_DB and _SOFTEST_PEAK_DB < peak < _LOUDEST_PEAK_DB:
        message = f"values from {lowest:.2f} to {highest:.2f} look normalised, not like dB: denormalize first"
        warnings.warn(message, stacklevel=3)
