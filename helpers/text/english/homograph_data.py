"""Sentences labelled with a homograph's reading, to train and to measure the homograph model."""

import csv
import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from helpers.text.english.homograph_readings import READINGS

# The data's name for our second reading, where it does not label that one "verb".
SECOND_READINGS = {
    *("aged_adj", "august_adj", "axes_nou", "bass_corp", "bologna_geo", "bow_nou-ship", "buffet_vrb"),
    *("analyses_vrb", "celtic_adj-nou-sports", "content_adj-nou-vrb", "dove_vrb", "invalid_nou", "jesus_es"),
    *(
        "job_bible",
        "lead_nou-vrb",
        "mate_nou",
        "minute_adj",
        "mobile_geo",
        "pasty_adj",
        "polish",
        "ravel_nam",
    ),
    *("read_past", "reading_geo", "recount_vrb", "rodeo_geo", "row_2", "sake_jp", "tear_vrb", "wound_vrb"),
}
THIRD_READINGS = ("august_nam", "mobile_nou-art")  # we have no such reading, so these always count as wrong


class Example(NamedTuple):
    sentence: str
    word: str
    occurrence: int  # how often the word has come earlier in the sentence
    reading: str  # its phonemes


def wikipedia_examples(folder: Path) -> dict[str, list[Example]]:
    """The train.tsv of the Wikipedia Homograph Data, cut by a hash into "train", "tuning" and "test"."""
    verbs = {row["wordid"] for row in _rows(folder / "wordids.tsv") if row["label"] == "verb"}
    parts: dict[str, list[Example]] = {"train": [], "tuning": [], "test": []}
    for row in _rows(folder / "train.tsv"):
        sentence, word, name = row["sentence"], row["homograph"], row["wordid"]
        before = sentence.encode()[: int(row["start"])].decode(errors="ignore")  # the offsets count bytes
        before = unicodedata.normalize("NFKD", before.lower()).replace("\u0301", "")
        occurrence = len(re.findall(f"(?<![a-z]){word}(?![a-z])", before))
        reading = "?" if name in THIRD_READINGS else READINGS[word][name in verbs or name in SECOND_READINGS]
        part = {0: "test", 1: "tuning"}.get(zlib.crc32(sentence.encode()) % 10, "train")
        parts[part].append(Example(sentence, word, occurrence, reading))
    return parts


def everyday_examples(path: Path) -> list[Example]:
    """From lines such as `lead lˈɛd: A lead pipe. | It is lead.` A line that starts with # is a comment."""
    examples = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            label, sentences = line.split(": ", 1)
            word, reading = label.split()
            examples += [Example(sentence, word, 0, reading) for sentence in sentences.split(" | ")]
    return examples


def place_of(example: Example, tokens: list[str]) -> int | None:
    """Where the labelled word is among the tokens of the normalised sentence."""
    places = [place for place, token in enumerate(tokens) if token.removesuffix("'s") == example.word]
    return places[example.occurrence] if example.occurrence < len(places) else None


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t")
