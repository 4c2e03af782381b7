"""What the tests of the export and of its clients share."""

from functools import cache

from helpers import AudioPreprocessing, Voice


@cache
def exported_demo(temporary, language):
    """Once for all the tests, which only read it."""
    return Voice.demo(language).export(temporary / f"exported-{language}")


def mel_distance(voice, first, second):
    """In dB, at one peak level, where the first is well above the floor."""
    audio = AudioPreprocessing(voice.hparams)
    first, second = (audio.melspectrogram(audio.peak_normalize(each)) for each in (first, second))
    assert first.shape == second.shape
    difference = (first - second)[first > -55]
    return (difference - difference.median()).abs().mean()
