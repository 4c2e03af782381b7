"""Chapter 09's three diagrams. Positions are in inches from the top left."""

from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle

from helpers.show.diagrams.drawing import arrow, box, note, sheet
from helpers.show.style import BLUE, GREY, ORANGE, WIDTH

_PITCH, _WIDE, _HIGH = 1.55, 1.25, 0.56


def whole_model() -> None:
    """Encoder, decoder and post-net, with the loop that feeds a frame back."""
    encoder = [("text", "symbol ids"), ("embedding", ""), ("prenet", ""), ("CBHG", "")]
    decoder = [("last frame", "silence at first"), ("prenet", ""), ("attention RNN", "what comes next?")]
    decoder += [("attention", "reads the text"), ("residual GRUs", ""), ("r mel frames", "and: stop?")]
    postnet = [("mel", "all the frames"), ("CBHG", ""), ("linear", "spectrogram")]
    postnet += [("Griffin-Lim", "no weights"), ("sound", "")]
    alt_text = (
        f"Tacotron in three rows. The encoder runs once: {_in_order(encoder)}. The decoder attends to its "
        f"memory, and runs step by step: {_in_order(decoder)}. The last of those frames goes back to "
        f"its start. The post-net runs once: {_in_order(postnet)}."
    )
    with sheet((WIDTH, 4.0), alt_text) as ax:
        _row(ax, 0.3, range(4), encoder)
        _row(ax, 1.7, range(6), decoder, ends=True)
        _row(ax, 3.4, range(5, 0, -1), postnet)
        for x, y, text in ((0, 0.15, "Encoder: once"), (0, 1.55, "Decoder: step by step")):
            ax.text(x, y, text, va="center", size=11)
        ax.text(_centre(4) + _WIDE / 2, 3.25, "Post-net: once", ha="right", va="center", size=11)

        arrow(ax, [(_centre(3), 0.3 + _HIGH), (_centre(3), 1.7)])
        note(ax, _centre(3) + 0.08, 1.2, "memory: a vector for each symbol", "left")
        start, end = _centre(3) - 0.35, _centre(2)
        arrow(ax, [(start, 1.7), (start, 1.42), (end, 1.42), (end, 1.7)])
        note(ax, (start + end) / 2, 1.3, "what it last read")
        start, end, bottom = _centre(5) - 0.35, _centre(0), 1.7 + _HIGH
        arrow(ax, [(start, bottom), (start, 2.6), (end, 2.6), (end, bottom)], marked=True)
        fed_back = "speaking: the last frame just made          training: the same frame of the recording"
        note(ax, (start + end) / 2, 2.75, fed_back, color=ORANGE)
        arrow(ax, [(_centre(5), bottom), (_centre(5), 3.4)])


def cbhg() -> None:
    """The convolution bank, the projections with their residual, the highways and the GRU."""
    size, top = (WIDTH, 2.45), 0.9 - _HIGH / 2
    later = [("max-pool", "over 2 positions"), ("projections", "2 convolutions")]
    alt_text = (
        "The CBHG. Its input goes through a bank of convolutions of widths 1 to K side by side, a "
        "max-pool and two projections. The input itself is added back, and highways and a two-way GRU follow."
    )
    with sheet(size, alt_text) as ax:
        box(ax, (0, top, 0.6, _HIGH), "input")
        for row, label in enumerate(["width 1", "width 2", "…", "width K"]):
            y = 0.21 + 0.46 * row
            box(ax, (1.1, y - 0.17, 0.9, 0.34), label, marked=True)
            arrow(ax, [(0.6, 0.9), (0.8, 0.9), (0.8, y), (1.1, y)])
            arrow(ax, [(2.0, y), (2.22, y), (2.22, 0.9), (2.5, 0.9)])
        for x, (label, caption) in zip((2.5, 4.0), later, strict=True):
            box(ax, (x, top, _WIDE, _HIGH), label, caption)
        ax.add_patch(Circle((5.65, 0.9), 0.15, ec=GREY, fc="white"))
        ax.text(5.65, 0.9, "+", ha="center", va="center")
        box(ax, (6.05, top, _WIDE, _HIGH), "Highways", "each position", marked=True)
        box(ax, (7.55, top, 1.4, _HIGH), "GRU, both ways", "the whole sequence", marked=True)
        for x in (3.75, 5.25, 5.8, 7.3):
            arrow(ax, [(x, 0.9), (x + 0.25, 0.9)])
        note(ax, 1.55, 1.93, "Convolution Bank", color=ORANGE)
        arrow(ax, [(0.3, top + _HIGH), (0.3, 2.2), (5.65, 2.2), (5.65, 1.05)])
        note(ax, 4.1, 2.07, "residual: the input itself")


def reduction_factor(r: int, steps: int = 4) -> None:
    """Each decoder step makes r frames, and only the last of them goes on to the next step."""
    size, left = (WIDTH, 2.0), 0.9
    pitch = (WIDTH - left) / steps
    frame = (pitch - 0.15) / r
    alt_text = (
        f"{steps} decoder steps with a reduction factor of {r}. The first is fed silence. Each makes "
        "a group of that many frames, and only the group's last frame is fed to the next step."
    )
    with sheet(size, alt_text) as ax:
        _frame(ax, 0.1, 0.36, "0", ORANGE)
        note(ax, 0.28, 0.12, "silence")
        last = 0.28
        for step in range(steps):
            x = left + step * pitch
            middle = x + r * frame / 2
            for number in range(r):
                color = ORANGE if number == r - 1 else BLUE
                _frame(ax, x + number * frame, frame, str(step * r + number + 1), color)
            note(ax, middle, 0.12, f"{r} frames" if r > 1 else "1 frame")
            box(ax, (middle - 0.4, 1.45, 0.8, 0.45), f"step {step + 1}")
            arrow(ax, [(middle, 1.45), (middle, 1.0)])
            arrow(ax, [(last, 1.0), (last, 1.675), (middle - 0.4, 1.675)], marked=True)
            last = x + r * frame - min(frame / 2, 0.2)


def _row(ax: Axes, y: float, columns: range, boxes: list[tuple[str, str]], ends: bool = False) -> None:
    """Boxes joined by arrows. `ends` marks those in the first and the last column."""
    for column, (label, caption) in zip(columns, boxes, strict=True):
        box(ax, (column * _PITCH, y, _WIDE, _HIGH), label, caption, ends and column in (0, 5))
        if column != columns[0]:
            edge = _centre(column) - columns.step * _WIDE / 2
            arrow(ax, [(edge - columns.step * (_PITCH - _WIDE), y + _HIGH / 2), (edge, y + _HIGH / 2)])


def _in_order(boxes: list[tuple[str, str]]) -> str:
    return ", ".join(label for label, _ in boxes)


def _centre(column: int) -> float:
    return column * _PITCH + _WIDE / 2


def _frame(ax: Axes, x: float, width: float, label: str, color: str) -> None:
    ax.add_patch(Rectangle((x, 0.25), width, 0.75, ec=color, fc=(color, 0.15)))
    ax.text(x + width / 2, 0.625, label, ha="center", va="center", size=9)
