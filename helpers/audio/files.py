"""Reading sound files. A file that cannot be used raises an error that names it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile
import soxr

from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import Hparams

PHONE_SUFFIXES = (".m4a", ".webm", ".mp4", ".aac", ".amr", ".3gp", ".wma")
AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".opus", ".oga", ".aiff", ".aif", *PHONE_SUFFIXES)
"""Endings of the files that can be read, in lower case."""

MAX_CLIP_SECONDS = 120
MAX_RECORDING_SECONDS = 3 * 3600
MIN_SAMPLE_RATE, MAX_SAMPLE_RATE = 4_000, 384_000

_BLOCK = 2**18  # samples
_SILENCE = 1e-4  # a swing of three steps of 16-bit audio: dither at most
_ABSURD_SAMPLE = 1e12  # far above even 32-bit integers that were stored as floats without scaling
_UNKNOWN_SIZE = 0x7F00_0000  # and up: left by a recorder that wrote to a pipe, and could not go back
_CONTAINERS = "mov,matroska,aac,amr,asf,mp3,wav,flac,ogg"  # no playlists, which would open other files
_DAMAGED = "is damaged, truncated or not audio. Copy or export it again"
_CUT_SHORT = "is truncated: it ends before its last sample. Copy or download it again"


class AudioInfo(NamedTuple):
    """What a file's header says."""

    seconds: float
    sample_rate: int
    channels: int


def audio_info(path: PathLike) -> AudioInfo:
    """Length, rate and channels, from the header where that is enough. Refuses an unusable file."""
    path = Path(path).expanduser()
    with _open(path) as sound:
        if sound is not None:
            return AudioInfo(sound.frames / sound.samplerate, sound.samplerate, sound.channels)
        channels, rate = _decode_stream(path)
    return AudioInfo(len(channels) / rate, rate, channels.shape[1])


def read_audio(path: PathLike) -> tuple[np.ndarray, int]:
    """Mono float32 samples, (samples,), and the file's own sample rate."""
    path = Path(path).expanduser()
    with _open(path) as sound:
        channels, rate = _decode_stream(path) if sound is None else _decode(sound, path, sound.frames)
    return _mono(channels, path), rate


def read_blocks(path: PathLike) -> Iterator[tuple[np.ndarray, int]]:
    """The same for a recording of hours, a few seconds at a time."""
    path = Path(path).expanduser()
    with _open(path, MAX_RECORDING_SECONDS) as sound:
        if sound is None:
            blocks = _stream_blocks(path, MAX_RECORDING_SECONDS)
        else:
            starts = range(0, sound.frames, _BLOCK)
            blocks = (_decode(sound, path, min(_BLOCK, sound.frames - start)) for start in starts)
        for channels, rate in blocks:
            yield _mono(channels, path), rate


def _mono(channels: np.ndarray, path: Path) -> np.ndarray:
    if not -_ABSURD_SAMPLE < channels.min() <= channels.max() < _ABSURD_SAMPLE:
        raise InputError(f"{path} holds NaN, infinite or absurdly large samples. Export it again")
    return downmix(channels)


def downmix(channels: np.ndarray) -> np.ndarray:
    """The mean of the channels: (samples, channels) -> (samples,)."""
    count = channels.shape[1]
    if count == 1:
        return channels[:, 0]
    total = channels @ np.ones(count, dtype=channels.dtype)
    energies = np.einsum("sc,sc->c", channels, channels)
    # A miswired cable turns one channel upside down, and the mean of the two is then silence.
    if total @ total < energies.max() / 4:
        return channels[:, energies.argmax()].copy()
    return total / count


def resample(samples: np.ndarray, from_rate: int, to_rate: int) -> np.ndarray:
    """The same sound, measured `to_rate` times a second."""
    return samples if from_rate == to_rate else soxr.resample(samples, from_rate, to_rate)


def check_speech(samples: Any, rate: int, hparams: Hparams, name: object) -> None:
    """Refuse a clip that nothing can be learned from: silent, or shorter than one window."""
    samples = np.ravel(samples)
    seconds, window_seconds = len(samples) / rate, hparams.win_length / hparams.sample_rate
    if seconds < window_seconds:
        raise InputError(
            f"{name} is too short: {seconds * 1000:.1f} ms, less than one window "
            f"({window_seconds * 1000:.1f} ms). Record it again or leave it out"
        )
    if np.ptp(samples) < _SILENCE:
        raise InputError(f"{name} is silent. Record it again or leave it out")


def as_samples(audio: Any) -> np.ndarray:
    """Mono audio from a tensor, an array or a list, as finite float32 samples: (samples,)."""
    if hasattr(audio, "detach"):
        audio = audio.detach().cpu().float()
    samples = np.asarray(audio, dtype=np.float32)
    if samples.ndim != 1 and samples.shape[:-1] != (1,):
        raise InputError(f"audio must be mono, of shape (samples,) or (1, samples), not {samples.shape}")
    if not np.isfinite(samples).all():
        raise InputError("the audio holds NaN or infinite samples")
    return samples.reshape(-1)


@contextmanager
def _open(path: Path, limit: int = MAX_CLIP_SECONDS) -> Iterator[soundfile.SoundFile | None]:
    """The file with its header checked, or None if soundfile cannot tell how long it is."""
    try:
        if not path.is_file():
            raise InputError(f"{path} is not a file" if path.exists() else f"{path} is missing: no such file")
        if path.stat().st_size == 0:
            raise InputError(f"{path} is empty (0 bytes). Copy or record it again")
        if path.suffix.lower() == ".raw":
            raise InputError(f"{path} has no header to give its sample rate. Export it as WAV")
        try:
            sound = soundfile.SoundFile(str(path) if os.name == "nt" else os.fsencode(path))
        except soundfile.LibsndfileError:
            yield None
            return
        with sound:
            yield sound if _states_length(sound, path, limit) else None
    except soundfile.LibsndfileError:
        raise InputError(f"{path} {_DAMAGED}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _states_length(sound: soundfile.SoundFile, path: Path, limit: int) -> bool:
    """Whether the header gives the length. Refuses a file that is cut short, or past the limits."""
    # libsndfile reads a file that ends too early as far as it goes, and only notes that in its log.
    sizes = re.findall(r"(?:data|SSND|Riff size) : (\d+) \(should be (\d+)\)", sound.extra_info)
    if any(int(found) < int(promised) < _UNKNOWN_SIZE for promised, found in sizes):
        raise InputError(f"{path} {_CUT_SHORT}")
    stated = 0 < sound.frames < 2**62
    if stated and sound.format == "MP3":  # without this summary, libsndfile guesses and may lose the end
        with path.open("rb") as file:
            stated = bool(re.search(rb"(?s)\xff.{12,37}(Xing|Info)\0\0\0", file.read(2**20)))
    _check_limits(path, stated * sound.frames / sound.samplerate, sound.samplerate, limit)
    if "Junk after the last page" in sound.extra_info:  # of an Ogg file: a tag, or half a page
        page = path.read_bytes().rpartition(b"OggS\0")[2]
        if len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]]):
            raise InputError(f"{path} {_CUT_SHORT}")
    return stated


def _check_limits(path: Path, seconds: float, rate: int, limit: int) -> None:
    if not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE:
        raise InputError(
            f"{path} has a sample rate of {rate:,} Hz; use {MIN_SAMPLE_RATE:,} to {MAX_SAMPLE_RATE:,} Hz"
        )
    if seconds > limit:
        advice = "Cut it into sentences with malsori cut" if limit == MAX_CLIP_SECONDS else "Save it in parts"
        raise InputError(
            f"{path} is too long: at least {seconds:,.1f} seconds, "
            f"and the limit is {limit:,} seconds. {advice}"
        )


def _decode(sound: soundfile.SoundFile, path: Path, count: int) -> tuple[np.ndarray, int]:
    """The next `count` samples, as (samples, channels) in float32, and the rate."""
    if sound.subtype == "PCM_16":  # the same numbers in half the time: libsndfile converts in small pieces
        channels = sound.read(count, "int16", always_2d=True) * np.float32(2**-15)
    else:
        channels = sound.read(count, "float32", always_2d=True)
    if len(channels) < count:
        raise InputError(f"{path} {_CUT_SHORT}")
    return channels, sound.samplerate


def _decode_stream(path: Path) -> tuple[np.ndarray, int]:
    """The same by PyAV, for what phones and browsers record, and for files that state no length."""
    blocks, rates = zip(*_stream_blocks(path, MAX_CLIP_SECONDS), strict=True)
    return np.concatenate(blocks), rates[0]


def _stream_blocks(path: Path, limit: int) -> Iterator[tuple[np.ndarray, int]]:
    import av  # slow to import, and most corpora have no need of it

    to_float = av.AudioResampler("flt")  # interleaved: PyAV crashes on eight or more separate channels
    pieces: list[np.ndarray] = []
    seconds, stated = 0.0, 0.0
    options: dict[str, Any] = {"container_options": {"format_whitelist": _CONTAINERS}}
    if int(av.__version__.split(".")[0]) < 19:  # these refuse a tag that is not UTF-8, unless told otherwise
        options["metadata_errors"] = "ignore"
    try:
        with av.open(str(path.absolute()), **options) as file:
            if not file.streams.audio or file.streams.audio[0].codec_context is None:  # PyAV would crash
                raise InputError(f"{path} {_DAMAGED}")
            # The other containers only estimate their length, and a video may outlast its sound.
            if file.format.name.startswith(("mov", "matroska")) and len(file.streams) == 1:
                stated = (file.duration or 0) / av.time_base
            for frame in file.decode(audio=0):
                _check_limits(path, max(stated, seconds), rate := frame.rate, limit)
                if len(pieces) * frame.samples > _BLOCK:
                    yield np.concatenate(pieces), rate
                    pieces = []
                pieces += [each.to_ndarray().reshape(each.samples, -1) for each in to_float.resample(frame)]
                seconds += frame.samples / rate
    except (av.FFmpegError, ValueError) as error:
        raise error if isinstance(error, InputError) else InputError(f"{path} {_DAMAGED}") from None
    if not pieces:
        raise InputError(f"{path} is empty or truncated: it has no samples. Copy or record it again")
    if seconds < stated - 0.25:  # a codec's delay and padding stay well below this
        raise InputError(f"{path} {_CUT_SHORT}")
    yield np.concatenate(pieces), rate
