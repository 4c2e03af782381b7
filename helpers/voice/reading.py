"""Reading a whole article into one sound file, a sentence at a time."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from torch import Tensor
from tqdm import tqdm

from helpers.audio.files import check_writable
from helpers.corpus.recognizer import notice_stream
from helpers.corpus.records import Skipped, first_reasons
from helpers.errors import InputError
from helpers.files import atomic_write
from helpers.text_files import UNREADABLE, is_damaged, read_lines
from helpers.voice.articles import read_article

LEVEL, PEAK = 0.08, 0.9  # each sentence's root mean square, -22 dB, unless its peak would pass this
MOST_CHARACTERS = 5_000_000
DOCUMENTS = (".pdf", ".doc", ".docx", ".hwp", ".hwpx", ".epub", ".rtf", ".odt", ".html", ".htm")


def read_aloud(
    say: Callable[[str], Tensor], article: Path, out: Path, rate: int, longest: int, progress: bool
) -> list[Skipped]:
    check_writable(out, rate)
    if article.suffix.lower() in DOCUMENTS:
        raise InputError(f"{article.name} is not plain text or Markdown; save it as one of those")
    if len(text := "\n".join(read_lines(article))) > MOST_CHARACTERS:
        raise InputError(f"{article.name} has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}")
    pieces = list(read_article(text, article.suffix.lower() in (".md", ".markdown"), longest))
    skipped, pause, asked = [], 0.0, 0.0
    with atomic_write(out) as file:
        # By its descriptor: through Python's file object, a Ctrl-C during a write would be lost.
        with soundfile.SoundFile(file.fileno(), "w", rate, 1, format=out.suffix[1:], closefd=False) as sound:
            for piece in tqdm(pieces, "reading", ncols=88, file=notice_stream(), disable=not progress):
                audio, reasons = attempt(say, piece.text) if piece.text else (None, [piece.skipped])
                skipped += [Skipped(f"{article.name}, line {piece.line}", each) for each in reasons if each]
                pause, asked = (
                    (pause, asked + piece.pause) if piece.is_asked else (max(pause, piece.pause), asked)
                )
                if audio is not None:
                    write_silence(sound, asked + (pause if sound.frames else 0))
                    sound.write(even_level(audio.numpy()))
                    pause = asked = 0.0
            is_empty = sound.frames == 0
            write_silence(sound, asked)
        if is_empty:
            raise InputError(f"{article.name} has nothing to read aloud. {first_reasons(skipped)}".strip())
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
    powers = np.square(samples[: len(samples) // 256 * 256]).reshape(-1, 256).mean(axis=1)
    level = np.sqrt(powers[powers >= powers.max() / 1000].mean())
    return samples * min(LEVEL / (level + 1e-9), PEAK / (np.abs(samples).max() + 1e-9))


def write_silence(sound: soundfile.SoundFile, seconds: float) -> None:
    whole, rest = divmod(round(seconds * sound.samplerate), sound.samplerate)
    for samples in [sound.samplerate] * whole + [rest]:
        sound.write(np.zeros(samples, dtype=np.float32))
