"""How many sentences `malsori cut` gets out of a long recording with a reader's slips in it.

./run python benchmarks/cutting.py CORPUS [--seed 1] [--limit N] [--routes lines paragraphs subtitles none]
./run python benchmarks/cutting.py CORPUS --minutes 6 60 170 --stand-in

The corpus's clips are trimmed to their speech and joined with pauses of 0.15 to 1.2 s, over room noise 45 dB
below their peaks. Five clips that the script lacks serve as talk: two before the reading, and the others as
asides. Of the script's sentences, 4% are skipped, 4% said twice, 2% broken off and begun again, and 5% follow
a cough, which is a burst of shaped noise. Subtitles have each time off by up to 0.25 s.

A clip is right if it holds all the speech of the sentences in its text and no other sound, give or take
50 ms; any other clip is wrong. A sentence is whole if a right clip holds it alone. With no script, the texts
are Whisper's, so the clips are judged by their times, and the texts by their character error rate.
`paragraphs` can be judged only on a corpus whose clips are whole sentences, which LJ Speech's are not.

`--minutes` reads the corpus over and over for that long, to show how time and memory grow. `--stand-in`
puts the known texts in Whisper's place, which leaves the cost of everything else.
"""

import itertools
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import measuring
import numpy as np
import soundfile
import torch

from helpers import AudioPreprocessing, Hparams, read_corpus
from helpers.corpus.cutting import cut, hearing
from helpers.corpus.cutting.pauses import LongRecording, Piece
from helpers.corpus.cutting.report import Cuts
from helpers.text.error_rate import character_error_rate
from helpers.voice import cut_recording

RATE, PEAK, NOISE_DB, TOLERANCE, TALK = 22_050, 0.7, -45, 0.05, 5
SLIPS = {"skip": 0.04, "twice": 0.04, "false start": 0.02, "cough": 0.05, "aside": 0.015, "none": 0.835}
SCRIPTS = {"lines": "lines.txt", "paragraphs": "paragraphs.txt", "subtitles": "cues.srt", "none": None}

Sentence = tuple[str, np.ndarray]


class Sound(NamedTuple):
    start: float
    end: float
    line: int | None  # of the script, if this is a whole reading of one
    text: str


def shaped_noise(count: int, corner_hz: float, random: np.random.Generator) -> np.ndarray:
    """Noise of unit power, which falls off above `corner_hz`."""
    size = 2 ** count.bit_length()
    spectrum = np.fft.rfft(random.normal(size=size)) / np.hypot(
        1, np.fft.rfftfreq(size, 1 / RATE) / corner_hz
    )
    noise = np.fft.irfft(spectrum)[:count]
    return noise / noise.std()


def cough(random: np.random.Generator) -> np.ndarray:
    count = int(random.uniform(0.25, 0.5) * RATE)
    burst = 0.2 * shaped_noise(count, 1000, random) * np.exp(-np.linspace(0, 3, count))
    return np.tile(burst, random.integers(1, 3))


def reading(
    script: list[Sentence], talk: list[Sentence], random: np.random.Generator
) -> Iterator[tuple[int | None, str, np.ndarray]]:
    yield from ((None, *each) for each in talk[:2])
    for line, (text, audio) in enumerate(script):
        slip = random.choice(list(SLIPS), p=list(SLIPS.values()))
        if slip == "twice":
            yield line, text, audio
        elif slip == "false start":
            yield None, "", audio[: int(len(audio) * random.uniform(0.3, 0.6))]
        elif slip == "cough":
            yield None, "", cough(random)
        elif slip == "aside":
            yield None, *talk[random.integers(2, TALK)]
        if slip != "skip":
            yield line, text, audio


def make_recording(script: list[Sentence], talk: list[Sentence], folder: Path, seed: int) -> list[Sound]:
    """Write the recording and each kind of script, and return what is where."""
    random, sounds = np.random.default_rng(seed), []
    with soundfile.SoundFile(folder / "long.wav", "w", RATE, 1) as file:
        for line, text, audio in reading(script, talk, random):
            start = file.frames / RATE
            sounds.append(Sound(start, start + len(audio) / RATE, line, text))
            audio = np.pad(audio, (0, int(random.uniform(0.15, 1.2) * RATE)))
            file.write(audio + PEAK * 10 ** (NOISE_DB / 20) * shaped_noise(len(audio), 500, random))

    def stamp(seconds: float) -> str:
        total = round(1000 * (seconds + random.uniform(-0.25, 0.25)))
        return f"{time.strftime('%H:%M:%S', time.gmtime(total // 1000))},{total % 1000:03}"

    texts = [text for text, _ in script]
    cues = {sound.line: sound for sound in sounds if sound.line is not None}.values()
    contents = {
        "lines.txt": "\n".join(texts),
        "paragraphs.txt": "\n\n".join(" ".join(texts[at : at + 8]) for at in range(0, len(texts), 8)),
        "cues.srt": "".join(
            f"{number}\n{stamp(cue.start)} --> {stamp(cue.end)}\n{cue.text}\n\n"
            for number, cue in enumerate(cues, 1)
        ),
    }
    for name, content in contents.items():
        (folder / name).write_text(content, encoding="utf-8")
    return sounds


def held(start: float, end: float, sounds: list[Sound]) -> list[Sound]:
    """The sounds in a clip, or none if one of them is not all there."""
    inside = [each for each in sounds if min(end, each.end) - max(start, each.start) > TOLERANCE]
    is_whole = all(start - TOLERANCE <= each.start and each.end <= end + TOLERANCE for each in inside)
    return inside if is_whole else []


def load(corpus: Path, limit: int | None, seed: int) -> tuple[list[Sentence], list[Sentence], str]:
    """The script's sentences, the talk, and their language."""
    utterances, audio = read_corpus(corpus), AudioPreprocessing(Hparams(sample_rate=RATE, peak=PEAK))
    script = [
        (each.text, audio.trim(audio.peak_normalize(audio.load(each.audio))).numpy())
        for each in utterances[:limit]
    ]
    random = np.random.default_rng(seed)
    return script, [script.pop(random.integers(len(script))) for _ in range(TALK)], utterances.language


def judge(cuts: Cuts, sounds: list[Sound]) -> str:
    read = {sound.line for sound in sounds if sound.line is not None}
    whole, wrong, texts = set[int | None](), 0, []
    for clip in cuts.clips:
        inside = held(clip.start, clip.end, sounds)
        text = " ".join(each.text for each in inside)
        is_right = bool(inside) and all(each.text for each in inside)
        is_right &= cuts.needs_reading or text.split() == clip.text.split()
        wrong += not is_right
        if is_right:
            texts.append((text, clip.text))
            whole |= {inside[0].line} if len(inside) == 1 else set()
    result = f"{len(whole & read)} of {len(read)} sentences whole; "
    if not cuts.needs_reading:
        return f"{result}{wrong} of {len(cuts.clips)} clips wrong"
    rate = character_error_rate([text for text, _ in texts], [heard for _, heard in texts], cuts.language).cer
    return f"{result}{wrong} of {len(cuts.clips)} clips are not whole sentences; CER of the others {rate:.1%}"


@contextmanager
def stand_in(sounds: list[Sound]) -> Iterator[None]:
    """In place of Whisper: the words of each sound, spread evenly over it."""
    words = [word for sound in sounds for word in sound.text.split()]
    times = np.concatenate([np.linspace(*each[:2], 2 * len(each.text.split()) + 1)[1::2] for each in sounds])

    def hear(recording: LongRecording, _: object, span: range) -> list[Piece]:
        spans = [range(index, index + 1) for index in span]
        return [
            Piece(each, " ".join(words[slice(*times.searchsorted(recording.bounds(each)))])) for each in spans
        ]

    with mock.patch.object(hearing, "hear", hear), mock.patch.object(cut, "Recognizer"):
        yield


def main() -> None:
    parser = measuring.parser(__doc__)
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=int, help="use only the first N clips")
    parser.add_argument("--routes", nargs="+", choices=SCRIPTS, default=["lines", "subtitles"])
    parser.add_argument("--minutes", nargs="+", type=float, default=[None])
    parser.add_argument("--asr", help="another Whisper than the default of each route")
    parser.add_argument("--stand-in", action="store_true")
    args = parser.parse_args()
    sentences, talk, language = load(args.corpus, args.limit, args.seed)
    mean_seconds = np.mean([len(audio) / RATE + 0.7 for _, audio in sentences])

    for minutes in args.minutes:
        count = round(60 * minutes / mean_seconds) if minutes else len(sentences)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            sounds = make_recording(
                list(itertools.islice(itertools.cycle(sentences), count)), talk, folder, args.seed
            )
            for route in args.routes:
                script = folder / file if (file := SCRIPTS[route]) else None
                start, cpu_start = time.perf_counter(), time.process_time()
                with stand_in(sounds) if args.stand_in else nullcontext():
                    cuts = cut_recording(folder / "long.wav", script, out=folder / route, asr=args.asr)
                clock, cpu = time.perf_counter() - start, time.process_time() - cpu_start
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
                    1e9 if sys.platform == "darwin" else 1e6
                )
                assert cuts.language == language and len(read_corpus(cuts.path)) == len(cuts.clips)
                print(
                    f"{route}, {cuts.seconds / 60:.1f} minutes:", "" if args.stand_in else judge(cuts, sounds)
                )
                print(
                    f"  a second takes {cpu / cuts.seconds:.4f} s of CPU, {clock / cuts.seconds:.4f} s by "
                    f"the clock, on {torch.get_num_threads()} thread(s); peak memory so far {peak:.2f} GB"
                )


if __name__ == "__main__":
    main()
