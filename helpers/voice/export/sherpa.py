"""What sherpa-onnx needs beside the graph: metadata, a table of tokens, and a lexicon."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from helpers.text.english.lexicon import lexicon
from helpers.text.english.normalization import normalize
from helpers.text.english.pronunciation import CORRECTIONS, phonemes_of, pronounce
from helpers.voice.export.signs import CUT

SYLLABLES = "".join(map(chr, range(ord("가"), ord("힣") + 1)))
LAST_NUMBER = 2100  # sherpa-onnx passes over a word that is not listed, so the counts and the years are
OTHER_WORDS = ("&", "%", "+", "mr", "mrs", "ms", "dr", "vs", "etc")


def metadata(config: Mapping[str, Any]) -> dict[str, str]:
    """From Piper's JSON. With the `characters` front end, sherpa-onnx gives the graph the text as it is."""
    is_text = config["phoneme_type"] == "text"
    return {
        "model_type": "vits",  # to sherpa-onnx, any graph with Piper's inputs
        "comment": "piper",
        "language": config["language"]["name_english"],
        "voice": config["espeak"]["voice"],
        "has_espeak": str(int(not is_text)),
        "n_speakers": str(config["num_speakers"]),
        "sample_rate": str(config["audio"]["sample_rate"]),
    } | ({"frontend": "characters"} if is_text else {})


def tokens_text(config: Mapping[str, Any]) -> str:
    """A line for each character, with its id. Of white space, the format can hold only the space."""
    ids = {each: index for each, (index,) in config["phoneme_id_map"].items() if each not in "\t\n"}
    if config["language"]["family"] == "ko":  # Piper splits syllables into jamo, and sherpa-onnx does not
        ids |= {each: ord(each) for each in SYLLABLES} | {".": ord(CUT)}
    return "".join(f"{each} {index}\n" for each, index in ids.items())


def lexicon_text(config: Mapping[str, Any]) -> str:
    """A line for each word. A voice that reads characters has no use for one, but apps ask for the file."""
    if config["language"]["family"] == "ko":
        entries = {each: unicodedata.normalize("NFD", each) for each in SYLLABLES}
    elif config["phoneme_type"] == "text":
        entries = {each: each for each in config["phoneme_id_map"] if each.isascii() and each.islower()}
    else:
        entries = dict(english_entries())
    # A hyphen is how the graph is told of a space inside an entry.
    return "".join(f"{word} || {' '.join(said.replace(' ', '-'))}\n" for word, said in entries.items())


def english_entries() -> Iterator[tuple[str, str]]:
    """Each word as it is said inside a phrase, and then the commonest of what is written in figures."""
    for word in sorted({*lexicon(), *CORRECTIONS}):
        if re.fullmatch("[a-z][a-z']*", word):
            yield word, (said := phonemes_of(word))
            if "'" in word:
                yield word.replace("'", "’"), said
    hundred = range(101)
    figures = [*map(str, range(LAST_NUMBER + 1)), *(f"{each}%" for each in hundred), *map(ordinal, hundred)]
    for written in [*figures, *(f"${each}" for each in hundred), *OTHER_WORDS]:
        yield written, pronounce(normalize(written))
    # It cuts a number at each comma and colon: 5,000 and 7:05.
    yield from ((f"0{digit}", pronounce(normalize(f"oh {digit}"))) for digit in range(1, 10))
    yield from (("00", pronounce("o'clock")), ("000", pronounce("thousand")))


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
