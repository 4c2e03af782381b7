"""What transcripts hold beside the words that are said: tags, times, noise marks and phonemes."""

import re
from collections.abc import Sequence

from helpers.text.english.lexicon import lexicon

_TIME = r"(?:\d{1,3}:){1,2}\d\d(?:[.,]\d{1,6})?|\d{1,5}\.\d{1,6}s?"
_NOISES = (
    "noise|laughter|laughs?|laughing|breath|breathing|coughs?|sighs?|music|applause|silence|sil|sp|pause|"
    "blank_audio|웃음|기침|한숨|잡음|소음|음악|박수|숨소리|침묵"
)
_UNSAID = re.compile(
    r"\[(?:KO|KR|EN|JA|JP|ZH|SPEAKER_\d+)\]:?|<\|[\w.]+\|>"  # the tags of VITS and of Whisper
    rf"|\[(?:{_TIME})(?: *-+>? *(?:{_TIME}))?\]|(?:{_TIME}) *--> *(?:{_TIME})"
    r"|\x1b\[[\d;]*m"  # a terminal's colours, in text that was copied from one
    rf"|(?i:[\[<({{] ?(?:{_NOISES}) ?[\]>)}}])"
)
_PUNCTUATION = {"<COMMA>": ",", "<PERIOD>": ".", "<QUESTIONMARK>": "?", "<EXCLAMATIONPOINT>": "!"}
_NAMED_PUNCTUATION = re.compile(f" ?({'|'.join(_PUNCTUATION)})")  # GigaSpeech's

# The conventions of KsponSpeech, which most of AI Hub follows.
_TWO_FORMS = re.compile(r"\(([^()]+)\)/\(([^()]+)\)")
_NOISE_LETTER = re.compile(r"(?<![\w/])[blon]/(?!\S)")
_DISFLUENCY = re.compile(r"(?<=[가-힣])[/+*]+(?![^\s.,?!])")
_LABELLED = re.compile(r"\((?:SP|FP|SN|NO):([^()]*)\)")
_WRITTEN_ONLY = re.compile("[0-9A-Za-z]")

UNTRANSCRIBED = re.compile(r"(?<!\S)u/(?!\S)|\(\(\s*\)\)|(?i:[\[<(](?:unk|inaudible|unintelligible)[\]>)])")
_LEFT_OVER = re.compile(r"\[[^][]*\]|<[^<>]*>|\{[^{}]*\}|\)/?\(|-->|\||&\w+[&;]|#\S+#|^\w+: |^[\d.]+ [\d.]+ ")
_NAME_OR_GLOSS = re.compile(r"^[!-~]+ .*[가-힣]|[가-힣]\W* ([A-Za-z]\S* ){2}")

_JAMO = re.compile("[ㄱ-ㅣ\u1100-\u11ff]")
_IPA = re.compile("[\u0250-\u02bb\u02c8-\u02d1]")
_PHONE = re.compile(r"[A-Za-z]{1,2}\d?|sil|spn|pau")


def without_markup(texts: Sequence[str]) -> list[str]:
    """A corpus's texts with only what is said. `(3시)/(세 시)에 만나요 b/` becomes `세 시에 만나요`."""
    # In any other corpus, a + or * after a word is text.
    is_kspon = any(_NOISE_LETTER.search(text) or _TWO_FORMS.search(text) for text in texts if "/" in text)

    def clean(text: str) -> str:
        if is_kspon:
            text = _DISFLUENCY.sub("", _NOISE_LETTER.sub("", _TWO_FORMS.sub(_spoken_form, text)))
        text = _NAMED_PUNCTUATION.sub(lambda name: _PUNCTUATION[name[1]], _LABELLED.sub(r"\1", text))
        return " ".join(_UNSAID.sub(" ", text).split())

    return [clean(text) for text in texts]


def _spoken_form(forms: re.Match[str]) -> str:
    """The second, unless it is the one with digits or Latin letters."""
    return min(forms[2], forms[1], key=lambda form: bool(_WRITTEN_ONLY.search(form)))


def still_marked(texts: Sequence[str]) -> list[bool]:
    """Whether each text seems to hold a tag, a label or times of some other kind."""
    # Korean may start with "USB" or quote English, but not in nearly every line.
    extras = [bool(_NAME_OR_GLOSS.search(text)) for text in texts]
    habit = sum(extras) > 0.8 * len(texts) > 2
    return [
        bool(_LEFT_OVER.search(text)) or (habit and extra) for text, extra in zip(texts, extras, strict=True)
    ]


def are_phonemes(texts: Sequence[str]) -> bool:
    """Whether these are loose jamo, IPA, or Latin symbols such as ARPAbet's, and not sentences."""
    texts = [text for text in texts if text]
    joined = " ".join(text[:200] for text in texts)
    letters, words = sum(map(str.isalpha, joined)), re.findall(r"[^\W\d_][^\W_]*", joined)
    if 2 * len(_JAMO.findall(joined)) > letters > 4 * len(texts) or 20 * len(_IPA.findall(joined)) > letters:
        return True
    return sum(bool(_PHONE.fullmatch(word)) for word in words) > max(0.9 * len(words), 5 * len(texts))


def english_doubt(texts: Sequence[str]) -> str:
    """Why these texts in Latin letters do not seem to be English; empty if they do."""
    sample = " ".join(text.lower() if text.isupper() else text for text in texts[:: 1 + len(texts) // 200])
    words = {word for word in re.findall(r"[^\W\d_]{4,}", sample) if word.islower()}  # so no names
    if len(words) < 10 or (known := len(words & lexicon().keys()) / len(words)) >= 0.7:
        return ""
    return (
        f"only {known:.0%} of the words are in the English dictionary, "
        "so for another language define a Language as in docs/models.md"
    )
