"""Tacotron's three parts: text encoder, mel decoder and post-net."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.cpu_kernels import GRU
from helpers.models.tacotron.attention import AdditiveAttention
from helpers.models.tacotron.cbhg import CBHG, Prenet
from helpers.models.tacotron.sizes import TacotronSizes
from helpers.seq2seq.encoder_decoder import Memory
from helpers.special_tokens import PAD_ID


class TacotronOutput(NamedTuple):
    mels: Tensor  # (batch, frames, n_mels), normalised
    specs: Tensor | None  # (batch, frames, n_bins), normalised; None if the post-net was left out
    stop_logits: Tensor  # (batch, steps)
    attention: Tensor  # (batch, steps, symbols)


class Scale(NamedTuple):
    """Normalised frames lie around 0.5, give or take 0.25. Layers learn faster around 0, give or take 1."""

    top: float  # max_abs_value

    def inward(self, frames: Tensor) -> Tensor:
        return (frames - self.top / 2) / (self.top / 4)

    def outward(self, values: Tensor) -> Tensor:
        return (values * (self.top / 4)).add_(self.top / 2)


class TextEncoder(nn.Module):
    """(batch, symbols) ids -> a Memory of (batch, symbols, 2 * sizes.encoder)."""

    def __init__(self, sizes: TacotronSizes, symbols: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, sizes.embedding, padding_idx=PAD_ID)
        self.prenet = Prenet(sizes.embedding, sizes.encoder, sizes.encoder_dropout)
        self.cbhg = CBHG(sizes.encoder, sizes.encoder, sizes.encoder_widths, sizes.encoder, sizes.highways)

    def forward(self, texts: Tensor, lengths: Tensor) -> Memory:
        values = self.cbhg(self.prenet(self.embedding(texts)), lengths)
        return Memory(values, length_mask(lengths, texts.size(1)))


class AttentionState(NamedTuple):
    """What the attention RNN carries from one step to the next."""

    keys: Tensor  # (batch, symbols, attention size): the memory as attention sees it
    hidden: Tensor  # (batch, size)
    context: Tensor  # (batch, memory size): what the last step read
    weights: Tensor  # (batch, symbols): where it read
    total: Tensor  # (batch, symbols): the sum of all weights so far


class AttentionRNN(nn.Module):
    """Walks along the text. It needs a Python loop, since what it reads is its next step's input."""

    def __init__(self, input_size: int, memory_size: int, size: int, attention: AdditiveAttention) -> None:
        super().__init__()
        self.cell = nn.GRUCell(input_size + memory_size, size)
        self.attention = attention

    def forward(
        self, inputs: Tensor, memory: Memory, state: AttentionState | None = None
    ) -> tuple[Tensor, Tensor, AttentionState]:
        """(batch, steps, input_size) -> hidden states joined to contexts, the weights, the last state."""
        keys, hidden, context, weights, total = self.first_state(memory) if state is None else state
        outputs, alignment = [], []
        for step_input in inputs.unbind(dim=1):
            hidden = self.cell(torch.cat([step_input, context], dim=1), hidden)
            weights = self.attention(hidden, keys, memory.mask, weights, total)
            context = torch.bmm(weights[:, None], memory.values).squeeze(1)
            total = total + weights
            outputs.append(torch.cat([hidden, context], dim=1))
            alignment.append(weights)
        state = AttentionState(keys, hidden, context, weights, total)
        return torch.stack(outputs, dim=1), torch.stack(alignment, dim=1), state

    def first_state(self, memory: Memory) -> AttentionState:
        batch, symbols, memory_size = memory.values.shape
        zeros = memory.values.new_zeros
        keys, nowhere = self.attention.keys(memory.values), zeros(batch, symbols)
        return AttentionState(
            keys, zeros(batch, self.cell.hidden_size), zeros(batch, memory_size), nowhere, nowhere
        )


class DecoderOutput(NamedTuple):
    mels: Tensor  # (batch, steps * r, n_mels)
    stop_logits: Tensor  # (batch, steps): above 0 means "this step is the last"
    attention: Tensor  # (batch, steps, symbols)


DecoderState = tuple[AttentionState | None, tuple[Tensor | None, ...]]


class MelDecoder(nn.Module):
    """From the last frame of each step to the r frames of the next, and whether to stop there."""

    def __init__(self, hparams: Hparams, sizes: TacotronSizes, attention: AdditiveAttention) -> None:
        super().__init__()
        self.n_mels, self.scale = hparams.n_mels, Scale(hparams.max_abs_value)
        self.prenet = Prenet(hparams.n_mels, sizes.prenet, sizes.decoder_dropout)
        self.attention_rnn = AttentionRNN(sizes.prenet, sizes.memory, sizes.decoder, attention)
        self.project = nn.Linear(sizes.decoder + sizes.memory, sizes.decoder)
        self.grus = nn.ModuleList(GRU(sizes.decoder, sizes.decoder) for _ in range(2))
        self.to_frames = nn.Linear(sizes.decoder, hparams.reduction_factor * hparams.n_mels)
        self.to_stop = nn.Linear(sizes.decoder, 1)

    def forward(
        self, last_frames: Tensor, memory: Memory, state: DecoderState | None = None
    ) -> tuple[DecoderOutput, DecoderState]:
        """Take (batch, steps, n_mels) frames: all steps at once in training, one at a time to speak."""
        attention_state, hiddens = (None, (None, None)) if state is None else state
        inputs = self.prenet(self.scale.inward(last_frames))
        read, alignment, attention_state = self.attention_rnn(inputs, memory, attention_state)
        vectors, new_hiddens = self.project(read), []
        for gru, hidden in zip(self.grus, hiddens, strict=True):
            change, hidden = gru(vectors, hidden)
            vectors = vectors + change
            new_hiddens.append(hidden)
        mels = self.scale.outward(self.to_frames(vectors)).reshape(len(vectors), -1, self.n_mels)
        output = DecoderOutput(mels, self.to_stop(vectors).squeeze(2), alignment)
        return output, (attention_state, tuple(new_hiddens))


class PostNet(nn.Module):
    """Mel to linear spectrogram, seeing the whole utterance: (batch, frames, n_mels) -> (.., n_bins)."""

    def __init__(self, hparams: Hparams, sizes: TacotronSizes) -> None:
        super().__init__()
        self.scale = Scale(hparams.max_abs_value)
        self.cbhg = CBHG(
            hparams.n_mels, sizes.postnet, sizes.postnet_widths, 2 * sizes.postnet, sizes.highways
        )
        self.to_bins = nn.Linear(2 * sizes.postnet, hparams.n_bins)
        self.shortcut = spread_bands(hparams) if sizes.postnet_shortcut else None

    def forward(self, mels: Tensor, lengths: Tensor) -> Tensor:
        inputs = self.scale.inward(mels)
        specs = self.to_bins(self.cbhg(inputs, lengths))
        return self.scale.outward(specs if self.shortcut is None else specs + self.shortcut(inputs))


def spread_bands(hparams: Hparams) -> nn.Linear:
    """A layer that starts out giving each frequency bin the mean of the mel bands that cover it."""
    filters = AudioPreprocessing(hparams).mel_filters  # (n_bins, n_mels)
    lost_db = -20 * filters.sum(dim=0).mean().log10()  # a band is this much quieter than its bins
    layer = nn.Linear(hparams.n_mels, hparams.n_bins)
    with torch.no_grad():
        layer.weight.copy_(nn.functional.normalize(filters, p=1, dim=1))
        layer.bias.fill_(4 * lost_db / (hparams.ref_level_db - hparams.min_level_db))
    return layer
