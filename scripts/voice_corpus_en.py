"""Voice English sentences with two of Piper's voices: the practice corpus, or any amount more.

    ./run python -m pip install --target output/piper piper-tts
    PYTHONPATH=output/piper ./run python scripts/voice_corpus_en.py [--text FILE --out FOLDER]

Piper is under the GPL, so it goes into a folder of its own and is no dependency of the course.
A clip whose sentence is unchanged is left alone, so a run that was stopped carries on where it was.
"""

import argparse
import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download

from helpers.errors import InputError
from helpers.files import atomic_write
from helpers.text import split_sentences
from helpers.text_files import read_lines

DATA = Path(__file__).resolve().parent.parent / "data"
VOICES = {"john": "en/en_US/john/medium/en_US-john-medium", "cori": "en/en_GB/cori/high/en_GB-cori-high"}
SAMPLE_RATE = 22_050  # both voices' own
SILENCE_SECONDS = (0.15, 0.10)  # before and after the speech, so that trimming has something to do
PEAK = 0.8  # Vorbis overshoots the peaks that it is given
VORBIS_COMPRESSION = 0.6  # keeps the practice corpus under 15 MB
HEADER = "file\ttext\tspeaker"


@cache
def piper_voice(speaker: str) -> Any:
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    model, config = (
        hf_hub_download("rhasspy/piper-voices", VOICES[speaker] + end) for end in (".onnx", ".onnx.json")
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # to use more cores, run once for each speaker, into two folders
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))


def speak(text: str, speaker: str) -> np.ndarray:
    """Piper's reading of `text`, between two short silences: (samples,)."""
    audio = np.concatenate([chunk.audio_float_array for chunk in piper_voice(speaker).synthesize(text)])
    before, after = (round(seconds * SAMPLE_RATE) for seconds in SILENCE_SECONDS)
    return np.pad(PEAK * audio / np.abs(audio).max(), (before, after))


def read_sentences(path: Path | None) -> dict[str, str]:
    """Id -> text: the practice sentences, or those of any text file, numbered."""
    if path is None:
        return dict(line.split("\t") for line in read_lines(DATA / "sentences_en.tsv")[1:] if line)
    sentences = split_sentences("\n".join(read_lines(path)))
    speakable = (" ".join(text.split()) for text in sentences if any(map(str.isalnum, text)))
    return {f"{number:04}": text for number, text in enumerate(speakable, start=1)}


def write_corpus(
    sentences: dict[str, str],
    speakers: list[str],
    folder: Path,
    speak: Callable[[str, str], np.ndarray] = speak,
) -> int:
    """Write clips, and a transcript in which the speakers take turns. Returns how many clips were voiced."""
    transcript = folder / "transcript.tsv"
    previous = set(read_lines(transcript)) if transcript.exists() else set()
    rows = {
        f"{speaker}/{number}.ogg\t{text}\t{speaker}": (folder / speaker / f"{number}.ogg", text, speaker)
        for number, text in sentences.items()
        for speaker in speakers
    }
    done = {row for row, (path, _, _) in rows.items() if row in previous and path.exists()}
    missing = [row for row in rows if row not in done]
    try:
        for row in missing:
            path, text, speaker = rows[row]
            audio = speak(text, speaker)
            with atomic_write(path) as file:
                soundfile.write(file, audio, SAMPLE_RATE, format="ogg", compression_level=VORBIS_COMPRESSION)
            done.add(row)
    finally:
        if done:
            with atomic_write(transcript) as file:
                file.write("\n".join([HEADER, *(row for row in rows if row in done), ""]).encode("utf-8"))
    return len(missing)


def main() -> None:
    parser = argparse.ArgumentParser(description="Voice English sentences with Piper.")
    parser.add_argument("--text", type=Path, help="any English text, in place of data/sentences_en.tsv")
    parser.add_argument("--out", type=Path, help="the corpus's folder (default: data/practice_en)")
    parser.add_argument("--speakers", nargs="+", choices=list(VOICES), default=list(VOICES))
    arguments = parser.parse_args()
    if arguments.out is None and (arguments.text or arguments.speakers != list(VOICES)):
        parser.error("--text and --speakers need --out, so that the practice corpus stays as it is")
    try:
        sentences = read_sentences(arguments.text)
        voiced = write_corpus(sentences, arguments.speakers, arguments.out or DATA / "practice_en")
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. The first lines of this script say how to install Piper.")
    except (InputError, OSError) as error:
        sys.exit(str(error))
    print(f"Voiced {voiced} of {len(sentences) * len(arguments.speakers)} clips.")


if __name__ == "__main__":
    main()
