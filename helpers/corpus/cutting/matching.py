"""Which sentence of the script each piece of the recording says.

A beam search walks through what was heard. At each piece, a path either passes it over or starts a sentence
there, and gains the letters that agree. Leaving the script's order has a price, but is allowed: so a skipped
or repeated sentence costs only itself, and never moves the texts after it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from helpers.corpus.cutting.pauses import LongRecording, Piece
from helpers.corpus.cutting.script import letters_of
from helpers.text.language import Language
from helpers.text_files import quoted

BEAM = 3
OPENING = 24  # letters, by which a sentence is looked up anywhere in the script
MOST_JOINED, JOIN_COST = 4, 6  # sentences read with no pause between them share a clip
MOST_ERRORS = 0.25  # of a sentence's letters, and two more
LONGEST_DIFFERENCE = 10  # letters in one place: two or three words
NOISE_SECONDS = 0.25  # a shorter sound with no word is a click or a breath

NOT_HEARD, SAID_AGAIN, NOT_IN_SCRIPT = "not heard", "said again later", "not in the script"


class Match(NamedTuple):
    pieces: range
    sentences: range
    before: "Match | None"


def match_script(
    recording: LongRecording, pieces: list[Piece], sentences: list[str], language: Language
) -> list[Piece]:
    """Every sentence with its phrases or its problem, and the speech that belongs to none."""
    heard = [letters_of(piece.text, language) for piece in pieces]
    written = [letters_of(sentence, language) for sentence in sentences]
    matches = best_matches(heard, written)
    claimed = {index for match in matches for index in match.pieces}
    unmatched = {
        index
        for index, piece in enumerate(pieces)
        if index not in claimed and not recording.is_faint(piece.span)
    }

    result, kept, places = [], set[int](), dict[int, int]()
    for match in reversed(matches):  # of two good takes, the reader meant the later
        own = pieces[match.pieces.start : match.pieces.stop]
        said, wanted = (
            "".join(heard[at] for at in match.pieces),
            "".join(written[at] for at in match.sentences),
        )
        problem = ""
        if kept.intersection(match.sentences):
            problem = SAID_AGAIN
        elif differs(wanted, said, match.pieces.start - 1 in unmatched, match.pieces.stop in unmatched):
            problem = f"heard as {quoted(' '.join(piece.text for piece in own if piece.text), 200)}"
        elif any(_is_noise(recording, piece) for piece in own):
            problem = "a sound that is no word interrupts it"
        else:
            kept.update(match.sentences)
        span = range(own[0].span.start, own[-1].span.stop)
        result.append(Piece(span, " ".join(sentences[at] for at in match.sentences), problem))
        for index in match.sentences:
            places.setdefault(index, span.stop)

    place = 0
    for index, sentence in enumerate(sentences):
        place = places.get(index, place)
        if index not in places:
            result.append(Piece(range(place, place), sentence, NOT_HEARD))
    return result + [pieces[at]._replace(problem=NOT_IN_SCRIPT) for at in sorted(unmatched) if heard[at]]


def best_matches(heard: list[str], written: list[str]) -> list[Match]:
    """From the letters of each piece and of each sentence."""
    openings = [letters[:OPENING] for letters in written]
    # For each number of pieces used, and each sentence that is due next: the best score, and its last match.
    paths: dict[int, dict[int, tuple[float, Match | None]]] = defaultdict(dict, {0: {0: (0.0, None)}})

    def offer(used: int, due: int, score: float, match: Match | None) -> None:
        if score > paths[used].get(due, (-math.inf,))[0]:
            paths[used][due] = score, match

    for start, letters in enumerate(heard):
        beam = sorted(paths.pop(start).items(), key=lambda path: -path[1][0])[:BEAM]
        for due, path in beam:
            offer(start + 1, due, *path)
        if not letters:
            continue
        opening = "".join(heard[start : start + OPENING])[:OPENING]
        alike = process.extract(opening, openings, scorer=Levenshtein.normalized_similarity, limit=3)
        near = {due + step for due, _ in beam for step in range(-1, 4) if 0 <= due + step < len(written)}
        for first in near | {index for *_, index in alike}:
            entries = [(score - _jump_cost(first - due), last) for due, (score, last) in beam]
            score, last = max(entries, key=lambda entry: entry[0])
            for pieces, sentences, gain in _candidates(heard, written, start, first):
                offer(pieces.stop, sentences.stop, score + gain, Match(pieces, sentences, last))

    matches: list[Match] = []
    last = max(paths[len(heard)].values(), key=lambda path: path[0])[1]
    while last is not None:
        matches.append(last._replace(before=None))
        last = last.before
    return matches[::-1]


def _jump_cost(sentences: int) -> float:
    return 2 + math.log2(abs(sentences)) if sentences else 0


def _candidates(
    heard: list[str], written: list[str], start: int, first: int
) -> Iterator[tuple[range, range, float]]:
    """The ways in which pieces from `start` on may say sentences from `first` on, each with its gain."""
    for stop in range(first + 1, min(first + MOST_JOINED, len(written)) + 1):
        wanted, said = "".join(written[first:stop]), ""
        for end in range(start + 1, len(heard) + 1):
            said += heard[end - 1]
            if len(said) > 2 * len(wanted) or end - start > len(wanted):
                break
            if heard[end - 1] and len(said) > len(wanted) / 2:
                # The lengths break a tie in favour of keeping a misheard first or last word.
                errors = Levenshtein.distance(wanted, said) + abs(len(wanted) - len(said)) / 4
                if (gain := len(wanted) - 2 * errors - JOIN_COST * (stop - first - 1)) > 0:
                    yield range(start, end), range(first, stop), gain


def differs(wanted: str, said: str, unmatched_before: bool, unmatched_after: bool) -> bool:
    """Whether the difference is more than Whisper's usual mistakes."""
    edits = Levenshtein.editops(wanted, said)
    run = longest = position = 0.0
    for edit in edits:  # letters that agree wear a run of errors down, since some agree by chance
        run = max(0, run - (edit.src_pos - position) / 2) + 1
        longest, position = max(longest, run), edit.src_pos + (edit.tag != "insert")
    # If an end of the text is missing, the unmatched sound beside it may well be that end.
    ends = [wanted[2:]] * unmatched_before + [wanted[:-2]] * unmatched_after
    lost_an_end = any(Levenshtein.distance(rest, said) == len(edits) - 2 for rest in ends)
    return len(edits) > MOST_ERRORS * len(wanted) + 2 or longest >= LONGEST_DIFFERENCE or lost_an_end


def _is_noise(recording: LongRecording, piece: Piece) -> bool:
    is_loud = not recording.is_faint(piece.span)
    return not piece.text and is_loud and recording.sound_seconds(piece.span) >= NOISE_SECONDS
