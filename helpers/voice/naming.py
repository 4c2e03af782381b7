"""Naming a chapter's run after what it is trained on, so that a changed cell neither loses nor reuses one."""

from contextlib import suppress
from pathlib import Path

from helpers import settings
from helpers.datasets.cache.store import fingerprint
from helpers.datasets.speech import SpeechDataset
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import Hparams
from helpers.voice.recipe import corpus_fingerprint, weights_fingerprint
from helpers.voice.run_folder import RunFolder


def run_path(prefix: str, dataset: SpeechDataset, init: PathLike | None = None) -> Path:
    """The same folder for the same clips, settings and first weights, and another for any others."""
    start = None if init is None else weights_fingerprint(RunFolder(init).read().weights)
    # Only what differs from the defaults counts, so a setting that is added later renames no run.
    changed = dict(dataset.hparams.to_dict().items() - Hparams().to_dict().items())
    return (
        settings.output_dir("runs")
        / f"{prefix}-{fingerprint([corpus_fingerprint(dataset), changed, start])[:8]}"
    )


def run_to_build_on(run: Path, corpus: PathLike, hparams: Hparams) -> Path | None:
    """For a `run` not yet begun: the latest with its prefix that trained on all that `corpus` then held."""
    if RunFolder(run).has_checkpoint:
        return None
    checkpoints = run.parent.glob(f"{run.name.rpartition('-')[0]}-*/last.pt")
    for checkpoint in sorted(checkpoints, key=lambda path: -path.stat().st_mtime):
        with suppress(InputError):
            recipe = RunFolder(checkpoint.parent).read().recipe
            if (recipe.corpus, recipe.limit, recipe.hparams.replace(speakers=hparams.speakers)) == (
                Path(corpus).name,
                None,
                hparams,
            ):
                return checkpoint.parent
    return None
