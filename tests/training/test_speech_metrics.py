import math

import pytest
import torch

from helpers.models.tasks.free_running import Attempt, sound_scores
from helpers.models.tasks.speech_metrics import alignment_faults
from helpers.training import distance_ratio, dtw_distance

CLIPS = [torch.randn(20 + n, 8, generator=torch.Generator().manual_seed(n)) for n in range(6)]


def test_speaking_slower_is_no_distance():
    assert dtw_distance(CLIPS[0], CLIPS[0].repeat_interleave(3, dim=0)) == 0


def test_the_distance_is_the_mean_difference_along_the_path():
    assert dtw_distance(torch.zeros(1, 8), torch.full((9, 8), 3.0)) == pytest.approx(3)


def test_the_ratio_is_zero_for_copies_and_about_one_for_other_sentences():
    assert distance_ratio(CLIPS, CLIPS) == 0
    assert distance_ratio(CLIPS[1:] + CLIPS[:1], CLIPS) == pytest.approx(1, abs=0.05)


def test_a_ratio_with_no_meaning_is_nan():
    assert math.isnan(distance_ratio([CLIPS[1]], [CLIPS[0]]))
    assert math.isnan(distance_ratio([CLIPS[0] * torch.nan, CLIPS[1]], CLIPS[:2]))


@pytest.mark.parametrize(
    ("peaks", "skipped", "repeated"),
    [
        (range(0, 20, 2), 0, 0),
        ([*range(10), 8, *range(10, 20)], 0, 0),
        ([0, 1, 2, *range(12, 20)], 5, 0),
        (range(8), 10, 0),
        ([*range(10), *range(4, 20)], 0, 6),
    ],
)
def test_skips_and_repeats_are_counted_in_symbols(peaks, skipped, repeated):
    assert alignment_faults(torch.eye(20)[list(peaks)]) == (skipped, repeated, 1.0)


def test_droning_on_to_the_cap_does_not_lower_the_ratio():
    def ratio(frames):
        attempts = [
            Attempt("x", torch.zeros(3), clip[:1].expand(frames, -1), clip, torch.eye(3), stopped=False)
            for clip in CLIPS
        ]
        return sound_scores(attempts)["distance_ratio"]

    assert ratio(500) == ratio(25) > 0.9
