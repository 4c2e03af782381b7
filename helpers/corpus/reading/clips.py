"""Finding the file that a transcript means, though the corpus has moved between folders or machines."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from helpers.audio.files import AUDIO_SUFFIXES, PHONE_SUFFIXES
from helpers.errors import InputError
from helpers.text_files import decode, is_damaged, tidy

MAX_FILES = 2_000_000
RAW_SUFFIXES = (".pcm", ".raw")  # cannot be read, but a line that names one finds the clip made from it
_SUFFIXES = (*AUDIO_SUFFIXES, *RAW_SUFFIXES)

Parts = tuple[str, ...]
"""A path as its folders and its name, from the top of the corpus."""


class Match(NamedTuple):
    """The clips that a name could mean, and the end of the name that they agree with."""

    clips: list[Parts]
    tail: Parts


def split_suffix(name: str) -> tuple[str, str]:
    """Take off an audio suffix only, since ids such as `talk.0001` have dots of their own."""
    stem, dot, ending = name.rpartition(".")
    suffix = dot + ending.lower()
    return (stem, suffix) if stem and suffix in _SUFFIXES else (name, "")


def split_path(name: str) -> Parts:
    """The parts of a path that was written on any system."""
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))


def is_plain_relative(name: str) -> bool:
    """False for a path that starts at a root, a drive or a home folder, or that climbs upwards."""
    return not name.startswith(("/", "\\", "~")) and name[1:2] != ":" and ".." not in split_path(name)


def key_of(parts: Parts) -> Parts:
    """What two spellings of one clip share. Case, suffix and macOS's decomposed Hangul do not count."""
    stem = split_suffix("/".join(parts))[0]
    if is_damaged(stem):  # a name in another encoding than the system's, as ZIP files from Windows leave
        with suppress(UnicodeError):
            stem = "/".join(decode(os.fsencode(part)) for part in stem.split("/"))
    return tuple(map(str.strip, tidy(stem).casefold().split("/")))


def list_files(root: Path) -> list[Parts]:
    """Every file below `root`, sorted. Hidden files, such as macOS's `._a.wav`, are not listed."""
    files: list[Parts] = []
    seen: set[Path] = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        real = Path(folder).resolve()
        if real in seen or (real != root and root.is_relative_to(real)):  # a link that loops
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name != "__MACOSX")
        prefix = Path(folder).relative_to(root).parts
        files += [(*prefix, name) for name in names if name[0] != "."]
        if len(files) > MAX_FILES:
            raise InputError(f"{root} is past the limit of {MAX_FILES:,} files; give a folder inside it")
    return sorted(files)


class Folder:
    """A corpus's files. The disk is listed once, so that finding a clip costs a few look-ups."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = list_files(root)
        self.clips = [parts for parts in self.files if split_suffix(parts[-1])[1]]
        self._below: dict[Parts, list[Parts]] = defaultdict(list)
        for clip in self.clips:
            for depth in range(len(clip)):
                self._below[clip[:depth]].append(clip)
        self._indexes: dict[Parts, _TailIndex] = {}

    def path(self, parts: Parts) -> Path:
        return self.root.joinpath(*parts)

    def find(self, name: str, folder: Parts) -> Match:
        """The clips that `name` could mean in a transcript that lies in `folder`."""
        parts = split_path(name)
        scope = folder if folder in self._below else ()
        if scope not in self._indexes:
            self._indexes[scope] = _TailIndex(self._below[scope], len(scope))
        match = self._indexes[scope].find(parts)
        if parts and not (match.clips and match.tail == key_of(parts) and is_plain_relative(name)):
            for reading in self._literal_readings(name, folder):
                # Unlike Path.is_file, this does not raise for a name that is too long.
                if os.path.isfile(reading):  # noqa: PTH113
                    path = Path(reading)
                    inside = path.is_relative_to(self.root)
                    return Match([path.relative_to(self.root).parts if inside else path.parts], key_of(parts))
        return match

    def _literal_readings(self, name: str, folder: Parts) -> Iterator[str]:
        """Where a path points as written, from the transcript's folder or from the one above it."""
        name = name.replace("\\", "/")
        # On Windows, merely asking about //machine/share connects to that machine.
        if "/" in name and not name.startswith("//") and len(name) < 4096:
            name += "" if split_suffix(name)[1] else ".wav"
            for up in ("",) if name.startswith("/") else ("", ".."):
                yield os.path.normpath(os.path.join(self.root, *folder, up, name))  # noqa: PTH118 (for speed)


class _TailIndex:
    """Clips by every ending of their paths: `1/a.wav` is filed under `a` and under `1/a`."""

    def __init__(self, clips: list[Parts], depth: int) -> None:
        self.whole: dict[Parts, list[Parts]] = {}  # several, if they differ in suffix or case alone
        self.tails: dict[Parts, list[Parts]] = {}  # the keys of `whole` that end in this way
        for clip in clips:
            self.whole.setdefault(key_of(clip[depth:]), []).append(clip)
        for key in self.whole:
            for start in range(len(key)):
                self.tails.setdefault(key[start:], []).append(key)
        self.folders = {key[-2] for key in self.whole if len(key) > 1}
        self._rivals: dict[Parts, list[Parts]] = {}

    def find(self, parts: Parts) -> Match:
        key = key_of(parts)
        for whole in (key, ("wavs", *key)):  # LJ Speech's layout leaves its folder unsaid
            if whole in self.whole:
                return Match([_closest(self.whole[whole], parts)], key)

        length = 0
        while length < len(key) and key[-length - 1 :] in self.tails:
            length += 1
        tail = key[-length:]
        # 2/a.wav is missing, and does not mean 1/a.wav, if the corpus has a folder of clips named 2.
        if not length or (length == 1 < len(key) and key[-2] in self.folders and tail not in self.whole):
            return Match([], ())
        keys = self.tails[tail]
        if len(keys) == 1:
            return Match([_closest(self.whole[keys[0]], parts)], tail)
        if tail not in self._rivals:
            self._rivals[tail] = [clip for key in keys for clip in self.whole[key]]
        return Match(self._rivals[tail], tail)


def _closest(clips: list[Parts], parts: Parts) -> Parts:
    """Among files that differ in suffix or case alone: a converted one, and then the one that was named."""
    if len(clips) == 1:
        return clips[0]
    named_stem, named_suffix = split_suffix("/".join(parts))

    def distance(clip: Parts) -> tuple[bool, bool, bool, int]:
        stem, suffix = split_suffix("/".join(clip))
        same_case = stem.endswith(named_stem) or named_stem.endswith(stem)
        unconverted = suffix in PHONE_SUFFIXES or suffix in RAW_SUFFIXES
        return unconverted, not same_case, suffix != named_suffix, _SUFFIXES.index(suffix)

    return min(clips, key=distance)
