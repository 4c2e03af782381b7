"""Which reading a homograph has: a logistic regression on the words near it and their parts of speech.

scripts/train_homographs.py makes its weights. Some are shared by all words that can be verbs, so "Record
your voice" learns from "Close your eyes", and a word that was never trained on has those alone.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from helpers.text.english.homograph_readings import ADJECTIVE_OR_VERB, NOUN_OR_VERB, READINGS, SENSES
from helpers.text.english.lexicon import lexicon

WEIGHTS = Path(__file__).with_suffix(".json")
SHARED = "*"  # in place of a word, for the weights that words share
TOPIC_WINDOW = 10  # words on each side that may show the subject: "pipe" for lead, "river" for bass
UNLIKELY = 0.05  # a tag below this probability is no feature
SUREST = 1e-4  # the tagger is never right more often than this suggests

Features = dict[str, dict[str, float]]  # a homograph or SHARED -> the name of a feature -> its value


def tokens_of(text: str) -> list[str]:
    """The words and marks of normalised text."""
    return re.findall("[a-z']+|[.,!?]", text)


def stem_of(word: str) -> str | None:
    """The entry of READINGS that decides how `word` is said: "record" for records and record's."""
    for stem in (word, word.removesuffix("'s")):
        if stem in READINGS:
            return stem
    stems = [word[:-1], word[:-2]] if word.endswith(("sses", "shes", "xes")) else [word[:-1]]
    inflected = (stem for stem in stems if stem in NOUN_OR_VERB or stem in ADJECTIVE_OR_VERB)
    return next(inflected, None) if word.endswith("s") else None


def choose_readings(tokens: Sequence[str]) -> dict[int, tuple[str, str]]:
    """For each homograph, by its place: its stem, and the stem's phonemes in this sentence."""
    chosen = {}
    for place, stem, features in homographs_in(tokens):
        is_verb = stem in ADJECTIVE_OR_VERB and tokens[place] not in (stem, f"{stem}'s")
        chosen[place] = stem, READINGS[stem][is_verb or score(features, trained_weights()) > 0]
    return chosen


def score(features: Features, weights: Features) -> float:
    """The log-odds of the second reading."""
    return sum(
        value * weights.get(group, {}).get(name, 0)
        for group, values in features.items()
        for name, value in values.items()
    )


@cache
def trained_weights() -> Features:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))


def homographs_in(tokens: Sequence[str]) -> Iterator[tuple[int, str, Features]]:
    """The place, the stem and the features of each. A text with none does not load the tagger."""
    stems = {place: stem for place, token in enumerate(tokens) if (stem := stem_of(token))}
    if not stems:
        return
    from helpers.text.english.tagger import tagger

    whole, blind = (
        [dict(zip(tagger().tags, row, strict=True)) for row in probabilities.tolist()]
        for probabilities in tagger().probabilities(_as_written(tokens))
    )
    for place, stem in stems.items():
        grammar = _neighbours(tokens, place) | _parts_of_speech(whole, blind, place)
        grammar[f"led by {_word_before_adverbs(tokens, whole, place)}"] = 1.0
        near = tokens[max(place - TOPIC_WINDOW, 0) : place + TOPIC_WINDOW + 1]
        topic = {
            f"near {word.removesuffix('s')}": 1.0 for word in near if len(word) > 3 and word != tokens[place]
        }
        features = {stem: {"bias": 2.0, **grammar, **topic}}
        if stem not in SENSES:
            features[SHARED] = {"bias": 1.0, "usually a verb": _is_usually_verb(stem), **grammar}
        yield place, stem, features


def _word_before_adverbs(tokens: Sequence[str], tags: Sequence[dict[str, float]], place: int) -> str:
    """It is "I" that decides "I often read", and "is" that decides "is often read"."""
    earlier = reversed(range(max(place - 3, 0), place))
    return next((tokens[each] for each in earlier if tags[each]["RB"] < 0.5), ".")


def _is_usually_verb(stem: str) -> bool:
    return lexicon().get(stem) == READINGS[stem][1]


def _as_written(tokens: Sequence[str]) -> list[str]:
    """The tagger learned from text with capitals, in which "don't" is two words. The first will do."""
    written = []
    for before, token in zip([".", *tokens], tokens, strict=False):
        word = (
            "can" if token in ("can't", "won't", "cannot") else re.sub("n't$|'(?:m|re|ve|d|ll)$", "", token)
        )
        word = "will" if token.endswith("'ll") or token == "let's" else word or token
        written.append(word.capitalize() if before in ".!?" or word == "i" else word)
    return written


def _neighbours(tokens: Sequence[str], place: int) -> dict[str, float]:
    def at(offset: int) -> str:
        word = tokens[place + offset] if 0 <= place + offset < len(tokens) else "."
        return "." if word in "!?" else word

    names = [f"{offset:+} {at(offset)}" for offset in (-2, -1, 1, 2)]
    names += [f"before {at(-2)} {at(-1)}", f"after {at(1)} {at(2)}", f"between {at(-1)} {at(1)}"]
    names += [f"-1 ends {at(-1)[-2:]}", f"+1 ends {at(1)[-2:]}"]
    return dict.fromkeys(names, 1.0)


def _parts_of_speech(
    whole: Sequence[dict[str, float]], blind: Sequence[dict[str, float]], place: int
) -> dict[str, float]:
    def likely(offset: int) -> dict[str, float]:
        tags = whole[place + offset] if 0 <= place + offset < len(whole) else {".": 1.0}
        return {tag: probability for tag, probability in tags.items() if probability > UNLIKELY}

    features = {
        f"{offset:+} {tag}": value for offset in range(-2, 3) for tag, value in likely(offset).items()
    }
    for before, first in likely(-1).items():
        features |= {f"between {before} {after}": first * second for after, second in likely(1).items()}
        features |= {f"before {earlier} {before}": first * second for earlier, second in likely(-2).items()}
    features |= {f"blind {tag}": value for tag, value in blind[place].items() if value > UNLIKELY}
    # "He read" is past, and so, most likely, is "read" in a sentence whose other verbs are.
    others = [*whole[max(place - TOPIC_WINDOW, 0) : place], *whole[place + 1 : place + TOPIC_WINDOW]]
    features["past nearby"] = max((tags["VBD"] for tags in others), default=0)
    for name, tags in (("verb", whole[place]), ("blind verb", blind[place])):
        verb = sum(probability for tag, probability in tags.items() if tag.startswith("VB"))
        features[name] = math.log((verb + SUREST) / (1 - verb + SUREST)) / -math.log(SUREST) * 2
    return features
