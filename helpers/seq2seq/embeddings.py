"""The lookup table at a model's input, and the output layer that can share it."""

from torch import Tensor, nn

from helpers.errors import InputError


class TokenEmbedding(nn.Embedding):
    """A table whose rows suit both ends of a model: (...) ids -> (..., size).

    Rows start with length about 1, which is right for an output layer. Lookups are scaled up
    so that each element is about 1, which is right for an input.
    """

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=self.embedding_dim**-0.5)

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids) * self.embedding_dim**0.5


def output_layer(embedding: nn.Embedding, tie: bool) -> nn.Linear:
    """The layer from a decoder's vector to one score for each token. If tied, its weight is the table."""
    layer = nn.Linear(embedding.embedding_dim, embedding.num_embeddings)
    if tie:
        layer.weight = embedding.weight
    else:
        nn.init.normal_(layer.weight, std=embedding.embedding_dim**-0.5)
    return layer


def check_even(name: str, size: int) -> None:
    if size % 2:
        raise InputError(f"{name} must be even, not {size}")
