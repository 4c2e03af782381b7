"""A figure in words, for a reader who cannot see it. The words are read off the figure, so they follow it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.collections import PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

MOST_NAMES = 12  # a longer list is tiring to hear
_CLEAR_TREND = 0.6  # a correlation: a loss curve has it, and a waveform or a level does not


def describe_figure(figure: Figure) -> str:
    """The figure's label if it has one, else a sentence for each panel. Empty if nothing is labelled."""
    if label := figure.get_label():
        return str(label)
    colorbars = [bar for ax in figure.axes for bar in _colorbars(ax)]
    panels = [ax for ax in figure.axes if ax not in colorbars]
    sentences = [figure.get_suptitle(), *filter(None, map(_describe_panel, panels))]
    return " ".join(f"{sentence}." for sentence in dict.fromkeys(sentences) if sentence)


def listed(names: list[str], most: int = MOST_NAMES) -> str:
    rest = [f"and {len(names) - most} more"] if len(names) > most else []
    return ", ".join([*names[:most], *rest])


def _describe_panel(ax: Axes) -> str:
    title = " ".join(filter(None, [ax.get_title("left"), ax.get_title("center"), ax.get_title("right")]))
    quantities = " against ".join(filter(None, (_quantity(ax, "y"), _quantity(ax, "x"))))
    colours = [f"colour for {bar.get_ylabel() or bar.get_xlabel() or 'the value'}" for bar in _colorbars(ax)]
    if not title and not quantities:
        return ""
    heading = f"{_kind(ax)} “{title}”" if title else _kind(ax)
    details = "; ".join(filter(None, [quantities, *colours, listed(_series(ax)), listed(_bars(ax))]))
    return " ".join(f"{heading}: {details}".removesuffix(": ").split())


def _kind(ax: Axes) -> str:
    if ax.images:
        return _name(ax.images[0].get_label()) or "Heat map"
    if any(isinstance(each, BarContainer) for each in ax.containers):
        return "Bar chart"
    has_dots = any(isinstance(each, PathCollection) for each in ax.collections)
    if has_dots or (ax.lines and ax.lines[0].get_linestyle() == "None"):
        return "Scatter plot"
    return "Line plot" if ax.lines else "Plot"


def _quantity(ax: Axes, which: str) -> str:
    """An axis's label. Of panels that share an axis, often only one has it."""
    shared = ax.get_shared_x_axes() if which == "x" else ax.get_shared_y_axes()
    labels = (getattr(each, f"get_{which}label")() for each in [ax, *shared.get_siblings(ax)])
    return next(filter(None, labels), "")


def _colorbars(ax: Axes) -> list[Axes]:
    coloured: list[Any] = [*ax.images, *ax.collections]
    return [each.colorbar.ax for each in coloured if each.colorbar]


def _series(ax: Axes) -> list[str]:
    """What the legend names, and where each curve with a clear trend begins and ends."""
    curves = [f"{_name(line.get_label())} {_trend(line)}".strip() for line in ax.lines]
    others = [
        label for handle, label in zip(*ax.get_legend_handles_labels(), strict=True) if handle not in ax.lines
    ]
    if legend := ax.get_legend():
        named = {line.get_label() for line in ax.lines}
        others += [text.get_text() for text in legend.get_texts() if text.get_text() not in named]
    return list(dict.fromkeys(filter(None, curves + others)))


def _trend(line: Line2D) -> str:
    x, y = np.asarray(line.get_xydata()).T
    is_alone = line.axes is not None and len(line.axes.lines) == 1
    is_curve = len(x) > 2 and (np.diff(x) > 0).all() and np.isfinite(y).all() and y[-1] != y[0]
    if not is_curve or not (is_alone or _name(line.get_label())):
        return ""
    if np.corrcoef(x, y)[0, 1] * np.sign(y[-1] - y[0]) < _CLEAR_TREND:
        return ""
    return f"{'rises' if y[-1] > y[0] else 'falls'} from {_number(y[0])} to {_number(y[-1])}"


def _bars(ax: Axes) -> list[str]:
    """Each named bar with its value."""
    groups = [each for each in ax.containers if isinstance(each, BarContainer)]
    if len(groups) != 1:
        return []
    axis: Axis = ax.xaxis if groups[0].orientation == "vertical" else ax.yaxis
    names, values = [label.get_text() for label in axis.get_ticklabels()], np.asarray(groups[0].datavalues)
    is_named = isinstance(axis.get_major_formatter(), StrCategoryFormatter) and len(names) == len(values)
    if not is_named or values.dtype.kind not in "iuf":  # whole or floating-point numbers
        return []
    return [f"{name} is {_number(value)}" for name, value in zip(names, values, strict=True)]


def _name(label: object) -> str:
    """Matplotlib gives an artist without a label one that begins with an underscore."""
    return "" if str(label).startswith("_") else str(label)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
