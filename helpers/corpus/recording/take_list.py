"""The transcript of a folder of recordings: a CSV file that says which take holds which sentence."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from helpers.errors import InputError
from helpers.files import atomic_write
from helpers.text_files import read_text, tidy

_HEADER = ["file", "text", "english"]
_CLIP = re.compile(r"wavs/[\w-]+\.wav")
# A spreadsheet runs a cell that begins so, unless an apostrophe comes first. A text's own apostrophes
# get one more, so that taking one off always gives the text back.
_FORMULA = "(?='*[-=+@])"


class Row(NamedTuple):
    file: str
    text: str
    english: str


def write_durably(path: Path, data: bytes) -> None:
    with atomic_write(path, durable=True) as file:
        file.write(data)


def write_rows(path: Path, rows: dict[str, Row]) -> None:
    if not rows:
        path.unlink(missing_ok=True)
        return
    write_durably(path, encode_rows(rows.values()))


def encode_rows(rows: Iterable[Row]) -> bytes:
    table = [[re.sub(f"^{_FORMULA}", "'", cell) for cell in row] for row in [_HEADER, *rows]]
    # Some spreadsheets also split at a bare semicolon, and what follows it could be a formula.
    has_semicolon = any(";" in cell for row in table for cell in row)
    text = io.StringIO()
    csv.writer(
        text, lineterminator="\n", quoting=csv.QUOTE_ALL if has_semicolon else csv.QUOTE_MINIMAL
    ).writerows(table)
    return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark to see UTF-8


def read_rows(path: Path) -> dict[str, Row]:
    """Unlike `read_corpus`, this skips no line, since the next save would then erase it."""
    rows: dict[str, Row] = {}
    files = set()
    text = read_text(path)
    separator = next((each for each in text if each in ",;\t"), ",")  # no header or clip's name holds one
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    with suppress(csv.Error):
        for cells in reader:
            if not any(cells) or cells[:3] == _HEADER:
                continue
            row = Row(*(re.sub(f"^'{_FORMULA}", "", tidy(cell)) for cell in [*cells, "", ""][:3]))
            is_repeat = row.text in rows or row.file in files
            if any(cells[3:]) or not row.text or not _CLIP.fullmatch(row.file) or is_repeat:
                break
            rows[row.text] = row
            files.add(row.file)
        else:
            return rows
    raise InputError(
        f"{path}, line {reader.line_num}: expected wavs/NAME.wav,sentence,English with a clip and "
        "a sentence that no other line has; mend that line"
    )
