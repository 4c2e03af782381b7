"""A duration model, after FastPitch (Łańcucki, 2021): predict durations, F0 and energy, then all frames.

It differs in three ways. Convolutions take the place of Transformers, since minutes of speech are too few
for those. It learns its own alignment. And it predicts a spectral envelope, over which a formula lays the
harmonics.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from helpers.batch import Batch
from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.acoustic import AcousticModel, Criterion, Generated, specs_of
from helpers.models.duration.aligner import Aligner
from helpers.models.duration.classifier import PhonemeClassifier
from helpers.models.duration.loss import DurationLoss, DurationOutput
from helpers.models.duration.parts import FrameDecoder, PhonemeEncoder
from helpers.models.duration.phonemes import Phonemes, PhonemeTable
from helpers.models.duration.prosody import PROSODY_SIZE, ProsodyPredictor, frame_energy, scale_variance
from helpers.models.duration.sizes import PRESETS, DurationSizes
from helpers.models.duration.source_filter import Frames, SourceFilter
from helpers.models.duration.states import (
    STATES,
    frame_labels,
    round_durations,
    state_masks,
    state_symbols,
    symbol_path,
)
from helpers.models.f0 import track_f0
from helpers.models.presets import preset_sizes
from helpers.models.speakers import Speaker, speaker_embedding
from helpers.text.preprocessing import TextPreprocessing
from helpers.training.muon import Muon

LEARNING_RATE, WEIGHT_DECAY = 5e-3, 0.1  # the decay is strong, since a run sees each clip many times


class SpeakerShifts(NamedTuple):
    """What tells one speaker from another. With a single speaker, all are 0."""

    timbre: Tensor | float = 0  # added to each state's vector
    tempo: Tensor | float = 0  # added to the log durations
    prosody: Tensor | float = 0  # added to the prosody predictor's input


class DurationModel(AcousticModel):
    """An aligner, a text encoder with a duration predictor, and a parallel decoder."""

    presets = PRESETS
    # Trimming at 30 dB cuts into a soft first consonant, which would teach the model a wrong ㅅ or ㅎ.
    default_hparams = Hparams(pronounce=True, trim_db=40)
    adjustable = True

    def __init__(
        self,
        hparams: Hparams | None = None,
        preset: str | DurationSizes = "natural",
        *,
        encoder: nn.Module | None = None,
        decoder: nn.Module | None = None,
    ) -> None:
        super().__init__(hparams := hparams or self.default_hparams)
        self.sizes = sizes = preset_sizes(preset, PRESETS)
        self.table = table = PhonemeTable(TextPreprocessing(hparams).language)
        self.aligner = Aligner(table.rows.size(1))  # only for training, as is the classifier
        self.phoneme_classifier = PhonemeClassifier(len(table.names))
        self.encoder = PhonemeEncoder(sizes, table) if encoder is None else encoder
        self.decoder = FrameDecoder(hparams, sizes) if decoder is None else decoder
        self.prosody = ProsodyPredictor(hparams, sizes, table) if sizes.prosody_layers else None
        self.source_filter = SourceFilter(hparams, glides=self.prosody is not None)
        speaker_size = sizes.decoder + STATES + (PROSODY_SIZE if self.prosody else 0)
        self.speaker_embedding = speaker_embedding(hparams.speakers, speaker_size)
        if self.prosody:
            self.longest_sentence = 300  # intonation runs through the whole sentence
        else:
            self.default_vocoder = "griffin-lim"

    def forward(
        self,
        texts: Tensor,
        text_lengths: Tensor,
        mels: Tensor,
        mel_lengths: Tensor,
        specs: Tensor,
        speakers: Sequence[Speaker] | None = None,
        precomputed: dict[str, Tensor] | None = None,
    ) -> DurationOutput:
        """Training, by teacher forcing: durations, F0 and energy are the recording's."""
        with torch.autocast(mels.device.type, enabled=False):  # both compare sums that differ very little
            targets = precomputed or self.analyse(texts, text_lengths, specs, mel_lengths)
            phonemes = Phonemes.among(targets)
            durations, alignment_cost = self.aligner(phonemes, mels, mel_lengths)
        log_f0, energy, length = targets["log_f0"], frame_energy(mels, self.hparams), mels.size(1)

        speaker = self.speaker_shifts(speakers, phonemes)
        states, log_durations = self.encode(phonemes, speaker)
        if self.prosody:
            prosody = self.prosody(phonemes, durations, length, speaker.prosody)
            condition = self.prosody.embed(log_f0, energy, length_mask(mel_lengths, length))
            frames = self.decoder(states, durations, length, condition)._replace(log_f0=prosody.log_f0)
        else:
            prosody, frames = None, self.decoder(states, durations, length)
        predicted = self.source_filter.mels(frames, targets["excitation"])

        return DurationOutput(
            mels=predicted,
            alignment_cost=alignment_cost,
            log_durations=log_durations,
            durations=durations,
            state_mask=state_masks(phonemes).allowed,
            log_f0=frames.log_f0,
            prosody=prosody,
            true_log_f0=log_f0,
            true_voicing=targets["voicing"],
            true_energy=energy,
            labels=frame_labels(phonemes, durations, length, len(self.table.names)),
            logits_of_recording=self.phoneme_classifier(mels, mel_lengths),
            logits_of_prediction=self.phoneme_classifier.frozen(predicted, mel_lengths),
        )

    def predict(
        self, phonemes: Phonemes, speed: Any = 1.0, speakers: Sequence[Speaker] | Tensor | None = None
    ) -> tuple[Frames, Tensor]:
        """Inference: each frame's envelope, voicing and F0, and each state's duration. It can be traced."""
        speaker = self.speaker_shifts(speakers, phonemes)
        states, log_durations = self.encode(phonemes, speaker)
        durations = round_durations(log_durations.exp(), phonemes, speed, self.hparams.frames_per_second)
        length: Any = durations.sum(dim=1).max()
        length = length if torch.jit.is_tracing() else int(length)  # a trace would keep an int for good
        if not self.prosody:
            return self.decoder(states, durations, length), durations

        mask = length_mask(durations.sum(dim=1), length)
        prosody = self.prosody(phonemes, durations, length, speaker.prosody)
        frames = self.decoder(
            states, durations, length, self.prosody.embed(prosody.log_f0, prosody.energy, mask)
        )
        # Only the excitation gets the scaled contour. Given it, the decoder would bend the phonemes to match.
        frames = frames._replace(log_f0=scale_variance(prosody, mask))
        return self.source_filter.sharpen(frames, mask), durations

    @torch.no_grad()
    def generate(
        self,
        texts: Tensor,
        text_lengths: Tensor,
        speed: float = 1.0,
        pitch: float = 0.0,
        speakers: Sequence[Speaker] | None = None,
    ) -> Generated:
        """Speak at `speed`, and `pitch` semitones higher."""
        phonemes = self.table(texts, text_lengths)
        frames, durations = self.predict(phonemes, speed, speakers)
        frames = frames._replace(log_f0=frames.log_f0 + pitch / 12)
        lengths = durations.sum(dim=1)
        mels, specs = self.source_filter(frames, lengths)
        path = symbol_path(phonemes, durations, mels.size(1), texts.size(1))
        return Generated(
            mels, specs, lengths, torch.ones_like(lengths, dtype=torch.bool), path, frames.log_f0
        )

    def encode(self, phonemes: Phonemes, speaker: SpeakerShifts) -> tuple[Tensor, Tensor]:
        states, log_durations = self.encoder(phonemes)
        return states + speaker.timbre, log_durations + speaker.tempo

    def speaker_shifts(
        self, speakers: Sequence[Speaker] | Tensor | None, phonemes: Phonemes
    ) -> SpeakerShifts:
        if self.speaker_embedding is None:
            return SpeakerShifts()
        vector, size = self.speaker_embedding(speakers), self.sizes.decoder
        tempo = vector[:, 0, size : size + STATES].repeat(1, phonemes.features.size(1))
        return SpeakerShifts(vector[:, :, :size], tempo, vector[:, :, size + STATES :])

    @torch.no_grad()
    def align(self, texts: Tensor, text_lengths: Tensor, mels: Tensor, mel_lengths: Tensor) -> Tensor:
        """The frames that each symbol takes in a recording: (batch, symbols). A pause goes to its space."""
        phonemes = self.table(texts, text_lengths)
        durations, _ = self.aligner(phonemes, mels, mel_lengths)
        return torch.zeros_like(texts).scatter_add(1, state_symbols(phonemes), durations)

    def analyse(
        self, texts: Tensor, text_lengths: Tensor, specs: Tensor, lengths: Tensor
    ) -> dict[str, Tensor]:
        """What training needs of a batch that no weight changes: its phonemes, F0 and excitation."""
        log_f0, voicing = specs.new_zeros(2, *specs.shape[:2])
        for row, frames in enumerate(lengths.tolist()):  # alone, or padding would draw a contour's end aside
            log_f0[row, :frames], voicing[row, :frames] = track_f0(specs[None, row, :frames], self.hparams)
        excitation = self.source_filter.mel_excitation(log_f0, lengths)
        phonemes = self.table(texts, text_lengths)
        return phonemes._asdict() | {"log_f0": log_f0, "voicing": voicing, "excitation": excitation}

    def precompute(self, batch: Batch) -> dict[str, Tensor]:
        return self.analyse(batch.texts, batch.text_lengths, specs_of(batch), batch.mel_lengths)

    def teacher_forced(self, batch: Batch) -> DurationOutput:
        inputs = batch.texts, batch.text_lengths, batch.mels, batch.mel_lengths, specs_of(batch)
        return self(*inputs, batch.speakers, batch.precomputed)

    def loss(self, batch: Batch, criterion: Criterion | None = None) -> Tensor:
        return (criterion or DurationLoss())(self.teacher_forced(batch), batch)

    def loss_counts(self, batch: Batch) -> dict[str, int]:
        known = batch.precomputed
        phonemes = Phonemes.among(known) if known else self.table(batch.texts, batch.text_lengths)
        return super().loss_counts(batch) | {"states": int(state_masks(phonemes).allowed.sum())}

    def configure_optimizer(self, fine_tuning: bool = False) -> torch.optim.Optimizer:
        return Muon(self, self.hparams.learning_rate or LEARNING_RATE, WEIGHT_DECAY)
