"""Reading a text file however it was saved, and tidying or quoting what it holds."""

import codecs
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO, cast

import chardet

from helpers.errors import InputError

MAX_FILE_BYTES = 256_000_000
MAX_LINES = 2_000_000
MAX_LINE_BYTES, MAX_JSON_LINE_BYTES = 1_000_000, 40_000_000  # a whole JSON file may be one line
UNREADABLE = "has bytes that are not text; save the file as UTF-8"

_UNZIP = "an archive: unpack it (python -m zipfile -e FILE FOLDER) and give the folder"
_UNTAR = "an archive: unpack it (tar -xf FILE, or gunzip FILE) and give what comes out"
_EXPORT = "a spreadsheet: save it as CSV UTF-8 and give that file"
_PARQUET = (
    "a Parquet file: unpack it with pandas.read_parquet, writing the text as a CSV table "
    "and each row's audio['bytes'], if any, to a file of its own"
)
_ARROW = "a Hugging Face Arrow file: open it with datasets.load_from_disk, and save its clips and a CSV table"
PACKED = (
    {".zip": _UNZIP, ".parquet": _PARQUET, ".arrow": _ARROW}
    | dict.fromkeys((".tar", ".gz", ".tgz", ".bz2", ".xz"), _UNTAR)
    | dict.fromkeys((".7z", ".rar"), "an archive: unpack it with 7-Zip and give the folder")
    | dict.fromkeys((".xlsx", ".xls", ".ods"), _EXPORT)
)
_SIGNATURES = {b"PK\x03\x04": _UNZIP, b"PAR1\x15": _PARQUET, b"\x1f\x8b": _UNTAR}
_ENCODINGS = ["utf-8", "cp949", "cp1252", "utf-16", "utf-32"]
# One stray byte makes a whole file pass for Windows-1252. Its UTF-8 or CP949 then reads as this mojibake.
_MOJIBAKE = "â€|Ã[¡-¿]|(?:[°-¶¸-º¼-È][¡-þ]){2}"
_DAMAGE = re.compile(f"[\x00\ufffd\ud800-\udfff]|{_MOJIBAKE}")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")  # with those that reverse text
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))


def read_text(path: Path) -> str:
    """A whole file. One that is packed, or past a limit, is refused before it is decoded."""
    refuse_packed(path)
    try:
        if not path.is_file():
            raise InputError(f"there is no file {path}")
        _check_limit(path, "bytes", path.stat().st_size, MAX_FILE_BYTES)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    for signature, advice in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"{path.name} is {advice}")
    _check_limit(path, "lines", max(data.count(b"\n"), data.count(b"\r")), MAX_LINES)
    limit = MAX_JSON_LINE_BYTES if path.suffix.lower() == ".json" else MAX_LINE_BYTES
    _check_limit(path, "bytes in one line", max(map(len, data.splitlines()), default=0), limit)
    return decode(data)


def decode(data: bytes) -> str:
    """Bytes that fit no encoding become U+FFFD, so that a message can name their line."""
    return data.decode(_encoding_of(data), "replace").removeprefix("\ufeff")


def _encoding_of(data: bytes) -> str:
    # All of the bytes, since the first accent may come on the last line.
    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"  # it names none for a text with many control characters


def decoded_lines(stream: BinaryIO) -> Iterator[str]:
    """The lines of standard input, each as soon as it has arrived."""
    for number, line in enumerate(_arriving_lines(cast(io.BufferedIOBase, stream)), start=1):
        if is_damaged(line):
            raise InputError(f"line {number} of standard input {UNREADABLE}")
        yield line.removeprefix("\ufeff").rstrip("\r")


def _arriving_lines(stream: io.BufferedIOBase) -> Iterator[str]:
    decoder, unfinished = None, ""
    while block := stream.read1(MAX_LINE_BYTES):
        if not block.endswith(b"\n"):
            block += stream.readline(MAX_LINE_BYTES)  # half a character would hide the encoding
        if decoder is None and not block.isascii():  # until then, the encodings all agree
            decoder = codecs.getincrementaldecoder(_encoding_of(block))("replace")
        lines = (unfinished + (decoder.decode(block) if decoder else block.decode())).split("\n")
        if max(map(len, lines)) > MAX_LINE_BYTES:
            raise InputError(f"standard input has a line of over {MAX_LINE_BYTES:,} characters; split it")
        unfinished = lines.pop()
        yield from lines
    if unfinished := unfinished + (decoder.decode(b"", final=True) if decoder else ""):
        yield unfinished


def _check_limit(path: Path, unit: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"{path.name} has {count:,} {unit}; the limit is {limit:,}, so split it")


def refuse_packed(path: Path) -> None:
    """Say how to unpack a file whose suffix is that of an archive or a binary table."""
    if advice := PACKED.get(path.suffix.lower()):
        raise InputError(f"{path.name} is {advice}")


def read_lines(path: Path) -> list[str]:
    """A table's lines. `str.splitlines` would also break at U+2028 and others that sentences hold."""
    return read_text(path).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def is_damaged(text: str) -> bool:
    return _DAMAGE.search(text) is not None


def tidy(text: str) -> str:
    """Composed (NFC), on one line, without the invisible marks and outer spaces that editors leave."""
    if not text.isprintable():
        text = text.translate(_INVISIBLE).replace("\n", " ").replace("\r", " ")
    return unicodedata.normalize("NFC", text.strip())


def escape_controls(text: str) -> str:
    """A name that can drive no terminal, wherever it is printed later."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def quoted(text: str, limit: int = 60) -> str:
    """Someone's text for a message: short, and with control characters as escapes."""
    return repr(text if len(text) <= limit else f"{text[: limit // 2]}...{text[-limit // 2 :]}")


def check_speaker(name: str, known: Collection[str], owner: str) -> str:
    if (name := tidy(str(name))) not in known:
        names = ", ".join(map(repr, list(known)[:30])) + (", ..." if len(known) > 30 else "")
        raise InputError(
            f"{owner} has no speaker {name!r}; " + (f"choose from {names}" if known else "it names none")
        )
    return name
