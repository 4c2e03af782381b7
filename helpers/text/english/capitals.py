"""Capital letters: a word such as NASA or a shouted STOP, or letters such as FBI."""

import re

from helpers.text.english.abbreviations import spelled
from helpers.text.english.lexicon import lexicon
from helpers.text.english.phonemes import SECONDARY
from helpers.text.english.vocabulary import takes_ing

# Capitals that the shape of the word would misjudge. Most are the short words of grammar.
SAID_AS_WORDS = (
    "NO SO DO GO MY ME WE HE BE IS OF TO ON IN OR IF UP OH AS AT AN BY THE AND ALL YOU ARE ONE TWO OFF OUT "
    "WHY ANY OUR SHE TOO OLD AGO ODD ILL"
)
SAID_AS_LETTERS = "MIT SEC SUV DOJ DOD DOE COO BOE OTT NIH POV UCLA USDA ACLU NCAA IEEE ASAP IAEA"
EITHER = (
    "IT",
    "US",
    "AM",
    "WHO",
    "HI",
    "AH",
    "HA",
    "OX",
)  # words among other shouted words, unless "the" comes first
SYLLABLES = re.compile(
    r"(?:[^AEIOUY]|[BCFGP][LR]|[DT]R|S[CKLMNPTW]|[CST]H)?(?:[AEIOUY]{1,2}[^AEIOUY]{1,2})+[AEIOUY]?"
)


def read_capitals(text: str) -> str:
    """FBI by its letters, NASA as a word. Where several words are in capitals, they mean nothing."""
    text = re.sub(r"\b[A-Z]++(?:'[A-Z]++)?\b(?:,? [A-Z]++(?:'[A-Z]++)?\b)+", _shouted, text)
    text = re.sub(r"\b[A-Z]+'(?:T|S|D|M|LL|RE|VE)\b", lambda m: m[0].lower(), text)
    text = re.sub(r"(?<=[a-z]{2})(?<!Mac)(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", text)  # YouTube
    # The letter A: vitamin A, an A, A-list; but not the article that opens a sentence.
    text = re.sub(r"(?<=[A-Za-z] )A\b(?! [A-Z])|(?<=&)A\b|\bA(?=[-&]|'s\b| (?:and|or|is|to)\b)", "ay", text)
    return re.sub(r"(?<![A-Za-z'])([A-Z]{2,})('?s)?(?![A-Za-z])", _word_or_letters, text)


def _word_or_letters(found: re.Match[str]) -> str:
    word, ending = found[1], "'s" if found[2] else ""
    is_word = _is_word(word) and not (len(word) == 2 and found.string.startswith("&", found.end()))  # AT&T
    return f" {word}{found[2] or ''}" if is_word else f" {spelled(word)}{ending}"


def _shouted(found: re.Match[str]) -> str:
    """A run of capitals with an ordinary word in it: that and its like go into small letters."""
    words = found[0].split()
    bare = [word.rstrip(",") for word in words]
    if not any(_is_ordinary(word) for word in bare) and bare[:2] not in (["I", "AM"], ["WHO", "AM"]):
        return found[0]
    for place, word in enumerate(bare):
        earlier = (
            bare[place - 1] if place else found.string[max(0, found.start() - 4) : found.start()].strip()
        )
        is_name = earlier.upper() == "THE" or (word == "US" and not place)
        is_article = (
            word == "A" and place < len(bare) - 1 and bare[place + 1] not in ("AND", "OR", "IS", "TO")
        )
        if is_article or (not is_name if word in EITHER else _is_word(word) or _is_short_word(word)):
            words[place] = words[place].lower()
    return " ".join(words)


def _is_ordinary(capitals: str) -> bool:
    """NASA is said as a word, and still shouts nothing."""
    word = capitals.lower()
    is_inflected = (
        takes_ing(word) or word + "s" in lexicon() or word.endswith(("s", "ed", "ing", "ly", "e", "t"))
    )
    return "'" in word or capitals in SAID_AS_WORDS.split() or (_is_word(capitals) and is_inflected)


def _is_short_word(capitals: str) -> bool:
    """SEA and ART. The lexicon says FBI by its letters, which gives it a second stress."""
    said = lexicon().get(capitals.lower(), SECONDARY)
    is_letters = (
        SECONDARY in said or capitals in SAID_AS_LETTERS.split() or not re.search("[AEIOUY]", capitals)
    )
    return len(capitals) == 3 and not is_letters


def _is_word(capitals: str) -> bool:
    if capitals in SAID_AS_WORDS.split() or capitals in SAID_AS_LETTERS.split():
        return capitals in SAID_AS_WORDS.split()
    word = capitals.lower()
    if re.fullmatch("shh+|hmm+|mmm+|pss+t", word):
        return True
    known = word in lexicon() and bool(re.search("[aeiouy]", word))
    if len(word) <= 3:
        return (
            len(word) == 3
            and known
            and bool(re.fullmatch("[^aeiou][aeiou][^aeiou]", word) or takes_ing(word))
        )
    return known or bool(SYLLABLES.fullmatch(capitals[:12]))
