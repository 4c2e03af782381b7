"""Errors of the spelling-to-sound model on held-out words, or of the homograph model on held-out sentences.

./run python benchmarks/english_text.py [--homographs DATA_DIR] [--errors]
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from torchaudio.functional import edit_distance

from helpers import Hparams
from helpers.text import TextPreprocessing
from helpers.text.english.homograph_data import Example, place_of, wikipedia_examples
from helpers.text.english.homographs import tokens_of
from helpers.text.english.lexicon import spelling_pairs
from helpers.text.english.phonemes import PHONEME, PRIMARY, SECONDARY
from helpers.text.english.spelling_to_sound import sound_out


def phonemes(written: str, stress: bool) -> list[str]:
    """A diphthong, an affricate or a long vowel is one phoneme. With `stress`, ˈæ, ˌæ and æ all differ."""
    written = written if stress else re.sub(f"[{PRIMARY}{SECONDARY}]", "", written)
    return [found[0] for found in re.finditer(f"{PHONEME.pattern}|.", written)]


def error_rates(guesses: Sequence[str], answers: Sequence[str], stress: bool = True) -> tuple[float, float]:
    """All edits over all phonemes, and the share of words with any."""
    pairs = [(phonemes(a, stress), phonemes(b, stress)) for a, b in zip(guesses, answers, strict=True)]
    edits = [edit_distance(guess, answer) for guess, answer in pairs]
    return sum(edits) / sum(len(answer) for _, answer in pairs), sum(map(bool, edits)) / len(edits)


def reading_in(example: Example) -> str:
    """The labelled word's phonemes, as a voice gets them from the whole sentence."""
    words, said = (
        TextPreprocessing(Hparams(language="en", pronounce=pronounce)).encode(example.sentence).text
        for pronounce in (False, True)
    )
    place = place_of(example, tokens_of(words))
    return "" if place is None else re.findall("[^ .,!?]+|[.,!?]", said)[place]


def is_right(example: Example, said: str) -> bool:
    """A linking ɹ or a possessive's ending may follow the reading."""
    return bool(re.fullmatch(f"{re.escape(example.reading)}(?:ɹ|s|ᵻ?z)?", said))


def report_homographs(folder: Path, show_errors: bool) -> None:
    parts = wikipedia_examples(folder)
    test, right = parts["test"], 0
    for example in test:
        said = reading_in(example)
        right += is_right(example, said)
        if show_errors and not is_right(example, said):
            print(f"    {said}, not {example.reading}: {example.sentence}")
    counts = Counter((each.word, each.reading) for each in parts["train"] + parts["tuning"])
    commoner = {word: reading for (word, reading), _ in reversed(counts.most_common())}
    baseline = sum(commoner[each.word] == each.reading for each in test)
    print(f"{len(test):,} held-out sentences: {right:,} right ({right / len(test):.1%})")
    print(f"always the commoner reading: {baseline / len(test):.1%}")


def report_spelling(show_errors: bool) -> None:
    training, held_out = spelling_pairs()
    words, answers = zip(*sorted(held_out, key=lambda pair: len(pair[0])), strict=True)
    guesses = [
        guess for start in range(0, len(words), 256) for guess in sound_out(words[start : start + 256])
    ]
    for word, guess, answer in zip(words, guesses, answers, strict=True):
        if show_errors and guess != answer:
            print(f"    {word} -> {guess}, not {answer}")
    print(f"{len(held_out):,} held-out words, beside {len(training):,} for training")
    for label, stress in (("stress counted", True), ("stress ignored", False)):
        phoneme_rate, word_rate = error_rates(guesses, answers, stress)
        print(f"{label}: {phoneme_rate:.1%} of phonemes wrong, {word_rate:.1%} of words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--homographs", type=Path, help="the folder with train.tsv and wordids.tsv")
    parser.add_argument("--errors", action="store_true", help="list what it gets wrong")
    arguments = parser.parse_args()
    if arguments.homographs:
        report_homographs(arguments.homographs, arguments.errors)
    else:
        report_spelling(arguments.errors)


if __name__ == "__main__":
    main()
