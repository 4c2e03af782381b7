"""What the diagrams are drawn with. Positions are in inches from the top left."""

from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from helpers.show.style import BLUE, GREY, ORANGE, canvas

Bounds = tuple[float, float, float, float]  # left, top, width, height
LINE = 0.18  # from one line of text to the next


@contextmanager
def sheet(size: tuple[float, float], alt_text: str, title: str | None = None) -> Iterator[Axes]:
    """Bare axes on which one unit is one inch. They are displayed when the block ends."""
    with canvas(None, size, title, alt_text) as ax:
        ax.figure.set_layout_engine("none")  # type: ignore[union-attr]
        ax.set(position=(0, 0, 1, 1), xlim=(0, size[0]), ylim=(size[1], 0))
        ax.set_axis_off()
        yield ax


def box(ax: Axes, bounds: Bounds, label: str, caption: str = "", marked: bool = False) -> None:
    """A caption is in smaller print. Either may hold several lines."""
    x, y, width, height = bounds
    edge, face, thickness = (ORANGE, "#FCE6D4", 2) if marked else (BLUE, "#EAF3FA", 1)
    shape = "round,pad=0,rounding_size=0.07"
    ax.add_patch(FancyBboxPatch((x, y), width, height, shape, ec=edge, fc=face, lw=thickness, clip_on=False))
    parts = ((label, 10, "black"), (caption, 8.5, "#444444"))
    lines = [(line, size, color) for part, size, color in parts if part for line in part.split("\n")]
    for number, (line, size, color) in enumerate(lines):
        baseline = y + height / 2 + LINE * (number - len(lines) / 2 + 0.78)
        text = ax.text(x + width / 2, baseline, line, ha="center", size=size, color=color)
        overflow = text.get_window_extent().width / ax.figure.dpi / (width - 0.05)
        text.set_fontsize(size / max(1, overflow))


def arrow(ax: Axes, points: list[tuple[float, float]], marked: bool = False) -> None:
    look = {"color": ORANGE, "linewidth": 1.6} if marked else {"color": GREY}
    patch = FancyArrowPatch(path=Path(points), arrowstyle="->", mutation_scale=12, fill=False, clip_on=False)
    ax.add_patch(patch).set(**look)


def note(ax: Axes, x: float, y: float, text: str, side: str = "center", color: str = GREY) -> None:
    ax.text(x, y, text, ha=side, va="center", size=9, color=color)
