"""Writing sound files: whole or not at all, and with a one-line error where that cannot be done."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import soundfile

from helpers.audio.files import as_samples
from helpers.errors import InputError
from helpers.files import PathLike, atomic_write

SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
BLOCK = 2**14  # samples. The Vorbis encoder copies its first block onto the stack, which a long one overflows
MAX_WAV_SAMPLES = (2**32 - 44) // 2  # a WAV counts its bytes in 32 bits: a header, and 2 for each sample


class SoundWriter:
    """Appends mono audio to an open sound file, in blocks."""

    def __init__(self, sound: soundfile.SoundFile, name: object) -> None:
        self.sound, self.name = sound, name
        self.frames = 0  # samples written so far

    def write(self, audio: Any) -> None:
        samples = as_samples(audio)
        self._check_fits(len(samples))
        for start in range(0, len(samples), BLOCK):
            self.sound.write(samples[start : start + BLOCK])
        self.frames += len(samples)

    def write_silence(self, seconds: float) -> None:
        count = round(seconds * self.sound.samplerate)
        self._check_fits(count)
        for start in range(0, count, BLOCK):
            self.write(np.zeros(min(BLOCK, count - start), dtype=np.float32))

    def _check_fits(self, count: int) -> None:
        if self.sound.format == "WAV" and self.frames + count > MAX_WAV_SAMPLES:
            hours = MAX_WAV_SAMPLES / self.sound.samplerate / 3600
            raise InputError(
                f"cannot write {self.name}: a WAV file holds 4 GB, which is {hours:.0f} hours. Use .flac"
            )


@contextmanager
def open_sound_file(path: PathLike, rate: int, comment: str = "") -> Iterator[SoundWriter]:
    """Write a file piece by piece, in the format of its name. It replaces `path` only once it is whole."""
    path = Path(path).expanduser()
    check_writable(path, rate)
    with _as_input_errors(path, rate), atomic_write(path) as file:
        # By its descriptor: through Python's file object, a Ctrl-C during a write would be lost.
        descriptor, format = file.fileno(), path.suffix[1:]
        try:
            with soundfile.SoundFile(descriptor, "w", rate, 1, format=format, closefd=False) as sound:
                if comment:
                    sound.comment = comment
                yield SoundWriter(sound, path)
        except soundfile.LibsndfileError:
            _check_disk_has_room(descriptor)
            raise
        _check_disk_has_room(descriptor)


def write_audio(path: PathLike, audio: Any, rate: int) -> None:
    """Store mono audio in the format that the name's ending asks for."""
    samples = _within_full_scale(audio)
    with open_sound_file(path, rate) as sound:
        sound.write(samples)


def encode_audio(audio: Any, rate: int, format: str, **options: Any) -> bytes:
    """The bytes of a sound file."""
    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", rate, 1, format=format, **options) as sound:
        SoundWriter(sound, "this audio").write(_within_full_scale(audio))
    return buffer.getvalue()


def check_writable(path: PathLike, sample_rate: int) -> None:
    """Raise what `write_audio` would for this name and rate, before the sound is made. Writes nothing."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: end its name with one of {', '.join(SUFFIXES)}")
    with _as_input_errors(path, sample_rate):
        encode_audio([0.0], sample_rate, path.suffix[1:])
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        TemporaryFile(dir=next(folder for folder in path.absolute().parents if folder.exists())).close()


def _within_full_scale(audio: Any) -> np.ndarray:
    """Audio beyond ±1 is turned down to fit, since it would clip."""
    samples = as_samples(audio)
    return samples / np.abs(samples).max(initial=1)


def _check_disk_has_room(descriptor: int) -> None:
    """Try one more byte, since libsndfile names no cause for a failed write, and ignores one as it closes."""
    size = os.lseek(descriptor, 0, os.SEEK_END)
    os.write(descriptor, b"\0")
    os.ftruncate(descriptor, size)


@contextmanager
def _as_input_errors(path: Path, rate: int) -> Iterator[None]:
    try:
        yield
    except soundfile.LibsndfileError as error:
        raise InputError(f"cannot write {path} at {rate} Hz: {error.error_string} Try .wav") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
