"""`cut_recording`: the whole route, from the files that are given to the corpus that is written."""

from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

from tqdm import tqdm

from helpers.audio.files import check_writable, encode_audio
from helpers.corpus.cutting import hearing
from helpers.corpus.cutting.matching import NOT_IN_SCRIPT, match_script
from helpers.corpus.cutting.pauses import LongRecording, Piece
from helpers.corpus.cutting.report import LOG, Cut, Cuts
from helpers.corpus.cutting.sentences import letters_of, script_lines, script_sentences
from helpers.corpus.cutting.subtitles import Cue, are_subtitles, match_cues, read_cues
from helpers.corpus.recognizer import DEFAULT_ASR, Recognizer, notice_stream
from helpers.corpus.recording.take_list import Row, encode_rows
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.text.language import Language, language_named
from helpers.text.preprocessing import language_of

FOLLOWING_ASR = "openai/whisper-base"  # enough to follow a script; writing the texts takes DEFAULT_ASR
LEAST_FOUND = 0.25  # of the script or of the speech, whichever is shorter
PATIENCE = 20  # windows, or about eight minutes, after which a script must have begun
LONGEST_CLIP_SECONDS = 40
NO_WORDS = "a sound with no text"


def cut_recording(
    recording: PathLike,
    script: PathLike | None = None,
    *,
    out: PathLike,
    language: str | None = None,
    asr: PathLike | None = None,
    progress: bool = True,
) -> Cuts:
    """Cut one long recording into a corpus in `out`, a new or empty folder.

    `script` is a file of plain text, which Whisper follows, or of SRT or VTT subtitles, whose times are used
    unless `asr` names a Whisper model. With no script, Whisper writes the texts.
    """
    folder = Path(out).expanduser()
    _check_folder(folder)
    if script is not None:
        sentences, cues, reader = _read_script(Path(script).expanduser(), language)
    else:
        sentences, cues, reader = [], [], language_named(language or "ko")
    by_times = bool(cues) and asr is None

    with TemporaryFile() as scratch:
        sound = LongRecording(recording, scratch, progress)
        if by_times:
            pieces = match_cues(sound, cues) or []
        else:
            recognizer = Recognizer(
                asr or (FOLLOWING_ASR if sentences else DEFAULT_ASR), language=reader.name
            )
            if script is None and language is None:
                reader = _spoken_language(sound, recognizer)
                recognizer.language = reader.name
            pieces = _listen(sound, recognizer, sentences, reader, progress)
        pieces = _check_paces(sound, pieces, reader)

        if script is None and all(piece.problem for piece in pieces):
            raise InputError(f"Whisper heard no sentence in {recording}; check that it is the right file")
        if sentences and not _belongs(sound, pieces, sentences, by_times):
            cause = "its sentences were not heard there. Check both files, and the language"
            if by_times:
                cause = f"its cues do not fit the speech. To go by their words, add --asr {FOLLOWING_ASR}"
            raise InputError(f"{script} seems to belong to another recording than {recording}: {cause}")

        pieces = _with_the_rest(sound, pieces)
        cuts = [Cut(*sound.bounds(piece.span), piece.text, piece.problem) for piece in pieces]
        clips, left_out = [cut for cut in cuts if not cut.reason], [cut for cut in cuts if cut.reason]
        result = Cuts(folder, reader.name, clips, left_out, script is None, sound.seconds, sound.levels)
        _write(sound, result)
    return result


def _check_folder(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(not each.name.startswith(".") for each in out.iterdir())):
        raise InputError(f"{out} is not an empty folder, and nothing is ever overwritten; give a new one")
    check_writable(out / "wavs" / "0001.wav", 16_000)


def _read_script(path: Path, name: str | None) -> tuple[list[str], list[Cue], Language]:
    """Its sentences, the same with their times if it has any, and its language."""
    lines = script_lines(path)
    cues = read_cues(path, lines) if are_subtitles(path, lines) else []
    texts = [cue.text for cue in cues]
    language = _script_language(path, texts or lines, name)
    sentences = [text for text in texts or script_sentences(lines, language) if letters_of(text, language)]
    if not sentences:
        raise InputError(f"{path} holds no text that can be spoken")
    return sentences, [cue for cue in cues if letters_of(cue.text, language)], language


def _script_language(script: Path, lines: list[str], name: str | None) -> Language:
    lines = [line for line in lines if any(map(str.isalpha, line))]
    if not lines:
        raise InputError(f"{script} holds no text")
    found = language_of(lines)
    if found is None and name is None:
        raise InputError(f"{script} is neither Korean nor English")
    language = language_named(name or found or "")
    if found != language.name and not any(map(language.can_say, "".join(lines).lower())):
        raise InputError(f"{script} is not in {type(language).__name__}; leave the language out")
    return language


def _spoken_language(sound: LongRecording, recognizer: Recognizer) -> Language:
    fullest = max(hearing.windows(sound) or [range(1)], key=sound.sound_seconds)
    name = recognizer.detect_language(hearing.window(sound, fullest))
    if name not in ("ko", "en"):
        raise InputError(
            f"Whisper takes the speech for {name!r}; if it is Korean or English, give --language"
        )
    return language_named(name)


def _listen(
    sound: LongRecording, recognizer: Recognizer, sentences: list[str], language: Language, progress: bool
) -> list[Piece]:
    windows, pieces = hearing.windows(sound), []
    with tqdm(
        desc="listening", total=len(windows), unit="window", disable=not progress, file=notice_stream()
    ) as bar:
        for count, span in enumerate(windows, 1):
            pieces += hearing.hear(sound, recognizer, span)
            bar.update()
            # A script that is longer than all that was heard should have begun. Why wait hours to say so?
            is_due = count == PATIENCE and len("".join(sentences)) > sum(len(each.text) for each in pieces)
            if is_due and all(each.problem for each in match_script(sound, pieces, sentences, language)):
                return []
        pieces = hearing.hear_again(sound, recognizer, pieces, language, bar)
    return (
        match_script(sound, pieces, sentences, language) if sentences else hearing.as_sentences(sound, pieces)
    )


def _check_paces(sound: LongRecording, pieces: list[Piece], language: Language) -> list[Piece]:
    """The last guard, whatever chose the cuts: a clip must last about as long as its text takes to say."""
    sizes = {
        piece: (sound.sound_seconds(piece.span), len(letters_of(piece.text, language)))
        for piece in pieces
        if not piece.problem
    }
    pace = min(max(median([letters / seconds for seconds, letters in sizes.values()] or [0]), 6), 24)

    def checked(piece: Piece) -> Piece:
        seconds, letters = sizes[piece]
        start, end = sound.bounds(piece.span)
        if end - start > LONGEST_CLIP_SECONDS:
            return piece._replace(problem=f"no pause to cut at for over {LONGEST_CLIP_SECONDS} s")
        if letters and 1 / 1.6 < (seconds + 0.4) / (letters / pace + 0.4) < 1.6:
            return piece
        return piece._replace(problem=f"{seconds:.1f} s of sound, for a text of {letters / pace:.1f} s")

    return [piece if piece.problem else checked(piece) for piece in pieces]


def _belongs(sound: LongRecording, pieces: list[Piece], sentences: list[str], by_times: bool) -> bool:
    kept = [piece for piece in pieces if not piece.problem]
    of_script = sum(len(piece.text) for piece in kept) / sum(map(len, sentences))
    of_speech = sum(sound.sound_seconds(each.span) for each in kept) / sound.sound_seconds(
        range(len(sound.phrases))
    )
    # Times fit by chance far more often than words do.
    return of_script >= 0.6 if by_times else max(of_script, of_speech) >= LEAST_FOUND


def _with_the_rest(sound: LongRecording, pieces: list[Piece]) -> list[Piece]:
    """In order of time, with the sounds that no piece holds, and with each run of stray speech as one."""
    held = {index for piece in pieces for index in piece.span}
    rest = [
        range(at, at + 1) for at, phrase in enumerate(sound.phrases) if at not in held and not phrase.faint
    ]
    pieces = [*pieces, *(Piece(span, "", NO_WORDS) for span in rest)]
    pieces.sort(key=lambda piece: (piece.span.start, len(piece.span)))
    result = []
    for is_stray, group in groupby(pieces, lambda piece: piece.problem in (NO_WORDS, NOT_IN_SCRIPT)):
        run = list(group)
        if is_stray:
            text = " ".join(piece.text for piece in run if piece.text)
            run = [
                Piece(range(run[0].span.start, run[-1].span.stop), text, NOT_IN_SCRIPT if text else NO_WORDS)
            ]
        result += run
    return result


def _write(sound: LongRecording, cuts: Cuts) -> None:
    """All of the corpus or none of it, so that after a full disk or Ctrl-C the same command works again."""
    rows = [Row(f"wavs/{number:04}.wav", clip.text, "") for number, clip in enumerate(cuts.clips, 1)]
    times = "".join(f"  {row.file}  {clip}\n" for row, clip in zip(rows, cuts.clips, strict=True))
    _check_folder(cuts.path)
    with ExitStack() as undo:

        def create(name: str, data: bytes) -> None:
            with (cuts.path / name).open("xb") as file:
                undo.callback((cuts.path / name).unlink)
                file.write(data)

        (cuts.path / "wavs").mkdir(parents=True)
        undo.callback((cuts.path / "wavs").rmdir)
        for row, clip in zip(rows, cuts.clips, strict=True):
            create(row.file, encode_audio(sound.samples(clip.start, clip.end), sound.rate, "wav"))
        create(LOG, f"{cuts.report()}\nClips:\n{times}".encode(errors="replace"))
        create("metadata.csv", encode_rows(rows))
        undo.pop_all()
