"""Transcripts in JSON: an object from clips to texts, or records with named fields."""

import json
import re
from collections.abc import Iterator
from typing import Any

from helpers import text_files
from helpers.corpus.reading.clips import Folder, Parts
from helpers.corpus.reading.columns import read_records
from helpers.corpus.reading.tables import headed
from helpers.corpus.reading.text_column import WRITTEN, Choice, refuse_choice
from helpers.corpus.records import Entry, Skipped
from helpers.errors import InputError
from helpers.text_files import quoted, tidy

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?|[{}\n]')
_ONE_A_LINE = re.compile(r"\s*\{.*\}[ \t]*\n\s*\{")
_DEEPEST = 5


def read_json(folder: Folder, file: Parts, choice: Choice) -> Iterator[Entry | Skipped]:
    name, text = "/".join(file), "\n".join(text_files.read_lines(folder.path(file)))
    records = {}
    if name.lower().endswith(".jsonl") or _ONE_A_LINE.match(text):
        for number, line in enumerate(text.split("\n"), 1):
            try:
                if line.strip():
                    records[f"{name}:{number}"] = read_record(line)
            except InputError as error:
                yield Skipped(f"{name}:{number}", str(error))
    elif found := _records_in(_parse(text, name, parse_int=str, parse_float=str)):
        records = {f"{name}, record {number}": dict(_fields(each)) for number, each in enumerate(found, 1)}
    else:
        yield from _read_alignments(text, file, choice)
    if records:
        yield from read_records(records, folder, file[:-1], choice)


def read_record(text: str) -> dict[str, str]:
    """One object's fields. Those within others are named as `speaker.id` is."""
    try:
        record = json.loads(text, parse_int=str, parse_float=str, strict=False)
    except (json.JSONDecodeError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"is not a valid JSON object: {quoted(text.strip())}")
    return dict(_fields(record))


def _fields(value: Any, *keys: str) -> Iterator[tuple[str, str]]:
    """A list of several values is no field: it may hold the candidates of a recogniser."""
    match value:
        case str(text) | [str(text)]:
            yield ".".join(keys), text
        case dict(inner) | [dict(inner)] if len(keys) < _DEEPEST:
            for key, each in inner.items():
                yield from _fields(each, *keys, key)


def _records_in(content: Any) -> list[dict[str, Any]]:
    """The objects of a list, of the longest list in an object, or of an object from ids to objects."""
    if isinstance(content, dict):
        if all(isinstance(each, dict) for each in content.values()):
            return [{"key": key} | each for key, each in content.items()]
        if headed(list(content)[:50], WRITTEN) and not any(
            isinstance(each, list) for each in content.values()
        ):
            return [content]
    lists = content.values() if isinstance(content, dict) else [content]
    objects = (each for each in lists if isinstance(each, list) and {*map(type, each)} == {dict})
    return max(objects, key=len, default=[])


def _parse(text: str, name: str, **options: Any) -> Any:
    try:
        return json.loads(text, strict=False, **options)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno} is not valid JSON ({error.msg}); mend that line") from None
    except RecursionError:
        return None


def _read_alignments(text: str, file: Parts, choice: Choice) -> Iterator[Entry | Skipped]:
    """An object from each clip's path to its text, or to a list that holds the text."""
    name = "/".join(file)
    # A dict would silently keep only the last of a repeated key.
    pairs = _parse(text, name, object_pairs_hook=tuple, parse_int=float)
    if not isinstance(pairs, tuple):
        raise InputError(
            f'{name} must hold one JSON object, such as {{"audio/a.wav": "the sentence"}}, '
            'or records such as {"file_name": "a.wav", "text": "the sentence"}'
        )
    refuse_choice(choice, name)
    for (clip, value), line in zip(pairs, _key_lines(text), strict=True):
        where = f"{name}:{line}"
        match value:
            case str(said) | list([str(said)]):
                yield Entry(tidy(clip), tidy(said), "", where, file[:-1])
            case list([_, _, *_]):
                yield Skipped(where, f"{quoted(clip)} has {len(value)} candidate texts; keep the right one")
            case _:
                yield Skipped(where, f"{quoted(clip)} has no text")


def _key_lines(text: str) -> Iterator[int]:
    """The line of each outermost key of valid JSON, which the json module does not tell."""
    line, depth = 1, 0
    for token in _TOKEN.finditer(text):
        if token[1] and depth == 1:
            yield line
        depth += (token[0] == "{") - (token[0] == "}")
        line += token[0].count("\n")
