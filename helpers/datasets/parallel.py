"""Reading sentence pairs, for translation: one table, or two files of equal length."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from helpers import text_files
from helpers.corpus.reading import tables
from helpers.corpus.reading.tables import Row, heading
from helpers.corpus.records import Skipped, first_reasons
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.text_files import tidy

Columns = tuple[int | str, int | str]

_SOURCE = {"source", "src", "sourcetext", "input", "original", "원문", "입력"}
_TARGET = {"target", "tgt", "trg", "targettext", "output", "translation", "번역", "번역문", "출력"}
_NUMBERING = {"", "id", "sid", "no", "index", "번호", "순번"}
_OTHER_HEADINGS = (
    "english en eng 영어 영문, korean ko kr kor 한국어 한글 국문, japanese ja jp jpn 일본어, "
    "chinese zh 중국어, french fr, german de, spanish es, text sentence 문장, question q 질문, answer a 답변"
)
_SYNONYMS = [_SOURCE, _TARGET, *(set(words.split()) for words in _OTHER_HEADINGS.split(","))]


class Pair(NamedTuple):
    source: str
    target: str


def read_parallel(
    source: PathLike, target: PathLike | None = None, *, columns: Columns = (0, 1)
) -> list[Pair]:
    """Sentence pairs from one table, or from the matching lines of two files.

    `columns` picks a table's source and target, by number from 0 or by their names in the header.
    Lines that cannot be used are left out, and a warning names them.
    """
    path = Path(source).expanduser()
    other = None if target is None else Path(target).expanduser()
    with tables.collector_paused():
        found = list(_from_files(path, other) if other else _from_table(path, columns))
    pairs = [item for item in found if isinstance(item, Pair)]
    skipped = [item for item in found if isinstance(item, Skipped)]
    if not pairs:
        raise InputError(f"found no sentence pairs in {path.name}: {first_reasons(skipped) or 'it is empty'}")
    if skipped:
        message = f"left out {len(skipped):,} of {len(found):,} lines: "
        warnings.warn(message + first_reasons(skipped, 20), stacklevel=2)
    return pairs


def _pair(source: str, target: str, where: str) -> Pair | Skipped:
    pair = Pair(*(tidy(side.replace("\xa0", " ")) for side in (source, target)))
    if text_files.is_damaged(source + target):
        return Skipped(where, text_files.UNREADABLE)
    if not all(pair):
        return Skipped(where, f"the {'target' if pair.source else 'source'} is empty")
    return pair


def _from_files(source: Path, target: Path) -> Iterator[Pair | Skipped]:
    sources, targets = _sentences(source), _sentences(target)
    if len(sources) != len(targets):
        for lines in (sources, targets):
            while lines and not tidy(lines[-1]):
                lines.pop()
    if len(sources) != len(targets):
        raise InputError(
            f"{source.name} has {len(sources)} lines but {target.name} has {len(targets)}; "
            "each line of one must match the same line of the other"
        )
    # Blank lines go only after pairing: dropping one first would shift every later sentence.
    for number, (left, right) in enumerate(zip(sources, targets, strict=True), 1):
        if left.strip() or right.strip():
            yield _pair(left, right, f"{source.name}:{number}")


def _sentences(path: Path) -> list[str]:
    """A file's lines. A stray carriage return is no line break, unless the file has no other kind."""
    text = text_files.read_text(path)
    newline = "\n" if "\n" in text else "\r"
    return text.removesuffix(newline).split(newline) if text else []


def _from_table(path: Path, columns: Columns) -> Iterator[Pair | Skipped]:
    _check_columns(columns)
    separator, rows = tables.read_rows(text_files.read_lines(path))
    if 2 * sum(len(row.cells) == 1 for row in rows) > len(rows):  # a comma in the others is punctuation
        raise InputError(f"most lines of {path.name} have no separator; give a table, or two files")
    while rows and not any(row.cells[0].strip() for row in rows):  # a sheet that starts in column B
        rows = [Row(row.line, row.cells[1:]) for row in rows if len(row.cells) > 1]

    header = _find_header(rows, columns)
    names = [heading(cell) for cell in header.cells] if header else []
    left, right = _positions(columns, names, path)
    width = len(names) or tables.usual_width(rows)
    for row in rows:
        where = f"{path.name}:{row.line}"
        if header and row.line < header.line:
            if sum(bool(cell.strip()) for cell in row.cells) > 1:
                yield Skipped(where, f"lies above the header on line {header.line}")
        elif header and row.cells == header.cells:
            continue
        elif len(row.cells) == 1:
            yield Skipped(where, tables.why_unsplit(row, separator))
        elif len(row.cells) <= max(left, right):
            yield Skipped(where, f"has {len(row.cells)} columns, too few for columns={columns}")
        elif separator in ",;" and any(cell.strip() for cell in row.cells[width:]):
            yield Skipped(where, f"has {len(row.cells)} columns, not {width}; quote text with {separator!r}")
        else:
            yield _pair(row.cells[left], row.cells[right], where)


def _check_columns(columns: Columns) -> None:
    is_pair = isinstance(columns, tuple | list) and len(columns) == 2 and columns[0] != columns[1]
    if not (is_pair and all(isinstance(c, str) or (isinstance(c, int) and c >= 0) for c in columns)):
        raise InputError(f"columns must be two different numbers from 0, or header names, not {columns!r}")


def _find_header(rows: list[Row], columns: Columns) -> Row | None:
    """The first of the top rows that names two different things. A word beside its translation is a pair."""
    asked = {heading(column) for column in columns if isinstance(column, str)}
    for row in rows[:6]:
        names = set(map(heading, row.cells))
        meanings = sum(not words.isdisjoint(names - asked) for words in _SYNONYMS)
        if meanings + len(names & asked) > 1:
            return row
    return None


def _positions(columns: Columns, names: list[str], path: Path) -> list[int]:
    """The source's and the target's column numbers, given the header's `names` (if any)."""
    if tuple(columns) == (0, 1) and _SOURCE.intersection(names) and _TARGET.intersection(names):
        return [next(i for i, name in enumerate(names) if name in side) for side in (_SOURCE, _TARGET)]
    if tuple(columns) == (0, 1) and len(names) > 2 and names[0] in _NUMBERING:
        raise InputError(f"the first column of {path.name} numbers the rows; try columns=(1, 2)")
    for column in columns:
        if isinstance(column, str) and heading(column) not in names:
            raise InputError(f"{path.name} has no header with a column named {column!r}; give its number")
    return [names.index(heading(column)) if isinstance(column, str) else column for column in columns]
