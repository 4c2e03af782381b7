"""The pieces of a corpus report, as plain text."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence

from helpers.text.symbols import LEADS, TAILS, VOWELS

_BAR = 40  # characters
_MOST_BINS = 10


def printable(text: str) -> str:
    """Control characters as escapes: in a file name or a transcript, they could drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def histogram(values: Sequence[float]) -> list[str]:
    """One bar for each range of values, from the lower bound up to but not including the upper."""
    steps = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, math.ceil(max(values)))
    step = next(step for step in steps if max(values) // step - min(values) // step < _MOST_BINS)
    counts = Counter(int(value // step) for value in values)
    tallest = max(counts.values())
    return [
        f"  {index * step:>4g} to {(index + 1) * step:<4g} {counts[index]:>7,} "
        f"{'#' * math.ceil(_BAR * counts[index] / tallest)}".rstrip()
        for index in range(min(counts), max(counts) + 1)
    ]


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} seconds"
    return f"{seconds / 60:.1f} minutes" if seconds < 3600 else f"{seconds / 3600:.1f} hours"


def some(items: Sequence[str], count: int = 5) -> str:
    rest = f" and {len(items) - count:,} more" if len(items) > count else ""
    return ", ".join(items[:count]) + rest or "none"


def counted(items: Sequence[str]) -> str:
    return f"{len(items):,} ({some(items, 3)})" if items else "none"


def jamo_names(jamo: str) -> str:
    """Jamo by their place, as stand-alone letters: a terminal would join the conjoining ones together."""
    groups = []
    for place, members in (("leads", LEADS), ("vowels", VOWELS), ("tails", TAILS)):
        names = [unicodedata.name(one).split()[-1] for one in jamo if one in members]
        if names:
            groups.append(" ".join([place, *(unicodedata.lookup(f"HANGUL LETTER {name}") for name in names)]))
    return "; ".join(groups) or "none"
