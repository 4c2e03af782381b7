"""What is written with signs: footnote marks, dotted names, comparisons and sums."""

import re

from helpers.text.english.abbreviations import CITATION, SUPERSCRIPTS, any_of, table

TO_DIGITS = str.maketrans(SUPERSCRIPTS + "⁻", "0123456789-")
RELATIONS = table(
    "!= is not equal to, !== is not equal to, ≠ is not equal to, >= is at least, ≥ is at least, "
    "<= is at most, ≤ is at most, == equals, === equals, = equals, ≈ is about"
)
# With nothing on their left, these qualify a number: "ages ≥18", "~50".
QUALIFIERS = table(
    ">= at least, ≥ at least, <= at most, ≤ at most, > more than, < less than, ~ about, ≈ about"
)
OPERATORS = table("- minus, − minus, – minus, + plus, * times, x times, / divided by")
AMOUNT = r"[-−]?[$£€¥]?\.?\d"
TERM = r"(?:\d++(?:[.,]\d++)*+|[a-z]\b)"
# Letters with at least one full stop or @ among them, and no space: Node.js, kim@example.de/a.
NAME = re.compile(r"(?<![\w.@+-])(?:https?://)?(\.?\w[\w+-]*+(?:[.@][\w+-]++)*+)((?:/[\w-]++(?:\.\w++)*+)*+)")
SHORT_WORDS = ("co", "go", "in", "it", "me", "my", "no", "on", "to", "up")


def drop_citations(text: str) -> str:
    """A reader skips [4] and a footnote's ², but says the power in m² and 10⁶."""
    referred_to = "".join(rf"(?<!\b{word} )" for word in ("[Ss]ee", "[Ii]n", "of", "by", "to", "is", "from"))
    text = re.sub(
        rf"(?:(?<=[^\W\d]{{2}})|(?<=\d{{4}})|(?<=[.,;:!?\"')])|(?<=\S ){referred_to}){CITATION}", "", text
    )
    text = re.sub(
        rf"(?<=[A-Za-z]{{4}})(?<!meter)(?<!metre)(?<!meters)(?<!inch)(?<!feet)[{SUPERSCRIPTS}]+", "", text
    )
    return re.sub(f"⁻?[{SUPERSCRIPTS}]+", _power, re.sub(r"(?<=\w)\^(-?\d+)", _raised, text))


def _raised(found: re.Match[str]) -> str:
    return {"2": "²", "3": "³"}.get(found[1], f" to the power of {found[1]}")


def _power(found: re.Match[str]) -> str:
    return found[0] if found[0] in ("²", "³") else f" to the power of {found[0].translate(TO_DIGITS)} "


def read_names(text: str) -> str:
    """Files, sites and addresses. Their full stops are said, and end no sentence."""
    return NAME.sub(_name, text)


def _name(found: re.Match[str]) -> str:
    name, path = found[1], found[2]
    *earlier, last = name.split(".")
    is_ending = re.fullmatch(r"[a-z][a-z\d-]+|[ch]|NET|COM|ORG|TXT|EXE|PDF|JS", last)
    is_initials = all(len(part) == 1 for part in [*earlier, last])  # a.c
    is_other = re.fullmatch(
        r"\d+(?:\.\d+)?\.[ap]m|(?:etc|e\.g|i\.e|vs)\.\w+", name
    )  # a time, or a missing space
    if not earlier or not is_ending or is_initials or is_other:
        return found[0]
    spoken = re.sub(
        r"(?<=[./])[a-z]{2}\b|\bwww\b", lambda m: m[0] if m[0] in SHORT_WORDS else m[0].upper(), name + path
    )
    for sign, word in (("_", "underscore"), (".", "dot"), ("/", "slash")):
        spoken = spoken.replace(sign, f" {word} ")
    return spoken


def read_operators(text: str) -> str:
    """A dash is a minus and a slash divides only in an equation. Elsewhere they make ranges and fractions."""
    text = re.sub(r"\b([A-G])[#♯](?!\w)", r"\1 sharp", text)
    text = re.sub(r"\b([A-G])♭", r"\1 flat", text)
    text = re.sub(r"(?<![-=])(?:-{1,2}>|=>)|→", " to ", text).replace("+/-", "±")
    text = re.sub(r"(?<=\d) ?~ ?(?=\d)", " to ", text)
    text = re.sub(r"(?<=\d) ?\* ?(?=\d)", " times ", text)
    if re.search("[=≠≈]", text):
        text = re.sub(rf"(?<![\w.,]){TERM}(?: ?[-−–+*x/] ?{TERM}){{1,9}}(?= ?[=≠≈])", _sum, text)
    operand = r"(?:(?<=[\d)])|(?<=\b[A-Za-z]))"
    relations = RELATIONS | {"<": "is less than", ">": "is greater than"}
    text = re.sub(r"\ba(?= ?(?:[!<>]?=|[≠≥≤≈]| [<>+] ))|(?<=[=≠≥≤≈] )a\b(?! [a-z])", "ay", text)
    text = re.sub(
        rf"{operand} ?({any_of(relations)}) ?(?={AMOUNT}|[A-Za-z]\b(?!>)|ay\b)",
        lambda m: f" {relations[m[1]]} ",
        text,
    )
    text = re.sub(rf"(?<![^ (])({any_of(QUALIFIERS)})(?={AMOUNT})", lambda m: f"{QUALIFIERS[m[1]]} ", text)
    text = re.sub(r"(?<=[a-z]{2}) >(?= [A-Z][a-z])", ",", text)  # a menu: File > Save
    text = re.sub(r"(?<=\w )[<>](?= \S)", lambda m: relations[m[0]], text)
    text = re.sub(rf"(?<![=!<>])({any_of(RELATIONS)})(?!=)", lambda m: f" {RELATIONS[m[1]]} ", text)
    return re.sub(r"\b(is|are|was|were|be) +is (?=at |not |about |less |greater )", r"\1 ", text)


def _sum(found: re.Match[str]) -> str:
    """In 1/2 + 1/4, a slash with no spaces is still a fraction."""
    signs = r"(?<=\w) ?([-−–+*]) ?|(?<=\w) ([x/]) |(?<=\d)(x)(?=\d)"
    if re.fullmatch(r"\d+/\d+", found[0]) and int(found[0].split("/")[0][:9]) >= int(
        found[0].split("/")[1][:9]
    ):
        return found[0].replace("/", " divided by ")
    return re.sub(signs, lambda m: f" {OPERATORS[m[0].strip()]} ", re.sub(r"\ba\b", "ay", found[0]))
