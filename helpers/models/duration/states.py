"""Each phoneme has several states, as in a hidden Markov model. A duration is one state's count of frames."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from helpers.masks import length_mask
from helpers.models.duration.phonemes import Phonemes

STATES = 4  # a phoneme's beginning, middle and end, then a pause that may follow a word
MIDDLE, PAUSE = 1, 3
SHORTEST_PAUSE = 0.05  # seconds; a shorter one would sound like a stop consonant
LONGEST_STATE = 1.0  # seconds, so that even an untrained model ends
ONE_FRAME = 1.001  # a little over, so that rounding cannot take it away


class StateMasks(NamedTuple):
    pause: Tensor  # (batch, states)
    allowed: Tensor  # (batch, states): False at padding, and for a pause inside a word


def state_masks(phonemes: Phonemes) -> StateMasks:
    pause = torch.arange(STATES, device=phonemes.features.device) == PAUSE
    between_words = phonemes.ends_word & phonemes.starts_word.roll(-1, dims=1)
    mask = length_mask(phonemes.lengths, phonemes.features.size(1))
    allowed = mask[:, :, None] & (~pause | between_words[:, :, None])
    return StateMasks(pause.expand_as(allowed).flatten(1), allowed.flatten(1))


def state_of_frames(durations: Tensor, frames: int) -> Tensor:
    """The length regulator's index: (batch, states) -> (batch, frames). Padding takes the last state."""
    ends = durations.cumsum(dim=1).clamp(max=frames)
    ending = ends.new_zeros(len(ends), frames + 1).scatter_add(1, ends, torch.ones_like(ends))
    return ending[:, :-1].cumsum(dim=1).clamp(max=durations.size(1) - 1)


def round_durations(durations: Tensor, phonemes: Phonemes, speed: Any, frames_per_second: float) -> Tensor:
    """(batch, states) predictions -> whole frames. Every phoneme gets one, so none can be skipped."""
    pause, allowed = state_masks(phonemes)
    durations = durations.nan_to_num().clamp(max=LONGEST_STATE * frames_per_second)
    kept = allowed & (~pause | (durations > SHORTEST_PAUSE * frames_per_second))
    middle = torch.arange(durations.size(1), device=durations.device) % STATES == MIDDLE
    durations = (durations * kept / speed).clamp(min=(allowed & middle) * ONE_FRAME)
    # Rounding the ends keeps errors from adding up. The sum is the CPU's, since MPS has no float64.
    ends = durations.cpu().double().cumsum(dim=1).round().long().to(durations.device)
    return ends.diff(prepend=torch.zeros_like(ends[:, :1]))


def frame_labels(phonemes: Phonemes, durations: Tensor, frames: int, classes: int) -> Tensor:
    """(batch, frames): each frame's phoneme, as its row in the table. The last class is silence."""
    state = state_of_frames(durations, frames)
    labels = phonemes.features[:, :, :classes].argmax(dim=2).gather(1, state // STATES)
    return labels.masked_fill(state % STATES == PAUSE, classes - 1)


def state_symbols(phonemes: Phonemes) -> Tensor:
    """(batch, states): where in the text each state belongs. A pause belongs to what follows its letter."""
    pause, allowed = state_masks(phonemes)
    return phonemes.symbols.repeat_interleave(STATES, dim=1) + (pause & allowed)


def symbol_path(phonemes: Phonemes, durations: Tensor, frames: int, symbols: int) -> Tensor:
    """The alignment in the form of Tacotron's attention, all ones and zeros: (batch, frames, symbols)."""
    path = state_symbols(phonemes).gather(1, state_of_frames(durations, frames))
    return functional.one_hot(path, symbols).float()
