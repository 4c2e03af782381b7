"""Recognising how a corpus is laid out, and reading its transcripts as entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from helpers import text_files
from helpers.corpus.reading.clips import Folder, Parts
from helpers.corpus.reading.columns import read_table
from helpers.corpus.reading.json_files import read_json
from helpers.corpus.reading.kaldi import read_kaldi
from helpers.corpus.reading.sidecars import find_sidecars, read_sidecars
from helpers.corpus.reading.text_column import Choice, ChooseColumn, refuse_choice
from helpers.corpus.records import Entry, Skipped
from helpers.errors import InputError
from helpers.text_files import quoted, tidy

Lines = list[Entry | Skipped]

CUT_ADVICE = "for a long recording, use malsori cut RECORDING [SCRIPT] --out CORPUS"

# Transcripts that are known by name. Within one folder, an earlier layout wins.
_LAYOUTS = {
    "kss": re.compile(r"transcript.*\.txt"),
    "metadata": re.compile(r"metadata\.(csv|tsv|txt)"),
    "alignments": re.compile(r"alignments?\.json"),
    "trans": re.compile(r".*[._]trans\.(txt|tsv)"),
    "json": re.compile(r"metadata\.jsonl"),
    "common voice": re.compile(r"validated\.tsv"),
    "kaldi": re.compile(r"wav\.scp"),
    "festvox": re.compile(r"txt\.done\.data"),
}
_JSON_SUFFIXES = (".json", ".jsonl")
_TABLE_SUFFIXES = (".txt", ".csv", ".tsv", ".psv", ".list", ".trn", ".data", *_JSON_SUFFIXES)
_NOT_TRANSCRIPTS = re.compile(r"readme|licen[cs]e|notice|credits|_about|invalidated\.tsv")
_MOST_GUESSES = 50
# Lines that are no table: Festvox's ( a "text" ), and KsponSpeech's a.pcm :: text.
_LINE_FORMS = (re.compile(r'\(\s*(\S+)\s+"(.*)"\s*\)'), re.compile(r"([^|\t]+?\.\w{3,4}) ?::(.*)"))
_NOT_READ = {
    ".textgrid": "a Praat TextGrid",
    ".eaf": "an ELAN file",
    ".stm": "a NIST STM file",
    ".ctm": "a NIST CTM file",
    ".xml": "XML",
    ".srt": "a file of subtitles",
    ".vtt": "a file of subtitles",
} | dict.fromkeys((".docx", ".hwp", ".hwpx", ".pdf"), "a document")


def layout_of(name: str) -> str:
    """The layout that a transcript's file name suggests."""
    return _known_layout(name) or ("json" if name.lower().endswith(_JSON_SUFFIXES) else "table")


def _known_layout(name: str) -> str:
    return next((layout for layout, pattern in _LAYOUTS.items() if pattern.fullmatch(name.lower())), "")


def refuse_unread(path: Path) -> None:
    """Name a format that is not read, and say what to do with it."""
    text_files.refuse_packed(path)
    if kind := _NOT_READ.get(path.suffix.lower()):
        raise InputError(
            f"{path.name} is {kind}, which is not read as a transcript; "
            f"write a metadata.csv with lines such as 'a.wav|the sentence', or {CUT_ADVICE}"
        )


def read_transcript(folder: Folder, file: Parts, choice: Choice, alone: bool = True) -> Lines:
    """A transcript's lines. An unreadable one among several costs only its own."""
    try:
        return list(_read(folder, file, choice))
    except InputError as error:
        if alone or isinstance(error, ChooseColumn):
            raise
        return [Skipped("/".join(file), str(error))]


def _read(folder: Folder, file: Parts, choice: Choice) -> Iterator[Entry | Skipped]:
    if layout_of(file[-1]) == "kaldi":
        refuse_choice(choice, "a Kaldi folder")
        return read_kaldi(folder, file[:-1])
    if file[-1].lower().endswith(_JSON_SUFFIXES):
        return read_json(folder, file, choice)
    lines = text_files.read_lines(folder.path(file))
    sample = [tidy(line) for line in lines[:20] if line.strip()]
    for form in _LINE_FORMS:
        if 2 * sum(bool(form.fullmatch(line[:2000])) for line in sample) > len(sample):
            refuse_choice(choice, file[-1])
            return _read_form(form, lines, file)
    return read_table(lines, folder, file, choice)


def _read_form(form: re.Pattern[str], lines: list[str], file: Parts) -> Iterator[Entry | Skipped]:
    for number, line in enumerate(map(tidy, lines), 1):
        where = f"{'/'.join(file)}:{number}"
        if found := form.fullmatch(line):
            yield Entry(found[1], tidy(found[2].replace('\\"', '"')), "", where, file[:-1])
        elif line:
            yield Skipped(where, f"is not in the form of the other lines: {quoted(line)}")


def read_folder(folder: Folder, choice: Choice) -> tuple[str, Lines]:
    """The layout's name and the entries. Well-known names come first, then whatever names the clips."""
    sidecars = find_sidecars(folder, None)
    beside = {file for clip, file in sidecars.items() if file[:-1] == clip[:-1]}
    taken = set(sidecars.values()) if 2 * len(sidecars) > len(folder.clips) else beside
    texts = [file for file in folder.files if _may_be_transcript(folder, file) and file not in taken]
    known = _known_transcripts(texts)
    known_lines = [line for file in known for line in read_transcript(folder, file, choice, len(known) == 1)]
    if _names_a_clip(folder, known_lines):
        return layout_of(known[0][-1]), known_lines

    plain = sum(file[-1].lower().endswith((".txt", ".lab")) for file in beside)
    others = sorted(set(texts).difference(known))
    if 2 * plain <= len(folder.clips) and (found := _find_table(folder, others, choice)):
        return found
    if sidecars:
        if choice is not None and not (sidecars := find_sidecars(folder, choice)):
            refuse_choice(choice, "a text file for each clip")
        return "sidecars", list(read_sidecars(folder, sidecars, texts, choice))
    if known or len(texts) == 1:  # its lines will say what is wrong
        return layout_of((known or texts)[0][-1]), known_lines or read_transcript(folder, texts[0], choice)
    raise _no_transcript(folder, texts)


def _may_be_transcript(folder: Folder, file: Parts) -> bool:
    name = file[-1].lower()
    if name == "wav.scp":
        return folder.path((*file[:-1], "text")).is_file()
    return (name.endswith(_TABLE_SUFFIXES) or name == "text") and not _NOT_TRANSCRIPTS.match(name)


def _known_transcripts(texts: list[Parts]) -> list[Parts]:
    """The transcripts with well-known names: one kind for each folder, and none below another."""
    found: dict[Parts, dict[str, list[Parts]]] = defaultdict(lambda: defaultdict(list))
    for file in texts:
        if layout := _known_layout(file[-1]):
            found[file[:-1]][layout].append(file)
    chosen = []
    for place, by_layout in found.items():
        if not any(place[:depth] in found for depth in range(len(place))):
            layout = next(layout for layout in _LAYOUTS if layout in by_layout)
            if len(by_layout[layout]) > 1 and layout != "trans":
                raise _several(by_layout[layout])
            chosen += by_layout[layout]
    return chosen


def _names_a_clip(folder: Folder, lines: Lines) -> bool:
    return any(isinstance(line, Entry) and folder.find(line.name, line.folder).clips for line in lines)


def _find_table(folder: Folder, texts: list[Parts], choice: Choice) -> tuple[str, Lines] | None:
    """The file, of any name, that pairs these clips with text; or one in each of several folders."""
    found: dict[Parts, Lines] = {}
    misses = 0
    for file in sorted(texts, key=len):
        if misses == _MOST_GUESSES or (found and len(file) > len(next(iter(found)))):
            break
        lines = read_transcript(folder, file, choice, alone=False)
        if _names_a_clip(folder, lines):
            found[file] = lines
        else:
            misses += 1
    tables = {file: lines for file, lines in found.items() if layout_of(file[-1]) != "json"}
    if tables and max(map(len, tables.values())) == max(map(len, found.values())):
        found = tables  # the JSON was made from the table, for some other toolkit
    if len({file[:-1] for file in found}) < len(found):
        raise _several(list(found))
    return (layout_of(min(found)[-1]), list(chain(*found.values()))) if found else None


def _several(files: list[Parts]) -> InputError:
    names = ", ".join("/".join(file) for file in files[:5])
    return InputError(f"found {len(files)} transcripts ({names}); give the path of the one to use")


def _no_transcript(folder: Folder, texts: list[Parts]) -> InputError:
    for file in sorted(folder.files, key=len):
        refuse_unread(folder.path(file))
    if not folder.clips:
        return InputError(f"found no clips and no transcript in {folder.root}")
    for above, distance in zip(folder.root.parents, ("one folder", "two folders"), strict=False):
        with suppress(OSError):
            if name := next(filter(_known_layout, sorted(file.name for file in above.iterdir())), None):
                return InputError(f"the transcript {name} is {distance} up from these clips; give {above}")
    tried = f" ({'/'.join(texts[0])} names none of them)" if texts else ""
    example = folder.clips[0][-1]
    count = f"{len(folder.clips):,} clips" if len(folder.clips) > 1 else "one clip"
    return InputError(
        f"found {count} but no transcript in {folder.root}{tried}; give the folder that "
        f"holds both, or add a metadata.csv with lines such as '{example}|the sentence'; {CUT_ADVICE}"
    )
