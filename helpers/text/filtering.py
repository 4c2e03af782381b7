"""Text as a voice is given it, a line at a time, for a pipe."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from helpers.errors import InputError
from helpers.hparams import Hparams
from helpers.text.preprocessing import TextPreprocessing, language_of
from helpers.text.sentences import split_sentences


def pronounced_lines(lines: Iterable[str], changes: Mapping[str, Any]) -> Iterator[str]:
    """A line out for each line in. Unless `changes` names a language, the lines decide it."""
    hparams = Hparams(pronounce=True).replace(**changes)
    labelled = (
        ((line, hparams.language) for line in lines) if "language" in changes else _with_language(lines)
    )
    for number, (line, language) in enumerate(labelled, start=1):
        reader, said = TextPreprocessing(hparams.replace(language=language)), []
        for sentence in split_sentences(line, 300):
            try:
                said.append(reader.sequence_to_text(reader.text_to_sequence(sentence)))
            except InputError as error:
                warnings.warn(f"line {number}: {error}", stacklevel=2)
        is_phonemes = language == "en" and hparams.pronounce and said
        # Without its double brackets, Piper takes phonemes for text, and spells them out.
        yield f"[[ {' '.join(said)} ]]" if is_phonemes else " ".join(said)


def _with_language(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each line and its language: that of the first words, and Korean from any Hangul on.

    A number belongs to no language, so one that comes before any word waits for the first.
    """
    language, waiting = None, []
    for line in lines:
        if language != "ko" and (found := language_of([line])) in ("ko", "en"):
            language = found
        waiting.append(line)
        if language or not waiting[0].strip():
            yield from ((each, language or Hparams.language) for each in waiting)
            waiting = []
    yield from ((each, Hparams.language) for each in waiting)
