"""GRU and LSTM encoders and decoders, with or without attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from helpers.errors import InputError
from helpers.masks import length_mask
from helpers.seq2seq.embeddings import check_even, output_layer
from helpers.seq2seq.encoder_decoder import Memory
from helpers.tensors import map_tensors


def recurrent_layer(cell: str, input_size: int, hidden_size: int) -> nn.RNNBase:
    if cell not in ("gru", "lstm"):
        raise InputError(f"cell must be 'gru' or 'lstm', not {cell!r}")
    return (nn.GRU if cell == "gru" else nn.LSTM)(input_size, hidden_size, batch_first=True)


class Bidirectional(nn.Module):
    """Reads each sequence both ways: (batch, time, input) -> (batch, time, output), half from each way.

    The backward pass starts at each sequence's own end, so padding never reaches a real position.
    Packed sequences do the same, but their gradient is slow on a CPU.
    """

    def __init__(self, input_size: int, output_size: int, cell: str = "gru") -> None:
        super().__init__()
        check_even("a bidirectional layer's size", output_size)
        self.left_to_right = recurrent_layer(cell, input_size, output_size // 2)
        self.right_to_left = recurrent_layer(cell, input_size, output_size // 2)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        forwards, _ = self.left_to_right(inputs)
        backwards, _ = self.right_to_left(reverse(inputs, lengths))
        return torch.cat([forwards, reverse(backwards, lengths)], dim=2)


def reverse(sequences: Tensor, lengths: Tensor) -> Tensor:
    """Turn the real part of each (batch, time, size) sequence around, leaving its padding at the end."""
    positions = torch.arange(sequences.size(1), device=sequences.device)
    mirrored = (lengths[:, None] - 1 - positions) % sequences.size(1)
    return sequences.gather(1, mirrored[:, :, None].expand_as(sequences))


class RecurrentEncoder(nn.Module):
    """(batch, source) ids -> a Memory of (batch, source, hidden_size)."""

    def __init__(self, embedding: nn.Embedding, hidden_size: int, *, cell: str = "gru", dropout: float = 0.0):
        super().__init__()
        self.embedding = embedding
        self.dropout = nn.Dropout(dropout)
        self.rnn = Bidirectional(embedding.embedding_dim, hidden_size, cell)

    def forward(self, sources: Tensor, lengths: Tensor) -> Memory:
        values = self.rnn(self.dropout(self.embedding(sources)), lengths)
        return Memory(values, length_mask(lengths, sources.size(1)))


class DotAttention(nn.Module):
    """Each query takes an average of the memory, weighted by how well each position matches it."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size, bias=False)

    def forward(self, queries: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """(batch, steps, size) -> contexts (batch, steps, size), weights (batch, steps, source)."""
        scores = self.query(queries) @ memory.values.transpose(1, 2) / queries.size(2) ** 0.5
        weights = scores.masked_fill(~memory.mask[:, None], -torch.inf).softmax(dim=2)
        return weights @ memory.values, weights


class RecurrentState(NamedTuple):
    hidden: Tensor | tuple[Tensor, Tensor]  # (batch, 1, hidden_size); an LSTM has two
    attention: Tensor | None  # (batch, steps, source): where the latest steps looked


class RecurrentDecoder(nn.Module):
    """Scores the next token. Without `attention`, all it knows of the source is its first hidden state."""

    def __init__(
        self,
        embedding: nn.Embedding,
        hidden_size: int,
        *,
        cell: str = "gru",
        attention: nn.Module | None = None,
        tie_output: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.embedding = embedding
        self.dropout = nn.Dropout(dropout)
        self.bridge = nn.Linear(2 * hidden_size, hidden_size)
        self.rnn = recurrent_layer(cell, embedding.embedding_dim, hidden_size)
        self.attention = attention
        self.combine = nn.Linear(hidden_size * (1 if attention is None else 2), embedding.embedding_dim)
        self.output = output_layer(embedding, tie_output)

    def forward(
        self, tokens: Tensor, memory: Memory, state: RecurrentState | None = None
    ) -> tuple[Tensor, RecurrentState]:
        """(batch, steps) ids -> logits (batch, steps, vocabulary), and the state after the last step."""
        hidden = self.first_hidden(memory) if state is None else state.hidden
        outputs, hidden = self.rnn(self.dropout(self.embedding(tokens)), swap_batch(hidden))
        weights = None
        if self.attention is not None:
            contexts, weights = self.attention(outputs, memory)
            outputs = torch.cat([outputs, contexts], dim=2)
        logits = self.output(self.combine(self.dropout(outputs)))
        return logits, RecurrentState(swap_batch(hidden), weights)

    def first_hidden(self, memory: Memory) -> Tensor | tuple[Tensor, Tensor]:
        """The whole source in one vector, made from its two ends, where each direction has read it all."""
        last = memory.values[torch.arange(len(memory.values)), memory.mask.sum(dim=1) - 1]
        summary = self.bridge(torch.cat([memory.values[:, 0], last], dim=1))[:, None]
        return (summary.tanh(), summary) if isinstance(self.rnn, nn.LSTM) else summary.tanh()


def swap_batch(hidden: Tensor | tuple[Tensor, Tensor]) -> Tensor | tuple[Tensor, Tensor]:
    """PyTorch keeps hidden states as (layer, batch, size); a search needs the batch first."""
    return map_tensors(lambda tensor: tensor.transpose(0, 1).contiguous(), hidden)
