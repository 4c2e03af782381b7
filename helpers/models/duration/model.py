"""A duration model: decide how long each phoneme lasts, then draw every frame at once."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from helpers.batch import Batch
from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.acoustic import AcousticModel, Criterion, Generated, specs_of
from helpers.models.duration import prosody
from helpers.models.duration.aligner import STATES, Aligner, pauses
from helpers.models.duration.classifier import PhonemeClassifier, frame_phonemes
from helpers.models.duration.harmonics import PitchTracker
from helpers.models.duration.loss import DurationLoss, DurationOutput
from helpers.models.duration.monotonic import state_of_frames
from helpers.models.duration.parts import FrameDecoder, PhonemeEncoder
from helpers.models.duration.phonemes import Phonemes, PhonemeTable
from helpers.models.duration.sizes import PRESETS, DurationSizes
from helpers.models.duration.source_filter import Frames, SourceFilter
from helpers.models.pitch import buzz_spectrogram, track_pitch
from helpers.models.presets import preset_sizes
from helpers.models.speakers import Speaker, speaker_embedding, spoken_by
from helpers.text.preprocessing import TextPreprocessing
from helpers.training.muon import Muon
from helpers.training.weighting import share

SHORTEST_PAUSE = 0.05  # seconds; a shorter one would sound like a stop consonant
LONGEST_STATE = 1.0  # seconds, so that even an untrained model ends


class DurationModel(AcousticModel):
    """An aligner, a text encoder with a duration predictor, and a parallel decoder."""

    presets, default_preset = PRESETS, "natural"  # the default is train_voice's
    # Trimming at 30 dB cuts into a soft first consonant, which would teach the model a wrong ㅅ or ㅎ.
    default_hparams = Hparams(pronounce=True, trim_db=40)
    adjustable = True

    def __init__(
        self,
        hparams: Hparams | None = None,
        preset: str | DurationSizes = "small",
        *,
        encoder: nn.Module | None = None,
        decoder: nn.Module | None = None,
    ) -> None:
        super().__init__(hparams := hparams or self.default_hparams)
        self.sizes = sizes = preset_sizes(preset, PRESETS)
        self.table = table = PhonemeTable(TextPreprocessing(hparams).language)
        # These three are used only to train. Stored voices know the classifier as "ear".
        self.aligner, self.tracker = Aligner(table.rows.size(1)), PitchTracker(hparams)
        self.ear = PhonemeClassifier(len(table.names))
        self.encoder = PhonemeEncoder(sizes, table) if encoder is None else encoder
        self.decoder = FrameDecoder(hparams, sizes) if decoder is None else decoder
        self.source_filter = SourceFilter(hparams, self.tracker.pitches)
        self.prosody = prosody.Prosody(hparams, sizes, table) if sizes.prosody_layers else None
        self.speaker_embedding = speaker_embedding(
            hparams.speakers, sizes.decoder + STATES + (prosody.SIZE if self.prosody else 0)
        )
        if self.prosody:
            self.longest_sentence = 300  # a tune runs through the whole sentence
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
    ) -> DurationOutput:
        """Training: the recording says how long each phoneme lasts and what its pitch is."""
        phonemes = self.table(texts, text_lengths)
        with torch.autocast(mels.device.type, enabled=False):  # both compare sums that differ very little
            durations, alignment_cost = self.aligner(phonemes, mels, mel_lengths)
            true_pitch, voiced = self.track(specs, mel_lengths)
            combs = self.combs(true_pitch, mel_lengths)
        states, log_durations = self._encode(phonemes, speakers)
        frames = self._decode(phonemes, states, durations, speakers, recording=(mels, true_pitch))
        predicted = self.source_filter.mels(frames._replace(pitch=true_pitch), combs)
        return DurationOutput(
            mels=predicted,
            alignment_cost=alignment_cost,
            log_durations=log_durations,
            durations=durations,
            is_state=pauses(phonemes)[1],
            pitch=frames.pitch,
            true_pitch=true_pitch,
            voiced=voiced,
            phonemes=frame_phonemes(phonemes, durations, mels.size(1), len(self.table.names)),
            heard_in_recording=self.ear(mels, mel_lengths),
            heard_in_voice=self.ear.judge(predicted, mel_lengths),
        )

    @torch.no_grad()
    def generate(
        self,
        texts: Tensor,
        text_lengths: Tensor,
        speed: float = 1.0,
        pitch: float = 0.0,
        speakers: Sequence[Speaker] | None = None,
    ) -> Generated:
        """Speaking: durations and pitch are the model's own, at `speed` and `pitch` semitones higher."""
        phonemes = self.table(texts, text_lengths)
        states, log_durations = self._encode(phonemes, speakers)
        durations = self.whole_frames(log_durations.exp(), phonemes, speed)
        lengths = durations.sum(dim=1)
        frames = self._decode(phonemes, states, durations, speakers)
        frames = frames._replace(pitch=frames.pitch + pitch / 12)
        mels, specs = self.source_filter(frames, self.combs(frames.pitch, lengths))
        path = symbol_path(phonemes, durations, mels.size(1), texts.size(1))
        return Generated(mels, specs, lengths, torch.ones_like(lengths, dtype=torch.bool), path)

    @torch.no_grad()
    def align(self, texts: Tensor, text_lengths: Tensor, mels: Tensor, mel_lengths: Tensor) -> Tensor:
        """The frames that each symbol takes in a recording: (batch, symbols). A pause goes to its space."""
        phonemes = self.table(texts, text_lengths)
        durations, _ = self.aligner(phonemes, mels, mel_lengths)
        return torch.zeros_like(texts).scatter_add(1, state_symbols(phonemes), durations)

    def loss(self, batch: Batch, criterion: Criterion | None = None) -> Tensor:
        return self.loss_and_mels(batch, criterion)[0]

    def loss_and_mels(self, batch: Batch, criterion: Criterion | None = None) -> tuple[Tensor, Tensor]:
        output = self(
            batch.texts,
            batch.text_lengths,
            batch.mels,
            batch.mel_lengths,
            specs_of(batch),
            **spoken_by(self, batch.speakers),
        )
        loss, frames = (criterion or DurationLoss())(output, batch), batch.mels.size(1)
        if self.prosody:
            phonemes = self.table(batch.texts, batch.text_lengths)
            curves = self.prosody(phonemes, output.durations, frames, self._manner(batch.speakers))
            energy = prosody.energy_of(batch.mels, self.hparams)
            error = prosody.prosody_error(curves, output.true_pitch, output.voiced, energy)
            loss = loss + share("frames") * error[length_mask(batch.mel_lengths, frames)].mean()
        return loss, output.mels

    def track(self, specs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """A recording's pitch, and how voiced it is: as one curve with prosody, else frame by frame."""
        if not self.prosody:
            return self.tracker(specs, lengths)
        return track_pitch(specs * length_mask(lengths, specs.size(1))[:, :, None], self.hparams)

    def combs(self, pitch: Tensor, lengths: Tensor) -> Tensor | None:
        return buzz_spectrogram(pitch, lengths, self.hparams) if self.prosody else None

    def loss_counts(self, batch: Batch) -> dict[str, int]:
        _, is_state = pauses(self.table(batch.texts, batch.text_lengths))
        return super().loss_counts(batch) | {"states": int(is_state.sum())}

    def configure_optimizer(self, fine_tuning: bool = False) -> torch.optim.Optimizer:
        return Muon(self, self.hparams.learning_rate or 5e-3, weight_decay=0.1)

    def _encode(self, phonemes: Phonemes, speakers: Sequence[Speaker] | None) -> tuple[Tensor, Tensor]:
        """With several speakers, each shifts the states' vectors, and has a tempo of their own."""
        states, log_durations = self.encoder(phonemes)
        if self.speaker_embedding is None:
            return states, log_durations
        vector, size = self.speaker_embedding(speakers), self.sizes.decoder
        sound, tempo = vector[:, :, :size], vector[:, :, size : size + STATES]
        return states + sound, log_durations + tempo[:, 0].repeat(1, states.size(1) // STATES)

    def _manner(self, speakers: Sequence[Speaker] | None) -> Tensor | float:
        if self.speaker_embedding is None:
            return 0
        return 3 * self.speaker_embedding(speakers)[:, :, -prosody.SIZE :]

    def _decode(
        self,
        phonemes: Phonemes,
        states: Tensor,
        durations: Tensor,
        speakers: Sequence[Speaker] | None,
        recording: tuple[Tensor, Tensor] | None = None,
    ) -> Frames:
        """With prosody, the decoder hears a pitch and an energy: the `recording`'s, or predicted ones."""
        size: Any = recording[0].size(1) if recording else durations.sum(dim=1).max()
        size = size if torch.jit.is_tracing() else int(size)  # a trace would keep an int for good
        if not self.prosody:
            return self.decoder(states, durations, size)
        real = length_mask(durations.sum(dim=1), size)
        curves = self.prosody(phonemes, durations, size, self._manner(speakers))
        if recording:
            heard = self.prosody.heard(recording[1], prosody.energy_of(recording[0], self.hparams), real)
            return self.decoder(states, durations, size, heard)._replace(pitch=curves.pitch)
        # Only the buzz follows the widened tune. Told of it, the decoder would bend the phonemes to match.
        frames = self.decoder(states, durations, size, self.prosody.heard(curves.pitch, curves.energy, real))
        return self.source_filter.sharpen(frames._replace(pitch=prosody.enliven(curves, real)), real)

    def whole_frames(self, durations: Tensor, sounds: Phonemes, speed: float) -> Tensor:
        """Round (batch, states) durations. No phoneme is left without a frame, so none can be skipped."""
        pause, allowed = pauses(sounds)
        rate = self.hparams.frames_per_second
        durations = durations.nan_to_num().clamp(max=LONGEST_STATE * rate)
        durations = durations * (allowed & (~pause | (durations > SHORTEST_PAUSE * rate))) / speed
        middle = torch.arange(durations.size(1), device=durations.device) % STATES == 1
        durations = durations.clamp(min=(allowed & middle) * 1.001)
        # Rounding the ends keeps errors from adding up. The sum is the CPU's, since MPS has no float64.
        ends = durations.cpu().double().cumsum(dim=1).round().long().to(durations.device)
        return ends.diff(prepend=torch.zeros_like(ends[:, :1]))


def state_symbols(phonemes: Phonemes) -> Tensor:
    """(batch, states): where in the text each state belongs. A pause belongs to what follows its letter."""
    pause, allowed = pauses(phonemes)
    return phonemes.symbols.repeat_interleave(STATES, dim=1) + (pause & allowed)


def symbol_path(phonemes: Phonemes, durations: Tensor, frames: int, symbols: int) -> Tensor:
    """The alignment in the form of Tacotron's attention, all ones and zeros: (batch, frames, symbols)."""
    path = state_symbols(phonemes).gather(1, state_of_frames(durations, frames))
    return nn.functional.one_hot(path, symbols).float()
