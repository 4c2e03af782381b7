"""The widgets without a browser: what a stored notebook holds, and bad input. See also tests/browser."""

import json
import re
import warnings

import ipywidgets
import numpy as np
import pytest
import torch

from helpers import AudioPreprocessing, Hparams, SpeechDataset, preprocess, settings, show
from helpers.errors import InputError
from helpers.show.widgets import live, playgrounds
from helpers.text import Language

CLIP = AudioPreprocessing().load(settings.DATA / "lossless" / "0001.wav")


class Shown:
    """The two outputs of the last widget, and its controls by their labels' first words."""

    def __init__(self, monkeypatch):
        self.outputs, self.boxes = [], []
        box = ipywidgets.VBox
        monkeypatch.setattr(live, "display", lambda bundle, raw: self.outputs.append(bundle))
        monkeypatch.setattr(ipywidgets, "VBox", lambda parts: self.boxes.append(parts) or box(parts))

    @property
    def still(self):
        return self.outputs[-2]["text/html"]

    def set(self, **values):
        *controls, result = self.boxes[-2]
        for name, value in values.items():
            next(each for each in controls if each.description.startswith(name)).value = value
        return result.value


@pytest.fixture
def shown(monkeypatch):
    return Shown(monkeypatch)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return SpeechDataset(
        preprocess(settings.PRACTICE_CORPUS, tmp_path_factory.mktemp("cache"), limit=2, progress=False)
    )


class Humming:
    """A voice without speed or pitch."""

    hparams, sample_rate = Hparams(), 22050

    def say(self, text, seed):
        warnings.warn("the decoder hit its <cap>", stacklevel=1)
        return CLIP


def test_each_widget_stores_a_small_static_result(shown, dataset, tmp_path):
    for call, expected in [
        (lambda: show.audio_playground(CLIP), ["<img", "<audio", "hop (samples): 256"]),
        (lambda: show.text_playground("같이"), ["palatalisation", "가치", "gachi", "ㅌ<br><small>66<"]),
        (lambda: show.sample_browser(dataset), ["<img", "<audio", dataset[0].transcript]),
        (lambda: show.voice_playground(Humming()), ["<img", "<audio", "hit its &lt;cap&gt;"]),
        (lambda: show.recorder(tmp_path / "new"), ["read aloud", "owner agrees"]),
    ]:
        assert call() is None
        assert [each for each in expected if each not in shown.still] == []
        assert len(json.dumps(shown.outputs[-2:])) < 120_000
        assert shown.outputs[-1]["text/plain"] == "", "without widgets, the second output must show nothing"
    assert not (tmp_path / "new").exists()


def test_settings_off_the_sliders_grid_are_kept(shown):
    show.audio_playground(CLIP, Hparams(sample_rate=16000, win_length=800, hop_length=200, n_mels=64))
    assert "A window of 50 ms every 12.5 ms" in shown.still and "bins 16 Hz apart" in shown.still


def test_impossible_slider_values_give_a_message_and_can_be_undone(shown):
    show.audio_playground(CLIP, Hparams(griffin_lim_iterations=1))
    assert "must be shorter than the window" in shown.set(window=128)
    assert "only 65 bins" in shown.set(hop=32)
    assert "<audio" in shown.set(mel=5)
    assert "too long" in shown.set(hop=1024, Griffin=128, window=1024) + shown.set(window=4096, hop=32)


@pytest.mark.parametrize(
    ("text", "message"), [("😀", "nothing to say"), ("", "nothing to say"), ("가" * 201, "takes 200")]
)
def test_text_that_cannot_be_spoken_gives_a_message(shown, text, message):
    show.text_playground(text)
    assert message in shown.still
    show.voice_playground(Humming(), text)
    assert message in shown.still


@pytest.mark.parametrize(
    ("language", "text", "wanted", "speaks"),
    [
        ("en", "안녕하세요?", "ko", False),
        ("en", "Hello, 친구!", "ko", True),
        ("ko", "How are you this morning?", "en", True),
        ("ko", "Zoom 회의", None, True),
        ("en", "Hello 😀", None, True),
    ],
)
def test_text_in_the_other_language_is_told_what_to_change(shown, language, text, wanted, speaks):
    voice = Humming()
    voice.hparams = Hparams(language=language)
    show.voice_playground(voice, text)
    assert re.findall(r'Voice.demo\("(..)"\)', shown.outputs[-2]["text/plain"]) == (
        [wanted] if wanted else []
    )
    assert ("<audio" in shown.still) == speaks


def test_markup_stays_text_in_the_static_result(shown, dataset):
    show.text_playground("<b>가</b> $x$")
    assert "<b>" not in shown.still and "$x$" not in shown.still
    show.sample_browser(dataset.with_transform(lambda sample: sample._replace(transcript="<b>$x$")))
    assert "&lt;b&gt;" in shown.still and "$x$" not in shown.still


def test_an_error_in_the_readers_transform_is_shown(shown, dataset):
    show.sample_browser(dataset.with_transform(lambda sample: 1 / 0))
    assert "ZeroDivisionError" in shown.still


def test_wrong_arguments_are_refused(dataset):
    for call, message in [
        (lambda: show.audio_playground(torch.zeros(2, 3000)), "mono"),
        (lambda: show.audio_playground(np.zeros(30000)), "silent"),
        (lambda: show.audio_playground(CLIP.repeat(20)), "limit is 15 s"),
        (lambda: show.text_playground(3), "string"),
        (lambda: show.sample_browser([]), "SpeechDataset"),
        (lambda: show.sample_browser(dataset.subset([])), "no samples"),
        (lambda: show.voice_playground("run"), "Voice.load"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_the_text_playground_reads_with_the_readers_replacements(shown):
    show.text_playground("韓國", Hparams(replacements={"韓國": "한국"}))
    assert "한국" in shown.still and "dropped" not in shown.still


@pytest.mark.parametrize("hparams", [Hparams(), Hparams(sample_rate=16000, win_length=400, hop_length=160)])
def test_the_playground_takes_each_step_that_chapter_01_suggests(shown, hparams, monkeypatch):
    monkeypatch.setattr(playgrounds, "spectrogram", lambda *_: None)  # slow to draw, and tested above
    show.audio_playground(CLIP, hparams.replace(griffin_lim_iterations=1))
    steps = [("hop", 64), ("window", 256), ("window", 4096), ("hop", 1024), ("mel", 20), ("mel", 10)]
    for name, value in [*steps, ("Griffin", 128)]:
        assert "<audio" in shown.set(**{name: value}), (name, value)


def test_another_language_is_shown_in_its_own_symbols(shown):
    class Angles(Language):
        letters = "<ab"

    show.text_playground("3 cats", Hparams(language="en"))
    assert "three cats" in shown.still and "c<br>" in shown.still and "romanised" not in shown.still
    show.text_playground("a<b", Hparams(language=Angles))
    assert "&lt;<br><small>2<" in shown.still
