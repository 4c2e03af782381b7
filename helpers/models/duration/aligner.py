"""Learning where each phoneme lies in a recording, from the recordings and their texts alone."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchaudio.functional import create_dct

from helpers.masks import length_mask
from helpers.models.duration.monotonic import monotonic_alignment, state_of_frames
from helpers.models.duration.phonemes import Phonemes

STATES = 4  # a phoneme's beginning, middle and end, then a pause that may follow a word
CEPSTRA = 13
PAUSE_COST = 0.3  # for each frame, so that a pause has to fit better than the phonemes beside it
PRIOR_STRENGTH = 10.0


class Aligner(nn.Module):
    """A bell curve over frames for each state of each phoneme, and the best path through them.

    It sees no neighbouring phonemes on purpose. Given them, it could learn to run a phoneme late or early.
    """

    def __init__(self, features: int) -> None:
        super().__init__()
        # At zero all phonemes look alike, so the first paths follow the diagonal prior.
        self.curves = nn.Parameter(torch.zeros(2 * features, STATES - 1, 2, 3 * CEPSTRA))

    def forward(self, phonemes: Phonemes, mels: Tensor, mel_lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each state's frames (batch, states), and how badly each frame fits its state (batch, frames)."""
        scores = self.scores(phonemes, outline(mels, mel_lengths))
        states = phonemes.lengths * STATES - 1  # no pause follows the last silence
        with torch.no_grad():
            pause, allowed = pauses(phonemes)
            bias = (-PAUSE_COST * pause).masked_fill(~allowed, -torch.inf)[:, None]
            prior = diagonal_prior(mel_lengths, states, scores.shape[1:])
            durations = monotonic_alignment(scores + bias + prior, mel_lengths, states, pause)
        path = state_of_frames(durations, mels.size(1))
        return durations, -scores.gather(2, path[:, :, None])[:, :, 0] / (3 * CEPSTRA)

    def scores(self, phonemes: Phonemes, frames: Tensor) -> Tensor:
        """The log-likelihood of every frame in every state, up to a constant: (batch, frames, states)."""
        # ㄱ, ㄷ, ㅂ and ㅈ are voiced inside a word and breathy at its start, so each gets two curves.
        inputs = torch.cat([phonemes.features, phonemes.features * phonemes.starts_word[:, :, None]], dim=2)
        curves = torch.einsum("bsi,iktc->bsktc", inputs, self.curves)
        silence = curves[:, :1, :1].expand(-1, curves.size(1), -1, -1, -1)
        mean, log_width = torch.cat([curves, silence], dim=2).flatten(1, 2).unbind(2)
        log_width = log_width.clamp(min=-1.5)  # digital silence would narrow a curve without end
        sharpness = torch.exp(-2 * log_width)
        # -(frame - mean)² * sharpness / 2, multiplied out so that it is one matrix product
        weights = torch.cat([-0.5 * sharpness, mean * sharpness], dim=2)
        constant = -(0.5 * mean**2 * sharpness + log_width).sum(dim=2)
        return torch.cat([frames**2, frames], dim=2) @ weights.mT + constant[:, None]


def pauses(phonemes: Phonemes) -> tuple[Tensor, Tensor]:
    """Two (batch, states) masks: the pause states, and the states that can get any frames."""
    pause = torch.arange(STATES, device=phonemes.lengths.device) == STATES - 1
    between_words = phonemes.ends_word & phonemes.starts_word.roll(-1, dims=1)
    allowed = length_mask(phonemes.lengths, phonemes.features.size(1))[:, :, None] & (
        ~pause | between_words[:, :, None]
    )
    return pause.expand_as(allowed).flatten(1), allowed.flatten(1)


def diagonal_prior(frames: Tensor, states: Tensor, shape: torch.Size) -> Tensor:
    """(batch, frames, states), highest on the diagonal. It is weak: learned scores soon outweigh it."""
    through_speech = (torch.arange(shape[0], device=frames.device) + 0.5) / frames[:, None]
    through_text = (torch.arange(shape[1], device=frames.device) + 0.5) / states[:, None]
    return -PRIOR_STRENGTH * (through_speech[:, :, None] - through_text[:, None, :]) ** 2


def outline(mels: Tensor, lengths: Tensor) -> Tensor:
    """Each frame's broad shape (its cepstrum), its rate of change, and that rate's: (batch, frames, 39).

    Fine ripples, which follow pitch, are left out. Each clip is standardised, which takes out the microphone.
    """
    shape = cepstrum(mels, CEPSTRA)
    change = _slope(shape, lengths)
    features = torch.cat([shape, change, _slope(change, lengths)], dim=2)
    share = (length_mask(lengths, mels.size(1)) / lengths[:, None])[:, :, None]
    features = features - (features * share).sum(dim=1, keepdim=True)
    return features / ((features**2 * share).sum(dim=1, keepdim=True) + 1e-6).sqrt()


def cepstrum(mels: Tensor, size: int) -> Tensor:
    """How much of each cosine, from flat to finely rippled, is in a frame: (..., n_mels) -> (..., size)."""
    return mels @ create_dct(size, mels.size(-1), "ortho").to(mels.device)


def _slope(values: Tensor, lengths: Tensor) -> Tensor:
    inside = length_mask(lengths - 1, values.size(1))[:, :, None]
    return functional.pad(values[:, 2:] - values[:, :-2], (0, 0, 1, 1))[:, : values.size(1)] * inside
