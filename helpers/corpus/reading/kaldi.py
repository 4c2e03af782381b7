"""Kaldi's data folder: `text`, `wav.scp` and `utt2spk`, each with an utterance's id first."""

import re
from collections.abc import Iterator

from helpers.corpus.reading.clips import Folder, Parts, split_suffix
from helpers.corpus.records import Entry, Skipped
from helpers.text_files import quoted, read_lines, tidy


def read_kaldi(folder: Folder, place: Parts) -> Iterator[Entry | Skipped]:
    def pairs(name: str) -> list[list[str]]:
        path = folder.path((*place, name))
        lines = read_lines(path) if name == "text" or path.exists() else []
        return [[*tidy(line).split(maxsplit=1), "", ""][:2] for line in lines]

    sources, speakers, segments = (dict(pairs(name)) for name in ("wav.scp", "utt2spk", "segments"))
    if all(id == speaker for id, speaker in speakers.items()):  # how Kaldi says that they are unknown
        speakers = {}
    for number, (id, text) in enumerate(pairs("text"), 1):
        if not id:
            continue
        where, path = f"{'/'.join((*place, 'text'))}:{number}", _path_in(sources.get(id, ""))
        by_id, by_path = folder.find(id, place).clips, folder.find(path, place).clips
        if path and not by_path and folder.find(f"../{path}", place).clips:  # from the recipe's folder
            path, by_id = f"../{path}", []
        name = id if not path or (by_id and by_path in ([], by_id)) else path
        if not by_id and id in segments:
            yield Skipped(where, "Kaldi's segments file makes it a part of a recording; use malsori cut")
        elif not by_id and not path and id in sources:
            yield Skipped(
                where, f"wav.scp makes it with a command ({quoted(sources[id])}); save it as a file"
            )
        else:
            yield Entry(name, text, "", where, place, speakers.get(id, ""))


def _path_in(source: str) -> str:
    """The file of a line of wav.scp. A command is never run; one that only decodes a file names it."""
    if not source.endswith("|"):
        return source
    files = [word.strip("\"'") for word in source.split() if split_suffix(word.strip("\"'"))[1]]
    return (
        files[0] if len(files) == 1 and not re.search(r" (trim|speed|-ss|-to|-t \d|--skip)", source) else ""
    )
