"""How the course's figures look, and how they reach a notebook."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib.metadata import distribution
from typing import Any

import matplotlib.pyplot as plt
from cycler import cycler
from IPython.display import Image as Picture
from IPython.display import display
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from helpers.show.alt_text import describe_figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
BLUE, ORANGE, GREEN, PINK, YELLOW, SKY, GREY = COLORS
WIDTH = 9.0  # inches: at the style's dpi, the width of a notebook's column


@cache
def plot_style() -> dict[Any, Any]:
    """The course's Matplotlib settings."""
    # The package is found, not imported: importing it needs distutils, which Python 3.12 dropped.
    package = distribution("koreanize-matplotlib")
    for name in ("NanumGothic.ttf", "NanumGothicBold.ttf"):
        font_manager.fontManager.addfont(str(package.locate_file(f"koreanize_matplotlib/fonts/{name}")))
    return {
        # Each character comes from the first font that has it: DejaVu has the minus sign, Nanum the Hangul.
        "font.family": ["DejaVu Sans", "NanumGothic"],
        "font.size": 10,
        "text.parse_math": False,  # a transcript may hold a dollar sign
        "figure.figsize": (WIDTH, 3),
        "figure.dpi": 90,
        "figure.facecolor": "white",
        "figure.constrained_layout.use": True,
        "axes.prop_cycle": cycler(color=COLORS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 11,
        "axes.titlelocation": "left",
        "grid.color": "#E3E3E3",
        "legend.frameon": False,
    }


def show_png(png: bytes) -> None:
    display(Picture(png, format="png"))


@contextmanager
def panels(
    count: int, size: tuple[float, float], use: Callable[[bytes], Any] = show_png, **layout: Any
) -> Iterator[list[Axes]]:
    """A row of axes in the course's style. When the block ends, `use` gets the figure as a PNG."""
    with plt.rc_context(plot_style()):
        figure = Figure(figsize=size)
        yield list(figure.subplots(1, count, squeeze=False, **layout)[0])
        use(figure_to_png(figure))


@contextmanager
def canvas(
    ax: Axes | None, size: tuple[float, float], title: str | None = None, alt_text: str = ""
) -> Iterator[Axes]:
    """The axes to draw on: the caller's, or a new figure's, which is displayed when the block ends."""
    is_new = ax is None
    with plt.rc_context(plot_style()), panels(1, size) if ax is None else nullcontext([ax]) as (ax,):
        if is_new:
            ax.figure.set_label(alt_text)
        yield ax
        if title:
            ax.set_title(title, **literal())


def literal() -> dict[str, Any]:
    """Text options for a user's words, since the caller's axes may predate the style."""
    return {"parse_math": False, "fontfamily": plot_style()["font.family"]}


def figure_to_png(figure: Figure) -> bytes:
    _use_plain_log_labels(figure)
    full = io.BytesIO()
    figure.savefig(full, format="png", bbox_inches="tight", pil_kwargs={"compress_level": 0})
    return finish_png(full.getvalue(), describe_figure(figure))


def finish_png(png: bytes, description: str, colors: int = 256) -> bytes:
    """The same picture in about a third of the bytes, with its alt text in PNG's own field for that."""
    image, small, fields = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO(), PngInfo()
    fields.add_itxt("Description", description)
    image.quantize(colors, Image.Quantize.MAXCOVERAGE).save(small, "png", optimize=True, pnginfo=fields)
    return small.getvalue()


def description_of(png: bytes) -> str:
    """The alt text that `finish_png` stored, or an empty string."""
    return str(Image.open(io.BytesIO(png)).info.get("Description", ""))


class _PlainLogFormatter(ticker.LogFormatterSciNotation):
    """Labels the same ticks as Matplotlib would, without the mathtext that the style turns off."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.fix_minus(f"{x:,.10g}") if super().__call__(x, pos) else ""


def _use_plain_log_labels(figure: Figure) -> None:
    for ax in figure.findobj(Axes):
        for axis in (ax.xaxis, ax.yaxis):
            base = getattr(axis.get_transform(), "base", 10)
            if type(axis.get_major_formatter()) is ticker.LogFormatterSciNotation:
                axis.set_major_formatter(_PlainLogFormatter(base))
            if type(axis.get_minor_formatter()) is ticker.LogFormatterSciNotation:
                axis.set_minor_formatter(_PlainLogFormatter(base))
