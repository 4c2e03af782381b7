"""Normalised English to phonemes: the lexicon first, then known parts, and last the model."""

import re
from functools import lru_cache
from itertools import islice

from helpers.text.english.homographs import choose_readings, tokens_of
from helpers.text.english.lexicon import lexicon
from helpers.text.english.phonemes import PRIMARY, SECONDARY

VOWEL = "[aeiouæɐɑɔəɚɛɜɪᵻʊʌ]"
LONGEST_WORD = 24  # the model has seen hardly anything longer

# Where the lexicon is wrong, or has the rarer reading. "ay" is how `normalize` writes the letter A.
CORRECTIONS = {"ay": "ˈeɪ", "live": "lˈɪv", "has": "hæz", "st": "sˈeɪnt", "vi": "vˈaɪ", "xi": "ʃˈiː"}
CORRECTIONS |= {"linkedin": "lˈɪŋktɪn", "gone": "ɡˈɔn", "wifi": "wˈaɪfaɪ", "covid": "kˈoʊvɪd"}
CORRECTIONS |= {"i": "aɪ", "had": "hæd", "miz": "mˈɪz"}

# The lexicon has the weak forms of small words, which is how they are said inside a phrase.
BEFORE_VOWEL = {"the": "ðɪ", "to": "tʊ", "at": "æɾ", "it": "ɪɾ", "but": "bˌʌɾ", "what": "wˌʌɾ"}
BEFORE_PAUSE = {"a": "ˈeɪ", "an": "æn", "to": "tuː", "into": "ˌɪntuː", "than": "ðæn", "that": "ðˈæt"}

# Before a pause, any other word is stressed: "let it go", "come in", but "look at it".
WEAK_AT_END = re.compile(
    "(?:i|you|he|she|it|we|they|me|him|her|us|them|your|his|its|our|their|my|the|an|to|of|for|from|at|with|into|"
    "by|as|than|and|or|but|if|am|is|are|was|were|be|been|have|has|had|can|could|shall|should|will|would|might|"
    "must|sir)(?:'[a-z]+)?"
)
# Sounds that are no words, however long they are drawn out.
INTERJECTIONS = {"s+h+": "ʃ", "h+m+": "hˈʌm", "mm+": "ˈʌm", "m+h+m+": "əmhˈʌm", "ps+t": "pst", "pf+t": "pft"}
INTERJECTIONS |= {"brr+": "bˈɜː", "grr+": "ɡˈɜː", "zzz+": "z", "tsk": "tˈɪsk", "a+h+": "ˈɑː", "u+h+": "ˈʌ"}
# Words with a final é, as `normalize` writes those that would be other words without it.
ACCENTED = {"resumay": "ɹˈɛzəmˌeɪ", "exposay": "ˌɛkspoʊzˈeɪ", "rosay": "ɹoʊzˈeɪ", "patay": "pɑːtˈeɪ"}
ACCENTED |= {"lamay": "læmˈeɪ", "sakay": "sˈɑːkeɪ", "matay": "mˈɑːteɪ", "nestlay": "nˈɛsli"}


def pronounce(text: str) -> str:
    """Phonemes for lower-case words, with their spaces and marks: "the owl" -> "ðɪ ˈaʊl"."""
    tokens = tokens_of(text)
    readings = choose_readings(tokens)
    said = (
        _inflected(token, *readings[place]) if place in readings else _unambiguous(token)
        for place, token in enumerate(tokens)
        if token not in ".,!?"
    )

    def phrase(found: re.Match[str]) -> str:
        words = found[0].split()
        return _phrase(words, list(islice(said, len(words))))

    return re.sub("[a-z']+(?: [a-z']+)*", phrase, text)


def _inflected(word: str, stem: str, phonemes: str) -> str:
    return phonemes if word == stem else _with_ending(phonemes, "s")


def _unambiguous(word: str) -> str:
    if (stem := word.removesuffix("s")) in ACCENTED:
        return _inflected(word, stem, ACCENTED[stem])
    for pattern, phonemes in INTERJECTIONS.items():
        if re.fullmatch(pattern, word):
            return phonemes
    if word not in lexicon() and re.search(VOWEL, word):  # sooo, goood
        lengths = (r"\1", r"\1\1") if word[-1] * 3 == word[-3:] else (r"\1\1", r"\1")
        shorter = (re.sub(r"(.)\1{2,}", length, word) for length in lengths)
        word = next((each for each in shorter if each in lexicon()), word)
    return phonemes_of(word)


def _phrase(words: list[str], said: list[str]) -> str:
    """The words between two pauses, each changed as its neighbours require."""
    for index, word in enumerate(words):
        beside = words[max(index - 1, 0) : index] + words[index + 1 : index + 2]
        if word in ("i", "i's") and any(re.fullmatch("[b-hj-z](?:'s)?|ay", each) for each in beside):
            said[index] = PRIMARY + said[index]  # the letter, as in f b i
    for index, word in enumerate(words[:-1]):
        if word == "of":
            said[index] = "əv"
        elif re.match(f"[{PRIMARY}{SECONDARY}]?{VOWEL}", said[index + 1]):
            link = "ɹ" if said[index].endswith(("ɚ", "ɜː")) else ""
            said[index] = BEFORE_VOWEL.get(word, said[index] + link)
    said[-1] = BEFORE_PAUSE.get(words[-1], said[-1])
    # "So it is": a phrase of small words still stresses one.
    if PRIMARY not in ("".join(said) if WEAK_AT_END.fullmatch(words[-1]) else said[-1]):
        said[-1] = _stressed(said[-1])
    return " ".join(said)


def _stressed(phonemes: str) -> str:
    """The vowel with a secondary stress gets the primary one, or else the first vowel."""
    if SECONDARY in phonemes:
        return phonemes.replace(SECONDARY, PRIMARY, 1)
    return re.sub(VOWEL, rf"{PRIMARY}\g<0>", phonemes, count=1)


@lru_cache(maxsize=10_000)
def phonemes_of(word: str) -> str:
    """One word, as it is said inside a phrase."""
    if known := CORRECTIONS.get(word) or lexicon().get(word):
        return known
    if len(word) > LONGEST_WORD:
        return phonemes_of(word[: len(word) // 2]) + phonemes_of(word[len(word) // 2 :])
    stem, apostrophe, ending = word.rpartition("'")
    if stem and ending in ("s", "d", "ll", "ve", "re"):
        return _with_ending(phonemes_of(stem), ending)
    if apostrophe:
        return phonemes_of(word.replace("'", ""))
    if len(word) > 4 and word[-1] == "s" and word[-2] not in "siu" and word[:-1] in lexicon():
        return _with_ending(phonemes_of(word[:-1]), "s")
    if re.search("[aeiouy]", word):
        from helpers.text.english.spelling_to_sound import sound_out

        if re.search(VOWEL, guess := sound_out([word])[0]):
            return guess
    return "".join(phonemes_of("ay" if letter == "a" else letter) for letter in word)


def _with_ending(stem: str, ending: str) -> str:
    """The last sound decides: cat's, dog's, horse's."""
    if ending == "s":
        return stem + (
            "ᵻz" if stem.endswith(tuple("szʃʒ")) else "s" if stem.endswith(tuple("ptkfθ")) else "z"
        )
    if ending == "re":
        return stem + "ɚ"
    return stem + ("" if re.search(f"{VOWEL}ː?$", stem) else "ə") + ending[0]
