"""The frame that every text-to-text model of the course fits into."""

from typing import Any, NamedTuple

from torch import Tensor, nn


class Memory(NamedTuple):
    """What an encoder hands to a decoder."""

    values: Tensor  # (batch, source, size): one vector for each source position
    mask: Tensor  # (batch, source): True at real positions


class EncoderDecoder(nn.Module):
    """Joins any two modules that are called like this:

        memory = encoder(sources, lengths)
        logits, state = decoder(tokens, memory, state)

    `state` is None at first, and afterwards whatever the decoder needs in order to carry on.
    Memory and state may be tensors, or tuples or dicts of them.
    For modules that are called in another way, subclass this and override `encode` and `decode`.
    """

    def __init__(self, encoder: nn.Module, decoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder
        self.decoder = decoder

    def encode(self, sources: Tensor, lengths: Tensor) -> Any:
        """Read (batch, source) ids into a memory."""
        return self.encoder(sources, lengths)

    def decode(self, tokens: Tensor, memory: Any, state: Any = None) -> tuple[Tensor, Any]:
        """Score what follows each of (batch, steps) tokens: (batch, steps, vocabulary), and a new state."""
        return self.decoder(tokens, memory, state)

    def forward(self, sources: Tensor, lengths: Tensor, decoder_inputs: Tensor) -> Tensor:
        """Teacher forcing: logits for every position of a known target at once."""
        logits, _ = self.decode(decoder_inputs, self.encode(sources, lengths))
        return logits
