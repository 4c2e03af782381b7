"""Store what a release makes, and what it then gives, for tests/test_releases.py to hold later versions to.

Run it once, with the release's own code. In a checkout of that commit:

    ./run python PATH/TO/scripts/pin_release.py PATH/TO/tests/fixtures/release_COMMIT
"""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch

from helpers import Voice, preprocess, read_corpus, settings, train_voice
from helpers.models import DurationSizes

SENTENCES = {"ko": "안녕하세요?", "en": "Good morning."}
CORPUS_SENTENCES = 4  # two to train on, and the two that a run holds out at the least
STEPS = 42  # the vocoder learns at every fourth, so two more steps include one of its own
# Every part of the `natural` preset, but narrow, since the files are committed.
SIZES = DurationSizes(encoder=12, encoder_layers=1, decoder=12, decoder_layers=1, prosody_layers=1)
SMALL_AUDIO = {"sample_rate": 8000, "n_fft": 256, "win_length": 256, "hop_length": 128, "n_mels": 24}


def store_corpus(language: str, folder: Path) -> Path:
    """The practice corpus's shortest sentences, by each of its speakers."""
    clips = sorted(
        read_corpus(settings.practice_corpus(language)), key=lambda each: each.audio.stat().st_size
    )
    texts = list(dict.fromkeys(each.text for each in clips))[:CORPUS_SENTENCES]
    folder.mkdir(parents=True)
    lines = ["file\ttext\tspeaker\n"]
    for number, clip in enumerate(each for text in texts for each in clips if each.text == text):
        shutil.copyfile(clip.audio, folder / f"{number}.ogg")
        lines.append(f"{number}.ogg\t{clip.text}\t{clip.speaker}\n")
    (folder / "transcript.tsv").write_text("".join(lines), encoding="utf-8")
    return folder


def store_cache(corpus: Path, folder: Path) -> None:
    manifest = preprocess(corpus, folder, limit=2).manifest
    text = manifest.read_text(encoding="utf-8").replace(f"{folder.parent.as_posix()}/", "")
    manifest.write_text(text, encoding="utf-8")
    for file in folder.rglob("*.json"):
        if file.name != manifest.name:
            file.unlink()  # a memo of this machine's paths, which only saves time


def speech(voice: Voice) -> dict[str, Any]:
    """What a voice says, as its last speaker, and a digest of its vocoder's weights."""
    sentence, speaker = SENTENCES[voice.hparams.language], (None, *voice.hparams.speakers)[-1]
    asked, spoken = {"sentence": sentence, "speaker": speaker}, voice.synthesize(sentence, speaker=speaker)
    vocoder = sum(each.detach().double().abs().sum().item() for each in voice.vocoder.parameters())
    return {"asked": asked, "mel": spoken.mel, "audio": spoken.audio.half(), "vocoder": vocoder}


def store_run(corpus: Path, folder: Path, **choices: Any) -> None:
    """A run, and beside it its speech, its scores and its loss after two more steps."""
    with tempfile.TemporaryDirectory() as scratch:
        options: dict[str, Any] = {"out": Path(scratch, "run"), "cache": scratch, "validations": 1}
        train_voice(corpus, steps=STEPS, **options, **choices)
        shutil.copytree(options["out"], folder, ignore=shutil.ignore_patterns(".*", "previous.pt"))
        voice = Voice.load(folder)
        expected = speech(voice) | {"scores": voice.evaluate()}
        expected["next"] = train_voice(corpus, steps=STEPS + 2, **options).history[-1]["train_loss"]
    torch.save(expected, folder.with_suffix(".pt"))


def main(folder: Path) -> None:
    korean, english = store_corpus("ko", folder / "corpus_ko"), store_corpus("en", folder / "corpus_en")
    store_cache(english, folder / "cache")
    store_run(english, folder / "natural", model="duration", preset=SIZES, vocoder="learned")
    store_run(korean, folder / "flow", model="flow", preset=SIZES, vocoder="griffin-lim", hparams=SMALL_AUDIO)
    Voice.load(folder / "natural").save(folder / "saved")
    (folder / "saved" / ".lock").unlink(missing_ok=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
