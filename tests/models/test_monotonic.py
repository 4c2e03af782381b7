from itertools import product

import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers.models import monotonic_alignment
from helpers.models.duration.states import state_of_frames


def total(scores, durations):
    path = torch.arange(len(durations)).repeat_interleave(torch.as_tensor(durations))
    return scores[torch.arange(len(scores)), path].sum().item()


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(0, 3), st.booleans())
def test_the_search_finds_what_brute_force_finds(seed, states, spare, with_pause):
    scores = torch.randn(states + spare, states, generator=torch.Generator().manual_seed(seed))
    frames = len(scores)
    optional = (torch.arange(states) == 1) & with_pause & (states > 2)
    choices = [range(0 if may_skip else 1, frames + 1) for may_skip in optional]
    best = max((each for each in product(*choices) if sum(each) == frames), key=lambda d: total(scores, d))

    found = monotonic_alignment(scores[None], torch.tensor([frames]), torch.tensor([states]), optional[None])

    assert tuple(found[0].tolist()) == best


def test_padding_changes_no_path():
    scores = torch.randn(2, 30, 8, generator=torch.Generator().manual_seed(0))
    together = monotonic_alignment(scores, torch.tensor([30, 11]), torch.tensor([8, 4]))
    alone = monotonic_alignment(scores[1:, :11, :4], torch.tensor([11]), torch.tensor([4]))
    assert together[1].tolist() == [*alone[0].tolist(), 0, 0, 0, 0]


def test_a_clip_too_short_for_its_text_is_spread_evenly():
    found = monotonic_alignment(torch.zeros(1, 3, 6), torch.tensor([3]), torch.tensor([6]))
    assert found.tolist() == [[1, 0, 1, 0, 1, 0]]


def test_each_frame_knows_its_state():
    assert state_of_frames(torch.tensor([[2, 0, 1, 3]]), 6).tolist() == [[0, 0, 2, 3, 3, 3]]
