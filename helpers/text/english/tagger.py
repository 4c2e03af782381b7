"""Parts of speech, from the conditional random field (CRF) that gruut-lang-en ships beside its lexicon.

The file is in CRFsuite's format. NumPy runs it here, since CRFsuite is a compiled package and does not give
what the homograph model needs most: what the neighbours alone say of a word.
"""

import base64
import string
import struct
from collections.abc import Iterator, Sequence
from functools import cache

import gruut_lang_en
import numpy as np

FEATURE = np.dtype([("is_transition", "<u4"), ("source", "<u4"), ("tag", "<u4"), ("weight", "<f8")])


class Tagger:
    """Gives each word a probability for each of the Penn Treebank's `tags`: NN, VB, JJ and so on."""

    def __init__(self, stored: bytes) -> None:
        features_at, tags_at, attributes_at = struct.unpack_from("<3I", stored, 28)
        self.tags = _strings(stored, tags_at)
        self.rows = {name: row for row, name in enumerate(_strings(stored, attributes_at))}
        (count,) = struct.unpack_from("<I", stored, features_at + 8)
        features = np.frombuffer(stored, FEATURE, count, features_at + 12)
        states, transitions = (features[features["is_transition"] == kind] for kind in (0, 1))
        self.weights = np.zeros((len(self.rows), len(self.tags)), np.float32)
        self.weights[states["source"], states["tag"]] = states["weight"]
        self.transitions = np.ones((len(self.tags), len(self.tags)))
        self.transitions[transitions["source"], transitions["tag"]] = np.exp(transitions["weight"])

    def knows(self, word: str) -> bool:
        """Whether it has learned this word, in just these capitals and small letters."""
        return _identity(word) in self.rows

    def probabilities(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Two of (words, tags): given the whole sentence, and given all but each word's own spelling."""
        spelling = np.exp([self._score(_spelling(word)) for word in words])
        context = np.exp([self._score(_context(words, place)) for place in range(len(words))])
        emissions = spelling * context
        forward, backward = np.ones_like(emissions), np.ones_like(emissions)
        for place in range(1, len(words)):
            forward[place] = _normalized((forward[place - 1] * emissions[place - 1]) @ self.transitions)
            backward[-place - 1] = _normalized(self.transitions @ (backward[-place] * emissions[-place]))
        return _normalized(forward * emissions * backward), _normalized(forward * context * backward)

    def _score(self, attributes: Iterator[tuple[str, float]]) -> np.ndarray:
        known = {self.rows[name]: value for name, value in attributes if name in self.rows}
        return np.array(list(known.values()), float) @ self.weights[list(known)]


@cache
def tagger() -> Tagger:
    return Tagger((gruut_lang_en.get_lang_dir() / "pos" / "model.crf").read_bytes())


def _strings(stored: bytes, start: int) -> list[str]:
    """A table of names, in the order of their ids. A record is an id, a length, the name and a NUL."""
    count, index_at = struct.unpack_from("<2I", stored, start + 16)
    places = (start + offset + 8 for offset in struct.unpack_from(f"<{count}I", stored, start + index_at))
    return [stored[place : stored.index(0, place)].decode() for place in places]


def _identity(word: str) -> str:
    return "word:" + base64.b64encode(word.encode()).decode()


def _spelling(word: str) -> Iterator[tuple[str, float]]:
    """A word's attributes, by the names that gruut trained them under."""
    yield _identity(word), 1
    for size in (2, 3):
        yield f"word[:{size}]:{word[:size]}", 1
        yield f"word[-{size}:]:{word[-size:]}", 1


def _context(words: Sequence[str], place: int) -> Iterator[tuple[str, float]]:
    yield "BOS", place == 0
    yield "EOS", place == len(words) - 1
    for near in range(max(place - 2, 0), min(place + 3, len(words))):
        word, side = words[near], f"{near - place:+}:" if near != place else ""
        yield f"{side}bias", 1
        yield f"{side}len(word)", min(len(word), 20)  # any longer is no word, and would overflow
        yield f"{side}word.ispunctuation", word in string.punctuation
        if side:
            yield from ((side + name, value) for name, value in _spelling(word))


def _normalized(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)
