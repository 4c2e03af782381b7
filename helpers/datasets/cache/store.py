"""Feature files, each named for the bytes of its clip, in a folder named for the audio settings."""

import hashlib
import io
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from helpers.audio.files import audio_info, check_speech
from helpers.audio.preprocessing import AudioPreprocessing, Features
from helpers.datasets.cache.memo import FileMemo, signature
from helpers.errors import InputError
from helpers.files import PathLike, atomic_write
from helpers.hparams import AUDIO_SETTINGS, Hparams

RECIPE = 1
"""Raise this whenever `clip_features`, or anything that it calls, starts to give other numbers."""


def clip_features(path: Path, audio_preprocessing: AudioPreprocessing) -> Features:
    """What the cache holds for one clip: its level evened out, its ends trimmed, then both spectrograms."""
    hparams = audio_preprocessing.hparams
    audio = audio_preprocessing.load(path)
    check_speech(audio.numpy(), hparams.sample_rate, hparams, path)
    audio = audio_preprocessing.trim(audio_preprocessing.peak_normalize(audio))
    return audio_preprocessing.features(audio)


def fingerprint(value: Any) -> str:
    """A short name that changes whenever `value`, made of plain JSON types, does."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode("ascii")).hexdigest()[:12]


def audio_fingerprint(hparams: Hparams) -> str:
    return fingerprint({"recipe": RECIPE} | {name: getattr(hparams, name) for name in AUDIO_SETTINGS})


class Stored(NamedTuple):
    """A clip's two feature files, relative to the cache folder."""

    mel: str
    spec: str
    frames: int


class FeatureStore:
    """Finds or makes the feature files of a clip. Threads and processes may share one folder."""

    def __init__(self, cache_folder: Path, hparams: Hparams) -> None:
        self.cache_folder = cache_folder
        self.name = f"features-{audio_fingerprint(hparams)}"
        self.audio_preprocessing = AudioPreprocessing(hparams)
        self.memo = FileMemo(cache_folder / self.name / "memo.json")
        self.built: set[Path] = set()  # the clips whose features it has computed

    def get(self, clip: Path) -> Stored:
        """The clip's features, computed only if they are missing or damaged."""
        before = signature(clip)
        digest = self.memo.get(str(clip), clip_digest)
        if stored := self._find(digest, _frame_count):
            return stored
        features = clip_features(clip, self.audio_preprocessing)
        if signature(clip) != before:
            raise InputError(f"{clip} changed while it was being read; prepare it again")
        stored = Stored(*self._names(digest), len(features.mel))
        for name, content in zip(stored[:2], [_encode(each, clip) for each in features], strict=True):
            with atomic_write(self.cache_folder / name) as file:
                file.write(content)
            self.memo.record(f"{self.cache_folder}/{name}", stored.frames)
        self.built.add(clip)
        return stored

    def recall(self, clip: Path) -> Stored | None:
        """The clip's features if nothing has changed since they were checked. Opens no file."""
        return self._find(self.memo.get(str(clip)))

    def bytes_needed(self, clip: Path) -> int:
        """At most how much more room the clip's features take."""
        hparams = self.audio_preprocessing.hparams
        with suppress(InputError):
            if not self._find(self.memo.get(str(clip), clip_digest), _frame_count):
                frames = int(audio_info(clip).seconds * hparams.frames_per_second) + 2
                return frames * (hparams.n_mels + hparams.n_bins) * 2 + 2 * 4096  # files fill whole blocks
        return 0

    def _find(self, digest: str, count: Callable[[str], int | None] | None = None) -> Stored | None:
        mel, spec = self._names(digest)
        frames = self.memo.get(f"{self.cache_folder}/{mel}", count)
        whole = frames and frames == self.memo.get(f"{self.cache_folder}/{spec}", count)
        return Stored(mel, spec, frames) if whole else None

    def _names(self, digest: str) -> tuple[str, str]:
        return f"{self.name}/{digest}.mel.npy", f"{self.name}/{digest}.spec.npy"


def read_features(path: PathLike) -> np.ndarray | None:
    """A feature file as float16, (frames, bins); None if it is missing, cut short or damaged."""
    try:
        content = Path(path).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if len(content) <= 4 or int.from_bytes(content[-4:], "little") != zlib.crc32(memoryview(content)[:-4]):
        return None
    return np.load(io.BytesIO(content))


def _encode(features: Tensor, clip: Path) -> bytes:
    """An ordinary .npy file, followed by a checksum that np.load passes over."""
    array = features.half().contiguous().numpy()
    # All five exponent bits set means infinite or NaN. Comparing bits is many times faster than isfinite.
    if (array.view(np.uint16) & 0x7C00).max() == 0x7C00:
        raise InputError(f"{clip} gives features that are not finite in 16 bits; lower max_abs_value")
    np.save(file := io.BytesIO(), array)
    file.write(zlib.crc32(file.getbuffer()).to_bytes(4, "little"))
    return file.getvalue()


def _frame_count(path: str) -> int | None:
    features = read_features(path)
    return None if features is None else len(features)


def clip_digest(path: str) -> str:
    try:
        clip = Path(path)
        if not 0 < clip.stat().st_size < 2**24:
            audio_info(clip)  # refuses a two-hour recording, or a pipe, before all of it is read
        with clip.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
