"""Forced alignment: where each phoneme lies in a recording, learned from recordings and texts alone."""

import torch
from torch import Tensor, nn

from helpers.masks import length_mask
from helpers.models.bands import cepstrum
from helpers.models.duration.monotonic import monotonic_alignment
from helpers.models.duration.phonemes import Phonemes
from helpers.models.duration.states import STATES, state_masks, state_of_frames
from helpers.models.layers import delta

MFCCS = 13  # the classic number: higher ones follow F0, not the phoneme
FEATURES = 3 * MFCCS  # with deltas and delta-deltas
PAUSE_COST = 0.3  # for each frame, so that a pause has to fit better than the phonemes beside it
PRIOR_STRENGTH = 10.0  # enough to decide while all phonemes look alike; learned scores soon outweigh it
LEAST_LOG_STD = -1.5  # a variance floor: digital silence would narrow a Gaussian without end


class Aligner(nn.Module):
    """A diagonal Gaussian for each state of each phoneme, and the Viterbi path through them.

    It sees no neighbouring phonemes on purpose. Given them, it could learn to run a phoneme late or early.
    """

    def __init__(self, phoneme_features: int) -> None:
        super().__init__()
        # A flat start: at zero all phonemes look alike, so the first paths follow the diagonal prior.
        self.gaussians = nn.Parameter(torch.zeros(2 * phoneme_features, STATES - 1, 2, FEATURES))

    def forward(self, phonemes: Phonemes, mels: Tensor, mel_lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each state's frames (batch, states), and how badly each frame fits its state (batch, frames)."""
        scores = self.log_likelihoods(phonemes, mfccs_with_deltas(mels, mel_lengths))
        states = phonemes.lengths * STATES - 1  # no pause follows the last silence
        with torch.no_grad():
            pause, allowed = state_masks(phonemes)
            bias = (-PAUSE_COST * pause).masked_fill(~allowed, -torch.inf)[:, None]
            prior = diagonal_prior(mel_lengths, states, scores.shape[1:])
            durations = monotonic_alignment(scores + bias + prior, mel_lengths, states, pause)
        path = state_of_frames(durations, mels.size(1))
        return durations, -scores.gather(2, path[:, :, None])[:, :, 0] / FEATURES

    def log_likelihoods(self, phonemes: Phonemes, frames: Tensor) -> Tensor:
        """Of every frame in every state, up to a constant: (batch, frames, states)."""
        # ㄱ, ㄷ, ㅂ and ㅈ are voiced inside a word and breathy at its start, so each gets two Gaussians.
        inputs = torch.cat([phonemes.features, phonemes.features * phonemes.starts_word[:, :, None]], dim=2)
        gaussians = torch.einsum("bsi,iktc->bsktc", inputs, self.gaussians)
        silence = gaussians[:, :1, :1].expand(-1, gaussians.size(1), -1, -1, -1)  # serves every pause
        mean, log_std = torch.cat([gaussians, silence], dim=2).flatten(1, 2).unbind(2)
        log_std = log_std.clamp(min=LEAST_LOG_STD)
        precision = torch.exp(-2 * log_std)
        # -(frame - mean)² * precision / 2, multiplied out so that it is one matrix product
        weights = torch.cat([-0.5 * precision, mean * precision], dim=2)
        constant = -(0.5 * mean**2 * precision + log_std).sum(dim=2)
        return torch.cat([frames**2, frames], dim=2) @ weights.mT + constant[:, None]


def diagonal_prior(frames: Tensor, states: Tensor, shape: torch.Size) -> Tensor:
    """(batch, frames, states), highest on the diagonal."""
    through_speech = (torch.arange(shape[0], device=frames.device) + 0.5) / frames[:, None]
    through_text = (torch.arange(shape[1], device=frames.device) + 0.5) / states[:, None]
    return -PRIOR_STRENGTH * (through_speech[:, :, None] - through_text[:, None, :]) ** 2


def mfccs_with_deltas(mels: Tensor, lengths: Tensor) -> Tensor:
    """(batch, frames, FEATURES). Standardised within each clip (CMVN), which takes out its microphone."""
    has_next = length_mask(lengths - 1, mels.size(1))[:, :, None]
    mfccs = cepstrum(mels, MFCCS)
    deltas = delta(mfccs) * has_next
    features = torch.cat([mfccs, deltas, delta(deltas) * has_next], dim=2)
    weights = (length_mask(lengths, mels.size(1)) / lengths[:, None])[:, :, None]
    features = features - (features * weights).sum(dim=1, keepdim=True)
    return features / ((features**2 * weights).sum(dim=1, keepdim=True) + 1e-6).sqrt()
