"""Judging free-running speech without listening to it."""

import math
import random
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


def dtw_distance(first: Tensor, second: Tensor) -> float:
    """Mean absolute difference between two (frames, bins) spectrograms, once warped to match in time."""
    from librosa.sequence import dtw  # takes seconds to import, and speaking has no need of it

    costs = (torch.cdist(first.float(), second.float(), p=1) / first.size(1)).cpu().numpy()
    if not np.isfinite(costs).all():
        return math.nan
    totals, path = dtw(C=costs)
    return float(totals[-1, -1]) / len(path)


def distance_ratio(outputs: Sequence[Tensor], recordings: Sequence[Tensor]) -> float:
    """The distance from each output to its recording, over that between recordings of different sentences.

    0 is a perfect copy. 1 is no nearer than the same speaker saying something else.
    """
    return fmean(map(dtw_distance, outputs, recordings)) / (
        mismatched_distance(recordings, recordings) or math.nan
    )


def mismatched_distance(outputs: Sequence[Tensor], recordings: Sequence[Tensor]) -> float:
    """The mean distance from each recording to the output for the next one in a seeded shuffle."""
    order = random.Random(0).sample(range(len(recordings)), len(recordings))
    following = order[1:] + order[:1]
    return fmean(
        dtw_distance(outputs[other], recordings[own]) for own, other in zip(order, following, strict=True)
    )


class AlignmentFaults(NamedTuple):
    skipped: int  # symbols that the peak of attention never came near
    repeated: int  # symbols that it went back over
    focus: float  # the mean height of that peak: 1 is one symbol at a time


def alignment_faults(attention: Tensor, tolerance: int = 2) -> AlignmentFaults:
    """Follow the peak of one sentence's (steps, symbols) attention.

    A step can cover a few symbols, and some make no sound, so a miss within `tolerance` is no fault.
    """
    heights, peaks = attention.max(dim=1)
    symbols = torch.arange(attention.size(1), device=attention.device)[:, None]
    visited = ((symbols - peaks).abs() <= tolerance).any(dim=1)
    furthest = peaks.cummax(dim=0).values
    went_back = furthest - peaks > tolerance
    again = ((symbols >= peaks) & (symbols <= furthest) & went_back).any(dim=1)
    return AlignmentFaults(int((~visited).sum()), int(again.sum()), float(heights.mean()))
