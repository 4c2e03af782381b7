"""A prepared corpus, and the manifest file that ties each utterance's parts together."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from helpers.corpus.records import Skipped
from helpers.datasets.cache.store import audio_fingerprint, fingerprint, read_features
from helpers.errors import InputError
from helpers.files import PathLike, write_json
from helpers.hparams import AUDIO_SETTINGS, Hparams, differences
from helpers.text.preprocessing import TextPreprocessing

FORMAT = 1

TEXT_SETTINGS = ("pronounce", "replacements", "language", "speakers")
"""The settings that a manifest depends on, besides those of its features."""

_MANIFEST_NAME = re.compile(r"manifest-[0-9a-f]{12}\.json")
_FEATURE_NAME = re.compile(r"features-[0-9a-f]+/[0-9a-f]+\.(mel|spec)\.npy")
_AGAIN = "run preprocess (or malsori prepare) again to rebuild it"


class Entry(NamedTuple):
    """One utterance in the cache."""

    id: str
    text: str  # the transcript
    ids: tuple[int, ...]  # symbol ids, ending in EOS
    frames: int
    mel: str  # feature files, relative to the cache folder
    spec: str
    audio: Path  # the clip that they came from; the cache works without it
    english: str = ""
    dropped: str = ""  # characters of the transcript that have no reading
    speaker: str = ""


@dataclass(frozen=True, repr=False)
class FeatureCache:
    """What `preprocess` made. It stays as it is when a later call rewrites the manifest.

    As a path it is the cache's folder.
    """

    manifest: Path
    hparams: Hparams
    entries: tuple[Entry, ...]
    skipped: tuple[Skipped, ...] = ()
    built: int = 0  # utterances whose features were computed by the call that returned this

    @classmethod
    def open(cls, path: PathLike, hparams: Hparams | None = None) -> "FeatureCache":
        """Open a cache folder or one manifest in it, without the corpus.

        `hparams` picks among the variants in a folder, and supplies the training settings.
        """
        if isinstance(path, FeatureCache) and hparams is None:
            path = path.manifest
        cache = _read_manifest(_find_manifest(Path(path).expanduser().absolute(), hparams))
        if hparams is None:
            return cache
        if manifest_name(hparams) != manifest_name(cache.hparams):
            which = ", ".join(differences(cache.hparams, hparams, AUDIO_SETTINGS + TEXT_SETTINGS))
            raise InputError(f"{cache.manifest} was prepared with other settings ({which}); run preprocess")
        return cls(cache.manifest, hparams, cache.entries, cache.skipped)

    @property
    def folder(self) -> Path:
        return self.manifest.parent

    @property
    def reused(self) -> int:
        """Utterances whose features were there already."""
        return len(self) - self.built

    @property
    def seconds(self) -> float:
        """The length of all the speech, after trimming."""
        return sum(entry.frames for entry in self.entries) / self.hparams.frames_per_second

    def load(self, name: str) -> Tensor:
        """The features in `entry.mel` or `entry.spec`: (frames, bins), float32, normalised."""
        if (features := read_features(path := self.folder / name)) is None:
            raise InputError(f"{path} is missing or damaged; remove it if it is there, and {_AGAIN}")
        return torch.from_numpy(features).float()

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return (
            f"FeatureCache({len(self)} utterances, {self.seconds / 60:.1f} minutes: "
            f"{self.built} built, {self.reused} reused, {len(self.skipped)} skipped)"
        )


def manifest_name(hparams: Hparams) -> str:
    # The last two count only where they are not the default, so a cache from before them keeps its name.
    named = [
        *TEXT_SETTINGS[:2],
        *(name for name in TEXT_SETTINGS[2:] if getattr(hparams, name) != getattr(Hparams, name)),
    ]
    text_settings = {name: getattr(hparams, name) for name in named}
    return f"manifest-{fingerprint([audio_fingerprint(hparams), text_settings])}.json"


def write_manifest(cache: FeatureCache, earlier: dict[str, Any]) -> None:
    """Store the manifest in place of the `earlier` one with the same audio and text settings."""
    content = {
        "format": FORMAT,
        "hparams": json.loads(json.dumps(cache.hparams.to_dict())),  # as it reads back: lists, not tuples
        "symbols": list(TextPreprocessing(cache.hparams).symbols),
        "utterances": [
            entry._asdict() | {"ids": list(entry.ids), "audio": str(entry.audio)} for entry in cache
        ],
        "skipped": [{"where": skip.where, "reason": skip.reason} for skip in cache.skipped],
    }
    if content != earlier:
        write_json(cache.manifest, content)


def read_content(manifest: Path) -> dict[str, Any]:
    """The manifest's JSON; empty if it is missing or damaged. One from a later version is refused."""
    try:
        content = json.loads(manifest.read_bytes())
    except (OSError, ValueError):
        return {}
    match content:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(
                f"{manifest} has format {version}, and this malsori reads up to format {FORMAT}; "
                "update malsori, or prepare the corpus in another folder"
            )
        case {"format": int()}:
            return content
    return {}


def _read_manifest(manifest: Path) -> FeatureCache:
    content = read_content(manifest)
    try:
        symbols = content["symbols"]
        hparams = Hparams.from_dict(content["hparams"])
        entries = tuple(_entry(record, len(symbols)) for record in content["utterances"])
        skipped = tuple(Skipped(**record) for record in content["skipped"])
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{manifest} is damaged, or is not a cache's manifest; {_AGAIN}") from None
    if symbols != list(TextPreprocessing(hparams).symbols):
        raise InputError(f"{manifest} was prepared with another symbol table; {_AGAIN}")
    return FeatureCache(manifest, hparams, entries, skipped)


def _entry(record: dict[str, Any], symbols: int) -> Entry:
    entry = Entry(**record)._replace(ids=tuple(record["ids"]), audio=Path(record["audio"]))
    stays_inside = _FEATURE_NAME.fullmatch(entry.mel) and _FEATURE_NAME.fullmatch(entry.spec)
    if not (stays_inside and entry.frames > 0 and 0 <= min(entry.ids) <= max(entry.ids) < symbols):
        raise ValueError(entry.id)
    return entry


def _find_manifest(path: Path, hparams: Hparams | None) -> Path:
    if path.is_file():
        return path
    found = sorted(file for file in path.glob("manifest-*.json") if _MANIFEST_NAME.fullmatch(file.name))
    if hparams is not None and path / manifest_name(hparams) in found:
        return path / manifest_name(hparams)
    if not found:
        raise InputError(f"{path} holds no feature cache; make one with preprocess(corpus, folder)")
    if len(found) == 1:
        return found[0]
    if hparams is not None:
        raise InputError(f"{path} holds no variant with these settings; run preprocess with them")
    raise InputError(
        f"{path} holds {len(found)} variants; choose one with FeatureCache.open(folder, hparams), "
        f"or give its manifest: {', '.join(file.name for file in found)}"
    )
