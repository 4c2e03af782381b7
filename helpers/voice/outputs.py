"""One rule for all that a voice writes: it may replace its own earlier output, and nothing else.

So no input, recording, other voice or hand-written card is lost, and the same call can be made twice.
Each output says what it is: synthesised sound by a comment in the file, a voice by its identity.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import soundfile
from torch import nn

from helpers.audio.files import audio_info
from helpers.audio.writing import SoundWriter, check_writable, open_sound_file
from helpers.errors import InputError
from helpers.files import check_not_input, remove_abandoned
from helpers.training.storage import claim
from helpers.voice.export.files import ExportFiles
from helpers.voice.migrations import is_export_of
from helpers.voice.recipe import weights_fingerprint
from helpers.voice.run_folder import RunFolder

SYNTHETIC = "Synthetic speech, made with malsori"


def check_sound_files(paths: Sequence[Path], rate: int, inputs: Iterable[Path] = ()) -> None:
    """Refuse before any of the sound is made, so that a refusal changes nothing."""
    for path in paths:
        check_not_input(path, inputs)
        check_writable(path, rate)
        if is_recording(path):
            raise InputError(
                f"cannot write {path}: it holds sound that malsori did not synthesise, such as a recording; "
                "choose another name, or remove that file first"
            )
    for folder in {path.parent for path in paths}:
        remove_abandoned(folder)


def open_speech(path: Path, rate: int) -> AbstractContextManager[SoundWriter]:
    """A sound file that is marked as synthetic, and so may be replaced later."""
    return open_sound_file(path, rate, comment=SYNTHETIC)


def is_recording(path: Path) -> bool:
    if not path.is_file():
        return False
    with suppress(soundfile.LibsndfileError), path.open("rb") as file, soundfile.SoundFile(file) as sound:
        return sound.comment != SYNTHETIC
    with suppress(InputError):  # a phone or a browser may have saved another format under this name
        return audio_info(path).seconds > 0
    return False


@contextmanager
def saving_into(folder: RunFolder, identity: str, model: nn.Module) -> Iterator[None]:
    """Hold `folder`, which may have an earlier copy of this voice in it."""
    with claim(folder.path, ".lock"):
        if folder.has_checkpoint:
            there = folder.read()
            if there.can_resume:
                raise InputError(
                    f"{folder.path} holds a run that can still be trained; save into another folder"
                )
            same_weights = weights_fingerprint(there.weights) == weights_fingerprint(model.state_dict())
            if there.recipe.identity != identity and not same_weights:
                raise taken(folder.path, "another voice")
        remove_abandoned(folder.path)
        yield


def check_export_files(files: ExportFiles, identity: str, model: nn.Module) -> None:
    """They may be an earlier export of this voice. Only then is a card there this voice's."""
    folder, graph = files.folder, files.graph
    if folder.is_file():
        raise InputError(f"{folder} is a file; an exported voice needs a folder")
    if files.identity() != identity and not (graph.is_file() and is_export_of(graph, model)):
        if graph.exists() or files.config.exists():
            raise taken(folder, f"another voice as {graph.name}", "a name or a folder")
        if files.card.exists():
            raise taken(
                folder, f"a {files.card.name} that was not written for this voice", "a name or a folder"
            )
    remove_abandoned(folder)


def taken(folder: Path, holder: str, remedy: str = "a folder") -> InputError:
    return InputError(f"{folder} holds {holder}; give each voice {remedy} of its own, or remove that first")
