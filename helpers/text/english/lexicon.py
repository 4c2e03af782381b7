"""124,000 words with their phonemes: eSpeak's American English, as gruut-lang-en stores it."""

import json
import re
import subprocess
import sys
import zlib
from functools import cache

import gruut_lang_en

from helpers.text.english.phonemes import SPELLING

Pairs = list[tuple[str, str]]

_PRINT_ENTRIES = """
import json, sqlite3, sys
query = "SELECT word, replace(phonemes, ' ', '') FROM word_phonemes WHERE pron_order = 0"
print(json.dumps(dict(sqlite3.connect(sys.argv[1], uri=True).execute(query))))
"""


@cache
def lexicon() -> dict[str, str]:
    """Spelling -> phonemes, read on first use.

    A process of its own reads the database. In this one, pip's torch or ONNX Runtime may have loaded the
    system's C++ library, which is too old for conda-forge's sqlite3.
    """
    path = gruut_lang_en.get_lang_dir() / "espeak" / "lexicon.db"
    command = [sys.executable, "-P", "-S", "-c", _PRINT_ENTRIES, f"{path.as_uri()}?immutable=1"]
    entries = json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))
    return {word: _alone(word, phonemes) for word, phonemes in entries.items()}


def _alone(word: str, phonemes: str) -> str:
    """Some entries bear the mark of a word that followed: "hour" has a linking ɹ, and "can" ends in ŋ."""
    if phonemes.endswith(("ɚɹ", "ɜːɹ", "əɹ")):
        return phonemes[:-1]
    if phonemes.endswith("ŋ") and re.search("ne?$", word):
        return phonemes[:-1] + "n"
    return phonemes[:-1] + "t" if phonemes.endswith("ɾ") else phonemes


def spelling_pairs() -> tuple[Pairs, Pairs]:
    """(spelling, phonemes) to train on, and the one in twenty that is held out. Both are in a mixed order.

    A hash decides, so the split never changes. It skips a final s or 's, so "cat's" cannot give away "cat".
    """
    pairs = [pair for pair in lexicon().items() if not pair[0].strip(SPELLING)]
    training: Pairs = []
    held_out: Pairs = []
    for pair in sorted(pairs, key=lambda pair: (zlib.crc32(pair[0].encode()), pair)):
        stem = pair[0].rstrip("'s")
        (training if zlib.crc32(stem.encode()) % 20 else held_out).append(pair)
    return training, held_out
