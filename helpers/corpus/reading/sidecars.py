"""A corpus with one file of text for each clip: beside it, or in a folder like its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from helpers import text_files
from helpers.corpus.reading.clips import Folder, Parts, key_of
from helpers.corpus.reading.columns import read_records
from helpers.corpus.reading.json_files import read_record
from helpers.corpus.reading.text_column import Choice
from helpers.corpus.records import Entry, Skipped
from helpers.errors import InputError
from helpers.text_files import tidy

# Of a clip's files, the first in this order is read.
_ENDINGS = (".normalized.txt", ".original.txt", ".txt", ".lab", ".srt", ".vtt", ".json")
_CUE = re.compile(r"(?m)^[\d:.,]+ --> .*\n((?:.+\n?)*)")
_TIMED_LINE = re.compile(r"\s*([\d.]+)\s+([\d.]+)\s+(\S.*)")  # as Audacity, HTK and TIMIT write them


def find_sidecars(folder: Folder, choice: Choice) -> dict[Parts, Parts]:
    """The file of each clip that has one. Only JSON has columns to choose from."""
    endings = _ENDINGS if choice is None else (".json",)
    texts: dict[Parts, Parts] = {}
    for ending in endings:
        for file in folder.files:
            if file[-1].lower().endswith(ending):
                texts.setdefault(_key(file), file)
    clips = {clip: _key(clip) for clip in folder.clips} if texts else {}
    # With wav/mina/1.wav and txt/mina/1.txt, the folders that only one side has do not count.
    shared = {part for key in clips.values() for part in key[:-1]} & {
        part for key in texts for part in key[:-1]
    }

    def loose(key: Parts) -> Parts:
        return (*(part for part in key[:-1] if part in shared), key[-1])

    places = {key[:-1] for key in clips.values()}
    apart = _unique({key for key in texts if key[:-1] not in places}, loose)
    keys = {key: apart.get(short) for short, key in _unique({*clips.values()}, loose).items()}
    found = {clip: texts.get(key) or texts.get(keys.get(key) or ()) for clip, key in clips.items()}
    return {clip: file for clip, file in found.items() if file}


def _key(file: Parts) -> Parts:
    """What a clip and its text share. VCTK's texts do not name the microphone."""
    ending = next((each for each in _ENDINGS if file[-1].lower().endswith(each)), "")
    *folders, stem = key_of((*file[:-1], file[-1][: len(file[-1]) - len(ending)]))
    return (*folders, stem.removesuffix("_mic1"))


def _unique(keys: set[Parts], shorten: Callable[[Parts], Parts]) -> dict[Parts, Parts]:
    groups = defaultdict(list)
    for key in keys:
        groups[shorten(key)].append(key)
    return {short: group[0] for short, group in groups.items() if len(group) == 1}


def read_sidecars(
    folder: Folder, sidecars: dict[Parts, Parts], texts: list[Parts], choice: Choice
) -> Iterator[Entry | Skipped]:
    done, records = set(), {}
    for clip in folder.clips:
        name = "/".join(clip)
        if clip not in sidecars:
            if "_mic2." not in name:
                yield Skipped(name, "has no .txt file of the same name beside it")
        elif (file := sidecars[clip]) not in done:  # a.m4a and the a.wav made from it are one clip
            done.add(file)
            where = "/".join(file)
            try:
                text = "\n".join(text_files.read_lines(folder.path(file)))
                if where.lower().endswith(".json"):
                    records[where] = read_record(text) | {"audio_filepath": name}
                else:
                    yield Entry(tidy(name), tidy(_without_times(text)), "", f"{where}:1", ())
            except InputError as error:
                yield Skipped(where, str(error))
    if records:
        yield from read_records(records, folder, (), choice)
    places, used = {file[:-1] for file in done}, set(map(_key, done))
    for file in texts:
        if file[:-1] in places and file[-1].lower().endswith(".txt") and _key(file) not in used:
            yield Skipped("/".join(file), "its clip is missing: none of the same name lies beside it")


def _without_times(text: str) -> str:
    """The words of subtitles or of timed labels; any other text as it is."""
    if cues := _CUE.findall(text):
        spoken = " ".join(cues)
        return re.sub("<[^<>]*>", "", spoken) if spoken.strip() else text
    lines = [_TIMED_LINE.fullmatch(line) for line in text.split("\n") if line.strip()]
    # "3 4 5" may be what is said, so one line needs a 0 to start from, or fractions.
    timed = [line for line in lines if line]
    if (
        timed
        and len(timed) == len(lines)
        and (len(timed) > 1 or re.match(r"\s*(0\s+\d{4}|\d+\.\d{3})", text))
    ):
        return " ".join(line[3] for line in timed)
    return text
