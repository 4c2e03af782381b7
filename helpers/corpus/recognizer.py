"""Whisper (Radford et al., 2022) as a listener: finding it, fetching it once, and transcribing with it."""

import string
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import torch
from torch import Tensor

from helpers.audio.endpoints import FRAME_SECONDS, SPEECH_RANGE_DB, frame_levels, speech_frames
from helpers.audio.files import resample
from helpers.errors import InputError
from helpers.files import PathLike

DEFAULT_ASR = "openai/whisper-small"
DOWNLOAD_SIZES = {"openai/whisper-tiny": "155 MB", "openai/whisper-base": "295 MB", DEFAULT_ASR: "970 MB"}
FILES = ["*.json", "merges.txt", "model.safetensors"]  # the hub also has the weights in three other formats
RATE, WINDOW_SECONDS = 16_000, 30
TOKENS_PER_SECOND = 15  # several times what speech needs, so only a loop is cut short
SHORTEST_WINDOW_SECONDS = 10  # of a clip that takes several
PAUSE_FRAMES = 10  # such a window ends in the quietest run of this many


class Unreachable(InputError):
    """The model is not on this machine, and the hub did not answer."""


class Recognizer:
    """Transcribes greedily and one clip to a window, with no hint of what was meant."""

    def __init__(
        self, asr: PathLike = DEFAULT_ASR, device: str | torch.device = "cpu", language: str = "ko"
    ) -> None:
        self.name, folder = str(asr), find_model(asr)
        from transformers import pipeline  # takes seconds

        try:
            with quiet_transformers():
                self._pipeline = pipeline(
                    "automatic-speech-recognition", str(folder), device=device, dtype=torch.float32
                )
            known = self._pipeline.model.generation_config.lang_to_id  # only a multilingual Whisper has this
        except Exception as error:  # each file of a damaged folder fails in a way of its own
            raise InputError(f"cannot use {asr} as a Whisper model of many languages: {error}") from None
        self.language = language if f"<|{language}|>" in known else None  # None has Whisper guess it

    def transcribe(self, clips: Sequence[Tensor], sample_rate: int) -> list[str]:
        """What is said in each (samples,) clip."""
        audio = (resample(clip.numpy(), sample_rate, RATE) for clip in clips)
        return ["".join(map(self._transcribe_window, speech_windows(each))).strip() for each in audio]

    @torch.no_grad()
    def locate_words(self, samples: np.ndarray) -> list[tuple[str, np.ndarray]]:
        """Each word of one window at `RATE`, with the attention that its tokens paid to each 20 ms.

        The pipeline's word times count a pause, or a sentence that Whisper passed over, as part of a word.
        """
        model, tokenizer = self._pipeline.model, self._pipeline.tokenizer
        heads = getattr(model.generation_config, "alignment_heads", None)
        if not heads:
            raise InputError(f"{self.name} cannot say when a word is spoken: it names no alignment_heads")
        with quiet_transformers():
            encoded = self._encode(samples)
            options = self._options(len(samples)) | {"force_unique_generate_call": True}
            ids = model.generate(encoder_outputs=encoded, **options)
            model.set_attn_implementation("eager")  # the quick kind keeps its weights to itself
            layers = model.get_decoder()(
                ids, encoder_hidden_states=encoded[0], output_attentions=True
            ).cross_attentions
            model.set_attn_implementation("sdpa")
        attention = torch.stack([layers[layer][0, head] for layer, head in heads]).mean(dim=0).cpu().numpy()

        decode = partial(tokenizer.decode, clean_up_tokenization_spaces=False)
        words: list[tuple[list[int], np.ndarray]] = []
        for token, row in zip(ids[0, 1:].tolist(), attention, strict=False):  # a row predicts the next token
            if token < tokenizer.eos_token_id:  # the rest are not text
                piece = decode([token])
                if piece.startswith(" ") or not words:
                    words.append(([], np.zeros_like(row)))
                words[-1][0].append(token)
                if piece.strip(string.punctuation + " "):
                    words[-1][1][:] += row
        return [(decode(tokens).strip(), weights) for tokens, weights in words]

    @torch.no_grad()
    def detect_language(self, samples: np.ndarray) -> str:
        """The code, such as "ko", of the language in one window at `RATE`."""
        with quiet_transformers():
            token = self._pipeline.model.detect_language(encoder_outputs=self._encode(samples))
        return self._pipeline.tokenizer.convert_ids_to_tokens(int(token)).strip("<|>")

    def _encode(self, samples: np.ndarray) -> Any:
        features = self._pipeline.feature_extractor(samples, sampling_rate=RATE, return_tensors="pt")
        return self._pipeline.model.get_encoder()(features.input_features.to(self._pipeline.device))

    def _transcribe_window(self, samples: np.ndarray) -> str:
        with quiet_transformers():
            return self._pipeline(samples, generate_kwargs=self._options(len(samples)))["text"]

    def _options(self, samples: int) -> dict[str, Any]:
        tokens = min(10 + TOKENS_PER_SECOND * samples // RATE, 440)
        return {"language": self.language, "task": "transcribe", "num_beams": 1, "max_new_tokens": tokens}


def speech_windows(samples: np.ndarray) -> list[np.ndarray]:
    """The parts of a clip at `RATE` that hold speech, each short enough for Whisper and cut at a pause.

    Given a sliver of sound, or silence, Whisper writes a word all the same: "you", or "Thank you."
    """
    levels, frame = frame_levels(samples, RATE), round(FRAME_SECONDS * RATE)
    longest, shortest = (round(each / FRAME_SECONDS) for each in (WINDOW_SECONDS, SHORTEST_WINDOW_SECONDS))
    edges = [0]
    while len(samples) - edges[-1] * frame > WINDOW_SECONDS * RATE:
        first, last = edges[-1] + shortest, min(edges[-1] + longest, len(levels) - shortest)
        pauses = np.convolve(levels[first:last], np.ones(PAUSE_FRAMES), "valid")
        edges.append(first + int(pauses.argmin()) + PAUSE_FRAMES // 2)
    windows = np.split(samples, [edge * frame for edge in edges[1:]])
    return [
        window
        for window, own in zip(windows, np.split(levels, edges[1:]), strict=True)
        if speech_frames(own) and own.max() > levels.max() - SPEECH_RANGE_DB
    ]


def find_model(asr: PathLike) -> Path:
    """A folder as it is; a name on the hub from the local cache, or else downloaded after a notice."""
    import huggingface_hub as hub

    folder, name = Path(asr).expanduser(), str(asr)
    if folder.is_dir():
        return folder
    try:
        cached = hub.try_to_load_from_cache(name, "model.safetensors")
        if isinstance(cached, str) and (Path(cached).parent / "vocab.json").exists():
            return Path(cached).parent
        size = DOWNLOAD_SIZES.get(name, "its size is on its page there")
        notify(f"Downloading {name} from huggingface.co, once ({size}).")
        with quiet_transformers():
            return Path(hub.snapshot_download(name, allow_patterns=FILES))
    except (hub.errors.HFValidationError, hub.errors.RepositoryNotFoundError):
        raise InputError(f"{name} is neither a folder nor a model on huggingface.co") from None
    except Exception as error:  # the hub's client and its HTTP library share no base class
        raise Unreachable(f"cannot download {name} ({type(error).__name__}); is there a network?") from None


def notify(message: str) -> None:
    print(message, file=notice_stream(), flush=True)


def notice_stream() -> TextIO:
    """On a terminal, stdout may be JSON. In a notebook, stderr is shown as an alarm."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return sys.stdout if in_notebook else sys.stderr


@contextmanager
def quiet_transformers() -> Iterator[None]:
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
