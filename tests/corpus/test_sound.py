import numpy as np
import pytest

from helpers import read_corpus, settings
from helpers.audio.endpoints import crop_to_speech
from helpers.audio.files import read_audio, resample
from helpers.corpus.sound import check_take, take_warnings
from helpers.errors import InputError

SPEECH, RATE = read_audio(settings.DATA / "lossless" / "0001.wav")
SPEECH = 0.5 * SPEECH / np.abs(SPEECH).max()


def noise(db, length):
    return np.random.default_rng(0).normal(0, 10 ** (db / 20), length)


def with_clicks(samples):
    samples = samples.copy()
    samples[2000:2400] = samples[-600:-200] = noise(-15, 400)
    return samples


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (SPEECH + noise(-65, len(SPEECH)), []),
        ((6 * SPEECH).clip(-1, 1), ["Clipping"]),
        (SPEECH / 30, ["Very quiet"]),
        (SPEECH + noise(-35, len(SPEECH)), ["Noisy"]),
        (resample(resample(SPEECH, RATE, 8000), 8000, RATE), ["Narrow band"]),
        (resample(resample(SPEECH, RATE, 16000), 16000, RATE), ["Narrow band"]),
    ],
)
def test_each_fault_gets_its_own_warning(samples, expected):
    check_take(samples, RATE)
    assert [warning.partition(":")[0] for warning in take_warnings(samples, RATE)] == expected


@pytest.mark.parametrize(
    "samples",
    [np.zeros(RATE), np.full(RATE, 0.3), noise(-30, RATE), SPEECH / 1000, with_clicks(noise(-60, 2 * RATE))],
)
def test_a_take_without_speech_is_refused(samples):
    with pytest.raises(InputError, match="silent"):
        check_take(samples, RATE)


def test_waits_and_key_clicks_are_cropped_and_the_speech_is_whole():
    take = np.pad(SPEECH, RATE)
    take = with_clicks(take + noise(-65, len(take)))
    cropped = crop_to_speech(take, RATE)
    assert len(cropped) < len(SPEECH) + 0.5 * RATE
    assert np.sum(cropped**2) == pytest.approx(np.sum(SPEECH**2), rel=0.001)


def test_studio_speech_is_neither_warned_about_nor_cut(real_data):
    for utterance in read_corpus(real_data / "kss")[::4]:
        samples, rate = read_audio(utterance.audio)
        check_take(samples, rate)
        assert not [each for each in take_warnings(samples, rate) if not each.startswith("Clipping")]
        assert np.sum(crop_to_speech(samples, rate) ** 2) > 0.999 * np.sum(samples**2)
