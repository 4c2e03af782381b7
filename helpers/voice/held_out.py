"""The clips that a voice is judged on. A run names them, and holds none of their sound.

They stay with their owner: as features in the cache, and as recordings in the corpus.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from torch import Tensor

from helpers import settings
from helpers.audio.preprocessing import AudioPreprocessing
from helpers.batch import Sample
from helpers.corpus.reading.reader import read_corpus
from helpers.corpus.records import Corpus
from helpers.datasets.cache.manifest import Entry, FeatureCache, manifest_name
from helpers.datasets.cache.store import FeatureStore, clip_digest
from helpers.datasets.speech import SpeechDataset
from helpers.errors import InputError
from helpers.files import PathLike, write_json
from helpers.hparams import Hparams
from helpers.training.storage import unpacking
from helpers.voice.migrations import read_held_out_file
from helpers.voice.recipe import Recipe, sound_digest
from helpers.voice.run_folder import RunFolder

MOST_RECORDINGS = 20  # as sound, for the judges and for Whisper's floors
WHEREABOUTS_FORMAT = 1


class HeldOut(NamedTuple):
    samples: list[Sample]
    recordings: list[tuple[str, Tensor]]  # the text and sound of the first samples; there may be none


class Clip(NamedTuple):
    """A held-out clip, as a run's record has it."""

    id: str
    text: str
    ids: tuple[int, ...]
    speaker: str
    frames: int
    digest: str  # of its file's bytes
    size: int  # of its file, so that only files of this size need be read to find it


def describe_held_out(dataset: SpeechDataset) -> tuple[dict[str, Any], ...]:
    clips = (
        Clip(
            each.id,
            each.text,
            each.ids,
            each.speaker,
            each.frames,
            sound_digest(each),
            each.audio.stat().st_size,
        )
        for each in dataset.entries
    )
    return tuple(clip._asdict() for clip in clips)


def whereabouts_file(cache: Path, identity: str) -> Path:
    return cache / "voices" / f"{identity}.json"


def note_whereabouts(folder: RunFolder, recipe: Recipe, held_out: SpeechDataset) -> None:
    """Keep the paths of a run and its recordings in the cache, which is not shared as a run is."""
    recordings = [str(entry.audio) for entry in held_out.entries]
    note = {"format": WHEREABOUTS_FORMAT, "run": str(folder.path.resolve()), "recordings": recordings}
    with suppress(OSError):  # a prepared cache may be read-only
        write_json(whereabouts_file(held_out.cache.folder, recipe.identity), note)


def read_whereabouts(path: Path) -> tuple[Path | None, list[Path]]:
    """The run and its held-out recordings, where they last were."""
    with suppress(OSError, ValueError):
        match json.loads(path.read_bytes()):
            case {"format": version, "run": str(run), "recordings": list(paths)} if (
                version == WHEREABOUTS_FORMAT
            ):
                return Path(run), [Path(str(each)) for each in paths]
    return None, []


def find_held_out(
    folder: RunFolder, recipe: Recipe, corpus: PathLike | Corpus | None, cache: PathLike | None
) -> HeldOut:
    if folder.held_out.exists():
        return HeldOut(*read_held_out_file(folder.held_out))
    if not recipe.held_out:
        raise InputError(f"{folder.path} names no held-out clips; a saved copy has none, so evaluate its run")
    cache = settings.output_dir("cache") if cache is None else Path(cache).expanduser()
    with unpacking(folder.checkpoint):
        clips = [Clip(**each) for each in recipe.held_out]
        if not all(re.fullmatch("[0-9a-f]+", clip.digest) for clip in clips):
            raise ValueError("a held-out clip has no digest")
    files = find_recordings(clips, places_to_look(recipe, corpus, cache))
    if corpus is not None and not files:
        raise InputError(f"this voice learned from {recipe.corpus!r}, and that corpus has none of its clips")
    clips.sort(key=lambda clip: clip.digest not in files)
    audio = AudioPreprocessing(recipe.hparams)
    recordings = [
        (clip.text, audio.peak_normalize(audio.load(files[clip.digest])))
        for clip in clips[:MOST_RECORDINGS]
        if clip.digest in files
    ]
    with suppress(InputError):
        return HeldOut(load_samples(clips, FeatureStore(cache, recipe.hparams), recipe.hparams), recordings)
    if missing := sum(clip.digest not in files for clip in clips):
        raise InputError(
            f"a run holds no recordings, and {missing} of this one's {len(clips)} held-out clips cannot be "
            f"found. Give its corpus, {recipe.corpus!r}, with --corpus, or its cache with --cache "
            "(in Python, corpus= or cache=)"
        )
    with TemporaryDirectory() as scratch:
        store = FeatureStore(Path(scratch), recipe.hparams)
        for path in files.values():
            store.get(path)
        return HeldOut(load_samples(clips, store, recipe.hparams), recordings)


def places_to_look(recipe: Recipe, corpus: PathLike | Corpus | None, cache: Path) -> list[Path]:
    practice = settings.practice_corpus(recipe.hparams.language)
    if corpus is None and recipe.corpus == practice.name:
        corpus = practice
    _, noted = read_whereabouts(whereabouts_file(cache, recipe.identity))
    return noted + ([] if corpus is None else [each.audio for each in read_corpus(corpus)])


def find_recordings(clips: list[Clip], candidates: list[Path]) -> dict[str, Path]:
    """Each clip's file, by its digest. The bytes decide, since a take may have been recorded again."""
    sizes, digests, found = {clip.size for clip in clips}, {clip.digest for clip in clips}, {}
    for path in candidates:
        with suppress(OSError, InputError):
            if path.stat().st_size in sizes and (digest := clip_digest(str(path))) in digests:
                found[digest] = path
        if len(found) == len(digests):
            break
    return found


def load_samples(clips: list[Clip], store: FeatureStore, hparams: Hparams) -> list[Sample]:
    def entry(clip: Clip) -> Entry:
        mel, spec = (f"{store.name}/{clip.digest}.{kind}.npy" for kind in ("mel", "spec"))
        return Entry(clip.id, clip.text, clip.ids, clip.frames, mel, spec, Path(), speaker=clip.speaker)

    manifest = store.cache_folder / manifest_name(hparams)
    return list(SpeechDataset(FeatureCache(manifest, hparams, tuple(map(entry, clips)))))
