"""A copy of a voice to keep or to send: what speaking needs, and nothing that only training does."""

import dataclasses
import warnings
from collections.abc import Iterable
from pathlib import Path

from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import Hparams
from helpers.models.acoustic import AcousticModel
from helpers.models.vocoder.base import Vocoder
from helpers.models.vocoder.learned import LearnedVocoder
from helpers.training.checkpoints import FORMAT, VERSION
from helpers.training.progress import Progress
from helpers.training.storage import claim, write_versioned
from helpers.voice.recipe import Recipe, describe_model
from helpers.voice.run_folder import RunFolder

NO_CORPUS = {"corpus": "", "corpus_fingerprint": "", "clip_digests": (), "unused_digests": ()}
NO_RUN = {
    "seed": 0,
    "init": None,
    "limit": None,
    "clips": 0,
    "speech_minutes": 0.0,
    "minutes": None,
    "steps": None,
}


def save_voice(
    folder: RunFolder,
    model: AcousticModel,
    vocoder: Vocoder,
    hparams: Hparams,
    recipe: Recipe | None,
    progress: Progress,
) -> None:
    facts = (vars(recipe) if recipe else NO_RUN) | describe_model(model) | NO_CORPUS | {"hparams": hparams}
    extra = {"voice": Recipe(**facts).to_dict()}
    if isinstance(vocoder, LearnedVocoder):
        extra["vocoder"] = {"weights": vocoder.state_dict()}
    with claim(folder.path, ".lock"):
        if folder.has_checkpoint and folder.read().can_resume:
            raise InputError(f"{folder.path} holds a run that can still be trained; save into another folder")
        contents = {"model": model.state_dict(), "progress": dataclasses.asdict(progress), "extra": extra}
        write_versioned(folder.checkpoint, FORMAT, VERSION, contents)


def numbered_files(folder: PathLike, numbers: Iterable[int]) -> list[Path]:
    """0001.wav, 0002.wav, ... with a warning if `folder` has other numbers, which would pass for new."""
    folder = Path(folder).expanduser()
    files = [folder / f"{number:04}.wav" for number in numbers]
    if left := sorted({path for path in folder.glob("????*.wav") if path.stem.isdecimal()} - set(files)):
        names = left[0].name if len(left) == 1 else f"{left[0].name} to {left[-1].name}"
        warnings.warn(
            f"{folder} still holds {names} from before, which this text does not replace", stacklevel=3
        )
    return files
