"""Telling a file of prose from the other files that people take for one, and saying how to convert those."""

import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from helpers.errors import InputError
from helpers.text_files import read_lines

OPENING_BYTES = 2000  # enough to hold a format's signature, or a mail's first headers
MOST_NOT_TEXT = 20  # control characters in that opening. Fewer are damage, which is named by its line

_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a]")
_COLOURS = re.compile(r"\x1b\[[\d;]{0,20}m")  # of a terminal's output


class Format(NamedTuple):
    name: str
    suffixes: str
    command: str  # that makes plain text of it
    signature: bytes = b"(?!)"  # a pattern for its first bytes, in case it was given another suffix


def _pandoc(name: str, suffixes: str, reader: str, signature: bytes = b"(?!)") -> Format:
    return Format(name, suffixes, f"pandoc -f {reader} -t plain --wrap=none {{file}} -o {{text}}", signature)


_MAIL_BODY = (
    "import email, email.policy, sys; "
    "mail = email.message_from_binary_file(open(sys.argv[1], 'rb'), policy=email.policy.default); "
    "print(mail.get_body(('plain', 'html')).get_content())"
)
SUBTITLES = Format(
    "subtitles",
    ".srt .vtt",
    "sed -E '/-->|^WEBVTT|^[0-9]*[[:space:]]*$/d; s/<[^>]*>//g' {file} > {text}",
    rb"WEBVTT|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->",
)
FORMATS = (
    SUBTITLES,
    Format("subtitles of another kind", ".ass .ssa .sbv .smi .lrc", "ffmpeg -i {file} {stem}.srt"),
    Format("a PDF", ".pdf", "pdftotext {file} {text}", rb"%PDF-"),
    _pandoc("a web page", ".html .htm .xhtml", "html", rb"(?i:<!doctype html|<html[\s>])"),
    _pandoc("an e-book", ".epub", "epub"),
    _pandoc("a Word document", ".docx", "docx"),
    _pandoc("an OpenDocument text", ".odt", "odt"),
    _pandoc("rich text", ".rtf", "rtf", rb"\{\\rtf"),
    _pandoc("LaTeX", ".tex", "latex"),
    _pandoc("a notebook", ".ipynb", "ipynb"),
    Format("a formatted document", ".doc .pages", "soffice --headless --convert-to txt:Text {file}"),
    Format("a Hangul document", ".hwp", "hwp5txt {file} --output {text}"),
    Format("a Hangul document", ".hwpx", ""),
    Format(
        "a mail",
        ".eml",
        f'python -c "{_MAIL_BODY}" {{file}} > {{text}}',
        rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)+?(?i:MIME-Version|Message-ID): ",
    ),
    Format(
        "a recording",
        ".wav .flac .ogg .opus .mp3 .m4a .aac .aiff .wma .webm .mp4 .mov .mkv",
        "malsori cut {file} --out {stem}-corpus, which writes its words to metadata.csv",
        rb"(?s:RIFF.{4}WAVE|fLaC|OggS\0|ID3[\2-\4]|.{4}ftyp)",
    ),
)


def read_document(path: Path, most_characters: int, subtitles: bool = False) -> str:
    """A file of plain text or Markdown, with \\n between its lines. `subtitles` also lets SRT and VTT in."""
    found = _format_of(path)
    if found and not (subtitles and found is SUBTITLES):
        raise InputError(f"{path.name} is {found.name}, not plain text: {_advice(path, found)}")
    text = _COLOURS.sub("", "\n".join(read_lines(path)))
    if len(_NOT_TEXT.findall(text, 0, OPENING_BYTES)) > MOST_NOT_TEXT:
        raise InputError(f"{path.name} is not text; give a file of plain text, saved as UTF-8")
    if len(text) > most_characters:
        raise InputError(
            f"{path.name} has {len(text):,} characters, and the limit is {most_characters:,}; split it"
        )
    return text


def _format_of(path: Path) -> Format | None:
    opening = b""
    with suppress(OSError):  # reading its text says why
        if path.is_file():
            with path.open("rb") as file:
                opening = file.read(OPENING_BYTES)
    opening = opening.removeprefix(b"\xef\xbb\xbf").lstrip()
    by_suffix = [each for each in FORMATS if path.suffix.lower() in each.suffixes.split()]
    by_signature = [each for each in FORMATS if re.match(each.signature, opening)]
    return next(iter(by_suffix + by_signature), None)


def _advice(path: Path, found: Format) -> str:
    stem = path.with_suffix("")
    text = Path(f"{stem}-plain.txt")  # a.txt may be the file itself, or another of the user's
    names = {"file": path, "stem": stem, "text": text}
    command = found.command.format_map({key: shlex.quote(str(name)) for key, name in names.items()})
    return f"convert it with {command}" if command else "save it as plain text, and give that file"
