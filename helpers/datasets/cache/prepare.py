"""From a corpus to a feature cache, computing only what is not there yet."""

import logging
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from helpers.corpus.reading.markup import english_doubt
from helpers.corpus.reading.reader import read_for
from helpers.corpus.records import Corpus, Skipped, Utterance, first_reasons
from helpers.corpus.threads import in_threads
from helpers.datasets.cache.manifest import Entry, FeatureCache, manifest_name, read_content, write_manifest
from helpers.datasets.cache.store import FeatureStore
from helpers.errors import InputError, check_whole
from helpers.files import PathLike, remove_abandoned
from helpers.hparams import Hparams
from helpers.text.preprocessing import TextPreprocessing

SPARE_BYTES = 20 * 10**6  # left free for the manifest, and for the rest of the machine
_LISTED = 5
_SAMPLED = 20  # clips looked at for a first estimate of the space needed


def preprocess(
    corpus: Corpus | PathLike,
    out_dir: PathLike,
    hparams: Hparams | None = None,
    limit: int | None = None,
    progress: bool = True,
) -> FeatureCache:
    """Cache the text ids, mel and linear spectrogram of the first `limit` usable utterances.

    Without `hparams`, the corpus's script decides the language.
    Skipped utterances and dropped characters are printed, or logged if `progress` is false.
    """
    if not isinstance(hparams, Hparams | None):
        raise InputError(f"hparams must be an Hparams, such as Hparams(n_mels=40), not {hparams!r}")
    corpus, hparams = read_for(corpus, hparams)
    wanted = len(corpus) if limit is None else check_whole("limit", limit)
    manifest = Path(out_dir).expanduser().absolute() / manifest_name(hparams)
    earlier = read_content(manifest)

    store, text = FeatureStore(manifest.parent, hparams), TextPreprocessing(hparams)
    entries: list[Entry] = []
    skipped: list[Skipped] = []
    try:
        store.cache_folder.mkdir(parents=True, exist_ok=True)
        # Each round tries only as many as are still wanted, so nothing past the limit is computed.
        while untried := corpus[len(entries) + len(skipped) : wanted + len(skipped)]:
            results = _prepare(untried, store, text, progress and not skipped)
            entries += [result for result in results if isinstance(result, Entry)]
            skipped += [result for result in results if isinstance(result, Skipped)]
        if not entries:
            raise InputError(f"the corpus has no usable utterance: {first_reasons(skipped)}")
        cache = FeatureCache(manifest, hparams, tuple(entries), (*corpus.skipped, *skipped), len(store.built))
        write_manifest(cache, earlier)
    except OSError as error:
        cause = "it is a file" if store.cache_folder.is_file() else error.strerror
        raise InputError(
            f"cannot write the cache in {store.cache_folder}: {cause}. "
            "Mend that or choose another folder, and run again; finished clips are kept"
        ) from None
    finally:
        store.memo.save()  # however the work ends
    _report(cache, progress)
    return cache


def _prepare(
    utterances: Sequence[Utterance], store: FeatureStore, text: TextPreprocessing, progress: bool
) -> list[Entry | Skipped]:
    """Each utterance's entry, or the reason why it has none. Only new work goes to the threads."""
    known = [store.recall(one.audio) for one in utterances]

    def attempt(index: int) -> Entry | Skipped:
        one = utterances[index]
        try:
            ids, _, dropped = text.encode(one.text)
            mel, spec, frames = known[index] or store.get(one.audio)
        except InputError as error:
            return one.skipped_for(error)
        return Entry(
            one.id, one.text, tuple(ids), frames, mel, spec, one.audio, one.english, dropped, one.speaker
        )

    if new := [index for index, stored in enumerate(known) if stored is None]:
        remove_abandoned(store.cache_folder / store.name)
        _check_free_space([utterances[index].audio for index in new], store)
    results = iter(in_threads(attempt, new, desc="features", ncols=88, file=sys.stdout, disable=not progress))
    return [attempt(index) if stored else next(results) for index, stored in enumerate(known)]


def _check_free_space(clips: Sequence[Path], store: FeatureStore) -> None:
    free = shutil.disk_usage(store.cache_folder).free
    sample = clips[:: max(1, len(clips) // _SAMPLED)]
    if 2 * max(map(store.bytes_needed, sample)) * len(clips) + SPARE_BYTES <= free:
        return
    if (needed := sum(map(store.bytes_needed, clips))) and needed + SPARE_BYTES > free:
        raise InputError(
            f"the features need about {(needed + SPARE_BYTES) / 1e6:,.0f} MB, and {store.cache_folder} has "
            f"{free / 1e6:,.0f} MB free; free some space, choose another folder or set a limit"
        )


def _report(cache: FeatureCache, progress: bool) -> None:
    dropped = [f"{entry.id}: {' '.join(map(repr, entry.dropped[:20]))}" for entry in cache if entry.dropped]
    lines = _listing("Skipped", [str(skip) for skip in cache.skipped], cache)
    lines += _listing("Transcripts with characters that have no reading and were dropped", dropped, cache)
    if cache.hparams.language == "en" and (doubt := english_doubt([entry.text for entry in cache])):
        lines.append(f"The texts are read as English, but {doubt}")
    if lines and progress:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))
    elif lines:
        logging.getLogger(__name__).warning("\n".join(lines))


def _listing(title: str, items: list[str], cache: FeatureCache) -> list[str]:
    lines = [f"{title}: {len(items)}", *(f"  {item}" for item in items[:_LISTED])]
    if len(items) > _LISTED:
        lines.append(f"  and {len(items) - _LISTED} more, listed in {cache.manifest.name}")
    return lines if items else []
