"""The last checks on the cuts, whatever chose them: each clip's pace, and the script as a whole."""

from itertools import groupby
from statistics import median

from helpers.corpus.cutting.matching import NOT_IN_SCRIPT
from helpers.corpus.cutting.pauses import LongRecording, Piece
from helpers.corpus.cutting.script import letters_of
from helpers.text.language import Language

LONGEST_CLIP_SECONDS = 40
SLOWEST_PACE, FASTEST_PACE = 6, 24  # letters a second, in anyone's speech
PACE_RATIO = 1.6  # by which a clip may be longer or shorter than its text takes
SLACK_SECONDS = 0.4  # added to both, since the pace of a word or two varies most
LEAST_FOUND = 0.25  # of the script or of the speech, whichever is shorter
LEAST_FOUND_BY_TIMES = 0.6  # of the script: times fit by chance far more often than words do
NO_WORDS = "a sound with no text"


def check_paces(sound: LongRecording, pieces: list[Piece], language: Language) -> list[Piece]:
    """A clip must last about as long as its text takes to say."""
    sizes = {
        piece: (sound.sound_seconds(piece.span), len(letters_of(piece.text, language)))
        for piece in pieces
        if not piece.problem
    }
    pace = median([letters / seconds for seconds, letters in sizes.values()] or [0])
    pace = min(max(pace, SLOWEST_PACE), FASTEST_PACE)

    def checked(piece: Piece) -> Piece:
        seconds, letters = sizes[piece]
        start, end = sound.bounds(piece.span)
        if end - start > LONGEST_CLIP_SECONDS:
            return piece._replace(problem=f"no pause to cut at for over {LONGEST_CLIP_SECONDS} s")
        ratio = (seconds + SLACK_SECONDS) / (letters / pace + SLACK_SECONDS)
        if letters and 1 / PACE_RATIO < ratio < PACE_RATIO:
            return piece
        return piece._replace(problem=f"{seconds:.1f} s of sound, for a text of {letters / pace:.1f} s")

    return [piece if piece.problem else checked(piece) for piece in pieces]


def script_fits(sound: LongRecording, pieces: list[Piece], sentences: list[str], by_times: bool) -> bool:
    kept = [piece for piece in pieces if not piece.problem]
    of_script = sum(len(piece.text) for piece in kept) / sum(map(len, sentences))
    speech_seconds = sound.sound_seconds(range(len(sound.phrases)))
    of_speech = sum(sound.sound_seconds(piece.span) for piece in kept) / speech_seconds
    return of_script >= LEAST_FOUND_BY_TIMES if by_times else max(of_script, of_speech) >= LEAST_FOUND


def with_unmatched_sounds(sound: LongRecording, pieces: list[Piece]) -> list[Piece]:
    """In order of time, with the sounds that no piece holds, and with each run of unmatched speech as one."""
    held = {index for piece in pieces for index in piece.span}
    rest = [
        range(at, at + 1) for at, phrase in enumerate(sound.phrases) if at not in held and not phrase.faint
    ]
    pieces = [*pieces, *(Piece(span, "", NO_WORDS) for span in rest)]
    pieces.sort(key=lambda piece: (piece.span.start, len(piece.span)))
    result = []
    for is_unmatched, group in groupby(pieces, lambda piece: piece.problem in (NO_WORDS, NOT_IN_SCRIPT)):
        run = list(group)
        if is_unmatched:
            text = " ".join(piece.text for piece in run if piece.text)
            run = [
                Piece(range(run[0].span.start, run[-1].span.stop), text, NOT_IN_SCRIPT if text else NO_WORDS)
            ]
        result += run
    return result
