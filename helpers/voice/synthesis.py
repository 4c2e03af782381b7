"""From text to sound: symbols, then the model's spectrogram, then the vocoder's samples."""

import copy
import os
import warnings
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.corpus.records import Skipped
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import differences
from helpers.models.acoustic import AcousticModel
from helpers.models.speakers import Speaker
from helpers.models.vocoder.base import GriffinLim
from helpers.text.preprocessing import TextPreprocessing
from helpers.text.speakable import speakable_lines, speakable_sentences
from helpers.training.strategy.guards import evaluating
from helpers.voice.controls import check_controls, check_seed
from helpers.voice.outputs import check_sound_files, open_speech
from helpers.voice.reading import numbered_files, read_aloud
from helpers.voice.vocoding import VocoderChoice, build_vocoder

MARGIN_SECONDS = 0.15  # of silence around each sentence; a first consonant is hard to hear without it


class Speech(NamedTuple):
    """One sentence spoken, with all that the model made on the way."""

    text: str  # as the model read it: normalised
    ids: list[int]
    audio: Tensor  # (samples,)
    mel: Tensor  # (frames, n_mels) in dB
    spec: Tensor | None  # (frames, n_bins) in dB, if the model makes one
    attention: Tensor | None  # (steps, symbols), if it has any; a duration model's steps are frames
    stopped: bool  # False if the cap ended the sentence, not the model


class Synthesizer:
    """The part of a Voice that speaks. It knows nothing of the run that trained it."""

    def __init__(self, model: AcousticModel, vocoder: VocoderChoice | None = None) -> None:
        if not isinstance(model, AcousticModel):
            raise InputError(f"a Voice needs an AcousticModel, not a {type(model).__name__}")
        self.model, self.hparams = model.eval(), model.hparams
        self.vocoder = build_vocoder(vocoder or model.default_vocoder, self.hparams).to(self._device).eval()
        self._audio, self._text = AudioPreprocessing(self.hparams), TextPreprocessing(self.hparams)

    def with_settings(self, **changes: Any) -> Self:
        """The same voice with other settings for speaking, such as Griffin-Lim's or `replacements`."""
        voice = copy.copy(self)
        voice.hparams = hparams = self.hparams.replace(**changes)
        if found := differences(self.hparams, hparams, self.model.bound_settings):
            raise InputError(f"the model was trained with other settings: {'; '.join(found)}")
        voice._audio, voice._text = AudioPreprocessing(hparams), TextPreprocessing(hparams)
        voice.vocoder = GriffinLim(hparams) if type(self.vocoder) is GriffinLim else self.vocoder
        return voice

    @property
    def sample_rate(self) -> int:
        """Samples a second in what the voice says."""
        return self.hparams.sample_rate

    @property
    def _device(self) -> torch.device:
        return next(self.model.parameters()).device

    @property
    def adjustable(self) -> bool:
        """Whether `speed` and `pitch` can be set: they can for a duration model."""
        return self.model.adjustable

    def synthesize(
        self,
        sentence: str,
        seed: int = 0,
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        speaker: Speaker | None = None,
    ) -> Speech:
        """One sentence, unsplit. `seed` fixes the noise in the vocoder, and any in the model."""
        controls = check_controls(self.model, speed, pitch, speaker)
        ids = self._text.text_to_sequence(sentence)
        device = self._device
        with evaluating(self.model):
            torch.manual_seed(check_seed(seed))
            spoken = self.model.generate(
                torch.tensor([ids], device=device), torch.tensor([len(ids)], device=device), **controls
            )
            mel = spoken.mels[0].clamp(min=0)
            spec = None if spoken.specs is None else spoken.specs[0].clamp(min=0)
            audio = self.vocoder.render(spoken, seed).cpu().float()
        if not spoken.stopped:
            warnings.warn(f"the decoder hit its cap before it stopped, on {sentence!r}", stacklevel=2)
        return Speech(
            text=self._text.sequence_to_text(ids),
            ids=ids,
            audio=audio,
            mel=self._audio.denormalize(mel.cpu()),
            spec=None if spec is None else self._audio.denormalize(spec.cpu()),
            attention=None if spoken.attention is None else spoken.attention[0].cpu(),
            stopped=bool(spoken.stopped),
        )

    def say(
        self,
        text: str,
        seed: int = 0,
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        out: PathLike | None = None,
        speaker: Speaker | None = None,
    ) -> Tensor:
        """Any text as (samples,) at `sample_rate`, a sentence at a time. With `out`, also saved there.

        A duration model speaks `speed` times as fast, and `pitch` semitones higher.
        `speaker` is one of `hparams.speakers` (the first by default), or a dict of their shares in a mix.
        """
        if out is not None:
            check_sound_files([out := Path(out).expanduser()], self.sample_rate)
        sentences, left_out = speakable_sentences(text, self._text, self.model.longest_sentence)
        for reason in left_out:
            warnings.warn(f"a sentence was left out: {reason}", stacklevel=2)
        spoken = [
            self.synthesize(each, seed, speed=speed, pitch=pitch, speaker=speaker).audio for each in sentences
        ]
        margin = torch.zeros(round(MARGIN_SECONDS / speed * self.sample_rate))
        audio = torch.cat([part for each in spoken for part in (margin, each, margin)])
        if out is not None:
            with open_speech(Path(out), self.sample_rate) as sound:
                sound.write(audio / audio.abs().max().clamp(min=1))  # turned down, where it would clip
        return audio

    def say_file(
        self,
        path: PathLike,
        out_dir: PathLike,
        seed: int = 0,
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        speaker: Speaker | None = None,
    ) -> list[Path]:
        """Speak each line of a text file into 0001.wav, 0002.wav, ... Blank lines are not counted."""
        lines = speakable_lines(path, self._text)
        inputs = [Path(path).expanduser()] if isinstance(path, str | os.PathLike) else []
        files = numbered_files(Path(out_dir).expanduser(), lines, self.sample_rate, inputs)
        for line, file in zip(lines.values(), files, strict=True):
            self.say(line, seed, speed=speed, pitch=pitch, speaker=speaker, out=file)
        return files

    def read(
        self,
        article: PathLike,
        out: PathLike,
        seed: int = 0,
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        speaker: Speaker | None = None,
        progress: bool = True,
    ) -> list[Skipped]:
        """Read a plain text or Markdown file of any length into one sound file. Returns what was left out."""
        check_controls(self.model, speed, pitch, speaker)  # now, or each sentence would be skipped for it
        say = partial(self.say, seed=check_seed(seed), speed=speed, pitch=pitch, speaker=speaker)
        article, out = Path(article).expanduser(), Path(out).expanduser()
        return read_aloud(say, article, out, self.sample_rate, self.model.longest_sentence, progress)
