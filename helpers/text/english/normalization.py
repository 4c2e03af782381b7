"""Written English to the words that a newsreader says, in lower case."""

import re
import unicodedata

from helpers.text.english.abbreviations import ENDS_TOO, SHORTENED, any_of, expand, table
from helpers.text.english.capitals import read_capitals
from helpers.text.english.lexicon import lexicon
from helpers.text.english.notation import read_notation
from helpers.text.english.roman import read_roman
from helpers.text.english.signs import drop_citations, read_names, read_operators

PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’ʼ`´′", "'"),
        **dict.fromkeys("“”„«»″", '"'),
        **dict.fromkeys("‐‑", "-"),
        **dict.fromkeys("─━⸺⸻﹘", "—"),
        **{"‒": "–", "˚": "°"},
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff™®", ""),
        **table("æ ae, Æ Ae, œ oe, Œ Oe, ß ss, ø o, Ø O, ł l, Ł L, đ d, Đ D, þ th, Þ Th, ı i, ⁄ /, 。 ."),
    }
)
SIGNS = table(
    "& and, + plus, = equals, @ at, % percent, × times, ÷ divided by, ± plus or minus, ° degrees, "
    "² squared, ³ cubed, © copyright, § section, $ dollars, £ pounds, € euros"
)
RATES = table(
    "hr hour, h hour, wk week, mo month, mth month, yr year, min minute, sec second, "
    "kg kilogram, lb pound, oz ounce, gal gallon, km kilometer, mi mile, GB gigabyte"
)
# A letter before a hyphen and a word that starts with it, but no stutter.
NAMED_BY_A_LETTER = (
    "day|shaped?|tests?|clamps?|class|corp|boys?|ball|tops?|sharp|flat|factor|frame|series|scale|cells?"
)


def normalize(text: str) -> str:
    """As it is read aloud: "Dr. Lee paid $3." becomes "doctor lee paid three dollars."

    What has no reading, such as another script, stays for the caller to report.
    """
    text = " ".join(unicodedata.normalize("NFC", text).translate(PLAIN).split())
    text = re.sub(r"(?<=\d)º|º(?=[CF]\b)", "°", drop_citations(text))
    text = " ".join("".join(map(_plain, re.sub(r"\b\w+[éÉ](?=s?\b)", _accented, text))).split())
    text = read_operators(read_names(_drop_stutters(text)))
    text = re.sub(f"(?<!'){SHORTENED}{ENDS_TOO}", r"\g<0> .", text)  # one full stop that does two jobs
    text = re.sub(
        rf"(?<=[\dkK]) ?/ ?({any_of(RATES)})\b(?:\.(?= [a-z]))?", lambda m: f" per {RATES[m[1]]}", text
    )
    text = read_capitals(read_notation(expand(read_roman(text))))
    return _punctuation(re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), text))


def _plain(character: str) -> str:
    """é -> e, ﬁ -> fi, ½ -> 1/2. Other scripts stay whole."""
    parts = unicodedata.normalize("NFKD", character).translate(PLAIN)
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    if character in SIGNS or character == "≠" or not bare.replace("°", "").isascii():
        return character
    return f" {bare}" if "/" in bare[1:] else bare


def _accented(found: re.Match[str]) -> str:
    """Without their accents, résumé and rosé are other words. "ay" keeps the last syllable."""
    bare = "".join(map(_plain, found[0]))
    is_other_word = not lexicon().get(bare.lower(), "eɪ").endswith(("eɪ", "i", "iː"))
    return bare[:-1].lower() + "ay" if is_other_word else found[0]


def _drop_stutters(text: str) -> str:
    """W-what is "what". By its name, the letter would be "double u"."""
    false_starts = r"(?<![\w'-])([b-df-hj-np-tv-z]{1,3})-(?:\1-){0,5}"
    return re.sub(rf"{false_starts}(?=\1[a-z])(?!(?:{NAMED_BY_A_LETTER})\b)", "", text, flags=re.IGNORECASE)


def _punctuation(text: str) -> str:
    """Leave only . , ! ? and the apostrophes inside words."""
    text = re.sub(r"/(?=(?:hour|day|week|month|year|night|person)\b)", " per ", text)
    text = "".join(f" {SIGNS[each]} " if each in SIGNS else each for each in text)
    text = re.sub(r"\.{2,}(?= *\w)|[;:()\[\]{}—―]|--+|(?<= )[-–](?= )", ",", text)
    text = re.sub(r"(?<![a-z])'|'(?![a-z])|[-–\"/\\_*|•]", " ", text)
    # Of marks in a row, the first that ends a sentence wins.
    text = re.sub(r"(?<! ) *[.,!?][ .,!?]*", lambda marks: (marks[0].strip(" ,") or ",")[0] + " ", text)
    return " ".join(text.split()).lstrip(".,!? ")
