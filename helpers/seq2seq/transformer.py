"""A small Transformer (Vaswani et al., 2017), made of PyTorch's layers, for EncoderDecoder."""

import torch
from torch import Tensor, nn

from helpers.errors import InputError
from helpers.masks import length_mask
from helpers.seq2seq.embeddings import check_even, output_layer
from helpers.seq2seq.encoder_decoder import Memory


def add_positions(vectors: Tensor) -> Tensor:
    """Mark each of (batch, time, size) vectors with its position, as sines and cosines of many periods."""
    _, time, size = vectors.shape
    rates = 10_000 ** -(torch.arange(0, size, 2, device=vectors.device) / size)
    angles = torch.arange(time, device=vectors.device)[:, None] * rates
    return vectors + torch.cat([angles.sin(), angles.cos()], dim=1)


class TransformerEncoder(nn.Module):
    """(batch, source) ids -> a Memory as wide as the embedding."""

    def __init__(self, embedding: nn.Embedding, *, layers: int = 2, heads: int = 4, dropout: float = 0.0):
        super().__init__()
        self.embedding = embedding
        self.dropout = nn.Dropout(dropout)
        self.layers = stack(nn.TransformerEncoderLayer, layers, embedding.embedding_dim, heads, dropout)
        self.norm = nn.LayerNorm(embedding.embedding_dim)

    def forward(self, sources: Tensor, lengths: Tensor) -> Memory:
        mask = length_mask(lengths, sources.size(1))
        vectors = self.dropout(add_positions(self.embedding(sources)))
        for layer in self.layers:
            vectors = layer(vectors, src_key_padding_mask=~mask)
        return Memory(self.norm(vectors), mask)


class TransformerDecoder(nn.Module):
    """Scores the next token. Its state is simply the tokens so far, which it reads again at each call."""

    def __init__(
        self,
        embedding: nn.Embedding,
        *,
        layers: int = 2,
        heads: int = 4,
        tie_output: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.embedding = embedding
        self.dropout = nn.Dropout(dropout)
        self.layers = stack(nn.TransformerDecoderLayer, layers, embedding.embedding_dim, heads, dropout)
        self.norm = nn.LayerNorm(embedding.embedding_dim)
        self.output = output_layer(embedding, tie_output)

    def forward(self, tokens: Tensor, memory: Memory, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(batch, steps) ids -> logits (batch, steps, vocabulary), and all tokens so far."""
        so_far = tokens if state is None else torch.cat([state, tokens], dim=1)
        future = torch.ones(so_far.size(1), so_far.size(1), dtype=torch.bool, device=tokens.device).triu(1)
        vectors = self.dropout(add_positions(self.embedding(so_far)))
        for layer in self.layers:
            vectors = layer(vectors, memory.values, tgt_mask=future, memory_key_padding_mask=~memory.mask)
        return self.output(self.norm(vectors[:, -tokens.size(1) :])), so_far


def stack(layer: type[nn.Module], count: int, size: int, heads: int, dropout: float) -> nn.ModuleList:
    """Layers that normalise first, which trains steadily with little warm-up."""
    check_even("the embedding's size", size)
    if size % heads:
        raise InputError(f"the embedding's size ({size}) must be a multiple of heads ({heads})")
    return nn.ModuleList(
        layer(size, heads, 2 * size, dropout, batch_first=True, norm_first=True) for _ in range(count)
    )
