"""Whether a spelling is an ordinary word. The lexicon cannot say: it has names and initials too."""

from helpers.text.english.lexicon import lexicon


def takes_ing(word: str) -> bool:
    """True of verbs, and so of many nouns: eat, use, try, bid."""
    return any(stem + "ing" in lexicon() for stem in (word, word.removesuffix("e"), word + word[-1]))


def is_common_word(word: str) -> bool:
    """False of a name. The tagger learned from text with capitals, where it met no name in small letters."""
    from helpers.text.english.tagger import tagger

    word = word.lower()
    return tagger().knows(word) or (word in lexicon() and (word.endswith("ly") or takes_ing(word)))
