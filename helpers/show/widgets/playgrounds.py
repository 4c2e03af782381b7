"""Things to play with: controls above a result that follows them."""

import warnings
from collections.abc import Iterable
from functools import partial
from typing import Any

import torch
from ipywidgets import FloatSlider, IntSlider, SelectionSlider, Text
from jamo import j2hcj
from torch import Tensor

from helpers.audio.files import as_samples, check_speech
from helpers.audio.preprocessing import AudioPreprocessing
from helpers.datasets.speech import SpeechDataset
from helpers.errors import InputError
from helpers.hparams import Hparams
from helpers.show.notebook import default_hparams
from helpers.show.plots import spectrogram
from helpers.show.sound import players_bundle
from helpers.show.style import WIDTH, panels
from helpers.show.text import escape
from helpers.show.widgets.live import Bundle, facts, line, picture, playground, problem
from helpers.text.korean.normalization import check_text
from helpers.text.korean.pronunciation import trace_pronunciation
from helpers.text.korean.romanization import romanize
from helpers.text.preprocessing import TextPreprocessing, foreign_share
from helpers.voice.speaking import Voice

# Limits that keep an answer to a few seconds.
MAX_SECONDS = 15
MAX_CHARACTERS = 200
_MAX_SAMPLES_TRANSFORMED = 300_000_000  # frames x window x iterations
_DOUBLINGS = (1, 2, 4, 8, 16, 32, 64, 128)
_LANGUAGES = {"ko": "Korean", "en": "English"}


def audio_playground(audio: Any, hparams: Hparams | None = None) -> None:
    """Sliders for the way from (samples,) to a mel spectrogram and back, with picture and sound."""
    hparams = hparams or default_hparams("sample_rate")
    samples = _checked_clip(audio, hparams)
    controls = {
        "window": _choice("window (samples)", hparams.win_length, (128, 256, 512, 1024, 2048, 4096)),
        "hop": _choice("hop (samples)", hparams.hop_length, (32, 64, 128, 256, 512, 1024)),
        "mels": _choice("mel bands", hparams.n_mels, (5, 10, 20, 40, 60, 80, 120, 160)),
        "iterations": _choice("Griffin-Lim iterations", hparams.griffin_lim_iterations, _DOUBLINGS),
    }
    playground(partial(_round_trip, samples, hparams), controls)


def text_playground(text: str = "국물 2그릇을 같이 먹어요.", hparams: Hparams | None = None) -> None:
    """A text box, and each step from what is typed to a model's ids."""
    hparams = hparams or default_hparams("language replacements")
    playground(partial(_text_steps, hparams), {"text": _text_box("text", text, as_you_type=True)})


def sample_browser(dataset: SpeechDataset) -> None:
    """A slider over a dataset: each sample's text, spectrogram and sound, after any transform."""
    if not isinstance(dataset, SpeechDataset):
        raise InputError(f"sample_browser needs a SpeechDataset, not a {type(dataset).__name__}")
    if len(dataset) == 0:
        raise InputError("the dataset has no samples to browse")
    slider = IntSlider(0, 0, len(dataset) - 1, description="sample", continuous_update=False)
    playground(partial(_sample, dataset), {"index": slider})


def voice_playground(voice: Voice, text: str = "안녕하세요?") -> None:
    """Type, press Enter and listen. A voice that is `adjustable` also gets speed and pitch."""
    if not hasattr(voice, "say"):
        raise InputError(f"voice_playground needs a Voice, not a {type(voice).__name__}; see Voice.load")
    controls = {"text": _text_box("text (then Enter)", text, as_you_type=False)}
    if getattr(voice, "adjustable", False):
        slider = partial(FloatSlider, continuous_update=False)
        controls["speed"] = slider(1, min=0.5, max=2, step=0.05, description="speed")
        controls["pitch"] = slider(0, min=-6, max=6, step=0.5, description="pitch (semitones)")
    playground(partial(_spoken, voice), controls)


def _round_trip(
    audio: Tensor, start: Hparams, window: int, hop: int, mels: int, iterations: int
) -> list[Bundle]:
    n_fft = start.n_fft if window == start.win_length else window
    _check_sliders(len(audio), n_fft, window, hop, mels, iterations)
    hparams = start.replace(
        n_fft=n_fft, win_length=window, hop_length=hop, n_mels=mels, griffin_lim_iterations=iterations
    )
    warnings.filterwarnings("ignore", "At least one mel filterbank")  # said below, in plainer words
    ap = AudioPreprocessing(hparams)
    spec, mel = ap.spectrogram(audio), ap.melspectrogram(audio)
    rebuilt, milliseconds = ap.mel_to_audio(mel), 1000 / hparams.sample_rate
    parts = [
        line(
            f"A window of {window * milliseconds:.0f} ms every {hop * milliseconds:.1f} ms gives "
            f"{len(mel)} frames, with bins {hparams.sample_rate / n_fft:.0f} Hz apart. "
            f"The mel spectrogram has {mel.numel():,} numbers for {len(audio):,} samples."
        ),
        _spectrograms({"linear spectrogram": spec, "mel spectrogram": mel}, hparams),
        players_bundle({"original": audio, "rebuilt from the mel": rebuilt}, hparams.sample_rate),
    ]
    if empty := int((ap.mel_filters.sum(0) == 0).sum()):
        parts.append(problem(f"Empty mel bands: {empty}. They fall between the bins of so short a window."))
    return parts


def _text_steps(hparams: Hparams, text: str) -> list[Bundle]:
    _check_length(text)
    notes = _language_notes(text, hparams, 'pass Hparams(language="{}") to text_playground')
    spelled, said = (TextPreprocessing(hparams.replace(pronounce=each)) for each in (False, True))
    encoded, pronounced = spelled.encode(text), said.encode(text)
    is_korean = hparams.language == "ko"  # only its rules can be traced, and its letters need romanising
    steps = {"typed": text, "normalised": spelled.normalize(text)}
    if encoded.dropped:
        steps["dropped (no reading)"] = " ".join(encoded.dropped)
    for change in trace_pronunciation(encoded.text) if is_korean else ():
        steps[f"rule: {change.rule.replace('_', ' ')}"] = change.after
    steps |= {"pronounced": pronounced.text} | ({"romanised": romanize(encoded.text)} if is_korean else {})
    return [
        *notes,
        facts(steps),
        line("Symbols and ids, as spelled:"),
        _symbols(encoded.ids, hparams),
        line("As pronounced, with Hparams(pronounce=True):"),
        _symbols(pronounced.ids, hparams),
    ]


def _sample(dataset: SpeechDataset, index: int) -> list[Bundle]:
    sample, hparams = dataset[index], dataset.hparams
    ap = AudioPreprocessing(hparams)
    mel = ap.denormalize(sample.mel)
    # From the mel, even where there is a linear spectrogram: a transform may have changed the mel alone.
    sound = ap.mel_to_audio(mel)
    size = f"{len(sample.text)} symbols, {len(mel)} frames, {len(mel) / hparams.frames_per_second:.2f} s"
    return [
        facts({"id": sample.id, "transcript": sample.transcript, "size": size}),
        _symbols(sample.text.tolist(), hparams),
        _spectrograms({"mel spectrogram": mel}, hparams),
        players_bundle({"rebuilt from the mel": sound}, hparams.sample_rate),
    ]


def _spoken(voice: Voice, text: str, **adjustments: Any) -> list[Bundle]:
    _check_length(text)
    notes = _language_notes(text, voice.hparams, 'give this cell another voice, such as Voice.demo("{}")')
    audio = voice.say(text, 0, **adjustments)
    read = TextPreprocessing(voice.hparams).encode(text).text
    mel = AudioPreprocessing(voice.hparams).melspectrogram(audio)
    return [
        *notes,
        facts({"read as": read, "length": f"{len(audio) / voice.sample_rate:.2f} s"}),
        _spectrograms({"mel spectrogram": mel}, voice.hparams),
        players_bundle(audio, voice.sample_rate),
    ]


def _language_notes(text: str, hparams: Hparams, cure: str) -> list[Bundle]:
    """What to change, if another language would read more of `text`. An error if this one reads none."""
    reader = TextPreprocessing(hparams)
    unread = foreign_share(text, reader)
    for code, name in _LANGUAGES.items():
        if unread and foreign_share(text, TextPreprocessing(Hparams(language=code))) < unread:
            advice = (
                f"This box does not read {name}. For {name}, {cure.format(code)}, and run the cell again."
            )
            if not any(map(reader.language.can_say, filter(str.isalpha, reader.normalize(text)))):
                raise InputError(advice)
            return [problem(advice)]
    return []


def _spectrograms(named: dict[str, Tensor], hparams: Hparams) -> Bundle:
    drawn: list[bytes] = []
    with panels(len(named), (WIDTH, 2.5), drawn.append) as axes:
        for ax, (title, db) in zip(axes, named.items(), strict=True):
            spectrogram(db, hparams, title, ax)
    return picture(drawn[0])


def _symbols(ids: list[int], hparams: Hparams) -> Bundle:
    """Each symbol above its id, in a strip that wraps."""
    symbols, special = TextPreprocessing(hparams).symbols, {" ": "␣", "~": "EOS", "_": "PAD"}
    names = {id: special.get(symbols[id]) or j2hcj(symbols[id]) for id in ids}
    style = "display:inline-block;min-width:2em;margin:1px;text-align:center;background:#88888822"
    cells = "".join(f'<span style="{style}">{escape(names[id])}<br><small>{id}</small></span>' for id in ids)
    return {"text/html": f"<div>{cells}</div>", "text/plain": f"{' '.join(names[id] for id in ids)}\n{ids}"}


def _choice(description: str, value: int, options: Iterable[int]) -> SelectionSlider:
    stops = sorted({value, *options})
    return SelectionSlider(options=stops, value=value, description=description, continuous_update=False)


def _text_box(description: str, text: str, as_you_type: bool) -> Text:
    check_text(text)
    return Text(text, description=description, continuous_update=as_you_type)


def _checked_clip(audio: Any, hparams: Hparams) -> Tensor:
    samples = as_samples(audio)
    if (seconds := len(samples) / hparams.sample_rate) > MAX_SECONDS:
        raise InputError(f"the clip lasts {seconds:,.1f} s, and the limit is {MAX_SECONDS} s; pass a slice")
    check_speech(samples, hparams.sample_rate, hparams, "the clip")
    return torch.tensor(samples)


def _check_sliders(samples: int, n_fft: int, window: int, hop: int, mels: int, iterations: int) -> None:
    if hop >= window:
        raise InputError(
            f"The hop ({hop}) must be shorter than the window ({window}), "
            "or the sound between the windows is lost. Shorten the hop."
        )
    if mels >= (bins := n_fft // 2 + 1):
        raise InputError(f"This window gives only {bins} bins. Use fewer mel bands than that.")
    if samples / hop * n_fft * iterations > _MAX_SAMPLES_TRANSFORMED:
        raise InputError("That would take too long. Lengthen the hop, or use fewer iterations.")


def _check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters, and this box takes {MAX_CHARACTERS}")
