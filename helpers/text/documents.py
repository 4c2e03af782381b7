"""Telling a file of prose from the other files that people take for one, and saying how to convert those."""

import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from helpers.errors import InputError
from helpers.text_files import MAX_LINE_BYTES, decode, read_lines

OPENING_BYTES = 2000  # enough to hold a format's signature, or a mail's first headers
MOST_NOT_TEXT = 20  # control characters in that opening. Fewer are damage, which is named by its line
BYTES_PER_CHARACTER = 4  # at most, in any encoding

_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a]")
_COLOURS = re.compile(r"\x1b\[[\d;]{0,20}m")  # of a terminal's output


class Format(NamedTuple):
    name: str
    suffixes: str
    command: str  # that makes plain text of it
    signature: bytes = b"(?!)"  # a pattern for its first bytes, in case it was given another suffix
    printer: str = ""  # a command that prints that text, for a pipe


def _pandoc(name: str, suffixes: str, reader: str, signature: bytes = b"(?!)") -> Format:
    printer = f"pandoc -f {reader} -t plain --wrap=none {{file}}"
    return Format(name, suffixes, f"{printer} -o {{text}}", signature, printer)


_MAIL_BODY = (
    "import email, email.policy, sys; "
    "mail = email.message_from_binary_file(open(sys.argv[1], 'rb'), policy=email.policy.default); "
    "print(mail.get_body(('plain', 'html')).get_content())"
)
_MAIL = f'python -c "{_MAIL_BODY}" {{file}}'
_CUES = "sed -E '/-->|^WEBVTT|^[0-9]*[[:space:]]*$/d; s/<[^>]*>//g'"
SUBTITLES = Format(
    "subtitles",
    ".srt .vtt",
    _CUES + " {file} > {text}",
    rb"WEBVTT|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->",
    _CUES + " {file}",
)
FORMATS = (
    SUBTITLES,
    Format(
        "subtitles of another kind",
        ".ass .ssa .sbv .smi .lrc",
        "ffmpeg -i {file} {stem}.srt",
        printer="ffmpeg -v error -i {file} -f srt - | " + _CUES,
    ),
    Format("a PDF", ".pdf", "pdftotext {file} {text}", rb"%PDF-", "pdftotext {file} -"),
    _pandoc("a web page", ".html .htm .xhtml", "html", rb"(?i:<!doctype html|<html[\s>])"),
    _pandoc("an e-book", ".epub", "epub"),
    _pandoc("a Word document", ".docx", "docx"),
    _pandoc("an OpenDocument text", ".odt", "odt"),
    _pandoc("rich text", ".rtf", "rtf", rb"\{\\rtf"),
    _pandoc("LaTeX", ".tex", "latex"),
    _pandoc("a notebook", ".ipynb", "ipynb"),
    Format(
        "a formatted document",
        ".doc .pages",
        "soffice --headless --convert-to txt:Text {file}",
        printer="soffice --cat {file}",
    ),
    Format("a Hangul document", ".hwp", "hwp5txt {file} --output {text}", printer="hwp5txt {file}"),
    Format("a Hangul document", ".hwpx", ""),
    Format(
        "a mail",
        ".eml",
        _MAIL + " > {text}",
        rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)+?(?i:MIME-Version|Message-ID): ",
        _MAIL,
    ),
    Format(
        "a recording",
        ".wav .flac .ogg .opus .mp3 .m4a .aac .aiff .wma .webm .mp4 .mov .mkv",
        "malsori cut {file} --out {stem}-corpus, which writes its words to metadata.csv",
        rb"(?s:RIFF.{4}WAVE|fLaC|OggS\0|ID3[\2-\4]|.{4}ftyp)",
    ),
)


def read_document(path: Path, most_characters: int, subtitles: bool = False, pipe_to: str = "") -> str:
    """A file of plain text or Markdown, with \\n between its lines. `subtitles` also lets SRT and VTT in.

    `pipe_to` is a command that reads standard input, for the advice on another format.
    """
    found = _format_of(path)
    if found and not (subtitles and found is SUBTITLES):
        raise InputError(f"{path.name} is {found.name}, not plain text: {_advice(path, found, pipe_to)}")
    return _checked("\n".join(read_lines(path)), path.name, most_characters)


def read_piped_document(stream: BinaryIO, most_characters: int) -> str:
    """The same, from standard input. An endless one is refused as soon as it passes the limit."""
    name, most_bytes = "standard input", most_characters * BYTES_PER_CHARACTER
    if len(data := stream.read(most_bytes + 1)) > most_bytes:
        raise InputError(f"{name} has too many characters: the limit is {most_characters:,}; split it")
    if found := _format_by_signature(data[:OPENING_BYTES]):
        advice = f"pipe it through {found.printer.format(file='FILE')}" if found.printer else "give its words"
        raise InputError(f"{name} is {found.name}, not plain text: {advice}")
    if max(map(len, data.splitlines()), default=0) > MAX_LINE_BYTES:
        raise InputError(f"{name} has a line of over {MAX_LINE_BYTES:,} bytes; split it")
    return _checked(re.sub("\r\r\n|\r\n?", "\n", decode(data)), name, most_characters)


def _checked(text: str, name: str, most_characters: int) -> str:
    text = _COLOURS.sub("", text)
    if len(_NOT_TEXT.findall(text, 0, OPENING_BYTES)) > MOST_NOT_TEXT:
        raise InputError(f"{name} is not text; give plain text, saved as UTF-8")
    if len(text) > most_characters:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {most_characters:,}; split it"
        )
    return text


def _format_of(path: Path) -> Format | None:
    opening = b""
    with suppress(OSError):  # reading its text says why
        if path.is_file():
            with path.open("rb") as file:
                opening = file.read(OPENING_BYTES)
    by_suffix = (each for each in FORMATS if path.suffix.lower() in each.suffixes.split())
    return next(by_suffix, None) or _format_by_signature(opening)


def _format_by_signature(opening: bytes) -> Format | None:
    opening = opening.removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((each for each in FORMATS if re.match(each.signature, opening)), None)


def _advice(path: Path, found: Format, pipe_to: str) -> str:
    stem = path.with_suffix("")
    text = Path(f"{stem}-plain.txt")  # a.txt may be the file itself, or another of the user's
    names = {key: shlex.quote(str(name)) for key, name in {"file": path, "stem": stem, "text": text}.items()}
    if pipe_to and found.printer:
        return f"pipe its text in, with {found.printer} | {pipe_to}".format_map(names)
    if found.command:
        return f"convert it with {found.command}".format_map(names)
    return "save it as plain text, and give that file"
