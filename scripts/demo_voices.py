"""Train the voices of `Voice.demo` on the practice corpora, and store them in data/voices.

./run python scripts/demo_voices.py [ko] [en] [--samples-only]

The README's samples go into docs/samples. Their sentences are in neither corpus.
"""

import argparse
from typing import Any

import torch

from helpers import AudioPreprocessing, Voice, settings, train_voice
from helpers.training import PrintProgress, read_checkpoint

STEPS = {"ko": 1200, "en": 2400}  # eSpeak says each sound in one way, and is soon learned
SAMPLES = {
    "en": "I learned to speak from a quarter of an hour of speech. Shall we build your voice next?",
    "ko": "저는 방금 말을 배웠어요. 다음은 당신의 목소리를 만들어 볼까요?",
}


def make(language: str) -> None:
    run, report = settings.output_dir("runs", f"demo-{language}"), PrintProgress("loss")
    corpus = settings.practice_corpus(language)
    options: Any = {"steps": STEPS[language], "hparams": {"batch_size": 8}, "callbacks": [report]}
    folder = settings.DATA / "voices" / language
    voice = train_voice(corpus, run, "duration", device="cpu", **options)
    (folder / "last.pt").unlink(missing_ok=True)  # saving never replaces another voice
    voice.save(folder)
    (folder / ".lock").unlink(missing_ok=True)
    contents = read_checkpoint(folder / "last.pt")
    vocoder = contents["extra"]["vocoder"]
    for weights in (contents["model"], vocoder["weights"]):  # speaking needs only 16 bits
        weights.update({name: each.half() for name, each in weights.items()})
    torch.save(contents, folder / "last.pt")


def make_samples(language: str) -> None:
    voice = Voice.demo(language)
    for speaker in voice.hparams.speakers or [None]:
        file = settings.ROOT / "docs" / "samples" / f"{speaker or language}.mp3"
        AudioPreprocessing(voice.hparams).save(file, voice.say(SAMPLES[language], speaker=speaker))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=list(STEPS))
    parser.add_argument("--samples-only", action="store_true", help="keep the voices as they are")
    args = parser.parse_args()
    for each in args.languages:
        if not args.samples_only:
            make(each)
        make_samples(each)
