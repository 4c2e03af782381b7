"""Working through many clips, two at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import torch
from tqdm import tqdm

THREADS = 2  # decoding, resampling and the Fourier transform all let go of Python's lock

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], **bar: Any) -> list[Result]:
    """The results in order. `bar` holds tqdm's options."""
    # One clip to a thread: if torch also split each clip among threads, they would fight for the cores.
    torch_threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(THREADS, initializer=torch.set_num_threads, initargs=(1,))
    try:
        # Brief work shows no bar, and redraws are few, since a saved notebook keeps each of them.
        results = pool.map(work, items)
        return list(tqdm(results, total=len(items), unit="clip", delay=0.5, mininterval=1, **bar))
    finally:
        pool.shutdown(cancel_futures=True)  # after an interrupt, finish only the clips in hand
        torch.set_num_threads(torch_threads)
