"""From lines to cells. Transcripts and parallel text share this."""

import csv
import gc
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import NamedTuple

from helpers.text_files import UNREADABLE, is_damaged, quoted, tidy

MAX_LINES_IN_CELL = 10
MAX_COLUMNS = 200  # later ones are not read
SAMPLE_LINES = 300  # how many lines decide what kind of table a file is


class Row(NamedTuple):
    line: int  # counted from 1, as an editor does
    cells: list[str]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Spare a long read Python's searches for garbage, each of which walks every row so far in vain."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def read_rows(lines: list[str], is_clip: Callable[[str], bool] | None = None) -> tuple[str, list[Row]]:
    """A table's separator, and its rows that are not empty.

    The separator is the one that sets free the most names of clips, which punctuation cannot sway. Failing
    that, it is a tab or `|` if half the lines have one, and else whichever splits them most evenly.
    csv.Sniffer gives up when rows differ in width, as they do with commas typed in a sentence.
    """
    sample = list(islice(filter(str.strip, lines), SAMPLE_LINES))

    def evidence(separator: str) -> tuple[int, float]:
        rows = [row for row in _split_rows(sample, separator) if len(row.cells) > 1]
        clips = sum(any(map(is_clip, row.cells[:12])) for row in rows) if is_clip else 0
        if separator in "\t|" and 2 * sum(separator in line for line in sample) >= len(sample):
            return clips, SAMPLE_LINES
        width = usual_width(rows)
        return clips, 0.5 if separator == " " else sum(len(row.cells) == width for row in rows)

    separator = max("\t|;, " if is_clip else "\t|;,", key=evidence)
    return separator, list(_split_rows(lines, separator))


def heading(cell: str) -> str:
    """A header cell in a form for look-up: `File_Name (wav)` becomes `filename`."""
    return re.sub(r"\(.*\)|[\W_]", "", tidy(cell[:100]).casefold())


def headed(header: Sequence[str], headings: str) -> list[int]:
    """The columns that have one of `headings`, in their order. `info.text` and `speaker.id` count too."""
    names = [{heading("".join(cell.split(".")[-parts:])) for parts in (1, 2)} for cell in header]
    found = (index for name in headings.split() for index, each in enumerate(names) if name in each)
    return list(dict.fromkeys(found))


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells among rows that have several; on a tie, the smaller."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(sorted(widths), key=widths.__getitem__, default=0)


def why_unsplit(row: Row, separator: str) -> str:
    """What is wrong with a row of one cell."""
    text = row.cells[0]
    return UNREADABLE if is_damaged(text) else f"has no separator ({separator!r}): {quoted(text)}"


def _split_rows(lines: list[str], separator: str) -> Iterator[Row]:
    """A space as the separator splits each line once."""
    unquote = separator in ",;" or (separator != " " and _quotes_are_markup(lines, separator))
    index = 0
    while index < len(lines):
        line, used = lines[index], 1
        cells = line.split(maxsplit=1) if separator == " " else line.split(separator, MAX_COLUMNS)
        if unquote and '"' in line:
            following = (text + "\n" for text in lines[index : index + MAX_LINES_IN_CELL])
            reader = csv.reader(following, delimiter=separator, strict=True, skipinitialspace=True)
            with suppress(csv.Error):  # a quote that never closes is text, and swallows no later line
                cells, used = next(reader), reader.line_num
        is_excel_hint = index == 0 and re.fullmatch('"?sep=."?', line.strip(" "))
        if any(map(tidy, cells)) and not is_excel_hint:
            yield Row(index + 1, cells[:MAX_COLUMNS])
        index += used


def _quotes_are_markup(lines: list[str], separator: str) -> bool:
    """Whether the quotes in a tab or `|` table were put there by a spreadsheet, not by the author.

    A spreadsheet wraps whole cells, doubles the quotes inside, and treats all cells alike.
    """
    if not any('"' in line for line in lines):
        return False
    text, edge = "\n".join(lines), re.escape(separator)
    whole_cell = re.compile(f'(?<![^{edge}\n])"((?:[^"]|"")*+)"(?![^{edge}\n])')
    inside, outside = whole_cell.findall(text), whole_cell.sub("", text)
    if '"' in outside:
        return False
    if any(separator in cell for cell in inside):  # or else a quotation that spans two cells
        widths = [{line.count(separator) for line in each.split("\n")} - {0} for each in (outside, text)]
        return len(widths[0]) == 1 != len(widths[1])
    if any('"' in cell or "\n" in cell for cell in inside):
        return True
    bare_rows = [line for line in outside.split("\n") if separator in line and re.search(r"[^\W\d]", line)]
    quotes_everything = len(bare_rows) <= 1 and len(inside) > 2 * len(bare_rows)  # but perhaps the header
    quotes_commas = "," not in outside and all("," in cell for cell in inside)  # as Excel does
    return quotes_everything or quotes_commas
