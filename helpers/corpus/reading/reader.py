"""From a folder or a transcript file to a Corpus."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from helpers import text_files
from helpers.corpus.reading import layouts, markup, tables
from helpers.corpus.reading.clips import (
    RAW_SUFFIXES,
    Folder,
    Parts,
    is_plain_relative,
    key_of,
    split_path,
    split_suffix,
)
from helpers.corpus.reading.speakers import one_spelling, speakers_by_folder
from helpers.corpus.reading.text_column import HANGUL, refuse_choice
from helpers.corpus.records import Corpus, Entry, Skipped, Utterance, first_reasons
from helpers.errors import InputError
from helpers.files import PathLike
from helpers.hparams import Hparams
from helpers.text.preprocessing import MAX_TEXT_LENGTH, TextPreprocessing, foreign_share, language_of
from helpers.text_files import check_speaker, escape_controls, quoted, tidy

# "USB" or "5km" alone can be read aloud in Korean; words of another language cannot.
_FOREIGN = re.compile(r"[a-z]{3}|[A-Za-z]{2}\W+[A-Za-z]+\W+[A-Za-z]|[^\W\d_A-Za-z]{2}")
_RAW = (
    "{0} is sound with no header; if it has 16 bits at 16 kHz, as in KsponSpeech, run this in each folder: "
    'for f in *{1}; do ffmpeg -f s16le -ar 16000 -ac 1 -i "$f" "${{f%.*}}.wav"; done'
)


@tables.collector_paused()
def read_corpus(path: PathLike | Corpus, text_column: str | int | None = None) -> Corpus:
    """Pair each line of a corpus's transcript with its clip. No audio is decoded.

    `path` is a folder or a transcript file, in any layout of docs/corpora.md. Lines that cannot
    be used are listed in the result's `skipped`. `text_column` is a heading, or a number from 1.
    """
    if isinstance(path, Corpus):
        refuse_choice(text_column, "a corpus that is already read")
        return path
    path = _existing(path)
    folder = Folder(path if path.is_dir() else path.parent)
    if folder.clips and all(split_suffix(clip[-1])[1] in RAW_SUFFIXES for clip in folder.clips):
        raise InputError(_RAW.format("/".join(folder.clips[0]), Path(folder.clips[0][-1]).suffix))
    if path.is_dir():
        layout, lines = layouts.read_folder(folder, text_column)
    else:
        layout = layouts.layout_of(path.name)
        lines = layouts.read_transcript(folder, (path.name,), text_column)
    lines = _without_markup(lines)
    language = _language(lines, path, chosen=text_column is not None)
    clips = _share_out([line for line in lines if isinstance(line, Entry)], folder, language)
    utterances, skipped = _pair_with_clips(lines, clips, folder, language)
    if not utterances:
        reasons = first_reasons(skipped) or "the transcript is empty"
        advice = f"; {layouts.CUT_ADVICE}" if 0 < len(folder.clips) < 3 else ""
        if (
            folder.clips
            and all(isinstance(clip, str) for clip in clips.values())
            and "malsori" not in reasons
        ):
            advice = f"; a line should read like '{folder.clips[0][-1]}|the sentence'{advice}"
        raise InputError(f"nothing in {path.name} is usable: {reasons}{advice}")
    return Corpus(path, layout, tuple(utterances), tuple(skipped), language, _unused(folder, clips))


def _existing(given: PathLike) -> Path:
    try:
        path = Path(given).expanduser()
        if not str(given) or not path.exists():
            raise InputError(f"there is no corpus at {str(given)!r}; give a folder or a transcript file")
        if path.is_dir():
            return path.resolve()
    except (OSError, RuntimeError) as error:
        raise InputError(f"cannot open {quoted(str(given))}: {getattr(error, 'strerror', error)}") from None
    layouts.refuse_unread(path)
    if split_suffix(path.name)[1]:
        raise InputError(
            f"{path.name} is one clip; give the folder of the clips and their transcript, "
            f"or {layouts.CUT_ADVICE}"
        )
    if path.name == "text" and path.with_name("wav.scp").exists():
        path = path.with_name("wav.scp")
    return path.parent.resolve() / path.name  # a linked transcript belongs to the folder of the link


def read_for(path: PathLike | Corpus, hparams: Hparams | None) -> tuple[Corpus, Hparams]:
    """The corpus's clips by `hparams.speakers`, if any; and `hparams`, or the defaults for its language."""
    corpus = read_corpus(path)
    if hparams is None:
        return corpus, Hparams(language=corpus.language)
    if hparams.language != corpus.language:
        sample = " ".join(each.text for each in corpus[:20])
        if foreign_share(sample, TextPreprocessing(hparams)) > 0.5:
            raise InputError(
                f"the text of {corpus.path.name} is in the language {corpus.language!r}, and the settings "
                f"are for {hparams.language!r}; give language={corpus.language!r}"
            )
    wanted = {check_speaker(name, corpus.speakers, corpus.path.name) for name in hparams.speakers}
    return replace(
        corpus, utterances=tuple(each for each in corpus if not wanted or each.speaker in wanted)
    ), hparams


def _without_markup(lines: layouts.Lines) -> layouts.Lines:
    texts = markup.without_markup([line.text if isinstance(line, Entry) else "" for line in lines])
    return [
        replace(line, text=text) if isinstance(line, Entry) and text != line.text else line
        for line, text in zip(lines, texts, strict=True)
    ]


def _language(lines: layouts.Lines, path: Path, chosen: bool) -> str:
    entries = [line for line in lines if isinstance(line, Entry) and line.text]
    written, entries = len(entries), [entry for entry in entries if not text_files.is_damaged(entry.text)]
    if 2 * len(entries) < written:  # the few others are then misread too
        raise InputError(f"the text of {path.name} {text_files.UNREADABLE}")
    if not chosen and markup.are_phonemes([entry.text for entry in entries[: tables.SAMPLE_LINES]]):
        raise InputError(
            f"the text of {path.name} is phonemes ({entries[0].where} reads {quoted(entries[0].text, 40)}); "
            "give the transcript that they were made from, which has the sentences"
        )
    if language := language_of([entry.text for entry in entries]):
        return language
    raise InputError(
        f"the text of {path.name} is neither Korean nor English ({entries[0].where} reads "
        f"{quoted(entries[0].text, 40)}); for another script, define a Language as in docs/models.md"
    )


def _text_fault(entry: Entry, language: str) -> str:
    if text_files.is_damaged(entry.text):
        return text_files.UNREADABLE
    if not entry.text:
        return f"{quoted(entry.name)} has no text" if entry.name else "has neither a clip nor a text"
    if len(entry.text) > MAX_TEXT_LENGTH:
        size = f"{len(entry.text):,} characters, over the limit of {MAX_TEXT_LENGTH:,}"
        return f"the text has {size}; split it and its clip with malsori cut"
    if mark := markup.UNTRANSCRIBED.search(entry.text):
        return f"{mark[0]!r} marks speech that the text leaves out"
    if language == "ko" and not HANGUL.search(entry.text) and _FOREIGN.search(entry.text):
        return f"the text is not Korean: {quoted(entry.text)}"
    if language != "ko" and _is_mostly_hangul(entry.text):
        return f"the text is Korean, unlike most lines: {quoted(entry.text)}"
    return ""


def _is_mostly_hangul(text: str) -> bool:
    """A syllable stands for about three letters."""
    syllables = len(HANGUL.findall(text))
    return syllables > 0 and 3 * syllables >= sum(map(str.isalpha, text)) - syllables


def _unused(folder: Folder, clips: dict[Entry, Parts | str]) -> tuple[Path, ...]:
    """The clips that no line names. One that was converted to another format counts once."""
    named = {clip for clip in clips.values() if not isinstance(clip, str)}
    rest = {key_of(clip): clip for clip in folder.clips if clip not in named}
    keys = set(map(key_of, named)) if rest else set()
    return tuple(folder.path(clip) for key, clip in rest.items() if key not in keys)


def _pair_with_clips(
    lines: layouts.Lines, clips: dict[Entry, Parts | str], folder: Folder, language: str
) -> tuple[list[Utterance], list[Skipped]]:
    taken: dict[Parts, Entry] = {}
    skipped = []
    for line in lines:
        if isinstance(line, Skipped):
            skipped.append(line)
        elif isinstance(clip := _text_fault(line, language) or clips[line], str):
            skipped.append(Skipped(line.where, clip))
        elif (suffix := split_suffix(clip[-1])[1]) in RAW_SUFFIXES:
            skipped.append(Skipped(line.where, _RAW.format(clip[-1], suffix)))
        elif clip in taken:
            skipped.append(Skipped(line.where, f"repeats the id {quoted(line.name)} of {taken[clip].where}"))
        else:
            taken[clip] = line
    named = [entry.speaker for entry in taken.values()]
    speakers = [name or "unnamed" for name in named] if any(named) else speakers_by_folder(list(taken))
    speakers = one_spelling([escape_controls(name) for name in speakers])
    utterances = [
        Utterance(id, entry.text, folder.path(clip), entry.english, entry.where, speaker)
        for id, (clip, entry), speaker in zip(_unique_ids(taken), taken.items(), speakers, strict=True)
    ]
    return utterances, skipped


def _share_out(entries: list[Entry], folder: Folder, language: str) -> dict[Entry, Parts | str]:
    """Each line's clip, or why it gets none. A clip belongs to the line that names most of its path."""
    matches = {entry: folder.find(entry.name, entry.folder) for entry in entries}
    owners: dict[Parts, Entry] = {}
    given: dict[Entry, Parts | str] = {}
    disputed, settled = set(), set()
    for entry, (clips, tail) in sorted(matches.items(), key=lambda item: -len(item[1].tail)):
        given[entry] = f"the clip {quoted(entry.name)} is missing" if entry.name else "names no clip"
        if len(clips) == 1:
            owner = owners.setdefault(clips[0], entry)
            if len(matches[owner].tail) > len(tail):
                given[entry] = f"{given[entry]}, or repeats that of {owner.where}"
                continue
            given[entry] = clips[0]
            if owner is not entry and key_of(split_path(owner.name)) != key_of(split_path(entry.name)):
                disputed.add(clips[0])
        elif (entry.folder, tail) not in settled and not _text_fault(entry, language):
            if any(clip not in owners or len(matches[owners[clip]].tail) == len(tail) for clip in clips):
                raise InputError(
                    f"{entry.where}: {quoted(entry.name)} matches {len(clips)} clips, such as "
                    f"{'/'.join(clips[0])} and {'/'.join(clips[1])}; "
                    "write more of its path, or move the copies out of the corpus"
                )
            settled.add((entry.folder, tail))  # they all belong to other lines
    return given | {
        entry: f"{quoted(entry.name)} and another line both match {'/'.join(clip)}; mend their paths"
        for entry, clip in given.items()
        if clip in disputed
    }


def _unique_ids(taken: dict[Parts, Entry]) -> list[str]:
    """Each clip's name as the transcript has it, else its own path. No id is absolute or holds `..`."""

    def path_of(clip: Parts) -> str:
        return tidy("/".join(clip[-2:] if Path(clip[0]).anchor and len(clip) > 2 else clip)).lstrip("/\\")

    ids = [
        split_suffix("/".join(split_path(entry.name)) if is_plain_relative(entry.name) else path_of(clip))[0]
        for clip, entry in taken.items()
    ]
    for longer_id in (
        lambda clip, _: split_suffix(path_of(clip))[0],
        lambda clip, _: path_of(clip),
        lambda clip, number: f"{path_of(clip)}#{number}",
    ):
        counts = Counter(ids)
        if len(counts) < len(ids):
            pairs = enumerate(zip(ids, taken, strict=True))
            ids = [id if counts[id] == 1 else longer_id(clip, number) for number, (id, clip) in pairs]
    return ids
