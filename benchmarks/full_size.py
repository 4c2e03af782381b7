"""A corpus of KSS's size and a tenth of it: time and peak memory to prepare, to prepare again, and to train.

./run python benchmarks/full_size.py DATA_DIR FOLDER [--pronounce] [--steps 20]

The corpus is built in FOLDER from the clips at hand, and kept for the next run. It takes 4 GB, and its
cache another 4 GB while this runs. Every figure comes from a new process; times leave out its imports.
Peak memory is the process's largest resident size, which needs Linux or macOS.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import measuring
import numpy as np
import soundfile
import torch

from helpers import Hparams, preprocess, read_corpus, train_voice
from helpers.settings import PRACTICE_CORPUS

CLIPS, HOURS = 12_854, 12.9
LONGEST_SECONDS = 9
MODELS = ("tacotron", "duration")
TRANSCRIPTS = {"a tenth": ("tenth.txt", CLIPS // 10), "full size": ("transcript.txt", CLIPS)}


def build_corpus(kss: Path, folder: Path) -> None:
    """Stretches of the clips at hand, laid end to end. No two have the same bytes or the same text."""
    source, practice = read_corpus(kss)[:200], read_corpus(PRACTICE_CORPUS)
    rate = soundfile.info(source[0].audio).samplerate
    speech = np.concatenate(
        [soundfile.read(one.audio, dtype="int16", always_2d=True)[0][:, 0] for one in source]
    )
    draw = np.random.default_rng(0)
    seconds = np.clip(draw.gamma(9, HOURS * 3600 / CLIPS / 9, CLIPS), 1, LONGEST_SECONDS)
    starts = draw.choice(len(speech) - LONGEST_SECONDS * rate, CLIPS, replace=False)
    words = [word for one in (*source, *practice) for word in one.text.split() if word.isalpha()]
    lines = []
    for number, (start, length) in enumerate(zip(starts, seconds, strict=True)):
        name = f"{number // 4000 + 1}/{number}.wav"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with soundfile.SoundFile(folder / name, "w", rate, 1) as file:
            file.write(speech[start : start + int(length * rate)])
        chosen = draw.integers(len(words), size=max(3, round(1.6 * length)))
        text = " ".join(words[index] for index in chosen) + "."
        lines.append(f"{name}|{text}|{text}|{text}|{length:.1f}|\n")
    for name, count in TRANSCRIPTS.values():
        (folder / name).write_text("".join(lines[:count]), encoding="utf-8")


def prepare(transcript: Path, cache: Path, pronounce: bool) -> str:
    return repr(preprocess(transcript, cache, Hparams(pronounce=pronounce), progress=False))


def train(transcript: Path, cache: Path, model: str, steps: int) -> str:
    run = cache / f"run-{model}"
    return repr(
        train_voice(
            transcript,
            run,
            model,
            steps=steps,
            cache=cache,
            trust_pairs=True,
            validations=1,
            progress=False,
            device="cpu",
        )
    )


def timed(work: Callable[[], str]) -> tuple[float, float, str]:
    torch.set_num_threads(measuring.THREADS)
    start = time.perf_counter()
    result = work()
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9, result


def measure(name: str, work: Callable[[], str]) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        seconds, gigabytes, result = process.submit(timed, work).result()
    print(f"  {name:18}{seconds:7.2f} s {gigabytes:6.2f} GB   {result}", flush=True)
    return seconds


def main() -> None:
    parser = measuring.parser(__doc__, data=True)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--pronounce", action="store_true", help="prepare with pronounce=True")
    parser.add_argument("--steps", type=int, default=20, help="of each model at full size; 0 trains none")
    args = parser.parse_args()
    if not all((args.folder / name).exists() for name, _ in TRANSCRIPTS.values()):
        with ProcessPoolExecutor(1) as process:  # a child's peak starts from its parent's, so stay small
            process.submit(build_corpus, args.kss, args.folder).result()

    first = []
    for size, (name, count) in TRANSCRIPTS.items():
        print(f"{size}, {count:,} clips")
        with tempfile.TemporaryDirectory(dir=args.folder, prefix=".cache-") as scratch:
            paths = args.folder / name, Path(scratch)
            first.append(measure("prepare", partial(prepare, *paths, args.pronounce)))
            again = measure("prepare again", partial(prepare, *paths, args.pronounce))
            disk = measuring.megabytes_on_disk(Path(scratch))
            print(f"  the second is {first[-1] / again:.1f}x as fast; the cache takes {disk:,.0f} MB")
            for model in MODELS if args.steps and count == CLIPS else ():
                measure(f"train {model}", partial(train, *paths, model, args.steps))
    print(f"ten times the clips take {first[1] / first[0]:.1f} times as long to prepare")


if __name__ == "__main__":
    main()
