import pytest
import torch

from helpers import AudioPreprocessing, Hparams
from helpers.models.excitation import pulse_train
from helpers.models.f0 import to_hertz, track_f0

SETTINGS = [Hparams(), Hparams(sample_rate=16000, n_fft=1024, win_length=800, hop_length=201)]


def voice_like(hertz, hparams):
    """Harmonics by plain sines, so that the tracker is not tested on its own pulses."""
    phase = 2 * torch.pi * hertz.double().cumsum(0) / hparams.sample_rate
    return sum(torch.sin(number * phase) / number for number in range(1, 12)).float() / 4


def tracked(sound, hparams):
    pitch, voiced = track_f0(AudioPreprocessing(hparams).features(sound).spec[None], hparams)
    return to_hertz(pitch[0]), voiced[0]


@pytest.mark.parametrize("hparams", SETTINGS)
@pytest.mark.parametrize(("start", "end"), [(80, 110), (130, 95), (180, 360), (450, 330)])
def test_a_glide_is_followed_in_noise_from_a_deep_voice_to_a_childs(start, end, hparams):
    torch.manual_seed(0)
    hertz = torch.linspace(start, end, hparams.sample_rate // 2)
    found, voiced = tracked(voice_like(hertz, hparams) + 0.02 * torch.randn(len(hertz)), hparams)
    true = hertz[:: hparams.hop_length]
    assert (found[3:-3] / true[3 : len(found) - 3]).log2().abs().max() < 0.03
    assert voiced[3:-3].min() > 0.5


def test_noise_and_silence_are_not_voiced_and_still_have_a_pitch():
    torch.manual_seed(0)
    for sound in (0.1 * torch.randn(22050), torch.zeros(22050), torch.zeros(3)):
        found, voiced = tracked(sound, Hparams())
        assert voiced.mean() < 0.05 and found.isfinite().all()


def test_the_pitch_runs_straight_through_a_gap():
    notes = [voice_like(torch.full((6000,), hertz), Hparams()) for hertz in (150.0, 200.0)]
    found, voiced = tracked(torch.cat([notes[0], torch.zeros(6000), notes[1]]), Hparams())
    middle = len(found) // 2
    assert voiced[middle] == 0 and 155 < found[middle] < 195


def test_a_pulse_train_has_its_pitch_and_the_power_of_white_noise():
    sound = pulse_train(torch.full((1, 80), 1.3), Hparams())[0]
    assert sound.square().mean() == pytest.approx(1, abs=0.1)
    assert tracked(sound / 20, Hparams())[0].median() == pytest.approx(60 * 2**1.3, rel=0.01)
