"""Naming a chapter's run after what it is trained on, so that a changed cell neither loses nor reuses one."""

from contextlib import suppress
from pathlib import Path

from helpers import settings
from helpers.corpus.reading.reader import read_corpus
from helpers.datasets.cache.store import clip_digest, fingerprint
from helpers.datasets.speech import SpeechDataset
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import Hparams
from helpers.voice.migrations import sounds_learned
from helpers.voice.recipe import corpus_fingerprint, weights_fingerprint
from helpers.voice.run_folder import RunFolder


def run_path(prefix: str, dataset: SpeechDataset, init: PathLike | None = None) -> Path:
    """The same folder for the same clips, settings and first weights, and another for any others."""
    start = None if init is None else weights_fingerprint(RunFolder(init).read().weights)
    # Only what differs from the defaults counts, so a setting that is added later renames no run.
    changed = dict(dataset.hparams.to_dict().items() - Hparams().to_dict().items())
    return (
        settings.output_dir("runs")
        / f"{prefix}-{fingerprint([corpus_fingerprint(dataset.entries), changed, start])[:8]}"
    )


def run_to_build_on(run: Path, corpus: PathLike, hparams: Hparams) -> Path | None:
    """For a `run` not yet begun: the latest with its prefix and settings whose clips are all in `corpus`.

    The clips' bytes decide. So a run that heard a take which has since been deleted or recorded again is
    passed over: it may be another person's.
    """
    if RunFolder(run).has_checkpoint:
        return None
    utterances, sounds = read_corpus(corpus), set()
    for utterance in utterances:
        with suppress(InputError):
            sounds.add(clip_digest(str(utterance.audio)))
    checkpoints = run.parent.glob(f"{run.name.rpartition('-')[0]}-*/last.pt")
    for checkpoint in sorted(checkpoints, key=lambda path: -path.stat().st_mtime):
        with suppress(InputError):
            recipe = RunFolder(checkpoint.parent).read().recipe
            is_alike = recipe.limit is None and recipe.hparams.replace(speakers=hparams.speakers) == hparams
            if is_alike and (learned := sounds_learned(recipe, utterances)) and learned <= sounds:
                return checkpoint.parent
    return None
