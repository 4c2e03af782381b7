"""A run folder: one voice's checkpoint, and the held-out clips that it is judged on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.batch import Sample
from helpers.datasets.speech import SpeechDataset
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.tensors import map_tensors
from helpers.training.checkpoints import LAST, PREVIOUS, read_checkpoint
from helpers.training.progress import Progress
from helpers.training.storage import claim, read_versioned, unpacking, write_versioned
from helpers.training.strategy.processes import Processes
from helpers.voice.recipe import Recipe

HELD_OUT_FORMAT, HELD_OUT_VERSION = "malsori-held-out", 1
FLOOR_CLIPS = 20  # kept as sound too, to show how well Whisper follows the real voice


class NoRecipe(InputError):
    """The checkpoint is a plain Operator's."""


class SavedVoice(NamedTuple):
    recipe: Recipe
    weights: dict[str, Any]
    progress: Progress
    checkpoint: Path
    vocoder: dict[str, Any] | None  # the learned one's state, if the run has adapted it
    can_resume: bool  # False for a copy that `Voice.save` made

    @property
    def default_vocoder(self) -> str:
        return "learned" if self.vocoder else "griffin-lim"


class RunFolder:
    """Nothing inside names a path, so the folder can be moved or sent."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.checkpoint = self.path / LAST
        self.held_out = self.path / "held_out.pt"

    @property
    def has_checkpoint(self) -> bool:
        return self.checkpoint.is_file() or (self.path / PREVIOUS).is_file()

    def read(self) -> SavedVoice:
        if not self.has_checkpoint:
            cause = "it holds no last.pt" if self.path.exists() else f"{self.path.absolute()} does not exist"
            raise InputError(f"{self.path} is not a run folder: {cause}. Check the path, or train into it")
        contents = read_checkpoint(self.checkpoint)
        with unpacking(self.checkpoint):
            if "voice" not in contents["extra"]:
                raise NoRecipe(
                    f"{self.checkpoint} is a checkpoint that train_voice did not write; "
                    "choose another folder, or open it with Voice.load(folder, model=...)"
                )
            recipe = Recipe.from_dict(contents["extra"]["voice"], self.checkpoint)
            progress, vocoder = Progress(**contents["progress"]), contents["extra"].get("vocoder")
            vocoder, can_resume = vocoder and dict(vocoder), bool(contents.get("optimizer"))
            return SavedVoice(recipe, contents["model"], progress, self.checkpoint, vocoder, can_resume)

    def write_held_out(self, dataset: SpeechDataset) -> None:
        samples = [
            sample._asdict() | {"mel": sample.mel.half(), "spec": sample.spec.half()}
            for sample in dataset
            if sample.spec is not None
        ]
        audio = AudioPreprocessing(dataset.hparams)
        recordings = [
            (entry.text, audio.peak_normalize(audio.load(entry.audio)).half())
            for entry in dataset.entries[:FLOOR_CLIPS]
        ]
        contents = {
            "samples": samples,
            "recordings": recordings,
            "speakers": [entry.speaker for entry in dataset.entries],
        }
        write_versioned(self.held_out, HELD_OUT_FORMAT, HELD_OUT_VERSION, contents)

    def read_recordings(self) -> list[tuple[str, Tensor]]:
        """Some of the held-out clips as sound, with their transcripts."""
        contents = read_versioned(self.held_out, HELD_OUT_FORMAT, HELD_OUT_VERSION)
        with unpacking(self.held_out):
            return [(text, samples.float()) for text, samples in contents.get("recordings", [])]

    def read_held_out(self) -> list[Sample]:
        if not self.held_out.exists():
            raise InputError(f"there is no file {self.held_out}; a saved copy has none, so evaluate its run")
        contents = read_versioned(self.held_out, HELD_OUT_FORMAT, HELD_OUT_VERSION)
        with unpacking(self.held_out):
            speakers = contents.get("speakers") or [""] * len(contents["samples"])
            pairs = zip(contents["samples"], speakers, strict=True)
            stored = [Sample(**each | {"speaker": speaker}) for each, speaker in pairs]
            return map_tensors(lambda part: part.float() if part.is_floating_point() else part, stored)

    @contextmanager
    def claimed(self, processes: Processes) -> Iterator[None]:
        """Keep other trainers out. Of several processes, rank 0 holds the lock."""
        with ExitStack() as held:
            processes.on_rank_zero(lambda: held.enter_context(claim(self.path, ".lock")))
            yield
