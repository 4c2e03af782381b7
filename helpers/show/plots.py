"""Waveforms, spectrograms, attention and cuts. Each draws on `ax` if given, else on a figure of its own."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from helpers.audio.files import as_samples
from helpers.audio.preprocessing import AudioPreprocessing
from helpers.corpus.cutting.report import Cuts
from helpers.errors import InputError
from helpers.hparams import Hparams
from helpers.show.notebook import DEFAULT_RATE, as_rate, default_hparams
from helpers.show.style import BLUE, GREY, ORANGE, WIDTH, canvas, literal
from helpers.text.korean.romanization import with_latin

# Above the reference: about as far as the loudest bins and bands of a clip at full scale go.
_LINEAR_HEADROOM_DB, _MEL_HEADROOM_DB = 40, 10
_COLORS = matplotlib.colormaps["magma"].resampled(24)  # the eye tells few more apart, and they cost bytes
_MOST_LABELS = 80
_SETTINGS_SHOWN = "sample_rate hop_length n_fft n_mels f_min f_max min_level_db ref_level_db max_abs_value"


def waveform(
    audio: Any, sample_rate: int | Hparams = DEFAULT_RATE, title: str | None = None, ax: Axes | None = None
) -> None:
    """Plot (samples,) against time."""
    samples, rate = as_samples(audio), as_rate(sample_rate)
    with canvas(ax, (WIDTH, 2), title) as ax:
        ax.plot(np.arange(len(samples)) / rate, samples, linewidth=0.6)
        limit = 1.05 * np.abs(samples).max(initial=1)
        ax.set(xlabel="time (s)", ylabel="amplitude", ylim=(-limit, limit))
        ax.margins(x=0)


def spectrogram(
    db: Any,
    hparams: Hparams | None = None,
    title: str | None = None,
    ax: Axes | None = None,
    *,
    normalized: bool = False,
    limits: tuple[float, float] | None = None,
    colorbar: bool = True,
) -> None:
    """Plot (frames, n_bins) or (frames, n_mels), in dB unless `normalized`.

    The colours span the same range in every plot of a kind, so that they compare; `limits` overrides it.
    """
    hparams = hparams or default_hparams(_SETTINGS_SHOWN)
    values = _matrix(db, "a spectrogram of shape (frames, bins)")
    frames, bins = values.shape
    if bins not in (hparams.n_bins, hparams.n_mels):
        raise InputError(
            f"expected (frames, {hparams.n_bins}) or (frames, {hparams.n_mels}), not {values.shape}: "
            "transpose it, or pass the hparams that made it"
        )
    is_linear = bins == hparams.n_bins
    if limits is None:
        headroom = _LINEAR_HEADROOM_DB if is_linear else _MEL_HEADROOM_DB
        span = torch.tensor([hparams.min_level_db, hparams.ref_level_db + headroom])
        limits = tuple((AudioPreprocessing(hparams).normalize(span) if normalized else span).tolist())

    bottom, top = (0, hparams.sample_rate / 2) if is_linear else (-0.5, bins - 0.5)
    extent = (0, frames / hparams.frames_per_second, bottom, top)
    with canvas(ax, (WIDTH, 2.7), title) as ax:
        image = ax.imshow(values.T, _COLORS, origin="lower", aspect="auto", extent=extent, clim=limits)
        image.set(interpolation_stage="data", label="Spectrogram")
        ax.set(xlabel="time (s)", ylabel="frequency (Hz)" if is_linear else "mel band (Hz)")
        if not is_linear:
            _label_mel_bands(ax, hparams)
        if colorbar:
            ax.figure.colorbar(image, ax=ax, label="normalised level" if normalized else "dB", pad=0.015)


def attention(
    weights: Any,
    inputs: Sequence[Any] | None = None,
    outputs: Sequence[Any] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> None:
    """Plot (steps, symbols) with the steps running right and the symbols up, labelled if given."""
    values = _matrix(weights, "attention weights of shape (steps, symbols)")
    steps, symbols = values.shape
    for name, labels, count in (("inputs", inputs, symbols), ("outputs", outputs, steps)):
        if labels is not None and len(labels) != count:
            raise InputError(f"{name} has {len(labels)} labels, but weights {values.shape} need {count}")

    height = 3.2 if inputs is None else float(np.clip(1.2 + 0.15 * symbols, 3.2, 9))
    with canvas(ax, (6.5, height), title) as ax:
        image = ax.imshow(values.T, origin="lower", aspect="auto", interpolation="nearest", clim=(0, 1))
        image.set_label("Attention weights")
        ax.set(xlabel="output step", ylabel="input symbol")
        _label_ticks(ax.yaxis, inputs)
        is_crowded = outputs is not None and steps * max(len(with_latin(str(x))) for x in outputs) > 60
        _label_ticks(ax.xaxis, outputs, rotation=90 if is_crowded else 0)
        ax.figure.colorbar(image, ax=ax, label="weight", pad=0.015)


def cuts(
    result: Cuts, start: float = 0, seconds: float = 60, title: str | None = None, ax: Axes | None = None
) -> None:
    """Plot a stretch of what `cut_recording` cut: its level, its numbered clips, and what was left out."""
    end = min(start + seconds, result.seconds)
    if not 0 <= start < end:
        raise InputError(
            f"there is nothing from {start:g} s to {end:g} s in a recording of {result.seconds:.1f} s"
        )
    times = np.linspace(0, result.seconds, len(result.levels))
    shown = (start <= times) & (times <= end)
    with canvas(ax, (WIDTH, 2.6), title) as ax:
        ax.plot(times[shown], result.levels[shown], color=GREY, linewidth=0.6)
        marks: dict[str, Any] = {}
        top = ax.get_xaxis_transform()
        for number, cut in [*enumerate(result.clips, 1), *((0, cut) for cut in result.left_out)]:
            if cut.end < start or end < cut.start:
                continue
            if cut.start == cut.end:
                marks["text not heard"] = ax.axvline(cut.start, color=ORANGE, linestyle="--")
                continue
            name, color = ("clip", BLUE) if number else ("left out", ORANGE)
            marks[name] = ax.axvspan(cut.start, cut.end, facecolor=(color, 0.2), edgecolor=(color, 0.6))
            if number and end - start <= 120 and start < (middle := (cut.start + cut.end) / 2) < end:
                ax.text(middle, 0.98, str(number), transform=top, ha="center", va="top", fontsize=9)
        ax.margins(y=0.15)
        ax.set(xlabel="time (s)", ylabel="level (dB)", xlim=(start, end))
        ax.legend(marks.values(), marks, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderpad=0)


def _matrix(values: Any, expected: str) -> np.ndarray:
    matrix = np.asarray(values.detach().cpu().float() if hasattr(values, "detach") else values)
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"expected {expected}, not {matrix.shape}")
    return matrix


def _label_ticks(axis: Axis, labels: Sequence[Any] | None, rotation: float = 0) -> None:
    if labels is None:
        axis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        return
    places = range(0, len(labels), -(-len(labels) // _MOST_LABELS))
    names = ["␣" if str(labels[place]) == " " else with_latin(str(labels[place])) for place in places]
    axis.set_ticks(places, names, fontsize=9, rotation=rotation, **literal())


def _label_mel_bands(ax: Axes, hparams: Hparams) -> None:
    """Put round frequencies at the bands that are centred on them."""
    filters = AudioPreprocessing(hparams).mel_filters.numpy()
    centres = np.linspace(0, hparams.sample_rate / 2, hparams.n_bins) @ filters / filters.sum(0).clip(1e-12)
    bands = np.flatnonzero(filters.any(0))  # a band that falls between two bins has no centre
    centres = centres[bands]
    ticks = [hertz for hertz in (250, 1000, 2000, 4000, 8000, 16000) if centres[0] <= hertz <= centres[-1]]
    ax.set_yticks(np.interp(ticks, centres, bands), [str(hertz) for hertz in ticks])
