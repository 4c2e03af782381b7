"""A toy reader whose words are tones, and a listener who knows them: the whole route, without Whisper."""

import re

import numpy as np
import pytest
import soundfile

from helpers.corpus.cutting import cut

RATE, WORD_SECONDS = 16_000, 0.3


class Toy:
    def __init__(self, folder):
        self.folder, self.words, self.language, self.swallows_repeats = folder, [], None, False

    def sound(self, text):
        if text == "COUGH":
            return np.random.default_rng(0).normal(0, 0.2, RATE // 2)
        self.words += [word for word in dict.fromkeys(text.split()) if word not in self.words]
        times = np.arange(int(WORD_SECONDS * RATE)) / RATE
        hertz = [300 + 50 * self.words.index(word) for word in text.split()]
        return 0.3 * np.sin(2 * np.pi * np.outer(hertz, times)).ravel()

    def read(self, said, pauses=0.7, name="long.wav"):
        """Write the recording, and keep when each part of it starts and ends."""
        parts, self.times = [np.zeros(RATE // 2)], []
        for text, pause in zip(said, np.broadcast_to(pauses, len(said)), strict=True):
            start, sound = sum(map(len, parts)) / RATE, self.sound(text)
            self.times.append((start, start + len(sound) / RATE))
            parts += [sound, np.zeros(round(pause * 50) * RATE // 50)]
        self.samples = np.concatenate(parts)
        self.samples += np.random.default_rng(0).normal(0, 0.001, len(self.samples))
        soundfile.write(self.folder / name, self.samples, RATE)
        return self.folder / name

    def write(self, text, name="script.txt", encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding))
        return self.folder / name

    def detect_language(self, samples):
        return "ko" if re.search("[가-힣]", self.words[0]) else "en"

    def locate_words(self, samples):
        power = np.abs(np.fft.rfft(samples[: len(samples) // 320 * 320].reshape(-1, 320))) ** 2
        is_tone = power.max(axis=1) > 0.8 * power.sum(axis=1)
        ids = np.where(is_tone, power.argmax(axis=1) - 6, -1)
        runs = np.split(np.arange(len(ids)), np.flatnonzero(np.diff(ids)) + 1)
        heard = [
            (self.words[ids[run[0]]], np.isin(np.arange(1500), run) / len(run))
            for run in runs
            if ids[run[0]] >= 0 and len(run) > 5
        ]
        if self.swallows_repeats:
            return [each for at, each in enumerate(heard) if each[0] not in dict(heard[:at])]
        return heard


@pytest.fixture
def toy(tmp_path, monkeypatch):
    made = Toy(tmp_path)
    monkeypatch.setattr(cut, "Recognizer", lambda asr, language: made)
    return made
