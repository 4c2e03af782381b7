"""One model, several voices: a learned vector for each speaker, which can also be mixed."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from helpers.errors import InputError
from helpers.text_files import check_speaker

Speaker = str | Mapping[str, float]  # a name, or a mix such as {"john": 0.5, "cori": 0.5}


class SpeakerEmbedding(nn.Embedding):
    """Each row's speaker -> (batch, 1, size), to add to that row's vectors. None is the first speaker."""

    def __init__(self, names: Sequence[str], size: int) -> None:
        super().__init__(len(names), size)
        self.names = {name: row for row, name in enumerate(names)}
        nn.init.normal_(self.weight, std=0.3)

    def forward(self, speakers: Sequence[Speaker] | None) -> Tensor:  # type: ignore[override]
        if isinstance(speakers, Tensor):  # rows, as an exported voice is given
            return self.weight[speakers][:, None]
        shares = torch.stack([self.shares(each) for each in speakers or list(self.names)[:1]])
        return (shares.to(self.weight) @ self.weight)[:, None]

    def shares(self, speaker: Speaker) -> Tensor:
        """(speakers,), adding up to 1."""
        shares = torch.zeros(len(self.names))
        for name, share in speaker.items() if isinstance(speaker, Mapping) else [(speaker, 1.0)]:
            row = self.names[check_speaker(name, self.names, "this voice")]
            shares[row] = float(share) if isinstance(share, numbers.Real) else torch.nan
        if not (shares.min() >= 0 and 0 < shares.sum() < torch.inf):
            raise InputError(f"a mix of speakers needs shares of 0 or more, not all 0, and not {speaker!r}")
        return shares / shares.sum()


def speaker_embedding(names: Sequence[str], size: int) -> SpeakerEmbedding | None:
    return SpeakerEmbedding(names, size) if len(names) > 1 else None


def tells_speakers_apart(model: nn.Module) -> bool:
    return getattr(model, "speaker_embedding", None) is not None


def spoken_by(model: nn.Module, speakers: Sequence[Speaker]) -> dict[str, Any]:
    """The argument for `forward` or `generate`. A model with one voice need not take it."""
    return {"speakers": speakers} if tells_speakers_apart(model) else {}
