"""What Whisper hears in each phrase. It listens to half a minute at a time, since less costs as much."""

from functools import cache
from itertools import groupby
from statistics import median

import numpy as np
from tqdm import tqdm

from helpers.audio.endpoints import SHORTEST_WORD_SECONDS
from helpers.audio.files import resample
from helpers.corpus.cutting.pauses import TAIL_PAUSE_SECONDS, TAIL_SECONDS, LongRecording, Piece
from helpers.corpus.cutting.script import SENTENCE_END, letters_of
from helpers.corpus.recognizer import RATE, Recognizer
from helpers.text.language import Language

WINDOW_SECONDS, SLIVER_SECONDS = 28, 2
ATTENTION_RATE = 50  # frames a second
WORDS_SHARE = 0.4  # of a token's attention: a phrase that gets this much from a word is part of it
DOUBTFUL_SECONDS, DOUBTFUL_LETTERS = 0.6, 30  # the pace of a piece that is shorter in both means little
SLOWEST, FASTEST = 0.6, 2  # of the usual pace: beyond these, words were passed over or repeated
NOISE_PACE = 0.25  # of the usual letters a second: Whisper writes a cough as a short word
SENTENCE_PAUSE_SECONDS, LONGEST_SENTENCE_SECONDS = 0.6, 15  # where there is no script


def window(recording: LongRecording, span: range) -> np.ndarray:
    return resample(recording.samples(*recording.bounds(span)), recording.rate, RATE)


def windows(recording: LongRecording) -> list[range]:
    """Given a sliver alone, Whisper invents a word. So the last two windows share what is left."""
    spans = list(recording.split(range(len(recording.phrases)), WINDOW_SECONDS))
    if len(spans) > 1 and recording.sound_seconds(spans[-1]) < SLIVER_SECONDS:
        spans[-2:] = recording.split(range(spans[-2].start, spans[-1].stop), WINDOW_SECONDS * 3 / 4)
    return [span for span in spans if not recording.is_faint(span) and _can_hold_a_word(recording, span)]


def _can_hold_a_word(recording: LongRecording, span: range) -> bool:
    return recording.sound_seconds(span) >= SHORTEST_WORD_SECONDS


def hear(recording: LongRecording, recognizer: Recognizer, span: range) -> list[Piece]:
    """One window, in the smallest pieces that split no word. A piece that is not speech has no text."""
    words = recognizer.locate_words(window(recording, span))
    start = recording.bounds(span)[0]
    frames = [
        slice(*(round((time - start) * ATTENTION_RATE) for time in recording.bounds(range(index, index + 1))))
        for index in span
    ]
    attention = np.array([[weights[each].sum() for each in frames] for _, weights in words])
    attention = attention.reshape(len(words), len(span))
    word_phrases = monotonic_path(attention)

    owners = []  # for each phrase, the one that holds its words
    for place, index in enumerate(span):
        attachments = {
            other: _attachment(recording, index, other - place, attention[word_phrases == other, place])
            for other in (place - 1, place + 1)
            if other in word_phrases and place not in word_phrases
        }
        owners.append(max(attachments, key=attachments.__getitem__) if any(attachments.values()) else place)
    pieces = []
    for owner, places in groupby(range(len(span)), owners.__getitem__):
        members = [span[place] for place in places]
        text = " ".join(
            word for (word, _), phrase in zip(words, word_phrases, strict=True) if phrase == owner
        )
        pieces.append(Piece(range(members[0], members[-1] + 1), text))
    return pieces


def _attachment(recording: LongRecording, index: int, side: int, attention: np.ndarray) -> float:
    """How surely a phrase without words is part of its neighbour on `side`, -1 or 1; 0 if it is not."""
    pause = recording.pause_before(index + (side > 0))
    is_short = recording.sound_seconds(range(index, index + 1)) <= TAIL_SECONDS
    is_loose_end = pause <= TAIL_PAUSE_SECONDS and (is_short or recording.phrases[index].faint)
    share = attention[0 if side > 0 else -1]
    return 1 + share if is_loose_end or (share >= WORDS_SHARE and pause <= 2 * TAIL_PAUSE_SECONDS) else 0


def monotonic_path(attention: np.ndarray) -> np.ndarray:
    """The phrase of each word, never going back, with the most attention: (words, phrases) -> (words,)."""
    best = attention.copy()
    for word in range(1, len(best)):
        best[word] += np.maximum.accumulate(best[word - 1])
    word_phrases, last = np.zeros(len(best), int), best.shape[1] - 1
    for word in reversed(range(len(best))):
        word_phrases[word] = last = int(best[word, : last + 1].argmax())
    return word_phrases


def hear_again(
    recording: LongRecording, recognizer: Recognizer, pieces: list[Piece], language: Language, bar: tqdm
) -> list[Piece]:
    """Whisper may pass over a repeated sentence, or loop on a word. Such places get a window each."""

    def pace(piece: Piece) -> float:
        return len(letters_of(piece.text, language)) / recording.sound_seconds(piece.span)

    def is_doubtful(piece: Piece) -> bool:
        is_long = (
            recording.sound_seconds(piece.span) >= DOUBTFUL_SECONDS or len(piece.text) > DOUBTFUL_LETTERS
        )
        return is_long and not recording.is_faint(piece.span) and not SLOWEST < pace(piece) / usual < FASTEST

    @cache
    def alone(span: range) -> list[Piece]:
        bar.total += 1
        bar.update()
        return hear(recording, recognizer, span) if _can_hold_a_word(recording, span) else [Piece(span, "")]

    usual = median([each for each in map(pace, pieces) if each] or [1])
    for seconds in (WINDOW_SECONDS / 2, WINDOW_SECONDS / 8):
        runs = [(doubtful, list(run)) for doubtful, run in groupby(pieces, is_doubtful)]
        pieces = []
        for doubtful, run in runs:
            if not doubtful:
                pieces += run
                continue
            for span in recording.split(range(run[0].span.start, run[-1].span.stop), seconds):
                pieces += alone(span)
    return [piece if pace(piece) > NOISE_PACE * usual else piece._replace(text="") for piece in pieces]


def as_sentences(recording: LongRecording, pieces: list[Piece]) -> list[Piece]:
    """With no script, a clip ends at Whisper's full stop, at a long pause, or at a sound that is no word."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        if not piece.text:
            continue
        last = groups[-1][-1] if groups else None
        if (
            last is None
            or SENTENCE_END.search(last.text)
            or recording.pause_before(piece.span.start) >= SENTENCE_PAUSE_SECONDS
            or not recording.is_faint(range(last.span.stop, piece.span.start))
        ):
            groups.append([])
        groups[-1].append(piece)

    sentences = []
    while groups:
        group = groups.pop()
        span = range(group[0].span.start, group[-1].span.stop)
        start, end = recording.bounds(span)
        if end - start > LONGEST_SENTENCE_SECONDS and len(group) > 1:
            cut = max(range(1, len(group)), key=lambda at: recording.pause_before(group[at].span.start))
            groups += [group[:cut], group[cut:]]
        else:
            sentences.append(Piece(span, " ".join(piece.text for piece in group)))
    return sentences[::-1]
