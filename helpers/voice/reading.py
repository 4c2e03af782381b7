"""Reading a file aloud: an article into one sound file, or a list of lines into a file each."""

import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from torch import Tensor
from tqdm import tqdm

from helpers.corpus.recognizer import notice_stream
from helpers.corpus.records import Skipped, first_reasons
from helpers.errors import InputError
from helpers.text_files import UNREADABLE, is_damaged
from helpers.voice.articles import STANDARD_INPUT, open_article
from helpers.voice.outputs import check_sound_files, open_speech

LEVEL, PEAK = 0.08, 0.9  # each sentence's root mean square, -22 dB, unless its peak would pass this
LEVEL_FRAME = 256  # samples: about 12 ms, so that a pause gets frames of its own
SPEECH_RANGE = 1000  # in power: a frame more than 30 dB below the loudest is a pause


def read_aloud(
    say: Callable[[str], Tensor], article: Path, out: Path, rate: int, longest: int, progress: bool
) -> list[Skipped]:
    check_sound_files([out], rate, inputs=[article])
    pieces, skipped = open_article(article, longest), []
    name = "standard input" if article == STANDARD_INPUT else article.name
    pause = asked = 0.0  # the longest that the layout calls for, and the sum of those that the text asks for
    with open_speech(out, rate) as sound:
        for piece in tqdm(pieces, "reading", ncols=88, file=notice_stream(), disable=not progress):
            audio, reasons = attempt(say, piece.text) if piece.text else (None, [piece.skipped])
            skipped += [Skipped(f"{name}, line {piece.line}", each) for each in reasons if each]
            if piece.is_asked:
                asked += piece.pause
            else:
                pause = max(pause, piece.pause)
            if audio is not None:
                sound.write_silence(asked + (pause if sound.frames else 0))
                sound.write(even_level(audio.numpy()))
                pause = asked = 0.0
        if sound.frames == 0:
            raise InputError(f"{name} has nothing to read aloud. {first_reasons(skipped)}".strip())
        sound.write_silence(asked)
    return skipped


def attempt(say: Callable[[str], Tensor], sentence: str) -> tuple[Tensor | None, list[str]]:
    """The sound, if any, and what was left out of it."""
    if is_damaged(sentence):
        return None, [f"it {UNREADABLE}"]
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            return say(sentence), [str(each.message) for each in caught if each.category is UserWarning]
        except InputError as error:
            return None, [str(error)] if any(map(str.isalnum, sentence)) else []


def even_level(samples: np.ndarray) -> np.ndarray:
    """Going by the speech alone, since a sentence with many pauses is not a quiet one."""
    powers = (
        np.square(samples[: len(samples) // LEVEL_FRAME * LEVEL_FRAME]).reshape(-1, LEVEL_FRAME).mean(axis=1)
    )
    level = np.sqrt(powers[powers >= powers.max() / SPEECH_RANGE].mean())
    return samples * min(LEVEL / (level + 1e-9), PEAK / (np.abs(samples).max() + 1e-9))


def numbered_files(folder: Path, numbers: Iterable[int], rate: int, inputs: list[Path]) -> list[Path]:
    """0001.wav, 0002.wav, ... with a warning if `folder` has other numbers, which would pass for new."""
    files = [folder / f"{number:04}.wav" for number in numbers]
    check_sound_files(files, rate, inputs)
    if left := sorted({path for path in folder.glob("????*.wav") if path.stem.isdecimal()} - set(files)):
        names = left[0].name if len(left) == 1 else f"{left[0].name} to {left[-1].name}"
        warnings.warn(
            f"{folder} still holds {names} from before, which this text does not replace", stacklevel=3
        )
    return files
