"""Audio players for a notebook."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np
from IPython.display import display

from helpers.audio.files import as_samples, resample
from helpers.audio.writing import encode_audio
from helpers.hparams import Hparams
from helpers.show.notebook import DEFAULT_RATE, as_rate
from helpers.show.text import escape

_MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)


def play(audio: Any, sample_rate: int | Hparams = DEFAULT_RATE) -> None:
    """Show a player for one clip, or labelled players for a dict of clips.

    Levels are kept, so a quiet clip sounds quiet; only a clip that exceeds ±1 is turned down.
    """
    display(players_bundle(audio, as_rate(sample_rate)), raw=True)


def players_bundle(audio: Any, sample_rate: int) -> dict[str, str]:
    """What `play` displays, by MIME type."""
    clips = audio if isinstance(audio, Mapping) else {"": audio}
    clips = {label: as_samples(clip) for label, clip in clips.items()}
    players = "".join(
        f'<div style="display:inline-block;margin:0 1em 0.5em 0"><div>{escape(label)}</div>'
        f'<audio controls src="data:audio/mpeg;base64,{_mp3(samples, sample_rate)}"></audio></div>'
        for label, samples in clips.items()
    )
    plain = (f"[audio, {len(clip) / sample_rate:.1f} s] {label}".rstrip() for label, clip in clips.items())
    return {"text/html": players, "text/plain": "\n".join(plain)}


def _mp3(samples: np.ndarray, sample_rate: int) -> str:
    """Base64 MP3, a tenth the size of WAV."""
    rate = next((rate for rate in _MP3_RATES if rate >= sample_rate), _MP3_RATES[-1])
    samples = resample(samples, sample_rate, rate) if len(samples) else np.zeros(1, dtype=np.float32)
    return base64.b64encode(encode_audio(samples, rate, "MP3", compression_level=0.6)).decode("ascii")
