"""Models that stand in for listeners: how natural and pleasant a voice is, and how like its speaker."""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchaudio.transforms import MelSpectrogram

from helpers.audio.files import resample
from helpers.batch import Sample
from helpers.corpus.recognizer import notify
from helpers.voice.evaluation.aesthetics import AXES, score_pieces

RATE, PIECE = 16_000, 122_880  # the judges' own rate, and the 7.68 s that Distill-MOS hears at a time
MOST_CLIPS = 20  # about a minute of speech

# Resemblyzer's encoder was trained on these: 25 ms frames every 10 ms, in windows of 1.6 s, 1.3 a second.
N_FFT, HOP, N_MELS, WINDOW_FRAMES, WINDOW_HOP = 400, 160, 40, 160, 77
LOUDNESS = 0.07  # root mean square; the level would move an embedding, and an aesthetics score
PAUSE_FRAMES, PAUSE_POWER = 19, 0.01  # a stretch this long and 20 dB below the mean is a silence


@torch.no_grad()
def naturalness(clips: Sequence[Tensor], sample_rate: int) -> float:
    """Distill-MOS's guess at a mean opinion score, from 1 to 5, for the clips joined and cut into pieces."""
    pieces = joined_pieces([clip / (clip.abs().max() + 1e-9) for clip in at_16_khz(clips, sample_rate)])
    return fmean(float(naturalness_model()(piece)) for piece in pieces)


def aesthetics(clips: Sequence[Tensor], sample_rate: int) -> dict[str, float | None]:
    """Audiobox Aesthetics' enjoyment and production, for the clips at one loudness, joined and cut alike."""
    return score_pieces(joined_pieces([at_level(clip) for clip in at_16_khz(clips, sample_rate)]))


def similarity(clips: Sequence[Tensor], others: Sequence[Tensor], sample_rate: int) -> float | None:
    """The cosine between two sets of clips' speaker embeddings. None without Resemblyzer."""
    if (model := speaker_model()) is None:
        return None
    first, second = (embed(model, at_16_khz(each, sample_rate)) for each in (clips, others))
    return float(first @ second)


def judge_voice(
    say: Callable[[Sample], Tensor | None],
    samples: Sequence[Sample],
    recordings: Sequence[Tensor],
    sample_rate: int,
    with_aesthetics: bool,
) -> dict[str, Any]:
    """The scores for the held-out sentences, and for their `recordings`, of which there may be none."""
    attempts = enumerate(map(say, samples[:MOST_CLIPS]))
    spoken = {row: sound for row, sound in attempts if sound is not None}
    alike, halves = [], []
    for speaker in {samples[row].speaker for row in spoken if row < len(recordings)}:
        rows = [row for row in spoken if row < len(recordings) and samples[row].speaker == speaker]
        recorded = [recordings[row] for row in rows]
        alike.append(similarity([spoken[row] for row in rows], recorded, sample_rate))
        halves += [similarity(recorded[::2], recorded[1::2], sample_rate)] if len(recorded) > 1 else []

    def scores(clips: Sequence[Tensor], cosines: list[Any]) -> dict[str, float | None]:
        return {
            "naturalness": naturalness(clips, sample_rate) if clips else None,
            **(aesthetics(clips, sample_rate) if clips and with_aesthetics else dict.fromkeys(AXES)),
            "similarity": fmean(cosines) if cosines and None not in cosines else None,
        }

    return scores(list(spoken.values()), alike) | {"recordings": scores(recordings, halves)}


def at_16_khz(clips: Sequence[Tensor], sample_rate: int) -> list[Tensor]:
    return [torch.from_numpy(resample(clip.numpy(), sample_rate, RATE)) for clip in clips]


def at_level(clip: Tensor) -> Tensor:
    return LOUDNESS * clip / (clip.square().mean().sqrt() + 1e-9)


def joined_pieces(clips: Sequence[Tensor]) -> Tensor:
    """(pieces, 1, PIECE). The last may wrap round to the first clip."""
    sound = torch.cat(list(clips))
    count = max(1, round(len(sound) / PIECE))
    return sound[torch.arange(count * PIECE) % len(sound)].view(count, 1, PIECE)


@torch.no_grad()
def embed(model: nn.ModuleDict, clips: Sequence[Tensor]) -> Tensor:
    """The mean embedding of 1.6 s windows, at one loudness and with long silences left out."""
    to_mel = MelSpectrogram(RATE, N_FFT, hop_length=HOP, n_mels=N_MELS, norm="slaney", mel_scale="slaney")
    sound = torch.cat([at_level(clip) for clip in clips])
    mel = to_mel(functional.pad(sound, (N_FFT // 2, N_FFT // 2))).T
    nearby = functional.max_pool1d(mel.sum(dim=1)[None], PAUSE_FRAMES, 1, PAUSE_FRAMES // 2)[0]
    mel = mel[nearby >= mel.sum(dim=1).mean() * PAUSE_POWER]
    windows = (
        mel[torch.arange(max(WINDOW_FRAMES, len(mel))) % len(mel)].unfold(0, WINDOW_FRAMES, WINDOW_HOP).mT
    )
    _, (hidden, _) = model["lstm"](windows)
    return functional.normalize(functional.normalize(model["linear"](hidden[-1]).relu()).mean(dim=0), dim=0)


@cache
def naturalness_model() -> nn.Module:
    from distillmos import ConvTransformerSQAModel

    with redirect_stdout(io.StringIO()), torch.random.fork_rng(devices=[]):  # it prints where its weights lie
        return ConvTransformerSQAModel(segmenting_in_forward=False).eval()


@cache
def speaker_model() -> nn.ModuleDict | None:
    """Only Resemblyzer's weights are used. Its code needs a package that has to be compiled."""
    package = find_spec("resemblyzer")
    if package is None or package.origin is None:
        notify("Similarity is not measured. For that, run: python -m pip install --no-deps resemblyzer")
        return None
    stored = torch.load(Path(package.origin).with_name("pretrained.pt"), "cpu", weights_only=True)
    with torch.random.fork_rng(devices=[]):
        model = nn.ModuleDict(
            {"lstm": nn.LSTM(N_MELS, 256, 3, batch_first=True), "linear": nn.Linear(256, 256)}
        )
    model.load_state_dict({name: stored["model_state"][name] for name in model.state_dict()})
    return model
