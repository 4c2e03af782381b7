"""Who speaks each clip of a corpus: by a column of its table, or by its folders."""

import re
from collections.abc import Sequence

from helpers.corpus.reading.clips import Parts
from helpers.text_files import tidy

HEADINGS = (
    "speaker speakername speakerid spk spkid talker voice clientid reader narrator actor recorderid "
    "화자 화자명 화자이름 화자id 발화자 성우 녹음자"
)
# Labels that tell one speaker's clips apart.
_MANNERS = (
    "neutral normal calm happy happiness joy sad sadness angry anger fear fearful disgust disgusted surprise "
    "surprised excited amused sleepy whisper neu hap ang sur fea dis ko kr en ja jp zh train dev val test "
    "중립 보통 평온 기쁨 행복 슬픔 분노 화남 공포 불안 혐오 놀람 당황 상처"
)
# Folders that cut one speaker's clips into parts. KSS has bare numbers, and others a locale, such as en-US.
_NOT_A_NAME = re.compile(
    r"[\W\d_]*|(train|test|dev|val|valid|validation|eval|wavs?|clips?|audio|data|part|batch|session|day"
    r"|take|recordings?|book|chapter|ch|disc|cd|set)([\W\d_].*)?|(?-i:[a-z]{2}[-_][A-Z]{2})",
    re.IGNORECASE,
)
# piper-recording-studio keeps each set of prompts in a folder such as 3000000001_3000000300_Chat.
_PROMPT_SET = re.compile(r"\d{4,}[-_]\d{4,}[-_]\D")
_LABEL = re.compile(r"[\w-]{1,40}( [\w-]{1,20})?")


def looks_like_speakers(cells: Sequence[str]) -> bool:
    """Whether a column with no heading holds a few short labels, again and again."""
    labels = set(cells) - {""}
    most = len(cells) * (0.5 if "".join(labels).isdigit() else 0.75)  # numbers repeat by chance
    return 2 <= len(labels) <= most and all(map(_LABEL.fullmatch, labels)) and not _are_manners(labels)


def _are_manners(labels: set[str]) -> bool:
    return 2 * sum(tidy(label).casefold() in _MANNERS.split() for label in labels) > len(labels)


def one_spelling(names: Sequence[str]) -> list[str]:
    """`Mina` and `mina` are one speaker, who keeps the spelling that comes first."""
    first: dict[str, str] = {}
    return [first.setdefault(name.casefold(), name) for name in names]


def speakers_by_folder(clips: Sequence[Parts]) -> list[str]:
    """Each clip's speaker; all empty, unless the folders tell two or more apart."""
    # LibriSpeech and its kin name a clip speaker-chapter-number, in the folder of its chapter.
    named = [
        len(clip) > 1 and re.fullmatch(rf"(.+)[-_]{re.escape(clip[-2])}[-_][\d_]+\.\w+", clip[-1])
        for clip in clips
    ]
    if all(named):
        levels = [[found[1] for found in named if found]]
    else:
        folders = zip(*(clip[:-1] for clip in clips), strict=False)
        levels = [list(names) for names in folders if _could_be_speakers(set(names))]
    return next(([*map(tidy, names)] for names in levels if len(set(names)) > 1), [""] * len(clips))


def _could_be_speakers(folders: set[str]) -> bool:
    are_parts = all(map(_NOT_A_NAME.fullmatch, folders)) or any(map(_PROMPT_SET.match, folders))
    return not are_parts and not _are_manners(folders)
