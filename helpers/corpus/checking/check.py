"""Listening to every clip and encoding every text, to tell whether a corpus will train."""

import math
from functools import partial

import torch

from helpers.audio.files import check_speech, read_audio, resample
from helpers.audio.preprocessing import AudioPreprocessing
from helpers.corpus.checking.findings import Measured
from helpers.corpus.checking.report import CorpusReport
from helpers.corpus.reading.reader import read_for
from helpers.corpus.records import Corpus, Skipped, Utterance
from helpers.corpus.sound import LEAST_CHANGE_DB, measure_sound, spectral_change
from helpers.corpus.threads import in_threads
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import Hparams
from helpers.text.korean.hangul import is_syllable
from helpers.text.preprocessing import TextPreprocessing


def check_corpus(corpus: Corpus | PathLike, hparams: Hparams | None = None) -> CorpusReport:
    """Measure a corpus, writing nothing. Unusable audio and text with nothing to say count as skipped."""
    corpus, hparams = read_for(corpus, hparams)
    measure = partial(_measure, audio=AudioPreprocessing(hparams), text=TextPreprocessing(hparams))
    # The bar shows in a terminal only, and on stderr, so that a redirected report stays clean.
    results = in_threads(measure, corpus.utterances, desc="checking", leave=False, disable=None)
    usable = tuple(result for result in results if isinstance(result, Measured))
    skipped = tuple(result for result in results if isinstance(result, Skipped))
    return CorpusReport(
        corpus.path.name, corpus.layout, usable, corpus.skipped + skipped, hparams.language, corpus.unused
    )


def _measure(utterance: Utterance, audio: AudioPreprocessing, text: TextPreprocessing) -> Measured | Skipped:
    try:
        encoded = text.encode(utterance.text)
        samples, rate = read_audio(utterance.audio)
        check_speech(samples, rate, audio.hparams, utterance.audio)
    except InputError as error:
        return utterance.skipped_for(error)
    speech_rate, spoken = audio.hparams.sample_rate, text.normalize(utterance.text)
    speech = audio.trim(torch.from_numpy(resample(samples, rate, speech_rate))).numpy()
    return Measured(
        utterance,
        seconds=len(samples) / rate,
        speech_seconds=len(speech) / speech_rate,
        sample_rate=rate,
        sound=measure_sound(samples, rate),
        syllables=_syllables(spoken),
        symbols=tuple(encoded.ids),
        dropped=encoded.dropped,
        spoken=" ".join("".join(each for each in spoken if each not in encoded.dropped).split()),
        steady=spectral_change(speech, speech_rate) < LEAST_CHANGE_DB,
    )


def _syllables(text: str) -> int:
    """Exact for Hangul. In an alphabet, three letters make about one."""
    return sum(map(is_syllable, text)) or math.ceil(sum(map(str.isalpha, text)) / 3) or 1
