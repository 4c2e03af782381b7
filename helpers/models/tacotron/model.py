"""Tacotron (Wang et al., 2017): text in, spectrogram out."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.batch import Batch
from helpers.errors import InputError
from helpers.hparams import Hparams
from helpers.models.acoustic import AcousticModel, Criterion, Generated
from helpers.models.presets import preset_sizes
from helpers.models.speakers import Speaker, speaker_embedding
from helpers.models.tacotron.attention import AdditiveAttention, LocationAttention
from helpers.models.tacotron.loss import TacotronLoss, forced_counts, forced_errors, forced_loss
from helpers.models.tacotron.parts import MelDecoder, PostNet, TacotronOutput, TextEncoder
from helpers.models.tacotron.sizes import PRESETS, TacotronSizes
from helpers.seq2seq.encoder_decoder import Memory
from helpers.training.muon import Muon

MAX_SECONDS_PER_SYMBOL = 0.2  # more than twice as slow as unhurried speech
SPARE_SECONDS = 1.0
POSTNET_FRAMES = 24  # the crop that the post-net trains on, except in the paper's preset


class Tacotron(AcousticModel):
    """Encoder, attending decoder and post-net. Pass a module of your own to replace any part."""

    presets = PRESETS
    bound_settings = (*AcousticModel.bound_settings, "reduction_factor", "attention")
    learns_attention = True
    default_vocoder = "griffin-lim"  # its post-net makes a linear spectrogram for just that

    def __init__(
        self,
        hparams: Hparams | None = None,
        preset: str | TacotronSizes = "small",
        *,
        encoder: nn.Module | None = None,
        attention: AdditiveAttention | None = None,
        postnet: nn.Module | None = None,
    ) -> None:
        super().__init__(hparams := hparams or self.default_hparams)
        self.sizes = sizes = preset_sizes(preset, PRESETS)
        if attention is None:
            kind = LocationAttention if hparams.attention == "location" else AdditiveAttention
            attention = kind(sizes.decoder, sizes.memory, sizes.attention)
        self.encoder = TextEncoder(sizes, self.n_symbols) if encoder is None else encoder
        self.decoder = MelDecoder(hparams, sizes, attention)
        self.postnet = PostNet(hparams, sizes) if postnet is None else postnet
        self.speaker_embedding = speaker_embedding(hparams.speakers, sizes.memory)

    def forward(
        self,
        texts: Tensor,
        text_lengths: Tensor,
        mels: Tensor,
        mel_lengths: Tensor,
        postnet: bool = True,
        speakers: Sequence[Speaker] | None = None,
    ) -> TacotronOutput:
        """Teacher forcing: each step is given the true last frame of the step before."""
        r = self.hparams.reduction_factor
        check_padded(mels, r)
        last_frames = functional.pad(mels[:, r - 1 : -1 : r], (0, 0, 1, 0))  # a silent frame comes first
        decoded, _ = self.decoder(last_frames, self._memory(texts, text_lengths, speakers))
        specs = self.postnet(decoded.mels, mel_lengths) if postnet else None
        return TacotronOutput(decoded.mels, specs, decoded.stop_logits, decoded.attention)

    @torch.no_grad()
    def generate(
        self, texts: Tensor, text_lengths: Tensor, speakers: Sequence[Speaker] | None = None
    ) -> Generated:
        """Free running: each step is given the model's own last frame, until it stops or hits its cap."""
        memory, state = self._memory(texts, text_lengths, speakers), None
        frame = memory.values.new_zeros(len(texts), 1, self.hparams.n_mels)
        caps = self.max_steps(text_lengths)
        steps, stopped = torch.zeros_like(caps), torch.zeros_like(caps, dtype=torch.bool)
        mels, alignment = [], []
        while (running := ~stopped & (steps < caps)).any():
            decoded, state = self.decoder(frame, memory, state)
            frame = decoded.mels[:, -1:]
            mels.append(decoded.mels)
            alignment.append(decoded.attention)
            steps += running
            stopped |= running & (decoded.stop_logits[:, 0] > 0)
        mel, lengths = torch.cat(mels, dim=1), steps * self.hparams.reduction_factor
        return Generated(mel, self.postnet(mel, lengths), lengths, stopped, torch.cat(alignment, dim=1))

    def _memory(self, texts: Tensor, text_lengths: Tensor, speakers: Sequence[Speaker] | None) -> Memory:
        """The encoder's memory. With several speakers, each of its vectors also says who is speaking."""
        memory = self.encoder(texts, text_lengths)
        if self.speaker_embedding is None:
            return memory
        return memory._replace(values=memory.values + self.speaker_embedding(speakers))

    def max_steps(self, text_lengths: Tensor) -> Tensor:
        """Each sentence's own cap, so that its neighbours in a batch make no difference."""
        seconds = SPARE_SECONDS + MAX_SECONDS_PER_SYMBOL * text_lengths
        return (seconds * self.hparams.frames_per_second / self.hparams.reduction_factor).ceil().long()

    def loss(self, batch: Batch, criterion: Criterion | None = None) -> Tensor:
        criterion = criterion or TacotronLoss(self.hparams.guided_attention)
        return forced_loss(self, batch, criterion, None if self._as_published else POSTNET_FRAMES)

    def loss_counts(self, batch: Batch) -> dict[str, int]:
        return forced_counts(batch, self.hparams.reduction_factor, POSTNET_FRAMES)

    def validation_errors(self, batch: Batch) -> dict[str, Tensor]:
        return forced_errors(self, batch, TacotronLoss(self.hparams.guided_attention))

    def configure_optimizer(self, fine_tuning: bool = False) -> torch.optim.Optimizer:
        if self._as_published:
            return torch.optim.Adam(self.parameters(), self.hparams.learning_rate or 1e-3)
        return Muon(self, self.hparams.learning_rate or (3e-3 if fine_tuning else 5e-3))

    @property
    def _as_published(self) -> bool:
        return self.sizes == PRESETS["paper"]


def check_padded(mels: Tensor, reduction_factor: int) -> None:
    if mels.size(1) % reduction_factor:
        raise InputError(
            f"{mels.size(1)} frames are not a multiple of the model's reduction factor ({reduction_factor}); "
            "give preprocess and Tacotron the same Hparams"
        )
