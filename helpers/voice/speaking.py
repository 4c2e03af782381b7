"""A trained voice: load it, and have it speak."""

import copy
import os
import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from helpers import settings
from helpers.audio.preprocessing import AudioPreprocessing
from helpers.batch import Sample
from helpers.corpus.records import Corpus, Skipped
from helpers.errors import InputError
from helpers.files import PathLike, writing
from helpers.hparams import differences
from helpers.models.acoustic import AcousticModel
from helpers.models.speakers import Speaker
from helpers.models.vocoder.base import GriffinLim
from helpers.text.preprocessing import TextPreprocessing
from helpers.text.speakable import speakable_lines, speakable_sentences
from helpers.training.checkpoints import read_checkpoint
from helpers.training.progress import Metrics, Progress
from helpers.training.strategy.devices import choose_device
from helpers.training.strategy.guards import evaluating
from helpers.voice.building import Model, load_weights, rebuild_model
from helpers.voice.controls import check_controls, check_seed
from helpers.voice.evaluation.diagnosis import diagnose
from helpers.voice.evaluation.intelligibility import check_count, listening_report, open_recognizer
from helpers.voice.evaluation.report import evaluate_model, judges_scores
from helpers.voice.export.card import write_card
from helpers.voice.held_out import HeldOut, find_held_out
from helpers.voice.outputs import CARD, check_export_folder, check_sound_files, open_speech, saving_into
from helpers.voice.reading import numbered_files, read_aloud
from helpers.voice.recipe import IDENTITY_DIGITS, Recipe, weights_fingerprint
from helpers.voice.run_folder import NoRecipe, RunFolder, recipe_of_copy
from helpers.voice.vocoding import VocoderChoice, build_vocoder

MARGIN_SECONDS = 0.15  # of silence around each sentence; a first consonant is hard to hear without it
Source = PathLike | Corpus | None  # the corpus that a voice learned from, for when its cache is gone


class Speech(NamedTuple):
    """One sentence spoken, with all that the model made on the way."""

    text: str  # as the model read it: normalised
    ids: list[int]
    audio: Tensor  # (samples,)
    mel: Tensor  # (frames, n_mels) in dB
    spec: Tensor | None  # (frames, n_bins) in dB, if the model makes one
    attention: Tensor | None  # (steps, symbols), if it has any; a duration model's steps are frames
    stopped: bool  # False if the cap ended the sentence, not the model


class Voice:
    """A Language, an AcousticModel and a Vocoder. `train_voice` and `Voice.load` give one.

    So does `Voice(model)`, for a model that you trained yourself. `evaluate` then needs `held_out` samples.
    """

    def __init__(
        self,
        model: AcousticModel,
        vocoder: VocoderChoice | None = None,
        *,
        held_out: Iterable[Sample] = (),
    ) -> None:
        if not isinstance(model, AcousticModel):
            raise InputError(f"a Voice needs an AcousticModel, not a {type(model).__name__}")
        self.model, self.hparams = model.eval(), model.hparams
        self.vocoder = build_vocoder(vocoder or model.default_vocoder, self.hparams).to(self._device).eval()
        self._audio, self._text = AudioPreprocessing(self.hparams), TextPreprocessing(self.hparams)
        self._held_out, self._progress = list(held_out), Progress()
        self._folder: RunFolder | None = None
        self._recipe: Recipe | None = None
        self._cache: Path | None = None

    def _of_run(
        self, folder: RunFolder, recipe: Recipe, progress: Progress, cache: Path | None = None
    ) -> "Voice":
        self._folder, self._recipe, self._progress, self._cache = folder, recipe, progress, cache
        return self

    @classmethod
    def load(
        cls,
        run: PathLike,
        model: Model | None = None,
        *,
        device: str | torch.device | None = None,
        vocoder: VocoderChoice | None = None,
    ) -> "Voice":
        """The voice in a run folder. For a model of your own, pass its class, or one built the same way."""
        folder = RunFolder(run)
        try:
            saved = folder.read()
        except NoRecipe:
            if not isinstance(model, AcousticModel):  # only a built one knows its settings
                raise
            load_weights(model, read_checkpoint(folder.checkpoint).get("model", {}), folder.checkpoint)
            return cls(model.to(choose_device(device)), vocoder)
        model = rebuild_model(saved, model)
        vocoder = build_vocoder(vocoder or saved.default_vocoder, model.hparams, saved)
        return cls(model.to(choose_device(device)), vocoder)._of_run(folder, saved.recipe, saved.progress)

    @classmethod
    def demo(cls, language: str = "ko") -> "Voice":
        """A small voice that comes with the course, "ko" or "en". It learned from a synthetic corpus."""
        if language not in ("ko", "en"):
            raise InputError(f"there is a demo voice for 'ko' and for 'en', not for {language!r}")
        return cls.load(settings.ORIGINALS / "data" / "voices" / language, device="cpu")

    def with_settings(self, **changes: Any) -> "Voice":
        """The same voice with other settings for speaking, such as Griffin-Lim's or `replacements`."""
        voice = copy.copy(self)
        voice.hparams = hparams = self.hparams.replace(**changes)
        if found := differences(self.hparams, hparams, self.model.bound_settings):
            raise InputError(f"the model was trained with other settings: {'; '.join(found)}")
        voice._audio, voice._text = AudioPreprocessing(hparams), TextPreprocessing(hparams)
        voice.vocoder = GriffinLim(hparams) if type(self.vocoder) is GriffinLim else self.vocoder
        return voice

    def __repr__(self) -> str:
        if self._recipe is None or self._recipe.sizes is None:
            return f"Voice({type(self.model).__name__}{f', step {self.step}' if self.step else ''})"
        return f"Voice({self._recipe.model}, {self._recipe.preset}, step {self.step})"

    @property
    def identity(self) -> str:
        """A short name that no other voice has. It lasts through resuming, saving and exporting."""
        if self._recipe is None:
            return weights_fingerprint(self.model.state_dict())[:IDENTITY_DIGITS]
        return self._recipe.identity

    @property
    def sample_rate(self) -> int:
        """Samples a second in what the voice says."""
        return self.hparams.sample_rate

    @property
    def step(self) -> int:
        """Steps that it has trained for."""
        return self._progress.step

    @property
    def history(self) -> list[Metrics]:
        """One row for each validation during training."""
        return self._progress.history

    @property
    def _device(self) -> torch.device:
        return next(self.model.parameters()).device

    @property
    def adjustable(self) -> bool:
        """Whether `speed` and `pitch` can be set: they can for a duration model."""
        return self.model.adjustable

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

    def save(self, folder: PathLike) -> None:
        """Store the voice with its settings for `Voice.load`, without its training state or any recording."""
        into, recipe = (
            RunFolder(folder),
            recipe_of_copy(self.identity, self.model, self.hparams, self._recipe),
        )
        with saving_into(into, self.identity, self.model):
            into.write_copy(recipe, self.model, self.vocoder, self._progress)

    def export(self, folder: PathLike, *, corpus: Source = None, cache: PathLike | None = None) -> Path:
        """Write voice.onnx, its JSON and a model card, for Piper. Returns the path of the first."""
        from helpers.voice.export import piper  # ONNX is slow to import

        piper.check_exportable(self.model, self.vocoder)
        check_export_folder(folder := Path(folder).expanduser(), self.identity, self.model)
        if self.hparams.replacements:
            warnings.warn(
                "Piper reads the text itself, so the voice's replacements stay behind", stacklevel=2
            )
        try:
            scores = judges_scores(self.say, self.model, self._find_held_out(corpus, cache), self.sample_rate)
        except InputError:
            if corpus is not None or cache is not None:
                raise
            scores = {}  # a voice that was shared can be exported without its clips
        with writing(folder):
            path = piper.write_voice(folder, self.model, self.vocoder, MARGIN_SECONDS, self.identity)
            write_card(folder / CARD, self.hparams, self._recipe, scores)
        return path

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

    def held_out(self, *, corpus: Source = None, cache: PathLike | None = None) -> list[Sample]:
        """The clips that were kept out of training: from the feature cache, or else from `corpus`."""
        return self._find_held_out(corpus, cache).samples

    def recordings(self, *, corpus: Source = None, cache: PathLike | None = None) -> list[tuple[str, Tensor]]:
        """The text and sound of up to 20 of those, if their files can be found."""
        return self._find_held_out(corpus, cache).recordings

    def evaluate(
        self,
        sentences: PathLike | Iterable[str] | None = None,
        *,
        asr: PathLike | None = None,
        corpus: Source = None,
        cache: PathLike | None = None,
    ) -> dict[str, Any]:
        """Free-running scores on the held-out clips, with controls, a diagnosis and two judges' opinions.

        Given `sentences` (a file or a list), Whisper also listens to the voice read them. `asr` names another
        Whisper model, on the hub or in a folder; given alone, it listens to the held-out sentences.
        """
        lines = None if sentences is None else list(speakable_lines(sentences, self._text).values())
        check_count(lines or [])
        samples, recordings = held_out = self._find_held_out(corpus, cache)
        report: dict[str, Any] = {"step": self.step, **evaluate_model(self.model, samples)}
        report |= {"diagnosis": self._diagnose(report), "cer": None}
        report |= judges_scores(self.say, self.model, held_out, self.sample_rate)
        synthetic = self._recipe is not None and self._recipe.synthetic
        if (lines or asr) and (recognizer := open_recognizer(asr, synthetic, self._device, self.hparams)):
            lines = lines or [sample.transcript for sample in samples]
            report |= listening_report(recognizer, self.say, lines, recordings, self.vocoder, self.hparams)
        return report

    def diagnose(self) -> list[str]:
        """What, if anything, was wrong at the last validation, and the likely causes."""
        return self._diagnose(
            self.history[-1] if self.history else evaluate_model(self.model, self.held_out())
        )

    def _find_held_out(self, corpus: Source, cache: PathLike | None) -> HeldOut:
        if self._folder and self._recipe:
            return find_held_out(self._folder, self._recipe, corpus, cache or self._cache)
        if len(self._held_out) < 2:
            raise InputError(
                "this voice needs two or more held-out clips: give Voice(model, held_out=dataset)"
            )
        return HeldOut(self._held_out, [])

    def _diagnose(self, scores: dict[str, Any]) -> list[str]:
        return diagnose(scores, self.hparams, self._recipe.speech_minutes if self._recipe else None)
