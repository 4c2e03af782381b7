"""Erasing a voice: its takes, the runs that learned it, their copies and exports, and its cached features.

What belongs to it is decided by the clips' bytes and the runs' identities, never by a name or a place.
"""

import dataclasses
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from helpers import settings
from helpers.corpus.reading.reader import read_corpus
from helpers.corpus.recording.recordings import displaced
from helpers.corpus.records import Corpus, Utterance
from helpers.datasets.cache.manifest import FeatureCache
from helpers.datasets.cache.store import clip_digest
from helpers.errors import InputError
from helpers.files import PathLike, remove_abandoned, writing
from helpers.training.checkpoints import LAST, PREVIOUS
from helpers.training.storage import claim
from helpers.voice.export.files import CONFIG_SUFFIX, ExportFiles
from helpers.voice.held_out import read_whereabouts, whereabouts_file
from helpers.voice.migrations import sounds_learned
from helpers.voice.outputs import is_recording
from helpers.voice.recipe import Recipe, clip_digests, corpus_fingerprint, sound_digest, weights_fingerprint
from helpers.voice.run_folder import RunFolder

RECORDER_FILES = ("wavs", ".previous", "metadata.csv", ".lock", "recordings.version")
RUN_FILES = (PREVIOUS, "held_out.pt", "tensorboard", ".checkpoints.lock", ".lock", LAST)


class Erased(NamedTuple):
    """What `erase_voice` deleted, or would delete. Of each folder, only malsori's own files go."""

    recordings: list[Path]  # the recorder's folder
    runs: list[Path]  # and saved copies
    exports: list[Path]  # their folders, where other voices stay
    cached: list[Path]  # files of features, and those that list them
    kept: list[str]  # what may still hold the voice, and why it stays

    def lines(self) -> list[str]:
        groups = {"takes": self.recordings, "run or copy": self.runs, "export": self.exports}
        lines = [f"{kind}: {settings.short_path(path)}" for kind, paths in groups.items() for path in paths]
        return [*lines, f"files in the cache: {len(self.cached):,}", *(f"kept: {each}" for each in self.kept)]


class Run(NamedTuple):
    path: Path
    recipe: Recipe
    weights: str  # their fingerprint
    sounds: set[str]  # the digests of its clips, where those can be told


def erase_voice(
    source: PathLike | Corpus, *, search: Iterable[PathLike] = (), dry_run: bool = False
) -> Erased:
    """Delete the voice of some recordings, or of one run, with all that was made from it.

    It looks in `output`, in the folders of `search`, and wherever a cache there has seen a run trained.
    A corpus that the recorder did not make is left. With `dry_run`, everything is only listed.
    """
    roots = [
        settings.output_dir(),
        *map(existing_folder, [search] if isinstance(search, str | Path) else search),
    ]
    caches = sorted({folder.parent for folder in found_under(roots, "features-*") if folder.is_dir()})
    if not isinstance(source, Corpus) and RunFolder(source).has_checkpoint:
        recordings, kept, own = [], [], RunFolder(source)
        runs = find_runs(roots, caches, [], own.path)
        identity = own.read().recipe.identity
        doomed = [run for run in runs if run.recipe.identity == identity]
        sounds = all_sounds(doomed)
        shared = all_sounds(run for run in runs if run not in doomed)
        utterances: list[Utterance] = []
    else:
        path = source.path if isinstance(source, Corpus) else Path(source).expanduser().resolve()
        recordings = [path] if (path / "recordings.version").is_file() else []
        kept = (
            [] if recordings else [f"{settings.short_path(path)} is a corpus; delete it yourself if you wish"]
        )
        utterances, sounds = clips_of(source, recordings)
        runs = find_runs(roots, caches, utterances)
        identities = {run.recipe.identity for run in runs if learned_only(run, sounds, path.name)}
        doomed = [run for run in runs if run.recipe.identity in identities]
        sounds, shared = sounds | all_sounds(doomed), set()

    identities = {run.recipe.identity for run in doomed}
    exported = map(ExportFiles.beside, found_under(roots, f"*{CONFIG_SUFFIX}"))
    exports = [each for each in exported if each.identity() in identities]
    kept += related_runs([run for run in runs if run not in doomed], doomed, sounds, utterances)
    cached = [file for cache in caches for file in cached_files(cache, sounds - shared, identities)]
    folders = sorted({each.folder for each in exports})
    erased = Erased(recordings, [run.path for run in doomed], folders, cached, kept)
    if not dry_run:
        delete(erased, exports)
    return erased


def existing_folder(given: PathLike) -> Path:
    if not (path := Path(given).expanduser()).is_dir():
        raise InputError(f"there is no folder {path} to search")
    return path


def found_under(roots: Iterable[Path], pattern: str) -> list[Path]:
    return sorted({path for root in roots for path in root.resolve().rglob(pattern)})


def clips_of(source: PathLike | Corpus, recordings: list[Path]) -> tuple[list[Utterance], set[str]]:
    """The corpus's utterances and the digests of its clips, both with the takes that were displaced."""
    try:
        utterances = list(read_corpus(source))
    except InputError:
        if not recordings:  # the recorder's folder is no corpus once every take has been discarded
            raise
        utterances = []
    files = [each.audio for each in utterances]
    for folder in recordings:
        files += [*folder.glob("wavs/*"), *folder.glob(".previous/*")]
        utterances += [
            dataclasses.replace(each, audio=old) for each in utterances for old in displaced(each.audio)
        ]
    sounds = set()
    for file in set(files):
        with suppress(InputError):
            sounds.add(clip_digest(str(file)))
    return utterances, sounds


def find_runs(roots: list[Path], caches: list[Path], utterances: list[Utterance], *more: Path) -> list[Run]:
    noted = [read_whereabouts(note)[0] for cache in caches for note in cache.glob("voices/*.json")]
    found = [file.parent for name in (LAST, PREVIOUS) for file in found_under(roots, name)]
    # An older run does not list its clips, but a manifest with the same fingerprint does.
    listed = {corpus_fingerprint(each.entries): each.entries for cache in caches for each in manifests(cache)}
    runs = []
    for path in sorted({path.resolve() for path in [*found, *noted, *more] if path}):
        with suppress(InputError), warnings.catch_warnings(action="ignore"):  # not a voice, or not there now
            saved = RunFolder(path).read()
            sounds = sounds_learned(saved.recipe, utterances)
            sounds |= set(map(sound_digest, listed.get(saved.recipe.corpus_fingerprint, ())))
            runs.append(Run(path, saved.recipe, weights_fingerprint(saved.weights), sounds))
    return runs


def manifests(cache: Path) -> Iterator[FeatureCache]:
    for path in cache.glob("manifest-*.json"):
        with suppress(InputError):
            yield FeatureCache.open(path)


def all_sounds(runs: Iterable[Run]) -> set[str]:
    return {sound for run in runs for sound in run.sounds}


def learned_only(run: Run, sounds: set[str], corpus_name: str) -> bool:
    """Whether a run is this voice's and nobody else's. A few of its takes may have been deleted since."""
    found = len(run.sounds & sounds)
    same_speaker = run.recipe.corpus == corpus_name and len(run.recipe.hparams.speakers) <= 1
    return found > 0 and (found == len(run.sounds) or (same_speaker and found > len(run.sounds) / 2))


def related_runs(
    others: list[Run], doomed: list[Run], sounds: set[str], utterances: list[Utterance]
) -> list[str]:
    weights, look_alike, reasons = {run.weights for run in doomed}, set(clip_digests(utterances)), []
    for run in others:
        if run.sounds & sounds:
            reason = "also learned from some of these clips"
        elif not run.sounds and look_alike.intersection(run.recipe.clip_digests):
            reason = "may have learned from some of these clips"
        elif run.recipe.init in weights:
            reason = "began from this voice's weights"
        else:
            continue
        reasons.append(f"{settings.short_path(run.path)} {reason}; to erase that too, name it")
    return reasons


def cached_files(cache: Path, sounds: set[str], identities: set[str]) -> list[Path]:
    features = [file for file in cache.glob("features-*/*.npy") if file.name.partition(".")[0] in sounds]
    lists = [each.manifest for each in manifests(cache) if sounds.intersection(map(sound_digest, each))]
    memos = [memo for folder in {file.parent for file in features} for memo in folder.glob("memo.json")]
    notes = [note for identity in identities if (note := whereabouts_file(cache, identity)).exists()]
    return sorted([*features, *lists, *memos, *notes])


def delete(erased: Erased, exports: list[ExportFiles]) -> None:
    """The takes go last, so that an erasure that was cut short can be run again."""
    with ExitStack() as locks:  # refuse now if any of the runs is being trained
        for folder in erased.runs:
            locks.enter_context(claim(folder, ".lock"))
    for export in exports:
        remove_from(export.folder, [file.name for file in export.written()])
    for file in erased.cached:
        with writing(file):
            file.unlink(missing_ok=True)
    for run in map(RunFolder, erased.runs):
        remove_from(run.path, RUN_FILES if is_recording(run.sample) else (run.sample.name, *RUN_FILES))
    for folder in erased.recordings:
        remove_from(folder, RECORDER_FILES)


def remove_from(folder: Path, names: Iterable[str]) -> None:
    """And the folder itself, if that leaves it empty."""
    remove_abandoned(folder)
    for path in (folder / name for name in names):
        with writing(path):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
