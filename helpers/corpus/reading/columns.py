"""Reading a transcript that is a table: which row is the header, and which column is what."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from helpers.audio.files import AUDIO_SUFFIXES
from helpers.corpus.reading import tables
from helpers.corpus.reading.clips import Folder, Parts, split_suffix
from helpers.corpus.reading.speakers import HEADINGS, looks_like_speakers
from helpers.corpus.reading.tables import Row, headed, heading
from helpers.corpus.reading.text_column import (
    SPOKEN,
    WRITTEN,
    Choice,
    are_sentences,
    ask,
    chosen_column,
    find_text,
    hangul,
    is_english,
)
from helpers.corpus.records import Entry, Skipped
from helpers.errors import InputError
from helpers.text_files import tidy

# Headings in the form that `heading` gives them. Earlier ones are preferred.
_CLIP = (
    "audiofilepath audiofilename audiofile audiopath filename filepath file wavfilename wavfile wavpath "
    "wav audio clip recording path 파일명 파일이름 파일경로 파일 음성파일 오디오파일 녹음파일 오디오 "
    "음성 경로 uttid utteranceid clipid fileid id name 아이디 이름"
)
_ENGLISH = "english en englishtranslation translation gloss 영어 영문 번역 영어번역"
_KSS_WIDTH = 6
_LOOKED_AT = 2000  # characters of a cell, to tell what its column is
_RECORDER_HEADER = ["file", "text", "english"]
_FORMULA_GUARD = re.compile("^'(?='*[-=+@])")  # the recorder's, so that a spreadsheet runs no text
_ANOTHER_ROW = re.compile(rf"\w({'|'.join(map(re.escape, AUDIO_SUFFIXES))})[|,;\t]", re.IGNORECASE)

IsClip = Callable[[str], bool]


class Columns(NamedTuple):
    """Column numbers from 0; None for a column that the table lacks."""

    clip: int
    written: int
    spoken: int | None  # the text again, with numbers and letters spelled out
    english: int | None
    width: int
    speaker: int | None = None


def read_table(lines: list[str], folder: Folder, file: Parts, choice: Choice) -> Iterator[Entry | Skipped]:
    """One Entry or Skipped for each row. Titles, headers and empty rows give nothing."""
    name, is_clip = "/".join(file), _clip_test(folder, file[:-1])
    separator, rows = tables.read_rows(lines, is_clip)
    header, rows = _take_header(rows, is_clip, choice)
    if separator in ",;":
        rows = [_rejoin(row, separator) if len(row.cells) > len(header) else row for row in rows]
    if header[:3] == _RECORDER_HEADER:
        rows = [Row(line, [_FORMULA_GUARD.sub("", cell) for cell in cells]) for line, cells in rows]
    rows = [row for row in rows if row.cells != header]  # several exports, pasted one below the other
    columns = _find_columns(rows, header, is_clip, choice, name)
    for row, part in zip(rows, _parts_of_recordings(rows, header, columns), strict=True):
        where, fault = f"{name}:{row.line}", _fault(row, columns, separator) or part
        yield Skipped(where, fault) if fault else _entry(row, columns, where, file[:-1])


def read_records(
    records: dict[str, dict[str, str]], folder: Folder, place: Parts, choice: Choice
) -> Iterator[Entry | Skipped]:
    """Records with named fields, each under where it came from, read as the rows of a table."""
    name = next(iter(records))
    header = list(dict.fromkeys(key for record in records.values() for key in record))[: tables.MAX_COLUMNS]
    rows = [Row(0, [record.get(key, "") for key in header]) for record in records.values()]
    columns = _find_columns(rows, header, _clip_test(folder, place), choice, name, guess=False)
    for where, row, part in zip(records, rows, _parts_of_recordings(rows, header, columns), strict=True):
        yield Skipped(where, part) if part else _entry(row, columns, where, place)


def _clip_test(folder: Folder, place: Parts) -> IsClip:
    return cache(lambda cell: bool(folder.find(tidy(cell), place).clips))


def _entry(row: Row, columns: Columns, where: str, place: Parts) -> Entry:
    name, english, speaker = (_cell(row, each) for each in (columns.clip, columns.english, columns.speaker))
    return Entry(
        name, _cell(row, columns.spoken) or _cell(row, columns.written), english, where, place, speaker
    )


def _parts_of_recordings(rows: list[Row], header: list[str], columns: Columns) -> list[str]:
    """For each row, a fault if its text is that of a stretch of its file, and not of the whole."""
    if not headed(header, "offset start starttime startms begin begintime 시작 시작시간"):
        return [""] * len(rows)
    offset = next(iter(headed(header, "offset")), None)
    uses = Counter(_cell(row, columns.clip) for row in rows)
    fault = "gives the times of a part of a recording; make clips of it with malsori cut"
    return [
        fault * (uses[_cell(row, columns.clip)] > 1 or bool(_cell(row, offset).strip("0."))) for row in rows
    ]


def _speaker_column(rows: list[Row], header: list[str], columns: Columns) -> int | None:
    if named := headed(header, HEADINGS):
        return min(named)
    whole = [row for row in rows if len(row.cells) == columns.width]
    spare = headed(header, "name 이름 character") if header else range(min(columns.width, 50))
    others = (column for column in spare if column not in columns[:4])
    return next((each for each in others if looks_like_speakers([_cell(row, each) for row in whole])), None)


def _cell(row: Row, column: int | None) -> str:
    return tidy(row.cells[column]) if column is not None and column < len(row.cells) else ""


def _take_header(rows: list[Row], is_clip: IsClip, choice: Choice) -> tuple[list[str], list[Row]]:
    """The header's cells (none if there is no header), and the rows below it and below any title."""
    known = {*_CLIP.split(), *WRITTEN.split(), *SPOKEN.split()}
    known |= {heading(choice)} if isinstance(choice, str) and not choice.isdigit() else set()
    header: list[str] = []
    start = best = 0
    for index, row in enumerate(rows[:20]):
        if any(split_suffix(tidy(cell))[1] or is_clip(cell) for cell in row.cells[:12]):
            break
        count = sum(heading(cell) in known for cell in row.cells)
        if len(row.cells) > 1 and count > best:
            header, start, best = row.cells, index + 1, count
        # A spreadsheet pads its title with empty cells. A lone word may instead be a clip with no text.
        elif index == 0 and " " in tidy(row.cells[0]) and {*map(tidy, row.cells[1:])} == {""}:
            start = 1
    return header, rows[start:]


def _rejoin(row: Row, separator: str) -> Row:
    """Undo the split at a comma typed inside a sentence: it has a space after it, and the others do not."""
    cells = row.cells[:2]
    for cell in row.cells[2:]:
        is_gloss = hangul(cells[-1]) and not hangul(cell)
        if cell.startswith(" ") and not cells[-1].startswith(" ") and not is_gloss and cells[-1]:
            cells[-1] += separator + cell
        else:
            cells.append(cell)
    return Row(row.line, cells)


def _find_columns(
    rows: list[Row], header: list[str], is_clip: IsClip, choice: Choice, name: str, guess: bool = True
) -> Columns:
    """Each column's meaning: by its heading where that is known, else by what the column holds."""
    sample = list(islice((row for row in rows if len(row.cells) > 1), tables.SAMPLE_LINES))
    width = len(header) or tables.usual_width(rows)
    values = [[_cell(row, column)[:_LOOKED_AT] for row in sample] for column in range(max(width, 3))]

    def clip_score(column: int) -> tuple[int, bool]:
        score = sum(is_clip(cell) + bool(split_suffix(cell)[1]) for cell in set(values[column]))
        return score, [column] == clip_headings[:1]

    clip_headings = headed(header, _CLIP)
    clip = max(range(len(values)), key=clip_score)
    names_clips = any(map(is_clip, values[clip]))  # if not, that is the fault to report
    others = sorted(set(range(max(width, 2))) - {clip, *headed(header, HEADINGS)})
    if not others:
        raise InputError("the transcript has a column of speakers, but none of text")
    spoken = None
    if choice is not None and names_clips:
        written = chosen_column(choice, values, header, others, name)
    elif not guess and not headed(header, f"{WRITTEN} {SPOKEN}"):
        if names_clips and (sentences := [each for each in others if are_sentences(values[each])]):
            raise ask(f"{name} has no field named text, and these could be it", values, header, sentences)
        raise InputError(f"{name} has no field named text; add one, or name another with --text-column")
    else:
        (written, *rivals), spoken = find_text(values, header, others)
        if rivals and names_clips:
            raise ask(f"in {name}, these columns could be the text", values, header, [written, *rivals])
    later = [] if headed(header, WRITTEN) else [each for each in others if each > written and each != spoken]
    glosses = headed(header, _ENGLISH) + [each for each in later if is_english(values[each])]
    columns = Columns(clip, written, spoken, next((each for each in glosses if each != written), None), width)
    return columns._replace(speaker=_speaker_column(rows, header, columns))


def _fault(row: Row, columns: Columns, separator: str) -> str:
    """Why this row's cells cannot be trusted; empty if they can."""
    count, width = len(row.cells), columns.width
    if count == 1:
        return tables.why_unsplit(row, separator)
    last = max(columns.clip, columns.written)
    ends_in_its_text = count <= max(last, columns.spoken or 0) + 1 < width
    if count <= last or (separator == "|" and width > 3 and ends_in_its_text):
        return f"is cut short: it has {count} columns, not {width}"
    if "\n" in row.cells[columns.written] and _ANOTHER_ROW.search(row.cells[columns.written]):
        return "has a quote that is not closed, and so takes in the lines after it"
    if any(map(tidy, row.cells[width:])) and not _is_fuller_row(row, columns, separator):
        return f"has {count} columns, not {width}; a stray {separator!r}, or a lost line break?"
    return ""


def _is_fuller_row(row: Row, columns: Columns, separator: str) -> bool:
    """Whether a row with extra cells is just a line of KSS's fuller form, with its text twice."""
    written, spoken = set(hangul(_cell(row, columns.written))), set(hangul(_cell(row, columns.spoken)))
    repeats = bool(spoken) and 2 * len(written & spoken) >= len(written)
    joined = _ANOTHER_ROW.search(separator.join(row.cells[columns.clip + 1 :]))
    return separator == "|" and len(row.cells) <= _KSS_WIDTH and repeats and not joined
