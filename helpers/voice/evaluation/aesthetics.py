"""Audiobox Aesthetics (Tjandra et al., 2025): a second judge of the sound, downloaded on first use."""

import io
import warnings
from contextlib import redirect_stdout
from functools import cache
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from helpers.corpus.recognizer import notify, quiet_transformers

MODEL, SIZE, FILES = "facebook/audiobox-aesthetics", "415 MB", ["config.json", "model.safetensors"]
AXES = {"enjoyment": "CE", "production": "PQ"}  # its "content enjoyment" and "production quality"


@torch.no_grad()
def score_pieces(pieces: Tensor) -> dict[str, float | None]:
    """(pieces, 1, samples) at 16 kHz -> each axis's mean, from 1 to 10; None if the model cannot be had."""
    scores: dict[str, float | None] = dict.fromkeys(AXES)
    if (model := aesthetics_model()) is None:
        return scores
    with warnings.catch_warnings(action="ignore"):  # of its own use of PyTorch's attention masks
        standardised = [model({"wav": piece[None]}) for piece in pieces]
    for name, axis in AXES.items():
        scale = model.target_transform[axis]
        scores[name] = scale["mean"] + scale["std"] * fmean(float(each[axis]) for each in standardised)
    return scores


@cache
def aesthetics_model() -> Any:
    import huggingface_hub as hub
    from audiobox_aesthetics.model.aes import AesMultiOutput

    is_here = all(isinstance(hub.try_to_load_from_cache(MODEL, name), str) for name in FILES)
    if not is_here:
        notify(f"Downloading {MODEL} from huggingface.co, once ({SIZE}).")
    try:
        with quiet_transformers():
            folder = hub.snapshot_download(MODEL, allow_patterns=FILES, local_files_only=is_here)
    except Exception as error:  # the hub's client and its HTTP library share no base class
        notify(f"Cannot download {MODEL} ({type(error).__name__}), so enjoyment and production are left out.")
        return None
    with (
        torch.random.fork_rng(devices=[]),
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(io.StringIO()),
    ):
        return AesMultiOutput.from_pretrained(folder).eval()
