"""Small corpora and a model that trains at once, for the tests that are about all that surrounds a model."""

import shutil

import pytest
import torch
from torch import nn

from helpers import read_corpus, settings, train_voice
from helpers.models import AcousticModel


class Hum(AcousticModel):
    default_vocoder = "griffin-lim"

    def __init__(self, hparams):
        super().__init__(hparams)
        self.frame = nn.Parameter(torch.rand(hparams.n_mels))

    def loss(self, batch):
        return (batch.mels - self.frame).abs().mean()

    def speak(self, ids):
        return self.frame.expand(20, -1)


@pytest.fixture(scope="session")
def train_hum():
    quick = {"steps": 1, "validations": 1, "progress": False}
    return lambda corpus, out, **options: train_voice(corpus, out, Hum, **quick | options)


@pytest.fixture(scope="session")
def write_corpus():
    """Some of the practice corpus's clips. With `shift`, each gets the text that many lines further on."""
    clips = read_corpus(settings.PRACTICE_CORPUS)

    def write(folder, numbers, shift=0):
        folder.mkdir(parents=True, exist_ok=True)
        for number in numbers:
            shutil.copy(clips[number].audio, folder / f"{number}.ogg")
        lines = [f"{number}.ogg|{clips[number + shift].text}\n" for number in numbers]
        (folder / "metadata.csv").write_text("".join(lines), encoding="utf-8")
        return folder

    return write


@pytest.fixture
def output(tmp_path, monkeypatch):
    """An `output` folder of the test's own."""
    monkeypatch.setenv("MALSORI_OUTPUT", str(tmp_path / "output"))
    return tmp_path / "output"
